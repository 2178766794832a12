"""The answer to each request of the page, as plain data."""

import threading
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from common.errors import InputError
from common.reports.arrays import packed, pooled, thinned
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.survey import Line
from seisfacies.reports.axes import survey_axes
from seisfacies.reports.wells.overlay import WellOverlay
from seisfacies.viewer.lines import crossings_of, mapped_lines
from seisfacies.viewer.messages import (
    MapRequest,
    NewName,
    Nothing,
    Place,
    Stroke,
    Update,
)
from seisfacies.viewer.overlays import Overlays, next_line
from seisfacies.viewer.picking.picks import Edit
from seisfacies.viewer.picking.tools import HorizonTools, brush
from seisfacies.viewer.sections import Section, Slices
from seisfacies.viewer.workspace import Workspace

if TYPE_CHECKING:
    from seisfacies.viewer.predictions import Predictions

MAX_SLICE_SIDE, MAX_MAP_SIDE, MAX_PICKS_SIDE = 1000, 400, 120
KEPT_RUNS = 3

Answer = dict[str, Any]


class Actions:
    """Each public method answers the request of its name. Several may run at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._overlays = [*map(Overlays, workspace.picks, workspace.surveys)]
        tied = workspace.wells.tied
        self._wells = [WellOverlay(tied.wells, survey, tied.ties) for survey in workspace.surveys]
        self._slices = cache(Slices)
        self._load = lru_cache(KEPT_RUNS)(self._load_run)
        # Nothing slow is done under the first lock, so the page never waits for a network.
        self._lock, self._loading = threading.RLock(), threading.Lock()

    def surveys(self, _: Nothing) -> Answer:
        surveys = [
            {
                "name": survey.name,
                "is3d": survey.geometry.is_3d,
                "isLocatedLine": isinstance(survey, LineSurvey) and survey.geometry.xy is not None,
                "attributes": [attribute.name for attribute in survey.attributes],
                "wells": wells.on_map(),
                **survey_axes(survey.geometry),
            }
            for survey, wells in zip(self._workspace.surveys, self._wells, strict=True)
        ]
        rocks = [*self._wells[0].rocks.items()]
        return {"surveys": surveys, "rocks": rocks, "folder": str(self._workspace.folder)}

    def state(self, _: Nothing) -> Answer:
        """All that may have changed, by this tab or by another."""
        with self._lock:
            workspace = self._workspace
            return {
                "job": workspace.job and workspace.job.progress(),
                "run": workspace.run,
                "runs": [*workspace.runs()],
                "exports": {key: str(path) for key, path in workspace.exports().items()},
                "revision": workspace.revision,
                "horizons": workspace.horizons,
                "bodies": sorted({name for each in workspace.picks for name in each.classes}),
                "canUndo": bool(workspace.undoable),
                "canRedo": bool(workspace.redoable),
            }

    def seismic(self, place: Place) -> Answer:
        survey = self._overlay(place).survey
        if place.channel > len(survey.attributes):
            raise InputError("No such attribute. Load the page again.")
        shown = (survey, *survey.attributes)[place.channel]
        levels = {"scale": shown.scale, "zero": shown.levels.zero if place.channel else 0}
        if place.direction == "slice":
            return levels | {"amplitudes": packed(self._slices(shown).at(place.position))}
        section, xy = self._section(place), survey.geometry.xy
        return levels | {
            "amplitudes": packed(section.amplitudes(place.channel)),
            "rows": section.rows.tolist(),
            "columns": section.columns.tolist(),
            "xy": None if xy is None else packed(xy[section.rows, section.columns], "float64"),
        }

    def picks(self, place: Place) -> Answer:
        overlays = self._overlay(place)
        with self._lock:
            maps = {name: overlays.horizon_map(name) for name in overlays.picks.horizons}
            if place.direction == "slice":
                cuts = {n: np.argwhere(np.abs(m - place.position) <= 0.5) for n, m in maps.items()}
                return {"cuts": [[name, cells.tolist()] for name, cells in cuts.items()]}
            section = self._section(place)
            along = {name: each[section.rows, section.columns] for name, each in maps.items()}
            return {
                "horizons": [[name, packed(positions)] for name, positions in along.items()],
                "painted": packed(overlays.painted(section)),
                "names": overlays.classes,
                "crossings": crossings_of(overlays, self._overlays),
            }

    def wells(self, place: Place) -> Answer:
        self._overlay(place)
        if place.direction == "slice":
            return {"marks": self._wells[place.survey].on_map(place.position)}
        section = self._section(place)
        return self._wells[place.survey].on_section(section.rows, section.columns)

    def prediction(self, place: Place) -> Answer:
        predictions = self._predictions(place.run)
        legend = {"names": predictions.classes, "colours": predictions.colours}
        if place.direction == "slice":
            overview = predictions.overview(self._overlay(place).survey)
            at = np.s_[:, min(place.position, overview.lines.classes.shape[1] - 1)]
            maps = (overview.mapped(each[at], blend=False) for each in overview.lines[:2])
            classes, confidence = (thinned(each, MAX_SLICE_SIDE) for each in maps)
            horizons = []
        else:
            classes, confidence, positions, _ = predictions.on(self._section(place))
            horizons = [*zip(predictions.horizons, map(packed, positions), strict=True)]
        found = {"classes": packed(classes), "confidence": packed(confidence), "horizons": horizons}
        return legend | found

    def map(self, request: MapRequest) -> Answer:
        """The base map: a horizon's positions or a confidence, and the picked traces."""
        overlays, name = self._overlay(request), request.name
        with self._lock:
            values, picked = overlays.horizon_map(name), overlays.coverage
        values = pooled(np.where(np.isinf(values), np.nan, values), MAX_PICKS_SIDE)
        if request.run and request.shows != "picks":
            predictions = self._predictions(request.run)
            values = thinned(predictions.map(overlays.survey, request.shows, name), MAX_MAP_SIDE)
        return {
            "values": packed(values),
            "present": packed(pooled(overlays.survey.geometry.present, MAX_MAP_SIDE)),
            "picked": packed(pooled(picked, MAX_PICKS_SIDE)),
        }

    def line_map(self, place: Place) -> Answer:
        with self._lock:
            return {"lines": mapped_lines(self._overlays, place.name)}

    def next_line(self, place: Place) -> Answer:
        overlays = self._overlay(place)
        doubt = np.where(overlays.survey.geometry.present, 1.0, np.nan)
        if place.run:
            doubt = 1 - self._predictions(place.run).overview(overlays.survey).confidence
        with self._lock:
            return next_line(overlays.coverage, doubt)._asdict()

    def stroke(self, stroke: Stroke) -> Answer:
        picks, section = self._overlay(stroke).picks, self._section(stroke)
        predicted = self._predicted_horizon(stroke) if stroke.tool == "accept" else np.empty(0)
        with self._lock:
            if stroke.tool == "paint":
                picks.require_class_name(stroke.name)
            elif stroke.tool not in ("rub", "erase"):
                picks.require_horizon_name(stroke.name)
            tools, edit = HorizonTools(picks, section, stroke.name), None
            match stroke.tool:
                case "pick":
                    edit = tools.pick(stroke.points, stroke.snap)
                case "track":
                    edit = tools.track(stroke.points[-1], stroke.snap)
                case "absent" | "erase":
                    edit = tools.fill(stroke.points, np.inf if stroke.tool == "absent" else np.nan)
                case "accept":
                    edit = tools.accept(stroke.points, predicted)
            name = stroke.name if stroke.tool == "paint" else None
            return self._edit(stroke, edit or brush(section, stroke.points, stroke.radii, name))

    def rename(self, request: NewName) -> Answer:
        return self._change(self._workspace.rename, request.name, request.new_name)

    def undo(self, _: Nothing) -> Answer:
        return self._change(self._workspace.undo)

    def redo(self, _: Nothing) -> Answer:
        return self._change(self._workspace.undo, True)

    def choose_run(self, place: Place) -> Answer:
        return self._change(self._workspace.choose, place.run)

    def update(self, request: Update) -> Answer:
        return self._change(self._workspace.update, request.thorough)

    def export(self, _: Nothing) -> Answer:
        return self._change(self._workspace.export)

    def cancel(self, nothing: Nothing) -> Answer:
        if job := self._workspace.job:
            job.cancel()
        return self.state(nothing)

    def _change(self, change: Any, *arguments: Any) -> Answer:
        with self._lock:
            change(*arguments)
            return self.state(Nothing())

    def _edit(self, place: Place, edit: Edit) -> Answer:
        return self._change(self._workspace.edit, [(self._overlay(place).picks, edit)])

    def _overlay(self, place: Place) -> Overlays:
        if place.survey >= len(self._overlays):
            raise InputError("No such section. Load the page again.")
        return self._overlays[place.survey]

    def _section(self, place: Place) -> Section:
        survey = self._overlay(place).survey
        if place.direction in ("inline", "crossline"):
            return Section.along(survey, Line(place.direction, place.position))
        if place.direction == "slice" or len(set(place.corners)) < 2:
            raise InputError("Choose an inline or a crossline, or draw a traverse on the map.")
        return Section.through(survey, place.corners)

    def _predicted_horizon(self, place: Place) -> np.ndarray:
        predictions = self._predictions(place.run)
        if place.name not in predictions.horizons:
            raise InputError(f"This run has no horizon '{place.name}'. Pick it, and press Update.")
        return predictions.on(self._section(place)).horizons[predictions.horizons.index(place.name)]

    def _predictions(self, run: str | None) -> "Predictions":
        with self._loading:
            return self._load(run)

    def _load_run(self, run: str | None) -> "Predictions":
        from seisfacies.viewer.predictions import Predictions  # The first picture needs no torch.

        return Predictions(self._workspace.open_run(run), self._workspace)
