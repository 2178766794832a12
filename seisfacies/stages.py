"""The stages of a fit: training, validation, the last training on all labels, and the report."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from common.reports.page import show_scores
from common.runs.fitting import Outcome
from common.training.devices.hardware import choose_device
from common.training.devices.processes import Processes
from common.training.stages import Training
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.history import label_hashes
from seisfacies.data.lines import LabelledLine, evenly_spread
from seisfacies.inference.evaluation.calibration import (
    calibrate,
    is_sparse_cube,
    probe_logits,
    sharpening,
)
from seisfacies.inference.evaluation.results import ScoredLines
from seisfacies.inference.evaluation.scoring import (
    SegmentationMetrics,
    draw_lines,
    score_lines,
    score_tests,
)
from seisfacies.inference.evaluation.transduction import caveat
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.preparation.inputs import signature_of
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.inference.surfaces.changes import find_changes
from seisfacies.inference.surfaces.paint import strokes_of
from seisfacies.inference.surfaces.picks import tie
from seisfacies.inference.surfaces.scores import score_horizons, show_horizons
from seisfacies.io.horizons.ties import Style
from seisfacies.io.reading import account_of
from seisfacies.module import FaciesModule
from seisfacies.reports.figures import grey_section, section_figure
from seisfacies.reports.pages import add_account, scores_report
from seisfacies.trained import FaciesModel
from seisfacies.well_scores import draw_wells, score_wells
from seisfacies.well_ties.field import TiedWells

# The share of the steps during which the validation lines are held out.
BLIND_SHARE = 0.4
VALIDATIONS = 4
MAX_HASHED_LINES = 2000

log = logging.getLogger(__name__)


@dataclass
class Stages:
    """The stages that make `model`, which goes on from the `source` if there is one."""

    model: FaciesModel
    data: SeismicDataModule
    training: Training
    tied: TiedWells
    source: FaciesModel | None = None

    @cached_property
    def predictor(self) -> Predictor:
        """Of the present weights."""
        settings = self.training.settings
        return Predictor(self.model, settings, choose_device(settings))

    def learn(self, module: FaciesModule) -> Outcome:
        """Train without the held-out labels, score on those, and then train on all."""
        data, settings = self.data, self.training.settings
        steps = settings.steps(data.default_steps, data.batches_per_epoch)
        stage = data.settings.validation
        module.compile_for(steps)
        first_steps = max(1, round(BLIND_SHARE * steps)) if stage == "blind" else steps
        self._train(module, data, stage, first_steps, settings.max_epochs or VALIDATIONS)
        validation = self.validate(f", after {first_steps} of {steps} steps")
        if steps > first_steps:
            self._refit(module, steps - first_steps)
        return self.outcome(validation, data.lines, steps=steps)

    def correct(self) -> Outcome:
        """Keep the network of the run before, and hold its answers to the corrected labels.

        Its calibration stays: corrections are made where a run is wrong, so they are no fair test.
        """
        assert self.source
        model, news = self.model, self.data.news
        ties, model.strokes = self.source.ties, self.source.strokes
        model.ties = ties
        validation = self._score()
        log.info("These labels correct the run in a few places. The rest of its map is kept still.")
        # Where each class lies between two horizons, those keep to the paint.
        if news.is_painted and len(model.tiers) < len(model.classes):
            model.strokes = strokes_of(self.predictor, news.lines).over(model.strokes)
        return self.outcome(validation, self.data.lines, ties.styles if ties else ())

    def validate(self, when: str = "") -> ScoredLines:
        """Calibrate on the validation lines, and score there."""
        if is_unseen := self.data.split.is_unseen:
            self.model.temperature = calibrate(self.predictor, self.data.validation)
        else:
            log.warning("No labels are left unseen: no blind score, and no new calibration.")
        tie(self.predictor, self.data.training, self.source)
        results = self._score(when, calibrates=is_unseen)
        scored = {row["class"] for row in results.scores["validation"]["per_class"]}
        if unscored := [name for name in self.model.classes.values() if name not in scored]:
            log.warning(
                "The held-out labels lack %s, so that score leaves it out.", ", ".join(unscored)
            )
        return results

    def outcome(
        self,
        validation: ScoredLines,
        learned: list[LabelledLine],
        styles: Sequence[Style] = (),
        steps: int = 0,
    ) -> Outcome:
        """Tie the model to the `learned` labels, score it on the test sets, and report."""
        model, data, changes = self.model, self.data, None
        hashes = (item.trace_hashes() for item in evenly_spread(learned, MAX_HASHED_LINES))
        model.trace_hashes = model.trace_hashes.union(*hashes)
        picks = tie(self.predictor, learned, self.source, styles)
        if self.training.draft.is_main:  # The other processes save nothing.
            model.label_hashes = label_hashes(learned, model.label_hashes)
            if self.source and picks:
                parent = Predictor(self.source, self.training.settings, self.predictor.device)
                changes = find_changes(self.predictor, parent, picks)
        model.wells = self.tied.wells or (self.source.wells if self.source else [])
        validation.scores["validation"] |= score_wells(self.predictor, data, self.training, steps)
        results = self._with_tests(validation)
        title = f"Seismic facies: {self.training.draft.folder.resolve().name}"
        at_wells = draw_wells(self.predictor, [survey for survey, _ in data.labelled])
        report = scores_report(title, model, results, changes, self.tied, at_wells)
        tested_on = [f"Test: {line}" for each in data.tests.values() for line in account_of(each)]
        add_account(report, account_of(data.labelled) + tested_on)
        saved = model.to_plain() | {"survey_signature": signature_of(data.settings.seismic)}
        saved["changes"] = changes.rows if changes else []
        return Outcome(model.weights(), saved, results.scores, report, self._examples(results))

    def _train(
        self,
        module: FaciesModule,
        data: SeismicDataModule,
        stage: str,
        steps: int,
        validations: int = 0,
    ) -> None:
        self.training.fit(module, data, stage, steps, validations)
        vars(self).pop("predictor", None)

    def _refit(self, module: FaciesModule, steps: int) -> None:
        """Train on all labels, and keep the confidence as it was calibrated."""
        data, calibrated = self.data, probe_logits(self.predictor, self.data.lines)
        self._train(module, data.on(data.lines), "refit", steps)
        factor = sharpening(calibrated, probe_logits(self.predictor, data.lines))
        # Where the probes are labelled lines, about half of the growth in confidence is earned.
        self.model.temperature *= factor if is_sparse_cube(data.lines) else factor**0.5

    def _score(self, when: str = "", calibrates: bool = False) -> ScoredLines:
        predictor, lines = self.predictor, self.data.validation
        metrics = SegmentationMetrics(self.model, [])
        score_lines(predictor, lines, metrics)
        method = self.data.split.method + when + caveat(self.model, {i.survey for i in lines})
        scores: dict[str, Any] = metrics.compute() | {"method": method}
        scores["per_horizon"] = score_horizons(predictor, lines, self.source, calibrates)
        show_scores("validation", scores)
        show_horizons(scores)
        return ScoredLines({"validation": scores}, {"validation": draw_lines(predictor, lines)})

    def _with_tests(self, results: ScoredLines) -> ScoredLines:
        if not (tests := self.data.tests):
            return results
        surveys = [survey for labelled in tests.values() for survey, _ in labelled]
        match_amplitudes(self.model, surveys, refuse=False)
        tested = score_tests(self.predictor, tests, Processes(self.training.settings))
        return ScoredLines(tested.scores | results.scores, tested.pictures | results.pictures)

    def _examples(self, results: ScoredLines) -> dict[str, Figure]:
        """A section of each split, which the tracker gets too."""
        names, examples = [*self.model.classes.values()], {}
        for name, (picture, *_) in results.pictures.items():
            split, grey = name.removesuffix("_unfused"), grey_section(picture.survey, picture.line)
            masks = {"prediction": picture.predicted, "labels": np.asarray(picture.true)}
            self.training.tracker.log_masks(f"{split}/section", grey, masks, names)
            examples[split] = section_figure(picture, names)
        return examples
