"""One horizon as one surface. The network says which reflector, and the seismic exactly where.

Maps are (inline, crossline) positions down the trace, in the samples of a `Slab`. A wavelet's
period is about ten of those.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from seisfacies.inference.surfaces.grids import (
    AXES,
    TIE_RADII,
    integrate,
    local_mean,
    pairs,
    smoothed,
    tied,
)
from seisfacies.inference.surfaces.waveforms import SLAB_REACH, TEMPLATE_REACH, Slab
from seisfacies.io.horizons.ties import Style

ROUNDS, SOLVER_STEPS = 2, 24
TRACES_AT_ONCE = 2**15
MATCH_RADIUS = 3  # In traces, over which neighbours' waveforms are compared.
# Weights beside that of the dip between two traces that match perfectly.
NETWORK_PULL, PICK_PULL = 0.03, 100.0
# From this spread, in samples, the network's pull weakens, so that its steps are no faults.
DOUBTFUL_SPREAD, MAX_DOUBT = 2.5, 20
MIN_COHERENCE = 0.4
# A step that differs from the trend by this much begins to count as a fault.
FAULT_STEP = 1.5
# Under half a period. A longer step between two events is a skipped cycle, unless it is a fault.
MAX_STEP = 4.5
STEP_ROUNDS = 4
# `carried` works on cells of a few traces. Its pull is that for a spread of one sample, and falls
# so steeply that only where the network is lost does the dip decide.
CELL_TRACES, CARRY_ROUNDS, CARRY_STEPS = 4, 3, 100
CARRY_PULL, SPREAD_POWER, MIN_SPREAD = 0.1, 6, 0.3
# Along a lone line, errors in the dip add up with no other path to correct them.
LINE_CARRY_PULL = 10
# `matched` weighs the likeness to the picks' waveform, over this many cells, against the distance
# from the network's boundary, in deviations that grow with its spread.
LIKENESS_WEIGHT, LIKENESS_RADIUS, FLATTENING_RADIUS = 20, 4, 5
MIN_DEVIATION, DEVIATION_PER_SPREAD = 0.3, 2
# A pick further than this from the horizon's phase was made off it.
OFF_PHASE = 1
AGREE_RADIUS = 3  # In traces.


class Smoothing(NamedTuple):
    """How fine a surface's detail is.

    Attributes:
        start: The radius in traces of the first smoothing.
        trend: That of the dip's trend.
        reach: The samples on each side of the surface that its waveform spans.
    """

    start: int = 11
    trend: int = 14
    reach: int = 5


def carried(
    slab: Slab,
    guess: Tensor,
    spread: Tensor,
    is_seen: Tensor,
    is_picked: Tensor,
    smoothing: Smoothing,
) -> Tensor:
    """`guess`, carried along the reflectors from where the network is sure to where it is not.

    On a structure unlike the picked lines, the network may cut across many reflectors. `spread`
    says where: it is the width, in samples, over which its classes give way to each other.
    """
    surface = local_mean(guess, is_seen.float(), smoothing.start).where(is_seen, guess)
    dips, weights = [], []
    for axis, (lag, weight) in zip(
        AXES, _lags(slab, surface, is_seen, smoothing.reach), strict=True
    ):
        weights.append(_between_cells(weight, axis))
        dips.append(CELL_TRACES * _between_cells(lag * weight, axis) / (weights[-1] + 1e-6))
    sureness = _in_cells(spread).clamp_min(MIN_SPREAD) ** -SPREAD_POWER
    pull = sureness * (CARRY_PULL if min(sureness.shape) > 1 else LINE_CARRY_PULL)
    pull = pull.where(_in_cells(is_picked.float()) == 0, PICK_PULL)
    shift = none = torch.zeros_like(pull)
    for _ in range(CARRY_ROUNDS):
        shift = integrate(shift, none, pull / (1 + shift**2).sqrt(), dips, weights, CARRY_STEPS)
    return guess + _on_traces(shift, guess) * is_seen


def matched(
    slab: Slab, guess: Tensor, spread: Tensor, is_seen: Tensor, waveform: Sequence[float]
) -> Tensor:
    """`guess`, moved to the reflector nearby that looks most like the picks' mean `waveform`.

    This mends a skipped cycle where the network is unsure. Picks that have no one waveform have a
    faint mean, and so move nothing.
    """
    if not waveform:
        return guess
    reach, some = SLAB_REACH - TEMPLATE_REACH, (slice(None, None, 2),) * 2
    surface = local_mean(guess, is_seen.float(), FLATTENING_RADIUS).where(is_seen, guess)
    windows = Slab(slab.amplitudes[some], slab.first[some]).around(surface[some], SLAB_REACH)
    # A row for each lag.
    kernels = torch.stack(
        [F.pad(torch.tensor(waveform), (lag, 2 * reach - lag)) for lag in range(2 * reach + 1)]
    )
    sizes = torch.tensordot((kernels != 0).float(), windows.square(), 1).add_(1e-6).sqrt_()
    likeness = torch.tensordot(kernels, windows, 1) / sizes
    weights = _in_cells(is_seen.float())
    likeness = local_mean(_in_cells(likeness, CELL_TRACES // 2), weights, LIKENESS_RADIUS)
    spread = local_mean(_in_cells(spread), weights, LIKENESS_RADIUS)
    lags = torch.arange(-reach, reach + 1.0)[:, None, None]
    distances = lags / (MIN_DEVIATION + DEVIATION_PER_SPREAD * spread)
    shift = (lags * (LIKENESS_WEIGHT * likeness - distances**2 / 2).softmax(0)).sum(0)
    # A shift of under a sample is noise.
    return guess + _on_traces(shift**3 / (1 + shift**2), guess) * is_seen


def fit_surface(
    slab: Slab,
    guess: Tensor,
    spread: Tensor,
    is_seen: Tensor,
    picks: Tensor,
    style: Style,
    smoothing: Smoothing,
) -> Tensor:
    """The surface near `guess` that follows the reflector and passes through the `picks`.

    Args:
        slab: The amplitudes around `guess`.
        guess: The network's boundary.
        spread: How unsure it is, in samples.
        is_seen: Where the horizon lies within the data. Other traces keep their guess.
        picks: Not finite where there is none.
        style: The phase to hold.
        smoothing: How fine its detail is.
    """
    is_picked = picks.isfinite()
    target, is_free = picks.where(is_picked, guess), is_seen & ~is_picked
    trust = NETWORK_PULL / (1 + (spread / DOUBTFUL_SPREAD) ** 4).clamp_max(MAX_DOUBT)
    surface = local_mean(guess, is_seen.float(), smoothing.start).where(is_seen, guess)
    for _ in range(ROUNDS):
        lags, weights = zip(*_lags(slab, surface, is_seen, smoothing.reach), strict=True)
        dips = [
            _trend_and_faults(surface.diff(dim=a) + lags[a], weights[a], smoothing.trend)
            for a in AXES
        ]
        # The pull levels off with distance, so that a stray patch of the network's is overruled.
        pull = trust / (1 + (surface - guess) ** 2).sqrt()
        surface = integrate(
            surface, target, pull.where(is_free, PICK_PULL), dips, weights, SOLVER_STEPS
        )
    surface = surface.where(is_free, target)
    return _on_phase(slab, surface, is_free, is_seen, style) if style.phase else surface


def _lags(
    slab: Slab, surface: Tensor, is_seen: Tensor, reach: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """For each axis, how much more the reflector steps than `surface`, and a weight for that.

    The weight is low where neighbours' waveforms differ, as at a fault.
    """
    for axis, products in zip(AXES, _products(slab, surface, reach), strict=True):
        is_linked = torch.logical_and(*pairs(is_seen, axis))
        lag, slope, shared, energy = (smoothed(each * is_linked, MATCH_RADIUS) for each in products)
        weight = (shared / (energy + 1e-9)).clamp(MIN_COHERENCE, 1) ** 4 * is_linked
        yield (lag / (slope + 1e-9)).clamp(-1, 1), weight


def _in_cells(values: Tensor, size: int = CELL_TRACES) -> Tensor:
    """The means of (..., map) in cells. They begin at its corner, so blocks share them."""
    return F.avg_pool2d(values[None], size, ceil_mode=True)[0]


def _between_cells(steps: Tensor, axis: int) -> Tensor:
    """The means of `steps` between traces, from the middle of each cell to that of the next."""
    padded = F.pad(steps, (0, CELL_TRACES) if axis else (0, 0, 0, CELL_TRACES))
    means = _in_cells(padded.narrow(axis, CELL_TRACES // 2, steps.shape[axis] + 1))
    return means.narrow(axis, 0, steps.shape[axis] // CELL_TRACES)


def _on_traces(cells: Tensor, like: Tensor) -> Tensor:
    fine = F.interpolate(cells[None, None], scale_factor=CELL_TRACES, mode="bilinear")
    return fine[0, 0, : like.shape[0], : like.shape[1]]


def _products(slab: Slab, surface: Tensor, reach: int) -> list[Tensor]:
    """For each axis, the four sums that give the lag and the coherence of neighbours' waveforms."""
    sums = [surface.new_empty(4, *surface.diff(dim=axis).shape) for axis in AXES]
    for rows in _bands(surface, overlap=1):
        padded = slab[rows].around(surface[rows], reach + 1)
        waveforms, slopes = padded[1:-1], (padded[2:] - padded[:-2]) / 2
        sizes = waveforms.square().sum(0).sqrt()
        for axis in AXES:
            here, there = pairs(waveforms, axis)
            slope = torch.lerp(*pairs(slopes, axis), 0.5)
            products = [(here - there) * slope, slope * slope, here * there]
            found = torch.stack([*(p.sum(0) for p in products), torch.mul(*pairs(sizes, axis))])
            sums[axis][:, rows.start : rows.start + found.shape[1]] = found
    return sums


def _trend_and_faults(dip: Tensor, weight: Tensor, radius: int) -> Tensor:
    """Smooth away the ripples of a noisy reflector, and keep the steps that stand out."""
    trend = local_mean(dip, weight, radius)
    trend = local_mean(dip, weight / (1 + 4 * (dip - trend) ** 2), radius)
    return trend.lerp(dip, ((dip - trend).abs() / FAULT_STEP - 1).clamp(0, 1))


def _on_phase(
    slab: Slab, surface: Tensor, is_free: Tensor, is_seen: Tensor, style: Style
) -> Tensor:
    """Move to the nearest event. Where it ends, cross to the next over a few traces."""
    moves = _to_phase(slab, surface, style)
    # Around picks that were made off the phase, such as a correction, it is not held either.
    is_off = (moves.abs() > OFF_PHASE).float().where(is_seen & ~is_free, torch.nan)
    hold = (2 - 4 * tied(torch.zeros_like(moves), is_off, TIE_RADII[:1])).clamp(0, 1)
    # Between two events, neighbours take the same one.
    agreed = local_mean(moves.nan_to_num(0, 0).where(is_free, 0), is_seen.float(), AGREE_RADIUS)
    moves = agreed + _to_phase(slab, surface + agreed, style)
    moved = surface + hold * moves.where(is_free & moves.isfinite(), 0)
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


def _to_phase(slab: Slab, surface: Tensor, style: Style) -> Tensor:
    assert style.phase
    moves = [slab[rows].to_event(surface[rows], style.phase) for rows in _bands(surface)]
    return torch.cat(moves) + style.offset


def _bands(surface: Tensor, overlap: int = 0) -> list[slice]:
    """A few inlines at a time, so that their waveforms stay in the processor's cache."""
    count = max(1, TRACES_AT_ONCE // surface.shape[1])
    return [slice(first, first + count + overlap) for first in range(0, len(surface), count)]
