"""From logits to classes, confidence and unit tops. Logits are (class, ..., sample)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from common.classes import NO_CLASS

Tiers = Sequence[Sequence[int]]


def decode(logits: Tensor, tiers: Tiers) -> Tensor:
    """The likeliest class indices down each trace, with no older tier above a younger one.

    Exact, and any tier may pinch out. A single tier gives the plain argmax, and a class in no tier
    may lie anywhere.
    """
    ageless = [index for index in range(len(logits)) if all(index not in tier for tier in tiers)]
    tiers = [[*tier, *ageless] for tier in tiers]
    if all(len(tier) == 1 for tier in tiers):
        order = [tier[0] for tier in tiers]
        ages = _best_ages([logits[index] for index in order])
        return ages if order == sorted(order) else ages.new_tensor(order)[ages]
    best = [logits[list(tier)].max(dim=0) for tier in tiers]
    members = [b.indices.new_tensor(tier)[b.indices] for b, tier in zip(best, tiers, strict=True)]
    return torch.stack(members).gather(0, _best_ages([b.values for b in best])[None])[0]


def _best_ages(scores: list[Tensor]) -> Tensor:
    """The non-decreasing sequence of indices into `scores` with the highest sum.

    Putting a boundary at sample `t` gains the sum, above `t`, of the upper score less the lower.
    A running maximum keeps each boundary at or below the one before.
    """
    best: Tensor | float = 0.0
    choices = []
    for upper, lower in pairwise(scores):
        best, choice = (F.pad((upper - lower).cumsum(-1), (1, 0)) + best).cummax(-1)
        choices.append(choice)
    *traces, samples = scores[0].shape
    steps = torch.zeros(*traces, samples + 1, dtype=torch.long, device=scores[0].device)
    boundary = torch.full_like(steps[..., :1], samples)
    for choice in reversed(choices):
        boundary = choice.gather(-1, boundary)
        steps.scatter_add_(-1, boundary, torch.ones_like(boundary))
    return steps[..., :-1].cumsum(-1)


def unit_tops(logits: Tensor, classes: Tensor) -> Tensor:
    """(class, ...) fractional sample positions of each class's shallowest top.

    A top lies where the class's logit overtakes that of the class above. It is NaN where the
    class is absent, and -inf where it begins with the data, so that its true top is unseen.
    """
    indices = torch.arange(len(logits), device=logits.device, dtype=torch.int8)
    is_class = classes.to(torch.int8) == indices.view(-1, *[1] * classes.ndim)
    present, first = is_class.view(torch.uint8).max(dim=-1, keepdim=True)
    before = (first - 1).clamp_min(0)
    above = classes.expand_as(logits).gather(-1, before)
    traces = torch.arange(classes[..., 0].numel(), device=logits.device).view(*first.shape[1:])

    def lead(at: Tensor) -> Tensor:
        rival = logits.flatten(1, -2)[above.clamp_min(0), traces, at]
        return logits.gather(-1, at) - rival

    behind, ahead = (-lead(before)).clamp_min(1e-6), lead(first).clamp_min(1e-6)
    tops = before + (behind / (behind + ahead)).clamp(0.01, 0.99)
    tops = tops.where((first > 0) & (above != NO_CLASS), -torch.inf)
    return tops.where(present.bool(), torch.nan)[..., 0]


def count_inversions(classes: Tensor, tiers: Tiers) -> int:
    """How many traces of (..., sample) class indices have an older tier above a younger one."""
    ages = torch.full_like(classes, -1)
    for age, tier in enumerate(tiers):
        ages[torch.isin(classes, classes.new_tensor(tier))] = age
    return int(((ages < ages.cummax(-1).values) & (ages >= 0)).any(-1).sum())
