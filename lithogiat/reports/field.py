"""Figures of many wells at once: thickness by zone, a correlation panel, and a crossplot."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.reports.rocks import rock_colours
from common.wells.depths import METRES, rows_at, runs_of
from common.wells.well import Well
from lithogiat.io.writing import Flag, Prediction
from lithogiat.reports.figures import (
    FLAGS,
    GRID,
    SCALES,
    depth_range,
    flag_colours,
    legend_keys,
)

PANEL_WELLS = 12
PANEL_ROWS = 1200
CROSSPLOT_POINTS = 6000
NO_ANSWER = ("No answer", "#d9d9d9")
# Neutron porosity in limestone units, and density, at porosities of 0 and 40% with fresh water.
MATRIX_LINES = {
    "Sandstone": ([-0.02, 0.35], [2.65, 1.99]),
    "Limestone": ([0.0, 0.40], [2.71, 2.03]),
    "Dolomite": ([0.02, 0.46], [2.87, 2.12]),
}
MINERAL_POINTS = {"Halite": (-0.03, 2.04), "Anhydrite": (-0.02, 2.98), "Coal": (0.55, 1.5)}


def thickness_figure(metres: pd.DataFrame) -> Figure:
    """A bar for each row of `metres`, whose columns are the classes and then the unanswered."""
    names = list(metres.columns[:-1])
    keys = [*zip(names, rock_colours(names), strict=True), NO_ANSWER]
    figure = Figure((11, max(1.2 + 0.3 * len(metres), 0.6 + 0.2 * len(keys))), layout="constrained")
    axes = figure.add_subplot(xlabel="Metres along the hole")
    lengths = metres.to_numpy()
    for widths, ends, (_, colour) in zip(lengths.T, lengths.cumsum(axis=1).T, keys, strict=True):
        axes.barh(range(len(metres)), widths, left=ends - widths, color=colour)
    axes.set_yticks(range(len(metres)), [f"{name:.40}" for name in metres.index], size=8)
    axes.set_ylim(len(metres) - 0.4, -0.6)
    figure.legend(handles=legend_keys(keys), loc="outside right upper", fontsize=8)
    return figure


def tops_of(well: Well) -> dict[str, float]:
    """The depth of each top that lies within a well's logs."""
    zone = well.zone
    rows = runs_of(zone)[0][:0:-1]
    return {zone[row]: well.depth[row] for row in rows if zone[row] and zone[row] != zone[0]}


def correlation_figure(predictions: list[Prediction], names: Sequence[str]) -> tuple[Figure, str]:
    """Wells side by side, hung on the top that most of them have, and that top's name."""
    shared = Counter(name for each in predictions for name in tops_of(each.well))
    datum = max(shared, key=shared.__getitem__, default="")
    hung = [each for each in predictions if not datum or datum in tops_of(each.well)]
    hung = _along_the_field(hung)[:: -(-len(hung) // PANEL_WELLS)]
    unit = hung[0].well.sources[0].unit
    label = f"Depth below the top of {datum:.30}" if datum else "Depth"
    figure = Figure((11, 8), layout="constrained")
    axes = figure.add_subplot(ylabel=f"{label} ({unit})" if unit else label)
    scale, tops, ends = METRES.get(unit, 1), [], []
    for left, each in enumerate(hung):
        own = tops_of(each.well)
        origin = own.get(datum, 0)
        ends += _draw_column(axes, left, each, names, origin, scale)
        tops.append({name: (depth - origin) / scale for name, depth in own.items()})
    _draw_tops(axes, tops)
    titles = [textwrap.fill(each.well.name, 12, max_lines=3) for each in hung]
    axes.set_xticks(np.arange(len(hung)) + 0.37, titles, size=7)
    axes.xaxis.tick_top()
    axes.set(xlim=(-0.1, max(len(hung), 4) - 0.1), ylim=(max(ends), min(ends)))
    keys = [*zip(names, rock_colours(names), strict=True), *FLAGS.values()]
    figure.legend(handles=legend_keys(keys), loc="outside right upper", fontsize=8)
    return figure, datum


def crossplot_figure(predictions: list[Prediction], names: Sequence[str]) -> Figure | None:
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
    figure = Figure((9, 6.5), layout="constrained")
    axes = figure.add_subplot(xlabel="NPHI (v/v)", ylabel="RHOB (g/cm³)")
    axes.set(xlim=(-0.1, 0.7), ylim=(3.1, 1.4), axisbelow=True)
    axes.grid(**GRID)
    drawn = []
    for index in points["answer"].value_counts().index:  # The rare classes on top.
        own, (name, colour) = points[points["answer"] == index], keys[index]
        marker, label = "x" if index < 0 else ".", f" {name:.30}"
        drawn += axes.plot(own["NPHI"], own["RHOB"], marker, color=colour, label=label, ms=3)
    paper = {"facecolor": "white", "alpha": 0.7, "pad": 1, "linewidth": 0}
    for name, (neutron, density) in MATRIX_LINES.items():
        axes.plot(neutron, density, color="black", linewidth=0.7)
        axes.text(neutron[0] - 0.005, density[0], name, size=7, ha="right", bbox=paper)
    for name, point in MINERAL_POINTS.items():
        axes.plot(*point, "k+")
        axes.text(point[0] - 0.01, point[1], name, size=7, ha="right", va="center", bbox=paper)
    figure.legend(handles=drawn, loc="outside right upper", fontsize=8, markerscale=3)
    return figure


def _along_the_field(predictions: list[Prediction]) -> list[Prediction]:
    """The wells from west to east or from south to north, if all have a position."""
    tables = (each.well.survey.reindex(columns=["X", "Y"]) for each in predictions)
    places = np.array([table.mean() for table in tables])
    if np.isnan(places).any():
        return predictions
    return [predictions[index] for index in places[:, np.ptp(places, axis=0).argmax()].argsort()]


def _draw_column(
    axes: Axes, left: int, prediction: Prediction, names: Sequence[str], origin: float, scale: float
) -> list[float]:
    """Draw a well's gamma ray, lithology and flags, and return its top and base on the axis."""
    well = prediction.well
    depth = np.linspace(*depth_range(well), PANEL_ROWS)
    rows, in_gap = rows_at(well, depth)
    depth = (depth - origin) / scale
    rocks = np.vstack([rock_colours(names), np.ones(3)])[prediction.class_index[rows]]
    image = np.stack([*[rocks] * 5, flag_colours()[prediction.flag[rows]]], axis=1)
    image[in_gap] = 1
    extent = (left + 0.4, left + 0.75, depth[-1], depth[0])
    axes.imshow(image, extent=extent, aspect="auto", interpolation="nearest")
    if "GR" in well.curves:
        gamma = np.where(in_gap, np.nan, well.curves["GR"].to_numpy()[rows]) / SCALES["GR"].right
        axes.plot(left + 0.4 * gamma.clip(0, 1), depth, color=SCALES["GR"].colour, linewidth=0.4)
    return [depth[0], depth[-1]]


def _draw_tops(axes: Axes, tops: list[dict[str, float]]) -> None:
    """Join each top from well to well, and name it at the first."""
    for name in dict.fromkeys(name for own in tops for name in own):
        picks = [(left, own[name]) for left, own in enumerate(tops) if name in own]
        for left, depth in picks:
            axes.plot([left, left + 0.75], [depth, depth], color="black", linewidth=0.8)
        for (left, depth), (right, other) in pairwise(picks):
            if right == left + 1:
                axes.plot([left + 0.75, right], [depth, other], color="black", linewidth=0.5)
        paper = {"facecolor": "white", "alpha": 0.7, "pad": 0.5, "linewidth": 0}
        axes.text(*picks[0], f"{name:.20}", size=6, va="top", bbox=paper, clip_on=True)
