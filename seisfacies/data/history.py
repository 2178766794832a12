"""Which labels a run has not learned from yet, and whether they only correct it."""

import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from seisfacies.data.lines import LabelledLine, directions_of, labelled_traces
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.graph.legend import Legend
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.opening import fits_into
from seisfacies.io.survey import Line, Survey

# With more labelled traces than this, it is the labels that hold a map still.
MAX_HASHED_TRACES = 100_000
# A label bears on the traces within this share of the survey's longer side.
REACH = 0.05
# A correction changes no more of the labels, and its further traces reach no more of the survey.
MAX_CHANGED_SHARE, MAX_REACHED_SHARE = 0.5, 0.08


class Parent(NamedTuple):
    """What a run to fine-tune knows, as its `FaciesModel` has it."""

    legend: Legend
    graph: KnowledgeGraph
    trace_hashes: Collection[int]
    label_hashes: Collection[int]

    def knows(self, survey: Survey) -> bool:
        return _survey_hash(survey) in self.label_hashes

    def has_classes_of(self, interpretations: list[Interpretation]) -> bool:
        """Whether these are labels on its own survey, with no class or horizon that it lacks."""
        is_its_survey = any(self.knows(each.survey) for each in interpretations)
        return is_its_survey and fits_into(interpretations, self.legend)


class News(NamedTuple):
    """The lines that hold new or changed labels, each with only those traces."""

    lines: list[LabelledLine]
    is_correction: bool


def label_hashes(lines: list[LabelledLine]) -> set[int]:
    """Hashes of each survey, of each labelled trace's place in it, and of its labels there."""
    if sum(item.traces.sum() for item in lines) > MAX_HASHED_TRACES:
        return set()
    hashes = {each for item in lines for pair in _hashes(item) for each in pair}
    return hashes | {_survey_hash(item.survey) for item in lines}


def find_news(lines: list[LabelledLine], parent: Parent) -> News:
    """Compare `lines` with a run's labels: trace by trace on its own survey, else line by line."""
    is_same_survey = any(parent.knows(item.survey) for item in lines)
    if not is_same_survey or sum(item.traces.sum() for item in lines) > MAX_HASHED_TRACES:
        return News([i for i in lines if not i.is_among(parent.trace_hashes)], False)
    changed, added = [], []
    for item in lines:
        found = np.ones((len(item.traces), 2), bool)
        found[item.traces] = [
            [each in parent.label_hashes for each in pair] for pair in _hashes(item)
        ]
        added.append(replace(item, traces=~found[:, 0]))
        changed.append(replace(item, traces=~found[:, 1]))
    new = [item for item in changed if item.traces.any()]
    known_traces = len(parent.label_hashes) / 2
    is_few = sum(item.traces.sum() for item in new) <= MAX_CHANGED_SHARE * known_traces
    is_one_survey = len({item.survey for item in lines}) == 1
    is_local = is_one_survey and _reached(added).mean() <= MAX_REACHED_SHARE
    has_its_classes = lines[0].labels.legend == parent.legend
    return News(new, bool(new and is_few and is_local and has_its_classes))


def undisturbed_lines(corrected: list[LabelledLine]) -> list[LabelledLine]:
    """The lines that a correction should not move, with no labels."""
    survey, labels = corrected[0].survey, corrected[0].labels
    moved, present = _reached(corrected), survey.geometry.present
    lines = [
        Line(direction, position)
        for direction in directions_of(survey)
        for position in range(survey.geometry.shape[direction == "crossline"])
    ]
    return [
        LabelledLine(survey, labels, line, np.zeros(present[line.slices].size, bool))
        for line in lines
        if present[line.slices].any() and not moved[line.slices].any()
    ]


def _reached(lines: list[LabelledLine]) -> np.ndarray:
    traces = labelled_traces(lines)
    if not traces.any():
        return traces
    return ndimage.distance_transform_edt(~traces) <= REACH * max(traces.shape)


def _survey_hash(survey: Survey) -> int:
    return zlib.crc32(survey.fingerprint.encode())


def _hashes(item: LabelledLine) -> Iterator[tuple[int, int]]:
    allowed = item.labels.allowed(item.line)[:, :, item.traces]
    packed = np.packbits(np.moveaxis(allowed, 2, 0).reshape(allowed.shape[2], -1), axis=1)
    for trace, labels in zip(np.flatnonzero(item.traces).tolist(), packed, strict=True):
        cell = (item.line.position, trace)[:: 1 if item.line.direction == "inline" else -1]
        place = zlib.crc32(f"{cell}".encode(), _survey_hash(item.survey))
        yield place, zlib.crc32(labels.tobytes(), place)
