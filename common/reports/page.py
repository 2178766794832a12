"""Self-contained HTML reports, and the figures that both packages draw."""

import base64
import io
import logging
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from common.io.outputs import output_folder
from common.runs.folder import write_json

# A class named "$5 sand$" is text, not mathematics.
matplotlib.rcParams["text.parse_math"] = False
# Matplotlib's own font has no Chinese, Japanese or Korean, and it warns of any that is absent.
CJK_FONTS = {"Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Noto Sans CJK JP"}
matplotlib.rcParams["font.family"] = [
    "DejaVu Sans",
    *sorted(CJK_FONTS.intersection(fontManager.get_font_names())),
]

# Twenty distinct colours, the strong ones first.
PALETTE = matplotlib.colormaps["tab20"](np.r_[0:20:2, 1:20:2])[:, :3]
CURVES = ("train/loss", "val/loss", "val/pa", "val/mca", "val/miou", "val/fwiou", "val/accuracy")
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

log = logging.getLogger(__name__)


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
        stages = {stage: [*own] for stage, own in groupby(rows, lambda row: row["stage"])}
        self.figure(curves_figure(stages), "Each stage of training is one line.")

    def write(self, folder: Path) -> None:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("common.reports", "."), autoescape=True
        )
        page = environment.get_template("page.html").render(title=self.title, blocks=self.blocks)
        (folder / "report.html").write_text(page, encoding="utf-8")


def publish(report: Report, out: Path, **json_files: Any) -> None:
    """Write a report to the new folder `out`, with a JSON file for each further argument."""
    with output_folder(out) as scratch:
        for name, content in json_files.items():
            write_json(scratch / f"{name}.json", content)
        report.write(scratch)
    log.info("Report: %s", out / "report.html")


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
        axes = figure.add_subplot(height, columns, index, title=key, xlabel="Step")
        for name, line in points.items():
            axes.plot(*np.reshape(line, (-1, 2)).T, marker=".", markersize=2, lw=1, label=name)
    keys = figure.axes[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=4, fontsize=8)
    return figure


def numbers_of(scores: Mapping[str, Any]) -> dict[str, float]:
    return {key: value for key, value in scores.items() if isinstance(value, float)}


def _score_name(key: str) -> str:
    return SCORE_NAMES.get(key, key.replace("_", " "))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
