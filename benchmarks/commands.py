"""Whole commands, start-up included, on the real samples and on synthetic data of two sizes."""

import contextlib
import importlib
import io
import itertools
import subprocess
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.timing import race, seconds
from common.runs.folder import open_run
from lithogiat.data.contests import FORCE_LABEL
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.inference.predictor import Predictor

SHORT_FIT_STEPS = 900


def in_shell(module: str, *arguments: object) -> float:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def in_python(package: str, *arguments: object) -> float:
    """The time of a command's function, in a process that has imported what it needs."""
    main = importlib.import_module(f"{package}.__main__").main
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return seconds(lambda: main([*map(str, arguments)]))


def time_help() -> dict[str, float]:
    return {f"{name}_help": in_shell(name, "fit", "--help") for name in ("seisfacies", "lithogiat")}


def time_seismic(samples: Path, scratch: Path) -> dict[str, float]:
    lines, run = samples / "f3_lines", scratch / "short"
    data = "--data.seismic", lines / "train", "--data.test_seismic", lines / "test"
    fit = in_shell("seisfacies", "fit", *data, "--trainer.max_steps", SHORT_FIT_STEPS, "--out", run)
    times = {
        "short_fit": fit,
        "short_fit_miou": open_run(run, "seisfacies").metrics["test"]["miou"],
    }

    survey, run = samples / "f3_cube" / "f3.sgy", scratch / "cube"
    data = "--data.seismic", survey, "--data.labels", survey.with_name("train")
    in_python("seisfacies", "fit", *data, "--trainer.max_steps", 100, "--out", run)
    predict = "predict", run, survey, "--model.flip_averaging", "false", "--out"
    times["predict_cube"] = in_shell("seisfacies", *predict, scratch / "by_shell")

    network, run_network = [], Predictor._run_network

    def timed(*arguments: Any) -> Any:
        results = []
        network.append(seconds(lambda: results.append(run_network(*arguments))))
        return results[0]

    with mock.patch.object(Predictor, "_run_network", timed):
        whole = in_python("seisfacies", *predict, scratch / "by_python")
    return times | {"predict_cube_besides_network": whole - sum(network)}


def time_wells(samples: Path, scratch: Path) -> dict[str, float]:
    """Each model learns from FORCE's 6 test wells, briefly, and predicts the 18 others."""
    few, many = samples / "force" / "test", samples / "force" / "train"
    run, trees = scratch / "force", scratch / "trees.json"
    brief = "--data.label", FORCE_LABEL, "--data.folds", 1, "--trainer.max_steps", 150
    in_python("lithogiat", "fit", "--data.wells", few, *brief, "--out", run)
    in_shell("benchmarks.plain_wells", "train", few, FORCE_LABEL, trees)
    outs = (scratch / f"wells{number}" for number in itertools.count())
    jobs: dict[str, Any] = {
        "predict_wells_plain": lambda: in_shell(
            "benchmarks.plain_wells", "predict", trees, many, next(outs)
        ),
        "predict_wells": lambda: in_shell("lithogiat", "predict", run, many, "--out", next(outs)),
    }
    return race(jobs, rounds=2, warm_ups=0)


def time_breadth(scratch: Path) -> dict[str, float]:
    """Every command on a demo's worth of synthetic data, and on ten times as much."""
    times = {}
    for size, shape, samples in ("small", (48, 96, 96), 1200), ("large", (120, 192, 192), 12_000):
        folder = scratch / size
        write_synthetic_survey(folder / "seisfacies", seed=1, shape=shape)
        write_synthetic_wells(folder / "lithogiat", seed=1, samples=samples)
        for package in "seisfacies", "lithogiat":
            for way in in_shell, in_python:
                out = folder / f"{package}-{way.__name__}"
                for command, arguments in _commands(package, folder / package, out / "fit").items():
                    where = [] if command == "inspect" else ["--out", out / command]
                    key = f"{package} {command} {size} {way.__name__}"
                    times[key] = way(package, command, *arguments, *where)
    return times


def _commands(package: str, data: Path, run: Path) -> dict[str, list[object]]:
    fit: list[object] = ["--trainer.max_steps", 50]
    if package == "seisfacies":
        source, test = data / "survey.sgy", ["--data.labels", data / "test"]
        training = {"fit": [*fit, "--data.seismic", source, "--data.labels", data / "train"]}
    else:
        source, test = data / "train", ["--data.wells", data / "test"]
        fit += ["--data.wells", source, "--data.label", "LITH"]
        training = {"fit": fit, "crossval": [*fit, "--data.folds", 2]}
    applied: dict[str, list[object]] = {
        name: [run, source] for name in ("predict", "perturb", "explain")
    }
    return {
        "inspect": [source],
        **training,
        "test": [run, *test],
        **applied,
        "compare": [run],
        "export": [run],
    }
