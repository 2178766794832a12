"""What the two packages' LightningModules share."""

from collections.abc import Callable
from typing import Any

import lightning as L
import torch
from torch import Tensor
from torch.nn import functional as F

from common.metrics import NO_CLASS, Confusion

WARM_UP = 0.1


class Classifier(L.LightningModule):
    """Classifies every sample of its input, logging the same names in every run.

    A subclass gives `classify` and `configure_optimizers`, and may replace `loss`.
    """

    def __init__(self, num_classes: int, scores: Callable[[Tensor], dict[str, float]]) -> None:
        super().__init__()
        self.scores = scores
        self.confusion = Confusion(num_classes)

    def classify(self, batch: Any) -> tuple[Tensor, Tensor]:
        """A batch's (batch, class, ...) logits and its (batch, ...) true class indices."""
        raise NotImplementedError

    def loss(self, logits: Tensor, true: Tensor) -> Tensor:
        """Mean cross-entropy over the labelled samples; zero, not NaN, if there are none."""
        total = F.cross_entropy(logits.float(), true, ignore_index=NO_CLASS, reduction="sum")
        return total / (true != NO_CLASS).sum().clamp_min(1)

    def training_step(self, batch: Any, index: int) -> Tensor:
        loss = self.loss(*self.classify(batch))
        self.log("train/loss", loss)
        return loss

    def validation_step(self, batch: Any, index: int) -> None:
        logits, true = self.classify(batch)
        self.confusion.update(logits.argmax(1), true)
        self.log("val/loss", self.loss(logits, true), batch_size=len(true), sync_dist=True)

    def on_validation_epoch_end(self) -> None:
        scores = self.scores(self.confusion.compute())
        self.log_dict({f"val/{name}": value for name, value in scores.items()})
        self.confusion.reset()

    def scheduled(
        self, optimizer: torch.optim.Optimizer, factor: Callable[[int], float] | None = None
    ) -> Any:
        """`optimizer` with its rate scaled at each step by `factor`, by default one cycle."""
        steps = self.trainer.max_steps
        factor = factor or (lambda step: one_cycle(step, steps))
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }


def one_cycle(step: int, steps: int) -> float:
    """A short linear rise to 1, then a linear fall to 0."""
    return min(1, (step + 1) / (WARM_UP * steps), (steps - step) / ((1 - WARM_UP) * steps))
