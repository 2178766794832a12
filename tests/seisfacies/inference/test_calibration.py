import numpy as np
import pytest
import torch

from seisfacies.inference.calibration import sharpening
from seisfacies.inference.surfaces.scores import reliability


def test_a_network_that_only_grew_surer_is_calibrated_back():
    logits = torch.randn(4, 500)
    assert sharpening(logits, 1.6 * logits) == pytest.approx(1.6, abs=0.01)


@pytest.mark.parametrize(("stated", "observed"), [(0.9, 0.5), (0.4, 0.7), (1, 1), (0, 0)])
def test_a_horizons_confidence_becomes_the_share_that_was_right(stated, observed):
    confidence = np.interp(stated, [0, 1], reliability([(stated, observed)] * 200))
    assert confidence == pytest.approx(observed, abs=0.01)


def test_one_miss_does_not_take_all_confidence_away():
    assert reliability([(0.9, 0)]) == pytest.approx([0, 2 / 3])
