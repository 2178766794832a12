"""A survey's interpretation, whatever files it came from."""

from abc import ABC, abstractmethod

import numpy as np

from common.errors import InputError
from seisfacies.io.survey import Geometry, Line

UNLABELLED = np.iinfo(np.int32).min
NULL = 255  # How every file that we read or write spells UNLABELLED.
MAX_CLASSES = 100
MAX_CLASS_VALUE = 2**24  # Beyond it, SEG-Y's floats cannot tell neighbouring integers apart.


class Labels(ABC):
    """Class values on a survey's grid.

    Attributes:
        classes: Each class value that occurs, ascending, with its name.
        lines: The lines to train and score on. Between them they hold every label.
        tops: For labels made from horizons, the name of the horizon on top of each class.
        coverage: (inline, crossline), true where a trace has a label.
        fingerprint: A hash of the labels, whatever their files are called.
    """

    classes: dict[int, str]
    lines: list[Line]
    tops: dict[int, str]
    coverage: np.ndarray
    fingerprint: str

    @abstractmethod
    def section(self, line: Line) -> np.ndarray:
        """int32 class values as (sample, trace), `UNLABELLED` where there are none."""


class Relabelled(Labels):
    """Labels whose classes 0, 1, 2... take other `values`."""

    def __init__(self, labels: Labels, values: list[int]) -> None:
        self._labels, self._values = labels, np.array(values, dtype=np.int32)
        self.classes = {values[unit]: name for unit, name in labels.classes.items()}
        self.lines, self.coverage, self.fingerprint = (
            labels.lines,
            labels.coverage,
            labels.fingerprint,
        )
        self.tops = {}

    def section(self, line: Line) -> np.ndarray:
        units = self._labels.section(line)
        return np.where(units == UNLABELLED, units, self._values[units.clip(0)])


def name_classes(values: np.ndarray, origin: object) -> dict[int, str]:
    """Name the classes among the distinct `values` of a mask or a cube."""
    values = values[values != NULL]
    odd = values[(values != np.round(values)) | (np.abs(values) >= MAX_CLASS_VALUE)]
    if len(odd):
        raise InputError(
            f"{origin}: holds {odd[0]:g}, which is no class. Labels are whole numbers below "
            f"{MAX_CLASS_VALUE:,}, with {NULL} for unlabelled."
        )
    if len(values) > MAX_CLASSES:
        raise InputError(
            f"{origin}: holds over {MAX_CLASSES} different values, so it looks like amplitudes or "
            "an attribute. Give labels with one whole number per class."
        )
    return {int(value): f"Class {int(value)}" for value in values}


def interpreted_lines(coverage: np.ndarray, geometry: Geometry) -> list[Line]:
    """The lines that hold the labelled traces of `coverage`, inlines first.

    Labels that fill an area give every line through it. Otherwise the fullest line is taken
    until no label is left, which finds the interpreted lines and not those that cross them.
    """
    inlines, crosslines = coverage.shape
    lines = [Line("inline", position) for position in range(inlines)]
    lines += [Line("crossline", position) for position in range(crosslines)]
    lengths = np.repeat([crosslines, inlines], [inlines, crosslines])
    counts = np.concatenate([coverage.sum(axis=1), coverage.sum(axis=0)])
    if not geometry.is_3d:
        return [lines[0] if inlines == 1 else lines[-1]] if coverage.any() else []
    if _fills_an_area(coverage, geometry.present):
        return [lines[index] for index in np.flatnonzero(counts)]

    left, taken = coverage.copy(), []
    while counts.any():
        index = int(np.argmax(counts / lengths))
        traces = left[lines[index].slices]
        crossing = counts[inlines:] if index < inlines else counts[:inlines]
        crossing -= traces.ravel()
        counts[index], traces[:] = 0, False
        taken.append(index)
    return [lines[index] for index in sorted(taken)]


def _fills_an_area(coverage: np.ndarray, present: np.ndarray) -> bool:
    """Whether nearly every trace is labelled, or most labelled traces lie amid others."""
    if coverage.sum() >= 0.9 * present.sum():
        return True
    gaps = np.pad(~coverage, 1, constant_values=True)
    beside_gap = gaps[:-2, 1:-1] | gaps[2:, 1:-1] | gaps[1:-1, :-2] | gaps[1:-1, 2:]
    return bool(3 * np.sum(coverage & beside_gap) < coverage.sum())
