"""A survey's interpretation, whatever files it came from."""

from abc import ABC, abstractmethod

import numpy as np

from seisfacies.io.survey import Line

UNLABELLED = np.iinfo(np.int32).min


class Labels(ABC):
    """Class values on a survey's grid. Picklable.

    Attributes:
        classes: Each class value that occurs, ascending, with its name.
        lines: The lines to train and score on. Between them they hold every label.
    """

    classes: dict[int, str]
    lines: list[Line]

    @abstractmethod
    def section(self, line: Line) -> np.ndarray:
        """int32 class values as (sample, trace), `UNLABELLED` where there are none."""
