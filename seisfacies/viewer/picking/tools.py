"""From a click or a drag on a section to an edit of the picks.

Points are (trace, sample) places in the section, as fractions.
"""

from itertools import pairwise

import numpy as np

from common.errors import InputError
from seisfacies.viewer.picking.picks import HorizonEdit, PaintEdit, Picks
from seisfacies.viewer.picking.tracking import Snap, Tracker
from seisfacies.viewer.sections import Section

Point = tuple[float, float]

MAX_MISTIE = 2  # In samples.


class HorizonTools:
    """The ways to change one horizon on one section."""

    def __init__(self, picks: Picks, section: Section, name: str) -> None:
        self._section, self._name = section, name
        self._top = section.survey.window[2].start
        self._old = picks.horizon(name)[section.cells] - self._top
        self._amplitudes = section.amplitudes()
        self._is_live = ~np.isnan(self._amplitudes).all(axis=0)

    def pick(self, points: list[Point], snap: Snap) -> HorizonEdit:
        """Pick the last point. If there is one before it, join the two along the reflector."""
        tracker = Tracker(self._amplitudes, snap)
        ends = [self._snapped(tracker, point) for point in points[-2:]]
        first, last = ends[0][0], ends[-1][0]
        path = tracker.join(ends[0] if first != last else ends[-1], ends[-1])
        return self._edit(np.linspace(first, last, len(path)).round().astype(int), path)

    def track(self, point: Point, snap: Snap) -> HorizonEdit:
        """Follow the reflector both ways, up to earlier picks. It passes those that it ties."""
        tracker = Tracker(self._amplitudes, snap)
        seed = self._snapped(tracker, point)
        found = [seed]
        for step in -1, 1:
            for trace, position in tracker.follow(*seed, step):
                if np.isnan(self._old[trace]):
                    found.append((trace, position))
                elif abs(self._old[trace] - position) > MAX_MISTIE:
                    break
        traces, positions = np.transpose(found)
        return self._edit(traces.astype(int), positions)

    def fill(self, points: list[Point], position: float) -> HorizonEdit:
        """Erase a stretch with NaN, or mark it absent with infinity."""
        traces = self._stretch(points)
        return self._edit(traces, np.full(len(traces), position))

    def accept(self, points: list[Point], predicted: np.ndarray) -> HorizonEdit:
        """Take the model's positions along a stretch, where the user has none."""
        traces = self._stretch(points)
        traces = traces[np.isfinite(predicted[traces]) & np.isnan(self._old[traces])]
        return self._edit(traces, predicted[traces])

    def _snapped(self, tracker: Tracker, point: Point) -> tuple[int, float]:
        trace = self._trace(point)
        return trace, tracker.snap(trace, np.clip(point[1], 0, len(self._amplitudes) - 1))

    def _stretch(self, points: list[Point]) -> np.ndarray:
        ends = [*map(self._trace, points)]
        return np.arange(min(ends), max(ends) + 1)

    def _trace(self, point: Point) -> int:
        return int(np.clip(round(point[0]), 0, len(self._old) - 1))

    def _edit(self, traces: np.ndarray, positions: np.ndarray) -> HorizonEdit:
        kept = self._is_live[traces] | np.isnan(positions)
        if not kept.any():
            raise InputError(f"There is nothing to pick there for '{self._name}'.")
        return HorizonEdit(
            self._name, self._section.cells[traces[kept]], positions[kept] + self._top
        )


def brush(section: Section, points: list[Point], radii: Point, name: str | None) -> PaintEdit:
    """Paint a class along a stroke, or rub out with None. `radii` are in traces and samples."""
    is_live = ~np.isnan(section.amplitudes().T)
    touched, reach = np.zeros_like(is_live), np.maximum(radii, 0.71)
    for start, stop in pairwise(np.array([points[0], *points])):
        low = np.clip(np.minimum(start, stop) - reach, 0, touched.shape).astype(int)
        high = np.clip(np.maximum(start, stop) + reach + 1, 0, touched.shape).astype(int)
        box = tuple(map(slice, low, high))
        places, leg = (np.moveaxis(np.mgrid[box], 0, -1) - start) / reach, (stop - start) / reach
        along = np.clip(places @ leg / (leg @ leg + 1e-12), 0, 1)
        touched[box] |= np.linalg.norm(places - along[..., None] * leg, axis=-1) <= 1
    traces, samples = np.nonzero(touched & is_live)
    cells, samples = section.cells[traces], samples + section.survey.window[2].start
    return PaintEdit(dict.fromkeys(zip(cells.tolist(), samples.tolist(), strict=True), name))
