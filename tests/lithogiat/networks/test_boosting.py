import numpy as np
import pytest
import torch
from torch import nn

from lithogiat.networks.boosting import BoostedTrees
from lithogiat.networks.ensemble import Ensemble


def quadrants(seed):
    """Two classes that no single question tells apart, and a third that never occurs."""
    features = torch.randn(1000, 5, generator=torch.Generator().manual_seed(seed))
    return features, (features[:, 0] * features[:, 1] > 0).long()


@pytest.fixture(scope="module")
def trees():
    trees = BoostedTrees(3)
    trees.grow(*quadrants(0), np.random.default_rng(0))
    return trees


def test_trees_learn_what_takes_two_features(trees):
    features, true = quadrants(1)
    probabilities = trees(features[None])[0].softmax(dim=1)
    assert (probabilities.argmax(dim=1) == true).float().mean() > 0.93
    assert probabilities[:, 2].max() < 0.01


def test_a_sample_gets_the_sum_of_the_leaves_that_its_answers_lead_to(trees):
    sample, expected = quadrants(1)[0][0], 0
    for columns, thresholds, leaves in zip(*trees.buffers(), strict=True):
        bits = "".join(str(int(answer)) for answer in sample[columns] > thresholds)
        expected += leaves[int(bits, 2)]
    torch.testing.assert_close(trees(sample[None, None])[0, 0], expected, atol=1e-4, rtol=0)


def test_the_trees_have_their_share_of_the_answer(trees):
    features, ensemble = torch.randn(2, 4, 5), Ensemble([nn.Linear(5, 3)], 3, tree_share=0.25)
    ensemble.trees.load_state_dict(trees.state_dict())
    network, forest = (part(features).softmax(dim=-1) for part in (*ensemble.members, trees))
    torch.testing.assert_close(ensemble(features).exp(), 0.75 * network + 0.25 * forest)
