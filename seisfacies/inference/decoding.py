"""From logits to classes and their boundaries. Logits are (class, ..., sample)."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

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
    return classes_between(logits, boundaries(logits, tiers), tiers)


def boundaries(logits: Tensor, tiers: Tiers) -> Tensor:
    """(boundary, ...) fractional sample positions of the top of each tier but the first.

    Sample `i` lies beneath a boundary if `i` is at least its position. The two boundaries of an
    absent tier are equal.
    """
    if len(tiers) < 2:
        return logits.new_empty(0, *logits.shape[1:-1])
    scores = [
        logits[members[0]] if len(members) == 1 else logits[members].amax(0)
        for members in _with_bodies(tiers, len(logits))
    ]
    firsts = _first_samples(scores)
    sides = torch.cat([firsts - 1, firsts], dim=-1)
    ages = (firsts[:, None] <= sides).sum(0, keepdim=True)
    sides = sides.clamp(0, logits.shape[-1] - 1)
    near = torch.stack(
        [score.expand(len(sides), *score.shape).gather(-1, sides) for score in scores]
    )
    own, rival = (near.gather(0, age)[0] for age in (ages, ages.flip(-1)))
    return _crossing(firsts[..., 0], own - rival)


def spreads(logits: Tensor, missing: Tensor, tiers: Tiers) -> Tensor:
    """(boundary, ...) widths in samples of the doubt about which side of it a sample lies on."""
    chances = logits.softmax(0).mul_((~missing).float())
    by_tier = [chances[tier[0]] if len(tier) == 1 else chances[list(tier)].sum(0) for tier in tiers]
    *aboves, total = accumulate(by_tier)
    widths = [(above * (total - above)).sum(-1) for above in aboves]
    return torch.stack(widths) if widths else logits.new_empty(0, *logits.shape[1:-1])


def classes_between(logits: Tensor, positions: Tensor, tiers: Tiers) -> Tensor:
    """Each sample's likeliest class among those that these `boundaries` allow there."""
    samples = torch.arange(logits.shape[-1] + 1, device=logits.device)
    firsts = positions.ceil().clamp(0, len(samples) - 1).long().movedim(0, -1)
    steps = firsts.new_zeros(*logits.shape[1:-1], len(samples))
    ages = steps.scatter_add_(-1, firsts, torch.ones_like(firsts))[..., :-1].cumsum(-1)
    choices = _with_bodies(tiers, len(logits))
    if all(len(members) == 1 for members in choices):
        order = [members[0] for members in choices]
        return ages if order == sorted(order) else ages.new_tensor(order)[ages]
    best = [ages.new_tensor(members)[logits[members].max(0).indices] for members in choices]
    return torch.stack(best).gather(0, ages[None])[0]


def class_top(logits: Tensor, classes: Tensor, index: int) -> Tensor:
    """The position of a class's shallowest top; NaN where it is absent or begins with the data."""
    first = (classes == index).view(torch.uint8).max(dim=-1, keepdim=True).indices
    sides = torch.cat([(first - 1).clamp_min(0), first], dim=-1)
    pair = classes.gather(-1, sides)
    near = logits.gather(-1, sides.expand(len(logits), *sides.shape))
    own, rival = (near.gather(0, each.clamp_min(0)[None])[0] for each in (pair, pair.flip(-1)))
    has_top = (first[..., 0] > 0) & (pair[..., 0] != NO_CLASS)
    return _crossing(first[..., 0], own - rival).where(has_top, torch.nan)


def _with_bodies(tiers: Tiers, count: int) -> list[list[int]]:
    bodies = [index for index in range(count) if all(index not in tier for tier in tiers)]
    return [[*tier, *bodies] for tier in tiers]


def _first_samples(scores: list[Tensor]) -> Tensor:
    """(boundary, ..., 1) first samples of the ordered sequence of `scores` with the highest sum.

    Putting a boundary at sample `t` gains the sum, above `t`, of the upper score less the lower.
    A running maximum keeps each boundary at or below the one before.
    """
    best: Tensor | float = 0.0
    choices = []
    for upper, lower in pairwise(scores):
        best, choice = (F.pad((upper - lower).cumsum(-1), (1, 0)) + best).cummax(-1)
        choices.append(choice)
    firsts = [choices[-1][..., -1:]]
    for choice in reversed(choices[:-1]):
        firsts.append(choice.gather(-1, firsts[-1]))
    return torch.stack(firsts[::-1])


def _crossing(first: Tensor, leads: Tensor) -> Tensor:
    """Where two logits cross, from the (..., 2) leads of the winners before and at `first`."""
    above, below = leads.clamp_min(1e-6).unbind(-1)
    return first - 1 + (above / (above + below)).clamp(0.01, 0.99)


def count_inversions(classes: Tensor, tiers: Tiers) -> int:
    """How many traces of (..., sample) class indices have an older tier above a younger one."""
    ages = torch.full_like(classes, -1)
    for age, tier in enumerate(tiers):
        ages[torch.isin(classes, classes.new_tensor(tier))] = age
    return int(((ages < ages.cummax(-1).values) & (ages >= 0)).any(-1).sum())
