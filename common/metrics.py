"""Scores of a classification, from one confusion matrix, and the calibration of its confidence.

Means run over the classes present in the truth. torchmetrics' own macro averages also count
classes that are only predicted, which makes one stray sample cost a whole class.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torchmetrics import Metric

from common.classes import NO_CLASS

LEVELS = 3000
ECE_BINS = 15

Summary = Callable[[Tensor], dict[str, float]]
"""From a confusion matrix to the scores that a field is used to."""


class Confusion(Metric):
    """Counts of (true, predicted) class indices. The extra last column counts the unanswered.

    Unlabelled samples are left out, and an unanswered labelled one is wrong in every score.
    """

    full_state_update = False
    counts: Tensor

    def __init__(self, num_classes: int, sync_on_compute: bool = True) -> None:
        super().__init__(sync_on_compute=sync_on_compute)
        zeros = torch.zeros(num_classes, num_classes + 1, dtype=torch.long)
        self.add_state("counts", zeros, dist_reduce_fx="sum")

    def update(self, predicted: Tensor, true: Tensor) -> None:
        columns = self.counts.shape[1]
        # The remainder takes NO_CLASS to the last row or column. Unlike masking, it needs no
        # synchronisation with a GPU.
        cells = (true.long() % columns * columns + predicted.long() % columns).flatten()
        counts = self.counts.new_zeros(columns * columns)
        counts.index_add_(0, cells, torch.ones_like(cells))
        # Not in place: after `Trainer.validate`, they are an inference tensor.
        self.counts = self.counts + counts.view(columns, columns)[:-1]

    def compute(self) -> Tensor:
        return self.counts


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


class ClassMetrics:
    """The running scores of one split. A labelled sample with no answer is wrong in each."""

    def __init__(self, names: Sequence[str], summary: Summary) -> None:
        self.names = names
        self.summary = summary
        self.confusion = Confusion(len(names), sync_on_compute=False)
        self.reliability = Reliability()
        # The sums may be filled by `merge` alone, and torchmetrics warns of a metric never updated.
        ClassMetrics.update(self, *torch.zeros(3, 0))

    @property
    def states(self) -> list[Tensor]:
        """The sums behind the scores, which add up over parts of a split and over processes."""
        return [self.confusion.counts, self.reliability.histogram]

    def merge(self, other: "ClassMetrics") -> None:
        for mine, theirs in zip(self.states, other.states, strict=True):
            mine += theirs

    def update(self, predicted: Tensor, confidence: Tensor, true: Tensor) -> None:
        """Add class indices, and the confidence of each answer, all on the CPU."""
        is_labelled = true != NO_CLASS
        predicted, true = predicted[is_labelled], true[is_labelled]
        self.confusion.update(predicted, true)
        self.reliability.update(confidence[is_labelled], predicted == true)

    def compute(self) -> dict[str, Any]:
        counts = self.confusion.compute()
        scores = self.summary(counts) | {"unanswered": int(counts[:, -1].sum()) / int(counts.sum())}
        return scores | self.reliability.compute() | class_details(counts, self.names)


def fit_temperature(
    logits: Tensor, true: Tensor, loss: Callable[[Tensor, Tensor], Tensor] = F.cross_entropy
) -> float:
    """The divisor of (sample, class) logits that best fits blind labels, between 1/4 and 8."""
    from scipy.optimize import minimize_scalar

    logits, true = logits.float(), true if true.dtype == torch.bool else true.long()
    result = minimize_scalar(
        lambda temperature: loss(logits / temperature, true).item(),
        bounds=(0.25, 8),
        options={"xatol": 0.005},
    )
    return float(result.x)


def segmentation_scores(counts: Tensor) -> dict[str, float]:
    """PA, MCA, mIoU and FWIoU: Eq. 8–11 of the GAT-UKAN paper."""
    table = _by_class(counts)
    present, share = table["support"] > 0, table["support"].double() / table["support"].sum()
    return {
        "pa": float((share * table["recall"]).sum()),
        "mca": float(table["recall"][present].mean()),
        "miou": float(table["iou"][present].mean()),
        "fwiou": float((share * table["iou"]).sum()),
    }


def classification_scores(counts: Tensor) -> dict[str, float]:
    """Accuracy, Cohen's kappa, and the means of precision, recall and F1 over classes."""
    table = _by_class(counts)
    counts = counts.cpu()
    present, total = table["support"] > 0, counts.sum().double()
    accuracy = float(counts.diagonal().sum() / total)
    chance = float((table["support"] * counts.sum(0)[:-1]).sum() / total**2)
    means = {name: float(table[name][present].mean()) for name in ("precision", "recall", "f1")}
    kappa = (accuracy - chance) / (1 - chance) if chance < 1 else 0.0
    return {"accuracy": accuracy, **means, "kappa": kappa}


def class_details(counts: Tensor, names: Sequence[str]) -> dict[str, Any]:
    """The matrix and each present class's scores, as metrics.json, reports and W&B take them.

    A class's recall is what the GAT-UKAN paper calls class accuracy.
    """
    table = _by_class(counts)
    per_class = [
        {"class": name, **{key: values[index].item() for key, values in table.items()}}
        for index, name in enumerate(names)
        if table["support"][index] > 0
    ]
    return {"classes": list(names), "confusion": counts.tolist(), "per_class": per_class}


def _by_class(counts: Tensor) -> dict[str, Tensor]:
    counts = counts.cpu()
    hits, true, predicted = counts.diagonal().double(), counts.sum(1), counts.sum(0)[:-1]
    return {
        "support": true,
        "precision": hits / predicted.clamp_min(1),
        "recall": hits / true.clamp_min(1),
        "f1": 2 * hits / (true + predicted).clamp_min(1),
        "iou": hits / (true + predicted - hits).clamp_min(1),
    }
