"""Log plots: curves on their customary scales, beside the true and the predicted lithology."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch, Rectangle

from common.reports.figures import Figure
from common.reports.rocks import rock_colours
from common.wells.depths import rows_at
from common.wells.families import shipped_families
from common.wells.well import Well
from lithogiat.io.writing import Flag, Prediction
from lithogiat.reports.style import (
    FLAGS,
    STRIP,
    Scale,
    depth_range,
    grid_of,
    tracks_of,
    written_depth,
)

ROWS = 1200  # Twice the plot's height in pixels.
GRID: dict[str, Any] = {"color": "#dddddd", "linewidth": 0.5, "zorder": 0}


def log_figure(prediction: Prediction, true: np.ndarray, names: Sequence[str]) -> Figure:
    """A well's log plot, over its labelled depths if `true` holds any class indices.

    All tracks share one Axes, which draws several times faster than one Axes each.
    """
    well, has_label = prediction.well, np.flatnonzero(true >= 0)
    ends = has_label[[0, -1]] if len(has_label) else [0, -1]
    top, base = depth_range(well, *ends)
    depth = np.linspace(top, base, 2 * ROWS + 1)[1::2]
    rows, in_gap = rows_at(well, depth)
    depth, label = written_depth(well, depth)
    limits = written_depth(well, np.array([base, top]))[0]

    figure = Figure((11, 7.6))
    axes = figure.add_axes((0.075, 0.02, 0.72, 0.85), ylabel=label, xticks=[], ylim=limits)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    edges = list(map(float, range(_draw_curves(axes, well, rows, in_gap) + 1)))
    depths = [each for each in axes.get_yticks() if limits[1] < each < limits[0]]
    axes.hlines(depths, 0, edges[-1], **GRID)

    colours = to_rgba_array([*rock_colours(names), "white"])
    strips = {"Labels": colours[true[rows]]} if len(has_label) else {}
    strips["Predicted"] = colours[prediction.class_index[rows]]
    flag_colours = to_rgba_array([FLAGS.get(flag, ("", "white"))[1] for flag in Flag])
    strips["Flag"] = flag_colours[prediction.flag[rows]]
    for title, strip in strips.items():
        edges.append(edges[-1] + (STRIP / 3 if title == "Flag" else STRIP))
        strip[in_gap] = 1
        extent = (edges[-2], edges[-1], limits[0], limits[1])
        axes.imshow(strip[:, None], extent=extent, aspect="auto", interpolation="nearest")
        _title(axes, (edges[-2] + edges[-1]) / 2, 0, title, rotation=90)
    confidence = np.where(in_gap, 0, prediction.confidence[rows])
    axes.fill_betweenx(depth, edges[-1], edges[-1] + STRIP * confidence, color="#8896a6", lw=0)
    _title(axes, edges[-1] + STRIP / 2, 0, "Confidence\n0 to 1", rotation=90)
    axes.vlines(edges, *limits, color="black", linewidth=0.6)
    axes.set(xlim=(0, edges[-1] + STRIP), ylim=limits)

    rocks, flags = legend_keys(zip(names, colours, strict=False)), legend_keys(FLAGS.values())
    figure.legend(handles=rocks, loc="upper left", bbox_to_anchor=(0.8, 0.87), fontsize=8)
    figure.legend(handles=flags, loc=(0.805, 0.02), fontsize=8, title="Flag")
    figure.text(0.805, 0.88, textwrap.fill(well.name, 22, max_lines=4), size=9, weight="bold")
    return figure


def legend_keys(keys: Iterable[tuple]) -> list[Patch]:
    # The space keeps a name that starts with an underscore, which matplotlib would hide.
    return [Patch(label=f" {name:.30}", color=colour) for name, colour in keys]


def _draw_curves(axes: Axes, well: Well, rows: np.ndarray, in_gap: np.ndarray) -> int:
    """Draw each curve in a track one unit wide, and return the number of tracks."""
    tracks = tracks_of(well)
    depth, place = written_depth(well, well.depth[rows])[0], axes.get_xaxis_transform()
    for left, (track, curves) in enumerate(tracks.items()):
        axes.vlines(left + grid_of(track), 0, 1, transform=place, **GRID)
        for line, (name, scale) in enumerate(curves):
            values = np.where(in_gap, np.nan, well.curves[name].to_numpy()[rows])
            share = (values - scale.left) / (scale.right - scale.left)
            # As on a paper log, a curve that leaves its track comes back from the other side.
            wraps = axes.plot(left + share[:, None] + [0, 1, -1], depth, color=scale.colour, lw=0.6)
            for wrap, alpha in zip(wraps, (1, 0.35, 0.35), strict=True):
                wrap.set(alpha=alpha, zorder=2 - line / 10)
                wrap.set_clip_path(Rectangle((left, 0), 1, 1, transform=place))
            _title(axes, left + 0.5, line, _heading(name, scale), color=scale.colour)
    return len(tracks)


def _heading(name: str, scale: Scale) -> str:
    family = shipped_families().get(name)
    ends = np.array([scale.left, scale.right])
    left, right = (float(f"{x:.3g}") for x in (10**ends if family and family.logarithmic else ends))
    return f"{name:.14} {family.unstated[0] if family else ''}\n{left:g} to {right:g}"


def _title(axes: Axes, x: float, line: int, text: str, **style: Any) -> None:
    place = axes.get_xaxis_transform()
    axes.text(
        x, 1.005 + 0.036 * line, text, transform=place, ha="center", va="bottom", size=7, **style
    )
