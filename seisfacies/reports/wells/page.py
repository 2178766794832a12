"""The wells' part of a report: misties, errors with a well held out, and synthetics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from common.reports.page import Report
from seisfacies.reports.wells.overlay import lithologies
from seisfacies.well_ties.field import TiedWells, best_ties, describe
from seisfacies.well_ties.tie import MAX_SHIFT, Tie

MAX_PANELS = 12

Row = Mapping[str, Any]


def add_misties(report: Report, splits: Row) -> None:
    """From a run's scores, which have a row for each top, with None where a figure is unknown."""
    if not (scores := splits.get("validation", {}).get("wells")):
        return
    unit = scores["unit"]
    report.heading("Misties at the wells")
    report.text(
        "A mistie is this run's horizon minus the top, so it is positive where the horizon is "
        "deeper. The horizons are tied to the tops, so judge the run by the error with the well "
        f"held out. {scores['method']} Gridding interpolates the other wells' tops without the "
        "seismic. A cell is blank where the horizon has no point, where no other well has that "
        "top, or where metres would lie beyond the time-depth table."
    )
    if summary := [*_mean_errors(scores["tops"], unit)]:
        report.table(summary)
    report.table(_top_row(top, unit) for top in scores["tops"] if top["z"] is not None)


def _columns(unit: str) -> dict[str, str]:
    """The heading of each figure. In a survey that is in metres, two of them are one."""
    headings = {
        f"mistie ({unit})": "mistie",
        "mistie (m)": "mistie_m",
        f"held out ({unit})": "held_out",
        "held out (m)": "held_out_m",
        f"gridding ({unit})": "gridding",
    }
    return {key: heading for heading, key in headings.items()}


def _top_row(top: Row, unit: str) -> dict[str, Any]:
    row = {"well": top["well"], "top": top["top"], "MD (m)": f"{top['md']:.1f}"}
    row[f"{'time' if unit == 'ms' else 'depth'} ({unit})"] = f"{top['z']:.1f}"
    row |= {heading: _signed(top[key]) for key, heading in _columns(unit).items()}
    other = f"as {top['horizon']}" if top["horizon"] not in ("", None, top["top"]) else ""
    return row | {"remark": "; ".join(filter(None, (other, top["remark"])))}


def _mean_errors(tops: Sequence[Row], unit: str) -> Iterator[dict[str, Any]]:
    """Over the tops that both methods place, so that their errors can be compared."""
    held = sorted((top for top in tops if top["gridding"] is not None), key=lambda top: top["z"])
    for horizon in dict.fromkeys(top["horizon"] for top in held):
        own = [top for top in held if top["horizon"] == horizon]
        placed = [top for top in own if top["held_out"] is not None]
        row = {"horizon": horizon, "held-out tops with a point": f"{len(placed)} of {len(own)}"}
        for key, heading in _columns(unit).items():
            if not key.startswith("mistie"):
                # It is the largest errors that leave the time-depth table and so have no metres.
                errors = [top[key] for top in placed]
                is_known = errors and None not in errors
                row[f"mean error, {heading}"] = f"{np.abs(errors).mean():.1f}" if is_known else ""
        yield row


def _signed(value: float | None) -> str | None:
    return None if value is None else f"{value:+.1f}" if round(value, 1) else "0.0"


def add_ties(report: Report, tied: TiedWells) -> None:
    if tied.ties or tied.notes:
        report.heading("Synthetics")
    if tied.ties:
        unit = tied.ties[0].well.unit
        report.text(
            "Each synthetic is the reflectivity of the sonic and density logs, convolved with a "
            "zero-phase wavelet from the seismic at the well. A well ties if its best correlation "
            f"within {MAX_SHIFT[unit]} {unit} beats chance, which is what 1 in 20 unrelated wells "
            "would reach. A positive shift moves the well down. No well is moved unless you say so."
        )
        is_several = len({tie.survey for tie in tied.ties}) > 1
        report.table(_tie_row(tie, is_several) for tie in tied.ties)
    for line in tied.notes + tied.advice:
        report.text(line)
    ties = sorted(best_ties(tied.ties), key=lambda tie: tie.verdict == "good")
    if len(ties) > MAX_PANELS:
        report.text(f"{MAX_PANELS} of the {len(ties)} wells are drawn, the good ties last.")
    for tie in ties[:MAX_PANELS]:
        from seisfacies.reports.wells.figures import tie_figure  # `predict` needs no matplotlib.

        report.figure(tie_figure(tie, lithologies(tied.wells)), describe(tie))


def _tie_row(tie: Tie, with_line: bool) -> dict[str, Any]:
    unit = tie.well.unit
    row = {"well": tie.well.name} | ({"line": tie.survey.name} if with_line else {})
    row[f"window ({unit})"] = f"{tie.z[0]:g} to {tie.z[-1]:g}"
    row[f"your shift ({unit})"] = _signed(tie.well.shift) or ""
    return row | {
        "correlation": f"{tie.correlation:.2f}",
        f"best shift ({unit})": _signed(tie.best_shift),
        "correlation there": f"{tie.best_correlation:.2f}",
        "chance": f"{tie.chance:.2f}",
        "tie": tie.verdict,
    }
