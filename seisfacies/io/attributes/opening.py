"""Give surveys their attributes, which must lie on the same grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import listed
from seisfacies.io.attributes.cube import Attribute, check_each_file, describe
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.lines.cube import LineCube, segy_of
from seisfacies.io.lines.names import match_lines
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Geometry, span

MAX_ATTRIBUTES = 15
FOR_EVERY_FILE = ("vertical_unit", "axes", "resample", "record")
MIN_SHIFT = 1.5  # In map units. Programs round coordinates differently.

Opener = Callable[[Path | np.ndarray, ReadOptions], list[CubeSurvey]]


def attach_attributes(surveys: list[CubeSurvey], options: ReadOptions, open_cubes: Opener) -> None:
    """Open `options.attributes`. For a folder of lines, each is a folder with the same names."""
    sources = options.attributes or []
    if len(sources) > MAX_ATTRIBUTES:
        raise InputError(f"--data.attributes takes {MAX_ATTRIBUTES} at most, not {len(sources)}.")
    for number, source in enumerate(sources, 1):
        name = _name_of(source, surveys[0]) if isinstance(source, Path) else f"array {number}"
        opened = _open(source, name, surveys, options, open_cubes)
        attributes = [Attribute(name, *pair) for pair in zip(opened, surveys, strict=True)]
        describe(attributes, surveys)
        check_each_file(attributes)
        for survey, attribute in zip(surveys, attributes, strict=True):
            survey.attributes += (attribute,)


def _name_of(source: Path, survey: CubeSurvey) -> str:
    """A file that is called as the survey is, such as far/line7.sgy, is named by its folder."""
    path = source.resolve()
    is_namesake = (
        path.stem == survey.name and path.parent != Path(survey.cube.origin).resolve().parent
    )
    return path.parent.name if is_namesake else path.stem


def _open(
    source: Path | np.ndarray,
    name: str,
    surveys: list[CubeSurvey],
    options: ReadOptions,
    open_cubes: Opener,
) -> list[CubeSurvey]:
    origin = source if isinstance(source, Path) else f"--data.attributes, {name}"
    unread, mismatches = [], []
    for way in _ways_to_read(options, surveys[0]):
        try:
            opened = open_cubes(source, way)
        except InputError as error:
            unread.append(str(error))
            continue
        try:
            paired = zip(_paired(opened, surveys, origin), surveys, strict=True)
            return [_on_grid(*pair, options, origin) for pair in paired]
        except InputError as error:
            mismatches.append(error)
    if mismatches:
        raise mismatches[0]
    caveat = "\nThat option holds for the survey too: export both alike."
    raise InputError(unread[0] + (caveat if "--data." in unread[0] else ""))


def _ways_to_read(options: ReadOptions, survey: CubeSurvey) -> list[ReadOptions]:
    """The options describe the survey's file. Another program may have written an attribute's."""
    alike = replace(options, attributes=None, inlines=None, crosslines=None, samples=None)
    alike.vertical_unit = options.vertical_unit or survey.geometry.unit
    plain = ReadOptions(**{name: getattr(alike, name) for name in FOR_EVERY_FILE})
    ways = [replace(alike, sample_format=None), plain, alike]
    return [way for index, way in enumerate(ways) if way not in ways[:index]]


def _paired(
    opened: list[CubeSurvey], surveys: Sequence[CubeSurvey], origin: object
) -> list[CubeSurvey]:
    if len(opened) == len(surveys) == 1:
        return opened
    by_name = {each.name.casefold(): each for each in opened}
    taken = {survey.name.casefold() for survey in surveys}
    spare = [each for each in opened if each.name.casefold() not in taken]
    names = [survey.name for survey in surveys if survey.name.casefold() not in by_name]
    for name, fits in zip(names, match_lines(names, [[each.name] for each in spare]), strict=True):
        by_name |= {name.casefold(): spare[fits[0]]} if len(fits) == 1 else {}
    if lacking := [name for name in names if name.casefold() not in by_name]:
        raise InputError(
            f"{origin}: lacks {listed(lacking, 3)}. For a folder of lines, an attribute is a "
            "folder whose files are named after the lines."
        )
    return [by_name[survey.name.casefold()] for survey in surveys]


def _on_grid(
    own: CubeSurvey, survey: CubeSurvey, options: ReadOptions, origin: object
) -> CubeSurvey:
    """`own` in the survey's window of samples, or what differs between their grids."""
    ours, theirs = survey.whole.geometry, own.geometry
    origin = origin if own.name == "array" else own.cube.origin
    if ours.unit is None or theirs.unit is None:
        if theirs.shape != (shape := survey.cube.geometry.shape):
            raise InputError(
                f"{origin}: has {theirs.shape} inlines, crosslines and samples, but the survey has "
                f"{shape}. An attribute must match; check --data.axes."
            )
        own.window = *own.window[:2], survey.window[2]
        return own
    # The files are compared, as a 2D line is read on an axis that it shares with others.
    window = ReadOptions(samples=options.samples)
    stored, beside = (segy_of(each.cube) or each.cube for each in (own, survey))
    theirs, ours = (CubeSurvey("", cube, window).geometry for cube in (stored, beside))
    if difference := _difference(theirs, ours):
        raise InputError(f"{origin}: has {difference}. Export the attribute on the survey's grid.")
    if isinstance(survey.cube, LineCube):
        stored = LineCube(stored, survey.cube.geometry.samples)
    return CubeSurvey(own.name, stored, window)


def _difference(theirs: Geometry, ours: Geometry) -> str | None:
    """`inlines 1 to 9 by 2, but the survey has 1 to 9 by 1`."""
    for axis in "inlines", "crosslines", "samples":
        their, our = getattr(theirs, axis), getattr(ours, axis)
        if len(their) != len(our) or not np.allclose(their, our, rtol=0, atol=1e-3):
            unit = f" {ours.unit}" if axis == "samples" else ""
            return f"{axis} {_stepped(their)}{unit}, but the survey has {_stepped(our)}{unit}"
    if theirs.xy is None or ours.xy is None:
        return None
    shifts = np.linalg.norm(theirs.xy - ours.xy, axis=-1)
    steps = np.linalg.norm(np.diff(ours.xy, axis=int(ours.shape[1] > 1)), axis=-1)
    if np.isnan(shifts).all() or np.isnan(steps).all():
        return None
    if (shift := np.nanmedian(shifts)) > max(MIN_SHIFT, np.nanmedian(steps) / 2):
        return f"coordinates {shift:,.0f} map units from those that the survey has"
    return None


def _stepped(values: np.ndarray) -> str:
    return f"{span(values)} by {values[1] - values[0]:g}" if len(values) > 1 else f"{values[0]}"
