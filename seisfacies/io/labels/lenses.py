"""A top and a base that end together, as a channel's do, and so enclose a body."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from seisfacies.graph.derivation import named_body
from seisfacies.io.labels.lines import interpreted_lines
from seisfacies.io.survey import Geometry, Line

MIN_PICKS_ON_A_LINE = 3
CHECKED_LINES = 40
# The thickness at the ends, relative to the greatest, of a pair that closes.
MAX_TAPER = 0.4
# A pair with blunt ends is a body only if it spans no more of its lines than this.
MAX_BLUNT_SHARE = 0.5
MAX_BLUNT_SAMPLES = 20


def find_lenses(horizons: dict[str, np.ndarray], geometry: Geometry) -> list[tuple[str, str]]:
    """The (top, base) pairs among (inline, crossline) maps of picks."""
    picked = {name: np.isfinite(positions) for name, positions in horizons.items()}
    # Most pairs differ in extent, which the box around their picks tells cheaply.
    boxes = {name: _box(mask) for name, mask in picked.items() if mask.any()}
    lenses: list[tuple[str, str]] = []
    for a, b in combinations(boxes, 2):
        size = np.ptp(boxes[a], axis=0).max()
        is_taken = any(name in lens for lens in lenses for name in (a, b))
        is_everywhere = min(picked[a].sum(), picked[b].sum()) > 0.9 * geometry.present.sum()
        if is_taken or is_everywhere or np.abs(boxes[a] - boxes[b]).max() > 0.25 * size:
            continue
        others = [mask for name, mask in picked.items() if name not in (a, b)]
        for top, base in (a, b), (b, a):
            is_named = named_body(top, base) is not None
            if _end_together(horizons[top], horizons[base], others, is_named, geometry):
                lenses.append((top, base))
                break
    return lenses


def beyond_the_ends(picked: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The traces that lie outside a body, on the lines along which it is `picked`."""
    beyond = np.zeros_like(picked)
    for line in interpreted_lines(picked, geometry):
        if runs := _runs(picked[line.slices].ravel()):
            outside = np.ones(picked[line.slices].size, bool)
            for run, step in runs:
                outside[max(0, run[0] - step + 1) : run[-1] + step] = False
            beyond[line.slices] |= outside.reshape(picked[line.slices].shape)
    return beyond & ~picked


def _end_together(
    top: np.ndarray, base: np.ndarray, others: list[np.ndarray], is_named: bool, geometry: Geometry
) -> bool:
    tapers, spans, thicknesses, is_passed = [], [], [], []
    for line, run, step in _picked_runs(np.isfinite(top) | np.isfinite(base), geometry):
        surfaces = [each[line.slices].ravel()[run] for each in (top, base)]
        own = [run[np.isfinite(surface)] for surface in surfaces]
        if any(len(traces) < 2 or np.ptp(traces) < 0.75 * np.ptp(run) for traces in own):
            tapers.append(np.inf)  # One goes on without the other.
            continue
        upper, lower = (
            np.interp(run, traces, surface[np.isfinite(surface)])
            for traces, surface in zip(own, surfaces, strict=True)
        )
        thickness = lower - upper
        if np.median(thickness) <= 0:
            return False
        live = np.flatnonzero(geometry.present[line.slices])
        for end, room in (0, run[0] - live[0]), (-1, live[-1] - run[-1]):
            if room > 2 * step + 5:
                tapers.append(thickness[end] / thickness.max())
        spans.append(np.ptp(run) / max(1, np.ptp(live)))
        thicknesses.append(thickness.max())
        beside = np.r_[: run[0], run[-1] + 1 : live[-1] + 1]
        is_passed.append(any(mask[line.slices].ravel()[beside].any() for mask in others))
    if not tapers or np.mean(np.isinf(tapers)) > 0.25:
        return False
    is_thin = max(thicknesses) <= MAX_BLUNT_SAMPLES and all(is_passed)
    is_enclosed = len(tapers) > 1.5 * len(spans) and max(spans) <= MAX_BLUNT_SHARE
    return bool(np.median(tapers) <= MAX_TAPER or (is_enclosed and (is_named or is_thin)))


def _picked_runs(picked: np.ndarray, geometry: Geometry) -> Iterator[tuple[Line, np.ndarray, int]]:
    lines = interpreted_lines(picked, geometry)
    for line in lines[:: -(-len(lines) // CHECKED_LINES)]:
        for run, step in _runs(picked[line.slices].ravel()):
            if len(run) >= MIN_PICKS_ON_A_LINE:
                yield line, run, step


def _runs(picked: np.ndarray) -> list[tuple[np.ndarray, int]]:
    """Each unbroken stretch of a line's picks, and the usual step from one pick to the next."""
    traces = np.flatnonzero(picked)
    if len(traces) < MIN_PICKS_ON_A_LINE:
        return []
    step = int(np.quantile(np.diff(traces), 0.75))
    breaks = np.flatnonzero(np.diff(traces) > 3 * step + 5) + 1
    return [(run, step) for run in np.split(traces, breaks)]


def _box(picked: np.ndarray) -> np.ndarray:
    return np.array([np.flatnonzero(picked.any(axis=axis))[[0, -1]] for axis in (1, 0)]).T
