"""`fit` and `crossval`: from labelled wells to a finished run folder."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import torch
from lightning.pytorch.callbacks import EarlyStopping
from torch import nn

from common.devices import choose_device
from common.errors import InputError
from common.report import png
from common.runs import Run, RunDraft, open_run, start_run
from common.settings import TrainerSettings, is_main_process
from common.tracking import Tracker
from common.training import Training
from lithogiat.contests import contest_of
from lithogiat.datamodule import WellDataModule
from lithogiat.datasets import read_dataset
from lithogiat.evaluation import (
    Result,
    calibrate,
    classes_of,
    error_rate,
    in_terms_of,
    score,
    score_wells,
)
from lithogiat.io.files import listed
from lithogiat.io.labels import Label
from lithogiat.io.reading import WellSet
from lithogiat.io.well import Well
from lithogiat.model import Ensemble, LithologyModel
from lithogiat.module import LithologyModule, build_network
from lithogiat.prediction import options_for
from lithogiat.predictor import Evidence, Predictor
from lithogiat.preprocessing import Preprocessing
from lithogiat.report import describe_inputs, example_figure, scores_report
from lithogiat.settings import NETWORKS, PACKAGE, DataSettings, ModelSettings
from lithogiat.splits import (
    Split,
    blind_split,
    identities,
    labelled,
    trainable,
    unseen,
    within,
    without,
)

MIN_STEPS = 600
EPOCHS = 3
FIT_FOLDS = 5
CROSSVAL_FOLDS = 10
MIN_LABELS = 20
# Context evens out tools, but misleads in a well with another mix of rocks. It is left out where
# the held-out errors without it are few, or clearly lower. A near tie is noise: it goes to context
# unless the wells are too few to have shown other mixes.
FEW_ERRORS, CLEARLY_LOWER, FEW_WELLS = 0.04, 0.95, 4
STOPPING_CHECKS = 40
STOPPING_PATIENCE = 5

log = logging.getLogger(__name__)


@dataclass
class Recipe:
    """Trains a model on any of the wells: on those outside a fold, or on all."""

    data: DataSettings
    settings: ModelSettings
    classes: list[Label]
    label_names: dict[Label, str]
    source: LithologyModel | None

    def train(self, wells: list[Well], members: int, stage: str, run: Training) -> LithologyModel:
        stopping: list[Well] = []
        if self.settings.early_stopping:
            [fold] = blind_split(wells, 1).folds
            wells, stopping = without(wells, fold), within(wells, fold)
        preprocessing = self.preprocessing(wells)
        data = WellDataModule(wells, stopping, preprocessing, self.classes, self.data)
        epoch = data.steps_per_epoch
        steps = run.settings.steps(max(MIN_STEPS, EPOCHS * epoch), epoch)
        networks = []
        for member in range(members):
            torch.manual_seed(run.seed * 1000 + member)
            networks.append(self._new_network(data, member))
            module = LithologyModule(networks[-1], len(self.classes), self.settings)
            name = f"{stage}-{member + 1}" if members > 1 else stage
            if stopping:
                stop = EarlyStopping("val/loss", patience=STOPPING_PATIENCE)
                run.fit(module, data, name, steps, STOPPING_CHECKS, [stop])
            else:
                run.fit(module, data, name, steps)
        ensemble = Ensemble(networks)
        return LithologyModel(ensemble, preprocessing, data.novelty, self.classes, self.data.window)

    def hold_out(
        self, wells: list[Well], split: Split, members: int, stage: str, run: Training
    ) -> list[list[Evidence]]:
        """For each fold, what a model trained without it makes of its wells."""
        evidence = []
        for number, fold in enumerate(split.folds, 1):
            model = self.train(without(wells, fold), members, f"{stage}{number}", run)
            predictor = Predictor(model, choose_device(run.settings))
            evidence.append([predictor.weigh(well) for well in wells if well.name in fold])
        return evidence

    def preprocessing(self, wells: list[Well]) -> Preprocessing:
        if self.source:
            return self.source.preprocessing
        return Preprocessing.fit(wells, self.data.context is not False)

    def _new_network(self, data: WellDataModule, member: int) -> nn.Module:
        in_features = len(data.preprocessing.feature_names)
        network = build_network(self.settings.network, in_features, data.filters)
        if self.source:
            # Take every weight that fits; those sized by the classes may not. Buffers, such as
            # the CSC filters, belong to the new wells.
            members = self.source.ensemble.members
            shapes = {name: weight.shape for name, weight in network.named_parameters()}
            trained = members[member % len(members)].named_parameters()
            fitting = {name: each for name, each in trained if each.shape == shapes[name]}
            network.load_state_dict(fitting, strict=False)
        return network


def fit_run(
    out: Path,
    data: DataSettings,
    settings: ModelSettings,
    trainer: TrainerSettings,
    seed: int,
    from_run: Path | None,
    *,
    is_crossval: bool,
) -> Run | None:
    """Score and calibrate on held-out folds, then train on all labels.

    A fold of `fit` trains one network; a fold of `crossval` trains the whole ensemble.
    """
    parent = open_run(from_run, PACKAGE) if from_run else None
    source = None
    if parent:
        settings = _with_network_of(parent, settings)
        source = LithologyModel.load(parent, settings.network)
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

    config: dict[str, object] = {"seed_everything": seed, "from_run": from_run}
    config |= {"data": data, "model": settings, "trainer": trainer}
    fingerprints = [found.fingerprint, test and test.fingerprint, parent and parent.checksum]
    with start_run(out, PACKAGE, config, f"{fingerprints} {is_crossval}") as draft:
        if not draft.is_finished:
            with Tracker(draft, _dataset_name(data), settings.network) as tracker:
                training = Training(draft, _in_fp32_on_cpu(trainer), seed, tracker)
                model, results = _train(recipe, found, training, is_crossval)
                if test:
                    predictor = Predictor(model, choose_device(trainer))
                    results = {"test": score_wells(predictor, test, contest), **results}
                if is_main_process():
                    _finish(draft, model, results, training, inputs)
    return open_run(out, PACKAGE) if is_main_process() else None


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
) -> tuple[Recipe, list[list[Evidence]]]:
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
    return blind_split(new, count, whole_wells=len(wells) >= 3 or (is_crossval and len(wells) > 1))


def _check_wells(wells: list[Well], test: WellSet | None, recipe: Recipe) -> None:
    """Refuse now what would fail, or mislead, after the training."""
    if len(recipe.classes) < 2:
        raise InputError("The labels hold fewer than two classes. See `lithogiat inspect`.")
    if sum(pd.notna(well.labels).sum() for well in wells) < MIN_LABELS:
        raise InputError(f"Fewer than {MIN_LABELS} depths are labelled. Label more.")
    tested = in_terms_of(recipe.classes, recipe.label_names, test) if test else []
    blind = {well.name for well in unseen(tested, identities(wells))}
    if shared := [well.name for well in tested if well.name not in blind]:
        raise InputError(f"{listed(shared)}: in both the training and the test wells. Choose one.")
    sampling = recipe.preprocessing(wells).sampling
    for well in wells + tested:
        sampling.step_in(well)


def _finish(
    draft: RunDraft,
    model: LithologyModel,
    results: dict[str, Result],
    training: Training,
    inputs: list[str],
) -> None:
    examples = {split: example_figure(model, result) for split, result in results.items()}
    for split, result in results.items():
        training.tracker.log_scores(split, result.scores)
        training.tracker.log_figure(f"{split}/well", examples[split])
    report = scores_report(f"Lithology: {draft.folder.resolve().name}", model, results, inputs)
    report.curves(training.curves)
    metrics = {"steps": training.steps_done, "resumed_from_step": training.resumed_from_step}
    with draft.finish(metrics | {split: each.scores for split, each in results.items()}) as scratch:
        draft.save_model(scratch, model.weights(), model.to_plain())
        training.write_curves(scratch)
        report.write(scratch)
        if examples:
            (scratch / "example.png").write_bytes(png(next(iter(examples.values()))).getvalue())
    log.info("Report: %s", draft.folder / "report.html")


def _with_network_of(parent: Run, settings: ModelSettings) -> ModelSettings:
    """Fine-tuning keeps the network. A user's own must be named again, as a run imports nothing."""
    saved = parent.config["model"]["network"]
    if settings.network == saved or (
        settings.network == ModelSettings.network and saved in NETWORKS
    ):
        return replace(settings, network=saved)
    raise InputError(f"Fine-tuning {parent.folder} keeps its network: --model.network {saved}")


def _in_fp32_on_cpu(trainer: TrainerSettings) -> TrainerSettings:
    """At these widths a CPU takes twice as long in bf16, even one that has it."""
    is_ours_to_choose = trainer.precision == "auto" and choose_device(trainer).type == "cpu"
    return replace(trainer, precision="32-true") if is_ours_to_choose else trainer


def _dataset_name(data: DataSettings) -> str:
    return data.dataset or (data.wells.resolve().stem if isinstance(data.wells, Path) else "wells")
