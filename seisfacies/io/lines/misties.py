"""Horizons where 2D lines cross: how far they miss each other, and what one line tells another."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from common.wording import counted, listed
from seisfacies.io.horizons.ties import WITNESS_OFFSETS, SurveyPicks, Ties
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.picks import MAX_MISTIE
from seisfacies.io.lines.crossings import MIN_CORRELATION, Crossing
from seisfacies.io.lines.numbers import cdps_of
from seisfacies.io.lines.survey import LineSurvey, each_crossing
from seisfacies.io.sources import Horizon
from seisfacies.io.survey import Survey

# In traces. Picks this near to a crossing, on both sides of it, say where the horizon is there.
MAX_GAP = 16
HORIZON_COLUMNS = "horizon", "z", "other_z", "mistie", "picked_on"


def with_crossing_picks(ties: Ties, line: Survey) -> SurveyPicks | None:
    """The picks on a survey. A 2D line also gets those of the lines that cross it.

    Each is moved by the shift between the two lines' seismic, so that it stays on its reflector.
    """
    own, geometry = ties.picks_on(line), line.geometry
    crossings = line.crossings if isinstance(line, LineSurvey) else []
    carried = [(c.trace, found) for c in crossings if (found := _carried(ties, c)) is not None]
    if not carried:
        return own
    blank = np.full((len(carried[0][1]), geometry.shape[1]), np.nan)
    positions = (known := own.positions(geometry)[:, 0] if own else blank).copy()
    for trace, found in carried:
        is_open = np.isnan(known[:, _around(trace)]).all(axis=1)
        np.copyto(positions[:, trace], found, where=is_open & np.isfinite(found))
    traces = np.flatnonzero(~np.isnan(positions).all(axis=0))
    numbers = np.column_stack(np.broadcast_arrays(geometry.inlines, geometry.crosslines[traces]))
    z = geometry.samples[0] + geometry.interval * positions[:, traces]
    return SurveyPicks(numbers, z, np.zeros((*z.shape, len(WITNESS_OFFSETS))))


def mistie_rows(horizons: Mapping[Survey, Mapping[str, HorizonMap]]) -> list[dict[str, Any]]:
    """A row for each horizon at each crossing. A difference is the other line's less the line's."""
    rows, cdps = [], cache(cdps_of)
    for crossing in each_crossing([*horizons]):
        line, trace, other, other_trace = crossing
        tie, (x, y) = crossing.seismic_tie(), crossing.xy.round(4).tolist()
        place = {"line": line.project_name, "cdp": int(cdps(line)[trace])}
        place |= {"other_line": other.project_name, "other_cdp": int(cdps(other)[other_trace])}
        seismic = {
            "seismic_shift": round(tie.shift * line.geometry.interval, 1) if tie else None,
            "correlation": round(tie.correlation, 2) if tie else None,
        }
        found = [*_horizons_at(crossing, horizons[line], horizons[other])]
        found = found or [dict.fromkeys(HORIZON_COLUMNS)]
        rows += [place | {"x": x, "y": y} | each | seismic for each in found]
    return rows


def misties_of_picks(opened: Sequence[Interpretation]) -> list[str]:
    """A sentence for each horizon whose picks miss each other where lines cross."""
    picks: dict[Survey, dict[str, Horizon]]
    picks = {each.survey: each.windowed for each in opened if isinstance(each.survey, LineSurvey)}
    found: dict[str, list[tuple[float, str]]] = {}
    for line, trace, other, other_trace in each_crossing([*picks]):
        for name in picks[line].keys() & picks[other].keys():
            ends = (picks[line][name], trace), (picks[other][name], other_trace)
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


def _carried(ties: Ties, crossing: Crossing) -> np.ndarray | None:
    """Each horizon's position on the line, by the other line's picks."""
    theirs = _picks_along(ties, crossing.other, crossing.other.polarity)
    if theirs is None or not (tie := crossing.seismic_tie()) or tie.correlation < MIN_CORRELATION:
        return None
    return np.array([_at(row, crossing.other_trace) - tie.shift for row in theirs])


@lru_cache(maxsize=1024)
def _picks_along(ties: Ties, line: Survey, polarity: object) -> np.ndarray | None:
    """(horizon, trace) positions. Whether they belong to the line depends on its `polarity`."""
    picks = ties.picks_on(line)
    return picks.positions(line.geometry)[:, 0] if picks else None


def _horizons_at(
    crossing: Crossing, ours: Mapping[str, HorizonMap], theirs: Mapping[str, HorizonMap]
) -> Iterator[dict[str, Any]]:
    geometry = crossing.line.geometry
    for name in (name for name in ours if name in theirs):
        ends = (ours[name], crossing.trace), (theirs[name], crossing.other_trace)
        positions = np.array([horizon.positions[0, at] for horizon, at in ends], float)
        if np.isfinite(z := geometry.samples[0] + geometry.interval * positions).all():
            here, there = (horizon.is_picked[0, _around(at)].any() for horizon, at in ends)
            picked = ("neither", "line", "other line", "both")[here + 2 * there]
            cells = name, *np.round([*z, z[1] - z[0]], 1).tolist(), picked
            yield dict(zip(HORIZON_COLUMNS, cells, strict=True))


def _around(trace: int) -> slice:
    return slice(max(0, trace - MAX_GAP), trace + MAX_GAP + 1)


def _at(positions: np.ndarray, trace: int) -> float:
    """A line's pick on a trace, or between the picks beside it."""
    near = _around(trace)
    picked = near.start + np.flatnonzero(np.isfinite(positions[near]))
    if not len(picked) or np.isinf(positions[trace]):
        return np.nan
    return float(np.interp(trace, picked, positions[picked], left=np.nan, right=np.nan))
