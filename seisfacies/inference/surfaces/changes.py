"""What has changed since the run that a fit went on from: the picks, and the horizons."""

from typing import Any, NamedTuple

import numpy as np

from seisfacies.data.lines import directions_of
from seisfacies.inference.interpretation import boundaries_on
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.picks import SAME_PICK, picks_of_parent
from seisfacies.io.survey import Line, Survey

LINES_PER_DIRECTION = 8


class Changes(NamedTuple):
    """A row for each shared horizon, and maps of its shift on some lines, in the survey's unit."""

    survey: Survey
    rows: list[dict[str, Any]]
    shifts: dict[str, np.ndarray]


def find_changes(new: Predictor, old: Predictor, survey: Survey, picks: np.ndarray) -> Changes:
    """Compare two runs on some lines of `survey`, on which the `new` one has these `picks`."""
    old_picks = picks_of_parent(survey, new.model, old.model)
    is_new, is_old = np.isfinite(picks), np.isfinite(old_picks)
    is_changed = ~np.isclose(picks, old_picks, rtol=0, atol=SAME_PICK, equal_nan=True)
    lines = _lines(survey, is_changed.any(axis=0))
    now, before = _on_lines(new, survey, lines), _on_lines(old, survey, lines)
    changes, geometry = Changes(survey, [], {}), survey.geometry
    for k, name in enumerate(now):
        if name in before and np.isfinite(shift := now[name] - before[name]).any():
            sizes = np.abs(shift[np.isfinite(shift)])
            changes.shifts[name] = shift * geometry.interval
            changes.rows.append(
                {
                    "horizon": name,
                    "picks added": int(np.sum(is_new[k] & ~is_old[k])),
                    "picks moved": int(np.sum(is_new[k] & is_old[k] & is_changed[k])),
                    "picks removed": int(np.sum(is_old[k] & ~is_new[k])),
                    "moved by over a sample": f"{np.mean(sizes > 1):.1%}",
                    "mean shift": f"{sizes.mean() * geometry.interval:.1f} {geometry.unit or ''}",
                }
            )
    return changes


def _lines(survey: Survey, is_changed: np.ndarray) -> list[Line]:
    """Evenly spread lines, and each way the one with the most changed picks."""
    lines = []
    for direction in directions_of(survey):
        counts = is_changed.sum(axis=int(direction == "inline"))
        spread = (np.arange(LINES_PER_DIRECTION) + 0.5) / LINES_PER_DIRECTION * len(counts)
        positions = {*spread.astype(int), counts.argmax()}
        lines += [Line(direction, int(position)) for position in sorted(positions)]
    return lines


def _on_lines(predictor: Predictor, survey: Survey, lines: list[Line]) -> dict[str, np.ndarray]:
    names = boundary_names(predictor.model)
    return dict(zip(names, boundaries_on(predictor, survey, lines), strict=True)) if names else {}
