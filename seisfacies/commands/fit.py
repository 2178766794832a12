"""`fit`: from labelled lines to a finished run folder."""

import copy
import json
import logging
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from common.reports.page import show_scores
from common.reports.warnings import keeping_warnings
from common.runs.fitting import DataIdentity, FitConfig, Outcome, fill_run, save_own_fit
from common.runs.folder import Run, open_run
from common.training.hardware import choose_device
from common.training.processes import Processes
from common.training.stages import Training
from common.training.weights import inherit_weights, with_architecture_of
from common.wording import counted
from seisfacies.correction import CorrectionModule
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.history import Parent, label_hashes, undisturbed_lines
from seisfacies.data.lines import LabelledLine, evenly_spread, fingerprint_of, lines_of
from seisfacies.data.transforms import Augmentation
from seisfacies.inference.channels import adopt_attributes
from seisfacies.inference.inputs import signature_of
from seisfacies.inference.matching import match_amplitudes
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.pseudo_labels import (
    caveat,
    probe_logits,
    self_labelled,
    sharpening,
    sparsely_labelled,
    spread,
)
from seisfacies.inference.results import ScoredLines
from seisfacies.inference.scoring import (
    SegmentationMetrics,
    calibrate,
    comparable,
    draw_lines,
    score_lines,
    score_tests,
)
from seisfacies.inference.surfaces.changes import Changes, find_changes
from seisfacies.inference.surfaces.picks import tie
from seisfacies.inference.surfaces.scores import score_horizons, show_horizons
from seisfacies.io.reading import account_of, open_seismic
from seisfacies.module import FaciesModule
from seisfacies.reports.figures import grey_section, section_figure
from seisfacies.reports.pages import add_account, scores_report
from seisfacies.settings import (
    ARCHITECTURE,
    DEFAULT_STEPS,
    NETWORKS,
    PACKAGE,
    DataSettings,
    ModelSettings,
)
from seisfacies.trained import FaciesModel

# The share of the steps during which the validation lines are held out.
BLIND_SHARE = 0.4
# The share of the remaining steps, at the end, that also learn from the model's own answers.
SELF_TRAINING_SHARE = 0.6
CORRECTION_STEPS = 200
VALIDATIONS = 4
MAX_LOGGED_FILES = 12
MAX_HASHED_LINES = 2000

log = logging.getLogger(__name__)


@keeping_warnings()
def fit(out: Path, config: FitConfig[DataSettings, ModelSettings]) -> Run | None:
    """Train with some lines held out, calibrate and score on those, then train on all."""
    source = known = None
    if parent := open_run(config.from_run, PACKAGE) if config.from_run else None:
        settings = with_architecture_of(parent, config.model, ARCHITECTURE, NETWORKS)
        config = replace(config, model=settings)
        source = FaciesModel.load(parent, settings.network, with_gat=True)
        is_same_input = adopt_attributes(source, config.data)
        config = replace(config, data=_in_polarity_of(source, config.data))
        known = Parent(
            source.legend, source.graph, source.trace_hashes, source.label_hashes, is_same_input
        )
    seed = config.seed_everything
    data = SeismicDataModule(config.data, seed, known)
    data.attributes = source.attributes if source else []
    data.setup()
    for line in account_of(data.labelled, MAX_LOGGED_FILES):
        log.info("%s", line)
    torch.manual_seed(seed)
    module = FaciesModule.for_data(data, config.model)
    model = module.trained
    log.info("%s, %s.", counted(len(data.lines), "labelled line"), model.legend.summary)
    if source:
        inherit_weights(model.segmenter, source.segmenter.state_dict())
        model.trace_hashes, model.temperature = source.trace_hashes, source.temperature
        model.pseudo_labelled_hashes = source.pseudo_labelled_hashes
        model.label_hashes = source.label_hashes
        model.polarities = source.polarities | model.polarities

    def train(training: Training) -> Outcome:
        if data.news.is_correction:
            validation = _validate(model, data, training, source)
            _correct(module, data, training)
            return _outcome(model, data, data.lines, validation, training, source)
        steps = training.settings.steps(DEFAULT_STEPS, data.batches_per_epoch)
        module.compile_for(steps)
        stage = config.data.validation
        first_steps = max(1, round(BLIND_SHARE * steps)) if stage == "blind" else steps
        training.fit(module, data, stage, first_steps, training.settings.max_epochs or VALIDATIONS)
        when = f", after {first_steps} of {steps} steps"
        validation = _validate(model, data, training, source, when)
        if steps > first_steps:
            _refit(module, data, training, steps - first_steps)
        return _outcome(model, data, data.lines, validation, training, source)

    return fill_run(out, PACKAGE, config, _identity(model, data), parent, train)


@keeping_warnings()
def save_run(module: FaciesModule, data: SeismicDataModule, out: Path) -> Run | None:
    module.require_made_for(data)
    model = copy.deepcopy(module.trained)

    def finish(training: Training) -> Outcome:
        return _outcome(model, data, data.training, _validate(model, data, training), training)

    settings, steps = (data.settings, module.settings), module.steps_trained
    return save_own_fit(out, PACKAGE, settings, steps, _identity(model, data), finish)


def _in_polarity_of(source: FaciesModel, data: DataSettings) -> DataSettings:
    """Fine-tuning would learn either polarity, but would first have to forget the other."""
    if data.polarity or data.dataset or data.seismic is None:
        return data
    surveys = open_seismic(data.seismic, data)
    match_amplitudes(source, surveys, refuse=False)
    is_reversed = all(survey.polarity == "reversed" for survey in surveys)
    return replace(data, polarity="reversed") if is_reversed else data


def _validate(
    model: FaciesModel,
    data: SeismicDataModule,
    training: Training,
    source: FaciesModel | None = None,
    when: str = "",
) -> ScoredLines:
    """Calibrate `model` on the validation lines, and score it there."""
    predictor = Predictor(model, training.settings, choose_device(training.settings))
    # Corrections are made where a run is wrong, so they would teach it too little confidence.
    if data.split.is_unseen and not data.news.is_correction:
        model.temperature = calibrate(predictor, data.validation)
    elif not data.split.is_unseen:
        log.warning("--from_run has seen all these lines: no blind score, and no new calibration.")
    metrics = SegmentationMetrics(model, [])
    score_lines(predictor, data.validation, metrics)
    method = data.split.method + when + caveat(model, {item.survey for item in data.validation})
    scores: dict[str, Any] = metrics.compute() | {"method": method}
    tie(predictor, data.training, source)
    scores["per_horizon"] = score_horizons(predictor, data.validation, source)
    show_scores("validation", scores)
    show_horizons(scores)
    scored = {row["class"] for row in scores["per_class"]}
    unscored = [name for name in model.classes.values() if name not in scored]
    if unscored and not data.news.is_correction:
        log.warning(
            "The held-out labels lack %s, so that score leaves it out.", ", ".join(unscored)
        )
    pictures = draw_lines(predictor, data.validation)
    return ScoredLines({"validation": scores}, {"validation": pictures})


def _refit(module: FaciesModule, data: SeismicDataModule, training: Training, steps: int) -> None:
    """Train on all labels; in a cube that has few, end on the model's own answers as well."""
    cubes = sparsely_labelled(data.lines) if data.settings.self_training else []
    last_steps = int(SELF_TRAINING_SHARE * steps) if cubes else 0
    training.fit(module, data.on(data.lines), "refit", steps - last_steps)
    if last_steps:
        predictor = Predictor(module.trained, training.settings, choose_device(training.settings))
        own = self_labelled(predictor, cubes, data.lines)
        log.info("Self-training on confident answers in %s.", counted(len(own), "line"))
        before = probe_logits(predictor, cubes[0])
        training.fit(module, data.on(data.lines, own), "self-training", last_steps)
        predictor = Predictor(module.trained, training.settings, predictor.device)
        module.trained.temperature *= sharpening(before, probe_logits(predictor, cubes[0]))
        module.trained.pseudo_labelled_hashes.update(*(item.trace_hashes() for item in own))


def _correct(module: FaciesModule, data: SeismicDataModule, training: Training) -> None:
    """Learn painted corrections, and keep the answers of the run before everywhere else.

    Corrected picks need no training, since a horizon passes through its picks in any case.
    """
    corrected = data.news.lines
    log.info("These labels correct the run in a few places. The rest of its map is kept still.")
    if module.trained.ties and not data.news.is_painted:
        return
    both = data.on(corrected, undisturbed_lines(corrected))
    both.augmentation = Augmentation(noise=0, rotation=0)
    steps = min(CORRECTION_STEPS, training.settings.steps(CORRECTION_STEPS, data.batches_per_epoch))
    training.fit(CorrectionModule(module), both, "correction", steps)


def _outcome(
    model: FaciesModel,
    data: SeismicDataModule,
    learned: list[LabelledLine],
    results: ScoredLines,
    training: Training,
    source: FaciesModel | None = None,
) -> Outcome:
    """Add the scores on the test sets to the validation's `results`, and report both."""
    hashes = (item.trace_hashes() for item in evenly_spread(learned, MAX_HASHED_LINES))
    model.trace_hashes = model.trace_hashes.union(*hashes)
    changes = _tie_to_all(model, learned, training, source)
    model.label_hashes = label_hashes(learned, model.label_hashes)
    if data.tests:
        processes = Processes(training.settings)
        predictor = Predictor(model, training.settings, processes.device)
        surveys = [survey for labelled in data.tests.values() for survey, _ in labelled]
        match_amplitudes(model, surveys, refuse=False)
        tested = score_tests(predictor, data.tests, processes)
        results = ScoredLines(tested.scores | results.scores, tested.pictures | results.pictures)
    names, examples = [*model.classes.values()], {}
    for name, (picture, *_) in results.pictures.items():
        split, grey = name.removesuffix("_unfused"), grey_section(picture.survey, picture.line)
        masks = {"prediction": picture.predicted, "labels": np.asarray(picture.true)}
        training.tracker.log_masks(f"{split}/section", grey, masks, names)
        examples[split] = section_figure(picture, names)
    report = scores_report(
        f"Seismic facies: {training.draft.folder.resolve().name}", model, results, changes
    )
    tested_on = [f"Test: {line}" for each in data.tests.values() for line in account_of(each)]
    add_account(report, account_of(data.labelled) + tested_on)
    saved = model.to_plain() | {"survey_signature": signature_of(data.settings.seismic)}
    saved["changes"] = changes.rows if changes else []
    return Outcome(model.weights(), saved, results.scores, report, examples)


def _tie_to_all(
    model: FaciesModel, lines: list[LabelledLine], training: Training, source: FaciesModel | None
) -> Changes | None:
    """Give `model` the picks on `lines`, and compare it with the run that it went on from."""
    device, survey = choose_device(training.settings), lines[0].survey
    predictor = Predictor(model, training.settings, device)
    picks = tie(predictor, lines, source)
    if not (source and picks):
        return None
    parent = Predictor(source, training.settings, device)
    return find_changes(predictor, parent, survey, picks[survey])


def _identity(model: FaciesModel, data: SeismicDataModule) -> DataIdentity:
    # A user's test data is opened now, so that a mistake in it does not wait for the training.
    tests = [] if data.settings.dataset else [comparable(model, t) for t in data.tests.values()]
    graph = zlib.crc32(json.dumps(model.graph.to_plain()).encode())
    fingerprint = f"{fingerprint_of(data.labelled)} {[*map(fingerprint_of, tests)]} {graph}"
    # A fingerprint only samples the amplitudes.
    labelled = data.lines + [item for test in tests for item in lines_of(test)]
    lines = [(item.survey, item.line) for item in labelled]
    lines += [(cube, line) for cube in sparsely_labelled(data.lines) for line in spread(cube)]
    amplitudes = [zlib.crc32(survey.channels(line).tobytes()) for survey, line in lines]
    return DataIdentity(data.dataset.name, fingerprint, f"{model.to_plain()} {amplitudes}")
