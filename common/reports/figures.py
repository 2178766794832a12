"""The figures that both packages draw, and the style of all.

Import `Figure` from here, so that the style is set before anything is drawn.
"""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

# A class named "$5 sand$" is text, not mathematics.
matplotlib.rcParams["text.parse_math"] = False
# Matplotlib's own font has no Chinese, Japanese or Korean, and it warns of any that is absent.
CJK_FONTS = {"Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP"}
matplotlib.rcParams["font.family"] = [
    "DejaVu Sans",
    *sorted(CJK_FONTS.intersection(fontManager.get_font_names())),
]

CURVES = {
    "train/loss": "Training loss",
    "val/loss": "Validation loss",
    "val/pa": "Validation PA",
    "val/mca": "Validation MCA",
    "val/miou": "Validation mIoU",
    "val/fwiou": "Validation FWIoU",
    "val/accuracy": "Validation accuracy",
}


def png(figure: Figure) -> io.BytesIO:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # Names that the font cannot draw are whole in the page's tables.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(buffer, format="png", dpi=100, pil_kwargs={"compress_level": 3})
    return buffer


def confusion_figure(scores: Mapping[str, Any]) -> Figure:
    counts, names = np.array(scores["confusion"]), scores["classes"]
    columns = [*names, "no answer"] if counts[:, -1].any() else names
    percent = 100 * counts[:, : len(columns)] / np.maximum(counts.sum(1, keepdims=True), 1)
    side = min(2.5 + 0.4 * len(names) + 0.06 * max(len(str(name)) for name in names), 14)
    figure = Figure((side + 0.5, side), layout="compressed")
    axes = figure.subplots()
    axes.imshow(percent, cmap="Blues", vmin=0, vmax=100)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="True")
    for row, column in np.argwhere(percent >= 0.5):
        value = percent[row, column]
        colour = "white" if value > 55 else "black"
        axes.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, size=8)
    return figure


def curves_figure(lines: Mapping[str, Sequence[Mapping[str, Any]]]) -> Figure:
    """A panel for each of `CURVES`, with one named line for each list of logged rows."""
    panels = {
        key: {
            name: [(row["step"], row[key]) for row in rows if np.isfinite(row.get(key, np.nan))]
            for name, rows in lines.items()
        }
        for key in CURVES
    }
    panels = {key: points for key, points in panels.items() if any(points.values())}
    columns = min(3, len(panels))
    height = -(-len(panels) // columns)
    figure = Figure((11, 3 * height + 1), layout="constrained")
    for index, (key, points) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(height, columns, index, title=CURVES[key], xlabel="Step")
        for name, line in points.items():
            axes.plot(*np.reshape(line, (-1, 2)).T, marker=".", markersize=2, lw=1, label=name)
    keys = figure.axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=4, fontsize=8)
    return figure
