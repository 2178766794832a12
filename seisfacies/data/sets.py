"""Learning from sets of allowed classes. Tensors are (batch, class, ...)."""

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS

TINY = 1e-30
EIGHT_TRUES = 0x0101010101010101


def pack(allowed: np.ndarray) -> Tensor:
    """(class, ...) sets as (byte, ...) bits of the classes that are ruled out, so 0 is no label.

    Lines are kept, cropped and deformed in this form, which is an eighth of the size.
    """
    bits = np.zeros((-(-len(allowed) // 8), *allowed.shape[1:]), np.uint8)
    for index, is_allowed in enumerate(allowed):
        bits[index // 8] += (~is_allowed).view(np.uint8) * np.uint8(1 << index % 8)
    return torch.from_numpy(bits)


def unpack(bits: Tensor, classes: int) -> Tensor:
    """The (batch, class, ...) sets of (batch, byte, ...) `bits`."""
    kept, allowed = ~bits, bits.new_empty(len(bits), classes, *bits.shape[2:])
    for index in range(classes):
        torch.bitwise_and(kept[:, index // 8], 1 << index % 8, out=allowed[:, index])
    return allowed.clamp_max_(1).view(torch.bool)


def is_labelled(allowed: Tensor) -> Tensor:
    """(batch, ...), true where some class is ruled out."""
    return allowed.view(torch.uint8).amin(dim=1) == 0


def set_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the allowed classes' summed probability, as a mean over labelled samples.

    Where one class is allowed, it is the cross-entropy.
    """
    return loss_and_posterior(logits.softmax(1), allowed)[0]


def loss_and_posterior(probabilities: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """The `set_loss`, and the probabilities once the label is known: one-hot for a single class."""
    inside, labelled = probabilities * allowed.view(torch.uint8), is_labelled(allowed)
    total = inside.sum(1) + TINY
    loss = -(total.log() * labelled).sum() / labelled.sum().clamp_min(1)
    return loss, (inside / total[:, None]).detach()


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
    if step == 8 and groups.is_contiguous():  # The default network's: ten times as fast.
        common = (groups.view(torch.int64)[..., 0] == EIGHT_TRUES).view(torch.uint8)
    else:
        common = groups.amin(dim=-1)
    is_empty = 1 - common.amax(dim=1, keepdim=True)
    return (common | groups[..., step // 2].contiguous() & is_empty).view(torch.bool)
