"""What inference hands to the reports. Nothing here imports torch."""

from typing import Any, NamedTuple

import numpy as np

from seisfacies.io.survey import Line, Survey


class Picture(NamedTuple):
    """A predicted line. Its arrays are (sample, trace), and its classes are indices."""

    survey: Survey
    line: Line
    predicted: np.ndarray
    confidence: np.ndarray
    true: np.ndarray | None = None


class ScoredLines(NamedTuple):
    """Scores by split, each with its `method` in words, and pictures of some of its lines."""

    scores: dict[str, dict[str, Any]]
    pictures: dict[str, list[Picture]]
