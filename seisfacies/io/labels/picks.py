"""Horizon picks as labels: younger units above a pick, and older ones below, down the trace."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from seisfacies.graph.legend import Legend
from seisfacies.graph.ordering import Surface, closest
from seisfacies.io.labels.lenses import beyond_the_ends
from seisfacies.io.labels.lines import interpreted_lines, places
from seisfacies.io.sources import Horizon
from seisfacies.io.survey import Geometry, Line

ROUNDING = 1e-5  # In samples: a pick on a sample's own time stays on that sample.
# In samples. Horizons that merge are picked a little through each other, and lines never tie fully.
MAX_OVERLAP = 1
MAX_MISTIE = 2
# Picks that end this many samples from the record's edge have left it, for so many traces at most.
EDGE_SAMPLES, OFF_RECORD_TRACES = 4, 100
MIN_PICKS_TO_FOLLOW = 5
BODY_CLEARANCE = 3  # In samples.


class Picks:
    """The horizons of a survey's window, with what contradicts itself taken out.

    Args:
        horizons: Each horizon under the legend's name for it, on the grid of `geometry`.
        legend: Which classes they bound.
        geometry: The window.

    Attributes:
        own: The user's picks of each horizon, by name: NaN where there is none, and
            infinite where the horizon is absent.
        implied: The traces where a picked line shows a body or a horizon to have ended.
        warnings: What was taken out, and where.
    """

    def __init__(self, horizons: dict[str, Horizon], legend: Legend, geometry: Geometry) -> None:
        self._legend, self._geometry = legend, geometry
        self.warnings: list[str] = []
        horizons = {name: self._tied(horizon) for name, horizon in horizons.items()}
        ages = {name: age for age, name in enumerate(legend.horizons.values(), 1)}
        tops = {age: horizons[name] for name, age in ages.items() if name in horizons}
        self._uncross([*tops.values()])
        self._absent = [
            (legend.tiers[_missing_tier(age, tops)], horizon.absent)
            for age, horizon in tops.items()
            if horizon.absent.any()
        ]
        self._tops = {age: _off_the_record(h, geometry) for age, h in tops.items()}
        self._lenses: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._beyond: dict[str, np.ndarray] = {}
        self.implied = np.zeros_like(geometry.present)
        for positions in self._tops.values():
            self.implied |= np.isfinite(positions) & geometry.present
        nowhere = np.zeros_like(geometry.present)
        unpicked = Horizon("", np.full(nowhere.shape, np.nan, np.float32), nowhere, nowhere)
        for index, names in legend.lenses.items():
            if horizons.keys() & names:
                self._add_lens(index, *(horizons.get(name, unpicked) for name in names))
        self.own = {name: _own_picks(horizon) for name, horizon in horizons.items()}
        for name in self.own.keys() & self._beyond:
            self.own[name][self._beyond[name] & ~horizons[name].predicted] = np.inf

    def restrict(self, allowed: np.ndarray, line: Line) -> None:
        """Take from a line's (class, sample, trace) sets the classes that the picks rule out."""
        samples = np.arange(allowed.shape[1], dtype=np.float32)[:, None] + ROUNDING
        bounds = np.full((len(self._legend.tiers) + 1, allowed.shape[2]), np.nan, np.float32)
        for age, positions in self._tops.items():
            bounds[age] = positions[line.slices].ravel()
        # A unit lies below every pick of a younger top, and above every pick of an older one.
        starts, stops = np.fmax.accumulate(bounds), np.fmin.accumulate(bounds[::-1])[::-1][1:]
        for tier, start, stop in zip(self._legend.tiers, starts, stops, strict=False):
            allowed[tier] &= ~((samples < start) | (samples >= stop))
        for indices, absent in self._absent:
            allowed[indices] &= ~absent[line.slices].ravel()
        for index, lens in self._lenses.items():
            top, base = (positions[line.slices].ravel() for positions in lens)
            allowed[index] &= ~((samples < top) | (samples >= base))
            # Where only one of the two is picked, the sample beside it is surely the body.
            top, base = np.fmin(top, base - 1), np.fmax(base, top + 1 - ROUNDING)
            is_inside = allowed[index] & (samples >= top) & (samples < base)
            allowed[np.arange(len(allowed)) != index] &= ~is_inside
        for age in self._tops if self._legend.bodies else []:
            self._keep_bodies_off(allowed, samples - bounds[age])

    def _keep_bodies_off(self, allowed: np.ndarray, distances: np.ndarray) -> None:
        """A body is allowed on both sides of a pick, so a network would hedge with a skin of it."""
        bodies = self._legend.bodies
        may_be_unit = np.delete(allowed, bodies, axis=0).any(axis=0)
        allowed[bodies] &= ~(may_be_unit & (np.abs(distances) <= BODY_CLEARANCE))

    def _add_lens(self, index: int, top: Horizon, base: Horizon) -> None:
        self._uncross([top, base])
        self._lenses[index] = top.positions, base.positions
        beyond = beyond_the_ends(top, base, self._geometry) & self._geometry.present
        self._absent.append(([index], beyond | top.absent | base.absent))
        self._beyond |= dict.fromkeys(self._legend.lenses[index], beyond)
        self.implied |= beyond

    def _tied(self, horizon: Horizon) -> Horizon:
        """A copy without the picks where an inline and a crossline meet at different depths."""
        positions = horizon.positions.copy()
        misties, largest = _misties(positions)
        if misties.any():
            positions[misties] = np.nan
            geometry = self._geometry
            self.warnings.append(
                f"'{horizon.name}' has a mistie of up to {largest * geometry.interval:.3g} "
                f"{geometry.unit or 'samples'} where picked lines meet, so it is left out on "
                f"{places(misties, geometry)}."
            )
        return replace(horizon, positions=positions)

    def _uncross(self, horizons: list[Horizon]) -> None:
        """Unpick both of two horizons where the upper lies below the lower; either may be wrong.

        A pick that crosses a run's own point corrects it, so only that point goes.
        """
        for horizon, traces in list(self._crossings(horizons)):
            horizon.positions[traces] = np.nan
        floor = np.full(self._geometry.present.shape, np.nan, np.float32)
        for horizon in horizons:
            np.copyto(horizon.positions, floor, where=horizon.positions < floor)
            floor = np.fmax(floor, horizon.positions)

    def _crossings(self, horizons: list[Horizon]) -> Iterator[tuple[Horizon, np.ndarray]]:
        for upper, lower in combinations(horizons, 2):
            if (crossed := upper.positions > lower.positions + MAX_OVERLAP).any():
                yield upper, crossed & (upper.predicted | ~lower.predicted)
                yield lower, crossed & (lower.predicted | ~upper.predicted)
                if (both := crossed & ~upper.predicted & ~lower.predicted).any():
                    self.warnings.append(
                        f"'{upper.name}' crosses below '{lower.name}', so both are left out on "
                        f"{places(both, self._geometry)}."
                    )


def _own_picks(horizon: Horizon) -> np.ndarray:
    picks = np.where(horizon.absent, np.inf, horizon.positions)
    return np.where(horizon.predicted, np.nan, picks).astype(np.float32)


def _misties(positions: np.ndarray) -> tuple[np.ndarray, float]:
    """Where picked lines meet at different depths, and the largest difference in samples."""
    padded = np.pad(positions, 1, constant_values=np.nan)
    picked = np.isfinite(padded)
    is_meeting = (picked[:-2, 1:-1] | picked[2:, 1:-1]) & (picked[1:-1, :-2] | picked[1:-1, 2:])
    # In a gridded horizon, or beside a line, a step between neighbours is a fault or a dip.
    is_meeting &= ~(picked[:-2, :-2] | picked[:-2, 2:] | picked[2:, :-2] | picked[2:, 2:])
    rows, columns = np.add(np.nonzero(is_meeting), 1)
    down, along = padded[[rows - 1, rows + 1], columns], padded[rows, [columns - 1, columns + 1]]
    gaps = np.maximum(
        np.fmin.reduce(down) - np.fmax.reduce(along), np.fmin.reduce(along) - np.fmax.reduce(down)
    )
    is_meeting[is_meeting] = gaps > MAX_MISTIE
    return is_meeting, float(gaps.max(initial=0))


def _missing_tier(age: int, tops: dict[int, Horizon]) -> int:
    """Which tier is missing where the top of tier `age` is absent.

    It is that tier, unless the picks nearest to the gap have run up against the horizon above.
    Then that horizon has cut the tier between them away, as an unconformity does.
    """
    own, gap = Surface(tops[age].positions), Surface(np.where(tops[age].absent, 0.0, np.nan))
    if age - 1 not in tops or not len(own.cells) or np.isnan(tops[age - 1].positions).all():
        return age
    edge = closest(gap.nearest(own.cells)[1])
    above = own.depths - Surface(tops[age - 1].positions).nearest(own.cells)[0]
    return age - 1 if np.median(above[edge]) < 0.25 * np.median(above) else age


def _off_the_record(horizon: Horizon, geometry: Geometry) -> np.ndarray:
    """The picks, carried on past where a picked line's run out at the record's top or bottom."""
    positions, last = horizon.positions, len(geometry.samples) - 1
    is_at_edge = (positions <= EDGE_SAMPLES) | (positions >= last - EDGE_SAMPLES)
    if not is_at_edge.any() or last < 10 * EDGE_SAMPLES:
        return positions
    carried = positions.copy()
    for line in interpreted_lines(np.isfinite(positions), geometry):
        depths = positions[line.slices].ravel()
        picked, traces = np.flatnonzero(np.isfinite(depths)), np.arange(len(depths))
        if len(picked) >= MIN_PICKS_TO_FOLLOW:
            nearest = picked[np.searchsorted((picked[1:] + picked[:-1]) / 2, traces)]
            is_off = is_at_edge[line.slices].ravel()[nearest]
            is_off &= np.abs(traces - nearest) <= OFF_RECORD_TRACES
            view = carried[line.slices]
            edges = np.where(depths[nearest] < last / 2, 0, last + 1).reshape(view.shape)
            np.copyto(view, edges, where=is_off.reshape(view.shape) & np.isnan(view))
    return np.where(horizon.absent, np.nan, carried)
