"""`fit` and `crossval`: from labelled wells to a finished run folder."""

import copy
import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from common.reports.page import show_scores
from common.reports.warnings import keeping_warnings
from common.runs.fitting import DataIdentity, FitConfig, Outcome, fill_run, save_own_fit
from common.runs.folder import Run, open_run
from common.settings import TrainerSettings
from common.training.devices.hardware import choose_device
from common.training.stages import Training
from common.wells.well import Well
from common.wording import listed
from lithogiat.data.contests import contest_of
from lithogiat.data.datamodule import FIT_FOLDS, CSCDataModule
from lithogiat.data.identity import identities, unseen
from lithogiat.data.splits import MIN_WELLS, Split, blind_split, within, without
from lithogiat.fine_tuning import FineTuning, starting_from
from lithogiat.inference.calibration import HeldOut, calibrate
from lithogiat.inference.inputs import options_for
from lithogiat.inference.mixing import set_tree_shares
from lithogiat.inference.predictor import Predictor, ScoredWells
from lithogiat.inference.scoring import score, score_wells
from lithogiat.module import LithologyModule
from lithogiat.networks.trees import Trees
from lithogiat.reports.pages import describe_inputs, example_figure, scores_report
from lithogiat.reports.sections import add_core_shifts, describe_shifts
from lithogiat.settings import PACKAGE, DataSettings, ModelSettings
from lithogiat.trained import Calibration, LithologyModel

CROSSVAL_FOLDS = 10
# A network takes this many epochs within these steps, or else `MIN_EPOCHS`.
EPOCHS = 100
STEP_LIMITS = (300, 450)
MIN_EPOCHS = 5
VALIDATIONS = 6
STOPPING_CHECKS = 40

log = logging.getLogger(__name__)


@keeping_warnings()
def fit(out: Path, config: FitConfig[DataSettings, ModelSettings], is_crossval: bool) -> Run | None:
    """Score and calibrate on held-out folds, then train on all labels.

    Each fold trains the whole ensemble, so that it is the shipped model that they speak for.
    """
    data, source = CSCDataModule(config.data), None
    if parent := open_run(config.from_run, PACKAGE) if config.from_run else None:
        config, source = starting_from(parent, config)
        data = CSCDataModule(options_for(source, config.data), source.preprocessing)
    data.read(with_test=not is_crossval)
    inputs = describe_inputs(data.found, data.test, data.preprocessing)
    log.info("%s", "\n".join(inputs))
    if note := describe_shifts(data.shifts, config.data.match_depths):
        log.warning("%s", note)
    tuning = FineTuning.prepare(source, data) if source else None

    def train(training: Training) -> Outcome:
        training.settings = _in_fp32_on_cpu(training.settings)
        training.tracks_every_stage = False
        data.gpu = training.gpu
        recipe, seen = _Recipe(data, config.model, tuning, training), source.wells if source else []
        split = _split(data, unseen(data.wells, seen), is_crossval, tuning)
        model, held_out = recipe.run(split)
        model.wells = seen + [each for each in identities(data.wells) if each not in seen]
        kept = tuning.kept_calibration(model) if tuning else None
        return _outcome(model, data, split, held_out, training, inputs, kept)

    return fill_run(out, PACKAGE, config, _identity(data, is_crossval), parent, train)


@keeping_warnings()
def save_run(module: LithologyModule, data: CSCDataModule, out: Path) -> Run | None:
    module.require_made_for(data)
    model = copy.deepcopy(module.trained)
    model.wells = identities(data.training_wells)

    def finish(training: Training) -> Outcome:
        predictor = Predictor(model, choose_device(training.settings))
        held_out = [HeldOut.of(predictor, data.wells, fold) for fold in data.split.folds]
        inputs = describe_inputs(data.found, data.test, data.preprocessing)
        return _outcome(model, data, data.split, held_out, training, inputs)

    settings, steps = (data.settings, module.settings), module.steps_trained
    return save_own_fit(out, PACKAGE, settings, steps, _identity(data, False), finish)


@dataclass
class _Recipe:
    """Trains a model on some of the wells, or fine-tunes one."""

    data: CSCDataModule
    settings: ModelSettings
    tuning: FineTuning | None
    training: Training

    def run(self, split: Split) -> tuple[LithologyModel, list[HeldOut]]:
        """The model of all the wells, and what a model trained without each fold makes of it."""
        wells, models = self.data.wells, []
        for number, fold in enumerate(split.folds, 1):
            # The first fold's curves are the ones that W&B shows.
            watched = within(wells, fold) if number == 1 else []
            models.append(self.train(without(wells, fold), watched, f"fold{number}"))
        final, device = self.train(wells, [], "final"), choose_device(self.training.settings)
        held_out = [within(wells, fold) for fold in split.folds]
        if self.settings.trees is None and final.ensemble.trees:
            set_tree_shares(final, models, held_out)
        if self.tuning:
            self.tuning.join(final, models, held_out)
        pairs = zip(models, split.folds, strict=True)
        return final, [HeldOut.of(Predictor(model, device), wells, fold) for model, fold in pairs]

    def train(self, wells: list[Well], validation: list[Well], stage: str) -> LithologyModel:
        if self.settings.early_stopping and self.settings.network != "xgboost":
            [fold] = blind_split(wells, 1).folds
            wells, validation = without(wells, fold), within(wells, fold)
        data, members = self.data.on(wells, validation), self.settings.members
        models = [
            self._train_member(data, member, f"{stage}-{member + 1}" if members > 1 else stage)
            for member in range(members)
        ]
        models[0].ensemble.members.extend(model.ensemble.members[0] for model in models[1:])
        return models[0]

    def _train_member(self, data: CSCDataModule, member: int, stage: str) -> LithologyModel:
        training, epoch = self.training, data.batches_per_epoch
        usual = max(int(np.clip(EPOCHS * epoch, *STEP_LIMITS)), MIN_EPOCHS * epoch)
        steps = training.settings.steps(usual, epoch)
        torch.manual_seed(seed := training.seed * 1000 + member)
        trees = 0 if member else self.settings.trees  # One forest serves all the networks.
        settings = replace(self.settings, members=1, trees=trees)
        if self.tuning:
            settings.learning_rate *= self.tuning.rate_factor(data.label_count)
        module = LithologyModule.for_data(data, settings)
        network = module.ensemble.members[0]
        if isinstance(network, Trees):
            for loss in network.grow(*data.draw_samples(np.random.default_rng(seed)), seed):
                training.steps_done += 1
                training.record(stage, training.steps_done, **{"train/loss": loss})
            return module.trained
        if self.tuning:
            self.tuning.inherit(network, member)
        checks = STOPPING_CHECKS if self.settings.early_stopping else VALIDATIONS
        training.fit(module, data, stage, steps, checks if data.validation_wells else 0)
        return module.trained


def _split(
    data: CSCDataModule, new: list[Well], is_crossval: bool, tuning: FineTuning | None
) -> Split:
    """Only `new` wells are held out: one that the run to fine-tune has learned is not blind."""
    if not new:
        log.warning("--from_run has seen all these wells: no blind score, and no new calibration.")
        return Split([], "")
    count = data.settings.folds or (CROSSVAL_FOLDS if is_crossval else FIT_FOLDS)
    # Beside an earlier model, one well is enough to train on.
    fewest = 2 if is_crossval or (tuning and tuning.places) else MIN_WELLS
    return blind_split(new, count, whole_wells=len(data.wells) >= fewest)


def _outcome(
    model: LithologyModel,
    data: CSCDataModule,
    split: Split,
    held_out: list[HeldOut],
    training: Training,
    inputs: list[str],
    kept: Calibration | None = None,
) -> Outcome:
    """Calibrate `model` on the held-out wells, and score them and the test wells."""
    results: dict[str, ScoredWells] = {}
    contest = contest_of(data.settings)
    model.calibration, predictions = calibrate(held_out, model.classes, kept)
    if data.test:
        predictor = Predictor(model, choose_device(training.settings))
        results["test"] = score_wells(predictor, data.test, contest)
    if predictions:
        results["validation"] = score(predictions, model, split.method, contest)
    scores = {name: result.scores for name, result in results.items()}
    for name in reversed(scores):
        show_scores(name, scores[name])
    if predictions and (unfound := scores["validation"]["unfound"]):
        log.warning(
            "In held-out wells it hardly finds %s. Label more of them, in more wells.",
            listed(unfound, 20),
        )
    title = f"Lithology: {training.draft.folder.resolve().name}"
    examples = {name: example_figure(model, result) for name, result in results.items()}
    report = scores_report(title, model, results, inputs)
    add_core_shifts(report, data.shifts, data.settings.match_depths)
    return Outcome(model.weights(), model.to_plain(), scores, report, examples)


def _identity(data: CSCDataModule, is_crossval: bool) -> DataIdentity:
    wells, test = data.settings.wells, data.test
    name = data.settings.dataset or (wells.resolve().stem if isinstance(wells, Path) else "wells")
    fingerprint = f"{data.found.fingerprint} {test and test.fingerprint} {is_crossval}"
    legends = data.label_names, test and test.label_names, data.found.mnemonics
    surveys = [round(float(np.nansum(well.survey.to_numpy(float))), 2) for well in data.wells]
    return DataIdentity(name, fingerprint, repr((legends, surveys)))


def _in_fp32_on_cpu(trainer: TrainerSettings) -> TrainerSettings:
    """At these widths a CPU takes twice as long in bf16, even one that has it."""
    is_ours_to_choose = trainer.precision == "auto" and choose_device(trainer).type == "cpu"
    return replace(trainer, precision="32-true") if is_ours_to_choose else trainer
