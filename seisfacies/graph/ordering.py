"""The order of horizons, from picks that need not share a trace."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

import numpy as np

from common.errors import InputError
from seisfacies.graph.legend import transitive

if TYPE_CHECKING:
    from scipy.spatial import KDTree

COMPARED_PICKS = 5000
RELIEF_PICKS = 300
# In samples a trace. Picks along the strike are flat, and say nothing of the dip.
MIN_DIP = 0.05
UNKNOWN_DIP = 0.5


class Surface:
    """A horizon's picks, and what they say of the traces around them.

    Args:
        positions: (inline, crossline) fractional samples, NaN where it is not picked.

    Attributes:
        cells: (pick, 2) grid positions of a few thousand picks, evenly spread.
    """

    def __init__(self, positions: np.ndarray) -> None:
        self.positions = positions
        self.cells = _thinned(np.argwhere(np.isfinite(positions)), COMPARED_PICKS)
        self.depths = positions[*self.cells.T]

    def nearest(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The depth of the pick nearest to each of `cells`, and its distance in traces."""
        depths, distances = self.positions[*cells.T], np.zeros(len(cells))
        if (away := np.isnan(depths)).any():
            distances[away], found = self._tree.query(cells[away])
            depths[away] = self.depths[found]
        return depths, distances

    def relief(self, distance: float) -> float:
        """By how many samples the horizon may well rise or fall over `distance` traces."""
        cells, depths = _thinned(self.cells, RELIEF_PICKS), _thinned(self.depths, RELIEF_PICKS)
        a, b = np.triu_indices(len(cells), 1)
        if not distance or not len(a):
            return UNKNOWN_DIP * distance
        lags = np.hypot(*(cells[a] - cells[b]).T)
        likeness = np.abs(np.log(lags / distance))
        alike = likeness <= likeness.min() + 0.4
        dips = np.abs(depths[a] - depths[b])[alike] / lags[alike]
        return max(MIN_DIP, float(np.quantile(dips, 0.75))) * distance

    @cached_property
    def _tree(self) -> "KDTree":
        from scipy.spatial import KDTree  # Slow to import, and gridded horizons do not need it.

        return KDTree(self.cells)


def closest(distances: np.ndarray) -> np.ndarray:
    """Which of `distances` are about as short as the shortest."""
    return distances <= 1.25 * distances.min() + 3


def order_horizons(
    surfaces: dict[str, Surface], stated: Sequence[str], origin: object, drilled: Sequence[str] = ()
) -> list[str]:
    """The names from the top down. `stated` are some or all of them, in an order that stands.

    So does that of those `drilled` by wells, unless it is against the stated one.
    """
    names = list(surfaces)
    above = np.zeros((len(names),) * 2, bool)
    for upper, lower in *pairwise(stated), *pairwise(drilled):
        if not above[names.index(lower), names.index(upper)]:
            above[names.index(upper), names.index(lower)] = True
            above = transitive(above)
    findings = [
        (*_compare(surfaces[names[a]], surfaces[names[b]]), a, b)
        for a, b in combinations(range(len(names)), 2)
        if not (above[a, b] or above[b, a])
    ]
    for _, sign, a, b in sorted(findings):  # Picks that lie close together have the first word.
        if sign and not (above[a, b] or above[b, a]):
            above[(a, b)[::sign]] = True
            above = transitive(above)
    for a, b in combinations(range(len(names)), 2):
        if not (above[a, b] or above[b, a]):
            raise InputError(
                f"{origin}: the picks do not settle whether '{names[a]}' lies above or below "
                f"'{names[b]}'.\nPick both on one line, or give them from the top down, as "
                f'--data.horizon_order "[{names[a]},{names[b]}]" or the reverse.'
            )
    return [names[index] for index in np.argsort(above.sum(axis=0))]


def _compare(a: Surface, b: Surface) -> tuple[float, int]:
    """How close their picks come; and 1 if `a` lies above `b`, -1 if below, 0 if unsettled."""
    (b_at_a, from_a), (a_at_b, from_b) = b.nearest(a.cells), a.nearest(b.cells)
    gaps = np.concatenate([b_at_a - a.depths, b.depths - a_at_b])
    distances = np.concatenate([from_a, from_b])
    if (shared := gaps[(distances == 0) & (np.abs(gaps) > 0.01)]).size:
        gaps, doubt = shared, 0.0
    else:
        near = closest(distances)
        distance = float(np.median(distances[near]))
        # Either horizon may be carried to the other's picks, so the flatter one decides.
        gaps, doubt = gaps[near], min(a.relief(distance), b.relief(distance))
    shares = np.mean(gaps > doubt), np.mean(gaps < -doubt)
    return float(distances.min()), int(shares[0] > 0.55) - int(shares[1] > 0.55)


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: max(1, -(-len(values) // most))]
