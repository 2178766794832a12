"""One horizon as one surface. The network says which reflector, and the seismic exactly where.

Maps are (inline, crossline) positions down the trace, in the samples of a `Slab`. A wavelet's
period is about ten of those.
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional as F

from seisfacies.inference.surfaces.grids import AXES, integrate, local_mean, pairs, smoothed
from seisfacies.inference.surfaces.waveforms import Slab
from seisfacies.io.horizons.ties import Style
from seisfacies.networks.sizes import resized

ROUNDS, SOLVER_STEPS = 3, 24
WAVEFORM_REACH = 5
TRACES_AT_ONCE = 2**15
# Radii in traces: of the first smoothing, of the waveforms' comparison, and of the dip's trend.
START_RADIUS, MATCH_RADIUS, TREND_RADIUS = 11, 3, 14
# Weights beside that of the dip between two traces that match perfectly.
NETWORK_PULL, PICK_PULL = 0.03, 100.0
MIN_COHERENCE = 0.4
# A step that differs from the trend by this much begins to count as a fault.
FAULT_STEP = 1.5
# Under half a period. A longer step between two events is a skipped cycle, unless it is a fault.
MAX_STEP = 4.5
STEP_ROUNDS = 4
# `carried` works on cells of a few traces. Its pull is that for a spread of one sample, and falls
# so steeply that only where the network is lost does the dip decide.
CELL_TRACES, CARRY_STEPS = 4, 100
CARRY_PULL, SPREAD_POWER, MIN_SPREAD = 0.1, 6, 0.3
# Along a lone line, errors in the dip add up with no other path to correct them.
LINE_CARRY_PULL = 10


def carried(
    slab: Slab, guess: Tensor, spread: Tensor, is_seen: Tensor, is_picked: Tensor
) -> Tensor:
    """`guess`, carried along the reflectors from where the network is sure to where it is not.

    On a structure unlike the picked lines, the network may cut across many reflectors. `spread`
    says where: it is the width, in samples, over which its classes give way to each other.
    """
    cells = -(-guess.shape[0] // CELL_TRACES), -(-guess.shape[1] // CELL_TRACES)
    surface = local_mean(guess, is_seen.float(), START_RADIUS).where(is_seen, guess)
    dips, weights = [], []
    for axis, (lag, weight) in zip(AXES, _lags(slab, surface, is_seen), strict=True):
        edges = cells[0] - (axis == 0), cells[1] - (axis == 1)
        weights.append(_pooled(weight, edges))
        dips.append(CELL_TRACES * _pooled(lag * weight, edges) / (weights[-1] + 1e-6))
    sureness = _pooled(spread, cells).clamp_min(MIN_SPREAD) ** -SPREAD_POWER
    pull = sureness * (CARRY_PULL if min(cells) > 1 else LINE_CARRY_PULL)
    pull = pull.where(_pooled(is_picked.float(), cells) == 0, PICK_PULL)
    shift = none = torch.zeros(cells)
    for _ in range(ROUNDS):
        shift = integrate(shift, none, pull / (1 + shift**2).sqrt(), dips, weights, CARRY_STEPS)
    return guess + resized(shift[None, None], (guess.shape[0], guess.shape[1]))[0, 0] * is_seen


def fit_surface(slab: Slab, guess: Tensor, is_seen: Tensor, picks: Tensor, style: Style) -> Tensor:
    """The surface near `guess` that follows the reflector and passes through the `picks`.

    Args:
        slab: The amplitudes around `guess`.
        guess: The network's boundary.
        is_seen: Where the horizon lies within the data. Other traces keep their guess.
        picks: Not finite where there is none.
        style: The phase to hold.
    """
    is_picked = picks.isfinite()
    target, is_free = picks.where(is_picked, guess), is_seen & ~is_picked
    surface = local_mean(guess, is_seen.float(), START_RADIUS).where(is_seen, guess)
    for _ in range(ROUNDS):
        lags, weights = zip(*_lags(slab, surface, is_seen), strict=True)
        dips = [_trend_and_faults(surface.diff(dim=a) + lags[a], weights[a]) for a in AXES]
        # The pull levels off with distance, so that a stray patch of the network's is overruled.
        pull = NETWORK_PULL / (1 + (surface - guess) ** 2).sqrt()
        surface = integrate(
            surface, target, pull.where(is_free, PICK_PULL), dips, weights, SOLVER_STEPS
        )
    surface = surface.where(is_free, target)
    return _on_phase(slab, surface, is_free, is_seen, style) if style.phase else surface


def _lags(slab: Slab, surface: Tensor, is_seen: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """For each axis, how much more the reflector steps than `surface`, and a weight for that.

    The weight is low where neighbours' waveforms differ, as at a fault.
    """
    for axis, products in zip(AXES, _products(slab, surface), strict=True):
        is_linked = torch.logical_and(*pairs(is_seen, axis))
        lag, slope, shared, energy = (smoothed(each * is_linked, MATCH_RADIUS) for each in products)
        weight = (shared / (energy + 1e-9)).clamp(MIN_COHERENCE, 1) ** 4 * is_linked
        yield (lag / (slope + 1e-9)).clamp(-1, 1), weight


def _pooled(values: Tensor, size: tuple[int, int]) -> Tensor:
    return F.adaptive_avg_pool2d(values[None], size)[0] if min(size) else values.new_zeros(size)


def _products(slab: Slab, surface: Tensor) -> list[Tensor]:
    """For each axis, the four sums that give the lag and the coherence of neighbours' waveforms."""
    sums = [surface.new_empty(4, *surface.diff(dim=axis).shape) for axis in AXES]
    for rows in _bands(surface, overlap=1):
        padded = slab[rows].around(surface[rows], WAVEFORM_REACH + 1)
        waveforms, slopes = padded[1:-1], (padded[2:] - padded[:-2]) / 2
        sizes = waveforms.square().sum(0).sqrt()
        for axis in AXES:
            here, there = pairs(waveforms, axis)
            slope = torch.lerp(*pairs(slopes, axis), 0.5)
            products = [(here - there) * slope, slope * slope, here * there]
            found = torch.stack([*(p.sum(0) for p in products), torch.mul(*pairs(sizes, axis))])
            sums[axis][:, rows.start : rows.start + found.shape[1]] = found
    return sums


def _trend_and_faults(dip: Tensor, weight: Tensor) -> Tensor:
    """Smooth away the ripples of a noisy reflector, and keep the steps that stand out."""
    trend = local_mean(dip, weight, TREND_RADIUS)
    trend = local_mean(dip, weight / (1 + 4 * (dip - trend) ** 2), TREND_RADIUS)
    return trend.lerp(dip, ((dip - trend).abs() / FAULT_STEP - 1).clamp(0, 1))


def _on_phase(
    slab: Slab, surface: Tensor, is_free: Tensor, is_seen: Tensor, style: Style
) -> Tensor:
    """Move to the nearest event. Where it ends, cross to the next over a few traces."""
    assert style.phase
    moves = torch.cat([slab[rows].to_event(surface[rows], style.phase) for rows in _bands(surface)])
    moved = surface + (moves + style.offset).where(is_free & moves.isfinite(), 0)
    limits = [
        surface.diff(dim=axis)
        .abs()
        .clamp_min(MAX_STEP)
        .where(torch.logical_and(*pairs(is_seen, axis)), torch.inf)
        for axis in AXES
    ]
    for axis in AXES * STEP_ROUNDS:
        steps = moved.diff(dim=axis)
        excess = steps - steps.clamp(-limits[axis], limits[axis])
        # Of two traces that are too far apart, the one that has moved more gives way.
        first_yields = torch.gt(*pairs((moved - surface).abs().where(is_free, -1), axis))
        change = torch.zeros_like(moved)
        first, second = pairs(change, axis)
        first.add_(excess * first_yields)
        second.sub_(excess * ~first_yields)
        moved += change * is_free
    return moved


def _bands(surface: Tensor, overlap: int = 0) -> list[slice]:
    """A few inlines at a time, so that their waveforms stay in the processor's cache."""
    count = max(1, TRACES_AT_ONCE // surface.shape[1])
    return [slice(first, first + count + overlap) for first in range(0, len(surface), count)]
