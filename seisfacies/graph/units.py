"""Where horizons lie among painted classes, and so which units there are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seisfacies.graph.ordering import Surface, closest

# In samples: a horizon this close to a painted boundary is that boundary.
BOUNDARY_TOLERANCE = 3
# The share of the interval between two horizons over which a unit's labels are spread.
MIN_SPREAD_OF_A_UNIT = 0.55


class PaintedTraces(NamedTuple):
    """(trace, 2) grid positions, and (trace, sample) class indices, counted from `first_sample`."""

    cells: np.ndarray
    indices: np.ndarray
    first_sample: int

    def depths(self, surface: Surface) -> tuple[np.ndarray, np.ndarray]:
        """As `Surface.nearest`, in samples of `indices`."""
        depths, distances = surface.nearest(self.cells)
        return depths - self.first_sample, distances


class Unit(NamedTuple):
    """The index of a unit's painted class and the name of its top, each where it has one."""

    painted: int | None
    top: str | None


def place_among(surface: Surface, chain: Sequence[int], painted: PaintedTraces) -> float:
    """k if the horizon is the top of class `chain[k]`, or k + 0.5 if it runs inside that class."""
    depths, distances = painted.depths(surface)
    distances[~np.isin(painted.indices, chain).any(axis=1)] = np.inf
    near = closest(distances)
    indices = painted.indices[near]
    is_above = np.arange(indices.shape[1]) < depths[near, None]
    above, below = (
        np.array([((indices == index) & side).sum(axis=1).mean() for index in chain])
        for side in (is_above, ~is_above)
    )
    straddle = np.minimum(above, below)
    if straddle.max() > BOUNDARY_TOLERANCE + 2 * surface.relief(np.median(distances[near])):
        return int(straddle.argmax()) + 0.5
    misplaced = [below[:cut].sum() + above[cut:].sum() for cut in range(len(chain) + 1)]
    return int(np.argmin(misplaced))


def interleave(chain: Sequence[int], places: dict[str, float]) -> list[Unit]:
    """The units from the top down, given each horizon's place in `chain`, also from the top down.

    Where nothing is painted above, between or below horizons, there is a unit all the same.
    """
    units = [Unit(None, None)]

    def paint(index: int) -> None:
        if units[-1].painted is None:
            units[-1] = units[-1]._replace(painted=index)
        else:
            units.append(Unit(index, None))

    for place in range(len(chain) + 1):
        units += [Unit(None, name) for name, at in places.items() if at == place]
        if place < len(chain):
            paint(chain[place])
            units += [Unit(chain[place], name) for name, at in places.items() if at == place + 0.5]
    return units


def fill_units(
    units: list[Unit], loose: Sequence[int], surfaces: dict[str, Surface], painted: PaintedTraces
) -> list[Unit]:
    """Give each unpainted unit the `loose` class that is spread through it, if there is one.

    Loose classes are points or patches that touch no other class. One that keeps to a small part
    of its unit is a body.
    """
    units, length = list(units), painted.indices.shape[1]
    for place, unit in enumerate(units):
        if unit.painted is not None:
            continue
        names = unit.top, units[place + 1].top if place + 1 < len(units) else None
        top, base = (
            painted.depths(surfaces[name])[0].clip(0, length) if name else np.array([edge])
            for name, edge in zip(names, (0, length), strict=True)
        )
        heights = (np.arange(length) - top[:, None]) / (base - top).clip(1)[:, None]
        most = 0
        for index in loose:
            own = heights[painted.indices == index]
            inside = own[(own >= 0) & (own < 1)]
            is_mostly_here = len(inside) > max(most, 0.75 * len(own))
            if is_mostly_here and np.ptp(np.quantile(inside, [0.05, 0.95])) >= MIN_SPREAD_OF_A_UNIT:
                units[place], most = unit._replace(painted=index), len(inside)
    return units
