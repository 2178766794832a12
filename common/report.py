"""Self-contained HTML reports, and the figures that both packages draw."""

import base64
import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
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

SCORE_NAMES = {
    "pa": "PA",
    "mca": "MCA",
    "miou": "mIoU",
    "fwiou": "FWIoU",
    "iou": "IoU",
    "f1": "F1",
    "ece": "ECE",
    "pcc": "PCC",
    "ssim": "SSIM",
    "accuracy_top50": "most confident 50%",
    "accuracy_top80": "most confident 80%",
}


class Report:
    """A page built from top to bottom. All text is escaped, and all pictures are embedded."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self.blocks.append({"heading": text})

    def text(self, text: str) -> None:
        self.blocks.append({"text": text})

    def table(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Add a table whose columns are the rows' keys."""
        rows = list(rows)
        keys = list(dict.fromkeys(key for row in rows for key in row))
        cells = [[_cell(row.get(key)) for key in keys] for row in rows]
        self.blocks.append({"columns": [_score_name(key) for key in keys], "rows": cells})

    def figure(self, figure: Figure, caption: str) -> None:
        self.picture(png(figure).getvalue(), caption)

    def picture(self, content: bytes, caption: str) -> None:
        """Add a PNG."""
        self.blocks.append({"png": base64.b64encode(content).decode(), "caption": caption})

    def scores(self, heading: str, scores: Mapping[str, Any], method: str) -> None:
        """Add a split's scores, how they were measured, and the `class_details` among them."""
        self.heading(heading)
        self.text(method)
        self.table([numbers_of(scores)])
        self.table(scores["per_class"])
        self.figure(confusion_figure(scores), "Where each true class went, in percent.")

    def curves(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self.heading("Training")
        self.figure(curves_figure(rows), "Each stage of training is one line.")

    def write(self, folder: Path) -> None:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("common", "."), autoescape=True
        )
        page = environment.get_template("report.html").render(title=self.title, blocks=self.blocks)
        (folder / "report.html").write_text(page, encoding="utf-8")


def score_line(scores: Mapping[str, Any]) -> str:
    """A split's scores on one line, for the terminal."""
    return ", ".join(f"{_score_name(key)} {value:.3f}" for key, value in numbers_of(scores).items())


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
    side = min(3 + 0.4 * len(names), 14)
    figure = Figure((side + 0.5, side), layout="constrained")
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


def curves_figure(rows: Sequence[Mapping[str, Any]]) -> Figure:
    shown = ("train/loss", "val/loss", "val/miou", "val/accuracy")
    keys = [key for key in shown if any(key in row for row in rows)]
    figure = Figure((3.6 * len(keys), 3), layout="constrained")
    for key, axes in zip(keys, figure.subplots(1, len(keys), squeeze=False)[0], strict=True):
        for stage in dict.fromkeys(row["stage"] for row in rows):
            points = [(r["step"], r[key]) for r in rows if r["stage"] == stage and key in r]
            axes.plot(*np.reshape(points, (-1, 2)).T, marker=".", markersize=3, label=stage)
        axes.set(title=key, xlabel="Step")
    figure.axes[0].legend(fontsize=7)
    return figure


def numbers_of(scores: Mapping[str, Any]) -> dict[str, float]:
    return {key: value for key, value in scores.items() if isinstance(value, float)}


def _score_name(key: str) -> str:
    return SCORE_NAMES.get(key, key.replace("_", " "))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
