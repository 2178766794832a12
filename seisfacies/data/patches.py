"""Which labelled traces to hold out, so that they are as hard as the survey's unlabelled ones.

A network is best beside its labels. So round patches of the map are held out, each wide enough
that its labels lie as far from the rest as the survey's traces lie from a label. The idea is that
of nearest-neighbour distance matching in spatial cross-validation. Distances are in traces.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

MAX_CELLS = 20_000
CENTRES = 24
RADII = (0.25, 0.5, 1, 1.4, 1.7, 2, 2.4, 3, 4)  # In mean distances. On a lone line, 2 is exact.
MIN_DISTANCE = 4
PATCHES_OF_A_KIND = 6
MIN_SHARE, MAX_SHARE = 0.1, 0.3
TOLERANCE = 0.15


class Patches(NamedTuple):
    """The held-out traces, their mean distance from the other labels, and that of the survey's."""

    traces: np.ndarray
    distance: float
    survey_distance: float


class _Kind(NamedTuple):
    """The traces of a horizon or of painted labels, and the others' mean distance from them."""

    labelled: np.ndarray
    cells: np.ndarray
    target: float


def hold_out(kinds: Sequence[np.ndarray], present: np.ndarray, eligible: np.ndarray) -> Patches:
    """Choose patches that test every kind of label, and leave most of each to train on.

    Args:
        kinds: An (inline, crossline) mask of the traces of each horizon, and of painted labels.
        present: The survey's traces.
        eligible: The traces that may be held out.
    """
    distinct = {labelled.tobytes(): labelled for labelled in kinds if labelled.any()}
    measured = [
        _Kind(each, _cells(each), max(MIN_DISTANCE, _mean_distance(present & ~each, each)))
        for each in distinct.values()
    ]
    traces = np.zeros_like(present)
    centres: list[np.ndarray] = []
    rows, columns = np.ogrid[: present.shape[0], : present.shape[1]]
    for kind in sorted(measured, key=lambda kind: -kind.target) * PATCHES_OF_A_KIND:
        if traces[*kind.cells.T].mean() >= MIN_SHARE:
            continue
        for centre, radius in _candidates(kind, traces, eligible, centres):
            trial = traces | eligible & (np.hypot(rows - centre[0], columns - centre[1]) <= radius)
            if all(_can_spare(trial[*each.cells.T]) for each in measured):
                traces = trial
                centres.append(centre)
                break
    distances = [
        (_mean_distance(kind.labelled & traces, kind.labelled & ~traces), kind.target)
        for kind in measured
        if (kind.labelled & traces).any()
    ]
    return Patches(traces, *np.mean(distances or [(0, 0)], axis=0).tolist())


def _candidates(
    kind: _Kind, taken: np.ndarray, eligible: np.ndarray, centres: list[np.ndarray]
) -> list[tuple[np.ndarray, float]]:
    """Centres and radii: first those that give the right distance, and far from other patches.

    The first patch lies near the labels' middle, as the ends of lines are not typical.
    """
    cells = kind.cells[~taken[*kind.cells.T]]
    is_free = eligible[*cells.T]
    free, options = cells[is_free], []
    for centre in free[len(free) // (2 * CENTRES) :: max(1, len(free) // CENTRES)]:
        away = _distances(cells, centre[None])[:, 0]
        order = np.argsort(away)
        remoteness = -np.hypot(*(centre - cells.mean(axis=0)))
        if centres:
            remoteness = _distances(centre[None], np.array(centres)).min()
        for radius in kind.target * np.array(RADII):
            is_held = (is_free & (away <= radius))[order]
            if _can_spare(is_held):
                held, nearest_kept = cells[order[is_held]], cells[order[~is_held][:500]]
                distance = _distances(held[:: 1 + len(held) // 50], nearest_kept).min(axis=1).mean()
                miss = abs(distance / kind.target - 1)
                options.append(((max(miss, TOLERANCE), -remoteness, miss), centre, radius))
    return [option[1:] for option in sorted(options, key=lambda option: option[0])]


def _can_spare(is_held: np.ndarray) -> bool:
    return is_held.sum() <= max(MAX_SHARE * len(is_held), min(1, len(is_held) - 1))


def _mean_distance(traces: np.ndarray, labelled: np.ndarray) -> float:
    return float(ndimage.distance_transform_edt(~labelled)[traces].mean()) if traces.any() else 0


def _cells(mask: np.ndarray) -> np.ndarray:
    """Thinned at random, since every n-th trace of a grid would lie on a few lines."""
    cells = np.argwhere(mask)
    return cells[np.random.default_rng(0).random(len(cells)) * len(cells) < MAX_CELLS]


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.hypot(a[:, [0]] - b[:, 0], a[:, [1]] - b[:, 1])
