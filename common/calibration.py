"""Confidence that means what it says: fitting it, and checking it."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchmetrics import Metric

LEVELS = 3000
ECE_BINS = 15


def fit_temperature(logits: Tensor, true: Tensor) -> float:
    """The divisor of (sample, class) logits that best fits blind labels, between 1/4 and 8."""
    from scipy.optimize import minimize_scalar

    logits, true = logits.float(), true.long()
    result = minimize_scalar(
        lambda temperature: F.cross_entropy(logits / temperature, true).item(),
        bounds=(0.25, 8),
        options={"xatol": 0.005},
    )
    return float(result.x)


class Reliability(Metric):
    """How often answers of each confidence are right, kept as a histogram so that cubes fit."""

    full_state_update = False
    histogram: Tensor

    def __init__(self) -> None:
        super().__init__(sync_on_compute=False)
        self.add_state("histogram", torch.zeros(3, LEVELS, dtype=torch.float64), "sum")

    def update(self, confidence: Tensor, is_right: Tensor) -> None:
        """Add labelled samples. One with no answer has confidence 0 and is wrong."""
        level = (confidence * LEVELS).long().clamp(0, LEVELS - 1)
        values = [torch.ones_like(confidence), confidence, is_right.to(confidence.dtype)]
        self.histogram.index_add_(1, level, torch.stack(values).double())

    def compute(self) -> dict[str, float]:
        """The expected calibration error, and accuracy on the most confident 50% and 80%."""
        count, _, right = self.histogram.flip(1)
        _, confidence_by_bin, right_by_bin = self.histogram.view(3, ECE_BINS, -1).sum(2)
        scores = {"ece": float((confidence_by_bin - right_by_bin).abs().sum() / count.sum())}
        for percent in (50, 80):
            wanted = count.sum() * percent / 100
            taken = ((wanted - (count.cumsum(0) - count)) / count.clamp_min(1)).clamp(0, 1)
            scores[f"accuracy_top{percent}"] = float((taken * right).sum() / wanted)
        return scores
