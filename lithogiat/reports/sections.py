"""The parts of a report that sum up many wells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from common.reports.page import Report
from common.wells.depths import sample_edges
from common.wells.well import Well
from common.wording import listed
from lithogiat.data.identity import Identity
from lithogiat.data.resampling import Sampling
from lithogiat.inference.doubts import NO_CURVE
from lithogiat.inference.next_labels import LEAST_WORTH, doubtful_metres, intervals_to_describe
from lithogiat.io.writing import Flag, Prediction
from lithogiat.petrophysics.core_shift import CoreShift
from lithogiat.reports.field import (
    PANEL_WELLS,
    correlation_chart,
    crossplot_chart,
    thickness_chart,
)

MAX_ROWS = 40


def add_thickness(
    report: Report, zones: pd.DataFrame, names: Sequence[str], wells: list[Well], sampling: Sampling
) -> None:
    """Sum the table of zones.csv by zone or, where there are no zones, by well."""
    scales = {w.name: abs(w.sources[0].scale) * sampling.metres_per_unit(w) for w in wells}
    scale = zones["well"].map(scales).to_numpy()
    is_metric = sampling.is_metric or all(well.depth_unit_known for well in wells)
    quantity = "Metres" if is_metric else "Thickness"
    thickness, unanswered = (
        (zones[name].to_numpy() * scale).reshape(-1, len(names))
        for name in ("thickness", "unanswered")
    )
    metres = pd.DataFrame(np.column_stack([thickness, unanswered[:, 0]]))
    by = "zone" if zones["zone"].any() else "well"
    keys = zones[by].replace("", "(no zone)").to_numpy()[:: len(names)]
    metres = metres.groupby(keys, sort=False).sum().set_axis([*names, "no answer"], axis=1)
    thickest = metres.sum(axis=1).rank(ascending=False, method="first") <= MAX_ROWS
    report.heading(f"{quantity} by lithology and {by}")
    caption = "Sums of probabilities. zones.csv has each well's zones, with ranges."
    if not is_metric:
        caption += " The logs state no depth unit: see --data.depth_unit."
    if not thickest.all():
        caption += f" Only the {MAX_ROWS} thickest are shown."
    report.plot(thickness_chart(metres[thickest], quantity), caption)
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


def add_next_labels(report: Report, predictions: list[Prediction], seen: list[Identity]) -> None:
    doubts = [doubtful_metres(each, seen) for each in predictions]
    if not (intervals := intervals_to_describe(predictions, doubts)):
        return
    report.heading("Worth describing next")
    worth = {each.well.name: own.sum() for each, own in zip(predictions, doubts, strict=True)}
    wells = sorted(
        [name for name in worth if worth[name] >= LEAST_WORTH], key=worth.__getitem__, reverse=True
    )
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
                "length": _length(predictions[row.well].well, row.metres),
                "between": _span(predictions[row.well].well, row.top, row.base),
            }
            for row in found.itertuples()
        )


def add_core_shifts(report: Report, shifts: list[CoreShift], are_applied: bool) -> None:
    if not shifts:
        return
    report.heading("Depth match of the labels")
    report.text(
        "The shift to add to each core's depths, at which its beds explain the greatest share of "
        "the logs' variance. One that is not clear may be chance. "
        + ("The clear ones have been applied." if are_applied else "None has been applied.")
    )
    report.table(
        {
            "well": each.well.name,
            "labels": _core_span(each),
            "shift": _length(each.well, each.shift, "+"),
            "explained as given": each.fit_as_given,
            "explained if shifted": each.fit_shifted,
            "clear": "yes" if each.is_clear else "",
        }
        for each in sorted(shifts, key=lambda each: not each.is_clear)
    )


def describe_shifts(shifts: list[CoreShift], are_applied: bool) -> str:
    """A sentence on the cores that are clearly off depth, if there are any."""
    clear = [
        f"{each.well.name} at {_core_span(each)} by {_length(each.well, each.shift, '+')}"
        for each in shifts
        if each.is_clear
    ]
    if not clear:
        return ""
    if not are_applied:
        return f"Labels that stay as given, but would fit the logs if moved: {listed(clear, 10)}."
    return (
        f"Labels that were off the logs' depths are moved: {listed(clear, 10)}. To keep them as "
        "given, add --data.match_depths false."
    )


def _core_span(core: CoreShift) -> str:
    return _span(core.well, *core.well.depth[core.rows[[0, -1]]])


def _span(well: Well, top: float, base: float) -> str:
    source = well.sources[0]
    return f"{top / source.scale:.1f} to {base / source.scale:.1f} {source.unit}".strip()


def _length(well: Well, metres: float, sign: str = "") -> str:
    """A length in the unit of the well's file. With a `sign`, it is one to add to a depth."""
    source = well.sources[0]
    scale = source.scale if sign else abs(source.scale)
    return f"{metres / scale:{sign},.1f} {source.unit}".strip()
