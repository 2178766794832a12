"""What an interpreter would do without a network: grid the picks, or autotrack from them.

Maps are (inline, crossline) sample positions, NaN where there is no point.
"""

import numpy as np

from seisfacies.inference.surfaces.scores import grid_picks

WINDOW, SEARCH = 6, 2  # Samples each side: of the waveform, and of the step to the next trace.
# The best matches are tracked first, so that a doubtful one cannot run ahead of them.
THRESHOLDS = (0.95, 0.9, 0.8, 0.7)
MIN_SEED_MATCH = 0.5
STEPS = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])


def grid(picks: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`picks`, with the `wanted` traces between them filled in."""
    filled, gaps = picks.copy(), wanted & np.isnan(picks)
    filled[gaps] = grid_picks(picks, gaps)
    return filled


def autotrack(cube: np.ndarray, picks: np.ndarray, on_peaks: bool = False) -> np.ndarray:
    """Grow outward from the picks, matching each trace's waveform to its tracked neighbour's.

    A match must also resemble the seed that it grew from, which stops most drift.
    """
    tracked = picks.copy()
    seeds = np.zeros((*picks.shape, 2 * WINDOW + 1), np.float32)
    cells = np.argwhere(np.isfinite(picks))
    seeds[*cells.T] = _waveforms(cube, cells, picks[*cells.T])
    for threshold in THRESHOLDS:
        front = np.argwhere(np.isfinite(tracked))
        while len(front):
            sources, cells = _untracked_neighbours(front, tracked)
            positions, match = _best_match(cube, sources, cells, tracked[*sources.T])
            if on_peaks:
                peaks = nearest_peak(cube[*cells.T], positions)
                positions = np.where(np.abs(peaks - positions) <= SEARCH, peaks, positions)
            likeness = (_waveforms(cube, cells, positions) * seeds[*sources.T]).sum(-1)
            is_inside = (positions > 0) & (positions < cube.shape[2] - 1)
            kept = np.flatnonzero((match >= threshold) & (likeness >= MIN_SEED_MATCH) & is_inside)
            kept = kept[np.argsort(-match[kept])]
            kept = kept[np.unique(cells[kept], axis=0, return_index=True)[1]]
            front = cells[kept]
            tracked[*front.T], seeds[*front.T] = positions[kept], seeds[*sources[kept].T]
    return tracked


def nearest_peak(traces: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The local maximum of each (trace, sample) row nearest its position, by a parabola."""
    slopes = np.diff(traces.astype(np.float32))
    rise, fall = slopes[:, :-1], slopes[:, 1:]
    is_peak = (rise > 0) & (fall <= 0)
    peaks = np.arange(rise.shape[1]) + 0.5 + rise / np.where(is_peak, rise - fall, 1)
    nearest = np.where(is_peak, np.abs(peaks - positions[:, None]), np.inf).argmin(1)
    return peaks[np.arange(len(peaks)), nearest]


def _untracked_neighbours(front: np.ndarray, tracked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sources = np.repeat(front, len(STEPS), axis=0)
    cells = (front[:, None] + STEPS).reshape(-1, 2).clip(0, np.array(tracked.shape) - 1)
    is_open = np.isnan(tracked[*cells.T])
    return sources[is_open], cells[is_open]


def _best_match(
    cube: np.ndarray, sources: np.ndarray, cells: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell's waveform correlates best with its source's, and how well."""
    own, lags = _waveforms(cube, sources, start), np.arange(-SEARCH - 1, SEARCH + 2)
    matches = np.stack([(_waveforms(cube, cells, start + lag) * own).sum(-1) for lag in lags])
    best = matches[1:-1].argmax(0) + 1
    before, peak, after = (matches[best + step, np.arange(len(best))] for step in (-1, 0, 1))
    fraction = (after - before) / (2 * np.maximum(2 * peak - before - after, 1e-6))
    return start + lags[best] + fraction.clip(-0.5, 0.5), peak


def _waveforms(cube: np.ndarray, cells: np.ndarray, positions: np.ndarray) -> np.ndarray:
    at = (positions[:, None] + np.arange(-WINDOW, WINDOW + 1)).clip(0, cube.shape[2] - 1.001)
    above, below = (cube[cells[:, :1], cells[:, 1:], at.astype(int) + step] for step in (0, 1))
    waveforms = above * (1 - at % 1) + below * (at % 1)
    return waveforms / (np.linalg.norm(waveforms, axis=1, keepdims=True) + 1e-9)
