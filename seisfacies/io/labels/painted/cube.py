"""Labels held as a cube of class values, which stays on disk."""

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import Cube, CubeSurvey
from seisfacies.io.labels.painted.base import BLANK, Codes, Painted
from seisfacies.io.survey import ALL, Line, digest

SCAN_SAMPLES = 4_000_000


class LabelCube(Painted):
    """A label cube, aligned to a survey and scanned once for its classes and lines."""

    def __init__(self, cube: Cube, survey: CubeSurvey, codes: Codes) -> None:
        super().__init__(survey.geometry, codes)
        self._cube = cube
        self._positions = _align(cube, survey)
        # The value of each trace that holds only one, and NaN on the others.
        fills, digests = np.empty(self.coverage.shape, np.float32), []
        inlines, crosslines, samples = survey.geometry.shape
        step = max(1, SCAN_SAMPLES // (crosslines * samples))
        for start in range(0, inlines, step):
            block = self._read(slice(start, start + step), ALL)
            low, high = block.min(axis=2), block.max(axis=2)
            fills[start : start + step] = np.where(low == high, low, np.nan)
            # Labels come in long runs, so the places where they change say everything.
            flat = block.ravel()
            changes = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
            codes.add(np.unique(flat[changes]))
            if (is_null := codes.is_null(flat[changes])).any():
                has_class = np.repeat(~is_null, np.diff(changes, append=len(flat)))
                self.coverage[start : start + step] = has_class.reshape(block.shape).any(axis=2)
            else:
                self.coverage[start : start + step] = True
            digests.append(digest(changes, flat[changes]))
        self._refuse_a_filler(fills)
        self.labels = list(codes.classes)
        self.fingerprint = digest(np.array(digests), np.array(self.labels))

    def section(self, line: Line) -> np.ndarray:
        values = self._read(*line.slices).reshape(-1, len(self.geometry.samples)).T
        return self.codes.indices(values)

    def _refuse_a_filler(self, fills: np.ndarray) -> None:
        """A value that fills the cube between a few interpreted lines may be meant as blank."""
        for value in self.codes.classes:
            others = self.coverage & (fills != value)
            in_an_area = others[1:, 1:] & others[1:, :-1] & others[:-1, 1:] & others[:-1, :-1]
            is_between_lines = self.geometry.is_3d and 4 * in_an_area.sum() < others.sum()
            if is_between_lines and 2 * others.sum() < self.coverage.sum():
                self.codes.require_word_on(value, f"fills all but {others.sum():,} traces")

    def _read(self, inlines: slice, crosslines: slice) -> np.ndarray:
        """A float block on the survey's grid, `BLANK` where the cube has no value."""
        wanted = [
            axis[cut] for axis, cut in zip(self._positions, (inlines, crosslines, ALL), strict=True)
        ]
        block = np.full([len(positions) for positions in wanted], BLANK, np.float32)
        shared = [np.flatnonzero(positions >= 0) for positions in wanted]
        if all(map(len, shared)):
            sources = [_as_slice(axis[places]) for axis, places in zip(wanted, shared, strict=True)]
            values = self._cube.values(*sources)
            values[np.isnan(values)] = BLANK
            block[tuple(map(_as_slice, shared))] = values
        block[~self.geometry.present[inlines, crosslines]] = BLANK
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
