"""The parts of a report that sum up many wells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from common.io.headings import METRES
from common.reports.page import Report
from common.wells.depths import sample_edges
from common.wells.well import Well
from lithogiat.inference.doubts import NO_CURVE
from lithogiat.inference.next_labels import doubtful_metres, intervals_to_describe
from lithogiat.io.writing import Flag, Prediction
from lithogiat.petrophysics.core_shift import CoreShift
from lithogiat.reports.field import (
    PANEL_WELLS,
    correlation_chart,
    crossplot_chart,
    thickness_chart,
)

MAX_ROWS = 40


def add_thickness(report: Report, zones: pd.DataFrame, names: Sequence[str]) -> None:
    """Sum the table of zones.csv by zone or, where there are no zones, by well."""
    scale = zones["depth_unit"].map(METRES).fillna(1).to_numpy()
    thickness, unanswered = (
        (zones[name].to_numpy() * scale).reshape(-1, len(names))
        for name in ("thickness", "unanswered")
    )
    metres = pd.DataFrame(np.column_stack([thickness, unanswered[:, 0]]))
    by = "zone" if zones["zone"].any() else "well"
    keys = zones[by].replace("", "(no zone)").to_numpy()[:: len(names)]
    metres = metres.groupby(keys, sort=False).sum().set_axis([*names, "no answer"], axis=1)
    thickest = metres.sum(axis=1).rank(ascending=False, method="first") <= MAX_ROWS
    report.heading(f"Metres by lithology and {by}")
    caption = "Sums of probabilities. zones.csv has each well's zones, with ranges."
    if (zones["depth_unit"] == "").any():
        caption += " Depths with no stated unit are counted as metres: see --data.depth_unit."
    if not thickest.all():
        caption += f" Only the {MAX_ROWS} thickest are shown."
    report.plot(thickness_chart(metres[thickest]), caption)
    report.table(
        {f"{by} name": name, **{key: f"{value:,.1f}" for key, value in row.items()}}
        for name, row in metres[thickest].iterrows()
    )


def add_field_views(report: Report, predictions: list[Prediction], names: Sequence[str]) -> None:
    if len(predictions) > 1:
        chart, datum = correlation_chart(predictions, names)
        hung = f"hung on the top of {datum}" if datum else "by depth, as they cross no tops"
        report.heading("Correlation")
        report.plot(
            chart,
            f"Up to {PANEL_WELLS} wells, {hung}: gamma ray (0 to 200 gAPI), lithology and flags.",
        )
    if crossplot := crossplot_chart(predictions, names):
        report.heading("Neutron and density")
        caption = "A sample of the depths, by predicted class. The lines are clean, wet rock"
        report.plot(crossplot, f"{caption} from 0 to 40% porosity, roughly, in limestone units.")


def add_next_labels(report: Report, predictions: list[Prediction]) -> None:
    if not (intervals := intervals_to_describe(predictions)):
        return
    report.heading("Worth describing next")
    worth = {each.well.name: doubtful_metres(each).sum() for each in predictions}
    wells = sorted(filter(worth.__getitem__, worth), key=worth.__getitem__, reverse=True)
    report.text(f"The wells with the most doubtful, well-logged rock: {', '.join(wells[:5])}.")
    report.table(
        {
            "well": each.well.name,
            "interval": _span(each.well, each.top, each.base),
            "confidence": each.confidence,
            "why": each.reason or "several classes read alike",
        }
        for each in intervals
    )


def add_flag_reasons(report: Report, predictions: list[Prediction]) -> None:
    """The thickest of the flagged stretches, by well and reason."""
    tables = []
    for number, each in enumerate(predictions):
        tops, bases = sample_edges(each.well)
        columns = {"well": number, "flag": each.flag, "reason": each.reason, "top": tops}
        table = pd.DataFrame(columns).assign(base=bases, metres=bases - tops)
        tables.append(table[(each.flag != Flag.FINE) & (each.reason != NO_CURVE)])
    sums = {"top": "min", "base": "max", "metres": "sum"}
    found = pd.concat(tables).groupby(["well", "flag", "reason"], as_index=False).agg(sums)
    if len(found := found.nlargest(MAX_ROWS, "metres").sort_values(["well", "top"])):
        report.table(
            {
                "well": predictions[row.well].well.name,
                "flag": row.flag,
                "reason": row.reason,
                "metres": f"{row.metres:,.1f}",
                "between": _span(predictions[row.well].well, row.top, row.base),
            }
            for row in found.itertuples()
        )


def add_core_shifts(report: Report, shifts: list[CoreShift]) -> None:
    if not shifts:
        return
    report.heading("Depth match of the labels")
    report.text(
        "The shift to add to each labelled stretch's depths, at which its beds explain the "
        "greatest share of the logs' variance. No shift has been applied. Trust only a clear one."
    )
    report.table(
        {
            "well": each.well.name,
            "labels": _span(each.well, each.top, each.base),
            "shift": _signed(each.well, each.shift),
            "explained as given": each.fit_as_given,
            "explained if shifted": each.fit_shifted,
            "clear": "yes" if each.is_clear else "",
        }
        for each in sorted(shifts, key=lambda each: not each.is_clear)
    )


def describe_shift(each: CoreShift) -> str:
    well = each.well
    return f"{well.name} at {_span(well, each.top, each.base)} by {_signed(well, each.shift)}"


def _span(well: Well, top: float, base: float) -> str:
    source = well.sources[0]
    return f"{top / source.scale:.1f} to {base / source.scale:.1f} {source.unit}".strip()


def _signed(well: Well, metres: float) -> str:
    source = well.sources[0]
    return f"{metres / source.scale:+.1f} {source.unit}".strip()
