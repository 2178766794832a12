"""The LightningModule that corrects a trained network in a few places, and nowhere else."""

import copy
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from common.training.module import Classifier
from seisfacies.data.sets import pooled
from seisfacies.module import FaciesModule, coarse_logits

LEARNING_RATE = 5e-4
# The weight of the mean loss where the earlier answer was wrong, beside the mean on all samples.
CORRECTION_WEIGHT = 0.1


class CorrectionModule(Classifier):
    """Trains the network of `module` to give its own earlier answers, within the new labels' sets.

    Where there is no new label, the earlier answer is the target, so nothing pulls it away. The
    batch norms keep their statistics.
    """

    def __init__(self, module: FaciesModule) -> None:
        super().__init__(len(module.trained.classes), module.summary)
        self.segmenter = module.segmenter
        self.earlier = copy.deepcopy(module.segmenter).requires_grad_(False)

    def training_step(self, batch: tuple[Tensor, Tensor], index: int) -> Tensor:
        self.eval()
        logits, earlier = (
            coarse_logits(each.network, batch[0], each.encode_graph())
            for each in (self.segmenter, self.earlier)
        )
        allowed = pooled(batch[1], logits.shape[3])
        targets = earlier.masked_fill(~allowed, -torch.inf).softmax(1)
        losses = F.kl_div(logits.log_softmax(1), targets, reduction="none").sum(1)
        was_wrong = (earlier.softmax(1) * allowed).sum(1) < 0.5
        corrected = (losses * was_wrong).sum() / was_wrong.sum().clamp_min(1)
        loss = losses.mean() + CORRECTION_WEIGHT * corrected
        self.log_loss(loss)
        return loss

    def configure_optimizers(self) -> Any:
        return self.scheduled(torch.optim.Adam(self.segmenter.parameters(), LEARNING_RATE))
