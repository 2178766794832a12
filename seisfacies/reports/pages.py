"""The reports of `fit`, `test` and `predict`."""

from collections.abc import Sequence

import numpy as np

from common.reports.page import Report
from seisfacies.data.lines import line_name
from seisfacies.inference.maps import Maps
from seisfacies.inference.results import Picture, ScoredLines
from seisfacies.reports.figures import maps_figure, section_figure
from seisfacies.trained import FaciesModel


def scores_report(title: str, model: FaciesModel, results: ScoredLines) -> Report:
    report = _start(title, model)
    for split, scores in results.scores.items():
        report.scores(split, scores)
        _add_sections(report, model, results.pictures.get(split, []))
    return report


def prediction_report(title: str, model: FaciesModel, surveys: Sequence[Maps]) -> Report:
    report = _start(title, model)
    report.heading("Sections")
    for maps in surveys:
        _add_sections(report, model, maps.pictures())
    if surveys[0].survey.geometry.is_3d:
        _add_maps(report, model, surveys[0])
    return report


def _start(title: str, model: FaciesModel) -> Report:
    report = Report(title)
    report.table({"value": value, "class": name} for value, name in model.classes.items())
    names = list(model.classes.values())
    order = " → ".join(" or ".join(names[index] for index in tier) for tier in model.tiers)
    is_ordered = len(model.tiers) > 1
    report.text(
        f"Each trace keeps this order, from the top: {order}."
        if is_ordered
        else "No age order is imposed."
    )
    return report


def _add_sections(report: Report, model: FaciesModel, pictures: Sequence[Picture]) -> None:
    for picture in pictures:
        figure = section_figure(picture, [*model.classes.values()])
        report.figure(figure, line_name(picture.survey, picture.line))


def _add_maps(report: Report, model: FaciesModel, maps: Maps) -> None:
    geometry = maps.survey.geometry
    tops = {
        name: geometry.samples[0] + geometry.interval * top
        for name, top in model.horizons(maps.tops.numpy()).items()
    }
    if tops:
        report.heading("Horizons")
        figure = maps_figure(geometry, tops, geometry.vertical_label, "viridis_r", downward=True)
        report.figure(
            figure, "Each unit's top. Blank where the unit is absent, or begins with the data."
        )

    report.heading("Thickness")
    thickness = np.where(
        maps.confidence.isnan(), np.nan, maps.thickness.numpy() * geometry.interval
    )
    by_name = dict(zip(model.classes.values(), thickness, strict=True))
    figure = maps_figure(geometry, by_name, f"Thickness ({geometry.unit or 'samples'})", "YlGnBu")
    report.figure(figure, "Thickness within the predicted window, which may cut a unit off.")

    report.heading("Where to interpret next")
    figure = maps_figure(geometry, {"Mean confidence": maps.confidence.numpy()}, "", "cividis")
    report.figure(
        figure, "The lines below hold the most doubt, away from the edges and from each other."
    )
    report.table(
        {"direction": line.direction, "line": geometry.number(line), "mean confidence": confidence}
        for line, confidence in maps.doubtful_lines()
    )
