"""Scoring a model on labelled lines, each predicted alone or fused in 3D."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from common.calibration import Reliability, fit_temperature
from common.errors import InputError
from common.metrics import NO_CLASS, Confusion, class_details, segmentation_scores
from seisfacies.data.lines import (
    Labelled,
    LabelledLine,
    class_indices,
    classes_of,
    covering_lines,
    evenly_spread,
)
from seisfacies.inference.decoding import count_inversions
from seisfacies.inference.predictor import Predictor
from seisfacies.io.labels.base import Labels
from seisfacies.io.survey import Survey
from seisfacies.reports.figures import Picture
from seisfacies.trained import FaciesModel

CALIBRATION_SAMPLES_PER_LINE = 50_000
PICTURES = 4


class SegmentationMetrics:
    """Running scores. A labelled class that the model lacks is among them, and always missed."""

    def __init__(self, model: FaciesModel, labelled: Labelled) -> None:
        unknown = {v: name for v, name in classes_of(labelled).items() if v not in model.classes}
        self.classes = model.classes | unknown
        self.ages = model.graph.age_tiers([*model.classes])
        self.confusion = Confusion(len(self.classes), sync_on_compute=False)
        self.reliability = Reliability()
        self.traces = torch.zeros(2, dtype=torch.long)  # Labelled, and inverted among them.
        # A tally may be filled by `merge` alone, and torchmetrics warns of a metric never updated.
        self.add(torch.zeros(0, 1, dtype=torch.long), torch.zeros(0, 1), np.zeros((0, 1), np.int8))

    @property
    def states(self) -> list[Tensor]:
        """The sums that make up the tally, which add over blocks and over processes."""
        return [self.confusion.counts, self.reliability.histogram, self.traces]

    def merge(self, other: "SegmentationMetrics") -> None:
        for mine, theirs in zip(self.states, other.states, strict=True):
            mine += theirs

    def add(self, predicted: Tensor, confidence: Tensor, true: np.ndarray) -> None:
        """Count (trace, sample) answers. Samples with no data have none, and are left out."""
        predicted, truth = predicted.cpu(), torch.from_numpy(true)
        scored = (truth != NO_CLASS) & (predicted != NO_CLASS)
        self.confusion.update(predicted[scored], truth[scored])
        self.reliability.update(confidence.cpu()[scored], (predicted == truth)[scored])
        traces = predicted[scored.any(dim=1)]
        self.traces += torch.tensor([len(traces), count_inversions(traces, self.ages)])

    def scores(self) -> dict[str, Any]:
        if not self.traces[0]:
            raise InputError("Every label lies on a dead or missing trace, so none can be scored.")
        counts = self.confusion.compute()
        scores = segmentation_scores(counts) | self.reliability.compute()
        if len(self.ages) > 1:
            scores["inverted_traces"] = float(self.traces[1] / self.traces[0])
        return scores | class_details(counts, list(self.classes.values()))


def score_lines(
    predictor: Predictor, lines: Sequence[LabelledLine], tally: SegmentationMetrics
) -> None:
    """Predict each line alone, at its own size: the F3 benchmark's protocol."""
    for item in _progress(lines, "score lines", predictor):
        amplitudes, true = item.read([*tally.classes])
        answer = predictor.section(amplitudes, item.survey.scale)
        tally.add(answer.classes, answer.confidence, true.T)


def score_fused(
    predictor: Predictor, survey: Survey, labels: Labels, tally: SegmentationMetrics, share: slice
) -> None:
    """Predict the cube as `predict` does, and score its labelled lines. Takes `share` of blocks."""
    lines = covering_lines(labels, ["inline"])  # Crosslines would only repeat the same labels.
    read = lru_cache(256)(lambda line: class_indices(labels.section(line), [*tally.classes]).T)
    for block in _progress(predictor.blocks(survey)[share], "score cube", predictor):
        if not labels.coverage[block.slices].any():
            continue
        for part, answer in predictor.fuse(survey, block):
            for line in lines:
                if found := answer.on_line(part, line):
                    traces, classes, confidence = found
                    tally.add(classes, confidence, read(line)[traces])


def calibrate(predictor: Predictor, lines: Sequence[LabelledLine]) -> float:
    """The temperature that fits these blind lines."""
    logits, truths = [], []
    random = np.random.default_rng(0)
    for item in lines:
        amplitudes, true = item.read([*predictor.model.classes])
        chosen = random.permutation(np.argwhere(true != NO_CLASS))[:CALIBRATION_SAMPLES_PER_LINE]
        samples, traces = chosen.T
        answer = predictor.section(amplitudes, item.survey.scale)
        logits.append(answer.logits.cpu()[:, traces, samples].T)
        truths.append(torch.from_numpy(true[samples, traces]))
    return fit_temperature(torch.cat(logits) * predictor.model.temperature, torch.cat(truths))


def draw_lines(predictor: Predictor, lines: list[LabelledLine]) -> list[Picture]:
    """Pictures of a few of `lines`, each predicted alone."""
    pictures = []
    for item in evenly_spread(lines, PICTURES):
        amplitudes, true = item.read([*predictor.model.classes])
        _, classes, confidence = predictor.section(amplitudes, item.survey.scale)
        predicted = classes.T.cpu().numpy(), confidence.T.cpu().numpy()
        pictures.append(Picture(item.survey, item.line, *predicted, true))
    return pictures


def _progress(items: Sequence[Any], title: str, predictor: Predictor) -> Any:
    shown = predictor.hardware.enable_progress_bar
    return tqdm(items, title, disable=not shown, delay=2, mininterval=1, leave=False)
