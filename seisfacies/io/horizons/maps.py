"""Put a horizon's picks on a survey's grid."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from common.errors import InputError
from seisfacies.io.horizons.files import Picks
from seisfacies.io.survey import Geometry, span

if TYPE_CHECKING:
    from scipy.spatial import KDTree

log = logging.getLogger(__name__)

FACTORS = {("s", "ms"): 1000, ("m", "ft"): 1 / 0.3048, ("ft", "m"): 0.3048}
DOMAINS = {"ms": "time", "m": "depth", "ft": "depth"}
MAX_SECONDS = 12
CHECKED_PICKS = 500


class Gridder:
    """Turns picks into maps of fractional sample positions."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry

    def grid(self, files: list[Picks]) -> tuple[np.ndarray, int]:
        """One horizon's map, NaN where unpicked, and how many traces had picks that disagree."""
        geometry = self._geometry
        low, high = np.full((2, geometry.present.size), np.nan)
        # Charisma's layout has no header, so what one file of a horizon states holds for all.
        unit = next((picks.unit for picks in files if picks.unit), None)
        sign = next((picks.sign for picks in files if picks.sign), None)
        for picks in files:
            if len(picks.z):
                cells = self._cells(picks)
                z = self._depths(picks, picks.unit or unit, picks.sign or sign)[cells >= 0]
                np.fmin.at(low, cells[cells >= 0], z)
                np.fmax.at(high, cells[cells >= 0], z)
        disagree = high - low > geometry.interval
        positions = ((low + high) / 2 - geometry.samples[0]) / geometry.interval
        return np.where(disagree, np.nan, positions).reshape(geometry.present.shape), disagree.sum()

    def _depths(self, picks: Picks, unit: str | None, sign: int | None) -> np.ndarray:
        """Z in the survey's unit, positive down."""
        geometry, z = self._geometry, picks.z
        ours = geometry.unit or "samples"
        if unit not in (None, ours, DOMAINS.get(ours)) and (unit, ours) not in FACTORS:
            raise InputError(
                f"{picks.path}: its Z is in {unit}, but the survey is in {ours}. Export it in the "
                "survey's domain, or correct its header or --data.vertical_unit."
            )
        if (unit, ours) in FACTORS:
            z = z * FACTORS[str(unit), ours]
        elif unit != ours == "ms" and self._look_like_seconds(z):
            log.info("%s: Z is read as seconds.", picks.path)
            z = z * 1000
        if sign is None and z.any() and np.abs(z[z != 0]).min() > 25 * geometry.interval:
            z = np.where(z == 0, np.nan, z)  # Zeros far from every other pick are nulls.
        return z * (sign or self._guess_sign(z, picks))

    def _look_like_seconds(self, z: np.ndarray) -> bool:
        typical = np.median(np.abs(z))
        is_first_sample = typical == self._geometry.samples[0]
        return np.abs(z).max() < MAX_SECONDS and self._holds(1000 * typical) and not is_first_sample

    def _guess_sign(self, z: np.ndarray, picks: Picks) -> int:
        typical = np.nanmedian(z)
        if typical < 0 and self._holds(typical) and self._holds(-typical):
            raise InputError(
                f"{picks.path}: Z of {span(z)} fits the survey with either sign. Add a first line "
                "'# Z is negative down' or '# Z is positive down'."
            )
        return -1 if typical < 0 and not self._holds(typical) else 1

    def _holds(self, z: float) -> bool:
        return bool(self._geometry.samples[0] <= z <= self._geometry.samples[-1])

    def _cells(self, picks: Picks) -> np.ndarray:
        """Each pick's place in the flattened grid, or -1."""
        has_xy = picks.xy is not None and self._geometry.xy is not None
        if picks.lines is not None and ((cells := self._by_lines(picks.lines)) >= 0).any():
            if has_xy:
                self._check_places_agree(picks, cells)
            return cells
        if picks.xy is not None and has_xy and ((cells := self._by_xy(picks.xy)) >= 0).any():
            return cells
        raise InputError(
            f"{picks.path}: '{picks.name}' misses the survey.\n"
            f"It has {_ranges(picks.lines, picks.xy)}; the survey has {self._geometry.extent}, "
            f"{_ranges(None, self._geometry.xy)}."
        )

    def _by_lines(self, lines: np.ndarray) -> np.ndarray:
        geometry = self._geometry
        rows = np.searchsorted(geometry.inlines, lines[:, 0]).clip(max=geometry.shape[0] - 1)
        columns = np.searchsorted(geometry.crosslines, lines[:, 1]).clip(max=geometry.shape[1] - 1)
        hits = (geometry.inlines[rows] == lines[:, 0]) & (
            geometry.crosslines[columns] == lines[:, 1]
        )
        return np.where(hits, rows * geometry.shape[1] + columns, -1)

    def _by_xy(self, xy: np.ndarray) -> np.ndarray:
        """Give each trace the picks nearest to it, of those in its bin."""
        tree, located, reach = self._traces
        distances, nearest = tree.query(np.nan_to_num(xy, nan=1e30), distance_upper_bound=reach)
        cells = np.append(located, -1)[nearest]
        least = np.full(self._geometry.present.size + 1, np.inf)
        np.minimum.at(least, cells, distances)
        return np.where(distances == least[cells], cells, -1)

    def _check_places_agree(self, picks: Picks, cells: np.ndarray) -> None:
        assert picks.xy is not None
        assert self._geometry.xy is not None
        checked = np.flatnonzero(cells >= 0)[:: max(1, np.sum(cells >= 0) // CHECKED_PICKS)]
        xy = picks.xy[checked]
        apart = np.hypot(*(self._geometry.xy.reshape(-1, 2)[cells[checked]] - xy).T)
        is_elsewhere = (apart > 3 * self._traces[2]) & (self._by_xy(xy) >= 0)
        if is_elsewhere.mean() > 0.5:
            raise InputError(
                f"{picks.path}: its positions fit the survey both as line numbers and as X and Y, "
                "at different traces. Keep only the right pair of columns, and title them."
            )

    @cached_property
    def _traces(self) -> tuple["KDTree", np.ndarray, float]:
        """A tree of trace positions, their cells, and how far a bin's corner is from its trace."""
        from scipy.spatial import KDTree  # Slow to import, and few horizons need it.

        xy = self._geometry.xy
        assert xy is not None
        steps = [np.linalg.norm(np.diff(xy, axis=axis), axis=2) for axis in (0, 1)]
        sides = [np.nanmedian(step) for step in steps if np.isfinite(step).any()] or [1.0]
        located = np.flatnonzero(np.isfinite(xy[..., 0]))
        tree = KDTree(xy.reshape(-1, 2)[located], balanced_tree=False)
        return tree, located, float(np.hypot(sides[0], sides[-1]) / 2)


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
