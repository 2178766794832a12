"""From a well's own depths to the model's step, and back."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from common.classes import NO_CLASS
from common.errors import InputError
from common.wells.depths import GAP, METRES, find_gaps, nearest, step_of
from common.wells.well import Well

FINEST_STEP = 0.05  # Metres. No common tool resolves less.
SAME_STEP = 0.05  # Steps that differ by less than this share are the same.
BED_SAMPLES = 4  # In a usual bed, and in any thinner one, which smoothing would else wipe out.


@dataclass(frozen=True)
class Sampling:
    """The depth step that a model works at: in metres if `is_metric`, else as it was written."""

    step: float
    is_metric: bool

    @classmethod
    def of(cls, wells: list[Well]) -> Self:
        known = [well for well in wells if well.depth_unit_known]
        steps = [_own_step(well) for well in known or wells]
        return cls(max(median_low(steps), FINEST_STEP), bool(known))

    def grid(self, well: Well) -> "Grid":
        step = self.step_in(well)
        return Grid(well.depth, step) if well.beds is None else BedGrid(well.beds, step)

    def metres_per_unit(self, well: Well) -> float:
        """The factor that brings `well.depth` to metres; 1 if nothing tells its unit."""
        return self.step / self.step_in(well) if self.is_metric else 1

    def step_in(self, well: Well) -> float:
        """The step in the units of `well.depth`. Where a unit is unstated, the steps tell it."""
        if self.is_metric and well.depth_unit_known:
            return self.step
        own = step_of(well.depth) or self.step
        for step in self.step * METRES["ft"] ** np.array([0, 1, -1]):
            if abs(own / step - 1) < SAME_STEP and well.beds is None:
                return step
        if self.is_metric == well.depth_unit_known:
            return self.step
        unstated, remedy = ("it", "Give") if self.is_metric else ("the training logs", "Train with")
        raise InputError(
            f"{well.name}: its depth step is not that of the training logs, and {unstated} stated "
            f"no depth unit. {remedy} --data.depth_unit m or ft."
        )


class Grid:
    """Evenly spaced depths through each unbroken stretch of a well.

    Attributes:
        depth: All the stretches' depths, in the units of the well's.
        stretches: The rows of `depth` that each stretch takes.
        positions: Each depth's number of steps from the top, gaps included.
    """

    def __init__(self, well_depth: np.ndarray, step: float) -> None:
        self.well_depth = well_depth
        self.step = step
        cuts = [0, *np.flatnonzero(find_gaps(well_depth, step)) + 1, len(well_depth)]
        self._well_rows = [slice(*ends) for ends in pairwise(cuts)]
        parts = [_even(well_depth[rows], step) for rows in self._well_rows]
        self.depth = np.concatenate(parts)
        self.stretches = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, parts)]))]
        self.positions = _positions(self.depth, step)

    def curves(self, values: np.ndarray) -> np.ndarray:
        """Resample (well depth, curve) values, with NaN for missing. Finer logs are averaged."""
        is_given = ~np.isnan(values)
        weighted = np.hstack([np.where(is_given, values, 0), is_given])
        for rows in self._well_rows:
            reach = int(self.step / (step_of(self.well_depth[rows]) or self.step) / 2 + SAME_STEP)
            if reach:
                weighted[rows] = uniform_filter1d(weighted[rows], 2 * reach + 1, axis=0)
        total, weight = np.hsplit(_interpolate(self.depth, self.well_depth, weighted), 2)
        covered = is_given[nearest(self.well_depth, self.depth)]
        given, curve = np.nonzero(is_given)
        covered[nearest(self.depth, self.well_depth)[given], curve] = True
        return total / np.where(covered & (weight > 1e-6), weight, np.nan)

    def classes(self, indices: np.ndarray) -> np.ndarray:
        """Resample class indices. A lone label between the grid's depths goes to the nearest."""
        resampled = indices[nearest(self.well_depth, self.depth)]
        rows = nearest(self.depth, self.well_depth)
        is_lost = (indices != NO_CLASS) & (resampled[rows] == NO_CLASS)
        resampled[rows[is_lost]] = indices[is_lost]
        return resampled

    def back(self, values: np.ndarray) -> np.ndarray:
        """Interpolate (grid depth, column) values at the well's own depths."""
        return _interpolate(self.well_depth, self.depth, values)


class BedGrid(Grid):
    """A table of beds as a blocky log. A bed's answer is the mean of its samples' answers."""

    def __init__(self, beds: np.ndarray, step: float) -> None:
        top, base = beds.T
        self.well_depth, self.step = beds.mean(axis=1), step
        # Beds that overlap give way to each other, so that the depths ascend.
        meeting = ((base[:-1] + top[1:]) / 2).clip(self.well_depth[:-1], self.well_depth[1:])
        top = np.maximum(top, np.append(-np.inf, meeting))
        base = np.minimum(base, np.append(meeting, np.inf))
        self._counts = ((base - top) / step).round().clip(BED_SAMPLES).astype(int)
        self._bed = bed = np.repeat(np.arange(len(beds)), self._counts)
        self._starts = self._counts.cumsum() - self._counts
        share = (np.arange(len(bed)) - self._starts[bed] + 0.5) / self._counts[bed]
        self.depth = top[bed] + share * (base - top)[bed]
        cuts = self._starts[1:][top[1:] - base[:-1] > GAP * step]
        self.stretches = [slice(*ends) for ends in pairwise([0, *cuts, len(bed)])]
        self.positions = _positions(self.depth, step)

    def curves(self, values: np.ndarray) -> np.ndarray:
        return values[self._bed]

    def classes(self, indices: np.ndarray) -> np.ndarray:
        return indices[self._bed]

    def back(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts) / self._counts[:, None]


def _own_step(well: Well) -> float:
    if well.beds is None:
        return step_of(well.depth)
    return float(np.median(np.diff(well.beds))) / BED_SAMPLES


def _positions(depth: np.ndarray, step: float) -> np.ndarray:
    return np.r_[0, (np.diff(depth) / step).round().clip(1).cumsum()].astype(int)


def _even(depth: np.ndarray, step: float) -> np.ndarray:
    """Depths from top to base at about `step`. A log at that step keeps its own, unblurred."""
    steps = np.diff(depth) / step
    if not len(steps) or (abs(steps.mean() - 1) < SAME_STEP and steps.max() < 1.5):
        return depth
    return np.linspace(depth[0], depth[-1], max(1, round(steps.sum())) + 1)


def _interpolate(targets: np.ndarray, depth: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(targets, depth, column) for column in values.T])
