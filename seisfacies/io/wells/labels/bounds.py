"""What a well says between its tops, on the traces that it passes through.

A point of the path lies below the last top and above the next. So, on that point's trace, all
that is deeper is older than the one, and all that is shallower is younger than the other. This
labels a deviated well's whole path, and the rock above a top that the seismic does not reach.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.io.outputs import file_name
from seisfacies.graph.legend import Legend
from seisfacies.io.survey import Geometry, Line, digest
from seisfacies.io.wells.labels.succession import REPEATED
from seisfacies.io.wells.tracks import Track, tracks_on
from seisfacies.io.wells.well import PlacedWell

PICKED = "the horizon is picked there, so it only checks that pick"


class Bound(NamedTuple):
    """On one trace, a horizon lies above the position `floor` and below `ceiling`."""

    inline: int
    crossline: int
    horizon: str
    ceiling: float
    floor: float


def bounds_along(well: PlacedWell, track: Track) -> list[Bound]:
    """The path counts until it climbs or repeats a top, as it may then enter younger rock."""
    tops = [t for t in well.tops if t.horizon and t.remark != PICKED and np.isfinite(t.md)]
    end = min((top.md for top in well.tops if top.remark == REPEATED), default=np.inf)
    is_valid = np.logical_and.accumulate(np.diff(track.samples, prepend=-1) >= 0) & (track.md < end)
    if not tops or not is_valid.any():
        return []
    passed = np.searchsorted([top.md for top in tops], track.md[is_valid], "right")
    keys = [*track.cells[is_valid].T, passed]
    stretches = pd.Series(track.samples[is_valid]).groupby(keys).agg(["min", "max"])
    bounds = []
    for (inline, crossline, count), first, last in stretches.itertuples():
        if count:
            bounds.append(Bound(inline, crossline, tops[count - 1].horizon, -np.inf, first))
        if count < len(tops):
            bounds.append(Bound(inline, crossline, tops[count].horizon, last, np.inf))
    return bounds


class WellPaths:
    """The wells that label a survey's window.

    Attributes:
        traces: By well, the (trace, 2) grid positions that it labels.
        bounds: The `bounds_along` them all.
        coverage: (inline, crossline), true on a trace that has a bound.
        lines: Both lines through each of the `traces`, as a well shows no direction of its own.
    """

    def __init__(self, wells: Sequence[PlacedWell], geometry: Geometry) -> None:
        self.traces: dict[str, np.ndarray] = {}
        self.bounds: list[Bound] = []
        self.coverage = np.zeros_like(geometry.present)
        has_horizons = any(top.horizon for well in wells for top in well.tops)
        for well, track in tracks_on(wells, geometry).items():
            self.bounds += (bounds := bounds_along(well, track))
            if bounds or (well.intervals and not has_horizons):
                self.traces[well.name] = np.unique(track.cells, axis=0)
        for bound in self.bounds:
            self.coverage[bound.inline, bound.crossline] = True
        cells = [cell for own in self.traces.values() for cell in own.tolist() if geometry.is_3d]
        self.lines = {Line("inline", row) for row, _ in cells}
        self.lines |= {Line("crossline", column) for _, column in cells}

    @property
    def fingerprints(self) -> list[str]:
        return [digest(np.array([(*b[:2], *b[3:]) for b in self.bounds]))] if self.bounds else []

    def mask(self, names: Collection[str]) -> np.ndarray:
        """(inline, crossline), true on the traces of these wells."""
        mask = np.zeros_like(self.coverage)
        for name in self.traces.keys() & names:
            mask[*self.traces[name].T] = True
        return mask


class WellBounds:
    """The `bounds_along` all of a survey's wells, as sets of a legend's classes."""

    def __init__(self, bounds: list[Bound], legend: Legend) -> None:
        ages = {file_name(name): age for age, name in enumerate(legend.horizons.values(), 1)}
        self._tiers = legend.tiers
        self._on: dict[Line, list[tuple[int, int, Bound]]] = {}
        for bound in bounds:
            if age := ages.get(file_name(bound.horizon)):
                inline, crossline = bound[:2]
                self._on.setdefault(Line("inline", inline), []).append((crossline, age, bound))
                self._on.setdefault(Line("crossline", crossline), []).append((inline, age, bound))

    def restrict(self, allowed: np.ndarray, line: Line) -> None:
        """Take from a line's (class, sample, trace) sets the classes that the wells rule out."""
        samples = np.arange(allowed.shape[1])
        for trace, age, bound in self._on.get(line, []):
            younger, older = (
                [index for tier in tiers for index in tier]
                for tiers in (self._tiers[:age], self._tiers[age:])
            )
            allowed[younger, :, trace] &= samples < bound.floor
            allowed[older, :, trace] &= samples > bound.ceiling
