"""What masks, label cubes and classified points share."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from common.classes import NO_CLASS
from common.errors import InputError
from seisfacies.graph.legend import Label
from seisfacies.io.cube import UNDEFINED
from seisfacies.io.labels.lines import interpreted_lines
from seisfacies.io.survey import Geometry, Line

BLANK = 255  # How the files that we read and write spell NO_CLASS.
OTHER_NULLS = (-999, -999.25, -999.99, -9999, -9999.25, -99999, -32768, -32767, 32767, 65535)
MAX_CLASSES = 100
MAX_CLASS_VALUE = 2**24  # Beyond it, SEG-Y's floats cannot tell neighbouring integers apart.


class Codes:
    """The numbers in a file of labels, told apart into classes and nulls.

    Args:
        origin: What to call the file in a message.
        unlabelled: The user's own null, in place of -1.
    """

    def __init__(self, origin: object, unlabelled: float | None) -> None:
        self.origin, self._unlabelled = origin, unlabelled
        self.classes: list[int] = []
        self.nulls: set[float] = set()

    def is_null(self, values: np.ndarray) -> np.ndarray:
        nulls = [BLANK, *OTHER_NULLS, -1 if self._unlabelled is None else self._unlabelled]
        values = values.astype(np.float32)
        return np.isin(values, np.array(nulls, np.float32)) | ~(np.abs(values) < UNDEFINED)

    def add(self, values: np.ndarray) -> None:
        """Take in some distinct values."""
        is_null = self.is_null(values)
        self.nulls |= set(values[is_null & np.isfinite(values)].tolist()) - {BLANK}
        values = np.union1d(values[~is_null], self.classes)
        odd = values[(values != np.round(values)) | (np.abs(values) >= MAX_CLASS_VALUE)]
        if len(odd):
            raise InputError(
                f"{self.origin}: holds {odd[0]:.10g}, which is no class. Labels are whole numbers "
                f"below {MAX_CLASS_VALUE:,}. If it means no label, give --data.unlabelled."
            )
        if len(values) > MAX_CLASSES:
            raise InputError(
                f"{self.origin}: holds over {MAX_CLASSES} different values, so it looks like "
                "amplitudes or an attribute. Give labels with one whole number per class."
            )
        self.classes = [int(value) for value in values]

    def require_word_on(self, value: int, doubt: str) -> None:
        """Refuse a value that may be a class or a null, unless the user has named the null."""
        if self._unlabelled is None:
            raise InputError(
                f"{self.origin}: the value {value} {doubt}. If it means no label, give "
                f"--data.unlabelled {value}. If it is a class, give --data.unlabelled {BLANK}."
            )

    def indices(self, values: np.ndarray) -> np.ndarray:
        """Each value's place in `classes`, or `NO_CLASS`."""
        indices = np.full(values.shape, NO_CLASS, np.int8)
        for index, value in enumerate(self.classes):
            indices[values == value] = index
        return indices


class Painted(ABC):
    """Samples that have each been given a class.

    Attributes:
        labels: The codes or names that occur.
        coverage: (inline, crossline), true where a trace has a label.
        fingerprint: A hash of the labels, whatever their files are called.
        colours: The colour in which a palette shows each code.
        is_drawn: Whether the labels fill areas of their lines, as lone points do not.
    """

    labels: list[Label]
    fingerprint: str
    is_drawn = True

    def __init__(self, geometry: Geometry, codes: Codes) -> None:
        self.geometry, self.codes = geometry, codes
        self.coverage = np.zeros_like(geometry.present)
        self.colours: dict[int, str] = {}

    @abstractmethod
    def section(self, line: Line) -> np.ndarray:
        """(sample, trace) int8 indices into `labels`, or `NO_CLASS`."""

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that were drawn on."""
        return interpreted_lines(self.coverage, self.geometry)

    def _blank_section(self, line: Line) -> np.ndarray:
        shape = len(self.geometry.samples), self.coverage[line.slices].size
        return np.full(shape, NO_CLASS, np.int8)
