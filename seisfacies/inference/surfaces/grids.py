"""Filters and a solver for (inline, crossline) maps."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

AXES = (0, 1)
# Radii, in traces, over which a pick's misfit fades: first regionally, and then what is left.
TIE_RADII = (32, 8)
# On a map as small as a line, the number of torch's calls costs more than their arithmetic.
FEW_TRACES = 2**12


def pairs(values: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Views of every trace that has a next one along `axis`, and of that next one."""
    dim, count = axis - 2, values.shape[axis - 2] - 1
    return values.narrow(dim, 0, count), values.narrow(dim, 1, count)


def smoothed(values: Tensor, radius: int) -> Tensor:
    """Sums under a Hann window whose peak is 1. Beyond the (..., map), values count as 0."""
    return _filtered(values, radius, is_sum=True)


def local_mean(values: Tensor, weights: Tensor, radius: int) -> Tensor:
    """The weighted mean around each trace; 0 where there is no weight."""
    return smoothed(values * weights, radius) / smoothed(weights, radius).clamp_min(1e-12)


def tied(values: Tensor, known: Tensor, radii: Sequence[int] = TIE_RADII) -> Tensor:
    """`values`, bent smoothly to pass near the finite points of `known`."""
    is_known = known.isfinite()
    if not is_known.any():
        return values
    weights = is_known.float()
    for radius in radii:
        misfit = (known - values).where(is_known, 0)
        values = values + local_mean(misfit, weights, radius) * nearness(weights, radius)
    return values


def integrate(
    start: Tensor,
    target: Tensor,
    pull: Tensor,
    dips: Sequence[Tensor],
    weights: Sequence[Tensor],
    steps: int,
) -> Tensor:
    """The map that best has these `dips` between neighbours, and lies near `target`.

    It minimises `sum(weights * (diff(map) - dips)**2) + sum(pull * (map - target)**2)`, by
    Jacobi's method with momentum. Its `steps` carry a change about as many traces.
    """
    diagonal, constant = pull.clone(), pull * target
    for axis in AXES:
        for sign, own, total in zip(
            (-1, 1), pairs(diagonal, axis), pairs(constant, axis), strict=True
        ):
            own.add_(weights[axis])
            total.addcmul_(weights[axis], dips[axis], value=sign)
    previous, current, total = start.clone(), start.clone(), constant.clone()
    momentum = 2 / (1 + 5 / steps)  # What a harder problem needs, and more steps can damp.

    def links(source: Tensor) -> list[tuple[Tensor, Tensor, Tensor]]:
        return [
            (own, weights[axis], neighbour)
            for axis in _long_axes(source)
            for own, neighbour in zip(pairs(total, axis), pairs(source, axis)[::-1], strict=True)
        ]

    turns = links(current), links(previous)  # The two maps change places at each step.
    for step in range(steps):
        total.copy_(constant)
        for own, weight, neighbour in turns[step % 2]:
            own.addcmul_(weight, neighbour)
        previous, current = current, previous.lerp_(total.div_(diagonal), momentum if step else 1)
    return current


def nearness(is_known: Tensor, radius: int) -> Tensor:
    """1 on a known trace, falling smoothly to 0 at `radius` from the nearest."""
    return _filtered(is_known, radius, is_sum=False)


def _filtered(values: Tensor, radius: int, is_sum: bool) -> Tensor:
    """The sum, or else the greatest, of the weighted values under a Hann window."""
    for axis in _long_axes(values):
        weights, windows = _windows(values, axis, radius)
        if values.numel() <= FEW_TRACES:
            values = (torch.sum if is_sum else torch.amax)(windows * weights, -1)
            continue
        values = torch.zeros_like(values)
        for weight, shifted in zip(weights.tolist(), windows.unbind(-1), strict=True):
            if is_sum:
                values.add_(shifted, alpha=weight)
            else:
                torch.maximum(values, shifted * weight, out=values)
    return values


def _long_axes(values: Tensor) -> list[int]:
    """Those along which a trace has neighbours."""
    return [axis for axis in AXES if values.shape[axis - 2] > 1]


def _windows(values: Tensor, axis: int, radius: int) -> tuple[Tensor, Tensor]:
    """The weights of a Hann window along `axis`, and a (..., lag) view of what they multiply."""
    reach = min(radius, values.shape[axis - 2]) - 1
    padded = F.pad(values, (reach, reach) if axis else (0, 0, reach, reach))
    weights = [math.cos(math.pi * lag / (2 * radius)) ** 2 for lag in range(-reach, reach + 1)]
    return values.new_tensor(weights), padded.unfold(axis - 2, len(weights), 1)
