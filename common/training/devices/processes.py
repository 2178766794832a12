"""Work outside training, shared among DDP's processes."""

from collections.abc import Iterable
from typing import TypeVar

from torch import Tensor, distributed

from common.settings import Hardware
from common.training.devices.hardware import choose_device

Item = TypeVar("Item")


class Processes:
    """Starts the processes that `hardware` asks for. Each runs the same command from its start.

    Attributes:
        device: This process's device.
        share: The slice of any list of jobs that falls to this process.
    """

    def __init__(self, hardware: Hardware) -> None:
        self.count = hardware.processes
        self.device, self.share = choose_device(hardware), slice(None)
        if self.count > 1:
            import lightning as L  # It takes seconds, which a single process is spared.

            from common.training.devices.strategy import lightning_arguments, quiet_lightning

            with quiet_lightning():
                self.fabric = L.Fabric(**lightning_arguments(hardware))
                self.fabric.launch()
            self.device = self.fabric.device
            self.share = slice(self.fabric.global_rank, None, self.count)

    def wait(self) -> None:
        """Wait until every process has come this far."""
        if self.count > 1:
            self.fabric.barrier()

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor with its sum over the processes."""
        if self.count > 1:
            for tensor in tensors:
                tensor.copy_(self.fabric.all_reduce(tensor.to(self.device), reduce_op="sum"))  # type: ignore[arg-type]
            # A process that exits while gloo's threads still hold these tensors aborts, and
            # Lightning then kills the others.
            self.wait()


def gathered(results: list[Item], processes: int) -> list[Item]:
    """Every process's results for its share of some jobs, in the order of those jobs."""
    if processes == 1:
        return results
    shares: list[list[Item]] = [[] for _ in range(processes)]
    distributed.all_gather_object(shares, results)
    distributed.barrier()
    return [shares[job % processes][job // processes] for job in range(sum(map(len, shares)))]
