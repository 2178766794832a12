"""`fit` and `crossval`: from labelled wells to a finished run folder."""

import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.runs.fitting import FitConfig, Outcome, fill_run
from common.runs.folder import Run, open_run
from common.settings import TrainerSettings
from common.training.hardware import choose_device
from common.training.stages import Training
from common.training.weights import with_architecture_of
from common.wording import listed
from lithogiat.commands.predict import options_for
from lithogiat.data.contests import contest_of
from lithogiat.data.datasets import read_dataset
from lithogiat.data.splits import (
    MIN_WELLS,
    Split,
    blind_split,
    identities,
    labelled,
    trainable,
    unseen,
)
from lithogiat.inference.predictor import Predictor, WellLogits
from lithogiat.inference.scoring import (
    Result,
    calibrate,
    classes_of,
    error_rate,
    in_terms_of,
    score,
    score_wells,
)
from lithogiat.io.reading import WellSet
from lithogiat.io.well import Well
from lithogiat.recipe import Recipe
from lithogiat.reports.pages import describe_inputs, example_figure, scores_report
from lithogiat.settings import NETWORKS, PACKAGE, DataSettings, ModelSettings
from lithogiat.trained import LithologyModel

FIT_FOLDS = 5
CROSSVAL_FOLDS = 10
MIN_LABELS = 20
# Context evens out tools, but misleads in a well with another mix of rocks. It is left out where
# the held-out errors without it are few, or clearly lower. A near tie is noise: it goes to context
# unless the wells are too few to have shown other mixes.
FEW_ERRORS, CLEARLY_LOWER, FEW_WELLS = 0.04, 0.95, 4

log = logging.getLogger(__name__)


def fit_run(
    out: Path, config: FitConfig[DataSettings, ModelSettings], *, is_crossval: bool
) -> Run | None:
    """Score and calibrate on held-out folds, then train on all labels.

    A fold of `fit` trains one network; a fold of `crossval` trains the whole ensemble.
    """
    data, settings, source = config.data, config.model, None
    if parent := open_run(config.from_run, PACKAGE) if config.from_run else None:
        settings = with_architecture_of(parent, settings, ["network"], NETWORKS)
        source = LithologyModel.load(parent, settings.network)
        source.require_gradients("be fine-tuned")
        if data.context not in (None, source.preprocessing.context):
            raise InputError(
                f"Fine-tuning keeps the inputs of {parent.folder}. Leave out --data.context."
            )
        data = replace(data, context=source.preprocessing.context)
    found, test = read_dataset(options_for(source, data) if source else data)
    test = None if is_crossval else test
    wells = trainable(found.wells)
    found = replace(found, wells=wells + [w for w in found.wells if pd.isna(w.labels).all()])
    contest = contest_of(data)
    names = found.label_names or (contest.names if contest else {})
    recipe = Recipe(data, settings, classes_of(wells), names, source)
    _check_wells(wells, test, recipe)
    inputs = describe_inputs(found, recipe.preprocessing(wells))
    inputs += [f"Not read: {line}" for line in found.failures + (test.failures if test else [])]
    log.info("%s", "\n".join(inputs))

    def train(training: Training) -> Outcome:
        training.settings = _in_fp32_on_cpu(training.settings)
        model, results = _train(recipe, found, training, is_crossval)
        if test:
            predictor = Predictor(model, choose_device(training.settings))
            results = {"test": score_wells(predictor, test, contest), **results}
        return _outcome(model, results, training, inputs)

    config = replace(config, data=data, model=settings)
    inputs_hash = f"{found.fingerprint} {test and test.fingerprint} {is_crossval}"
    return fill_run(out, PACKAGE, config, inputs_hash, parent, _dataset_name(data), train)


def _train(
    recipe: Recipe, found: WellSet, training: Training, is_crossval: bool
) -> tuple[LithologyModel, dict[str, Result]]:
    wells, contest = labelled(found.wells), contest_of(recipe.data)
    inherited = recipe.source.wells if recipe.source else []
    split = _split(wells, recipe, is_crossval)
    members = recipe.settings.members if is_crossval else 1
    evidence = None
    if recipe.data.context is None and split.folds:
        recipe, evidence = _choose_context(recipe, wells, split, training)
    if evidence is None or members > 1:
        evidence = recipe.hold_out(wells, split, members, "fold", training)

    model = recipe.train(wells, recipe.settings.members, "final", training)
    model.temperature, predictions = calibrate(split.folds, evidence, recipe.classes)
    model.label_names = recipe.label_names
    model.mnemonics = found.mnemonics
    model.wells = inherited + identities(unseen(wells, inherited))
    if not predictions:
        return model, {}
    method = split.method + ("; one network each" if members < recipe.settings.members else "")
    return model, {"validation": score("validation", predictions, model, method, contest)}


def _choose_context(
    recipe: Recipe, wells: list[Well], split: Split, training: Training
) -> tuple[Recipe, list[list[WellLogits]]]:
    """The recipe with context or without, and what one network of it makes of each fold."""
    plain = replace(recipe, data=replace(recipe.data, context=False))
    with_context = recipe.hold_out(wells, split, 1, "context", training)
    without_context = plain.hold_out(wells, split, 1, "plain", training)
    errors = [
        error_rate(split.folds, each, recipe.classes) for each in (with_context, without_context)
    ]
    margin = CLEARLY_LOWER if len(wells) <= FEW_WELLS else 1 / CLEARLY_LOWER
    helps = errors[1] > FEW_ERRORS and errors[0] < margin * errors[1]
    verdict = "it is used" if helps else "it is left out"
    log.info("Held-out error is %.3f with context and %.3f without, so %s.", *errors, verdict)
    return (recipe, with_context) if helps else (plain, without_context)


def _split(wells: list[Well], recipe: Recipe, is_crossval: bool) -> Split:
    """A well that the run to fine-tune has learned from is not blind, and is never held out."""
    new = unseen(wells, recipe.source.wells if recipe.source else [])
    if not new:
        log.warning("--from_run has seen all these wells: no blind score, and no calibration.")
        return Split([], "")
    count = recipe.data.folds or (CROSSVAL_FOLDS if is_crossval else FIT_FOLDS)
    return blind_split(new, count, whole_wells=len(wells) >= (2 if is_crossval else MIN_WELLS))


def _check_wells(wells: list[Well], test: WellSet | None, recipe: Recipe) -> None:
    """Refuse now what would fail, or mislead, after the training."""
    if len(recipe.classes) < 2:
        raise InputError("The labels hold fewer than two classes. See `lithogiat inspect`.")
    if sum(pd.notna(well.labels).sum() for well in wells) < MIN_LABELS:
        raise InputError(f"Fewer than {MIN_LABELS} depths are labelled. Label more.")
    tested = labelled(in_terms_of(recipe.classes, recipe.label_names, test)) if test else []
    blind = {well.name for well in unseen(tested, identities(wells))}
    if shared := [well.name for well in tested if well.name not in blind]:
        raise InputError(f"{listed(shared)}: in both the training and the test wells. Choose one.")
    sampling = recipe.preprocessing(wells).sampling
    for well in wells + tested:
        sampling.step_in(well)


def _outcome(
    model: LithologyModel, results: dict[str, Result], training: Training, inputs: list[str]
) -> Outcome:
    examples = {split: example_figure(model, result) for split, result in results.items()}
    for split, figure in examples.items():
        training.tracker.log_figure(f"{split}/well", figure)
    title = f"Lithology: {training.draft.folder.resolve().name}"
    report = scores_report(title, model, results, inputs)
    scores = {split: result.scores for split, result in results.items()}
    example = next(iter(examples.values()), None)
    return Outcome(model.weights(), model.to_plain(), scores, report, example)


def _in_fp32_on_cpu(trainer: TrainerSettings) -> TrainerSettings:
    """At these widths a CPU takes twice as long in bf16, even one that has it."""
    is_ours_to_choose = trainer.precision == "auto" and choose_device(trainer).type == "cpu"
    return replace(trainer, precision="32-true") if is_ours_to_choose else trainer


def _dataset_name(data: DataSettings) -> str:
    return data.dataset or (data.wells.resolve().stem if isinstance(data.wells, Path) else "wells")
