"""The traces and samples of a survey that a well passes through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seisfacies.io.survey import Geometry, Line
from seisfacies.io.wells.well import PlacedWell

# Metres of slow rock in one unit of a survey's vertical axis.
METRES_PER_UNIT = {"ms": 0.75, "m": 1.0, "ft": 0.3048}
POINTS_PER_SAMPLE = 8
LINE_REACH = 4  # In traces: how far from a 2D line a well may lie, unless the user says.


class Track(NamedTuple):
    """Points at even steps along a well, several to a sample, where it lies within a survey.

    Attributes:
        md: Their depths along the well, ascending.
        cells: (point, 2) positions of the nearest trace's inline and crossline.
        samples: Fractional sample positions.
        distances: How far that trace is, in the unit of the coordinates.
    """

    md: np.ndarray
    cells: np.ndarray
    samples: np.ndarray
    distances: np.ndarray


class Locator:
    """Finds wells on a survey that has coordinates."""

    def __init__(self, geometry: Geometry) -> None:
        from scipy.spatial import KDTree  # Slow to import.

        assert geometry.xy is not None
        self.geometry = geometry
        is_located = np.isfinite(geometry.xy[..., 0]) & geometry.present
        self._cells = np.argwhere(is_located)
        self._tree = KDTree(geometry.xy[is_located], balanced_tree=False)
        steps = [np.linalg.norm(np.diff(geometry.xy, axis=axis), axis=2) for axis in (0, 1)]
        self._sides = [np.nanmedian(step) for step in steps if np.isfinite(step).any()] or [1.0]

    def reach(self, well: PlacedWell) -> float:
        """In a cube a well lies in a trace's bin. It is projected onto a line that passes near."""
        if self.geometry.is_3d:
            return float(np.hypot(self._sides[0], self._sides[-1]) / 2)
        return well.reach or float(LINE_REACH * self._sides[0])

    def distance(self, well: PlacedWell) -> float:
        """How close the well comes to a trace, at any depth."""
        return float(self._tree.query(np.unique(well.xy, axis=0))[0].min())

    def points(self, well: PlacedWell, md: np.ndarray) -> Track:
        """Those of the depths `md` that have a Z and lie on a trace, though not on its record."""
        z = well.z_at(md)
        md, z = md[np.isfinite(z)], z[np.isfinite(z)]
        xy = well.xy[:1] if well.is_vertical else well.xy_at(md)
        found = self._tree.query(xy, distance_upper_bound=self.reach(well) * (1 + 1e-6))
        distances, nearest = (np.broadcast_to(each, md.shape) for each in found)
        near = np.isfinite(distances)
        samples = (z[near] - self.geometry.samples[0]) / self.geometry.interval
        return Track(md[near], self._cells[nearest[near]], samples, distances[near])

    def track(self, well: PlacedWell) -> Track:
        """The well's path within the record. It is empty if the well misses the survey."""
        geometry = self.geometry
        step = geometry.interval * METRES_PER_UNIT[well.unit] / POINTS_PER_SAMPLE
        edges = geometry.samples[[0, -1]] + np.array([-0.5, 0.5]) * geometry.interval
        first, last = np.where(np.isnan(md := well.md_at(edges)), well.extent, md)
        track = self.points(well, np.arange(first + step / 2, last, step))
        on_record = (track.samples > -0.5) & (track.samples < len(geometry.samples) - 0.5)
        return Track(*(each[on_record] for each in track))


def tracks_on(wells: Sequence[PlacedWell], geometry: Geometry) -> dict[PlacedWell, Track]:
    """The track of each well that passes through a survey, or a part of one."""
    wells = [well for well in wells if well.unit == geometry.unit]
    if not wells or geometry.xy is None:
        return {}
    locator = Locator(geometry)
    return {well: track for well in wells if len((track := locator.track(well)).md)}


def lines_through(wells: Sequence[PlacedWell], geometry: Geometry, most: int = 4) -> list[Line]:
    """For some of the wells, the inline or the crossline that each stays closest to."""
    lines: dict[Line, None] = {}
    for track in tracks_on(wells, geometry).values():
        across_inlines, across_crosslines = np.ptp(track.cells, axis=0)
        row, column = track.cells[len(track.cells) // 2].tolist()
        is_inline = geometry.shape[1] > 1 and across_inlines <= across_crosslines
        lines[Line("inline", row) if is_inline else Line("crossline", column)] = None
    return [*lines][:: -(-len(lines) // most) or 1]
