"""Put picks on a survey's traces and samples."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from common.errors import InputError
from common.io.cells import numbers
from common.io.headings import METRES, MILLISECONDS
from seisfacies.io.horizons.columns import MAX_Z, NotPicks
from seisfacies.io.horizons.files import Picks
from seisfacies.io.labels.lines import places
from seisfacies.io.survey import Geometry, span

if TYPE_CHECKING:
    from scipy.spatial import KDTree

MAX_SECONDS = 12
NULL_GAP = 5  # In samples. Zeros this far from every other pick are nulls.
CHECKED_PICKS = 500
MIN_SHARE_ON_SURVEY = 0.25


class Placer:
    """Turns Z into fractional sample positions, and places into cells of the flattened grid.

    Attributes:
        notes: What else the account should say of the last picks that it placed.
        line_names: What the picks so far call each 2D line, by the name of its file.
    """

    def __init__(self, geometry: Geometry, null: float | None) -> None:
        self.geometry = geometry
        self._null = null
        self.notes: list[str] = []
        self.line_names: dict[str, str] = {}

    def settled(self, picks: Picks) -> Picks:
        """`picks`, with any roles that only the survey can tell."""
        return picks

    def places(self, traces: np.ndarray) -> str:
        """Where the true cells are, in words."""
        return places(traces.reshape(self.geometry.present.shape), self.geometry)

    def positions(self, cells: np.ndarray, picks: Picks) -> tuple[np.ndarray, str]:
        """The positions of one horizon's Z `cells`, NaN for nulls, and how Z was read."""
        geometry, z = self.geometry, numbers(cells, keep=(999.25,))
        z[~(np.abs(z) <= MAX_Z) | (z == self._null)] = np.nan
        negative = np.unique(z[z < 0])
        is_lone = picks.sign is None and len(negative) == 1 and (z > 0).any()
        if is_lone and (negative[0] == -1 or not self._holds(negative[0])):
            z[z < 0] = np.nan  # The only negative value among positive picks is a null.
        if np.isnan(z).all():
            return z, ""
        factor, unit = self._factor(z, picks)
        z *= factor * (2 if picks.roles["z"].heading.reference == "OWT" else 1)
        others = np.abs(z[np.abs(z) > 0])
        if picks.sign is None and len(others) and others.min() > NULL_GAP * geometry.interval:
            z[z == 0] = np.nan
        sign = picks.sign or self._find_sign(z)
        reading = f"Z in {unit}{', negative down' if sign < 0 else ''}"
        return (sign * z - geometry.samples[0]) / geometry.interval, reading

    def _factor(self, z: np.ndarray, picks: Picks) -> tuple[float, str]:
        unit, ours = picks.unit, self.geometry.unit or "samples"
        alike, domain = (MILLISECONDS, "time") if ours == "ms" else (METRES, "depth")
        if ours in alike and unit in alike:
            return alike[unit] / alike[ours], unit
        if unit not in (None, ours) and (unit != domain or ours == "samples"):
            raise InputError(
                f"its Z is in {unit}, but the survey is in {ours}. Export it in the survey's "
                "domain, or correct its header or --data.vertical_unit."
            )
        typical = np.nanmedian(np.abs(z))
        is_small = np.nanmax(np.abs(z)) < MAX_SECONDS and typical != self.geometry.samples[0]
        return (
            (1000, "s") if ours == "ms" and is_small and self._holds(1000 * typical) else (1, ours)
        )

    def _find_sign(self, z: np.ndarray) -> int:
        low, typical, high = np.nanpercentile(z, [20, 50, 80])
        if low < 0 < high and not self._holds(low):
            raise NotPicks(
                f"its Z of {span(z)} has both signs, as amplitudes do. If it is a horizon, add a "
                "first line '# Z is negative down' or '# Z is positive down'."
            )
        if typical < 0 and self._holds(typical) and self._holds(-typical):
            raise InputError(
                f"Z of {span(z)} fits the survey with either sign. Add a first line "
                "'# Z is negative down' or '# Z is positive down'."
            )
        return -1 if typical < 0 and not self._holds(typical) else 1

    def _holds(self, z: float) -> bool:
        return bool(self.geometry.samples[0] <= z <= self.geometry.samples[-1])

    def cells(self, picks: Picks) -> tuple[np.ndarray, np.ndarray, str]:
        """Each row's cell or -1, its distance from that trace, and what placed it."""
        geometry, xy = self.geometry, picks.pair("x", "y")
        lines = picks.pair("inline" if "inline" in picks.roles else "line", "crossline")
        has_xy = xy is not None and geometry.xy is not None
        if lines is not None and ((cells := self._by_lines(lines)) >= 0).any():
            if xy is not None and has_xy:
                self._check_places_agree(xy, cells)
            return cells, np.zeros(len(cells)), "line numbers"
        if xy is not None and has_xy:
            cells, distances = self._by_xy(xy)
            if (cells >= 0).any():
                return cells, distances, "X and Y"
        raise InputError(f"its picks miss the survey.\n{self.extents(lines, xy)}")

    def require_overlap(self, picks: Picks, on_survey: int, count: int) -> None:
        """A few picks of many may fall on another survey by chance. A line's worth do not."""
        shape = self.geometry.present.shape
        enough = min(shape) if self.geometry.is_3d else min(10, max(shape))
        if on_survey < min(enough, MIN_SHARE_ON_SURVEY * count):
            extents = self.extents(picks.pair("inline", "crossline"), picks.pair("x", "y"))
            raise InputError(
                f"only {on_survey:,} of its {count:,} picks lie on the survey. If they do belong "
                f"to it, delete the others.\n{extents}"
            )

    def extents(self, lines: np.ndarray | None, xy: np.ndarray | None) -> str:
        geometry = self.geometry
        ours = f"{geometry.extent}, {_ranges(None, geometry.xy)}"
        return f"It has {_ranges(lines, xy)}; the survey has {ours}."

    def _by_lines(self, lines: np.ndarray) -> np.ndarray:
        geometry = self.geometry
        rows = np.searchsorted(geometry.inlines, lines[:, 0]).clip(max=geometry.shape[0] - 1)
        columns = np.searchsorted(geometry.crosslines, lines[:, 1]).clip(max=geometry.shape[1] - 1)
        hits = (geometry.inlines[rows] == lines[:, 0]) & (
            geometry.crosslines[columns] == lines[:, 1]
        )
        return np.where(
            hits & geometry.present[rows, columns], rows * geometry.shape[1] + columns, -1
        )

    def _by_xy(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cell of the trace in whose bin each point lies, and how far away that trace is."""
        tree, located = self._tree
        distances, nearest = tree.query(
            np.where(np.abs(xy) < 1e30, xy, 1e30), distance_upper_bound=self._reach
        )
        return np.append(located, -1)[nearest], distances

    def _check_places_agree(self, xy: np.ndarray, cells: np.ndarray) -> None:
        assert self.geometry.xy is not None
        checked = np.flatnonzero(cells >= 0)[:: max(1, np.sum(cells >= 0) // CHECKED_PICKS)]
        apart = np.hypot(*(self.geometry.xy.reshape(-1, 2)[cells[checked]] - xy[checked]).T)
        if not (apart > 3 * self._reach).any():
            return
        if np.mean((apart > 3 * self._reach) & (self._by_xy(xy[checked])[0] >= 0)) > 0.5:
            raise InputError(
                "its positions fit the survey both as line numbers and as X and Y, at different "
                "traces. Keep only the right pair of columns, and title them."
            )

    @cached_property
    def _reach(self) -> float:
        """How far a bin's corner is from its trace."""
        assert self.geometry.xy is not None
        steps = [np.linalg.norm(np.diff(self.geometry.xy, axis=axis), axis=2) for axis in (0, 1)]
        sides = [np.nanmedian(step) for step in steps if np.isfinite(step).any()] or [1.0]
        return float(np.hypot(sides[0], sides[-1]) / 2)

    @cached_property
    def _tree(self) -> tuple["KDTree", np.ndarray]:
        """A tree of the traces' coordinates, and their cells."""
        from scipy.spatial import KDTree  # Slow to import, and few horizons need it.

        xy = self.geometry.xy
        assert xy is not None
        located = np.flatnonzero(np.isfinite(xy[..., 0]))
        return KDTree(xy.reshape(-1, 2)[located], balanced_tree=False), located


def _ranges(lines: np.ndarray | None, xy: np.ndarray | None) -> str:
    pairs = (("inlines", "crosslines"), lines), (("X", "Y"), xy)
    if lines is not None and xy is not None and np.array_equal(lines, xy, equal_nan=True):
        return f"{span(lines[:, 0])} and {span(lines[:, 1])} in its first two columns"
    ranges = [
        f"{name} {span(pair[..., column])}"
        for names, pair in pairs
        if pair is not None
        for column, name in enumerate(names)
    ]
    return ", ".join(ranges) or "no coordinates"
