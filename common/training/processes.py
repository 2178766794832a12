"""Work outside training, shared among DDP's processes."""

from collections.abc import Iterable

import lightning as L
from torch import Tensor

from common.settings import Hardware
from common.training.hardware import lightning_arguments, quiet_lightning


class Processes:
    """Starts the processes that `hardware` asks for. Each runs the same command from its start.

    Attributes:
        device: This process's device.
        share: The slice of any list of jobs that falls to this process.
    """

    def __init__(self, hardware: Hardware) -> None:
        with quiet_lightning():
            self.fabric = L.Fabric(**lightning_arguments(hardware))
            self.fabric.launch()
        self.device = self.fabric.device
        self.count = self.fabric.world_size
        self.share = slice(self.fabric.global_rank, None, self.count)

    def wait(self) -> None:
        """Wait until every process has come this far."""
        self.fabric.barrier()

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor with its sum over the processes."""
        if self.count > 1:
            for tensor in tensors:
                tensor.copy_(
                    self.fabric.strategy.all_reduce(tensor.to(self.device), reduce_op="sum")
                )
            # A process that exits while gloo's threads still hold these tensors aborts, and
            # Lightning then kills the others.
            self.wait()
