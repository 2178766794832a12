"""Training a model on some of the wells: on those outside a fold, or on all."""

from dataclasses import dataclass

import numpy as np
import torch
from lightning.pytorch.callbacks import EarlyStopping
from torch import nn

from common.training.hardware import choose_device
from common.training.stages import Training
from common.training.weights import inherit_weights
from lithogiat.data.datamodule import CSCDataModule
from lithogiat.data.features import Preprocessing
from lithogiat.data.splits import Split, blind_split, within, without
from lithogiat.inference.predictor import Predictor, WellLogits
from lithogiat.io.labels import Label
from lithogiat.io.well import Well
from lithogiat.module import LithologyModule, build_network
from lithogiat.networks.trees import Trees
from lithogiat.settings import DataSettings, ModelSettings
from lithogiat.trained import Ensemble, LithologyModel

MIN_STEPS = 600
EPOCHS = 3
STOPPING_CHECKS = 40
STOPPING_PATIENCE = 5
# Neighbouring samples are near copies, so trees take only a few from each step's windows.
TREE_SAMPLES_PER_STEP = 50


@dataclass
class Recipe:
    """The settings and classes that every stage of a run shares, and the model to fine-tune."""

    data: DataSettings
    settings: ModelSettings
    classes: list[Label]
    label_names: dict[Label, str]
    source: LithologyModel | None

    def train(self, wells: list[Well], members: int, stage: str, run: Training) -> LithologyModel:
        stopping: list[Well] = []
        if self.settings.early_stopping and self.settings.network != "xgboost":
            [fold] = blind_split(wells, 1).folds
            wells, stopping = without(wells, fold), within(wells, fold)
        preprocessing = self.preprocessing(wells)
        data = CSCDataModule(wells, stopping, preprocessing, self.classes, self.data)
        networks = [
            self._train_member(data, member, f"{stage}-{member + 1}" if members > 1 else stage, run)
            for member in range(members)
        ]
        ensemble = Ensemble(networks)
        return LithologyModel(ensemble, preprocessing, data.novelty, self.classes, self.data.window)

    def hold_out(
        self, wells: list[Well], split: Split, members: int, stage: str, run: Training
    ) -> list[list[WellLogits]]:
        """For each fold, what a model trained without it makes of its wells."""
        evidence = []
        for number, fold in enumerate(split.folds, 1):
            model = self.train(without(wells, fold), members, f"{stage}{number}", run)
            predictor = Predictor(model, choose_device(run.settings))
            evidence.append([predictor.predict_logits(well) for well in wells if well.name in fold])
        return evidence

    def preprocessing(self, wells: list[Well]) -> Preprocessing:
        if self.source:
            return self.source.preprocessing
        return Preprocessing.fit(wells, self.data.context is not False)

    def _train_member(
        self, data: CSCDataModule, member: int, stage: str, run: Training
    ) -> nn.Module:
        epoch, seed = data.steps_per_epoch, run.seed * 1000 + member
        steps = run.settings.steps(max(MIN_STEPS, EPOCHS * epoch), epoch)
        torch.manual_seed(seed)
        in_features = len(data.preprocessing.feature_names)
        network = build_network(self.settings.network, in_features, data.filters)
        if isinstance(network, Trees):
            rng = np.random.default_rng(seed)
            features, true = data.draw_samples(steps, TREE_SAMPLES_PER_STEP, rng)
            for loss in network.grow(features, true, seed):
                run.steps_done += 1
                run.record(stage, run.steps_done, **{"train/loss": loss})
            return network
        if self.source:
            # Buffers, such as the CSC filters, belong to the new wells.
            members = self.source.ensemble.members
            inherit_weights(network, dict(members[member % len(members)].named_parameters()))
        module = LithologyModule(network, len(self.classes), self.settings)
        if data.validation:
            stop = EarlyStopping("val/loss", patience=STOPPING_PATIENCE)
            run.fit(module, data, stage, steps, STOPPING_CHECKS, [stop])
        else:
            run.fit(module, data, stage, steps)
        return network
