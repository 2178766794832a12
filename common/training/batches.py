"""What the two packages' DataModules share: training batches that are drawn at random."""

from collections.abc import Callable, Iterator
from typing import Any

import lightning as L
import numpy as np
import torch
from torch import distributed
from torch.utils.data import DataLoader, Dataset, DistributedSampler


class RandomBatchDataModule(L.LightningDataModule):
    """A subclass gives `draw`, and sets `batches_per_epoch` in `setup`.

    A batch depends only on torch's seed, on its step and on its device's rank. So every epoch has
    new batches, and a resumed run sees those that an uninterrupted one would.
    """

    batches_per_epoch: int

    def draw(self, random: np.random.Generator) -> Any:
        """One whole training batch."""
        raise NotImplementedError

    def train_dataloader(self) -> DataLoader:
        self.setup("fit")
        batches = _Batches(self.draw, torch.initial_seed())
        return DataLoader(batches, batch_size=None, sampler=StepSampler(self.batches_per_epoch))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"trainer": None}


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
    def __init__(self, draw: Callable[[np.random.Generator], Any], seed: int) -> None:
        self.draw = draw
        self.seed = seed

    def __getitem__(self, step_and_rank: tuple[int, int]) -> Any:
        return self.draw(np.random.default_rng([self.seed, *step_and_rank]))


def one_at_a_time(items: Any, convert: Callable[[Any], Any] | None = None) -> DataLoader:
    """A loader of whole lines or wells, which differ in size and so cannot be stacked."""
    return DataLoader(items, batch_size=None, collate_fn=convert or _unchanged)


def _unchanged(item: Any) -> Any:
    return item
