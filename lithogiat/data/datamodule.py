"""Windows of labelled logs, and the CSC filters of the wells that they come from."""

import copy
import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset

from common.classes import NO_CLASS
from common.errors import InputError
from common.training.batches import Batch, RandomBatchDataModule, one_at_a_time
from common.training.devices.sizing import Capacity, Workload
from common.wells.labels import Label
from common.wells.well import Well
from common.wording import listed
from lithogiat.data.classes import classes_of, in_terms_of
from lithogiat.data.contests import contest_of
from lithogiat.data.datasets import read_dataset
from lithogiat.data.features.augmentation import augment
from lithogiat.data.features.novelty import Novelty
from lithogiat.data.features.preprocessing import Preprocessing, class_indices
from lithogiat.data.features.surroundings import Surroundings
from lithogiat.data.identity import identities, unseen
from lithogiat.data.splits import Split, blind_split, labelled, trainable, within, without
from lithogiat.data.windows import WindowedFeatures
from lithogiat.networks import csc
from lithogiat.petrophysics.core_shift import core_shifts, shifted
from lithogiat.petrophysics.minerals import unlabelled_minerals
from lithogiat.petrophysics.quality import sound
from lithogiat.settings import DataSettings

FIT_FOLDS = 4
MIN_LABELS = 20
WINDOWS = Workload(batch_size=40, busy_samples=2**7, sample_bytes=2**15)
CPU = Capacity(10, 2**30)  # Room for 1,280 samples in a step.
MIN_BATCHES = 10  # In an epoch. Few labels need the noise of small batches.
# Neighbouring samples are near copies, so trees need not see them all.
TREE_SAMPLES = 32_000
TREE_COPIES = 6
TREE_AUGMENTATION = 0.6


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

    def labelled_windows(self, length: int) -> tuple[Tensor, Tensor]:
        """Those `windows` that have a label, of the ones that cover the wells."""
        features, true = self.windows(self.track.tiles(length), length)
        has_labels = (true != NO_CLASS).any(dim=1)
        return features[has_labels], true[has_labels]


class CSCDataModule(RandomBatchDataModule):
    """Wells for a `LithologyModule`, with statistics and CSC filters from its training wells alone.

    `setup` reads the wells, and holds out the first of `settings.folds` folds for validation.
    Training and validation batches are (batch, sample, feature) windows and (batch, sample) class
    indices. A batch to test or predict is a whole `Well`, which the module prepares for itself.

    Args:
        settings: The wells, their labels, and the size of a batch.
        preprocessing: That of a model to fine-tune, in place of these wells' own statistics. Its
            offset wells stay.

    Attributes:
        found: The wells as they were read, with what was left out.
        wells: Those that can be learned from, with their cores on depth.
        shifts: How far each core was off depth, as it was read.
        rehearsed: Logs of an earlier run's rock, which are trained on but count as no labels.
        test: The test wells, if there are any.
        classes: The labels, in the order of the class indices.
        filters: The (curve, class, sample) CSC filters.
    """

    def __init__(self, settings: DataSettings, preprocessing: Preprocessing | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.inherited = preprocessing
        self.wells: list[Well] = []
        self.rehearsed: list[Well] = []
        self.training_wells: list[Well] = []

    def setup(self, stage: str | None = None) -> None:
        if not self.wells:
            self.read()
        if not self.training_wells:
            folds, method = blind_split(self.wells, self.settings.folds or FIT_FOLDS)
            self.split = Split(
                folds[:1], method if len(folds) == 1 else f"{method}, the first only"
            )
            self._prepare(without(self.wells, folds[0]), within(self.wells, folds[0]))
        super().setup(stage)

    def read(self, with_test: bool = True) -> None:
        """Read the wells, and refuse now what would fail, or mislead, after the training."""
        found, test = read_dataset(self.settings)
        wells, contest = trainable(found.wells), contest_of(self.settings)
        self.found = replace(
            found, wells=wells + [w for w in found.wells if pd.isna(w.labels).all()]
        )
        self.test = test if with_test else None
        self.classes = classes_of(wells)
        self.label_names = found.label_names or (contest.names if contest else {})
        if len(self.classes) < 2:
            raise InputError("The labels hold fewer than two classes. See `lithogiat inspect`.")
        if sum(pd.notna(well.labels).sum() for well in wells) < MIN_LABELS:
            raise InputError(f"Fewer than {MIN_LABELS} depths are labelled. Label more.")
        tested = labelled(self._test_wells())
        blind = {well.name for well in unseen(tested, identities(wells))} if tested else set()
        if shared := [well.name for well in tested if well.name not in blind]:
            raise InputError(
                f"{listed(shared)}: in both the training and the test wells. Choose one."
            )
        self.shifts = core_shifts(wells)
        if self.settings.match_depths:
            wells = [shifted(well, self.shifts) for well in wells]
        self.preprocessing = self._preprocessing_of(wells)
        for well in wells + tested:
            self.preprocessing.sampling.step_in(well)
        self.wells = wells

    def on(self, training: list[Well], validation: list[Well]) -> Self:
        """A copy that trains and validates on other wells, such as those of another fold."""
        data = copy.copy(self)
        data._prepare(training, validation)
        return data

    def val_dataloader(self) -> Any:
        self.setup()
        if not self.validation_wells:
            return []
        wells = [*map(sound, self.validation_wells)]
        samples = LabelledFeatures(wells, self.preprocessing, self.classes)
        windows = samples.labelled_windows(self.settings.window)
        return DataLoader(TensorDataset(*windows), batch_size=256)

    def test_dataloader(self) -> DataLoader:
        self.setup()
        if not (wells := labelled(self._test_wells())):
            raise InputError("There is nothing to test on. Give DataSettings(test_wells=...).")
        return one_at_a_time(wells)

    def predict_dataloader(self) -> DataLoader:
        """The test wells or, if there are none, every well."""
        self.setup()
        return one_at_a_time((self.test or self.found).wells)

    def gather(self, rng: np.random.Generator) -> Batch:
        centres = torch.from_numpy(rng.choice(self.labelled_rows, self.batch_size))
        return self.training.windows(centres, self.settings.window)

    def augment(self, batch: Batch, rng: np.random.Generator) -> Batch:
        if self.settings.augmentation:
            augment(batch[0], self.preprocessing, rng)
        return batch

    def draw_samples(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The features and classes of single labelled samples, for trees to grow on."""
        rows = rng.choice(
            self.labelled_rows, min(TREE_SAMPLES, TREE_COPIES * len(self.labelled_rows))
        )
        features = self.training.track.features[rows]
        if self.settings.augmentation:
            augment(features[:, None], self.preprocessing, rng, TREE_AUGMENTATION)
        return features, torch.from_numpy(self.training.true[rows])

    def _test_wells(self) -> list[Well]:
        return in_terms_of(self.classes, self.label_names, self.test) if self.test else []

    def _preprocessing_of(self, wells: list[Well]) -> Preprocessing:
        context = self.settings.context is not False
        return self.inherited or Preprocessing.fit(wells, self.classes, context)

    def _prepare(self, training: list[Well], validation: list[Well]) -> None:
        wells = [*map(sound, training)]
        self.preprocessing = self._preprocessing_of(wells).with_offset_wells(wells)
        names = [self.label_names.get(label, str(label)) for label in classes_of(wells)]
        self.unlabelled_minerals = unlabelled_minerals(wells, names)
        samples = LabelledFeatures(wells + self.rehearsed, self.preprocessing, self.classes)
        self.training, self.labelled_rows = samples, np.flatnonzero(samples.true != NO_CLASS)
        rows = self.labelled_rows
        own = rows[samples.well[rows] < len(wells)]
        pairs = np.unique(samples.well[own] * len(self.classes) + samples.true[own])
        self.class_wells = np.bincount(pairs % len(self.classes), None, len(self.classes)).tolist()
        self.class_counts = torch.tensor(np.bincount(samples.true[rows], None, len(self.classes)))
        self.label_count = len(own)
        curves, true = self.preprocessing.curves, samples.true[rows]
        if not self.label_count:
            raise InputError(
                f"No labelled depth has any of {', '.join(curves)}. Check --data.curves."
            )
        window = self.settings.window
        filling = WINDOWS.batch_on(self.gpu or CPU, window, len(rows) / window / MIN_BATCHES)
        self.batch_size = self.settings.batch_size or filling
        self.batches_per_epoch = math.ceil(len(rows) / (window * self.batch_size))
        values = WindowedFeatures(samples.track.features[:, : len(curves)], samples.track.stretches)
        windows, *_ = values.windows(torch.tensor(rows), csc.LENGTH)
        self.filters = csc.fit_filters(windows, torch.from_numpy(true), len(self.classes))
        self.novelty = Novelty.fit(samples.values[rows], true, samples.well[rows], curves)
        starts = np.flatnonzero(np.diff(samples.well)) + 1
        by_well = self.novelty.of_rock(samples.values), samples.true != NO_CLASS
        self.surroundings = Surroundings.fit(
            *(np.split(each, starts)[: len(wells)] for each in by_well)
        )
        self.training_wells, self.validation_wells = training, validation
