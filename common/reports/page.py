"""A report: one self-contained HTML page.

Matplotlib is imported only by the parts that need it. It is slow to load, and `predict` has none.
"""

import base64
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from common.io.outputs import output_folder
from common.reports.arrays import SCRIPTS
from common.reports.warnings import kept_warnings
from common.runs.folder import Run, write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODULES = ("arrays", "colours", "plot", "section", "wells", "contours", "logs", "chart", "report")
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
    "support": "samples",
    "accuracy_top50": "most confident 50%",
    "accuracy_top80": "most confident 80%",
}
MEANINGS = {
    "pa": "the share of the samples that are right",
    "mca": "that share for each class, averaged",
    "miou": "the overlap of answer and label for each class (IoU), averaged",
    "fwiou": "the same, with larger classes counting more",
    "kappa": "the accuracy beyond chance",
    "majority_rate": "the accuracy of always answering the commonest class",
    "ece": "the mean gap between confidence and accuracy, so lower is better",
}

log = logging.getLogger(__name__)


class Report:
    """A page built from top to bottom. All text is escaped, and all pictures are embedded.

    It opens with the running command's warnings, and with those of the `run` that it is from.
    """

    def __init__(self, title: str, run: Run | None = None) -> None:
        self.title, self.run = title, run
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
        self.blocks.append({"columns": [score_name(key) for key in keys], "rows": cells})

    def figure(self, figure: "Figure", caption: str) -> None:
        from common.reports.figures import png

        self.picture(png(figure).getvalue(), caption)

    def picture(self, content: bytes, caption: str) -> None:
        """Add a PNG."""
        self.blocks.append({"png": base64.b64encode(content).decode(), "caption": caption})

    def plot(self, data: Mapping[str, Any], caption: str) -> None:
        """Add a section, map, log plot or chart that zooms. `static/report.js` draws its `kind`."""
        self.blocks.append({"plot": data, "caption": caption})

    def scores(self, split: str, scores: Mapping[str, Any]) -> None:
        """Add a split's scores, how they were measured, and the tables among them."""
        from common.reports.figures import confusion_figure

        self.heading(split.replace("_", ", ").capitalize())
        self.text(f"Scored on {scores['method']}.")
        self.table([numbers_of(scores)])
        self.text(
            " ".join(f"{score_name(k)}: {text}." for k, text in MEANINGS.items() if k in scores)
        )
        self.table(scores["per_class"])
        self.figure(confusion_figure(scores), "Where each true class went, in percent.")
        for key, rows in scores.items():
            if key.startswith("per_") and key != "per_class":
                self.table(rows)

    def curves(self, rows: Sequence[Mapping[str, Any]]) -> None:
        from common.reports.figures import curves_figure

        if stages := {stage: [*own] for stage, own in groupby(rows, lambda row: row["stage"])}:
            self.heading("Training")
            self.figure(
                curves_figure(stages),
                "Each stage is one line. The loss is the error that training lowers.",
            )

    def write(self, folder: Path) -> None:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("common.reports", "."), autoescape=True
        )
        template = environment.get_template("page.html")
        own, earlier = kept_warnings(), self.run.warnings if self.run else []
        page = template.render(
            title=self.title,
            warnings=own + [f"In training: {each}" for each in earlier if each not in own],
            blocks=self.blocks,
            script=_script() if any("plot" in block for block in self.blocks) else None,
        )
        (folder / "report.html").write_text(page, encoding="utf-8")


def publish(report: Report, out: Path, **json_files: Any) -> None:
    """Write a report to the new folder `out`, with a JSON file for each further argument."""
    with output_folder(out) as scratch:
        for name, content in json_files.items():
            write_json(scratch / f"{name}.json", content)
        report.write(scratch)
    log.info("Report: %s", out / "report.html")


def show_scores(split: str, scores: Mapping[str, Any]) -> None:
    log.info("%s (%s): %s", split, scores["method"], score_line(scores))


def score_line(scores: Mapping[str, Any]) -> str:
    """A split's scores on one line, for the terminal."""
    return ", ".join(f"{score_name(key)} {value:.3f}" for key, value in numbers_of(scores).items())


def numbers_of(scores: Mapping[str, Any]) -> dict[str, float]:
    return {key: value for key, value in scores.items() if isinstance(value, float)}


def _script() -> str:
    """The modules as one, since a page that is a single file has nowhere to import from."""
    texts = [(SCRIPTS / f"{name}.js").read_text(encoding="utf-8") for name in MODULES]
    return re.sub(r"(?m)^import .*\n", "", "\n".join(texts))


def score_name(key: str) -> str:
    return SCORE_NAMES.get(key, key.replace("_", " "))


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
