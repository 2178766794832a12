"""Time everything side by side, print a table, and write ratios.json and seconds.json."""

import argparse
import compileall
import json
import os
import tempfile
from pathlib import Path

from benchmarks import commands, networks, timing
from common.runs.folder import write_json

PARTS = ("networks", "seismic", "wells", "breadth")
NETWORK_JOBS = {
    "kan": "KAN layer, forward and backward, 4,096 × 160",
    "train": "U-KAN training step",
    "inference": "U-KAN inference",
}
# Each ratio's numerator and denominator.
RATIOS = {
    "kan_layer": ("kan_published", "kan_bf16"),
    "train_step": ("train_published", "train_bf16"),
    "inference": ("inference_published", "inference_bf16_compiled"),
    "inference_uncompiled": ("inference_published", "inference_bf16"),
    "train_step_vs_compiled": ("train_published_compiled", "train_bf16_compiled"),
    "default_train_step": ("train_published", "train_default"),
    "graph_cost": ("train_default", "train_default_ukan"),
    "predict_cube": ("cube_published_network", "predict_cube"),
    "predict_cube_fp32": ("cube_published_network", "predict_cube_fp32"),
    "predict_wells": ("predict_wells_plain", "predict_wells"),
    "predict_one_well": ("predict_one_well", "import_torch"),
}
# What those that the table of networks does not show compare.
COMPARISONS = {
    "train_step_vs_compiled": "A training step of the baseline; ours; both in bf16, "
    "channels-last and compiled",
    "default_train_step": "The baseline's training step; that of our default, smaller GAT-UKAN "
    "in bf16, not compiled",
    "graph_cost": "That step with and without the graph",
    "predict_cube": "The baseline's network alone, on the inlines and crosslines of `f3_cube`, "
    "extrapolated; the whole of `seisfacies predict` at its defaults",
    "predict_cube_fp32": "The same, with ours in fp32",
    "predict_wells": "A script of lasio and XGBoost; `lithogiat predict`; 18 FORCE wells",
    "predict_one_well": "`lithogiat predict` of one of them; `import torch`",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--breadth", action="store_true", help="also time every command")
    parser.add_argument("--only", choices=PARTS, help="keep the other parts' times in --out")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()
    samples = os.environ.get("SUBSURFACE_SAMPLES")
    parts = PARTS[:1] + (PARTS[1:3] if samples else ()) + (PARTS[3:] if options.breadth else ())
    if options.only in PARTS[1:3] and not samples:
        parser.error("set SUBSURFACE_SAMPLES to the folder of real samples")
    _prepare(options.cpu_time)

    path = options.out / "seconds.json"
    times = json.loads(path.read_text("utf-8")) if options.only and path.exists() else {}
    for part in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            measured = _measure(part, Path(samples or ""), Path(scratch))
        clock = "CPU time" if options.cpu_time else "wall time"
        times.setdefault("machines", {})[part] = f"{timing.machine()}, {clock}"
        print(times["machines"][part])
        for key, value in measured.items():
            times[key] = round(value, 4)
            print(f"{key:<40}{value:10.3f}")

    ratios = {key: round(times[a] / times[b], 2) for key, (a, b) in RATIOS.items() if b in times}
    for key, ratio in ratios.items():
        print(f"{key:<40}{ratio:10.2f}×")
    options.out.mkdir(parents=True, exist_ok=True)
    write_json(options.out / "ratios.json", ratios)
    write_json(path, times)


def _prepare(cpu_time: bool) -> None:
    if cpu_time:
        timing.clock = timing.cpu_time
    for package in "common", "lithogiat", "seisfacies":  # As pip does.
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def _measure(part: str, samples: Path, scratch: Path) -> dict[str, float]:
    if part == "networks":
        return networks.time_kan_layer() | networks.time_training() | networks.time_inference()
    if part == "breadth":
        return commands.time_breadth(scratch)
    return {"seismic": commands.time_seismic, "wells": commands.time_wells}[part](samples, scratch)


if __name__ == "__main__":
    main()
