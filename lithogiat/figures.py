"""Log plots: curves on their customary scales, beside the true and the predicted lithology."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from lithogiat.io.depths import GAP, METRES, nearest, step_of
from lithogiat.io.families import shipped_families
from lithogiat.io.well import Well
from lithogiat.io.writing import Flag, Prediction

ROWS = 1200  # Twice the plot's height in pixels.
STRIP = 0.45  # The width of a lithology column, in tracks.
FLAGS = {
    Flag.UNLIKE: ("Unlike the labels", "#f5a623"),
    Flag.FAR_OUTSIDE: ("Far outside", "#d0021b"),
}
# The first word that a class's name holds gives its colour.
ROCK_COLOURS = {
    "sandstone/shale": "#c9b458",
    "dolo": "#9b6fd0",
    "chalk": "#9fe8ee",
    "marl": "#5fb8a0",
    "lime": "#4a90d9",
    "wacke": "#2e6db4",
    "pack": "#7fc4f0",
    "baffle": "#1fb5ad",
    "marine siltstone": "#55645c",
    "silt": "#c98a4b",
    "sand": "#f7dc4a",
    "shale": "#7c8b78",
    "clay": "#8f9a6c",
    "mud": "#3d4f73",
    "halite": "#f7b6d2",
    "salt": "#f7b6d2",
    "anhydrite": "#d65db1",
    "tuff": "#e8743b",
    "coal": "#1a1a1a",
    "basement": "#b22234",
}


class Scale(NamedTuple):
    """Where a curve is drawn. The limits are in the family's unit; resistivity's are log10."""

    track: str
    left: float
    right: float
    colour: str


SCALES = {
    "GR": Scale("gamma", 0, 200, "#2a8a2a"),
    "CALI": Scale("gamma", 6, 26, "#777777"),
    "RDEP": Scale("resistivity", -0.699, 3.301, "#c0392b"),
    "RMED": Scale("resistivity", -0.699, 3.301, "#2471a3"),
    "RSHA": Scale("resistivity", -0.699, 3.301, "#2a8a2a"),
    "RXO": Scale("resistivity", -0.699, 3.301, "#777777"),
    "RHOB": Scale("porosity", 1.95, 2.95, "#c0392b"),
    "NPHI": Scale("porosity", 0.45, -0.15, "#2471a3"),
    "DPHI": Scale("porosity", 0.45, -0.15, "#d68910"),
    "PHIND": Scale("porosity", 0.45, -0.15, "#222222"),
    "PE": Scale("photoelectric", 0, 10, "#8e44ad"),
    "DT": Scale("sonic", 190, 40, "#222222"),
    "DTS": Scale("sonic", 540, 40, "#d68910"),
}


def class_colours(names: Sequence[str]) -> np.ndarray:
    """(class, RGB): the rock's customary colour, shaded where classes share one."""
    spare = colormaps["tab20"](np.r_[0:20:2, 1:20:2])[:, :3]
    colours, bases = [], list[tuple[float, ...]]()
    for index, name in enumerate(names):
        words = name.casefold().replace("nonmarine", "")
        known = next((colour for word, colour in ROCK_COLOURS.items() if word in words), None)
        base = to_rgb(known) if known else tuple(spare[index % len(spare)])
        colours.append(np.array(base) * 0.7 ** bases.count(base))
        bases.append(base)
    return np.array(colours)


def written_depth(well: Well, depth: np.ndarray) -> tuple[np.ndarray, str]:
    """`depth` in the unit of the well's file, and the axis label for it."""
    unit = well.sources[0].unit if well.sources else "m"
    return depth / METRES.get(unit, 1), f"Depth ({unit})" if unit else "Depth"


def log_figure(prediction: Prediction, true: np.ndarray, names: Sequence[str]) -> Figure:
    """A well's log plot, over its labelled depths if `true` holds any class indices.

    All tracks share one Axes, which draws several times faster than one Axes each.
    """
    well, has_label = prediction.well, np.flatnonzero(true >= 0)
    step = step_of(well.depth) or 1
    top, base = well.depth[has_label[[0, -1]] if len(has_label) else [0, -1]] + [
        -step / 2,
        step / 2,
    ]
    depth = np.linspace(top, base, 2 * ROWS + 1)[1::2]
    rows = nearest(well.depth, depth)
    in_gap = np.abs(well.depth[rows] - depth) > GAP * step / 2
    depth, label = written_depth(well, depth)
    limits = written_depth(well, np.array([base, top]))[0]

    figure = Figure((11, 7.6))
    axes = figure.add_axes((0.075, 0.02, 0.72, 0.85), ylabel=label, xticks=[], ylim=limits)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    edges = list(map(float, range(_draw_curves(axes, well, rows, in_gap, depth) + 1)))

    colours = np.vstack([class_colours(names), np.ones(3)])
    flag_colours = np.array([to_rgb(FLAGS.get(flag, ("", "white"))[1]) for flag in Flag])
    strips = {"Labels": colours[true[rows]]} if len(has_label) else {}
    strips["Predicted"] = colours[prediction.class_index[rows]]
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

    keys = [*zip(names, colours, strict=False), *FLAGS.values()]
    handles = [Patch(label=f" {name:.30}", color=colour) for name, colour in keys]
    figure.legend(handles=handles, loc="upper left", bbox_to_anchor=(0.8, 0.87), fontsize=8)
    figure.text(0.805, 0.9, f"{well.name:.26}", size=9, weight="bold")
    return figure


def _draw_curves(
    axes: Axes, well: Well, rows: np.ndarray, in_gap: np.ndarray, depth: np.ndarray
) -> int:
    """Draw each curve in a track one unit wide, and return the number of tracks."""
    tracks: dict[str, list[tuple[str, Scale]]] = {}
    for name in [*SCALES, *(name for name in well.curves if name not in SCALES)]:
        if name in well.curves and well.curves[name].notna().any():
            low, high = well.curves[name].quantile([0.005, 0.995])
            margin = 0.05 * (high - low) or 1
            scale = SCALES.get(name) or Scale(name, low - margin, high + margin, "#222222")
            tracks.setdefault(scale.track, []).append((name, scale))
    for left, curves in enumerate(tracks.values()):
        for line, (name, scale) in enumerate(curves):
            values = np.where(in_gap, np.nan, well.curves[name].to_numpy()[rows])
            share = ((values - scale.left) / (scale.right - scale.left)).clip(0, 1)
            axes.plot(left + share, depth, color=scale.colour, linewidth=0.6)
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
