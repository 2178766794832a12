"""A top and a base that end together, as a channel's do, and so enclose a body."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from seisfacies.graph.derivation import named_body
from seisfacies.io.labels.lines import interpreted_lines
from seisfacies.io.sources import Horizon
from seisfacies.io.survey import Geometry

MIN_PICKS_ON_A_LINE = 3
CHECKED_LINES = 40
# The thickness at the ends, relative to the greatest, of a pair that closes.
MAX_TAPER = 0.4
# A pair with blunt ends is a body only if it spans no more of its lines than this.
MAX_BLUNT_SHARE = 0.5
MAX_BLUNT_SAMPLES = 20
# The picks of a traverse lie so many traces apart at most, and stray by this share of its slant.
MAX_CLICK_SPACING, MAX_BEND = 9, 0.1

Path = tuple[np.ndarray, np.ndarray]
"""The grid rows and columns of the traces along a line or a traverse."""


def find_lenses(horizons: dict[str, Horizon], geometry: Geometry) -> list[tuple[str, str]]:
    """The (top, base) pairs among the `horizons`."""
    picked = {name: np.isfinite(horizon.positions) for name, horizon in horizons.items()}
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
        is_gone = horizons[a].absent.any() and (horizons[a].absent == horizons[b].absent).all()
        for top, base in (a, b), (b, a):
            is_named = named_body(top, base) is not None
            pair = horizons[top].positions, horizons[base].positions
            if (is_named and is_gone) or _end_together(*pair, others, is_named, geometry):
                lenses.append((top, base))
                break
    return lenses


def beyond_the_ends(top: Horizon, base: Horizon, geometry: Geometry) -> np.ndarray:
    """The traces that lie outside a body, on the paths along which it is drawn.

    Picks on one side alone, or among a run's own points, only correct it.
    """
    sides, predicted = np.isfinite([top.positions, base.positions]), top.predicted | base.predicted
    picked, beyond = sides.any(axis=0) & ~predicted, np.zeros_like(predicted)
    for path in _paths(picked, geometry) if sides.any(axis=(1, 2)).all() else []:
        if not predicted[path].any() and (runs := _runs(picked[path])):
            outside = np.ones(len(path[0]), bool)
            for run, step in runs:
                outside[max(0, run[0] - step + 1) : run[-1] + step] = False
            beyond[path] |= outside
    return beyond & ~picked


def _end_together(
    top: np.ndarray, base: np.ndarray, others: list[np.ndarray], is_named: bool, geometry: Geometry
) -> bool:
    tapers, spans, thicknesses, is_passed = [], [], [], []
    for path, run, step in _picked_runs(np.isfinite(top) | np.isfinite(base), geometry):
        surfaces = [each[path][run] for each in (top, base)]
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
        live = np.flatnonzero(geometry.present[path])
        for end, room in (0, run[0] - live[0]), (-1, live[-1] - run[-1]):
            if room > 2 * step + 5:
                tapers.append(thickness[end] / thickness.max())
        spans.append(np.ptp(run) / max(1, np.ptp(live)))
        thicknesses.append(thickness.max())
        beside = np.r_[: run[0], run[-1] + 1 : live[-1] + 1]
        is_passed.append(any(mask[path][beside].any() for mask in others))
    if not tapers or np.mean(np.isinf(tapers)) > 0.25:
        return False
    is_thin = max(thicknesses) <= MAX_BLUNT_SAMPLES and all(is_passed)
    is_enclosed = len(tapers) > 1.5 * len(spans) and max(spans) <= MAX_BLUNT_SHARE
    return bool(np.median(tapers) <= MAX_TAPER or (is_enclosed and (is_named or is_thin)))


def _picked_runs(picked: np.ndarray, geometry: Geometry) -> Iterator[tuple[Path, np.ndarray, int]]:
    paths = _paths(picked, geometry)
    for path in paths[:: -(-len(paths) // CHECKED_LINES)]:
        for run, step in _runs(picked[path]):
            if len(run) >= MIN_PICKS_ON_A_LINE:
                yield path, run, step


def _paths(picked: np.ndarray, geometry: Geometry) -> list[Path]:
    """The traverses that the `picked` traces lie on, and the lines that hold the rest."""
    from scipy import ndimage

    paths, left = [], picked.copy()
    groups = ndimage.label(ndimage.maximum_filter(picked, MAX_CLICK_SPACING), np.ones((3, 3)))[0]
    for number, box in enumerate(ndimage.find_objects(groups), 1):
        cells = np.argwhere((groups[box] == number) & picked[box]) + [side.start for side in box]
        if path := _traverse(cells, picked.shape):
            paths.append(path)
            left[*cells.T] = False
    grid = np.indices(picked.shape)
    lines = (grid[:, *line.slices].reshape(2, -1) for line in interpreted_lines(left, geometry))
    return paths + [(rows, columns) for rows, columns in lines]


def _traverse(cells: np.ndarray, shape: tuple[int, ...]) -> Path | None:
    """The slanting path that the (trace, 2) `cells` lie on, if any. It runs on as far each way."""
    along = int(np.ptp(cells, axis=0).argmax())
    cells = cells[np.argsort(cells[:, along], kind="stable")]
    steps, across = cells[:, along], cells[:, 1 - along]
    length = np.ptp(steps)
    if not (np.ptp(across) > 1 and MIN_PICKS_ON_A_LINE <= len(cells) <= 2 * length):
        return None
    straight = np.polynomial.Polynomial.fit(steps, across, 1)
    if np.abs(straight(steps) - across).max() > 1 + MAX_BEND * np.ptp(across):
        return None
    gaps = np.setdiff1d(np.arange(steps[0] - length, steps[-1] + length + 1), steps)
    unpicked = np.stack([gaps, straight(gaps).round().astype(int)], 1)[:, [along, 1 - along]]
    cells = np.vstack([cells, unpicked[((unpicked >= 0) & (unpicked < shape)).all(axis=1)]])
    rows, columns = cells[np.argsort(cells[:, along], kind="stable")].T
    return rows, columns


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
