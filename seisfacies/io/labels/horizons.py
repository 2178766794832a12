"""Labels made from horizons: the units above, between and below them."""

import logging
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.base import UNLABELLED, Labels, interpreted_lines
from seisfacies.io.sources import LabelSources
from seisfacies.io.survey import Geometry, Line, digest

log = logging.getLogger(__name__)

ROUNDING = 1e-6  # In samples: a pick on a sample's own time stays on that sample.


@dataclass(frozen=True)
class Horizon:
    """A horizon on the whole grid.

    Attributes:
        first: (inline, crossline), the first sample at or below the pick; NaN where unpicked.
    """

    name: str
    first: np.ndarray


class HorizonLabels(Labels):
    """Class 0 lies above the first horizon, and class k below the kth.

    Args:
        names: The horizons, from the top.
        firsts: (horizon, inline, crossline), as `Horizon.first`, counted from the window's top.
        known: The samples that the horizons speak for.
        geometry: The survey's.
    """

    def __init__(
        self, names: list[str], firsts: np.ndarray, known: range, geometry: Geometry
    ) -> None:
        self._firsts = firsts
        self._known = known
        self._length = len(geometry.samples)
        self.tops = dict(enumerate(names, 1))
        self.coverage = np.zeros_like(geometry.present)
        occurs = np.zeros(len(names) + 1, bool)
        for inline in range(geometry.shape[0]):
            starts, stops = self._units(Line("inline", inline))
            self.coverage[inline] = (starts < stops).any(axis=0)
            occurs |= (starts < stops).any(axis=1)
        between = (f"{upper} to {lower}" for upper, lower in pairwise(names))
        units = [f"Above {names[0]}", *between, f"Below {names[-1]}"]
        self.classes = {int(value): units[value] for value in np.flatnonzero(occurs)}
        self.lines = interpreted_lines(self.coverage, geometry)
        self.fingerprint = digest(np.nan_to_num(firsts, nan=0.5), np.array(known))

    def section(self, line: Line) -> np.ndarray:
        starts, stops = self._units(line)
        samples = np.arange(self._length)[:, None]
        section = np.full((self._length, starts.shape[1]), UNLABELLED, np.int32)
        for value, (start, stop) in enumerate(zip(starts, stops, strict=True)):
            section[(start <= samples) & (samples < stop)] = value
        return section

    def _units(self, line: Line) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's first and past-the-last sample, as (unit, trace).

        A unit needs both of its own horizons, and lies below every pick that should be above it
        and above every pick that should be below. That leaves out the samples where picks cross.
        """
        picks = self._firsts[:, *line.slices].reshape(len(self._firsts), -1)
        ends = (self._known.start, self._known.stop)
        bounds = np.pad(picks.clip(*ends), ((1, 1), (0, 0)), constant_values=(ends, (0, 0)))
        starts = np.fmax.accumulate(bounds)[:-1]
        stops = np.fmin.accumulate(bounds[::-1])[::-1][1:]
        starts[np.isnan(bounds[:-1] + bounds[1:])] = np.nan
        return starts, stops


def open_horizons(sources: LabelSources, survey: CubeSurvey) -> Labels:
    """The horizons' order comes from the whole survey, so every crop shares it."""
    horizons = [
        Horizon(each.name, np.ceil(each.positions - ROUNDING).astype(np.float32))
        for each in sources.horizons
        if np.isfinite(each.positions).any()
    ]
    if not horizons:
        raise InputError(f"{sources.origin}: no horizon has a pick on the survey.")
    horizons = _by_overlap(sorted(horizons, key=lambda horizon: np.nanmedian(horizon.first)))
    inlines, crosslines, samples = survey.window
    firsts = np.stack([horizon.first[inlines, crosslines] for horizon in horizons]) - samples.start
    if crossed := np.sum((firsts < np.fmax.accumulate(firsts)).any(axis=0)):
        log.warning(
            "%s: horizons cross on %d traces. The samples between them there stay unlabelled.",
            *(sources.origin, crossed),
        )
    known = range(len(survey.geometry.samples))
    return HorizonLabels([horizon.name for horizon in horizons], firsts, known, survey.geometry)


def _by_overlap(horizons: list[Horizon]) -> list[Horizon]:
    """Order horizons by the traces that they share. Those that share none keep their order."""
    deeper = np.array([[np.sum(a.first > b.first) for b in horizons] for a in horizons])
    is_below = deeper > deeper.T
    order, waiting = [], list(range(len(horizons)))
    while waiting:
        order.append(waiting.pop(int(np.argmin(is_below[np.ix_(waiting, waiting)].sum(axis=1)))))
    return [horizons[index] for index in order]
