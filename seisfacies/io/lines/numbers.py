"""The names and numbers by which picks may refer to a line and its traces."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from segyio import TraceField

from seisfacies.io.cube import CubeSurvey
from seisfacies.io.lines.crossings import trace_xy
from seisfacies.io.lines.cube import segy_of
from seisfacies.io.lines.names import stated_names
from seisfacies.io.segy.fields import field, scaled
from seisfacies.io.survey import Geometry, Survey

SHOTPOINT_BYTES = TraceField.ShotPoint, TraceField.EnergySourcePoint, TraceField.FieldRecord


@dataclass(frozen=True)
class LineNumbers:
    """A line as its picks may know it. Numbers are one for each trace, and NaN where it has none.

    Attributes:
        names: Its file's name, and then any in its text header.
        geometry: That of its whole file.
        cdps: Those of the headers or, if they have none, the geometry's own numbers.
        counts: Each trace's place in the file, from 1.
        shotpoints: Those of the first usual header field that has any.
    """

    names: list[str]
    geometry: Geometry
    cdps: np.ndarray
    counts: np.ndarray
    shotpoints: np.ndarray | None = None

    @classmethod
    def of_grid(cls, geometry: Geometry, name: str = "") -> Self:
        present = geometry.present.ravel()
        counts = np.where(present, np.cumsum(present), np.nan)
        return cls([name], geometry, _grid_numbers(geometry), counts)

    @classmethod
    def of(cls, survey: CubeSurvey) -> Self:
        geometry = survey.cube.geometry
        if not (segy := segy_of(survey.cube)):
            return cls.of_grid(geometry, survey.name)
        traces, order = segy.grid.traces.ravel(), segy.header.byte_order
        headers = segy.traces.read(traces.clip(min=0), "header")

        def numbers_at(byte: int) -> np.ndarray | None:
            values = field(headers, byte, order + "i4").astype(float)
            if byte == TraceField.ShotPoint:
                scalars = field(headers, TraceField.ShotPointScalar, order + "i2")
                values = scaled(values, scalars)
            steps = np.diff(values[traces >= 0])
            runs_one_way = steps.any() and ((steps >= 0).all() or (steps <= 0).all())
            return np.where(traces >= 0, values, np.nan) if runs_one_way else None

        cdps = numbers_at(TraceField.CDP)
        return cls(
            [survey.name, *stated_names(segy.header.text)],
            geometry,
            _grid_numbers(geometry) if cdps is None else cdps,
            np.where(traces >= 0, traces + 1, np.nan),
            next((n for byte in SHOTPOINT_BYTES if (n := numbers_at(byte)) is not None), None),
        )

    @property
    def xy(self) -> np.ndarray:
        """(trace, 2), NaN where unknown."""
        return trace_xy(self.geometry)

    @property
    def grid_numbers(self) -> np.ndarray:
        return _grid_numbers(self.geometry)


def cdps_of(line: Survey) -> np.ndarray:
    """The CDP of each trace in a line's window."""
    assert isinstance(line, CubeSurvey)
    return LineNumbers.of(line).cdps[line.window[1]]


def traces_at(numbers: np.ndarray | None, wanted: np.ndarray) -> np.ndarray:
    """The fractional positions along a line of some `wanted` numbers; NaN beyond its ends.

    A number that several traces share, as a shotpoint often is, stands for the first of them.
    """
    if numbers is None:
        return np.full(len(wanted), np.nan)
    traces = np.flatnonzero(np.isfinite(numbers))
    distinct, first = np.unique(numbers[traces], return_index=True)
    return np.interp(wanted, distinct, traces[first], left=np.nan, right=np.nan)


def _grid_numbers(geometry: Geometry) -> np.ndarray:
    along = geometry.crosslines if len(geometry.inlines) == 1 else geometry.inlines
    return np.where(geometry.present.ravel(), along, np.nan)
