"""The LightningModule that trains every well network."""

from typing import Any, Self

import lightning as L
import numpy as np
import pandas as pd
import torch
from lightning.pytorch.callbacks import EarlyStopping
from torch import Tensor

from common.errors import InputError
from common.metrics import classification_scores
from common.settings import plain
from common.training.devices.processes import gathered
from common.training.module import OTHER_DATA, Classifier, are_alike
from common.training.networks import network_to_load
from common.wells.well import Well
from lithogiat.data.datamodule import CSCDataModule
from lithogiat.inference.mixing import TREE_SHARES
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.scoring import score
from lithogiat.io.writing import Prediction, prediction_table
from lithogiat.networks.giat import GIAT, start_at_shares
from lithogiat.settings import NETWORKS, ModelSettings
from lithogiat.trained import LithologyModel, describe

# Weight decay is this over the number of labels, within limits: few labels need a firm prior.
DECAY_LABELS = 5000
DECAY_LIMITS = (0.1, 0.5)
STOPPING_PATIENCE = 5


class LithologyModule(Classifier):
    """GIAT, or another network in its place. Make one with `for_data`.

    Example:
        >>> data = CSCDataModule(DataSettings(wells="wells", label="LITH"))
        >>> Trainer(max_epochs=100).fit(LithologyModule.for_data(data), data)

    Args:
        model: The `ModelSettings`, as a dict. Its `members` learn side by side.
        description: The classes and the preprocessing, as a run folder keeps them.
        labelled_samples: How many there are to learn from, which sets the weight decay.
        network: Your own network, as my_module.Net. A checkpoint never imports code, so give this
            to `load_from_checkpoint`.
    """

    def __init__(
        self,
        model: dict[str, Any],
        description: dict[str, Any],
        labelled_samples: int,
        network: str | None = None,
    ) -> None:
        super().__init__(len(description["classes"]), classification_scores)
        self.save_hyperparameters(ignore="network")
        self.settings = ModelSettings(**model)
        name = network_to_load(self.settings.network, network, NETWORKS, "This checkpoint")
        self.trained = LithologyModel.from_plain(description, name, self.settings.members)
        self.trained.labelled_samples = labelled_samples
        self.ensemble = self.trained.ensemble
        self._tested: list[Prediction] = []

    @classmethod
    def for_data(cls, data: CSCDataModule, settings: ModelSettings | None = None) -> Self:
        """A module with the classes, statistics and CSC filters of `data`.

        Its trees, which need no Trainer, are grown. Its networks have yet to learn.
        """
        data.setup()
        settings = settings or ModelSettings()
        share = TREE_SHARES[0] if settings.trees is None else settings.trees
        classes = data.classes, data.label_names
        description = describe(data.preprocessing, *classes, data.settings.window)
        description["mnemonics"] = data.found.mnemonics
        description["unlabelled_minerals"] = data.unlabelled_minerals
        description["class_wells"] = data.class_wells
        description["tree_share"] = 0 if settings.network == "xgboost" else share
        module = cls(plain(settings), description, data.label_count, settings.network)
        module.trained.novelty, module.trained.surroundings = data.novelty, data.surroundings
        module.trained.preprocessing.geology = data.preprocessing.geology
        for member in module.ensemble.members:
            if isinstance(member, GIAT):
                member.filters.copy_(data.filters)
            if settings.network in NETWORKS and settings.network != "xgboost":
                start_at_shares(member.head, data.class_counts)  # type: ignore[arg-type]
        if module.ensemble.trees:
            rng = np.random.default_rng(torch.initial_seed())
            module.ensemble.trees.grow(*data.draw_samples(rng), rng)
        return module

    def require_made_for(self, data: CSCDataModule) -> None:
        data.setup()
        own, given = ([x.classes, plain(x.preprocessing.to_plain())] for x in (self.trained, data))
        if not are_alike(own, given):
            raise InputError(OTHER_DATA.format("other wells, or other inputs"))

    def forward(self, features: Tensor) -> Tensor:
        """(batch, sample, class) logits for (batch, sample, feature) windows of any length."""
        return self.ensemble(features)

    def classify(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        features, true = batch
        networks = self.ensemble.members if self.training else [self.ensemble]
        return torch.cat([each(features) for each in networks]).mT, true.repeat(len(networks), 1)

    def test_step(self, well: Well, index: int) -> None:
        self._tested.append(self._predict(well))

    def on_test_epoch_end(self) -> None:
        # Lightning repeats some wells, to give each device as many.
        by_name = {each.well.name: each for each in gathered(self._tested, self.trainer.world_size)}
        self._tested = []
        self.log_scores("test", score([*by_name.values()], self.trained, "test wells").scores)

    def predict_step(self, well: Well, index: int) -> pd.DataFrame:
        """The well's rows of the table that `lithogiat predict` writes."""
        return prediction_table([self._predict(well)], self.trained.legend)

    def configure_optimizers(self) -> Any:
        rate = self.settings.learning_rate
        if self.settings.network == "xgboost":
            raise InputError("XGBoost's trees have no gradients. Grow them with `api.fit`.")
        if self.settings.optimizer == "adam":
            return torch.optim.Adam(self.parameters(), rate, fused=self.can_fuse_optimizer)
        decay = float(np.clip(DECAY_LABELS / self.hparams["labelled_samples"], *DECAY_LIMITS))
        return self.scheduled(
            torch.optim.AdamW(
                self.parameters(), rate, weight_decay=decay, fused=self.can_fuse_optimizer
            )
        )

    def configure_callbacks(self) -> list[L.Callback]:
        # An epoch that `max_steps` cuts short ends without a validation.
        stopping = EarlyStopping(
            "val/loss", patience=STOPPING_PATIENCE, check_on_train_epoch_end=False
        )
        return [stopping] if self.settings.early_stopping else []

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["references"] = self.trained.references()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self.trained.take_references(dict(checkpoint["references"]))

    def _predict(self, well: Well) -> Prediction:
        return Predictor(self.trained, self.device, self.hardware).predict(well)
