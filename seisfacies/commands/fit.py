"""`fit`: from labelled lines to a finished run folder."""

import json
import logging
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from common.errors import InputError
from common.reports.page import score_line
from common.runs.fitting import FitConfig, Outcome, fill_run
from common.runs.folder import Run, open_run
from common.training.hardware import choose_device
from common.training.processes import Processes
from common.training.stages import Training
from common.training.weights import inherit_weights, with_architecture_of
from common.wording import counted
from seisfacies.commands.test import comparable, score_tests
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.datasets import Tests, find_dataset
from seisfacies.data.lines import (
    Labelled,
    LabelledLine,
    Split,
    blind_split,
    classes_of,
    evenly_spread,
    fingerprint_of,
    lines_of,
    random_split,
)
from seisfacies.graph.datamodule import GraphDataModule, graph_tensors
from seisfacies.graph.derivation import Successions
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.pseudo_labels import caveat, self_labelled, sparsely_labelled
from seisfacies.inference.scoring import SegmentationMetrics, calibrate, draw_lines, score_lines
from seisfacies.module import FaciesModule
from seisfacies.reports.figures import section_figure
from seisfacies.reports.pages import Results, scores_report
from seisfacies.settings import (
    ARCHITECTURE,
    DEFAULT_STEPS,
    NETWORKS,
    PACKAGE,
    DataSettings,
    ModelSettings,
)
from seisfacies.trained import FaciesModel, sampling_of

# The share of the steps during which the validation lines are held out.
BLIND_SHARE = 0.4
# The share of the remaining steps, at the end, that also learn from the model's own answers.
SELF_TRAINING_SHARE = 0.6
STEPS_WORTH_COMPILING = 10_000
VALIDATIONS = 4
MAX_VALIDATION_LINES = 12
MAX_GRAPH_LINES = 100
MAX_MARKED_LINES = 2000

log = logging.getLogger(__name__)


def fit_run(out: Path, config: FitConfig[DataSettings, ModelSettings]) -> Run | None:
    data, source = config.data, open_run(config.from_run, PACKAGE) if config.from_run else None
    if source:
        kept = with_architecture_of(source, config.model, ARCHITECTURE, NETWORKS)
        config = replace(config, model=kept)
    dataset = find_dataset(data)
    labelled = dataset.training()
    lines = lines_of(labelled)[:: data.line_step]
    torch.manual_seed(config.seed_everything)
    model = _new_model(labelled, lines, data, config.model)
    if source:
        _inherit(model, FaciesModel.load(source, config.model.network))
    # A user's test data is opened now, so that a mistake in it does not wait for the training.
    tests: Tests = {name: cache(open_set) for name, open_set in dataset.tests.items()}
    tested = (
        [] if data.dataset else [fingerprint_of(comparable(model, t())) for t in tests.values()]
    )

    def train(training: Training) -> Outcome:
        return _outcome(model, _train(model, lines, data, training), tests, training)

    graph = zlib.crc32(json.dumps(model.graph.to_plain()).encode())
    inputs_hash = f"{fingerprint_of(labelled)} {tested} {graph}"
    return fill_run(out, PACKAGE, config, inputs_hash, source, dataset.name, train)


def _new_model(
    labelled: Labelled, lines: list[LabelledLine], data: DataSettings, settings: ModelSettings
) -> FaciesModel:
    classes = classes_of(labelled)
    if len(classes) < 2:
        raise InputError(f"The labels hold only {', '.join(classes.values())}. Label two classes.")
    successions = Successions(i.read([*classes])[1] for i in evenly_spread(lines, MAX_GRAPH_LINES))
    if not successions.counts:
        raise InputError("Every label lies on a dead or missing trace. Check the line numbers.")
    knowledge = GraphDataModule(data.graph, classes, successions)
    tiers = knowledge.tiers if settings.ordered_decoding else [list(range(len(classes)))]
    log.info(
        "%s, %d classes, %s.",
        counted(len(lines), "labelled line"),
        len(classes),
        "in age order" if len(tiers) > 1 else "with no age order",
    )
    module = FaciesModule(settings, graph_tensors(knowledge.graph, [*classes]))
    survey, labels = labelled[0]
    return FaciesModel(
        module,
        knowledge.classes,
        knowledge.graph,
        tiers,
        labels.tops,
        sampling_of(survey),
        survey.geometry.shape[2],
        data.resize,
    )


def _train(
    model: FaciesModel, lines: list[LabelledLine], data: DataSettings, training: Training
) -> Results:
    """Train with some lines held out, calibrate and score on those, then train on all."""
    is_blind = data.validation == "blind"
    split, can_calibrate = _split(lines, model.marks, is_blind, training.seed)
    validation = evenly_spread(split.validation, MAX_VALIDATION_LINES)

    held_out = _datamodule(model, data, split.training, validation=validation)
    steps = training.settings.steps(DEFAULT_STEPS, held_out.steps_per_epoch)
    wanted = model.module.settings.compile
    if steps >= STEPS_WORTH_COMPILING if wanted is None else wanted:
        model.module.compile_training()
    first_steps = max(1, round(BLIND_SHARE * steps)) if is_blind else steps
    validations = training.settings.max_epochs or VALIDATIONS
    training.fit(model.module, held_out, data.validation, first_steps, validations)

    predictor = Predictor(model, training.settings, choose_device(training.settings))
    if can_calibrate:
        model.temperature = calibrate(predictor, validation)
    else:
        log.warning("--from_run has seen all these lines: no blind score, and no new calibration.")
    tally = SegmentationMetrics(model, [])
    score_lines(predictor, validation, tally)
    method = f"{split.method}, after {first_steps} of {steps} steps"
    method += caveat(model, {item.survey for item in validation})
    scores: dict[str, Any] = tally.scores() | {"method": method}
    log.info("validation (%s): %s", scores["method"], score_line(scores))
    scored = {row["class"] for row in scores["per_class"]}
    if unscored := [name for name in model.classes.values() if name not in scored]:
        log.warning(
            "The held-out labels lack %s, so that score leaves it out.", ", ".join(unscored)
        )
    results = Results({"validation": scores}, {"validation": draw_lines(predictor, validation)})

    if steps > first_steps:
        _refit(model, lines, data, training, steps - first_steps)
    model.marks = model.marks.union(
        *(item.marks() for item in evenly_spread(lines, MAX_MARKED_LINES))
    )
    return results


def _refit(
    model: FaciesModel,
    lines: list[LabelledLine],
    data: DataSettings,
    training: Training,
    steps: int,
) -> None:
    """Train on all labels; in a cube that has few, end on the model's own answers as well."""
    cubes = sparsely_labelled(lines) if data.self_training else []
    last_steps = int(SELF_TRAINING_SHARE * steps) if cubes else 0
    training.fit(model.module, _datamodule(model, data, lines), "refit", steps - last_steps)
    if last_steps:
        predictor = Predictor(model, training.settings, choose_device(training.settings))
        pseudo_labelled = self_labelled(predictor, cubes, lines)
        log.info("Self-training on confident answers in %s.", counted(len(pseudo_labelled), "line"))
        both = _datamodule(model, data, lines, pseudo_labelled=pseudo_labelled)
        training.fit(model.module, both, "self-training", last_steps)
        model.pseudo_labelled_hashes.update(*(item.marks() for item in pseudo_labelled))


def _datamodule(
    model: FaciesModel, data: DataSettings, lines: list[LabelledLine], **others: list[LabelledLine]
) -> SeismicDataModule:
    return SeismicDataModule(lines, [*model.classes], data, model.module.trace_multiple, **others)


def _split(
    lines: list[LabelledLine], seen: set[int], is_blind: bool, seed: int
) -> tuple[Split, bool]:
    """Hold out only lines that the run to fine-tune has not `seen`. False if there are none."""
    old = [item for item in lines if seen and item.is_among(seen)]
    new = [item for item in lines if item not in old]
    split = blind_split(new or lines) if is_blind else random_split(new or lines, seed)
    if new:
        return split._replace(training=split.training + old), True
    return split._replace(
        method=f"{split.method} but NOT BLIND, as --from_run trained on it"
    ), False


def _outcome(model: FaciesModel, results: Results, tests: Tests, training: Training) -> Outcome:
    """Add the scores on `tests` to the validation's `results`, and report both."""
    if tests:
        processes = Processes(training.settings)
        predictor = Predictor(model, training.settings, processes.device)
        tested = score_tests(predictor, tests, processes)
        results = Results(tested.scores | results.scores, tested.pictures | results.pictures)
    names = [*model.classes.values()]
    for split, (picture, *_) in results.pictures.items():
        masks = {"prediction": picture.predicted, "labels": np.asarray(picture.true)}
        training.tracker.log_masks(f"{split}/section", picture.grey(), masks, names)
    title = f"Seismic facies: {training.draft.folder.resolve().name}"
    report = scores_report(title, model, results)
    example = section_figure(next(iter(results.pictures.values()))[0], names)
    return Outcome(model.weights(), model.to_plain(), results.scores, report, example)


def _inherit(model: FaciesModel, source: FaciesModel) -> None:
    inherit_weights(model.module, source.module.state_dict())
    model.marks, model.pseudo_labelled_hashes = source.marks, source.pseudo_labelled_hashes
    model.temperature = source.temperature
