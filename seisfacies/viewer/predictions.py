"""A run's answers on one section, and on enough lines to draw a map.

Each line is predicted alone. `predict` fuses both directions, so its results are smoother.
"""

import threading
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from common.classes import NO_CLASS
from common.reports.colours import colours_of
from common.runs.folder import Run
from common.training.devices.hardware import choose_device
from seisfacies.inference.interpretation import interpret_line
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.preparation.inputs import open_for
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.inference.surfaces.names import horizons_of
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.horizons.ties import SurveyPicks
from seisfacies.io.survey import Line
from seisfacies.trained import FaciesModel
from seisfacies.viewer.sections import Section, Traverse
from seisfacies.viewer.workspace import Workspace

OVERVIEW_LINES = 32


class Predicted(NamedTuple):
    """Answers on the samples that the viewer shows.

    Attributes:
        classes: (..., sample, trace) class indices, NO_CLASS where there is no answer.
        confidence: (..., sample, trace), in percent.
        horizons: (..., horizon, trace) sample positions, NaN where there is no point.
        horizon_confidence: (..., horizon, trace).
    """

    classes: np.ndarray
    confidence: np.ndarray
    horizons: np.ndarray
    horizon_confidence: np.ndarray


@dataclass(frozen=True)
class Overview:
    """The answers on a few evenly spread inlines, at `rows`, for maps of the whole survey."""

    rows: np.ndarray
    lines: Predicted

    def mapped(self, values: np.ndarray, blend: bool = True) -> np.ndarray:
        """The (inline, crossline) map of some (line, crossline) values."""
        place = np.interp(np.arange(self.rows[-1] + 1), self.rows, np.arange(len(self.rows)))
        nearest = values[place.round().astype(int)]
        if not blend:
            return nearest
        before, after = values[place.astype(int)], values[np.ceil(place).astype(int)]
        blended = before + (after - before) * (place % 1).astype(np.float32)[:, None]
        return np.where(np.isnan(blended), nearest, blended)

    @property
    def confidence(self) -> np.ndarray:
        """The map of each trace's mean confidence."""
        counts = (self.lines.classes != NO_CLASS).sum(axis=1)
        return self.mapped(
            self.lines.confidence.sum(axis=1) / np.where(counts, 100 * counts, np.nan)
        )


class Predictions:
    """One run, on the surveys of a workspace."""

    def __init__(self, run: Run, workspace: Workspace) -> None:
        setup, self._shown = workspace.setup, workspace.surveys
        # The network sees the window that it was trained on, as in `predict`.
        self._surveys = open_for(run, setup.seismic, replace(setup.options, samples=None))
        model = FaciesModel.load(run, setup.network)
        for survey in self._surveys:
            model.require_same_sampling(survey)
        match_amplitudes(model, self._surveys)
        self._predictor = Predictor(model, setup.trainer, choose_device(setup.trainer))
        self._picks = cache(model.guides_on)
        self.classes = [*model.classes.values()]
        self.horizons = [horizon.name for horizon in horizons_of(model)]
        self.colours = colours_of([*model.classes.values()])
        self._overviews: dict[CubeSurvey, Overview] = {}
        self._surveying = threading.Lock()

    def on(self, section: Section) -> Predicted:
        survey = self._surveys[self._shown.index(section.survey)]
        picks, line = self._picks(survey), section.line
        shown, geometry = section.survey.geometry, survey.geometry
        if line is None:
            survey, line = Traverse(replace(section, survey=survey)), Line("inline", 0)  # type: ignore[arg-type]
            if picks:
                along = picks.positions(geometry)[:, None, section.rows, section.columns]
                picks = SurveyPicks.on(survey, along)
        found = interpret_line(self._predictor, survey, line, picks)

        top = round((shown.samples[0] - geometry.samples[0]) / geometry.interval)
        samples = top + np.arange(len(shown.samples))
        inside = samples.clip(0, len(geometry.samples) - 1)
        classes = found.classes[0].numpy().T[inside].astype(np.int8)
        classes[samples != inside] = NO_CLASS
        confidence = (100 * found.confidence[0].numpy().T[inside] * (classes != NO_CLASS)).round()
        horizons = found.horizons[:, 0].numpy() - top
        chances = np.where(np.isnan(horizons), np.nan, found.horizon_confidence[:, 0].numpy())
        return Predicted(classes, confidence.astype(np.uint8), horizons, chances)

    def map(self, survey: CubeSurvey, shows: str, horizon: str) -> np.ndarray:
        """A horizon's positions or confidence. With no such horizon, the facies' confidence."""
        overview = self.overview(survey)
        if horizon not in self.horizons:
            return overview.confidence * (np.nan if shows == "depth" else 1)
        lines = overview.lines.horizons if shows == "depth" else overview.lines.horizon_confidence
        return overview.mapped(lines[:, self.horizons.index(horizon)])

    def overview(self, survey: CubeSurvey) -> Overview:
        with self._surveying:
            if survey not in self._overviews:
                last = survey.geometry.shape[0] - 1
                rows = np.unique(np.linspace(0, last, OVERVIEW_LINES).astype(int))
                lines = [self.on(Section.along(survey, Line("inline", int(row)))) for row in rows]
                stacked = Predicted(*map(np.stack, zip(*lines, strict=True)))
                self._overviews[survey] = Overview(rows, stacked)
            return self._overviews[survey]
