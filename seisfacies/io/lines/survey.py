"""A folder of SEG-Y lines, as one survey for each line."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import Cube, CubeSurvey
from seisfacies.io.lines.crossings import Crossing, find_crossings
from seisfacies.io.lines.cube import on_one_axis, segy_of
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.cube import SegyCube
from seisfacies.io.survey import ALL, Survey

# How often a trace crosses its median: seldom in velocities, and at least this often in seismic.
MAX_SLOW_SWINGS, MIN_SEISMIC_SWINGS = 3, 15


class LineSurvey(CubeSurvey):
    """One line of a 2D survey: a grid of one inline, on the vertical axis of all its `lines`."""

    def __init__(
        self, name: str, cube: Cube, options: ReadOptions, lines: list["LineSurvey"]
    ) -> None:
        super().__init__(name, cube, options)
        self.lines = lines

    @property
    def crossings(self) -> list[Crossing]:
        """Where other lines cross it. It is the `line` of each."""
        return self.lines[0]._crossings.get(self, [])

    @cached_property
    def _crossings(self) -> dict[object, list[Crossing]]:
        found: dict[object, list[Crossing]] = {}
        for crossing in find_crossings(self.lines):
            for each in crossing, crossing.reversed():
                found.setdefault(each.line, []).append(each)
        return found


def lines_with(survey: Survey) -> Sequence[Survey]:
    """All the lines of the 2D survey that `survey` is one of, or else itself alone."""
    return survey.lines if isinstance(survey, LineSurvey) else [survey]


def with_other_lines(surveys: Sequence[Survey]) -> list[Survey]:
    """`surveys`, and the rest of any 2D survey that they are lines of."""
    folders = {lines_with(survey)[0]: lines_with(survey) for survey in surveys}
    return [line for lines in folders.values() for line in lines]


def each_crossing(lines: Sequence[Survey]) -> Iterator[Crossing]:
    """The crossings of some lines with each other, once each."""
    places = {line: place for place, line in enumerate(lines)}
    for line in lines:
        crossings = line.crossings if isinstance(line, LineSurvey) else []
        yield from (each for each in crossings if places.get(each.other, -1) > places[line])


def open_lines(paths: Sequence[Path], options: ReadOptions) -> list[LineSurvey]:
    cubes = [SegyCube(path, options) for path in paths]
    for cube in cubes:
        if cube.geometry.is_3d:
            raise InputError(
                f"{cube.origin}: is a 3D survey, and a folder is read as 2D lines. Name the file "
                "itself, or move it out of the folder."
            )
        if cube.geometry.unit is None:
            raise InputError(
                f"{cube.origin}: states no sample interval. Give --data.sample_interval."
            )
        if cube.geometry.unit != cubes[0].geometry.unit:
            raise InputError(
                f"{cube.origin}: is in {cube.geometry.unit}, but {paths[0].name} is in "
                f"{cubes[0].geometry.unit}. Move it out, or give --data.vertical_unit for all."
            )
        cube.lay_along_one_inline()
    lines: list[LineSurvey] = []
    for path, each in zip(paths, on_one_axis(cubes, options), strict=True):
        lines.append(LineSurvey(path.stem, each, options, lines))
    return lines


def refuse_velocities(surveys: Sequence[Survey]) -> None:
    """A line's velocities are often kept beside it, and would pass for one more line."""
    cubes, swings = [segy_of(s.cube) or s.cube for s in surveys if isinstance(s, LineSurvey)], []
    for cube in cubes:
        traces = cube.values(ALL, slice(None, None, -(-cube.geometry.shape[1] // 16)), ALL)[0]
        traces = traces[np.ptp(traces, axis=1) > 0]
        is_high = traces > np.median(traces, axis=1, keepdims=True)
        swings.append(np.diff(is_high).sum(axis=1).max() if len(traces) else np.inf)
    if min(swings, default=np.inf) <= MAX_SLOW_SWINGS and any(
        MIN_SEISMIC_SWINGS <= n < np.inf for n in swings
    ):
        raise InputError(
            f"{cubes[np.argmin(swings)].origin}: has no reflections, so it looks like velocities "
            "or facies. Move it out of the folder of lines."
        )
