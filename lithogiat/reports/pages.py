"""The reports of `fit`, `crossval`, `test` and `predict`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from common.reports.page import Report
from common.runs.folder import Run
from common.wells.labels import Label
from common.wording import counted, listed
from lithogiat.data.classes import with_others
from lithogiat.data.features.preprocessing import Preprocessing, class_indices
from lithogiat.data.splits import labelled
from lithogiat.inference.predictor import ScoredWells
from lithogiat.io.account import shared_notes
from lithogiat.io.reading import WellSet
from lithogiat.io.writing import Flag, Prediction
from lithogiat.reports.plots import log_plot
from lithogiat.reports.sections import (
    add_field_views,
    add_flag_reasons,
    add_next_labels,
    add_thickness,
)
from lithogiat.trained import LithologyModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PLOTS = 100  # Of each split. A well of 3,000 m takes about 0.3 MB.


def describe_inputs(
    found: WellSet, test: WellSet | None, preprocessing: Preprocessing
) -> list[str]:
    """What `fit` uses and what it leaves out, as sentences."""
    wells = labelled(found.wells)
    samples = sum(pd.notna(well.labels).sum() for well in wells)
    unit = " m" if preprocessing.sampling.is_metric else ", in no stated unit"
    lists = {
        "Left out, as absent or constant where there are labels": [
            name for name in found.used if name not in preprocessing.inputs
        ],
        "Wells with no labels": [w.name for w in found.wells if pd.isna(w.labels).all()],
        "Wells with intervals but no log": found.unmatched,
    }
    return [
        f"{counted(len(wells), 'labelled well')}, {counted(samples, 'labelled depth')}, "
        f"at a step of {preprocessing.sampling.step:.4g}{unit}.",
        *found.account.lines,
        *(f"Test wells: {line}" for line in (test.account.lines if test else [])[:1]),
        *(f"{title}: {listed(names, 60)}." for title, names in lists.items() if names),
        *(f"Not read: {line}" for line in found.failures + (test.failures if test else [])),
    ]


def scores_report(
    title: str, model: LithologyModel, results: dict[str, ScoredWells], notes: list[str]
) -> Report:
    report = Report(title)
    for note in notes:
        report.text(note)
    for split, (scores, _) in results.items():
        report.scores(split, scores)
        if unfound := scores["unfound"]:
            report.text(f"Found at under a tenth of their depths: {listed(unfound, 100)}.")
    classes = _classes(model, [p for result in results.values() for p in result.predictions])
    for split, (_, predictions) in results.items():
        report.heading(f"{split.capitalize()} wells")
        _add_wells(report, model, predictions, classes)
    return report


def prediction_report(
    run: Run,
    model: LithologyModel,
    predictions: list[Prediction],
    zones: pd.DataFrame,
    failures: list[str],
) -> Report:
    report = Report("Predicted lithology", run)
    for failure in failures:
        report.text(f"Not predicted: {failure}")
    names = [*map(model.name_of, model.classes)]
    wells = [each.well for each in predictions]
    add_thickness(report, zones, names, wells, model.preprocessing.sampling)
    add_field_views(report, predictions, names)
    add_next_labels(report, predictions, model.wells)
    report.heading("Wells")
    _add_wells(report, model, predictions, _classes(model, predictions))
    return report


def example_figure(model: LithologyModel, result: ScoredWells) -> "Figure":
    """The log plot of a split's first well."""
    from lithogiat.reports.figures import log_figure  # `predict` needs no matplotlib.

    return log_figure(*_log(model, result.predictions[0], _classes(model, result.predictions)))


def _classes(model: LithologyModel, predictions: list[Prediction]) -> list[Label]:
    return with_others(model.classes, [each.well for each in predictions])


def _add_wells(
    report: Report, model: LithologyModel, predictions: list[Prediction], classes: list[Label]
) -> None:
    report.table(
        {
            "well": each.well.name,
            "lacks": ", ".join(_lacking(model, each)),
            "mean confidence": float(each.confidence[each.class_index >= 0].mean())
            if (each.class_index >= 0).any()
            else None,
            "unlike the labels": f"{(each.flag == Flag.UNLIKE).mean():.1%}",
            "far outside": f"{(each.flag == Flag.FAR_OUTSIDE).mean():.1%}",
            "no curve": f"{(each.flag == Flag.NO_CURVE).mean():.1%}",
            "bad curve": f"{(each.flag == Flag.BAD_CURVE).mean():.1%}",
        }
        for each in predictions
    )
    add_flag_reasons(report, predictions)
    others = []
    if len(predictions) > MAX_PLOTS:
        report.text(f"Only the {MAX_PLOTS} wells of the lowest confidence are plotted.")
        ranked = sorted(predictions, key=lambda each: each.confidence.mean())
        predictions = ranked[:MAX_PLOTS]
        others = sorted((each.well for each in ranked[MAX_PLOTS:]), key=lambda well: well.name)
    for each in predictions:
        lacking = ", ".join(_lacking(model, each))
        caption = [f"{each.well.name} lacks {lacking}." if lacking else f"{each.well.name}."]
        report.plot(log_plot(*_log(model, each, classes)), " ".join(caption + each.well.notes))
    for line in shared_notes(((w.name, note) for w in others for note in w.notes), len(others)):
        report.text(line)


def _log(
    model: LithologyModel, prediction: Prediction, classes: list[Label]
) -> tuple[Prediction, np.ndarray, list[str]]:
    true = class_indices(prediction.well.labels, classes)
    return prediction, true, [*map(model.name_of, classes)]


def _lacking(model: LithologyModel, prediction: Prediction) -> list[str]:
    tables = prediction.well.curves, prediction.well.zones
    present = {name for table in tables for name in table if table[name].notna().any()}
    return [name for name in model.preprocessing.inputs if name not in present]
