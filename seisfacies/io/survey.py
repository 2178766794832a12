"""A survey, whatever file it came from.

Cubes are (inline, crossline, sample) and sections are (sample, trace), everywhere.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

Direction = Literal["inline", "crossline"]
ALL = slice(None)


class Line(NamedTuple):
    """One line of a survey, by its position in `Geometry.inlines` or `Geometry.crosslines`."""

    direction: Direction
    position: int


@dataclass(frozen=True)
class Geometry:
    """Where a survey's samples are. A 2D line or a lone section is a grid of one inline.

    Attributes:
        inlines: Evenly stepped, ascending line numbers.
        crosslines: The same for crosslines.
        samples: The time or depth of each sample, or its index where the file does not say.
        unit: The unit of `samples`; None where they are indices.
        present: (inline, crossline), true where the file holds a trace.
        xy: (inline, crossline, 2) map coordinates, NaN where absent; None where unknown.
    """

    inlines: np.ndarray
    crosslines: np.ndarray
    samples: np.ndarray
    unit: Literal["ms", "m", "ft"] | None
    present: np.ndarray
    xy: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.inlines), len(self.crosslines), len(self.samples)

    def number(self, line: Line) -> int:
        """The number that the interpreter knows a line by."""
        return int((self.inlines if line.direction == "inline" else self.crosslines)[line.position])


class Survey(ABC):
    """Amplitudes on a grid, read from disk as they are asked for. Picklable."""

    name: str
    geometry: Geometry

    @abstractmethod
    def read(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        """A float32 block, by grid positions. Missing and dead traces and samples are NaN."""

    def section(self, line: Line) -> np.ndarray:
        """One line as (sample, trace)."""
        one = slice(line.position, line.position + 1)
        block = self.read(one, ALL)[0] if line.direction == "inline" else self.read(ALL, one)[:, 0]
        return block.T
