"""What is on the screen: an inline, a crossline, a traverse or a time slice."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.survey import ALL, Geometry, Line, Survey

MAX_SECTION_SAMPLES = 25_000_000
MAX_THINNED_SAMPLES = 100_000_000


@dataclass(frozen=True, eq=False)
class Section:
    """A row of a survey's traces, by their grid positions. A traverse has no `line`."""

    survey: CubeSurvey
    rows: np.ndarray
    columns: np.ndarray
    line: Line | None = None

    def __post_init__(self) -> None:
        if (size := len(self.rows) * self.survey.geometry.shape[2]) > MAX_SECTION_SAMPLES:
            raise InputError(
                f"This line has {size:,} samples, and the viewer shows {MAX_SECTION_SAMPLES:,} at "
                "most. Open a part of it, with --data.crosslines or --data.samples."
            )

    @classmethod
    def along(cls, survey: CubeSurvey, line: Line) -> Self:
        inlines, crosslines, _ = survey.geometry.shape
        is_inline = line.direction == "inline"
        if line.position >= (inlines if is_inline else crosslines):
            raise InputError(f"No such line. The survey has {survey.geometry.extent}.")
        across = np.arange(crosslines if is_inline else inlines)
        own = np.full_like(across, line.position)
        return cls(survey, *((own, across) if is_inline else (across, own)), line)

    @classmethod
    def through(cls, survey: CubeSurvey, corners: list[tuple[int, int]]) -> Self:
        """The traverse that joins some (row, column) `corners` with straight legs."""
        points = np.clip(corners, 0, np.subtract(survey.geometry.shape[:2], 1))
        legs = [
            np.linspace(start, stop, np.abs(stop - start).max(), endpoint=False).round()
            for start, stop in pairwise(points)
        ]
        rows, columns = np.concatenate([*legs, points[-1:]]).astype(int).T
        return cls(survey, rows, columns)

    @property
    def cells(self) -> np.ndarray:
        """Each trace's place in the flattened grid of the whole file."""
        inlines, crosslines, _ = self.survey.window
        places = self.rows + inlines.start, self.columns + crosslines.start
        return np.ravel_multi_index(places, self.survey.cube.geometry.shape[:2])

    def amplitudes(self, channel: int = 0) -> np.ndarray:
        """(sample, trace), NaN where there is no data. Channels from 1 on are the attributes."""
        survey = self.survey if self.line else Traverse(self)
        return (survey, *survey.attributes)[channel].section(self.line or Line("inline", 0))


class Traverse(Survey):
    """A section as a survey of one inline, so that a network can be run along it."""

    def __init__(self, section: Section) -> None:
        survey, places = section.survey, zip(section.rows, section.columns, strict=True)
        self.name, self.polarity, self.levels = survey.name, survey.polarity, survey.levels
        grid, numbers = survey.geometry, np.arange(len(section.rows))
        present = grid.present[section.rows, section.columns][None]
        self.geometry = Geometry(np.zeros(1, int), numbers, grid.samples, grid.unit, present)
        traces = [survey.read_stored(slice(r, r + 1), slice(c, c + 1)) for r, c in places]
        self._traces = np.concatenate(traces, axis=1)
        self.is_wiggle = survey.is_wiggle
        self.attributes = tuple(Traverse(replace(section, survey=a)) for a in survey.attributes)  # type: ignore[arg-type]

    def read_stored(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        return self._traces[inlines, crosslines].copy()


class Slices:
    """A survey's time slices. Each crosses the whole file, so that is read once, and thinned."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.step = math.ceil(math.sqrt(math.prod(survey.geometry.shape) / MAX_THINNED_SAMPLES))

    def at(self, sample: int) -> np.ndarray:
        """(inline, crossline) amplitudes on every `step`-th line."""
        if sample >= len(self._cube):
            raise InputError(f"No such slice. The survey has {self._survey.geometry.extent}.")
        return self._cube[sample].astype(np.float32) * self._survey.scale

    @cached_property
    def _cube(self) -> np.ndarray:
        survey, every = self._survey, slice(None, None, self.step)
        inlines, crosslines, samples = survey.geometry.shape
        rows = range(inlines)[every]
        cube = np.empty((samples, len(rows), len(range(crosslines)[every])), np.float16)
        limit = np.finfo(np.float16).max
        for index, row in enumerate(rows):
            traces = survey.read(slice(row, row + 1), every)[0] / survey.scale
            cube[:, index] = traces.T.clip(-limit, limit)
        return cube
