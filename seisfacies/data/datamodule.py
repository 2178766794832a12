"""The seismic DataModule: augmented crops to train on, and whole lines to validate on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import lightning as L
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import DataLoader

from common.metrics import NO_CLASS
from common.training.stages import step_loader
from seisfacies.data.lines import LabelledLine
from seisfacies.data.transforms import AUGMENTATIONS
from seisfacies.networks.sizes import SIZE_MULTIPLE, normalised, resized, round_up
from seisfacies.settings import DataSettings

# A crop is as tall as the section, since a unit is known by what lies above and below it.
# Its width follows, so that a step costs about the same on any survey.
CROP_AREA = 480 * 768
CACHE_BYTES = 2**30


class SeismicDataModule(L.LightningDataModule):
    """Batches of (batch, sample, trace) amplitudes and class indices.

    Lines are read from disk as they are drawn, and the latest are kept.

    Args:
        training: The lines to crop from.
        classes: The label values, in the order of the network's outputs.
        settings: The batch size, augmentation and resizing.
        trace_multiple: What the network needs a crop's width to be a multiple of.
        validation: The lines to validate on.
        pseudo_labelled: Lines with the model's own labels, which give half of the crops.
    """

    def __init__(
        self,
        training: list[LabelledLine],
        classes: Sequence[int],
        settings: DataSettings,
        trace_multiple: int,
        validation: Sequence[LabelledLine] = (),
        pseudo_labelled: Sequence[LabelledLine] = (),
    ) -> None:
        super().__init__()
        self.training = training
        self.pseudo_labelled = list(pseudo_labelled)
        self.validation = validation
        self.classes = classes
        self.settings = settings
        self.augmentation = AUGMENTATIONS[settings.augmentation]
        self.labelled_traces = np.array([item.traces.sum() for item in training])

        samples = max(item.survey.geometry.shape[2] for item in training)
        traces = max(len(item.traces) for item in training)
        self.read = lru_cache(max(1, CACHE_BYTES // (5 * samples * traces)))(self._read)
        self.samples = round_up(max(samples, 64), SIZE_MULTIPLE)
        self.traces = round_up(min(traces, CROP_AREA // self.samples), trace_multiple)
        if settings.resize:
            self.samples = self.traces = settings.resize

    @property
    def steps_per_epoch(self) -> int:
        """The steps whose crops are together as wide as all labelled lines."""
        crops = (
            len(self.training) if self.settings.resize else self.labelled_traces.sum() / self.traces
        )
        return max(1, round(crops / self.settings.batch_size))

    def train_dataloader(self) -> DataLoader:
        return step_loader(self.draw, self)

    def val_dataloader(self) -> DataLoader:
        lines: Any = self.validation
        return DataLoader(
            lines, collate_fn=lambda one: [part[None] for part in self.read(*one)[:2]]
        )

    def draw(self, random: np.random.Generator) -> tuple[Tensor, Tensor, int]:
        """Crops around random labelled traces, and the seed of their augmentation."""
        chances = self.labelled_traces / self.labelled_traces.sum()
        drawn = random.choice(len(self.training), self.settings.batch_size, p=chances)
        lines = [self.training[index] for index in drawn]
        if self.pseudo_labelled:
            for place in range(random.integers(2), len(lines), 2):
                lines[place] = self.pseudo_labelled[random.integers(len(self.pseudo_labelled))]
        amplitudes, classes = zip(*(self._crop(item, random) for item in lines), strict=True)
        return torch.stack(amplitudes), torch.stack(classes), int(random.integers(2**62))

    def on_after_batch_transfer(self, batch: Any, dataloader_idx: int) -> tuple[Tensor, Tensor]:
        amplitudes, classes, *seed = batch
        if seed:
            return self.augmentation(amplitudes, classes, self.traces, *seed)
        return amplitudes, classes.long()

    def _read(self, item: LabelledLine) -> tuple[Tensor, Tensor, np.ndarray]:
        """A line's amplitudes and class indices, and each trace's chance of being cropped."""
        values, indices = item.read(self.classes)
        amplitudes, classes = normalised(values, item.survey.scale), torch.from_numpy(indices)
        if size := self.settings.resize:
            amplitudes = resized(amplitudes[None, None], (size, size))[0, 0]
            classes = F.interpolate(classes[None, None].float(), size, mode="nearest-exact")[0, 0]
        return amplitudes.contiguous(), classes.to(torch.int8), _chances(indices)

    def _crop(self, item: LabelledLine, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        amplitudes, classes, chances = self.read(item)
        samples, traces = classes.shape
        if self.settings.resize:
            return amplitudes, classes
        trace = random.choice(traces, p=chances)
        # Crops may hang a little over a line's ends, as the padding at prediction does.
        margin = min(self.traces * 3 // 8, traces // 2)
        centre = np.clip(trace + random.integers(-margin, margin + 1), margin, traces - margin)
        width = self.augmentation.source_traces(self.traces)
        left = int(centre) - width // 2
        sides = [-left, left + width - traces, 0, self.samples - samples]  # Negative padding cuts.
        return F.pad(amplitudes, sides), F.pad(classes, sides, value=NO_CLASS)


def _chances(classes: np.ndarray) -> np.ndarray:
    """Weigh traces so that each class of a line, however rare, draws crops equally often."""
    indices = classes.astype(np.intp) - NO_CLASS
    weights = 1 / np.bincount(indices.ravel()).clip(1)
    weights[0] = 1e-12  # Unlabelled; not zero, as every label of a line may lie on dead traces.
    by_trace = weights[indices].sum(axis=0)
    return by_trace / by_trace.sum()
