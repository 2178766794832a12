"""Open a survey and its labels, whatever their formats."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import counted
from seisfacies.io.arrays import ArrayCube, NpyCube, TiffCube, open_npz
from seisfacies.io.attributes.opening import attach_attributes
from seisfacies.io.cube import Cube, CubeSurvey
from seisfacies.io.horizons.reading import read_picks
from seisfacies.io.horizons.spellings import join_spellings
from seisfacies.io.images import ImageCube
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.files import (
    CUBES,
    IMAGES,
    OF_A_SECTION,
    SEGYS,
    TIFFS,
    files_in,
    left_out,
    names_of,
    why_left_out,
)
from seisfacies.io.labels.opening import Labelled, open_labels
from seisfacies.io.labels.painted.pictures import MaskFiles
from seisfacies.io.labels.pairing import own_labels, pair_with_labels
from seisfacies.io.lines.cube import on_axis_of, on_one_axis
from seisfacies.io.lines.misties import misties_of_picks
from seisfacies.io.lines.numbers import LineNumbers
from seisfacies.io.lines.survey import LineSurvey, open_lines, refuse_velocities
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.cube import SegyCube
from seisfacies.io.sources import LabelSources
from seisfacies.io.survey import Survey
from seisfacies.io.wells.labels.sources import add_wells
from seisfacies.io.wells.tables.markers import files_of_wells

LABEL_CUBE = re.compile(r"label|facies|class", re.IGNORECASE)
MASK = re.compile(r"(?:line|il|xl)[ _-]?-?\d+$", re.IGNORECASE)

log = logging.getLogger(__name__)


def open_seismic(source: Path | np.ndarray, options: ReadOptions) -> list[Survey]:
    """Open a SEG-Y file or an array as one survey, or a folder's lines or sections as one each."""
    return list(_open_surveys(source, options))


def open_interpretations(
    source: Path | np.ndarray,
    labels: Path | np.ndarray | None,
    options: ReadOptions,
    with_wells: bool = True,
) -> list[Interpretation]:
    """Open each survey of `source` that has labels.

    Args:
        source: As for `open_seismic`.
        labels: A label cube, or a file or folder of masks, horizons and points. None stands for
            `NAME_mask.png` beside each section.
        options: How to read both.
        with_wells: False passes over the wells' tops and beds. Then there may be no labels.
    """
    surveys = _open_surveys(source, options)
    tables, of_wells = files_of_wells(labels, options)
    pairs = _paired(surveys, labels, options, of_wells)
    join_spellings([sources for _, sources in pairs])
    if with_wells:
        add_wells(pairs, tables, options)
    elif all(sources.is_empty for _, sources in pairs):
        return []
    masks = MaskFiles(
        [path for _, each in pairs for path in each.masks], surveys, options.unlabelled
    )
    pairs[0][1].account += masks.account
    opened = [open_labels(sources, survey, options, masks) for survey, sources in pairs]
    of_the_bare = [line for each in opened if not each.coverage.any() for line in each.account]
    opened = [each for each in opened if each.coverage.any()]
    origin = labels if isinstance(labels, Path) else surveys[0].cube.origin
    if not opened:
        raise InputError(
            f"{origin}: no sample is labelled within the survey ({surveys[0].geometry.extent})."
        )
    opened[0].account[:0] = of_the_bare
    opened[0].account.extend(misties_of_picks(opened))
    return opened


def account_of(labelled: Labelled, most: int | None = None) -> list[str]:
    """What became of each file of labels. Of over `most` lines, the surprises come first."""
    lines = [line for _, labels in labelled for line in labels.account]
    if most is None or len(lines) <= most:
        return lines
    lines.sort(
        key=lambda line: not re.search(r"left out|edited|absent|mistie|one horizon|apart", line)
    )
    return [*lines[:most], f"The report has {counted(len(lines) - most, 'more line')}."]


def has_masks(source: Path | np.ndarray) -> bool:
    """Whether `source` is sections with their masks beside them."""
    if isinstance(source, np.ndarray):
        return False
    sections = [path for path in files_in(source) if path.suffix.lower() in TIFFS + IMAGES]
    beside = own_labels(files_in(sections[0].parent), is_beside=True) if sections else {}
    return any(path.stem.casefold() in beside for path in sections)


def _paired(
    surveys: list[CubeSurvey],
    labels: Path | np.ndarray | None,
    options: ReadOptions,
    of_wells: Sequence[Path],
) -> list[tuple[CubeSurvey, LabelSources]]:
    first = surveys[0]
    if isinstance(labels, np.ndarray):
        if len(surveys) > 1:
            raise InputError("A folder of sections takes its labels from files, not from an array.")
    elif (
        isinstance(first, LineSurvey)
        or len(surveys) > 1
        or (first.is_picture and (not labels or labels.is_dir()))
    ):
        return pair_with_labels(surveys, labels, options, _sources, of_wells)
    if labels is None:
        raise InputError(
            f"{first.cube.origin}: has no labels. Give --data.labels a label cube, a folder of "
            "masks, or horizons."
        )
    return [(first, _sources(labels, first, options, of_wells))]


def _open_surveys(source: Path | np.ndarray, options: ReadOptions) -> list[CubeSurvey]:
    surveys = _open_cubes(source, options)
    refuse_velocities(surveys)
    attach_attributes(surveys, options, _open_cubes)
    return surveys


def _open_cubes(source: Path | np.ndarray, options: ReadOptions) -> list[CubeSurvey]:
    if isinstance(source, np.ndarray):
        return [CubeSurvey("array", ArrayCube(source, options.axes), options)]
    paths = _sections_in(source) if source.is_dir() else files_in(source)
    if source.is_dir() and paths[0].suffix.lower() in SEGYS:
        return [*open_lines(paths, options)]
    return [CubeSurvey(path.stem, _open_data(path, options), options) for path in paths]


def _sections_in(folder: Path) -> list[Path]:
    """Its files of the commonest kind. Pictures beside SEG-Y lines are maps or screenshots."""
    files = files_in(folder)
    tiffs = [path for path in files if path.suffix.lower() in TIFFS]
    segys, images = (
        [
            path
            for path in files
            if path.suffix.lower() in kind and not OF_A_SECTION.search(path.stem)
        ]
        for kind in (SEGYS, IMAGES)
    )
    previews = {path.stem for path in tiffs}
    images = [path for path in images if path.stem not in previews]
    if not (paths := max(tiffs, segys or images, key=len)):
        raise InputError(
            f"{folder}: holds no SEG-Y lines and no TIFF, PNG or JPEG sections. For an array, name "
            "the file itself."
        )
    if len({path.stem.casefold() for path in paths}) < len(paths):
        raise InputError(f"{folder}: two sections have the same name. Rename one.")
    if others := sorted({*tiffs, *segys} - {*paths}):
        log.warning(
            "%s: left out, as most files are of another kind: %s.", folder, names_of(others)
        )
    return paths


def _open_data(path: Path, options: ReadOptions) -> Cube:
    cube = _open_cube(path, options, "data")
    if isinstance(cube, SegyCube) and cube.geometry.unit and not cube.geometry.is_3d:
        return on_one_axis([cube], options)[0]
    return cube


def _open_cube(path: Path, options: ReadOptions, npz_key: str) -> Cube:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return NpyCube(path, options.axes)
    if suffix == ".npz":
        return open_npz(path, options.axes, npz_key)
    if suffix in IMAGES:
        return ImageCube(path)
    return TiffCube(path) if suffix in TIFFS else SegyCube(path, options, npz_key == "labels")


def _sources(
    labels: Path | np.ndarray,
    survey: CubeSurvey,
    options: ReadOptions,
    of_wells: Sequence[Path] = (),
) -> LabelSources:
    """All the labels but the files `of_wells`, with an account of what is left out."""
    if isinstance(labels, np.ndarray):
        cube: Cube = ArrayCube(labels, options.axes, "The label array")
        return LabelSources(cube.origin, cubes=[cube])
    paths = [path for path in files_in(labels) if path not in of_wells]
    cubes = [path for path in paths if _is_label_cube(path, labels, survey)]
    pictures = [path for path in paths if _is_picture_of_a_line(path, labels)]
    texts = [path for path in paths if path == labels or not why_left_out(path)]
    texts = [path for path in texts if path not in cubes + pictures]
    line = None if survey.cube.geometry.is_3d or not texts else LineNumbers.of(survey)
    sources = read_picks(texts, survey.cube.geometry, options, labels, [line] if line else [])
    for path in cubes:
        sources.cubes.append(cube := on_axis_of(survey, _open_label_cube(path, survey, options)))
        sources.account.append(f"{path.name}: a label cube, {cube.geometry.extent}.")
    has_others = sources.horizons or sources.points or cubes
    masks = [path for path in pictures if path.stem.lower().endswith("mask")]
    sources.masks = masks or [path for path in pictures if not has_others or MASK.search(path.stem)]
    if sources.masks:
        sources.account.append(f"{names_of(sources.masks)}: {counted(len(sources.masks), 'mask')}.")
    if labels.is_dir():
        unused = {*labels.iterdir()} - {*texts, *cubes, *sources.masks, *of_wells}
        sources.account += left_out(unused, why_left_out)
    if sources.is_empty and not of_wells:
        raise InputError(f"{labels}: holds no labels. {' '.join(sources.account[:2])}")
    return sources


def _is_picture_of_a_line(path: Path, labels: Path) -> bool:
    """A folder may hold photographs too, so there a JPEG must be named as a mask."""
    is_named = path == labels or path.stem.lower().endswith("mask") or MASK.search(path.stem)
    return path.suffix.lower() in (IMAGES if is_named else (".png",))


def _is_label_cube(path: Path, labels: Path, survey: CubeSurvey) -> bool:
    """A folder may hold the survey and its attributes too, so there the name must say so."""
    if path == labels:
        return path.suffix.lower() in CUBES + TIFFS
    is_named = path.suffix.lower() in CUBES and LABEL_CUBE.search(path.stem)
    return bool(is_named) and path.resolve() != Path(survey.cube.origin).resolve()


def _open_label_cube(path: Path, survey: CubeSurvey, options: ReadOptions) -> Cube:
    """The options describe the survey's file. Another program may have written this one."""
    plain = ReadOptions(vertical_unit=survey.geometry.unit, axes=options.axes)
    alike = replace(options, sample_format=None, vertical_unit=survey.geometry.unit)
    with suppress(InputError):
        cube = _open_cube(path, alike, "labels")
        if options.first_sample is None or cube.geometry.shape[2] == survey.cube.geometry.shape[2]:
            return cube
    try:
        return _open_cube(path, plain, "labels")
    except InputError as error:
        if "--data.sample_format" not in str(error):
            raise
        raise InputError(
            f"{error}\nThat option is for surveys: export the labels again."
        ) from error
