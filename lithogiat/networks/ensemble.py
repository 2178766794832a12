"""Networks by name, and several that answer together."""

import torch
from torch import Tensor, nn

from common.training.networks import import_network
from lithogiat.networks.baselines import DRSNGAF, BiLSTM, ReFormer, ResGAT
from lithogiat.networks.giat import GIAT, Transformer
from lithogiat.networks.trees import Trees
from lithogiat.settings import NETWORKS

BASELINES: dict[str, type[nn.Module]] = {
    "transformer": Transformer,
    "bilstm": BiLSTM,
    "resgat": ResGAT,
    "reformer": ReFormer,
    "drsn_gaf": DRSNGAF,
    "xgboost": Trees,
}


class Ensemble(nn.Module):
    """Networks that answer together: the logits are the logarithm of their mean probability."""

    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor) -> Tensor:
        each = torch.stack([member(features).float().softmax(dim=-1) for member in self.members])
        return each.mean(dim=0).clamp_min(1e-12).log()


def build_network(name: str, in_features: int, filters: Tensor) -> nn.Module:
    """A new network. The (curve, class, sample) CSC `filters` are for GIAT alone.

    A network of your own is built as `Net(in_features=f, num_classes=n)`. It is given
    (batch, sample, f) windows, and returns (batch, sample, n) logits.
    """
    num_classes = filters.shape[1]
    if name == "giat":
        return GIAT(in_features, num_classes, filters)
    network = BASELINES.get(name) or import_network(name, NETWORKS, ["in_features", "num_classes"])
    return network(in_features=in_features, num_classes=num_classes)
