"""Self-training: a model's own confident answers, as labels for the unlabelled rest of a cube."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from seisfacies.data.lines import LabelledLine, directions_of, trace_hashes_of
from seisfacies.data.sets import pack, unpack
from seisfacies.inference.predictor import Predictor
from seisfacies.io.survey import Direction, Line, Survey
from seisfacies.trained import FaciesModel

# With more of its traces labelled, a cube has no part that is far from a label.
MAX_LABELLED_SHARE = 0.03
LINES_PER_DIRECTION = 25
MIN_CONFIDENCE = 0.9


@dataclass(frozen=True, eq=False)
class PseudoLabelledLine(LabelledLine):
    """A line whose sets the model has narrowed. They are kept as bits."""

    bits: Tensor

    def allowed(self) -> np.ndarray:
        return unpack(self.bits[None], len(self.labels.classes))[0].numpy()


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
    taken = {(item.survey, item.line) for item in known}
    labels = {item.survey: item.labels for item in known}
    found = [
        _narrowed(predictor, LabelledLine.of(survey, labels[survey], line))
        for survey in surveys
        for line in spread(survey)
        if (survey, line) not in taken
    ]
    return [item for item in found if item.traces.any()]


def _narrowed(predictor: Predictor, item: LabelledLine) -> LabelledLine:
    """Where the user's labels leave a choice and the model is sure, allow only its answer."""
    amplitudes, allowed = item.read_sets([*predictor.model.classes])
    answer = predictor.section(amplitudes, item.survey)
    classes, confidence = answer.classes.T.cpu().numpy(), answer.confidence.T.cpu().numpy()
    own = allowed & (classes == np.arange(len(allowed))[:, None, None])
    allowed = np.where((confidence >= MIN_CONFIDENCE) & own.any(axis=0), own, allowed)
    traces = np.array(~allowed.all(axis=(0, 1)))
    return PseudoLabelledLine(item.survey, item.labels, item.line, traces, pack(allowed))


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
