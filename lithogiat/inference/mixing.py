"""How much say each part of a model gets, by how well it predicts held-out labels."""

import numpy as np
import torch
from torch import Tensor

from common.wells.labels import Label
from common.wells.well import Well
from lithogiat.data.datamodule import LabelledFeatures
from lithogiat.petrophysics.quality import sound
from lithogiat.trained import LithologyModel

MOST_SAMPLES = 16_000
TREE_SHARES = (0.4, 0.2, 0.6, 0.05, 0.8)  # In a tie, the first is taken.


def set_tree_shares(
    final: LithologyModel, folds: list[LithologyModel], held_out: list[list[Well]]
) -> None:
    """Give the trees the share with the most right answers. A fold's comes from the other folds."""
    hits = [*map(_hits, folds, held_out)]
    for index, model in enumerate([*folds, final]):
        others = sum(hits[:index] + hits[index + 1 :], np.zeros(len(TREE_SHARES)))
        model.ensemble.tree_share = TREE_SHARES[int(others.argmax())]


def labelled_windows(
    model: LithologyModel, wells: list[Well], classes: list[Label]
) -> tuple[Tensor, Tensor]:
    """The features and the class indices of some windows, spread over the wells' labels."""
    samples = LabelledFeatures([*map(sound, wells)], model.preprocessing, classes)
    features, true = samples.labelled_windows(model.window)
    stride = true.numel() // MOST_SAMPLES + 1
    return features[::stride], true[::stride]


@torch.no_grad()
def _hits(model: LithologyModel, wells: list[Well]) -> np.ndarray:
    """How many of the wells' sampled labels are found with each of `TREE_SHARES`."""
    features, true = labelled_windows(model, wells, model.classes)
    ensemble = model.ensemble.cpu().eval()
    if not (ensemble.trees and len(true)):
        return np.zeros(len(TREE_SHARES))
    by_networks, by_trees = ensemble.by_networks(features), ensemble.trees(features).softmax(-1)
    answers = (by_networks.lerp(by_trees, share).argmax(dim=-1) for share in TREE_SHARES)
    return np.array([int((each == true).sum()) for each in answers])
