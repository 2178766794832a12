"""The LightningModule that trains every well network."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from common.metrics import classification_scores
from common.training.module import Classifier
from common.training.networks import import_network
from lithogiat.networks.baselines import DRSNGAF, BiLSTM, ReFormer, ResGAT
from lithogiat.networks.giat import GIAT, Transformer
from lithogiat.networks.trees import Trees
from lithogiat.settings import NETWORKS, ModelSettings

# Weight decay is this over the number of labels, within limits: few labels need a firm prior.
DECAY_LABELS = 5000
DECAY_LIMITS = (0.1, 1.0)
BASELINES: dict[str, type[nn.Module]] = {
    "transformer": Transformer,
    "bilstm": BiLSTM,
    "resgat": ResGAT,
    "reformer": ReFormer,
    "drsn_gaf": DRSNGAF,
    "xgboost": Trees,
}


class LithologyModule(Classifier):
    """GIAT, or another `network` in its place.

    A network of your own is built as `Net(in_features=f, num_classes=n)`. It is given
    (batch, sample, f) windows, and returns (batch, sample, n) logits.
    """

    def __init__(self, network: nn.Module, num_classes: int, settings: ModelSettings) -> None:
        super().__init__(num_classes, classification_scores)
        self.network = network
        self.settings = settings

    def classify(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        features, true = batch
        return self.network(features).mT, true

    def configure_optimizers(self) -> Any:
        rate = self.settings.learning_rate
        if self.settings.optimizer == "adam":
            return torch.optim.Adam(self.parameters(), rate, fused=True)
        labels = len(self.trainer.datamodule.labelled)  # type: ignore[attr-defined]
        decay = float(np.clip(DECAY_LABELS / labels, *DECAY_LIMITS))
        adamw = torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        return self.scheduled(adamw)


def build_network(name: str, in_features: int, filters: Tensor) -> nn.Module:
    """A new network. The (curve, class, sample) CSC `filters` are for GIAT alone."""
    num_classes = filters.shape[1]
    if name == "giat":
        return GIAT(in_features, num_classes, filters)
    network = BASELINES.get(name) or import_network(name, NETWORKS, ["in_features", "num_classes"])
    return network(in_features=in_features, num_classes=num_classes)
