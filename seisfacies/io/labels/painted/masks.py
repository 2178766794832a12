"""Labels drawn as one picture per line."""

import logging
import re
from pathlib import Path

import numpy as np

from common.classes import NO_CLASS
from common.errors import InputError
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.painted.base import BLANK, Codes, Painted
from seisfacies.io.labels.painted.pictures import MaskFiles
from seisfacies.io.lines.cube import LineCube
from seisfacies.io.survey import ALL, Direction, Geometry, Line, digest

log = logging.getLogger(__name__)

LINE_NAME = re.compile(
    r"(?:.*[\W_])?(?:(inline|iline|il)|crossline|xline|xl)[ _-]?(-?\d+)(?:[ _-](?:mask|facies))?",
    re.IGNORECASE,
)


class Masks(Painted):
    """Masks as (sample, trace) class values, each already cut to the survey's window."""

    def __init__(
        self, masks: dict[Line, np.ndarray], geometry: Geometry, codes: Codes, files: MaskFiles
    ) -> None:
        super().__init__(geometry, codes)
        self._masks = {}
        for line, mask in sorted(masks.items()):
            mask[:, ~geometry.present[line.slices].ravel()] = BLANK
            codes.add(np.flatnonzero(np.bincount(mask.ravel())))
        self.labels, self.colours = [*map(files.label, codes.classes)], files.colours
        for line, mask in sorted(masks.items()):
            self._masks[line] = codes.indices(mask)
            traces = self.coverage[line.slices]
            traces |= (self._masks[line] != NO_CLASS).any(axis=0).reshape(traces.shape)
        self.fingerprint = digest(self.coverage, np.array(self.labels), *self._masks.values())

    def section(self, line: Line) -> np.ndarray:
        section = self._blank_section(line)
        for other, mask in self._masks.items():
            if other.direction != line.direction:
                section[:, other.position] = mask[:, line.position]
        if line in self._masks:
            np.copyto(section, self._masks[line], where=self._masks[line] != NO_CLASS)
        return section


def open_masks(
    paths: list[Path], survey: CubeSurvey, codes: Codes, files: MaskFiles | None = None
) -> Masks:
    """The masks that are named by their lines, or the one mask of a survey that is one line.

    `files` are all that share their classes with these, such as those of other sections.
    """
    whole = survey.cube.geometry
    files = files or MaskFiles(paths, [survey], None)
    if files.palette:  # Then the values that are read are no codes of the user's.
        codes = Codes(codes.origin, None)
    is_section = (
        not whole.is_3d
        and whole.unit is None
        and paths[0].stem.casefold().startswith(survey.name.casefold())
    )
    if len(paths) > 1 or whole.is_3d or (LINE_NAME.fullmatch(paths[0].stem) and not is_section):
        return Masks(_read_named(paths, survey, codes.origin, files), survey.geometry, codes, files)
    line = Line("inline" if len(whole.inlines) == 1 else "crossline", 0)
    return Masks({line: _read_fitted(paths[0], line, survey, files)}, survey.geometry, codes, files)


def _read_named(
    paths: list[Path], survey: CubeSurvey, origin: object, files: MaskFiles
) -> dict[Line, np.ndarray]:
    masks, strays = {}, []
    seen: dict[tuple[Direction, int], str] = {}
    for path in paths:
        direction, number = _named_line(path)
        if (direction, number) in seen:
            raise InputError(f"{path}: {seen[direction, number]} is the same line. Keep one.")
        seen[direction, number] = path.name
        if line := _find_line(survey.geometry, direction, number):
            masks[line] = _read_fitted(path, line, survey, files)
        elif not _find_line(survey.cube.geometry, direction, number):
            strays.append(f"{direction} {number}")
    if not masks:
        named = ", ".join(f"{direction} {number}" for direction, number in list(seen)[:8])
        raise InputError(
            f"{origin}: the masks ({named}) miss the survey ({survey.geometry.extent})."
        )
    if strays:
        log.warning("%s: left out, as the survey lacks them: %s.", origin, ", ".join(strays))
    return masks


def _named_line(path: Path) -> tuple[Direction, int]:
    match = LINE_NAME.fullmatch(path.stem)
    if not match:
        raise InputError(f"{path}: name each mask by its line, as in inline_328_mask.png.")
    return "inline" if match[1] else "crossline", int(match[2])


def _find_line(geometry: Geometry, direction: Direction, number: int) -> Line | None:
    numbers = (geometry.inlines if direction == "inline" else geometry.crosslines).tolist()
    return Line(direction, numbers.index(number)) if number in numbers else None


def _read_fitted(path: Path, line: Line, survey: CubeSurvey, files: MaskFiles) -> np.ndarray:
    """Read a mask of the whole line, of its window, or of the traces that it has in the file."""
    inlines, crosslines, samples = survey.window
    own, across = (inlines, crosslines) if line.direction == "inline" else (crosslines, inlines)
    whole = survey.cube.geometry
    present = whole.present[Line(line.direction, own.start + line.position).slices].ravel()
    whole_shape = len(whole.samples), len(present)
    window_shape = len(survey.geometry.samples), len(present[across])
    # A 2D line that is read on another vertical axis is drawn on its own.
    resampled = survey.cube if isinstance(survey.cube, LineCube) else None
    height = len((resampled.source.geometry if resampled else whole).samples)
    mask = files.read(path, [(height, len(present)), (height, present.sum()), window_shape])
    if resampled and len(mask) == height:
        mask = resampled.from_own(mask.T, BLANK, ALL).T
    if mask.shape == window_shape:
        return mask
    if mask.shape != whole_shape:
        stored, mask = mask, np.full(whole_shape, BLANK, mask.dtype)
        mask[:, present] = stored
    return mask[samples, across].copy()
