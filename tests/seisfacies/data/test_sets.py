import math

import pytest
import torch
from torch.nn import functional as F

from seisfacies.data.sets import pack, pooled, set_loss, unpack


def test_the_loss_of_single_classes_is_the_cross_entropy():
    logits, true = torch.randn(20, 4), torch.arange(20) % 4
    loss = set_loss(logits, F.one_hot(true).bool())
    assert loss.item() == pytest.approx(F.cross_entropy(logits, true).item(), rel=1e-5)


def test_a_set_costs_its_summed_probability_and_no_label_costs_nothing():
    logits = torch.tensor([[0.1, 0.3, 0.6]] * 2).log()
    allowed = torch.tensor([[True, True, False], [True, True, True]])
    assert set_loss(logits, allowed).item() == pytest.approx(-math.log(0.4), rel=1e-5)
    assert set_loss(logits, torch.ones_like(allowed)).item() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("repeats", [1, 2])
def test_pooling_keeps_a_lone_pick_and_the_middle_of_a_boundary(repeats):
    allowed = torch.tensor([[[1, 1, 1, 1, 1, 1, 0, 0], [0, 1, 1, 1, 0, 0, 1, 1]]]).bool()
    wide = allowed.repeat_interleave(repeats, dim=2)
    assert pooled(wide, 2).tolist() == [[[True, False], [False, True]]]


@pytest.mark.parametrize("classes", [2, 8, 100])
def test_packing_loses_nothing(classes):
    allowed = torch.rand(classes, 5, 7) > 0.5
    assert unpack(pack(allowed.numpy())[None], classes)[0].equal(allowed)
