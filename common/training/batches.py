"""What the two packages' DataModules share: training batches that are drawn at random."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import lightning as L
import numpy as np
import torch
from torch import Tensor, distributed
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from common.training.devices.sizing import Capacity

MAX_WORKERS = 8

Batch = tuple[Tensor, ...]


class RandomBatchDataModule(L.LightningDataModule):
    """A subclass gives `gather`, and sets `batches_per_epoch` in `setup` before it calls this one.

    A batch depends only on torch's seed, on its step and on its device's rank. So every epoch has
    new batches, and a resumed run sees those that an uninterrupted one would.

    Attributes:
        gpu: What to size a default batch for. `fit` sets it.
    """

    batches_per_epoch: int
    gpu: Capacity | None = None

    def setup(self, stage: str | None = None) -> None:
        """Batches hold class indices and scaled values, which a module of other data misreads."""
        module = self.trainer.lightning_module if self.trainer else None
        if stage in ("fit", "validate") and hasattr(module, "require_made_for"):
            module.require_made_for(self)  # type: ignore[union-attr, operator]

    @property
    def device(self) -> torch.device:
        return self.trainer.strategy.root_device if self.trainer else torch.device("cpu")

    def gather(self, random: np.random.Generator) -> Batch:
        """A batch's tensors on the host. For a GPU, several threads call this at once."""
        raise NotImplementedError

    def augment(self, batch: Batch, random: np.random.Generator) -> Batch:
        """What `gather` gave, now on the device, as the module takes it."""
        return batch

    def draw(self, random: np.random.Generator, gathered: Batch | None = None) -> Batch:
        """One whole training batch. `gathered` is its first half, if that was done ahead."""
        tensors = gathered or self.gather(random)
        return self.augment(tuple(x.to(self.device, non_blocking=True) for x in tensors), random)

    def train_dataloader(self) -> DataLoader:
        self.setup()
        processes = self.trainer.num_devices if self.trainer else 1
        workers = 0 if self.device.type == "cpu" else count_workers(processes)
        batches = _Batches(self, torch.initial_seed(), workers)
        return DataLoader(batches, batch_size=None, sampler=StepSampler(self.batches_per_epoch))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"trainer": None}


def count_workers(processes: int) -> int:
    """The cores that this process can spare, of those that its job was given."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(MAX_WORKERS, (cores or 1) // processes - 1))


class StepSampler(DistributedSampler):
    """Yields (step, rank), counting on from epoch to epoch. The devices share each epoch."""

    def __init__(self, batches_per_epoch: int) -> None:
        is_shared = distributed.is_available() and distributed.is_initialized()
        devices, rank = (None, None) if is_shared else (1, 0)
        epoch: Any = range(batches_per_epoch)
        super().__init__(epoch, devices, rank)
        self.step = 0

    def set_epoch(self, epoch: int) -> None:
        self.step = max(self.step, epoch * len(self))

    def __iter__(self) -> Iterator[tuple[int, int]]:
        for _ in range(len(self)):
            self.step += 1
            yield self.step - 1, self.rank


class _Batches(Dataset):
    """Any other sampler, such as that of `overfit_batches`, gets the same batches each epoch.

    `workers` threads gather the next steps' batches. Unlike a DataLoader's processes, they share
    the cache of lines and any cube in memory, and need no fork.
    """

    def __init__(self, data: RandomBatchDataModule, seed: int, workers: int) -> None:
        self.data, self.seed, self.workers = data, seed, workers
        self.length = data.batches_per_epoch
        self._pool = ThreadPoolExecutor(workers) if workers else None
        self._ahead: dict[tuple[int, int], Future[tuple[np.random.Generator, Batch]]] = {}

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int | tuple[int, int]) -> Any:
        step, rank = index if isinstance(index, tuple) else (range(self.length)[index], 0)
        if not self._pool:
            return self.data.draw(*self._gather(step, rank))
        wanted = [(later, rank) for later in range(step, step + self.workers + 1)]
        self._ahead = {
            key: self._ahead.get(key) or self._pool.submit(self._gather, *key) for key in wanted
        }
        return self.data.draw(*self._ahead.pop((step, rank)).result())

    def _gather(self, step: int, rank: int) -> tuple[np.random.Generator, Batch]:
        random = np.random.default_rng([self.seed, step, rank])
        batch = self.data.gather(random)
        if self.data.device.type == "cuda":  # Only pinned memory is copied while the GPU works.
            with torch.cuda.device(self.data.device):
                batch = tuple(each.pin_memory() for each in batch)
        return random, batch


def one_at_a_time(items: Any, convert: Callable[[Any], Any] | None = None) -> DataLoader:
    """A loader of whole lines or wells, which differ in size and so cannot be stacked."""
    return DataLoader(items, batch_size=None, collate_fn=convert or _unchanged)


def _unchanged(item: Any) -> Any:
    return item
