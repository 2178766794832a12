"""Sections and maps as an interpreter draws them: line numbers across, time or depth down."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from common.reports.colours import colours_of
from common.reports.figures import Figure
from seisfacies.inference.evaluation.results import Picture
from seisfacies.io.labels.base import Labels
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.survey import Geometry, Line, Survey

CLIP_RMS = 2.5
MAX_PIXELS = 1200
FEW_TRACES = 100
SHIFT_SAMPLES = 4
TAG = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}

Extent = tuple[float, float, float, float]


def section_figure(picture: Picture, names: Sequence[str]) -> Figure:
    """Labels if there are any, prediction and confidence, side by side over the seismic."""
    geometry, line = picture.survey.geometry, picture.line
    overlays = {} if picture.true is None else {"Labels": picture.true}
    overlays["Predicted"] = picture.predicted
    figure, panels = _section_panels(geometry, line, [*overlays, "Confidence"])
    grey, extent = grey_section(picture.survey, line), _extent(geometry, line)
    for axes, classes in zip(panels, overlays.values(), strict=False):
        _show_section(axes, grey, extent, classes, names)
    confidence = np.ma.masked_where(picture.predicted < 0, picture.confidence)
    image = _show(panels[-1], confidence, extent, cmap="cividis", vmin=0.4, vmax=1)
    figure.colorbar(image, extend="min")
    _add_legend(figure, names)
    return figure


def saliency_figure(survey: Survey, line: Line, saliency: np.ndarray, share: float) -> Figure:
    """Seismic and saliency, which covers the middle `share` of the line."""
    figure, (seismic, salient) = _section_panels(survey.geometry, line, ["Seismic", "Saliency"])
    left, right, bottom, top = extent = _extent(survey.geometry, line)
    margin = (right - left) * (1 - share) / 2
    _show_section(seismic, grey_section(survey, line), extent)
    _show(salient, saliency, (left + margin, right - margin, bottom, top), cmap="magma")
    return figure


def survey_figure(survey: Survey, labels: Labels | None, line: Line) -> Figure:
    """A line with its labels, beside a base map if the survey is 3D, or room for one if 2D."""
    geometry = survey.geometry
    figure = Figure((12, 5), layout="constrained")
    figure.suptitle(survey.name)
    if geometry.is_3d:
        base_map, section = figure.subplots(1, 2, width_ratios=(2, 3))
        _show_base_map(base_map, geometry, labels)
        section.set_title(f"{line.direction.capitalize()} {geometry.number(line)}")
    elif isinstance(survey, LineSurvey):
        _, section = figure.subplots(1, 2, width_ratios=(2, 3))
    else:
        section = figure.add_subplot()
    _label_section(section, geometry, line)
    classes, names = None, list(labels.classes.values()) if labels else []
    if labels:
        classes = labels.section(line)
        _add_legend(figure, names)
    _show_section(section, grey_section(survey, line), _extent(geometry, line), classes, names)
    if labels:
        _show_picks(section, geometry, line, labels.picks)
    return figure


def shifts_figure(geometry: Geometry, shifts: dict[str, np.ndarray]) -> Figure:
    """Maps that have values on a few lines only."""
    figure, panels = _map_panels(shifts)
    limit = SHIFT_SAMPLES * geometry.interval
    for axes, shift in zip(panels, shifts.values(), strict=True):
        _show_map(axes, geometry, np.full(shift.shape, np.nan), cmap="Greys")
        rows, columns = np.nonzero(np.isfinite(shift))
        places = geometry.crosslines[columns], geometry.inlines[rows]
        dots = axes.scatter(
            *places, 6, shift[rows, columns], cmap="coolwarm", vmin=-limit, vmax=limit, lw=0
        )
        figure.colorbar(dots, label=f"Shift ({geometry.unit or 'samples'})", extend="both")
    return figure


def _map_panels(titles: Collection[str]) -> tuple[Figure, list[Axes]]:
    columns = min(3, len(titles))
    rows = -(-len(titles) // columns)
    size = min(11, 6 * columns), (3.6 if columns == 1 else 2.8) * rows
    figure = Figure(size, layout="constrained")
    for index, title in enumerate(titles, 1):
        figure.add_subplot(rows, columns, index).set_title(title, size=10)
    return figure, list(figure.axes)


def _show_traces(axes: Axes, geometry: Geometry, traces: np.ndarray, colour: str) -> None:
    """As dots, since one line of a large grid is thinner than a pixel."""
    rows, columns = np.nonzero(traces)
    size = 1 if len(rows) > FEW_TRACES else 3
    axes.plot(geometry.crosslines[columns], geometry.inlines[rows], f"{colour}s", ms=size)


def _section_panels(
    geometry: Geometry, line: Line, titles: list[str]
) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure((11, 4.2), layout="constrained")
    panels = figure.subplots(1, len(titles), sharex=True, sharey=True)
    for axes, title in zip(panels, titles, strict=True):
        _label_section(axes, geometry, line)
        axes.set_title(title)
        axes.label_outer()
    return figure, panels


def _label_section(axes: Axes, geometry: Geometry, line: Line) -> None:
    across = "Crossline" if line.direction == "inline" else "Inline"
    _number_lines(axes.xaxis, across if geometry.is_3d else "Trace")
    axes.set_ylabel(geometry.vertical_label)


def _number_lines(axis: Axis, label: str) -> None:
    """Line numbers are whole, and are written out in full."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter("{x:.0f}")
    axis.set_label_text(label)


def _show_section(
    axes: Axes,
    grey: np.ndarray,
    extent: Extent,
    classes: np.ndarray | None = None,
    names: Sequence[str] = (),
) -> None:
    _show(axes, grey, extent, cmap="gray", vmin=0, vmax=255)
    if classes is not None:
        masked, colours = np.ma.masked_less(classes, 0), ListedColormap(colours_of(names))
        _show(axes, masked, extent, cmap=colours, vmin=-0.5, vmax=len(names) - 0.5, alpha=0.5)


def _show_picks(axes: Axes, geometry: Geometry, line: Line, picks: dict[str, np.ndarray]) -> None:
    """A lone horizon settles few samples' class, so the colours alone would not show it."""
    across = geometry.crosslines if line.direction == "inline" else geometry.inlines
    for name, positions in picks.items():
        z = geometry.samples[0] + geometry.interval * positions[line.slices].ravel()
        if (is_picked := np.isfinite(z)).any():
            x, z = across[is_picked], z[is_picked]
            axes.plot(
                x, z, "o", ms=3, color="yellow", mec="black", mew=0.3, scalex=False, scaley=False
            )
            axes.annotate(name, (x[0], z[0]), (6, 8), textcoords="offset points", size=8, bbox=TAG)


def _show_base_map(axes: Axes, geometry: Geometry, labels: Labels | None) -> None:
    _show_map(axes, geometry, geometry.present, cmap="Greys", vmin=0, vmax=4)
    if labels:
        _show_traces(axes, geometry, labels.coverage, "k")
    axes.set_title("Base map, with labelled traces in black" if labels else "Base map")


def _show_map(axes: Axes, geometry: Geometry, values: np.ndarray, **style: Any) -> AxesImage:
    _number_lines(axes.xaxis, "Crossline")
    _number_lines(axes.yaxis, "Inline")
    extent = (*_edges(geometry.crosslines), *_edges(geometry.inlines))
    return _show(axes, values, extent, origin="lower", **style)


def _show(axes: Axes, values: np.ndarray, extent: Extent, **style: Any) -> AxesImage:
    rows, columns = (-(-size // MAX_PIXELS) for size in values.shape)
    thinned = values[::rows, ::columns]
    smoothing = "antialiased" if style["cmap"] == "gray" else "nearest"
    return axes.imshow(thinned, extent=extent, aspect="auto", interpolation=smoothing, **style)


def _add_legend(figure: Figure, names: Sequence[str]) -> None:
    patches = [Patch(color=colour, alpha=0.7) for colour in colours_of(names)]
    columns = min(len(names), max(1, 110 // (max(map(len, names)) + 6)))
    figure.legend(patches, names, loc="outside lower center", ncols=columns, frameon=False)


def grey_section(survey: Survey, line: Line) -> np.ndarray:
    """A line's amplitudes as bytes."""
    amplitudes = np.nan_to_num(survey.section(line) / survey.scale)
    return (127.5 + 127.5 * np.clip(amplitudes / CLIP_RMS, -1, 1)).astype(np.uint8)


def _extent(geometry: Geometry, line: Line) -> Extent:
    across = geometry.crosslines if line.direction == "inline" else geometry.inlines
    top, bottom = _edges(geometry.samples)
    return (*_edges(across), bottom, top)


def _edges(centres: np.ndarray) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return centres[0] - half, centres[-1] + half
