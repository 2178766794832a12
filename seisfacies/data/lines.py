"""Labelled lines, and their split into training and validation."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from common.errors import InputError
from common.metrics import NO_CLASS
from seisfacies.io.labels.base import Labels
from seisfacies.io.survey import Direction, Line, Survey

Labelled = list[tuple[Survey, Labels]]

HELD_OUT = 0.1
MIN_LINES_TO_SPARE_ONE = 4
MIN_GAP_TRACES = 4
# A line with fewer traces is too short to read structure from.
MIN_LINE_TRACES = 32
MARK_SPACING = 17  # A prime, so that lines numbered in steps have marks too.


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

    def marks(self) -> set[int]:
        return marks_of(self.survey, self.line, self.traces)

    def is_among(self, marks: set[int]) -> bool:
        """Whether most of its marks are known. A line that only crosses known ones has few."""
        own = self.marks()
        return 2 * len(own & marks) > len(own)

    def read(self, classes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Amplitudes, NaN where missing, and class indices, NO_CLASS there and where unlabelled."""
        amplitudes = self.survey.section(self.line)
        indices = class_indices(self.labels.section(self.line), classes)
        indices[np.isnan(amplitudes) | ~self.traces] = NO_CLASS
        return amplitudes, indices


class Split(NamedTuple):
    training: list[LabelledLine]
    validation: list[LabelledLine]
    method: str


def marks_of(survey: Survey, line: Line, traces: np.ndarray | bool = True) -> set[int]:
    """Hashes of some of a line's `traces`, by which a run knows what it has trained on.

    They are picked by line numbers, so a copy or a part of the survey gives the same ones.
    """
    geometry, number = survey.geometry, survey.geometry.number(line)
    across = geometry.crosslines if line.direction == "inline" else geometry.inlines
    picked = survey.section(line).T[traces & ((across + number) % MARK_SPACING == 0)]
    return {zlib.crc32(trace.tobytes()) for trace in picked if not np.isnan(trace).all()}


def line_name(survey: Survey, line: Line) -> str:
    if not survey.geometry.is_3d:
        return survey.name
    return f"{line.direction} {survey.geometry.number(line)}"


def class_indices(values: np.ndarray, classes: Sequence[int]) -> np.ndarray:
    indices = np.full(values.shape, NO_CLASS, dtype=np.int8)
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
        for line in covering_lines(labels, directions_of(survey))
    ]


def directions_of(survey: Survey) -> list[Direction]:
    """The directions in which a survey's lines are long enough to predict along."""
    inlines, crosslines, _ = survey.geometry.shape
    lengths: dict[Direction, int] = {"inline": crosslines, "crossline": inlines}
    enough = min(MIN_LINE_TRACES, max(lengths.values()))
    return [direction for direction, traces in lengths.items() if traces >= enough]


def covering_lines(labels: Labels, directions: Sequence[Direction]) -> list[Line]:
    """The labelled lines in `directions` if they hold every label, and otherwise all."""
    lines = [line for line in labels.lines if line.direction in directions]
    left = labels.coverage.copy()
    for line in lines:
        left[line.slices] = False
    return labels.lines if left.any() else lines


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
    neighbours = parallel[max(0, first - count // 2) : first + count + count // 2]
    training = []
    for item in lines:
        if item.survey is survey and item.line.direction != direction:
            positions = np.arange(len(item.traces))
            item = replace(item, traces=item.traces & ((positions < low) | (positions > high)))
        elif item in neighbours or (item.survey is survey and low <= item.line.position <= high):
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
