import math

import pytest
import torch
from torch.nn import functional as F

from seisfacies.data.sets import pooled, set_loss


def test_the_loss_of_single_classes_is_the_cross_entropy():
    logits, true = torch.randn(20, 4), torch.arange(20) % 4
    loss = set_loss(logits, F.one_hot(true).bool())
    assert loss.item() == pytest.approx(F.cross_entropy(logits, true).item(), rel=1e-5)


def test_a_set_costs_its_summed_probability_and_no_label_costs_nothing():
    logits = torch.tensor([[0.1, 0.3, 0.6]] * 2).log()
    allowed = torch.tensor([[True, True, False], [True, True, True]])
    assert set_loss(logits, allowed).item() == pytest.approx(-math.log(0.4), rel=1e-5)
    assert set_loss(logits, torch.ones_like(allowed)).item() == pytest.approx(0, abs=1e-6)


def test_pooling_keeps_a_lone_pick_and_the_middle_of_a_boundary():
    allowed = torch.tensor([[[1, 1, 1, 1, 1, 1, 0, 0], [0, 1, 1, 1, 0, 0, 1, 1]]]).bool()
    assert pooled(allowed, 2).tolist() == [[[True, False], [False, True]]]
