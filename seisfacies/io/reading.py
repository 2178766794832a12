"""Open a survey and its labels, whatever their formats."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.io.arrays import ArrayCube, NpyCube, TiffCube, open_npz
from seisfacies.io.attributes.opening import attach_attributes
from seisfacies.io.cube import Cube, CubeSurvey
from seisfacies.io.horizons.reading import read_picks
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.opening import Labelled, interpret, open_labels
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.cube import SegyCube
from seisfacies.io.sources import LabelSources
from seisfacies.io.survey import Survey

log = logging.getLogger(__name__)

TIFFS = (".tif", ".tiff")
CUBES = (".sgy", ".segy", ".seg", ".npy", ".npz")
NOT_LABELS = re.compile(
    r"readme(\..*)?|~\$.*|.*\.(html|xml|prj|md|pdf|jpe?g|json|ini|db|ya?ml|log|py|zip|docx?|pptx?|"
    r"sh[px]|dbf)",
    re.IGNORECASE,
)
LABEL_CUBE = re.compile(r"label|facies|class", re.IGNORECASE)
MASK = re.compile(r"(?:line|il|xl)[ _-]?-?\d+$", re.IGNORECASE)


def open_seismic(source: Path | np.ndarray, options: ReadOptions) -> list[Survey]:
    """Open a SEG-Y file or an array as one survey, or TIFF sections as one survey each."""
    return list(_open_surveys(source, options))


def open_labelled(
    source: Path | np.ndarray, labels: Path | np.ndarray | None, options: ReadOptions
) -> Labelled:
    """As `open_interpretations`, in the classes that the labels alone give."""
    return interpret(open_interpretations(source, labels, options))


def open_interpretations(
    source: Path | np.ndarray, labels: Path | np.ndarray | None, options: ReadOptions
) -> list[Interpretation]:
    """Open each survey of `source` that has labels.

    Args:
        source: As for `open_seismic`.
        labels: A label cube, or a file or folder of masks, horizons and points. None stands for
            `NAME_mask.png` beside each section.
        options: How to read both.
    """
    surveys = _open_surveys(source, options)
    folder = labels if isinstance(labels, Path) and labels.is_dir() else None
    if isinstance(surveys[0].cube, TiffCube) and (labels is None or folder):
        pairs = _pair_with_labels(surveys, folder, options)
    elif labels is None:
        raise InputError(
            f"{surveys[0].cube.origin}: has no labels. Give --data.labels a label cube, a folder "
            "of masks, or horizons."
        )
    elif len(surveys) > 1:
        raise InputError(f"{source}: for sections, give --data.labels a folder of NAME_mask.png.")
    else:
        pairs = [(surveys[0], _sources(labels, surveys[0], options))]
    opened = [open_labels(sources, survey, options) for survey, sources in pairs]
    opened = [each for each in opened if each.coverage.any()]
    if not opened:
        origin = labels if isinstance(labels, Path) else surveys[0].cube.origin
        raise InputError(
            f"{origin}: no sample is labelled within the survey ({surveys[0].geometry.extent})."
        )
    return opened


def account_of(labelled: Labelled, most: int | None = None) -> list[str]:
    """What became of each file of labels. Of over `most` lines, the surprises come first."""
    lines = [line for _, labels in labelled for line in labels.account]
    if most is None or len(lines) <= most:
        return lines
    lines.sort(key=lambda line: not re.search(r"left out|edited|absent", line))
    return [*lines[:most], f"The report has {counted(len(lines) - most, 'more line')}."]


def has_masks(source: Path | np.ndarray) -> bool:
    """Whether `source` is sections with their masks beside them."""
    if isinstance(source, np.ndarray):
        return False
    sections = [path for path in _files(source) if path.suffix.lower() in TIFFS]
    return any(path.with_name(f"{path.stem}_mask.png").exists() for path in sections)


def _open_surveys(source: Path | np.ndarray, options: ReadOptions) -> list[CubeSurvey]:
    surveys = _open_cubes(source, options)
    attach_attributes(surveys, options, _open_cubes)
    return surveys


def _open_cubes(source: Path | np.ndarray, options: ReadOptions) -> list[CubeSurvey]:
    if isinstance(source, np.ndarray):
        return [CubeSurvey("array", ArrayCube(source, options.axes), options)]
    paths = _files(source)
    if source.is_dir():
        paths = [path for path in paths if path.suffix.lower() in TIFFS]
        if not paths:
            raise InputError(
                f"{source}: holds no .tiff sections. For a SEG-Y or an array, name the file itself."
            )
        if len({path.stem.casefold() for path in paths}) < len(paths):
            raise InputError(f"{source}: two sections have the same name. Rename one.")
    return [CubeSurvey(path.stem, _open_cube(path, options, "data"), options) for path in paths]


def _open_cube(path: Path, options: ReadOptions, npz_key: str) -> Cube:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return NpyCube(path, options.axes)
    if suffix == ".npz":
        return open_npz(path, options.axes, npz_key)
    return TiffCube(path) if suffix in TIFFS else SegyCube(path, options, npz_key == "labels")


def _sources(labels: Path | np.ndarray, survey: CubeSurvey, options: ReadOptions) -> LabelSources:
    """Everything in a file or folder of labels, with an account of what is left out."""
    if isinstance(labels, np.ndarray):
        cube: Cube = ArrayCube(labels, options.axes, "The label array")
        return LabelSources(cube.origin, cubes=[cube])
    paths = _files(labels)
    cubes = [path for path in paths if _is_label_cube(path, labels, survey)]
    pictures = [path for path in paths if path.suffix.lower() == ".png"]
    texts = [path for path in paths if path == labels or not _why_left_out(path)]
    texts = [path for path in texts if path not in cubes + pictures]
    sources = read_picks(texts, survey.cube.geometry, options, labels)
    for path in cubes:
        sources.cubes.append(cube := _open_label_cube(path, survey, options))
        sources.account.append(f"{path.name}: a label cube, {cube.geometry.extent}.")
    has_others = sources.horizons or sources.points or cubes
    masks = [path for path in pictures if path.stem.lower().endswith("mask")]
    sources.masks = masks or [path for path in pictures if not has_others or MASK.search(path.stem)]
    if sources.masks:
        sources.account.append(f"{_names(sources.masks)}: {counted(len(sources.masks), 'mask')}.")
    if labels.is_dir():
        unused = {*labels.iterdir()} - {*texts, *cubes, *sources.masks}
        sources.account += _left_out(unused, _why_left_out)
    if not has_others and not sources.masks:
        raise InputError(f"{labels}: holds no labels. {' '.join(sources.account[:2])}")
    return sources


def _is_label_cube(path: Path, labels: Path, survey: CubeSurvey) -> bool:
    """A folder may hold the survey and its attributes too, so there the name must say so."""
    if path == labels:
        return path.suffix.lower() in CUBES + TIFFS
    is_named = path.suffix.lower() in CUBES and LABEL_CUBE.search(path.stem)
    return bool(is_named) and path.resolve() != Path(survey.cube.origin).resolve()


def _left_out(paths: set[Path], why: Callable[[Path], str | None]) -> list[str]:
    """A line for each reason that some of `paths` are not used."""
    by_reason = defaultdict(list)
    for path in sorted(paths):
        if path.name[0] != ".":
            by_reason[why(path)].append(path)
    return [f"{_names(paths)}: left out: {reason}" for reason, paths in by_reason.items()]


def _why_left_out(path: Path) -> str | None:
    """Why a file in a folder is not read for picks."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return "a folder inside the folder is not read."
    if suffix in CUBES + TIFFS:
        return "a label cube in a folder has 'labels' or 'facies' in its name."
    if suffix == ".png":
        return "a mask is named by its line, as in inline_328_mask.png."
    return "no labels come in such a file." if NOT_LABELS.fullmatch(path.name) else None


def _names(paths: list[Path]) -> str:
    return listed([path.name for path in paths], 4)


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


def _pair_with_labels(
    surveys: list[CubeSurvey], folder: Path | None, options: ReadOptions
) -> list[tuple[CubeSurvey, LabelSources]]:
    """Each section with its `NAME_mask.png`, or else with the labels in the folder `NAME`."""
    folder = folder or Path(surveys[0].cube.origin).parent
    paths = {path.name.casefold(): path for path in _files(folder)}
    pairs: list[tuple[CubeSurvey, LabelSources]] = []
    bare = []
    for survey in surveys:
        if path := paths.get(f"{survey.name}_mask.png".casefold()):
            pairs.append((survey, LabelSources(path, [path])))
        elif (own := folder / survey.name).is_dir() and _files(own):
            pairs.append((survey, _sources(own, survey, options)))
        else:
            bare.append(survey.name)
    if not pairs:
        raise InputError(f"{folder}: holds no masks. Add one such as {bare[0]}_mask.png.")
    if bare:
        log.warning("%s: left out, as they have no NAME_mask.png: %s.", folder, ", ".join(bare))
    masks = [mask for _, sources in pairs for mask in sources.masks]
    others = [path for path in folder.iterdir() if path.suffix.lower() not in TIFFS]
    account = pairs[0][1].account
    account.append(f"{_names(masks)}: {counted(len(masks), 'mask')}.")
    account += _left_out(set(others) - set(masks), lambda _: "it is no section's NAME_mask.png.")
    return pairs


def _files(path: Path) -> list[Path]:
    """A file itself, or a folder's files without the hidden ones."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.is_file() and file.name[0] != ".")
