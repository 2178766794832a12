"""Rewrite the tables of docs/results.md from the files in benchmarks/results/.

A table stands between `<!-- NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.speed import RATIOS
from common.comparison import summarise

RESULTS = Path(__file__).parent / "results"
PAGE = Path(__file__).parents[1] / "docs" / "results.md"

SEISMIC_SETS = ("f3_lines", "f3_lines_2", "f3_six_class", "f3_cube", "parihaka")
SEISMIC_SCORES = {"miou": "mIoU", "pa": "PA", "mca": "MCA", "fwiou": "FWIoU"}
WELL_SETS = ("kansas", "kansas_wells_in_turn", "force")
WELL_SCORES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "kappa": "Kappa",
    "adjacent_facies_accuracy": "Adjacent facies",
    "penalty_score": "Penalty score",
}
CONFIDENCE = {"ece": "ECE", "accuracy_top50": "Surest 50%", "accuracy_top80": "Surest 80%"}


def read(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))


def accuracy(names: tuple[str, ...], columns: dict[str, str]) -> list[dict[str, Any]]:
    rows = []
    for name in names:
        runs = pd.DataFrame(read(name)["runs"])
        (summary,) = summarise(runs.set_index("variant").reindex(columns=[*columns]))
        scores = {title: summary[key] if key in runs else "" for key, title in columns.items()}
        seconds = runs["seconds"].dropna()
        rows.append({"Set": f"`{name}`", **scores, "Seconds": max(seconds, default="")})
    return rows


def commands(names: tuple[str, ...]) -> list[dict[str, Any]]:
    return [{"Set": f"`{name}`", "Command": f"`{read(name)['command']}`"} for name in names]


def speed() -> list[dict[str, Any]]:
    seconds = read("seconds")
    return [
        {
            "Key": f"`{key}`",
            "Comparison": text,
            "Seconds": f"{seconds[slow]:.3g} / {seconds[fast]:.3g}",
            "Ratio": f"{seconds[slow] / seconds[fast]:.2f}×",
        }
        for key, (slow, fast, text) in RATIOS.items()
    ]


def breadth() -> list[dict[str, Any]]:
    rows: dict[str, dict[str, str]] = {}
    for key, seconds in read("seconds").items():
        if " " in key:
            command, size, way = key.rsplit(" ", 2)
            row = rows.setdefault(command, {"Command": f"`{command}`"})
            row[f"{size}, {way.removeprefix('in_')}"] = f"{seconds:.1f}"
    return list(rows.values())


TABLES: dict[str, Callable[[], list[dict[str, Any]]]] = {
    "seismic": lambda: accuracy(SEISMIC_SETS, SEISMIC_SCORES | CONFIDENCE),
    "wells": lambda: accuracy(WELL_SETS, WELL_SCORES | CONFIDENCE),
    "speed": speed,
    "breadth": breadth,
    "commands": lambda: commands(SEISMIC_SETS + WELL_SETS),
}


def markdown(rows: list[dict[str, Any]]) -> str:
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)


def page() -> str:
    def table(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{markdown(TABLES[match[1]]())}<!-- end -->"

    return re.sub(r"<!-- (.+?) -->\n.*?<!-- end -->", table, PAGE.read_text("utf-8"), flags=re.S)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
