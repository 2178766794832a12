"""Sections and maps as an interpreter draws them: line numbers across, time or depth down."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from seisfacies.io.survey import Geometry, Line, Survey
from seisfacies.lines import line_name

CLIP_RMS = 2.5
MAX_PIXELS = 1200


class Picture(NamedTuple):
    """A predicted line. Its arrays are (sample, trace), and its classes are indices."""

    survey: Survey
    line: Line
    predicted: np.ndarray
    confidence: np.ndarray
    true: np.ndarray | None = None

    @property
    def name(self) -> str:
        return line_name(self.survey, self.line)

    def grey(self) -> np.ndarray:
        """The amplitudes as bytes."""
        amplitudes = np.nan_to_num(self.survey.section(self.line) / self.survey.scale)
        return (127.5 + 127.5 * np.clip(amplitudes / CLIP_RMS, -1, 1)).astype(np.uint8)


def class_colours(count: int) -> ListedColormap:
    """A class has one colour, by its index, in every figure."""
    paired = matplotlib.colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    return ListedColormap(paired[np.arange(count) % len(paired)])


def section_figure(picture: Picture, names: Sequence[str]) -> Figure:
    """Labels if there are any, prediction and confidence, side by side over the seismic."""
    geometry = picture.survey.geometry
    overlays = {"Labels": picture.true, "Predicted": picture.predicted}
    overlays = {title: classes for title, classes in overlays.items() if classes is not None}
    figure = Figure((11, 4.2), layout="constrained")
    panels = figure.subplots(1, len(overlays) + 1, sharex=True, sharey=True)
    is_inline = picture.line.direction == "inline"
    across = geometry.crosslines if is_inline else geometry.inlines
    extent = (*_edges(across), *_edges(geometry.samples)[::-1])
    grey, colours = picture.grey(), class_colours(len(names))
    for axes, (title, classes) in zip(panels, overlays.items(), strict=False):
        _show(axes, grey, extent, cmap="gray", vmin=0, vmax=255)
        masked = np.ma.masked_less(np.asarray(classes), 0)
        _show(axes, masked, extent, cmap=colours, vmin=-0.5, vmax=len(names) - 0.5, alpha=0.5)
        axes.set_title(title)
    confidence = np.ma.masked_where(picture.predicted < 0, picture.confidence)
    figure.colorbar(_show(panels[-1], confidence, extent, cmap="cividis", vmin=0.4, vmax=1))
    panels[-1].set_title("Confidence")
    panels[0].set_ylabel(vertical_label(geometry))
    is_2d = min(geometry.shape[:2]) == 1
    for axes in panels:
        axes.set_xlabel("Trace" if is_2d else "Crossline" if is_inline else "Inline")
    patches = [Patch(color=colours(index), alpha=0.7) for index in range(len(names))]
    columns = min(len(names), max(1, 110 // (max(map(len, names)) + 6)))
    figure.legend(patches, names, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def maps_figure(geometry: Geometry, maps: dict[str, np.ndarray], label: str, cmap: str) -> Figure:
    """(inline, crossline) maps, three to a row."""
    columns = min(3, len(maps))
    rows = -(-len(maps) // columns)
    figure = Figure(
        (min(11, 6 * columns), (3.6 if columns == 1 else 2.8) * rows), layout="constrained"
    )
    extent = (*_edges(geometry.crosslines), *_edges(geometry.inlines))
    for index, (title, values) in enumerate(maps.items()):
        axes = figure.add_subplot(rows, columns, index + 1)
        figure.colorbar(_show(axes, values, extent, cmap=cmap, origin="lower"), label=label)
        axes.set(xlabel="Crossline", ylabel="Inline")
        axes.set_title(title, size=10)
    return figure


def vertical_label(geometry: Geometry) -> str:
    if geometry.unit is None:
        return "Sample"
    return f"{'Time' if geometry.unit == 'ms' else 'Depth'} ({geometry.unit})"


def _show(axes: Axes, values: np.ndarray, extent: Any, **style: Any) -> AxesImage:
    rows, columns = (-(-size // MAX_PIXELS) for size in values.shape)
    thinned = values[::rows, ::columns]
    smoothing = "antialiased" if style["cmap"] == "gray" else "nearest"
    return axes.imshow(thinned, extent=extent, aspect="auto", interpolation=smoothing, **style)


def _edges(centres: np.ndarray) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return centres[0] - half, centres[-1] + half
