"""Charts of many wells at once: thickness by zone, a correlation panel, and a crossplot."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from common.reports.charts import Chart, slots, span
from common.reports.rocks import rock_colours
from common.wells.depths import METRES, rows_at, runs_of
from common.wells.well import Well
from lithogiat.io.writing import Flag, Prediction
from lithogiat.reports.style import FLAGS, SCALES, depth_range

PANEL_WELLS = 12
PANEL_ROWS = 2400
# Across a well's column: its gamma ray, then its lithology, then its flags.
EDGES = (0.1, 0.5, 0.8, 0.86)
CROSSPLOT_POINTS = 6000
NO_ANSWER = ("No answer", "#d9d9d9")
# Neutron porosity in limestone units, and density, at porosities of 0 and 40% with fresh water.
MATRIX_LINES = {
    "Sandstone": ([-0.02, 0.35], [2.65, 1.99]),
    "Limestone": ([0.0, 0.40], [2.71, 2.03]),
    "Dolomite": ([0.02, 0.46], [2.87, 2.12]),
}
MINERAL_POINTS = {"Halite": (-0.03, 2.04), "Anhydrite": (-0.02, 2.98), "Coal": (0.55, 1.5)}


def thickness_chart(metres: pd.DataFrame, quantity: str = "Metres") -> dict[str, Any]:
    """A bar for each row of `metres`, whose columns are the classes and then the unanswered."""
    names, lengths = list(metres.columns[:-1]), metres.to_numpy()
    keys = [*zip(names, rock_colours(names), strict=True), NO_ANSWER]
    x = span(f"{quantity} along the hole", 0, 1.03 * lengths.sum(axis=1).max())
    y, rows = slots([f"{name:.40}" for name in metres.index]), np.arange(len(metres))
    chart = Chart(x, y, height=50 + 26 * len(rows), left=20 + 7 * max(map(len, y["names"])))
    for widths, ends, (_, colour) in zip(lengths.T, lengths.cumsum(axis=1).T, keys, strict=True):
        chart.boxes(ends - widths, rows + 0.1, ends, rows + 0.9, colour)
    return chart.plot(keys)


def tops_of(well: Well) -> dict[str, float]:
    """The depth of each top that lies within a well's logs."""
    zone = well.zone
    rows = runs_of(zone)[0][:0:-1]
    return {zone[row]: well.depth[row] for row in rows if zone[row] and zone[row] != zone[0]}


def correlation_chart(
    predictions: list[Prediction], names: Sequence[str]
) -> tuple[dict[str, Any], str]:
    """Wells side by side, hung on the top that most of them have, and that top's name."""
    shared = Counter(name for each in predictions for name in tops_of(each.well))
    datum = max(shared, key=shared.__getitem__, default="")
    hung = [each for each in predictions if not datum or datum in tops_of(each.well)]
    hung = _along_the_field(hung)[:: -(-len(hung) // PANEL_WELLS)]
    unit = hung[0].well.sources[0].unit
    label = f"Depth below the top of {datum:.30}" if datum else "Depth"
    scale, tops = METRES.get(unit, 1), [tops_of(each.well) for each in hung]
    origins = np.array([own.get(datum, 0) for own in tops])
    ends = (np.array([depth_range(each.well) for each in hung]) - origins[:, None]) / scale
    x = slots([f"{each.well.name:.24}" for each in hung], at_least=4)
    chart = Chart(x, span(f"{label} ({unit})" if unit else label, ends.min(), ends.max()), 720)
    colours = rock_colours(names)
    for left, each in enumerate(hung):
        _draw_column(chart, left, each, colours, ends[left])
    _draw_tops(chart, pd.DataFrame(tops).sub(origins, axis=0) / scale)
    return chart.plot([*zip(names, colours, strict=True), *FLAGS.values()]), datum


def crossplot_chart(predictions: list[Prediction], names: Sequence[str]) -> dict[str, Any] | None:
    """Neutron against density by predicted class, if any depth has both."""
    points = pd.concat(
        each.well.curves.reindex(columns=["NPHI", "RHOB"])
        .assign(answer=each.class_index)[each.flag <= Flag.FAR_OUTSIDE]
        .dropna()
        for each in predictions
    )
    if points.empty:
        return None
    points = points.sample(min(len(points), CROSSPLOT_POINTS), random_state=0)
    keys = [*zip(names, rock_colours(names), strict=True), (NO_ANSWER[0], "#d0021b")]
    chart = Chart(span("NPHI (v/v)", -0.15, 0.7), span("RHOB (g/cm³)", 1.4, 3.1), height=620)
    answers = points["answer"].value_counts().index  # The rare classes on top.
    for index in answers:
        own = points[points["answer"] == index]
        chart.dots(own["NPHI"], own["RHOB"], keys[index][1], size=5 if index < 0 else 3)
    for name, (neutron, density) in MATRIX_LINES.items():
        chart.line(neutron, density)
        chart.text(neutron[0] - 0.005, density[0], name, "right")
    for name, (x, y) in MINERAL_POINTS.items():
        chart.dots(x, y, "#000000", size=6)
        chart.text(x - 0.005, y, name, "right")
    return chart.plot(keys[index] for index in answers)


def _along_the_field(predictions: list[Prediction]) -> list[Prediction]:
    """The wells from west to east or from south to north, if all have a position."""
    tables = (each.well.survey.reindex(columns=["X", "Y"]) for each in predictions)
    places = np.array([table.mean() for table in tables])
    if np.isnan(places).any():
        return predictions
    return [predictions[index] for index in places[:, np.ptp(places, axis=0).argmax()].argsort()]


def _draw_column(
    chart: Chart, left: int, prediction: Prediction, colours: list[str], ends: np.ndarray
) -> None:
    """Draw a well's gamma ray, lithology and flags between its two `ends` on the axis."""
    well, x = prediction.well, left + np.array(EDGES)
    rows, in_gap = rows_at(well, np.linspace(*depth_range(well), 2 * PANEL_ROWS + 1)[1::2])
    y = np.linspace(ends[0], ends[1], PANEL_ROWS + 1)
    strips: list[tuple[np.ndarray, dict[int, str], np.ndarray]] = [
        (prediction.class_index, dict(enumerate(colours)), x[1:3]),
        (prediction.flag, {flag: colour for flag, (_, colour) in FLAGS.items()}, x[2:]),
    ]
    for values, palette, (start, stop) in strips:
        shown = np.where(in_gap, -1, values[rows])
        first, last = runs_of(shown)
        for value, colour in palette.items():
            if (own := shown[first] == value).any():
                chart.boxes(start, y[first[own]], stop, y[last[own] + 1], colour)
    if "GR" in well.curves:
        gamma = np.where(in_gap, np.nan, well.curves["GR"].to_numpy()[rows]) / SCALES["GR"].right
        across = x[0] + (x[1] - x[0]) * gamma.clip(0, 1)
        chart.line(across, (y[1:] + y[:-1]) / 2, SCALES["GR"].colour, width=0.6)


def _draw_tops(chart: Chart, tops: pd.DataFrame) -> None:
    """Join each column of (well, top) depths from well to well, and name it at the first."""
    x = (np.arange(len(tops))[:, None] + [EDGES[0], EDGES[-1]]).ravel()
    for name, depths in tops.items():
        y = depths.to_numpy().repeat(2)
        chart.line(np.where(np.isnan(y), np.nan, x), y)
        first = np.isfinite(y).argmax()
        chart.text(x[first], y[first], f"{name:.20}")
