"""Filters and a solver for (inline, crossline) maps."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

AXES = (0, 1)
# Radii, in traces, over which a pick's misfit fades: first regionally, and then what is left.
TIE_RADII = (32, 8)


def pairs(values: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Views of every trace that has a next one along `axis`, and of that next one."""
    dim, count = axis - 2, values.shape[axis - 2] - 1
    return values.narrow(dim, 0, count), values.narrow(dim, 1, count)


def smoothed(values: Tensor, radius: int) -> Tensor:
    """Sums under a Hann window whose peak is 1. Beyond the (..., map), values count as 0."""
    for axis in AXES:
        total = torch.zeros_like(values)
        for weight, shifted in _window(values, axis, radius):
            total.add_(shifted, alpha=weight)
        values = total
    return values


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
    previous = current = start
    momentum = 2 / (1 + 5 / steps)  # What a harder problem needs, and more steps can damp.
    for step in range(steps):
        total = constant.clone()
        for axis in AXES:
            for own, neighbour in zip(pairs(total, axis), pairs(current, axis)[::-1], strict=True):
                own.addcmul_(weights[axis], neighbour)
        previous, current = current, previous.lerp(total.div_(diagonal), momentum if step else 1)
    return current


def nearness(is_known: Tensor, radius: int) -> Tensor:
    """1 on a known trace, falling smoothly to 0 at `radius` from the nearest."""
    for axis in AXES:
        nearest = torch.zeros_like(is_known)
        for weight, shifted in _window(is_known, axis, radius):
            torch.maximum(nearest, shifted * weight, out=nearest)
        is_known = nearest
    return is_known


def _window(values: Tensor, axis: int, radius: int) -> list[tuple[float, Tensor]]:
    """Each weight of a Hann window along `axis`, with the values that it multiplies."""
    count = values.shape[axis - 2]
    reach = max(0, min(radius, count) - 1)
    padded = F.pad(values, (reach, reach) if axis else (0, 0, reach, reach))
    return [
        (math.cos(math.pi * lag / (2 * radius)) ** 2, padded.narrow(axis - 2, reach + lag, count))
        for lag in range(-reach, reach + 1)
    ]
