"""A 2D line, read on the vertical axis that it shares with the other lines of its survey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from common.errors import InputError
from seisfacies.io.cube import Cube, CubeSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.cube import SegyCube
from seisfacies.io.segy.layout import MAX_SAMPLES
from seisfacies.io.survey import span

LOBES = 4  # Of the Lanczos filter, on each side.
ROUNDING = 1e-4  # In samples.


class LineCube(Cube):
    """A SEG-Y line at other `samples`. Those beyond its record are NaN.

    Amplitudes are interpolated, and filtered against aliasing. If it `holds_classes`, each sample
    takes the nearest one's value.
    """

    def __init__(self, source: Cube, samples: np.ndarray, holds_classes: bool = False) -> None:
        self.source, self.origin, self.is_prediction = source, source.origin, source.is_prediction
        self.geometry = replace(source.geometry, samples=samples)
        own = source.geometry
        self._positions = (samples - own.samples[0]) / own.interval
        self._stretch = max(1.0, self.geometry.interval / own.interval)
        is_aligned = np.allclose(self._positions, self._positions.round(), rtol=0, atol=ROUNDING)
        self._is_copy = holds_classes or (is_aligned and self._stretch == 1)

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        stored = self.source.values(inlines, crosslines, slice(None))
        block = self.from_own(stored, np.nan, samples)
        if self._is_copy:
            return block
        positions, reach = self._positions[samples], int(np.ceil(LOBES * self._stretch))
        taps = np.floor(positions).astype(int) + np.arange(1 - reach, reach + 1)[:, None]
        lags = (taps - positions) / self._stretch
        weights = np.sinc(lags) * np.sinc(lags / LOBES) * (np.abs(lags) < LOBES)
        # Summing differences from the nearest sample keeps mutes and dead traces exactly level.
        change = np.zeros_like(block)
        for at, weight in zip(taps, (weights / weights.sum(axis=0)).astype("f4"), strict=True):
            change += weight * (stored.take(at, axis=2, mode="clip") - block)
        return block + change

    def from_own(self, values: np.ndarray, blank: float, samples: slice) -> np.ndarray:
        """(..., sample) values of the file's own samples, at the nearest of these `samples`."""
        positions = self._positions[samples]
        taken = values.take(np.rint(positions).astype(int), axis=-1, mode="clip")
        taken[..., ~self._is_recorded[samples]] = blank
        return taken

    def to_own(self, samples: slice) -> tuple[slice, np.ndarray]:
        """The file's own samples within a window, and the window's nearest sample to each."""
        window, own = self.geometry.samples[samples], self.source.geometry.samples
        positions = (own - window[0]) / self.geometry.interval
        # A finer record may begin and end between two samples of the axis.
        above = self._is_recorded[: samples.start].any()
        below = self._is_recorded[samples.stop :].any()
        first, last = -ROUNDING if above else -1, len(window) - 1 + (ROUNDING if below else 1)
        inside = np.flatnonzero((positions > first) & (positions < last))
        recorded = np.flatnonzero(self._is_recorded[samples])
        if len(recorded) < 2:
            raise InputError(
                f"{self.origin}: its record ({span(own)}) lies outside {span(window)}. Widen "
                "--data.samples, or move the line out of the folder."
            )
        nearest = np.rint(positions[inside]).astype(int).clip(recorded[0], recorded[-1])
        return slice(int(inside[0]), int(inside[-1]) + 1), nearest

    @property
    def _is_recorded(self) -> np.ndarray:
        last = len(self.source.geometry.samples) - 1
        return (self._positions > -ROUNDING) & (self._positions < last + ROUNDING)


def segy_of(cube: Cube) -> SegyCube | None:
    """The SEG-Y file behind a cube, if there is one."""
    source = cube.source if isinstance(cube, LineCube) else cube
    return source if isinstance(source, SegyCube) else None


def on_one_axis(cubes: Sequence[SegyCube], options: ReadOptions) -> list[Cube]:
    """The lines at the step that most of their traces have, and padded to span all records."""
    steps = Counter[float]()
    for cube in cubes:
        steps[cube.geometry.interval] += int(cube.geometry.present.sum())
    step = max(steps, key=lambda step: (steps[step], step))
    step = step if options.resample is None else options.resample
    if not 0 < step < np.inf:
        raise InputError(f"--data.resample must be above 0, not {step}.")
    ends = np.array([cube.geometry.samples[[0, -1]] for cube in cubes])
    anchor = Counter(ends[:, 0].tolist()).most_common(1)[0][0]
    if options.record and min(options.record) <= ends.max() and max(options.record) >= ends.min():
        anchor, ends = min(options.record), np.vstack([ends, options.record])
    first = np.ceil((ends.min() - anchor) / step - ROUNDING)
    last = np.floor((ends.max() - anchor) / step + ROUNDING)
    if not 0 < last - first < MAX_SAMPLES:
        raise InputError(
            f"{cubes[0].origin}: the lines span {span(ends)}, which is {last - first + 1:,.0f} "
            f"samples of {step:g}. Choose a step that gives 2 to {MAX_SAMPLES:,} with "
            "--data.resample."
        )
    samples = np.round(anchor + step * np.arange(first, last + 1), 6)
    return [
        cube if np.array_equal(cube.geometry.samples, samples) else LineCube(cube, samples)
        for cube in cubes
    ]


def on_axis_of(survey: CubeSurvey, labels: Cube) -> Cube:
    """A cube of a line's classes, read as the line is. Any other stays as it is."""
    ours = survey.cube
    if ours.geometry.is_3d or not ours.geometry.unit or labels.geometry.is_3d:
        return labels
    if isinstance(labels, SegyCube) and len(ours.geometry.inlines) == 1:
        labels.lay_along_one_inline()
    if isinstance(ours, LineCube) and not labels.geometry.unit:  # An array is matched by its shape.
        is_whole = labels.geometry.shape == ours.source.geometry.shape
        labels.geometry = ours.source.geometry if is_whole else labels.geometry
    return LineCube(labels, ours.geometry.samples, True) if labels.geometry.unit else labels
