"""Networks by name, and several that answer together."""

import torch
from torch import Tensor, nn

from common.training.networks import import_network
from lithogiat.networks.baselines import DRSNGAF, BiLSTM, ReFormer, ResGAT
from lithogiat.networks.boosting import BoostedTrees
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
    """Networks and trees that answer together: the logits are the log of their mean probability.

    The trees have `tree_share` of the say, and the networks share the rest equally. In a
    fine-tuned model, the `earlier` one then has its say.
    """

    def __init__(self, members: list[nn.Module], num_classes: int, tree_share: float) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.trees = BoostedTrees(num_classes) if tree_share else None
        self.tree_share = tree_share
        self.earlier: Earlier | None = None

    def forward(self, features: Tensor) -> Tensor:
        mean = self.by_networks(features)
        if self.trees:
            by_trees = self.trees(features).softmax(dim=-1)
            mean = (1 - self.tree_share) * mean + self.tree_share * by_trees
        if self.earlier:
            mean = self.earlier(features, mean)
        return mean.clamp_min(1e-12).log()

    def by_networks(self, features: Tensor) -> Tensor:
        """The networks' mean probabilities."""
        each = [member(features).float().softmax(dim=-1) for member in self.members]
        return torch.stack(each).mean(dim=0)


class Earlier(nn.Module):
    """The model that another was fine-tuned from.

    Args:
        ensemble: That model.
        places: The index of each of its classes, among the new model's `num_classes`.
        share: Its say among its own classes. How likely any other is, it cannot tell.
    """

    to_new: Tensor

    def __init__(self, ensemble: Ensemble, places: list[int], num_classes: int, share: float):
        super().__init__()
        self.ensemble, self.places, self.share = ensemble, places, share
        self.register_buffer("to_new", torch.eye(num_classes)[places], persistent=False)

    def forward(self, features: Tensor, new: Tensor) -> Tensor:
        """The `new` model's probabilities, moved toward this one's."""
        known = new * self.to_new.sum(dim=0)
        own = (self.ensemble(features).exp()[..., None] * self.to_new).sum(dim=-2)
        return new + self.share * (own * known.sum(dim=-1, keepdim=True) - known)


def build_network(name: str, in_features: int, filters: Tensor, setting: int = 0) -> nn.Module:
    """A new network. The (curve, class, sample) CSC `filters` and `setting` are GIAT's alone.

    A network of your own is built as `Net(in_features=f, num_classes=n)`. It is given
    (batch, sample, f) windows, and returns (batch, sample, n) logits.
    """
    num_classes = filters.shape[1]
    if name == "giat":
        return GIAT(in_features, num_classes, filters, setting)
    network = BASELINES.get(name) or import_network(name, NETWORKS, ["in_features", "num_classes"])
    return network(in_features=in_features, num_classes=num_classes)
