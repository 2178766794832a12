"""The maps of all the lines of a 2D survey, gathered."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from seisfacies.inference.maps import Maps
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.lines.misties import mistie_rows
from seisfacies.io.lines.names import project_names
from seisfacies.io.lines.numbers import LineNumbers
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.survey import Survey
from seisfacies.trained import FaciesModel


class LineMaps(NamedTuple):
    """By line: its horizons, thicknesses and mean confidence. Then the rows of two tables."""

    horizons: dict[Survey, dict[str, HorizonMap]]
    thickness: dict[Survey, dict[str, np.ndarray]]
    confidence: dict[Survey, float]
    misties: list[dict[str, Any]]
    bodies: list[dict[str, Any]]

    @classmethod
    def of(cls, lines: Sequence[Maps]) -> Self:
        horizons = {maps.survey: _horizons(maps) for maps in lines}
        return cls(
            horizons,
            {maps.survey: maps.thickness() for maps in lines},
            {maps.survey: float(maps.confidence.nanmean()) for maps in lines},
            mistie_rows(horizons),
            [{"line": maps.survey.project_name} | row for maps in lines for row in maps.volumes()],
        )


def name_as_picked(model: FaciesModel, surveys: Sequence[Survey]) -> None:
    """Give 2D lines the names that the run's picks use, if those were made on this survey."""
    lines = [survey for survey in surveys if isinstance(survey, LineSurvey)]
    if any(line.name in model.line_names and model.picks_on(line) for line in lines):
        files = [LineNumbers.of(line).names for line in lines]
        for line, name in zip(lines, project_names(files, model.line_names), strict=True):
            line.project_name = name


def _horizons(maps: Maps) -> dict[str, HorizonMap]:
    """A pick that was carried over from a crossing line is not the user's own."""
    own, geometry = maps.model.picks_on(maps.survey), maps.survey.geometry
    rows = (
        dict(zip(boundary_names(maps.model), own.positions(geometry), strict=True)) if own else {}
    )
    return {
        name: each._replace(is_picked=each.is_picked & np.isfinite(rows.get(name, np.nan)))
        for name, each in maps.horizons().items()
    }
