"""Learning from sets of allowed classes. Tensors are (batch, class, ...)."""

import torch
from torch import Tensor

from common.classes import NO_CLASS

RULED_OUT = -1e4  # A logit that weighs nothing, and keeps gradients finite.


def is_labelled(allowed: Tensor) -> Tensor:
    """(batch, ...), true where some class is ruled out."""
    return allowed.view(torch.uint8).amin(dim=1) == 0


def set_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the allowed classes' summed probability, as a mean over labelled samples.

    Where one class is allowed, it is the cross-entropy. Where all are, it is zero.
    """
    losses = logits.logsumexp(1) - logits.where(allowed, RULED_OUT).logsumexp(1)
    return losses.sum() / is_labelled(allowed).sum().clamp_min(1)


def posterior(logits: Tensor, allowed: Tensor) -> Tensor:
    """The probabilities once the label is known, as a target: one-hot for a single class."""
    return logits.detach().where(allowed, RULED_OUT).softmax(1)


def nearest_allowed(predicted: Tensor, allowed: Tensor) -> Tensor:
    """The index to score each prediction against: itself if allowed, or else the nearest that is.

    It is `NO_CLASS` where there is no label.
    """
    predicted = predicted.to(torch.int8)
    true, nearest = torch.full_like(predicted, NO_CLASS), torch.full_like(predicted, 127)
    for index in range(allowed.shape[1]):
        distance = (predicted - index).abs_()
        is_nearer = allowed[:, index] & (distance < nearest)
        true, nearest = true.masked_fill_(is_nearer, index), distance.where(is_nearer, nearest)
    return true.masked_fill_(~is_labelled(allowed), NO_CLASS)


def pooled(allowed: Tensor, traces: int) -> Tensor:
    """The sets at fewer `traces`, keeping every lone pick.

    Each group of traces allows what all of them allow, or what its middle one does where a
    boundary runs through the group.
    """
    step = allowed.shape[-1] // traces
    groups = allowed[..., : step * traces].unflatten(-1, (traces, step)).view(torch.uint8)
    common = groups.amin(dim=-1)
    return common.where(common.amax(dim=1, keepdim=True) > 0, groups[..., step // 2]).bool()
