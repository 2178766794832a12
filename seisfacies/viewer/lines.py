"""A 2D survey as the page draws it: its base map, and the picks where lines cross."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.reports.arrays import packed
from seisfacies.io.lines.crossings import trace_xy
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.viewer.overlays import Overlays

MAX_POINTS = 60  # Of one line on the map.


def mapped_lines(overlays: Sequence[Overlays], horizon: str) -> list[dict[str, Any]]:
    """Some points along each line, with the horizon's picks in the stretch that each begins."""
    mapped = []
    for each in overlays:
        xy, picks = trace_xy(each.survey.geometry), each.horizon_map(horizon).ravel()
        traces = np.flatnonzero(np.isfinite(xy[:, 0]))
        starts = np.union1d(traces[:: len(traces) // MAX_POINTS + 1], traces[-1:])
        picks = np.fmax.reduceat(np.where(np.isinf(picks), np.nan, picks), starts)
        mapped.append({"xy": packed(xy[starts], "float64"), "picks": packed(picks)})
    return mapped


def crossings_of(own: Overlays, overlays: Sequence[Overlays]) -> list[dict[str, Any]]:
    """Where other lines cross this one, with their picks there."""
    if not isinstance(own.survey, LineSurvey):
        return []
    by_line: dict[object, Overlays] = {each.survey: each for each in overlays}
    found = []
    for _, trace, line, other_trace in own.survey.crossings:
        other = by_line[line]
        at = {name: other.horizon_map(name)[0, other_trace] for name in other.picks.horizons}
        picks = [[name, float(sample)] for name, sample in at.items() if np.isfinite(sample)]
        found.append({"line": line.name, "trace": int(trace), "picks": picks})
    return found
