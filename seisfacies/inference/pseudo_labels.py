"""Self-training: a model's own confident answers, as labels for the unlabelled rest of a cube."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from common.classes import NO_CLASS
from seisfacies.data.lines import LabelledLine, directions_of, trace_hashes_of
from seisfacies.inference.predictor import Predictor
from seisfacies.io.labels.base import UNLABELLED, Labels
from seisfacies.io.survey import Direction, Line, Survey
from seisfacies.trained import FaciesModel

# With more of its traces labelled, a cube has no part that is far from a label.
MAX_LABELLED_SHARE = 0.03
LINES_PER_DIRECTION = 25
MIN_CONFIDENCE = 0.9


class OwnLabels(Labels):
    """The answers on some lines of a survey, where they are confident."""

    def __init__(self, predictor: Predictor, survey: Survey, lines: list[Line]) -> None:
        self.classes, self.lines = predictor.model.classes, lines
        self._indices = {}
        for line in lines:
            _, indices, confidence = predictor.section(survey.section(line), survey.scale)
            is_sure = confidence >= MIN_CONFIDENCE
            self._indices[line] = indices.where(is_sure, NO_CLASS).T.char().cpu().numpy()

    def section(self, line: Line) -> np.ndarray:
        return np.array([*self.classes, UNLABELLED], np.int32)[self._indices[line]]


def sparsely_labelled(lines: list[LabelledLine]) -> list[Survey]:
    """The cubes of which `lines` label only a small part."""
    traces = Counter[Survey]()
    for item in lines:
        traces[item.survey] += int(item.traces.sum())
    return [
        survey
        for survey, count in traces.items()
        if len(directions_of(survey)) == 2
        and count <= MAX_LABELLED_SHARE * survey.geometry.present.sum()
    ]


def self_labelled(
    predictor: Predictor, surveys: list[Survey], known: list[LabelledLine]
) -> list[LabelledLine]:
    """Evenly spread lines of `surveys` that are not `known`, with the model's answers as labels."""
    found, taken = [], {(item.survey, item.line) for item in known}
    for survey in surveys:
        lines = [line for line in spread(survey) if (survey, line) not in taken]
        labels = OwnLabels(predictor, survey, lines)
        for line in lines:
            traces = (labels.section(line) != UNLABELLED).any(axis=0)
            if traces.any():
                found.append(LabelledLine(survey, labels, line, traces))
    return found


def caveat(model: FaciesModel, surveys: Iterable[Survey]) -> str:
    """What a score on `surveys` must say, if the model has self-trained on one of them."""
    cubes = [survey for survey in surveys if model.pseudo_labelled_hashes and survey.geometry.is_3d]
    if any(
        trace_hashes_of(cube, line) & model.pseudo_labelled_hashes
        for cube in cubes
        for line in spread(cube)
    ):
        return "; transductive, as the run has learned from this cube's unlabelled amplitudes"
    return ""


def spread(survey: Survey) -> list[Line]:
    """The lines that self-training answers."""
    middles = (np.arange(LINES_PER_DIRECTION) + 0.5) / LINES_PER_DIRECTION
    directions: list[Direction] = ["inline", "crossline"]
    return [
        Line(direction, int(position))
        for direction, count in zip(directions, survey.geometry.shape, strict=False)
        for position in np.unique((middles * count).astype(int))
    ]
