import pytest
import torch

from seisfacies.inference.evaluation.calibration import sharpening
from seisfacies.inference.surfaces.scores import reliability


def test_a_network_that_only_grew_surer_is_calibrated_back():
    logits = torch.randn(4, 500)
    assert sharpening(logits, 1.6 * logits) == pytest.approx(1.6, abs=0.01)


@pytest.mark.parametrize(
    ("checks", "factor"),
    [([(0.8, 0.4)] * 200, 0.5), ([(0.9, 0)], 2 / 3), ([(0.4, 0.9)] * 200, 1), ([(0, 0)], 1)],
    ids=["too sure", "one miss", "never raised", "no confidence"],
)
def test_a_horizons_confidence_is_lowered_to_the_share_that_was_right(checks, factor):
    assert reliability(checks) == pytest.approx(factor, abs=0.01)
