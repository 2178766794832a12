"""What has changed since the run that a fit went on from: the picks, and the horizons."""

from typing import Any, NamedTuple

import numpy as np

from seisfacies.data.lines import directions_of
from seisfacies.inference.interpretation import boundaries_on
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.picks import SAME_PICK, PickMaps, picks_of_parent
from seisfacies.io.survey import Line, Survey

LINES_PER_DIRECTION = 8


class Changes(NamedTuple):
    """A row for each shared horizon, and maps of its shift on some lines, in the survey's unit."""

    survey: Survey
    rows: list[dict[str, Any]]
    shifts: dict[str, np.ndarray]


def find_changes(new: Predictor, old: Predictor, picks: PickMaps) -> Changes:
    """Compare two runs on some lines. The `new` one has these `picks`.

    Of several surveys, the maps are those of the one with the most changed picks.
    """
    earlier = {survey: picks_of_parent(survey, new.model, old.model) for survey in picks}
    changed = {
        survey: ~np.isclose(each, earlier[survey], rtol=0, atol=SAME_PICK, equal_nan=True)
        for survey, each in picks.items()
    }
    surveys = sorted(picks, key=lambda survey: -changed[survey].sum())[:LINES_PER_DIRECTION]
    shifts = [_shifts(new, old, survey, changed[survey].any(axis=0)) for survey in surveys]
    now, before, is_changed = (
        np.hstack([maps.reshape(len(maps), -1) for maps in each.values()])
        for each in (picks, earlier, changed)
    )
    is_new, is_old, geometry, rows = np.isfinite(now), np.isfinite(before), surveys[0].geometry, []
    for k, name in enumerate(boundary_names(new.model)):
        sizes = np.abs(
            np.concatenate([[], *(each[name].ravel() for each in shifts if name in each)])
        )
        if len(sizes := sizes[np.isfinite(sizes)]):
            rows.append(
                {
                    "horizon": name,
                    "picks added": int(np.sum(is_new[k] & ~is_old[k])),
                    "picks moved": int(np.sum(is_new[k] & is_old[k] & is_changed[k])),
                    "picks removed": int(np.sum(is_old[k] & ~is_new[k])),
                    "moved by over a sample": f"{np.mean(sizes > geometry.interval):.1%}",
                    "mean shift": f"{sizes.mean():.1f} {geometry.unit or ''}",
                }
            )
    return Changes(surveys[0], rows, shifts[0])


def _shifts(
    new: Predictor, old: Predictor, survey: Survey, is_changed: np.ndarray
) -> dict[str, np.ndarray]:
    lines = _lines(survey, is_changed)
    now, before = _on_lines(new, survey, lines), _on_lines(old, survey, lines)
    shifts = {name: now[name] - before[name] for name in now if name in before}
    return {
        name: each * survey.geometry.interval
        for name, each in shifts.items()
        if np.isfinite(each).any()
    }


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
