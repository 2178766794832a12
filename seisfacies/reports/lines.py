"""The base map of a 2D survey, and its part of a report."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from common.reports.page import Report
from common.wording import counted
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.lines.crossings import trace_xy
from seisfacies.io.survey import Survey
from seisfacies.io.wells.well import PlacedWell

MAP_SIZE = 10, 7
MAX_NAMED_LINES = 60
MAX_NUMBERED_MISTIES = 40
MAX_MAPPED_HORIZONS = 12
MAX_LISTED_MISTIES = 40
MAX_POINTS = 1000  # Of one line on a map.
MISTIE_SAMPLES = 4  # The end of the colour scale.

Rows = Sequence[Mapping[str, Any]]


def base_map(
    lines: Sequence[Survey], picked: Collection[Survey], misties: Rows, wells: Sequence[PlacedWell]
) -> Figure:
    """The lines, with the largest mistie at each crossing."""
    figure = Figure(MAP_SIZE, layout="constrained")
    show_base_map(axes := figure.add_subplot(), lines, picked)
    _show_misties(axes, misties, lines[0])
    _show_wells(axes, wells)
    return figure


def show_base_map(axes: Axes, lines: Sequence[Survey], picked: Collection[Survey]) -> None:
    _start_map(axes)
    for line in lines:
        style = {"color": "k", "lw": 1.8} if line in picked else {"color": "0.55", "lw": 0.9}
        axes.plot(*_thinned(trace_xy(line.geometry)).T, **style)  # type: ignore[arg-type]
    _name_lines(axes, lines)
    axes.set_title("Base map, with picked lines in black" if picked else "Base map")


def add_lines(
    report: Report,
    horizons: Mapping[Survey, Mapping[str, HorizonMap]],
    confidence: Mapping[Survey, float],
    misties: Rows,
    wells: Sequence[PlacedWell],
) -> None:
    """Each horizon's map, the largest misties, and the lines that most need picks."""
    names = dict.fromkeys(name for own in horizons.values() for name in own)
    is_located = any(line.geometry.xy is not None for line in horizons)
    for name in [*names][: MAX_MAPPED_HORIZONS * is_located]:
        along = {line: own[name] for line, own in horizons.items() if name in own}
        figure = _horizon_map(
            [*horizons], along, [row for row in misties if row["horizon"] == name]
        )
        _show_wells(figure.axes[0], wells)
        figure.axes[0].set_title(name, parse_math=False)
        report.figure(figure, f"{name}, with its mistie at each crossing.")
    if measured := [row for row in misties if row["mistie"] is not None]:
        report.heading("Misties")
        report.text(
            f"In {next(iter(horizons)).geometry.unit}: the other line's less the line's. Where a "
            "mistie equals the seismic shift, the horizon is on one reflector and the lines "
            f"themselves do not tie. misties.csv has all {counted(len(misties), 'row')}."
        )
        largest = sorted(measured, key=lambda row: -abs(row["mistie"]))[:MAX_LISTED_MISTIES]
        report.table(
            {
                key: f"{value:g}" if isinstance(value, float) else value
                for key, value in row.items()
                if key not in ("x", "y")
            }
            for row in largest
        )
    report.heading("Where to interpret next")
    report.table(
        {
            "line": line.project_name,
            "file": line.name,
            "picked": "yes" if is_picked(horizons[line]) else "no",
            "mean confidence": confidence[line],
        }
        for line in sorted(horizons, key=confidence.__getitem__)
    )


def is_picked(horizons: Mapping[str, HorizonMap]) -> bool:
    return any(horizon.is_picked.any() for horizon in horizons.values())


def _horizon_map(
    lines: Sequence[Survey], along: Mapping[Survey, HorizonMap], misties: Rows
) -> Figure:
    figure = Figure(MAP_SIZE, layout="constrained")
    _start_map(axes := figure.add_subplot())
    for line in lines:
        axes.plot(*_thinned(trace_xy(line.geometry)).T, color="0.8", lw=0.7, zorder=1)
    geometry = lines[0].geometry
    points = [
        _thinned(np.column_stack([trace_xy(line.geometry), h.positions[0]]))
        for line, h in along.items()
    ]
    steps = np.concatenate([np.stack([each[:-1], each[1:]], axis=1) for each in points])
    steps = steps[np.isfinite(steps).all(axis=(1, 2))]
    z = geometry.samples[0] + geometry.interval * steps[..., 2].mean(axis=1)
    drawn = LineCollection([*steps[..., :2]], array=z, cmap="viridis_r", lw=4, capstyle="round")
    bar = figure.colorbar(axes.add_collection(drawn), label=geometry.vertical_label, shrink=0.8)
    bar.ax.invert_yaxis()
    _name_lines(axes, lines)
    _show_misties(axes, misties, lines[0])
    return figure


def _start_map(axes: Axes) -> None:
    axes.set(xlabel="X", ylabel="Y")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.08)
    axes.locator_params(nbins=5)
    axes.ticklabel_format(style="plain", useOffset=False)


def _name_lines(axes: Axes, lines: Sequence[Survey]) -> None:
    """Each name lies along its line, from the first trace, so that it stays on the map."""
    for line in lines if len(lines) <= MAX_NAMED_LINES else []:
        xy = trace_xy(line.geometry)
        if len(xy := xy[np.isfinite(xy[:, 0])]) > 1:
            east, north = xy[len(xy) // 8 + 1] - xy[0]
            angle = np.degrees(np.arctan2(north, east))
            is_leftward = abs(angle) > 90
            axes.text(
                xy[0, 0],
                xy[0, 1],
                f" {line.project_name} ",
                size=8,
                rotation=angle + 180 * is_leftward,
                rotation_mode="anchor",
                ha="right" if is_leftward else "left",
                va="bottom",
                parse_math=False,
            )


def _show_misties(axes: Axes, misties: Rows, line: Survey) -> None:
    largest: dict[tuple[float, float], float] = {}
    for row in (row for row in misties if row["mistie"] is not None):
        place = row["x"], row["y"]
        largest[place] = max(largest.get(place, 0), abs(row["mistie"]))
    if not largest:
        return
    limit = MISTIE_SAMPLES * line.geometry.interval
    x, y = np.transpose([*largest])
    dots = axes.scatter(
        x, y, 45, [*largest.values()], cmap="Reds", vmin=0, vmax=limit, ec="k", lw=0.5, zorder=3
    )
    label = f"Mistie ({line.geometry.unit})"
    axes.figure.colorbar(dots, ax=axes, label=label, extend="max", shrink=0.8)
    for place in sorted(largest, key=largest.__getitem__)[-MAX_NUMBERED_MISTIES:]:
        axes.annotate(
            f"{largest[place]:.0f}",
            place,
            (5, -10),
            textcoords="offset points",
            size=8,
            color="darkred",
        )


def _show_wells(axes: Axes, wells: Sequence[PlacedWell]) -> None:
    """A well far from the lines does not widen the map."""
    for well in wells:
        style = {"color": "k", "marker": "o", "markevery": [0], "mec": "w", "lw": 1, "zorder": 4}
        axes.add_artist(Line2D(*_thinned(well.xy).T, **style))  # type: ignore[arg-type]
        name = axes.annotate(well.name, well.xy[0], (5, 5), textcoords="offset points")
        name.set(size=8, weight="bold", parse_math=False)


def _thinned(points: np.ndarray) -> np.ndarray:
    return points[np.unique(np.linspace(0, len(points) - 1, MAX_POINTS).round().astype(int))]
