"""How far a run's horizons lie from the wells' tops, and how far they would without each well."""

import logging
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from common.training.devices.hardware import choose_device
from common.training.stages import Training
from common.wording import counted
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.lines import directions_of
from seisfacies.data.splits import split_wells, wells_of
from seisfacies.inference.evaluation.results import Picture
from seisfacies.inference.interpretation import (
    CONFIDENCE_REACH,
    boundaries_and_confidence_on,
    interpret_line,
)
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.picks import tie
from seisfacies.inference.surfaces.scores import grid_picks, reliability
from seisfacies.io.survey import Line, Survey
from seisfacies.io.wells.tracks import Locator, lines_through
from seisfacies.io.wells.well import PlacedWell, Top
from seisfacies.module import FaciesModule
from seisfacies.trained import FaciesModel

FOLD_STEPS = 150
PICTURES = 4

log = logging.getLogger(__name__)


class _Tie(NamedTuple):
    """A top on the nearest trace of a survey. `boundary` is the place of its horizon's map."""

    well: PlacedWell
    top: Top
    boundary: int
    survey: Survey
    cell: tuple[int, int]

    def error(self, maps: np.ndarray) -> float:
        """By how much its horizon in (boundary, inline, crossline) `maps` lies deeper."""
        geometry = self.survey.geometry
        z = geometry.samples[0] + geometry.interval * float(maps[self.boundary, *self.cell])
        return float(z - self.well.z_at(self.top.md))

    def in_metres(self, error: float) -> float:
        """An error as a vertical distance, by the well's own time-depth table."""
        well, md = self.well, self.top.md
        other = well.md_at(well.z_at(md) + error)
        return float(other - md if well.is_vertical else well.tvdss_at(other) - well.tvdss_at(md))


def score_wells(
    predictor: Predictor, data: SeismicDataModule, training: Training, steps: int
) -> dict[str, Any]:
    """A row for each top, under `wells`; nothing if no top lies on a horizon of the survey.

    Where tops are the only labels, the held-out errors also cap the model's `reliability`.

    Args:
        steps: The run's own. With 0, no well is held out.
    """
    if not (ties := _ties(predictor.model, data)):
        return {}
    misties, blind = _errors(predictor, ties)[0], np.full((3, len(ties)), np.nan)
    folds = _folds(data, ties) if steps else []
    steps = min(FOLD_STEPS, -(-steps // (len(folds) + 1)))  # Together, fewer than the run's.
    for number, held in enumerate(folds, 1):
        places = [place for place, each in enumerate(ties) if each.well.name in held]
        own = [ties[place] for place in places]
        blind[:, places] = _held_out(
            predictor.model, data, training, own, f"wells-fold-{number}", steps
        )
    held_out, confidence, gridding = blind
    if all(item.has_only_tops for item in data.lines):
        _calibrate(predictor.model, ties, held_out, confidence)
    rows = [_row(*each) for each in zip(ties, misties, held_out, gridding, strict=True)]
    scores = {"method": _method(folds, steps), "unit": ties[0].well.unit, "tops": rows}
    _show(scores)
    return {"wells": scores}


def draw_wells(predictor: Predictor, surveys: list[Survey]) -> list[Picture]:
    """A few lines through the model's wells, each interpreted alone."""
    model, pictures = predictor.model, []
    lines = [(each, line) for each in surveys for line in lines_through(model.wells, each.geometry)]
    for survey, line in lines[:: -(-len(lines) // PICTURES) or 1]:
        found = interpret_line(predictor, survey, line, model.guides_on(survey))
        pictures.append(
            Picture(survey, line, found.classes[0].T.numpy(), found.confidence[0].T.numpy())
        )
    return pictures


def _ties(model: FaciesModel, data: SeismicDataModule) -> list[_Tie]:
    names, found = boundary_names(model), []
    for survey, labels in data.labelled:
        if not labels.interpretation.well_order or survey.geometry.xy is None:
            continue
        locator, last = Locator(survey.geometry), len(survey.geometry.samples) - 1
        for well in labels.interpretation.wells:
            for top in (top for top in well.tops if top.horizon in names):
                point = locator.points(well, np.array([top.md]))
                if len(point.md) and 0 <= point.samples[0] <= last:
                    each = _Tie(well, top, names.index(top.horizon), survey, tuple(point.cells[0]))
                    found.append((point.distances[0], each))
    found.sort(key=lambda pair: -pair[0])
    nearest = {(each.well.name, each.top.md, each.top.name): each for _, each in found}
    return [nearest[key] for key in sorted(nearest)]


def _folds(data: SeismicDataModule, ties: list[_Tie]) -> list[list[str]]:
    """Only a well whose tops are picks has anything to hold out."""
    labelling = wells_of(data.lines)
    names = sorted({each.well.name for each in ties if each.top.is_pick} & {*labelling})
    count = min(data.settings.well_folds, len(names))
    return [names[first::count] for first in range(count)] if count > 1 else []


def _errors(predictor: Predictor, ties: list[_Tie]) -> np.ndarray:
    """(2, top) errors and confidences: means of the lines through it, each interpreted alone."""
    found = np.full((2, 2, len(ties)), np.nan)
    for survey in dict.fromkeys(each.survey for each in ties):
        own = {place: each for place, each in enumerate(ties) if each.survey is survey}
        for along, lines in zip(found, _lines_through(survey, own.values()), strict=False):
            maps, confidence = boundaries_and_confidence_on(predictor, survey, lines)
            for place, each in own.items():
                along[:, place] = each.error(maps), confidence[each.boundary, *each.cell]
    return np.ma.masked_invalid(found).mean(axis=0).filled(np.nan)


def _lines_through(survey: Survey, ties: Collection[_Tie]) -> Iterator[list[Line]]:
    for direction in directions_of(survey):
        yield [Line(direction, int(each.cell[direction == "crossline"])) for each in ties]


def _held_out(
    model: FaciesModel,
    data: SeismicDataModule,
    training: Training,
    ties: list[_Tie],
    stage: str,
    steps: int,
) -> np.ndarray:
    """(3, top): the error and confidence of a network without these wells, and gridding's error."""
    errors = np.full((3, len(ties)), np.nan)
    if not (lines := split_wells(data.lines, {each.well.name for each in ties}).training):
        return errors
    torch.manual_seed(training.seed)
    module = FaciesModule.for_data(data, model.segmenter.settings)
    training.tracks_every_stage = False
    training.fit(module, data.on(lines), stage, steps)
    predictor = Predictor(module.trained, training.settings, choose_device(training.settings))
    picks = tie(predictor, lines, None)
    is_known = np.any([np.isfinite(maps).any(axis=(1, 2)) for maps in picks.values()], axis=0)
    errors[:2] = np.where(
        [is_known[each.boundary] for each in ties], _errors(predictor, ties), np.nan
    )
    for place, each in enumerate(ties):
        if each.survey in picks:
            maps = np.full_like(picks[each.survey], np.nan)
            wanted = np.zeros(maps.shape[1:], bool)
            wanted[each.cell] = True
            maps[each.boundary, wanted] = grid_picks(picks[each.survey][each.boundary], wanted)
            errors[2, place] = each.error(maps)
    return errors


def _calibrate(
    model: FaciesModel, ties: list[_Tie], errors: np.ndarray, confidence: np.ndarray
) -> None:
    """Wells are too few to check each horizon by itself, and some horizons have only one."""
    checks = [
        (stated, float(abs(error) <= CONFIDENCE_REACH * each.survey.geometry.interval))
        for each, error, stated in zip(ties, errors, confidence, strict=True)
        if np.isfinite(error + stated)
    ]
    if checks:
        most = reliability(checks)
        for name in boundary_names(model):
            model.reliability[name] = min(most, model.reliability.get(name, 1))


def _row(each: _Tie, mistie: float, held_out: float, gridding: float) -> dict[str, Any]:
    numbers = {
        "md": each.top.md,
        "z": float(each.well.z_at(each.top.md)),
        "mistie": mistie,
        "mistie_m": each.in_metres(mistie),
        "held_out": held_out,
        "held_out_m": each.in_metres(held_out),
        "gridding": gridding,
    }
    rounded = {k: round(float(v), 1) + 0.0 if np.isfinite(v) else None for k, v in numbers.items()}
    names = {"well": each.well.name, "top": each.top.name, "horizon": each.top.horizon}
    return names | rounded | {"remark": each.top.remark}


def _method(folds: list[list[str]], steps: int) -> str:
    if not folds:
        return "No well is held out in turn."
    held = "Each well" if len(folds[0]) == 1 else f"Each of {len(folds)} groups of wells"
    return (
        f"{held} is held out in turn. A new network learns from the other labels for "
        f"{counted(steps, 'step')}, and its horizons are fitted along the "
        "lines through the well. The names and the order of the horizons come from all wells."
    )


def _show(scores: dict[str, Any]) -> None:
    rows, unit = scores["tops"], scores["unit"]
    if misties := [abs(row["mistie"]) for row in rows if row["mistie"] is not None]:
        log.info(
            "Wells: %s, with misties of up to %g %s.", counted(len(rows), "top"), max(misties), unit
        )
    for name in dict.fromkeys(row["well"] for row in rows):
        own = [row for row in rows if row["well"] == name]
        if blind := [abs(row["held_out"]) for row in own if row["held_out"] is not None]:
            tops = f"{len(blind)} of its {counted(len(own), 'top')}"
            log.info("  %s held out: mean error %.1f %s at %s", name, np.mean(blind), unit, tops)
