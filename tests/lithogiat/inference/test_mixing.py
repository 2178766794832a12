import copy

import pytest
import torch

from common.wells.options import ReadOptions
from lithogiat.inference.mixing import set_tree_shares
from lithogiat.io.reading import read_wells
from lithogiat.trained import LithologyModel


@pytest.fixture(scope="module")
def model(train, logs):
    return LithologyModel.load(train(logs(), steps=3))


def test_a_folds_share_comes_from_the_other_folds(model, logs):
    table = logs("DE")
    table.loc[table["well"] == "E", "rock"] = table["rock"].map({"sand": "shale", "shale": "sand"})
    right, swapped = read_wells(table, ReadOptions(label="rock")).wells
    final, *folds = (copy.deepcopy(model) for _ in range(3))
    for fold in folds:  # The network is fairly sure that all is sand.
        head = fold.ensemble.members[0].head[-1]
        head.weight.data[:], head.bias.data[:] = 0, torch.tensor([5.0, 0])
    set_tree_shares(final, folds, [[right], [swapped]])
    by_swapped, by_right = (each.ensemble.tree_share for each in folds)
    assert by_swapped < 0.5 < by_right
