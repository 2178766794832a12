"""How large a default batch is on a GPU. A CPU keeps the recipe's own.

These networks are small, so at the recipe's batch a GPU mostly waits for the next kernel.
"""

from typing import NamedTuple

import torch

from common.settings import Hardware
from common.training.devices.hardware import choose_device


class Capacity(NamedTuple):
    """A GPU's count of multiprocessors, and its bytes of memory."""

    multiprocessors: int
    memory: int


# Every process must size its batch alike, and none can ask another machine before training starts.
ON_SEVERAL_MACHINES = Capacity(80, 16 * 2**30)


class Workload(NamedTuple):
    """What a recipe asks of a device.

    Attributes:
        batch_size: The crops or windows in a step on a CPU.
        busy_samples: How many samples in a step keep one multiprocessor at work.
        sample_bytes: The memory to allow for each, in the largest network that is shipped.
    """

    batch_size: int
    busy_samples: int
    sample_bytes: int

    def batch_on(self, gpu: Capacity | None, samples: int, most: float) -> int:
        """The batch, doubled for as long as `gpu` has room.

        Args:
            gpu: None for a CPU.
            samples: The size of one crop or window.
            most: The largest batch that the labels give enough variety for.
        """
        size = self.batch_size
        if gpu:
            room = min(gpu.multiprocessors * self.busy_samples, gpu.memory / self.sample_bytes)
            while 2 * size <= min(most, room / samples):
                size *= 2
        return size


def capacity_of(hardware: Hardware) -> Capacity | None:
    """That of the smallest GPU in use, or None on a CPU."""
    if choose_device(hardware).type != "cuda":
        return None
    if hardware.num_nodes > 1:
        return ON_SEVERAL_MACHINES
    count = min(hardware.devices, torch.cuda.device_count())
    cards = [torch.cuda.get_device_properties(index) for index in range(count)]
    return Capacity(
        min(card.multi_processor_count for card in cards), min(card.total_memory for card in cards)
    )
