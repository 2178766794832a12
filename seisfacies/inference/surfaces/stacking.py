"""All the horizons of a block together: tied to the picks, in order, and ending where they meet.

Maps are (horizon, inline, crossline) sample positions, from the top horizon down. Sample `i` lies
beneath a horizon if `i` is at least its position.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from seisfacies.inference.surfaces.fitting import Smoothing, carried, fit_surface, matched
from seisfacies.inference.surfaces.grids import local_mean, tied
from seisfacies.inference.surfaces.waveforms import SLAB_REACH, Slab
from seisfacies.io.horizons.ties import Style

OUTLINE_RADIUS = 4
# A horizon is lost if its spread and its leap, in samples, are over these. It goes on so far.
LOST_SPREAD, LOST_SAMPLES, LOST_TRACES = 2, 10, 16
FAR_BELOW = 1e6
SLAB_BYTES = 150 * 2**20

Amplitudes = Callable[[], Iterable[Tensor]]


class Guesses(NamedTuple):
    """The network's boundaries.

    Attributes:
        spread: The width, in samples, over which its classes give way to each other there.
        is_seen: Whether they lie within the data.
        is_below: Whether they lie under the record.
    """

    positions: Tensor
    spread: Tensor
    is_seen: Tensor
    is_below: Tensor


class Surfaces(NamedTuple):
    """Boundaries that never cross.

    Attributes:
        positions: Defined on every trace. A horizon that has ended lies on the one that goes on.
        exists: False where it has ended, or lies outside the data.
    """

    positions: Tensor
    exists: Tensor


def as_decoded(guesses: Tensor) -> Surfaces:
    """The network's own boundaries. Where two meet, the unit between them has no top."""
    exists = torch.ones_like(guesses, dtype=torch.bool)
    exists[:-1] = guesses[:-1] < guesses[1:]
    return Surfaces(guesses, exists)


def fit_surfaces(
    amplitudes: Amplitudes,
    guesses: Guesses,
    picks: Tensor,
    styles: Sequence[Style],
    limits: Tensor | None = None,
) -> Surfaces:
    """Fit each horizon, and put them in order.

    Args:
        amplitudes: Reads the block's normalised traces, a few inlines at a time.
        guesses: The network's boundaries.
        picks: NaN where there is none, and infinite where the horizon is said to be absent.
        styles: How each horizon was picked.
        limits: The shallowest, and then the deepest, positions that paint allows; or NaN.
    """
    if not styles:
        return as_decoded(guesses.positions)
    guesses = _found_again(guesses)
    if limits is not None:  # Where the network breaks a limit, that is as good as a pick.
        held = _within(guesses.positions, limits)
        picks = held.where(picks.isnan() & (held != guesses.positions), picks)
    is_picked, meets = picks.isfinite(), _meetings(guesses, picks, styles)
    is_seen = torch.stack([*map(_outline, guesses.is_seen, is_picked)])
    positions = fit_each(amplitudes, guesses._replace(is_seen=is_seen), picks, styles, Smoothing())
    positions, has_ended = _in_order(positions, meets, picks, styles)
    if limits is not None:
        held = _within(positions, limits)
        positions, has_ended = held, has_ended & (held == positions)
    return Surfaces(positions, is_picked | (is_seen & ~has_ended & ~picks.isinf()))


def fit_each(
    amplitudes: Amplitudes,
    guesses: Guesses,
    picks: Tensor,
    styles: Sequence[Style],
    smoothing: Smoothing,
) -> Tensor:
    """Each horizon by itself. Where it is not seen, it keeps its guess."""
    is_picked, is_seen, positions = picks.isfinite(), guesses.is_seen, guesses.positions.clone()
    for k, slab in enumerate(_slabs(amplitudes, guesses.positions, styles)):
        guess, spread = (each[k] / styles[k].stride for each in guesses[:2])
        guess = carried(slab, guess, spread, is_seen[k], is_picked[k], smoothing)
        positions[k] = tied(guess * styles[k].stride, picks[k])
    del slab  # Or two sets of slabs are in memory at once.
    for k, slab in enumerate(_slabs(amplitudes, positions, styles)):
        stride = styles[k].stride
        guess, spread, own = (each[k] / stride for each in (positions, guesses.spread, picks))
        guess = tied(matched(slab, guess, spread, is_seen[k], styles[k].waveform), own)
        fitted = fit_surface(slab, guess, spread, is_seen[k], own, styles[k], smoothing)
        positions[k] = (fitted * stride).where(is_seen[k], guesses.positions[k])
    return picks.where(is_picked, positions)


def _found_again(guesses: Guesses) -> Guesses:
    """A horizon leaves the record at its edge. Where an unsure one leaps out, it goes on.

    This is for a lone line, near whose ends the network has no crossing line to help it.
    """
    positions, spread, is_seen, is_below = guesses
    is_lost = (is_below | (positions < 0)) & (spread > LOST_SPREAD)
    if min(positions.shape[1:]) > 1 or not is_lost.any():
        return guesses
    nearby = local_mean(positions, is_seen.float(), LOST_TRACES)
    is_lost &= (nearby > 0) & ((nearby - positions).abs() > LOST_SAMPLES)
    return Guesses(nearby.where(is_lost, positions), spread, is_seen | is_lost, is_below & ~is_lost)


def _within(positions: Tensor, limits: Tensor) -> Tensor:
    shallowest, deepest = limits.chunk(2)
    return positions.fmax(shallowest).fmin(deepest)


def _slabs(amplitudes: Amplitudes, centres: Tensor, styles: Sequence[Style]) -> Iterator[Slab]:
    """Each horizon's slab. One reading serves as many as fit in `SLAB_BYTES`, which it reuses."""
    length = 2 * SLAB_REACH + 1
    count = min(len(styles), max(1, SLAB_BYTES // (2 * length * centres[0].numel())))
    windows = torch.empty(count, *centres.shape[1:], length, dtype=torch.half)
    firsts = torch.empty(count, *centres.shape[1:])
    for top in range(0, len(styles), count):
        group, start = styles[top : top + count], 0
        for traces in amplitudes():
            rows = slice(start, start := start + len(traces))
            for k, style in enumerate(group):
                cut = Slab.cut(traces, centres[top + k, rows], style.stride)
                windows[k, rows], firsts[k, rows] = cut.amplitudes, cut.first
        yield from (Slab(windows[k], firsts[k]) for k in range(len(group)))


def _outline(is_seen: Tensor, is_picked: Tensor) -> Tensor:
    """Around its picks a horizon is in the data, whatever the network says."""
    missed = torch.ones(is_seen.shape).where(is_picked & ~is_seen, torch.nan)
    return is_seen | is_picked | (tied(torch.zeros_like(missed), missed) > 0.5)


def _meetings(guesses: Guesses, picks: Tensor, styles: Sequence[Style]) -> Tensor:
    """Where the unit beneath each horizon is absent, by the network and then by the picks."""
    meets = torch.zeros_like(guesses.is_seen)
    is_absent = torch.cat([guesses.positions.diff(dim=0) <= 0, guesses.is_below[-1:]]).float()
    for k, style in enumerate(styles):
        if k and styles[k - 1].erodes and not style.erodes:
            # "Absent" may mean cut off from above, so it says nothing of the unit beneath.
            ending = picks[k].where(picks[k].isfinite(), torch.nan)
        else:
            ending = picks[k + style.erodes]
        known = ending.isinf().float().where(~ending.isnan(), torch.nan)
        if is_absent[k].any() or (known == 1).any():
            share = local_mean(is_absent[k], torch.ones_like(known), OUTLINE_RADIUS)
            meets[k] = tied(share, known).where(known.isnan(), known) > 0.5
    return meets


def _in_order(
    positions: Tensor, meets: Tensor, picks: Tensor, styles: Sequence[Style]
) -> tuple[Tensor, Tensor]:
    """End each horizon where it meets another: under one that erodes, or else on the lower one."""
    is_picked = picks.isfinite()
    floor = picks.where(is_picked, -torch.inf).cummax(0).values
    ceiling = picks.where(is_picked, torch.inf).flip(0).cummin(0).values.flip(0)
    positions = positions.clamp(floor, ceiling)
    is_cut, has_ended = torch.zeros_like(meets), torch.zeros_like(meets)
    for k in range(1, len(styles)):
        touches = meets[k - 1] | (positions[k] <= positions[k - 1])
        is_cut[k] = touches & (is_cut[k - 1] | styles[k - 1].erodes) & ~is_picked[k]
        positions[k] = positions[k - 1].where(is_cut[k], positions[k])
    below = torch.full_like(positions[0], FAR_BELOW)
    for k in reversed(range(len(styles))):
        closes = meets[k] & ~is_cut[k] & (not styles[k].erodes)
        is_held = is_picked[k] | (is_cut[k + 1] if k + 1 < len(styles) else False)
        has_ended[k] = (closes | (positions[k] >= below)) & ~is_held
        below = positions[k] = below.where(has_ended[k], positions[k].minimum(below))
    return positions, has_ended | is_cut
