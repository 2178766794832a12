"""Time everything side by side, print a table, and write ratios.json and seconds.json."""

import argparse
import math
import os
import tempfile
from pathlib import Path

from benchmarks import commands, networks
from benchmarks.timing import machine
from common.runs.folder import write_json

F3_CUBE_SAMPLES = 401 * 701 * 255
# Each ratio's numerator and denominator, and what it compares.
RATIOS = {
    "kan_layer": ("kan_published", "kan_ours", "KAN layer, forward and backward, 4,096 × 160"),
    "train_step": ("train_published", "train_ours", "U-KAN training step"),
    "train_step_vs_compiled": (
        "train_published_compiled",
        "train_ours",
        "The same, baseline also in bf16, channels-last and compiled",
    ),
    "inference": ("inference_published", "inference_ours", "U-KAN inference"),
    "inference_uncompiled": (
        "inference_published",
        "inference_ours_eager",
        "The same, ours not compiled",
    ),
    "default_train_step": (
        "train_published",
        "train_default",
        "Training step of our default, smaller GAT-UKAN, not compiled",
    ),
    "graph_cost": ("train_default", "train_default_ukan", "That step with and without the graph"),
    "predict_cube": (
        "cube_published_network",
        "predict_cube",
        "Baseline's network alone on `f3_cube`, extrapolated; our whole `predict`, no flips",
    ),
    "predict_wells": (
        "predict_wells_plain",
        "predict_wells",
        "A script of lasio and XGBoost; `lithogiat predict`; 18 FORCE wells, same outputs",
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--breadth", action="store_true", help="also time every command")
    options = parser.parse_args()

    times = networks.time_kan_layer() | networks.time_training() | networks.time_inference()
    times |= commands.time_help()
    with tempfile.TemporaryDirectory() as scratch:
        if samples := os.environ.get("SUBSURFACE_SAMPLES"):
            times |= commands.time_seismic(Path(samples), Path(scratch))
            times |= commands.time_wells(Path(samples), Path(scratch))
            batches = 2 * F3_CUBE_SAMPLES / math.prod(networks.BATCH)
            times["cube_published_network"] = batches * times["inference_published"]
        if options.breadth:
            times |= commands.time_breadth(Path(scratch))

    ratios = {
        key: times[slow] / times[fast] for key, (slow, fast, _) in RATIOS.items() if fast in times
    }
    print(machine())
    for key, value in times.items():
        print(f"{key:<40}{value:10.3f}")
    for key, ratio in ratios.items():
        print(f"{key:<40}{ratio:10.2f}×")
    options.out.mkdir(parents=True, exist_ok=True)
    write_json(options.out / "ratios.json", {key: round(ratio, 2) for key, ratio in ratios.items()})
    rounded = {key: round(value, 4) for key, value in times.items()}
    write_json(options.out / "seconds.json", {"machine": machine(), **rounded})


if __name__ == "__main__":
    main()
