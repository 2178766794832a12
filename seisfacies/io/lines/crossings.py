"""Where 2D lines cross, and how well their seismic ties there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seisfacies.io.survey import ALL, Geometry, Survey

# In trace spacings. Where two lines cross, a trace of each lies within 0.71 of the other.
REACH = 0.75
MAX_MAP_CELLS = 1000  # Along a side.
MAX_SHIFT = 12  # In samples.
MIN_SHARED_SAMPLES = 32
BALANCE_SAMPLES = 41
# Traces that correlate less than this do not say by how much their lines are shifted.
MIN_CORRELATION = 0.5


class SeismicTie(NamedTuple):
    """By how many samples the other line's reflections lie deeper, and how alike they then are."""

    shift: float
    correlation: float


class Crossing(NamedTuple):
    """The nearest traces of two lines, as positions along each."""

    line: Survey
    trace: int
    other: Survey
    other_trace: int

    def reversed(self) -> "Crossing":
        return Crossing(self.other, self.other_trace, self.line, self.trace)

    @property
    def xy(self) -> np.ndarray:
        return trace_xy(self.line.geometry)[self.trace]

    def seismic_tie(self, turned: bool = False) -> SeismicTie | None:
        """The peak of the two traces' cross-correlation. None if they share too little data.

        `turned` reverses the polarity of one of them.
        """
        own, other = _balanced(self.line, self.trace), _balanced(self.other, self.other_trace)
        is_shared = (own != 0) & (other != 0)
        if is_shared.sum() < MIN_SHARED_SAMPLES:
            return None
        own, other = own * is_shared, other * is_shared
        fits = np.correlate(np.pad(other, MAX_SHIFT + 1), -own if turned else own)
        fits /= np.linalg.norm(own) * np.linalg.norm(other)
        best = 1 + int(fits[1:-1].argmax())
        before, peak, after = fits[best - 1 : best + 2]
        fraction = (after - before) / (2 * max(2 * peak - before - after, 1e-9))
        return SeismicTie(best - MAX_SHIFT - 1 + float(np.clip(fraction, -0.5, 0.5)), float(peak))


def trace_xy(geometry: Geometry) -> np.ndarray:
    """(trace, 2) coordinates, NaN where they are unknown."""
    xy = geometry.xy
    return np.full((geometry.present.size, 2), np.nan) if xy is None else xy.reshape(-1, 2)


def trace_spacing(xy: np.ndarray) -> float:
    """The usual distance between the traces that have different (trace, 2) coordinates."""
    steps = np.hypot(*np.diff(xy[np.isfinite(xy[:, 0])], axis=0).T)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def on_a_map(values: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """The values of some traces on a grid of their (trace, 2) coordinates; NaN between them."""
    corner, sides = np.nanmin(xy, axis=0), np.nanmax(xy, axis=0) - np.nanmin(xy, axis=0)
    step = max(trace_spacing(xy), sides.max() / MAX_MAP_CELLS)
    known = np.isfinite(values) & np.isfinite(xy[:, 0])
    grid = np.full((sides // step + 1).astype(int), np.nan, np.float32)
    grid[*((xy[known] - corner) // step).astype(int).T] = values[known]
    return grid


def find_crossings(lines: Sequence[Survey]) -> list[Crossing]:
    """Each place where two lines meet. Lines that run together meet once, where nearest."""
    from scipy.spatial import KDTree  # Slow to import, and a cube does not need it.

    places = [trace_xy(line.geometry) for line in lines]
    reaches = REACH * np.array([*map(trace_spacing, places)])
    owners = np.repeat(np.arange(len(lines)), [*map(len, places)])
    traces, xy = np.concatenate([np.arange(len(each)) for each in places]), np.concatenate(places)
    located = np.flatnonzero(np.isfinite(xy[:, 0]))
    a, b = located[KDTree(xy[located]).query_pairs(reaches.max(), output_type="ndarray")].T
    gaps = np.hypot(*(xy[a] - xy[b]).T)
    meets = (owners[a] != owners[b]) & (gaps <= np.maximum(reaches[owners[a]], reaches[owners[b]]))
    order = np.flatnonzero(meets)[np.lexsort((a[meets], owners[b[meets]], owners[a[meets]]))]
    a, b, gaps = a[order], b[order], gaps[order]
    is_apart = np.hypot(*np.diff(xy[a], axis=0).T) > 10 * reaches[owners[[a[1:], b[1:]]]].max(0)
    is_apart |= (np.diff(owners[a]) != 0) | (np.diff(owners[b]) != 0)
    runs = np.split(np.arange(len(a)), np.flatnonzero(is_apart) + 1) if len(a) else []
    nearest = [run[gaps[run].argmin()] for run in runs]
    return [
        Crossing(lines[owners[i]], int(traces[i]), lines[owners[j]], int(traces[j]))
        for i, j in zip(a[nearest], b[nearest], strict=True)
    ]


def _balanced(line: Survey, trace: int) -> np.ndarray:
    """A trace with even strength all the way down, so that no one reflection decides."""
    values = np.nan_to_num(line.read(ALL, slice(trace, trace + 1)).ravel()).astype(float)
    window = np.hanning(min(BALANCE_SAMPLES, len(values)))
    strength = np.sqrt(np.convolve(values**2, window, "same"))
    return np.divide(values, strength, out=np.zeros_like(values), where=strength > 0)
