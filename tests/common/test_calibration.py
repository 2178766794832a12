import pytest
import torch

from common.calibration import Reliability, fit_temperature


def test_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    logits = 2 * torch.randn(20_000, 4)
    true = torch.distributions.Categorical(logits=logits).sample()
    assert fit_temperature(3 * logits, true) == pytest.approx(3, rel=0.05)


def test_reliability_of_a_case_to_check_by_eye():
    reliability = Reliability()
    confidence = torch.tensor([0.9] * 5 + [0.5] * 5)
    reliability.update(confidence, torch.tensor([1, 1, 1, 1, 1, 1, 0, 0, 0, 0]).bool())
    expected = {"ece": (0.1 + 0.3) / 2, "accuracy_top50": 1, "accuracy_top80": (5 + 3 / 5) / 8}
    assert reliability.compute() == pytest.approx(expected)
