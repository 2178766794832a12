"""Rewrite the tables of the docs from benchmarks/results/.

A table stands between `<!-- NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.networks import MODES
from benchmarks.speed import COMPARISONS, NETWORK_JOBS, RATIOS
from common.io.text import read_yaml
from common.runs.compare import summarise

HERE = Path(__file__).parent
PAGES = [
    HERE.parent / "docs" / name
    for name in (
        "results.md",
        "experiments.md",
        "horizons.md",
        "attributes.md",
        "lines.md",
        "well-labels.md",
    )
]

SEISMIC_SETS = ("f3_lines", "f3_lines_2", "f3_six_class", "f3_cube", "parihaka", "parihaka_from_f3")
WELL_SETS = ("kansas", "kansas_wells_in_turn", "force", "sergipe", "sergipe_tops")
FINETUNING = ("parihaka_scratch", "parihaka_finetuned")
BESIDE_UNET = ("f3_lines_2", "f3_six_class")
NETWORKS = tuple(f"networks_{name}" for name in ("f3_six_class", "f3_lines_2", "kansas", "force"))

SEISMIC = {"pa": "PA", "mca": "MCA", "miou": "mIoU", "fwiou": "FWIoU"}
INVERTED = {"inverted_traces": "Inverted traces"}
WELLS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "kappa": "Kappa"}
KANSAS = WELLS | {"adjacent_facies_accuracy": "Adjacent facies"}
FORCE = WELLS | {"penalty_score": "Penalty score"}
CONFIDENCE = {"ece": "ECE", "accuracy_top50": "Surest 50%", "accuracy_top80": "Surest 80%"}
NOISE = {"pcc": "PCC", "ssim": "SSIM", "flipped": "Flipped", "beds": "Beds"}
NOISE |= {"top_ranked": "Top hidden", "random": "Random", "mirrored": "Mirrored"}

# What a measure's figures are of: by their number, F3's horizons or the synthetic ones.
HORIZONS = {
    1: [""],
    2: ["Top of 7", "Top of 9"],
    3: ["Top of 7", "Top of 8", "Top of 9"],
    4: ["Horizon 1", "Horizon 2", "Horizon 3", "Horizon 4"],
}
PARTS_OF_MEASURES = {
    "Synthetic: absent, yet drawn, %": ["Eroded", "Pinched out"],
    "Channel: mean error, ms": ["Top", "Base"],
    "Channel: beside the true one, %": ["IoU", "Volume"],
}

Rows = list[dict[str, Any]]


def read(name: str) -> Any:
    return json.loads((HERE / "results" / f"{name}.json").read_text(encoding="utf-8"))


def runs_of(name: str) -> pd.DataFrame:
    return pd.DataFrame(read(name)["runs"]).set_index("variant")


def by_set(names: tuple[str, ...], columns: dict[str, str], is_timed: bool = False) -> Rows:
    """One row for each of some suites of one variant."""
    rows = []
    for name in names:
        runs = runs_of(name)
        (summary,) = summarise(runs.reindex(columns=[*columns]))
        scores = {title: summary[key] for key, title in columns.items()}
        seconds = {"CPU seconds": runs["cpu_seconds"].max()} if is_timed else {}
        rows.append({"Set": f"`{name}`", **scores, **seconds})
    return rows


def by_variant(name: str, columns: dict[str, str], paper: str | None = None) -> Rows:
    """One row for each variant of a suite, and beneath it a `paper`'s own figures."""
    published = read_yaml(HERE / "papers.yaml")[paper] if paper else {}
    rows = []
    for row in summarise(runs_of(name)[[*columns]].dropna()):
        rows.append({"Network": row["variant"]} | {columns[key]: row[key] for key in columns})
        if figures := [f"*{value:.3g}*" for value in published.get(row["variant"], [])]:
            cells = zip_longest(columns.values(), figures, fillvalue="")
            rows.append({"Network": "*in the paper*"} | dict(cells))
    return rows


def by_class(name: str, paper: str) -> Rows:
    classes = [key for key in runs_of(name) if key.startswith("class ")]
    return by_variant(name, {key: key.removeprefix("class ") for key in classes}, paper)


def beside_unet() -> Rows:
    rows = []
    for name in BESIDE_UNET:
        runs = pd.concat([runs_of(name), runs_of(f"unet_{name}")])
        for row in summarise(runs[["miou", "ece"]]):
            seconds = round(runs.loc[row["variant"], "cpu_seconds"].mean())
            scores = {"mIoU": row["miou"], "ECE": row["ece"], "CPU seconds": seconds}
            rows.append({"Set": f"`{name}`", "Network": row["variant"]} | scores)
    return rows


def wells() -> Rows:
    columns = {"accuracy": "Accuracy", "f1": "Macro F1"} | KANSAS | FORCE | CONFIDENCE
    return by_set(WELL_SETS, columns, is_timed=True)


def thickness(name: str) -> Rows:
    means = runs_of(name).mean(numeric_only=True)
    classes = [key.removeprefix("labelled_m ") for key in means.index if "labelled_m" in key]
    kinds = {"Labelled (m)": "labelled_m", "Predicted (m)": "predicted_m"}
    return [
        {"Class": each} | {title: f"{means[f'{key} {each}']:,.0f}" for title, key in kinds.items()}
        for each in classes
    ]


def commands(names: tuple[str, ...]) -> Rows:
    return [{"Set": f"`{name}`", "Command": f"`{read(name)['command']}`"} for name in names]


def network_speed() -> Rows:
    seconds = read("seconds")
    return [
        {"Job": text, "Baseline, seconds": f"{(published := seconds[f'{job}_published']):.3g}"}
        | {
            mode.replace("_", ", "): f"{published / seconds[f'{job}_{mode}']:.1f}×"
            for mode in MODES
        }
        for job, text in NETWORK_JOBS.items()
    ]


def speed() -> Rows:
    rows, seconds = [], read("seconds")
    for key, text in COMPARISONS.items():
        first, second = (seconds[name] for name in RATIOS[key])
        figures = {"First, s": f"{first:.3g}", "Second, s": f"{second:.3g}"}
        figures["Ratio"] = f"{first / second:.2f}×"
        rows.append({"Key": f"`{key}`", "Comparison": text, **figures})
    return rows


def breadth() -> Rows:
    columns = {
        "Small, shell": "small in_shell",
        "Small, Python": "small in_python",
        "Large, Python": "large in_python",
    }
    seconds = {key: f"{value:.1f}" for key, value in read("seconds").items() if " " in key}
    return [
        {"Command": f"`{command}`"}
        | {title: seconds.get(f"{command} {key}", "") for title, key in columns.items()}
        for command in dict.fromkeys(key.rsplit(" ", 2)[0] for key in seconds)
    ]


def machines() -> Rows:
    return [
        {"Command": f"`make bench ARGS='--only {part}'`", "Measured on": machine}
        for part, machine in read("seconds")["machines"].items()
    ]


def by_method(name: str, *methods: str) -> Rows:
    """A column for each method, and a row for each figure of a measure."""
    rows = []
    for row in read(name)["rows"]:
        measure, count = row["measure"], len(row["seisfacies"])
        parts = PARTS_OF_MEASURES.get(measure) or HORIZONS[count]
        for place, part in enumerate(parts):
            figures = {title: row.get(title.lower()) for title in methods}
            cells = {
                k: f"{round(each[place], 1):,g}" if each else "" for k, each in figures.items()
            }
            rows.append({"Measure": "" if place else measure, "Of": part, **cells})
    return rows


TABLES: dict[str, Callable[[], Rows]] = {
    "seismic": partial(by_set, SEISMIC_SETS, SEISMIC | CONFIDENCE, is_timed=True),
    "wells": wells,
    "thickness": partial(thickness, "force"),
    "parts": lambda: read("well_checks")["parts"],
    "suites": lambda: read("well_checks")["suites"],
    "well fine-tuning": lambda: read("well_checks")["fine-tuning"],
    "unknown rock": lambda: read("well_checks")["unknown rock"],
    "horizons": partial(by_method, "horizons", "Seisfacies", "Gridding", "Autotracker"),
    "lines": partial(by_method, "lines", "Seisfacies", "Without crossings", "Gridding"),
    "well labels": partial(by_method, "well_labels", "Seisfacies", "Gridding", "Autotracker"),
    "network speed": network_speed,
    "speed": speed,
    "machines": machines,
    "breadth": breadth,
    "commands": partial(commands, SEISMIC_SETS + WELL_SETS),
    "beside u-net": beside_unet,
    "six classes": partial(
        by_variant, "networks_f3_six_class", SEISMIC | INVERTED, "gat-ukan scores"
    ),
    "class accuracy": partial(by_class, "networks_f3_six_class", "gat-ukan classes"),
    "two lines": partial(by_variant, "networks_f3_lines_2", SEISMIC | INVERTED),
    "attributes": partial(
        by_variant, "attributes", {"iou Class 5": "IoU of the gas", "miou": "mIoU"}
    ),
    "fine-tuning": partial(by_set, FINETUNING, SEISMIC),
    "kansas": partial(by_variant, "networks_kansas", KANSAS, "giat kansas"),
    "kansas in turn": partial(
        by_variant, "networks_kansas", {f"validation {key}": title for key, title in KANSAS.items()}
    ),
    "force": partial(by_variant, "networks_force", FORCE, "giat daqing"),
    "paper recipe": partial(by_variant, "paper_force", FORCE | {"pcc": "PCC", "ssim": "SSIM"}),
    "kansas noise": partial(by_variant, "networks_kansas", NOISE, "giat kansas noise"),
    "force noise": partial(by_variant, "networks_force", NOISE, "giat daqing noise"),
    "experiment commands": partial(commands, (*NETWORKS, *FINETUNING, "paper_force")),
}


def markdown(rows: Rows) -> str:
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)


def regenerated(page: Path) -> str:
    def table(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{markdown(TABLES[match[1]]())}<!-- end -->"

    return re.sub(r"<!-- (.+?) -->\n.*?<!-- end -->", table, page.read_text("utf-8"), flags=re.S)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(regenerated(page), encoding="utf-8")
