"""Train a suite of variants on several seeds, and compare them.

    python -m benchmarks.suite SUITE --out DIR [--seeds 3] [--jobs 1] -- ARGUMENTS OF FIT

Runs that are already finished with the same settings are not trained again.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.timing import machine
from common.io.outputs import file_name, numbered_folder
from common.reports.page import numbers_of
from common.runs.compare import compare_runs
from common.runs.folder import Run, open_run
from lithogiat.api import perturb

WELL_NETWORKS = {
    "XGBoost": "xgboost",
    "BiLSTM": "bilstm",
    "ResGAT": "resgat",
    "Transformer": "transformer",
    "ReFormer": "reformer",
    "DRSN-GAF": "drsn_gaf",
    "GIAT": "giat",
}
UNORDERED = "--model.ordered_decoding false --model.fusion attention"
REPORTED_NOISE = 0.05


class Suite(NamedTuple):
    """A command, the flags of each variant, and whether to run `perturb` on the test wells."""

    command: str
    variants: dict[str, str]
    is_perturbed: bool = False


def _wells(*names: str) -> Suite:
    variants = {name: f"--model.network {WELL_NETWORKS[name]} --model.trees 0" for name in names}
    return Suite("lithogiat fit", variants, is_perturbed=True)


SUITES = {
    "gat-ukan": Suite("seisfacies fit", {"GAT-UKAN": ""}),
    "u-net": Suite("seisfacies fit", {"U-Net": "--model.network unet"}),
    "giat": Suite("lithogiat fit", {"GIAT": ""}),
    "giat-crossval": Suite("lithogiat crossval", {"GIAT": ""}),
    "csc": _wells("Transformer", "GIAT"),
    "wells": _wells(*WELL_NETWORKS),
    "attributes": Suite(
        "seisfacies fit",
        {
            "The stack alone": "",
            "With the far stack": "--data.attributes [far.sgy]",
            "With impedance": "--data.attributes [impedance.sgy]",
        },
    ),
    "seismic": Suite(
        "seisfacies fit",
        {
            "U-Net": f"{UNORDERED} --model.network unet",
            "U-KAN (no graph)": f"{UNORDERED} --model.network ukan",
            "Free class vectors": f"{UNORDERED} --model.embeddings free",
            "Shuffled graph": f"{UNORDERED} --model.embeddings shuffled",
            "The paper's fusion": f"{UNORDERED} --model.fusion concat",
            "GAT-UKAN": UNORDERED,
            "GAT-UKAN, ordered": f"{UNORDERED} --model.ordered_decoding true",
        },
    ),
}


def train(package: str, arguments: list[str], folder: Path) -> Run:
    is_new, start, cpu_start = not folder.exists(), time.perf_counter(), _children_cpu_time()
    subprocess.run([sys.executable, "-m", package, *arguments, "--out", str(folder)], check=True)
    if is_new:  # A resumed run's time is unknown.
        _beside(folder, "seconds").write_text(f"{time.perf_counter() - start:.0f}", "utf-8")
        _beside(folder, "cpu").write_text(f"{_children_cpu_time() - cpu_start:.0f}", "utf-8")
    return open_run(folder, package)


def measure(package: str, is_perturbed: bool, arguments: list[str], folder: Path) -> dict[str, Any]:
    return figures_of(train(package, arguments, folder), is_perturbed)


def _children_cpu_time() -> float:
    return os.times().children_user + os.times().children_system


def figures_of(run: Run, is_perturbed: bool) -> dict[str, Any]:
    """A run's scores on test, or else on validation, with what else the tables show."""
    scores = run.metrics.get("test") or run.metrics["validation"]
    timings = {"seconds": _beside(run.folder, "seconds"), "cpu_seconds": _beside(run.folder, "cpu")}
    figures = numbers_of(scores)
    figures |= {f"class {row['class']}": row["recall"] for row in scores["per_class"]}
    figures |= {f"iou {row['class']}": row["iou"] for row in scores["per_class"] if "iou" in row}
    for row in scores.get("per_class_thickness", []):
        figures |= {f"{key} {row['class']}": row[key] for key in ("labelled_m", "predicted_m")}
    for split, others in run.metrics.items():
        if isinstance(others, dict) and others is not scores:
            figures |= {f"{split} {name}": value for name, value in numbers_of(others).items()}
    if is_perturbed and "test" in run.metrics and run.config["model"]["network"] != "xgboost":
        figures |= _perturbation(run)
    return {
        "method": scores["method"],
        **{key: int(p.read_text("utf-8")) if p.exists() else None for key, p in timings.items()},
        **{name: value and round(value, 4) for name, value in figures.items()},
    }


def _perturbation(run: Run) -> dict[str, float]:
    folder = _beside(run.folder, f"{run.checksum[:8]}.perturbed")
    if not (folder / "perturbation.json").exists():
        perturb(run.folder, out=folder)
    results = json.loads((folder / "perturbation.json").read_bytes())
    [noise] = [row for row in results["noise"] if row.pop("level") == REPORTED_NOISE]
    return noise | numbers_of(results["masking"])


def _beside(folder: Path, kind: str) -> Path:
    """The place for what the suite adds to a run, outside its folder."""
    (folder.parent / "extras").mkdir(exist_ok=True)
    return folder.parent / "extras" / f"{folder.name}.{kind}"


def write_results(path: Path, command: str, rows: list[dict[str, Any]]) -> None:
    """JSON with one run on each line."""
    head = json.dumps({"command": command, "machine": machine()})[:-1]
    runs = ",\n".join(map(json.dumps, rows))
    path.write_text(f'{head}, "runs": [\n{runs}\n]}}\n', "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1, help="fits at once; a GPU has room for many")
    parser.add_argument("fit", nargs="+")
    options = parser.parse_intermixed_args()
    suite = SUITES[options.suite]
    package, verb = suite.command.split()

    names, commands, folders = [], [], []
    for seed, (variant, flags) in product(range(options.seeds), suite.variants.items()):
        names.append({"variant": variant, "seed": seed})
        commands.append([verb, *options.fit, *flags.split(), "--seed_everything", str(seed)])
        folders.append(options.out / f"{file_name(variant)}-seed{seed}")
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        figures = pool.map(partial(measure, package, suite.is_perturbed), commands, folders)
        rows = [name | each for name, each in zip(names, figures, strict=True)]
    write_results(options.out / "results.json", " ".join([suite.command, *options.fit]), rows)
    comparison = numbered_folder(options.out / "comparison")
    compare_runs([open_run(folder, package) for folder in folders], comparison)
    print(f"Figures: {options.out / 'results.json'}\nReport: {comparison / 'report.html'}")


if __name__ == "__main__":
    main()
