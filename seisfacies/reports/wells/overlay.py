"""Wells as `static/wells.js` draws them on the sections and maps of reports and of the viewer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.reports.arrays import packed
from common.reports.rocks import rock_colours
from common.wells.labels import class_key
from seisfacies.io.survey import Line, Survey
from seisfacies.io.wells.tracks import Track, tracks_on
from seisfacies.io.wells.well import PlacedWell, interpolate
from seisfacies.well_ties.field import describe
from seisfacies.well_ties.tie import Tie

REACH = 5  # Traces. A well this near a section of a cube is projected onto it.
MAX_MAP_POINTS = 60

Drawing = dict[str, Any]


def lithologies(wells: Sequence[PlacedWell]) -> dict[str, str]:
    """The colour of each lithology, under one of its spellings."""
    spellings = sorted({bed.lithology for well in wells for bed in well.intervals})
    names = [*{class_key(name): name for name in spellings}.values()]
    return dict(zip(names, rock_colours(names), strict=True))


def lithology_at(well: PlacedWell, md: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Indices into `names` at ascending depths, and -1 where the well has no lithology."""
    found, index_of = np.full(len(md), -1), {class_key(name): i for i, name in enumerate(names)}
    for bed in well.intervals:
        found[slice(*np.searchsorted(md, [bed.top, bed.base]))] = index_of[class_key(bed.lithology)]
    return found


class WellOverlay:
    """The wells on one survey. Places are positions along the axes of its grid."""

    def __init__(
        self, wells: Sequence[PlacedWell], survey: Survey, ties: Sequence[Tie] = ()
    ) -> None:
        self.geometry, self.tracks = survey.geometry, tracks_on(wells, survey.geometry)
        self.rocks = lithologies(wells)
        self._ties = {tie.well: tie for tie in ties if tie.survey is survey}

    def on_line(self, line: Line) -> Drawing:
        rows, columns = (each[line.slices].ravel() for each in self._grid)
        return self.on_section(rows, columns)

    def on_section(self, rows: np.ndarray, columns: np.ndarray) -> Drawing:
        """The wells on or beside a row of traces."""
        drawn = [self._on_section(well, np.column_stack([rows, columns])) for well in self.tracks]
        return {"wells": [*filter(None, drawn)], "rocks": [*self.rocks.items()]}

    def on_map(self, sample: int | None = None) -> list[Drawing]:
        """Each well's path. Its mark is at the top, or where it crosses the slice at `sample`."""
        drawn = []
        for well, (md, cells, samples, _) in self.tracks.items():
            kept = np.linspace(0, len(md) - 1, 1 if well.is_vertical else MAX_MAP_POINTS, dtype=int)
            at = 0 if sample is None else np.abs(samples - sample).argmin()
            if sample is None or abs(samples[at] - sample) <= 0.5:
                places = {
                    "path": cells[kept, ::-1],
                    "mark": cells[at, ::-1],
                    "xy": well.xy_at(md[kept]),
                }
                places = {key: each.tolist() for key, each in places.items()}
                drawn.append({"name": well.name, **places, "tie": self._verdict(well)})
        return drawn

    def _verdict(self, well: PlacedWell) -> dict[str, str] | None:
        tie = self._ties.get(well)
        return {"verdict": tie.verdict, "text": describe(tie)} if tie else None

    @property
    def _grid(self) -> tuple[np.ndarray, ...]:
        inlines, crosslines, _ = self.geometry.shape
        return np.broadcast_arrays(*np.ogrid[:inlines, :crosslines])

    def _on_section(self, well: PlacedWell, traces: np.ndarray) -> Drawing | None:
        track = self.tracks[well]
        cells, cell_of = np.unique(track.cells, axis=0, return_inverse=True)
        gaps = np.hypot(*(cells.T[:, :, None] - traces.T[:, None]))
        nearest, gap = gaps.argmin(axis=1)[cell_of.ravel()], gaps.min(axis=1)[cell_of.ravel()]
        if gap.min() > REACH:
            return None
        x = np.where(gap <= REACH, _without_steps(nearest), np.nan)
        return {
            "name": well.name,
            "away": round(float(gap.min())),
            "x": packed(x, compress=True),
            "y": packed(track.samples, compress=True),
            "md": packed(track.md, compress=True),
            "reference": "MD" if well.has_md else "TVDSS",
            "rock": packed(lithology_at(well, track.md, [*self.rocks]), "int32", compress=True),
            "tops": _tops(well, track, x),
            "synthetic": self._synthetic(well, track),
        }

    def _synthetic(self, well: PlacedWell, track: Track) -> Drawing | None:
        """At each point of the track, in RMS amplitudes."""
        if not (tie := self._ties.get(well)):
            return None
        trace = np.full(len(self.geometry.samples), np.nan)
        trace[tie.samples] = tie.synthetic / tie.synthetic.std()
        return packed(np.interp(track.samples, np.arange(len(trace)), trace), compress=True)


def _without_steps(traces: np.ndarray) -> np.ndarray:
    """A deviated well's nearest trace changes in steps, which would be drawn as stairs."""
    changes = np.flatnonzero(np.diff(traces))
    points = np.r_[0, changes + 0.5, len(traces) - 1]
    places = np.r_[traces[0], (traces[changes] + traces[changes + 1]) / 2, traces[-1]]
    return np.interp(np.arange(len(traces)), points, places)


def _tops(well: PlacedWell, track: Track, x: np.ndarray) -> list[Drawing]:
    depths = [top.md for top in well.tops]
    across = np.interp(depths, track.md, x, np.nan, np.nan)
    places = zip(well.tops, across, interpolate(depths, track.md, track.samples), strict=True)
    return [
        {"name": top.name, "horizon": top.horizon, "x": float(x), "y": float(y)}
        for top, x, y in places
        if np.isfinite(x + y)
    ]
