"""Labelled lines, and their split into training and validation."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from common.errors import InputError
from common.metrics import IGNORED
from seisfacies.io.labels import Labels
from seisfacies.io.survey import Line, Survey

Labelled = list[tuple[Survey, Labels]]

HELD_OUT = 0.1
MIN_LINES_TO_SPARE_ONE = 4
MIN_GAP_TRACES = 4


@dataclass(frozen=True, eq=False)
class LabelledLine:
    """A line of a survey, with the labels of the `traces` that are true."""

    survey: Survey
    labels: Labels
    line: Line
    traces: np.ndarray

    @property
    def name(self) -> str:
        return line_name(self.survey, self.line)

    def read(self, classes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Amplitudes, NaN where missing, and class indices, IGNORED there and where unlabelled."""
        amplitudes = self.survey.section(self.line)
        indices = class_indices(self.labels.section(self.line), classes)
        indices[np.isnan(amplitudes) | ~self.traces] = IGNORED
        return amplitudes, indices


class Split(NamedTuple):
    training: list[LabelledLine]
    validation: list[LabelledLine]
    method: str


def line_name(survey: Survey, line: Line) -> str:
    if min(survey.geometry.shape[:2]) == 1:
        return survey.name
    return f"{line.direction} {survey.geometry.number(line)}"


def class_indices(values: np.ndarray, classes: Sequence[int]) -> np.ndarray:
    indices = np.full(values.shape, IGNORED, dtype=np.int8)
    for index, value in enumerate(classes):
        indices[values == value] = index
    return indices


def classes_of(labelled: Labelled) -> dict[int, str]:
    return dict(sorted(item for _, labels in labelled for item in labels.classes.items()))


def fingerprint_of(labelled: Labelled) -> str:
    hashes = " ".join(survey.fingerprint + labels.fingerprint for survey, labels in labelled)
    return hashlib.sha256(hashes.encode()).hexdigest()[:16]


def lines_of(labelled: Labelled) -> list[LabelledLine]:
    return [
        LabelledLine(survey, labels, line, labels.coverage[line.slices].ravel())
        for survey, labels in labelled
        for line in labels.lines
    ]


def evenly_spread(lines: list[LabelledLine], most: int) -> list[LabelledLine]:
    step = -(-len(lines) // most)
    return lines[step // 2 :: step]


def blind_split(lines: list[LabelledLine]) -> Split:
    """Hold out a tenth of the lines, side by side, or with few lines a tenth of each."""
    if len(lines) < MIN_LINES_TO_SPARE_ONE:
        return _split_each_line(lines)
    direction = Counter(item.line.direction for item in lines).most_common(1)[0][0]
    parallel = [item for item in lines if item.line.direction == direction]
    count = max(1, round(HELD_OUT * len(parallel)))
    first = (len(parallel) - count) // 2
    validation = parallel[first : first + count]

    # Neighbours and crossing lines see the same rock, so their labels near the block go too.
    survey, gap = validation[0].survey, max(MIN_GAP_TRACES, count // 2)
    low, high = validation[0].line.position - gap, validation[-1].line.position + gap
    training = []
    for item in lines:
        if item.survey is survey and item.line.direction != direction:
            positions = np.arange(len(item.traces))
            item = replace(item, traces=item.traces & ((positions < low) | (positions > high)))
        elif item in validation or (item.survey is survey and low <= item.line.position <= high):
            continue
        if item.traces.any():
            training.append(item)
    if not training:
        return _split_each_line(lines)
    names = " to ".join(dict.fromkeys([validation[0].name, validation[-1].name]))
    return Split(training, validation, f"{names}, held out whole")


def random_split(lines: list[LabelledLine], seed: int) -> Split:
    """The paper's split. In a fully labelled cube it is not blind: neighbours are near copies."""
    if len(lines) < 2:
        raise InputError("--data.validation random needs two labelled lines. Use blind.")
    shuffled = [lines[index] for index in np.random.default_rng(seed).permutation(len(lines))]
    count = max(1, round(HELD_OUT * len(lines)))
    return Split(shuffled[count:], shuffled[:count], "a random tenth of the lines, so not blind")


def _split_each_line(lines: list[LabelledLine]) -> Split:
    training, validation = [], []
    for item in lines:
        # Each labelled trace's place among the labelled, from 0 to 1.
        place = (np.cumsum(item.traces) - 1) / max(1, item.traces.sum() - 1)
        training.append(replace(item, traces=item.traces & (place < 1 - 1.5 * HELD_OUT)))
        validation.append(replace(item, traces=item.traces & (place > 1 - HELD_OUT)))
    validation = [item for item in validation if item.traces.any()]
    if not validation:
        raise InputError("Too few traces are labelled to hold any out. Label a whole line.")
    return Split(training, validation, "the last tenth of each labelled line, held out")
