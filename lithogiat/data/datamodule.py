"""Windows of labelled logs, and the CSC filters of the wells that they come from."""

import math
from typing import Any

import lightning as L
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from common.errors import InputError
from common.metrics import NO_CLASS
from common.training.stages import step_loader
from lithogiat.data.features import Preprocessing, class_indices
from lithogiat.data.novelty import Novelty
from lithogiat.data.windows import WindowedFeatures
from lithogiat.io.labels import Label
from lithogiat.io.well import Well
from lithogiat.networks import csc
from lithogiat.settings import DataSettings

# Wells differ by their tools, fluids and burial. These stand in for wells that are not there.
SHIFT = 0.4
CURVE_DROPOUT = 0.4
ZONE_DROPOUT = 0.5


class LabelledFeatures:
    """Wells end to end at the model's step.

    Attributes:
        track: Their features.
        values: (sample, curve) standardised values.
        true: Each sample's class index; `NO_CLASS` where it has no label or no curve.
        well: Each sample's well index.
    """

    def __init__(self, wells: list[Well], preprocessing: Preprocessing, classes: list[Label]):
        logs = [preprocessing.logs(well) for well in wells]
        features = torch.from_numpy(np.vstack([preprocessing.features(each) for each in logs]))
        self.track = WindowedFeatures(
            features, [rows for each in logs for rows in each.grid.stretches]
        )
        self.values = np.vstack([each.values for each in logs])
        self.well = np.repeat(range(len(wells)), [len(each.values) for each in logs])
        true = [
            each.grid.classes(class_indices(well.labels, classes))
            for well, each in zip(wells, logs, strict=True)
        ]
        self.true = np.where(np.isnan(self.values).all(axis=1), NO_CLASS, np.concatenate(true))

    def windows(self, centres: Tensor, length: int) -> tuple[Tensor, Tensor]:
        """The features and the classes of the windows around `centres`."""
        features, rows, inside = self.track.windows(centres, length)
        return features, torch.from_numpy(self.true)[rows].where(inside, NO_CLASS)


class CSCDataModule(L.LightningDataModule):
    """Random windows of the training wells, and all the windows of any validation wells.

    The filters and the novelty references are fitted on the training wells alone.
    """

    def __init__(
        self,
        training: list[Well],
        validation: list[Well],
        preprocessing: Preprocessing,
        classes: list[Label],
        settings: DataSettings,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.preprocessing = preprocessing
        self.training = samples = LabelledFeatures(training, preprocessing, classes)
        self.validation = (
            LabelledFeatures(validation, preprocessing, classes) if validation else None
        )
        self.labelled = rows = np.flatnonzero(samples.true != NO_CLASS)
        if not len(rows):
            curves = ", ".join(preprocessing.curves)
            raise InputError(f"No labelled depth has any of {curves}. Check --data.curves.")
        self.steps_per_epoch = math.ceil(len(rows) / (settings.window * settings.batch_size))

        values = samples.track.features[:, : len(preprocessing.curves)]
        windows, *_ = WindowedFeatures(values, samples.track.stretches).windows(
            torch.tensor(rows), csc.LENGTH
        )
        self.filters = csc.fit_filters(windows, torch.from_numpy(samples.true[rows]), len(classes))
        self.novelty = Novelty.fit(
            samples.values[rows], samples.true[rows], samples.well[rows], preprocessing.curves
        )

    def train_dataloader(self) -> Any:
        return step_loader(self.draw, self)

    def val_dataloader(self) -> Any:
        if self.validation is None:
            return []
        centres = self.validation.track.tiles(self.settings.window)
        features, true = self.validation.windows(centres, self.settings.window)
        has_labels = (true != NO_CLASS).any(dim=1)
        return DataLoader(TensorDataset(features[has_labels], true[has_labels]), batch_size=256)

    def draw(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        centres = torch.from_numpy(rng.choice(self.labelled, self.settings.batch_size))
        features, true = self.training.windows(centres, self.settings.window)
        if self.settings.augmentation:
            self._augment(features.numpy(), rng)
        return features, true

    def draw_samples(self, batches: int, most: int, rng: np.random.Generator) -> list[Tensor]:
        """The features and classes of `most` labelled samples from each of some batches."""
        parts = []
        for _ in range(batches):
            features, true = self.draw(rng)
            labelled = true != NO_CLASS
            rows = rng.permutation(int(labelled.sum()))[:most]
            parts.append((features[labelled][rows], true[labelled][rows]))
        return [torch.cat(each) for each in zip(*parts, strict=True)]

    def _augment(self, features: np.ndarray, rng: np.random.Generator) -> None:
        """Shift and drop each window's curves, and drop its zones, in place."""
        batch, samples, _ = features.shape
        views, curves = len(self.preprocessing.views), len(self.preprocessing.curves)
        by_view = features[..., : views * curves].reshape(batch, samples, views, curves)
        shifts = SHIFT * rng.standard_normal((batch, 1, views, curves), np.float32)
        present = self.preprocessing.views.index("present")
        shifts[:, :, present] = 0
        by_view += shifts * by_view[:, :, [present]]
        by_view *= rng.random((batch, 1, 1, curves)) > CURVE_DROPOUT
        features[..., views * curves :] *= rng.random((batch, 1, 1)) > ZONE_DROPOUT
