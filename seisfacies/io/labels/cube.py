"""Labels held as a cube of class values, which stays on disk."""

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import UNDEFINED, Cube, CubeSurvey
from seisfacies.io.labels.base import NULL, UNLABELLED, Labels, interpreted_lines, name_classes
from seisfacies.io.survey import ALL, Line, digest

SCAN_SAMPLES = 4_000_000
FLOAT_NULL = -999.25


class CubeLabels(Labels):
    """A label cube, aligned to a survey and scanned once for its classes and lines."""

    def __init__(self, cube: Cube, survey: CubeSurvey) -> None:
        self._cube = cube
        self._geometry = survey.geometry
        self._positions = _align(cube, survey)
        self.coverage = np.zeros_like(survey.geometry.present)
        self.classes, self.tops, digests = {}, {}, []
        inlines, crosslines, samples = survey.geometry.shape
        step = max(1, SCAN_SAMPLES // (crosslines * samples))
        for start in range(0, inlines, step):
            block = self._read(slice(start, start + step), ALL)
            self.coverage[start : start + step] = (block != NULL).any(axis=2)
            # Labels come in long runs, so the places where they change say everything.
            flat = block.ravel()
            changes = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
            self.classes = name_classes(np.union1d(flat[changes], list(self.classes)), cube.origin)
            digests.append(digest(changes, flat[changes]))
        self.lines = interpreted_lines(self.coverage, survey.geometry)
        self.fingerprint = digest(np.array(digests))

    def section(self, line: Line) -> np.ndarray:
        section = self._read(*line.slices).reshape(-1, len(self._geometry.samples)).T
        return np.where(section == NULL, UNLABELLED, section.astype(np.int32))

    def _read(self, inlines: slice, crosslines: slice) -> np.ndarray:
        """A float block on the survey's grid, with every kind of null as `NULL`."""
        wanted = [
            axis[cut] for axis, cut in zip(self._positions, (inlines, crosslines, ALL), strict=True)
        ]
        block = np.full([len(positions) for positions in wanted], NULL, np.float32)
        shared = [np.flatnonzero(positions >= 0) for positions in wanted]
        if all(map(len, shared)):
            sources = [_as_slice(axis[places]) for axis, places in zip(wanted, shared, strict=True)]
            values = self._cube.values(*sources)
            values[~(np.abs(values) < UNDEFINED) | (values == FLOAT_NULL)] = NULL
            block[tuple(map(_as_slice, shared))] = values
        block[~self._geometry.present[inlines, crosslines]] = NULL
        return block


def _align(cube: Cube, survey: CubeSurvey) -> list[np.ndarray]:
    """For each axis of the survey, the matching positions in the cube, or -1."""
    ours, theirs = survey.geometry, cube.geometry
    if ours.unit is None or theirs.unit is None:
        if theirs.shape == ours.shape:
            return [np.arange(size) for size in ours.shape]
        if theirs.shape == survey.cube.geometry.shape:
            return [np.arange(cut.start, cut.stop) for cut in survey.window]
        raise InputError(
            f"{cube.origin}: has {theirs.shape} inlines, crosslines and samples, but the survey "
            f"has {survey.cube.geometry.shape}. An array of labels must match; check --data.axes."
        )
    positions = [
        _matches(getattr(ours, axis), getattr(theirs, axis))
        for axis in ("inlines", "crosslines", "samples")
    ]
    if not all((axis >= 0).any() for axis in positions):
        raise InputError(
            f"{cube.origin}: the labels ({theirs.extent}) share no sample with the survey "
            f"({ours.extent}). Export them on the survey's grid."
        )
    return positions


def _matches(wanted: np.ndarray, offered: np.ndarray) -> np.ndarray:
    positions = np.searchsorted(offered, wanted).clip(max=len(offered) - 1)
    return np.where(offered[positions] == wanted, positions, -1)


def _as_slice(positions: np.ndarray) -> slice:
    """What two evenly stepped axes share is evenly stepped too."""
    step = positions[1] - positions[0] if len(positions) > 1 else 1
    return slice(int(positions[0]), int(positions[-1]) + 1, int(step))
