"""A file's whole grid of values, and the survey that is a window on it."""

from abc import ABC, abstractmethod

import numpy as np

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import ALL, Geometry, Survey, span

UNDEFINED = 1e29  # OpendTect writes 1e30 for an undefined value.

Window = tuple[slice, slice, slice]


class Cube(ABC):
    """Amplitudes or labels, as a file stores them. Holds no open file.

    Attributes:
        origin: What to call the file in a message.
        is_prediction: Whether the file says that `predict` wrote it.
        is_picture: Whether it is an image of a section.
    """

    origin: str
    geometry: Geometry
    is_prediction = False
    is_picture = False

    @abstractmethod
    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        """A new float32 block, NaN where the file has no trace or flags it as dead."""


class CubeSurvey(Survey):
    """The part of a cube that lies within the options' ranges."""

    def __init__(self, name: str, cube: Cube, options: ReadOptions) -> None:
        whole = cube.geometry
        self.name = name
        self.cube = cube
        self.polarity = options.polarity
        self.is_picture = cube.is_picture
        self._samples = options.samples
        self.window: Window = (
            _within(whole.inlines, options.inlines, "inlines", cube),
            _within(whole.crosslines, options.crosslines, "crosslines", cube),
            _within(whole.samples, options.samples, "samples", cube),
        )
        inlines, crosslines, samples = self.window
        self.geometry = Geometry(
            whole.inlines[inlines],
            whole.crosslines[crosslines],
            whole.samples[samples],
            whole.unit,
            whole.present[inlines, crosslines],
            None if whole.xy is None else whole.xy[inlines, crosslines],
        )
        if len(self.geometry.samples) < 2 or not self.geometry.present.any():
            raise InputError(
                f"{cube.origin}: no trace of two or more samples at {self.geometry.extent}. "
                "Widen --data.inlines, --data.crosslines or --data.samples, if given."
            )

    @property
    def whole(self) -> Survey:
        options = ReadOptions(samples=self._samples, polarity=self.polarity)
        whole = CubeSurvey(self.name, self.cube, options)
        whole.attributes = tuple(each.whole for each in self.attributes)
        if "levels" in vars(self):
            whole.levels = self.levels
        return whole

    def read_stored(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        block = self.cube.values(*narrow(self.window, inlines, crosslines))
        low, high = np.fmin.reduce(block, axis=2), np.fmax.reduce(block, axis=2)
        if (high > UNDEFINED).any() or (low < -UNDEFINED).any():
            block[np.abs(block) > UNDEFINED] = np.nan
            low, high = np.fmin.reduce(block, axis=2), np.fmax.reduce(block, axis=2)
        block[~(low < high)] = np.nan
        return block


def narrow(window: Window, inlines: slice, crosslines: slice) -> Window:
    """Turn positions within a window into positions within its cube."""

    def compose(outer: slice, inner: slice) -> slice:
        positions = range(outer.start, outer.stop)[inner]
        return slice(positions.start, positions.stop, positions.step)

    return compose(window[0], inlines), compose(window[1], crosslines), window[2]


def _within(axis: np.ndarray, limits: tuple[float, float] | None, flag: str, cube: Cube) -> slice:
    if limits is None:
        return slice(0, len(axis))
    inside = np.flatnonzero((axis >= min(limits)) & (axis <= max(limits)))
    if not len(inside):
        raise InputError(
            f"{cube.origin}: --data.{flag} asks for {span(np.array(limits))}, but the survey has "
            f"{cube.geometry.extent}."
        )
    return slice(int(inside[0]), int(inside[-1]) + 1)
