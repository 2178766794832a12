"""Labels made from horizons: the units above, between and below them."""

import logging
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.horizons.files import Picks, UnitTop, read_horizons
from seisfacies.io.horizons.maps import Gridder
from seisfacies.io.labels.base import MAX_CLASSES, UNLABELLED, Labels, interpreted_lines
from seisfacies.io.survey import Geometry, Line, digest, span

log = logging.getLogger(__name__)

ROUNDING = 1e-6  # In samples: a pick on a sample's own time stays on that sample.


@dataclass(frozen=True)
class Horizon:
    """A horizon on the whole grid.

    Attributes:
        first: (inline, crossline), the first sample at or below the pick; NaN where unpicked.
        top: What its file says of the set it belongs to, if it still has all its points.
    """

    name: str
    first: np.ndarray
    top: UnitTop | None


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


def open_horizons(paths: list[Path], survey: CubeSurvey, origin: Path) -> Labels:
    """Read horizon files. Their order comes from the whole survey, so every crop shares it."""
    whole = survey.cube.geometry
    horizons = _read(paths, whole, origin)
    tops = [horizon.top for horizon in horizons if horizon.top]
    ranks = sorted((top.rank, top.set_size) for top in tops)
    is_whole_set = ranks == [(rank + 1, len(horizons)) for rank in range(len(horizons))]
    if is_whole_set:
        horizons.sort(key=lambda horizon: horizon.top or ())
    else:
        horizons = [horizon for horizon in horizons if np.isfinite(horizon.first).any()]
        horizons.sort(key=lambda horizon: np.nanmedian(horizon.first))
    horizons = _by_overlap(horizons)

    inlines, crosslines, samples = survey.window
    firsts = np.stack([horizon.first[inlines, crosslines] for horizon in horizons]) - samples.start
    firsts[:, ~survey.geometry.present] = np.nan
    if crossed := np.sum((firsts < np.fmax.accumulate(firsts)).any(axis=0)):
        log.warning(
            "%s: horizons cross on %d traces. The samples between them there stay unlabelled.",
            *(origin, crossed),
        )
    known = range(len(survey.geometry.samples))
    if is_whole_set:
        _pinch_out(firsts, [bool(h.top and h.top.outcrops) for h in horizons])
        start, end = max(top.start for top in tops), min(top.end for top in tops)
        axis = survey.geometry.samples
        known = range(axis.searchsorted(start), axis.searchsorted(end, "right"))
    return HorizonLabels([horizon.name for horizon in horizons], firsts, known, survey.geometry)


def _read(paths: list[Path], geometry: Geometry, origin: Path) -> list[Horizon]:
    """Picks of one name are one horizon, whichever files they are in."""
    by_name: dict[str, list[Picks]] = {}
    for path in paths:
        for picks in read_horizons(path, in_depth=geometry.unit in ("m", "ft")):
            by_name.setdefault(picks.name, []).append(picks)
        if len(by_name) >= MAX_CLASSES:
            raise InputError(f"{origin}: holds over {MAX_CLASSES - 1} horizons. Give fewer.")
    gridder, horizons = Gridder(geometry), []
    for name, files in by_name.items():
        name = next((picks.title for picks in files if picks.title), name)
        top = next((picks.top for picks in files if picks.top), None)
        positions, disagreeing = gridder.grid(files)
        if disagreeing:
            log.warning(
                "%s: '%s' has picks that disagree on %d traces, which count as unpicked.",
                *(origin, name, disagreeing),
            )
        if disagreeing or (top and any(len(picks.z) != top.points for picks in files)):
            top = None
        if top or np.isfinite(positions).any():
            horizons.append(Horizon(name, np.ceil(positions - ROUNDING).astype(np.float32), top))
    if not any(((h.first >= 0) & (h.first < len(geometry.samples))).any() for h in horizons):
        z = np.concatenate([picks.z for files in by_name.values() for picks in files])
        raise InputError(
            f"{origin}: the picks ({f'Z {span(z)}' if len(z) else 'none'}) miss the survey "
            f"({geometry.extent}). Check their unit."
        )
    return horizons


def _by_overlap(horizons: list[Horizon]) -> list[Horizon]:
    """Order horizons by the traces that they share. Those that share none keep their order."""
    deeper = np.array([[np.sum(a.first > b.first) for b in horizons] for a in horizons])
    is_below = deeper > deeper.T
    order, waiting = [], list(range(len(horizons)))
    while waiting:
        order.append(waiting.pop(int(np.argmin(is_below[np.ix_(waiting, waiting)].sum(axis=1)))))
    return [horizons[index] for index in order]


def _pinch_out(firsts: np.ndarray, outcrops: list[bool]) -> None:
    """Give each absent unit no thickness, and leave unpicked what may be something else.

    A trace with no pick at all may never have been predicted. Above a trace's first pick, a
    unit that outcrops somewhere may be doing so here.
    """
    is_under_pick = np.logical_or.accumulate(~np.isnan(firsts))
    below = np.where(is_under_pick[-1], np.inf, np.nan)
    for index in reversed(range(len(firsts))):
        is_absent = np.isnan(firsts[index]) & (is_under_pick[index] | (not outcrops[index]))
        np.copyto(firsts[index], below, where=is_absent)
        below = firsts[index]
