"""What the two packages' DataModules share: training batches that are drawn at random."""

from collections.abc import Callable, Iterator
from typing import Any

import lightning as L
import numpy as np
import torch
from torch import distributed
from torch.utils.data import DataLoader, Dataset, DistributedSampler


class RandomBatchDataModule(L.LightningDataModule):
    """A subclass gives `draw`, and sets `batches_per_epoch` in `setup` before it calls this one.

    A batch depends only on torch's seed, on its step and on its device's rank. So every epoch has
    new batches, and a resumed run sees those that an uninterrupted one would.
    """

    batches_per_epoch: int

    def setup(self, stage: str | None = None) -> None:
        """Batches hold class indices and scaled values, which a module of other data misreads."""
        module = self.trainer.lightning_module if self.trainer else None
        if stage in ("fit", "validate") and hasattr(module, "require_made_for"):
            module.require_made_for(self)  # type: ignore[union-attr, operator]

    def draw(self, random: np.random.Generator) -> Any:
        """One whole training batch."""
        raise NotImplementedError

    def train_dataloader(self) -> DataLoader:
        self.setup()
        batches = _Batches(self.draw, torch.initial_seed(), self.batches_per_epoch)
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
    """Any other sampler, such as that of `overfit_batches`, gets the same batches each epoch."""

    def __init__(self, draw: Callable[[np.random.Generator], Any], seed: int, length: int) -> None:
        self.draw = draw
        self.seed = seed
        self.length = length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int | tuple[int, int]) -> Any:
        step_and_rank = index if isinstance(index, tuple) else (range(self.length)[index], 0)
        return self.draw(np.random.default_rng([self.seed, *step_and_rank]))


def one_at_a_time(items: Any, convert: Callable[[Any], Any] | None = None) -> DataLoader:
    """A loader of whole lines or wells, which differ in size and so cannot be stacked."""
    return DataLoader(items, batch_size=None, collate_fn=convert or _unchanged)


def _unchanged(item: Any) -> Any:
    return item
