"""Train a suite of variants on several seeds, and compare them.

    python -m benchmarks.suite SUITE --out DIR [--seeds 3] -- ARGUMENTS OF FIT

Runs that are already finished with the same settings are not trained again.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks.timing import machine
from common.comparison import compare_runs
from common.outputs import file_name, numbered_folder
from common.report import numbers_of
from common.runs import open_run
from lithogiat.settings import NETWORKS as WELL_NETWORKS

UNORDERED = "--model.ordered_decoding false"
SUITES = {
    "gat-ukan": ("seisfacies fit", {"GAT-UKAN": ""}),
    "giat": ("lithogiat fit", {"GIAT": ""}),
    "giat-crossval": ("lithogiat crossval", {"GIAT": ""}),
    "wells": ("lithogiat fit", {name: f"--model.network {name}" for name in WELL_NETWORKS}),
    "seismic": (
        "seisfacies fit",
        {
            "U-Net": f"{UNORDERED} --model.network unet",
            "U-KAN (no graph)": f"{UNORDERED} --model.network ukan",
            "Free class vectors": f"{UNORDERED} --model.embeddings free",
            "Shuffled graph": f"{UNORDERED} --model.embeddings shuffled",
            "The paper's fusion": f"{UNORDERED} --model.fusion concat",
            "GAT-UKAN": UNORDERED,
            "GAT-UKAN, ordered": "",
        },
    ),
}


def train(package: str, arguments: list[str], folder: Path) -> dict[str, Any]:
    """Train, and return the scores. Its time is known only if it trained from the start."""
    is_new, start = not folder.exists(), time.perf_counter()
    command = [sys.executable, "-m", package, *arguments, "--out", str(folder)]
    subprocess.run(command, check=True)
    timing = folder.with_name(f"{folder.name}.seconds")
    if is_new:
        timing.write_text(f"{time.perf_counter() - start:.0f}", encoding="utf-8")
    metrics = open_run(folder, package).metrics
    scores = metrics.get("test") or metrics["validation"]
    return {
        "seconds": int(timing.read_text(encoding="utf-8")) if timing.exists() else None,
        **{name: round(value, 4) for name, value in numbers_of(scores).items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("fit", nargs="+")
    options = parser.parse_intermixed_args()
    command, variants = SUITES[options.suite]
    package, verb = command.split()

    rows, folders = [], []
    for seed in range(options.seeds):
        for variant, flags in variants.items():
            folders.append(options.out / f"{file_name(variant)}-seed{seed}")
            arguments = [verb, *options.fit, *flags.split(), "--seed_everything", str(seed)]
            rows.append({"variant": variant, "seed": seed} | train(package, arguments, folders[-1]))
    results = {"command": " ".join([command, *options.fit]), "machine": machine(), "runs": rows}
    (options.out / "results.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    runs = [open_run(folder, package) for folder in folders]
    compare_runs(runs, numbered_folder(options.out / "comparison"))


if __name__ == "__main__":
    main()
