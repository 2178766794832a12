"""Gradient-boosted trees as plain tensors, so that they load, run and export as a network does.

The trees are oblivious, as CatBoost's are: all nodes of a level ask the same question. Each leaf
holds a logit for every class. So a forest of a thousand questions serves any number of classes.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

ROUNDS = 250
DEPTH = 4
LEARNING_RATE = 0.25
RIDGE = 100
# A tree takes its questions from a few random ones, judged on a few samples. That is quick, and
# it learns less of what is peculiar to one well.
CANDIDATES = 64
JUDGES = 3000


class BoostedTrees(nn.Module):
    """Trees on each sample's own features. They are grown, and have no gradient.

    Attributes:
        columns: (tree, level) the feature that each question is about.
        thresholds: (tree, level) the value that it must exceed for a yes.
        leaves: (tree, leaf, class) logits. The bits of a leaf's index are the answers.
    """

    columns: Tensor
    thresholds: Tensor
    leaves: Tensor

    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.register_buffer("columns", torch.zeros(ROUNDS, DEPTH, dtype=torch.long))
        self.register_buffer("thresholds", torch.zeros(ROUNDS, DEPTH))
        self.register_buffer("leaves", torch.zeros(ROUNDS, 2**DEPTH, num_classes))

    def forward(self, features: Tensor) -> Tensor:
        leaf = _leaf(features.flatten(0, 1).T.contiguous(), self.columns, self.thresholds)
        first = 2**DEPTH * torch.arange(ROUNDS, dtype=torch.int32, device=leaf.device)
        rows, table = leaf.T.contiguous() + first, self.leaves.flatten(0, 1)
        if torch.compiler.is_exporting():  # In ONNX, a bag is a loop over the samples.
            logits = F.embedding(rows, table).sum(dim=1)
        else:
            logits = F.embedding_bag(rows, table, mode="sum")
        return logits.view(*features.shape[:2], -1)

    def grow(self, features: Tensor, true: Tensor, rng: np.random.Generator) -> None:
        """Fit (sample, feature) values to class indices, by Newton steps on the cross-entropy."""

        def draw(below: int, count: int) -> Tensor:
            return torch.from_numpy(rng.integers(below, size=count))

        by_feature, count = features.T.contiguous(), len(true)
        target = F.one_hot(true, self.leaves.shape[2]).T.float().contiguous()
        shares = target.mean(dim=1) + 1e-4
        ridge = RIDGE * (shares * len(shares)).sqrt()  # One ridge for all would mute rare classes.
        logits = shares.log()[:, None].repeat(1, count)
        for tree in range(ROUNDS):
            p = logits.softmax(dim=0)
            derivatives = torch.cat([target - p, p * (1 - p)])
            judges, columns = draw(count, min(count, JUDGES)), draw(len(by_feature), CANDIDATES)
            thresholds = by_feature[columns, draw(count, CANDIDATES)]
            answers = features[judges].T[columns] > thresholds[:, None]
            best = _best_questions(answers, derivatives[:, judges], ridge * len(judges) / count)
            self.columns[tree], self.thresholds[tree] = columns[best], thresholds[best]

            leaf = _leaf(by_feature, columns[best], thresholds[best]).long()
            sums = derivatives.new_zeros(len(derivatives), 2**DEPTH)
            gradient, hessian = sums.scatter_add_(
                1, leaf.expand_as(derivatives), derivatives
            ).chunk(2)
            step = LEARNING_RATE * gradient / (hessian + ridge[:, None])
            self.leaves[tree] = step.T
            logits += step.gather(1, leaf.expand_as(logits))
        self.leaves[0] += shares.log()


def _leaf(by_feature: Tensor, columns: Tensor, thresholds: Tensor) -> Tensor:
    """(..., sample) leaf indices, for (feature, sample) values and (..., level) questions."""
    values = by_feature.index_select(0, columns.flatten()).unflatten(0, columns.shape)
    answers = (values > thresholds[..., None]).to(torch.uint8)
    leaf, *others = answers.unbind(-2)
    for each in others:
        leaf = 2 * leaf + each
    return leaf


def _best_questions(answers: Tensor, derivatives: Tensor, ridge: Tensor) -> list[int]:
    """For each level, the row of (question, sample) `answers` that lowers the loss most."""
    yes, best = answers.float(), []
    in_leaf = torch.ones(1, answers.shape[1])
    for _ in range(DEPTH):
        weighted = derivatives[:, None] * in_leaf
        right = weighted @ yes.T
        gradient, hessian = torch.cat([weighted.sum(2, keepdim=True) - right, right], 1).chunk(2)
        best.append(int((gradient**2 / (hessian + ridge[:, None, None])).sum((0, 1)).argmax()))
        in_leaf = torch.cat([in_leaf * (1 - yes[best[-1]]), in_leaf * yes[best[-1]]])
    return best
