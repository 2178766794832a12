"""Horizons where 2D lines cross: how far they miss each other, and what one line tells another."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from common.wording import counted, listed
from seisfacies.io.horizons.ties import WITNESS_OFFSETS, SurveyPicks, Ties
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.picks import MAX_MISTIE
from seisfacies.io.lines.crossings import MIN_CORRELATION, Crossing
from seisfacies.io.lines.numbers import cdps_of
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.survey import Survey

# In traces. Picks this near to a crossing, on both sides of it, say where the horizon is there.
MAX_GAP = 16


def with_crossing_picks(ties: Ties, line: Survey) -> SurveyPicks | None:
    """The picks on a survey. A 2D line also gets those of the lines that cross it.

    Each is moved by the shift between the two lines' seismic, so that it stays on its reflector.
    """
    own, geometry = ties.picks_on(line), line.geometry
    if not isinstance(line, LineSurvey):
        return own

    @cache
    def picks_on(other: Survey) -> np.ndarray | None:
        picks = own if other is line else ties.picks_on(other)
        return picks.positions(other.geometry)[:, 0] if picks else None

    known, positions = picks_on(line), None
    for crossing in line.crossings:
        theirs = picks_on(crossing.other)
        tie = None if theirs is None else crossing.seismic_tie()
        if theirs is None or not tie or tie.correlation < MIN_CORRELATION:
            continue
        if positions is None:
            blank = np.full((len(theirs), geometry.shape[1]), np.nan)
            known = blank if known is None else known
            positions = known.copy()
        assert known is not None
        is_open = np.isnan(known[:, _around(crossing.trace)]).all(axis=1)
        carried = [_at(row, crossing.other_trace) - tie.shift for row in theirs]
        np.copyto(positions[:, crossing.trace], carried, where=is_open & np.isfinite(carried))
    if positions is None:
        return own
    traces = np.flatnonzero(~np.isnan(positions).all(axis=0))
    numbers = np.column_stack(np.broadcast_arrays(geometry.inlines, geometry.crosslines[traces]))
    z = geometry.samples[0] + geometry.interval * positions[:, traces]
    return SurveyPicks(numbers, z, np.zeros((*z.shape, len(WITNESS_OFFSETS))))


def mistie_rows(horizons: Mapping[Survey, Mapping[str, HorizonMap]]) -> list[dict[str, Any]]:
    """A row for each horizon at each crossing. A difference is the other line's less the line's."""
    rows, cdps = [], cache(cdps_of)
    for crossing in _each_once([*horizons]):
        line, trace, other, other_trace = crossing
        geometry, tie, (x, y) = line.geometry, crossing.seismic_tie(), crossing.xy
        place = {"line": line.name, "cdp": int(cdps(line)[trace])}
        place |= {"other_line": other.name, "other_cdp": int(cdps(other)[other_trace])}
        seismic = {
            "seismic_shift": round(tie.shift * geometry.interval, 1) if tie else None,
            "correlation": round(tie.correlation, 2) if tie else None,
        }
        found = []
        for name in (name for name in horizons[line] if name in horizons[other]):
            ends = (horizons[line][name], trace), (horizons[other][name], other_trace)
            z = geometry.samples[0] + geometry.interval * np.array(
                [h.positions[0, at] for h, at in ends], float
            )
            if np.isfinite(z).all():
                is_picked = [h.is_picked[0, _around(at)].any() for h, at in ends]
                picked = ("neither", "line", "other line", "both")[is_picked[0] + 2 * is_picked[1]]
                sizes = dict(
                    zip(
                        ("z", "other_z", "mistie"),
                        np.round([*z, z[1] - z[0]], 1).tolist(),
                        strict=True,
                    )
                )
                found.append({"horizon": name, **sizes, "picked_on": picked})
        blank = dict.fromkeys(["horizon", "z", "other_z", "mistie", "picked_on"])
        where = {"x": round(float(x), 4), "y": round(float(y), 4)}
        rows += [place | where | each | seismic for each in found or [blank]]
    return rows


def misties_of_picks(opened: Sequence[Interpretation]) -> list[str]:
    """A sentence for each horizon whose picks miss each other where lines cross."""
    picks = {each.survey: each.windowed for each in opened if isinstance(each.survey, LineSurvey)}
    found: dict[str, list[tuple[float, str]]] = {}
    for line, trace, other, other_trace in _each_once([*picks]):
        for name in picks[line].keys() & picks[other].keys():  # type: ignore[index]
            ends = (picks[line][name], trace), (picks[other][name], other_trace)  # type: ignore[index]
            here, there = (_at(np.where(h.predicted, np.nan, h.positions)[0], at) for h, at in ends)
            if (size := abs(there - here)) > MAX_MISTIE + 0.01:
                size *= line.geometry.interval
                where = f"{line.name} and {other.name} by {size:.0f} {line.geometry.unit}"
                found.setdefault(name, []).append((size, where))
    return [
        f"The picks of '{name}' mistie at {counted(len(places), 'crossing')}: "
        f"{listed([where for _, where in sorted(places, reverse=True)], 3)}."
        for name, places in sorted(found.items())
    ]


def _each_once(lines: Sequence[Survey]) -> Iterator[Crossing]:
    places = {line: place for place, line in enumerate(lines)}
    for line in lines:
        crossings = line.crossings if isinstance(line, LineSurvey) else []
        yield from (each for each in crossings if places.get(each.other, -1) > places[line])


def _around(trace: int) -> slice:
    return slice(max(0, trace - MAX_GAP), trace + MAX_GAP + 1)


def _at(positions: np.ndarray, trace: int) -> float:
    """A line's pick on a trace, or between the picks beside it."""
    near = _around(trace)
    picked = near.start + np.flatnonzero(np.isfinite(positions[near]))
    if not len(picked) or np.isinf(positions[trace]):
        return np.nan
    return float(np.interp(trace, picked, positions[picked], left=np.nan, right=np.nan))
