"""Scoring a model on labelled lines, each predicted alone or fused in 3D."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from tqdm.auto import tqdm

from common.classes import NO_CLASS
from common.errors import InputError
from common.metrics import (
    ClassMetrics,
    segmentation_scores,
)
from common.reports.page import show_scores
from common.training.devices.processes import Processes
from common.wording import counted, listed
from seisfacies.data.lines import (
    Labelled,
    LabelledLine,
    classes_of,
    covering_lines,
    directions_of,
    evenly_spread,
    fingerprint_of,
    lines_of,
)
from seisfacies.data.sets import nearest_allowed
from seisfacies.inference.decoding import count_inversions
from seisfacies.inference.evaluation.results import Picture, ScoredLines
from seisfacies.inference.evaluation.transduction import caveat
from seisfacies.inference.interpretation import interpret_block
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.picks import picks_of
from seisfacies.inference.surfaces.scores import HorizonErrors, show_horizons
from seisfacies.io.labels.opening import interpret
from seisfacies.io.survey import Survey
from seisfacies.trained import FaciesModel

MAX_CHECKED_LINES = 50
PICTURES = 4
OWN_OUTPUT = "; NOT BLIND, as these labels are a run's own output"
OWN_OUTPUT_ACCURACY = 0.9999


class SegmentationMetrics(ClassMetrics):
    """Also counts inverted traces. A labelled class that the model lacks is always missed."""

    def __init__(self, model: FaciesModel, labelled: Labelled) -> None:
        unknown = {v: name for v, name in classes_of(labelled).items() if v not in model.classes}
        self.classes = model.classes | unknown
        super().__init__([*self.classes.values()], segmentation_scores)
        self.ages = model.graph.age_tiers([*model.classes])
        self.traces = torch.zeros(2, dtype=torch.long)  # Labelled, and inverted among them.

    @property
    def states(self) -> list[Tensor]:
        return [*super().states, self.traces]

    def update(self, predicted: Tensor, confidence: Tensor, allowed: Tensor) -> None:
        """Add (trace, sample) answers. One is right if its (class, trace, sample) set allows it."""
        true = nearest_allowed((predicted := predicted.cpu())[None], allowed[None])[0]
        super().update(predicted, confidence.cpu(), true)
        traces = predicted[(true != NO_CLASS).any(dim=1)]
        self.traces += torch.tensor([len(traces), count_inversions(traces, self.ages)])

    def compute(self) -> dict[str, Any]:
        if not self.traces[0]:
            raise InputError("Every label lies on a dead or missing trace, so none can be scored.")
        inverted = {"inverted_traces": float(self.traces[1] / self.traces[0])}
        return super().compute() | (inverted if len(self.ages) > 1 else {})


def score_tests(
    predictor: Predictor, tests: dict[str, Labelled], processes: Processes
) -> ScoredLines:
    """Score each test set, and all of them pooled as `test`.

    A cube has two scores: `NAME` with both directions fused, as `predict` writes it, and
    `NAME_unfused` with each line predicted alone, which is the F3 benchmark's official protocol.
    """
    sets = {name: comparable(predictor.model, labelled) for name, labelled in tests.items()}
    everything = [pair for labelled in sets.values() for pair in labelled]
    sample = evenly_spread(lines_of(everything), MAX_CHECKED_LINES)
    seen = [item.name for item in sample if item.is_among(predictor.model.trace_hashes)]
    caveats = f"; NOT BLIND, as the run has trained on {listed(seen, 3)}" if seen else ""
    caveats += caveat(predictor.model, (survey for survey, _ in everything))
    if any(labels.predicted.any() for _, labels in everything):
        caveats += OWN_OUTPUT
    is_cube = all(len(directions_of(survey)) == 2 for survey, _ in everything)
    method = "both directions fused" if is_cube else "each line predicted alone"
    scores = _score_as_written(predictor, sets, processes, method + caveats)
    if is_cube:
        scores |= _score_unfused(predictor, sets, processes, "each line predicted alone" + caveats)
    for name, split in scores.items():
        show_scores(name, split)
        show_horizons(split)
    pictures = draw_lines(predictor, lines_of(everything))
    return ScoredLines(scores, {"test_unfused" if is_cube else "test": pictures})


def _score_as_written(
    predictor: Predictor, sets: dict[str, Labelled], processes: Processes, method: str
) -> dict[str, dict[str, Any]]:
    """The scores of the facies and horizons that `predict` writes."""
    model, everything = predictor.model, [pair for each in sets.values() for pair in each]
    scores, pooled, all_errors = {}, SegmentationMetrics(model, everything), HorizonErrors(model)
    for name, labelled in sets.items():
        metrics, errors = SegmentationMetrics(model, everything), HorizonErrors(model)
        for survey, labels in _progress(labelled, "score surveys", predictor):
            items = [LabelledLine.of(survey, labels, i) for i in covering_lines(labels, ["inline"])]
            boundaries = _score_survey(predictor, survey, items, metrics, processes.share)
            processes.add_up([boundaries])
            for true in picks_of(model, items if errors.names else []).values():
                errors.add(survey, boundaries.numpy(), true)
        processes.add_up(metrics.states)
        pooled.merge(metrics)
        all_errors.merge(errors)
        scores[name] = _described(metrics, labelled, method) | {"per_horizon": errors.rows()}
    scores["test"] = _described(pooled, everything, method) | {"per_horizon": all_errors.rows()}
    return scores


def _score_unfused(
    predictor: Predictor, sets: dict[str, Labelled], processes: Processes, method: str
) -> dict[str, dict[str, Any]]:
    everything = [pair for labelled in sets.values() for pair in labelled]
    scores, pooled = {}, SegmentationMetrics(predictor.model, everything)
    for name, labelled in sets.items():
        metrics = SegmentationMetrics(predictor.model, everything)
        score_lines(predictor, lines_of(labelled)[processes.share], metrics)
        processes.add_up(metrics.states)
        pooled.merge(metrics)
        scores[f"{name}_unfused"] = _described(metrics, labelled, method)
    return scores | {"test_unfused": _described(pooled, everything, method)}


def _described(metrics: SegmentationMetrics, labelled: Labelled, method: str) -> dict[str, Any]:
    scores = metrics.compute()
    # A copy of a result, such as facies.npy, says nothing of where it came from.
    is_whole = all(labels.coverage.mean() > 0.5 for _, labels in labelled)
    if is_whole and scores["pa"] >= OWN_OUTPUT_ACCURACY and "NOT BLIND" not in method:
        method += OWN_OUTPUT
    return scores | {
        "method": f"{counted(len(lines_of(labelled)), 'line')}, {method}",
        "split": fingerprint_of(labelled),
    }


def comparable(model: FaciesModel, labelled: Labelled) -> Labelled:
    """`labelled` in the model's own classes, or the reason that it cannot be scored."""
    for survey, _ in labelled:
        model.require_same_sampling(survey)
    if all(model.legend.including(labels.classes) == labels.legend for _, labels in labelled):
        return labelled
    return interpret([labels.interpretation for _, labels in labelled], model.legend)


def score_lines(
    predictor: Predictor, lines: Sequence[LabelledLine], metrics: SegmentationMetrics
) -> None:
    """Predict each line alone, at its own size: the F3 benchmark's protocol."""
    for item in _progress(lines, "score lines", predictor):
        amplitudes, allowed = item.read_sets([*metrics.classes])
        answer = predictor.section(amplitudes, item.survey)
        metrics.update(answer.classes, answer.confidence, torch.from_numpy(allowed).mT)


def _score_survey(
    predictor: Predictor,
    survey: Survey,
    items: list[LabelledLine],
    metrics: SegmentationMetrics,
    share: slice,
) -> Tensor:
    """Score these lines in this process's `share` of the blocks. Returns their boundaries."""
    model, picks = predictor.model, predictor.model.guides_on(survey)
    boundaries = torch.zeros(len(boundary_names(model)), *survey.geometry.shape[:2])
    read = lru_cache(64)(lambda item: torch.from_numpy(item.read_sets([*metrics.classes])[1]).mT)
    for block in _progress(predictor.blocks(survey)[share], "score cube", predictor):
        if not items or not items[0].labels.coverage[block.slices].any():
            continue
        for part, found in interpret_block(predictor, survey, block, block, picks):
            boundaries[:, *part.slices] = found.boundaries
            for item in items:
                if met := part.meets(item.line):
                    traces, at = met
                    metrics.update(found.classes[at], found.confidence[at], read(item)[:, traces])
    return boundaries


def draw_lines(predictor: Predictor, lines: list[LabelledLine]) -> list[Picture]:
    """Pictures of a few of the best labelled of `lines`, each predicted alone."""
    pictures, most = [], max(item.traces.mean() for item in lines)
    for item in evenly_spread([i for i in lines if 2 * i.traces.mean() >= most], PICTURES):
        amplitudes, true = item.read([*predictor.model.classes])
        _, classes, confidence = predictor.section(amplitudes, item.survey)
        predicted = classes.T.cpu().numpy(), confidence.T.cpu().numpy()
        pictures.append(Picture(item.survey, item.line, *predicted, true))
    return pictures


def _progress(items: Sequence[Any], title: str, predictor: Predictor) -> Any:
    shown = predictor.hardware.enable_progress_bar
    return tqdm(items, title, disable=not shown, delay=2, mininterval=1, leave=False)
