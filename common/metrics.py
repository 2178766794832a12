"""Scores of a classification, all derived from one confusion matrix.

Means run over the classes present in the truth. torchmetrics' own macro averages also count
classes that are only predicted, which makes one stray sample cost a whole class.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

NO_CLASS = -1
"""The class index of a sample with no label; in a prediction, of one with no answer."""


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
        self.counts += counts.view(columns, columns)[:-1]

    def compute(self) -> Tensor:
        return self.counts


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
