"""The reports of `fit`, `test` and `predict`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

from common.reports.page import Report
from common.runs.folder import Run
from seisfacies.data.lines import line_name
from seisfacies.inference.evaluation.results import Picture, ScoredLines
from seisfacies.inference.interpretation import CONFIDENCE_REACH
from seisfacies.inference.maps import Maps
from seisfacies.inference.surfaces.changes import Changes
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.reports.plots import confidence_plot, section_plot, structure_plot, thickness_plot
from seisfacies.reports.wells.overlay import WellOverlay
from seisfacies.reports.wells.page import add_misties, add_ties
from seisfacies.trained import FaciesModel
from seisfacies.well_ties.field import TiedWells


def scores_report(
    title: str,
    model: FaciesModel,
    results: ScoredLines,
    changes: Changes | None = None,
    tied: TiedWells | None = None,
    at_wells: Sequence[Picture] = (),
) -> Report:
    report = _start(title, model)
    add_misties(report, results.scores)
    if at_wells:
        report.heading("Sections through the wells")
        _add_sections(report, model, at_wells)
    if tied:
        add_ties(report, tied)
    _add_errors(report, results.scores)
    if changes and changes.rows:
        from seisfacies.reports.figures import shifts_figure  # `predict` needs no matplotlib.

        _add_changes(report, changes.rows)
        if changes.shifts:
            figure = shifts_figure(changes.survey.geometry, changes.shifts)
            where = "those lines" if changes.survey.geometry.is_3d else changes.survey.name
            report.figure(figure, f"The shift of each horizon on {where}. Red is deeper.")
    for split, scores in results.scores.items():
        report.scores(split, {key: each for key, each in scores.items() if key != "per_horizon"})
        _add_sections(report, model, results.pictures.get(split, []))
    return report


def add_account(report: Report, lines: Sequence[str]) -> None:
    """What became of each file of labels."""
    if lines:
        report.heading("Files")
    for line in lines:
        report.text(line)


def prediction_report(title: str, run: Run, surveys: Sequence[Maps]) -> Report:
    model = surveys[0].model
    report = _start(title, model, run)
    add_misties(report, run.metrics)
    _add_errors(report, run.metrics)
    if changes := run.preprocessing["changes"]:
        _add_changes(report, changes)
    report.heading("Sections")
    for maps in surveys:
        _add_sections(report, model, maps.pictures())
    names = [{"section": maps.survey.name} if surveys[1:] else {} for maps in surveys]
    if volumes := [
        n | row for n, maps in zip(names, surveys, strict=True) for row in maps.volumes()
    ]:
        report.heading("Bodies")
        report.table(volumes)
    if surveys[0].survey.geometry.is_3d:
        _add_maps(report, surveys[0])
    return report


def _start(title: str, model: FaciesModel, run: Run | None = None) -> Report:
    report = Report(title, run)
    report.table({"value": value, "class": name} for value, name in model.classes.items())
    names = list(model.classes.values())
    order = " → ".join(" or ".join(names[index] for index in tier) for tier in model.tiers)
    is_ordered = len(model.tiers) > 1
    report.text(
        f"Each trace keeps this order, from the top: {order}."
        if is_ordered
        else "No age order is imposed."
    )
    if model.ties and model.ties.styles:
        report.table(
            {"horizon": name, "picked on": style.phase or "no one phase"}
            for name, style in zip(boundary_names(model), model.ties.styles, strict=False)
            if style.waveform
        )
    return report


def _add_errors(report: Report, splits: Mapping[str, Any]) -> None:
    for split, scores in splits.items():
        if isinstance(scores, dict) and scores.get("per_horizon"):
            report.heading(f"Error of the horizons: {split}")
            report.text(
                f"Scored on {scores['method']}. Gridding interpolates the same picks without the "
                "seismic. Errors are taken at the picks where the horizon has a point."
            )
            report.table(row for scored in scores["per_horizon"] for row in _error_rows(scored))


def _error_rows(scored: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for prefix, method in ("", "this run"), ("gridding_", "gridding"):
        row = {"horizon": scored["horizon"], "by": method}
        if f"{prefix}mean" in scored:
            row[f"mean ({scored['unit']})"] = f"{scored[f'{prefix}mean']:.1f}"
            row[f"90th percentile ({scored['unit']})"] = f"{scored[f'{prefix}p90']:.1f}"
            row["within one sample"] = f"{scored[f'{prefix}within_one_sample']:.0%}"
        if not prefix:
            yield row | {
                "blind picks": scored["picks"],
                "with a point": f"{scored['with_a_point']:.0%}",
            }
        elif "gridding_mean" in scored:
            yield row


def _add_changes(report: Report, rows: list[dict[str, Any]]) -> None:
    report.heading("Changes since the run that this one went on from")
    report.text("Shifts are measured on evenly spread lines, and on those with most changed picks.")
    report.table(rows)


def _add_sections(report: Report, model: FaciesModel, pictures: Sequence[Picture]) -> None:
    overlay = cache(partial(WellOverlay, model.wells))
    for picture in pictures:
        wells = overlay(picture.survey).on_line(picture.line)
        plot = section_plot(picture, [*model.classes.values()], wells)
        report.plot(plot, line_name(picture.survey, picture.line))


def _add_maps(report: Report, maps: Maps) -> None:
    geometry = maps.survey.geometry
    wells = {"wells": WellOverlay(maps.model.wells, maps.survey).on_map()}
    if horizons := maps.horizons():
        report.heading("Horizons")
        report.text(
            "Picks are red. A map is blank where the horizon has ended or lies outside the data. "
            f"Confidence is the chance that it lies within {CONFIDENCE_REACH} samples of the point."
        )
    for name, horizon in horizons.items():
        report.plot(structure_plot(geometry, name, horizon) | wells, name)

    if thickness := maps.thickness():
        report.heading("Thickness")
        report.plot(thickness_plot(geometry, thickness) | wells, "Vertical thickness.")

    report.heading("Where to interpret next")
    report.plot(
        confidence_plot(geometry, maps.confidence.numpy()) | wells,
        "The lines below hold the most doubt, away from the edges, the picks and each other.",
    )
    report.table(
        {"direction": line.direction, "line": geometry.number(line), "mean confidence": confidence}
        for line, confidence in maps.doubtful_lines()
    )
