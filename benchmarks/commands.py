"""Whole commands, start-up included, on the real samples and on synthetic data of two sizes."""

import contextlib
import importlib
import io
import itertools
import math
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.networks import BATCH, published_inference
from benchmarks.timing import Job, race, seconds
from lithogiat.data.contests import FORCE_LABEL
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey

F3_CUBE_SAMPLES = 401 * 701 * 255
# Enough for the boundaries to be surfaces, which is all that the time depends on.
CUBE_STEPS = 100


def in_shell(module: str, *arguments: object) -> float:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def in_python(package: str, *arguments: object) -> float:
    """The time of a command's function, in a process that has imported what it needs."""
    main = importlib.import_module(f"{package}.__main__").main
    importlib.import_module(f"{package}.commands.fit")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return seconds(lambda: main([*map(str, arguments)]))


def time_seismic(samples: Path, scratch: Path) -> dict[str, float]:
    survey, run, out = samples / "f3_cube" / "f3.sgy", scratch / "cube", scratch / "facies"
    data = "--data.seismic", survey, "--data.labels", survey.with_name("train")
    brief = "--trainer.max_steps", CUBE_STEPS
    in_python("seisfacies", "fit", *data, *brief, "--out", run)
    times = {}
    for key, flags in ("predict_cube", ()), ("predict_cube_fp32", ("--trainer.precision", 32)):
        times[key] = in_shell("seisfacies", "predict", run, survey, *flags, "--out", out)
        shutil.rmtree(out)
    batch = race({"batch": published_inference()}, rounds=3, warm_ups=1)["batch"]
    return times | {"cube_published_network": batch * 2 * F3_CUBE_SAMPLES / math.prod(BATCH)}


def time_wells(samples: Path, scratch: Path) -> dict[str, float]:
    """Each model learns from FORCE's 6 test wells, briefly, and predicts the 18 others."""
    few, many = samples / "force" / "test", samples / "force" / "train"
    run, trees = scratch / "force", scratch / "trees.json"
    brief = "--data.label", FORCE_LABEL, "--data.folds", 1, "--trainer.max_steps", 100
    in_python("lithogiat", "fit", "--data.wells", few, *brief, "--out", run)
    in_shell("benchmarks.plain_wells", "train", few, FORCE_LABEL, trees)
    outs = (scratch / f"wells{number}" for number in itertools.count())

    def predict(wells: Path) -> Job:
        return lambda: in_shell("lithogiat", "predict", run, wells, "--out", next(outs))

    def plain() -> float:
        return in_shell("benchmarks.plain_wells", "predict", trees, many, next(outs))

    def import_torch() -> object:
        return subprocess.run([sys.executable, "-c", "import torch"], check=True)

    by_size = sorted(many.glob("*.las"), key=lambda path: path.stat().st_size)
    one = {"import_torch": import_torch, "predict_one_well": predict(by_size[len(by_size) // 2])}
    all_wells = {"predict_wells_plain": plain, "predict_wells": predict(many)}
    return race(one, rounds=3, warm_ups=0) | race(all_wells, rounds=2, warm_ups=0)


def time_breadth(scratch: Path) -> dict[str, float]:
    """Every command on a demo's worth of synthetic data, and on ten times as much.

    The shell adds the same start-up to any size, and an export does not depend on the data.
    """
    times = {}
    for size, shape, samples in ("small", (48, 96, 96), 1200), ("large", (120, 192, 192), 12_000):
        folder = scratch / size
        write_synthetic_survey(folder / "seisfacies", seed=1, shape=shape)
        write_synthetic_wells(folder / "lithogiat", seed=1, samples=samples)
        ways = (in_shell, in_python) if size == "small" else (in_python,)
        for package, way in itertools.product(("seisfacies", "lithogiat"), ways):
            out = folder / f"{package}-{way.__name__}"
            for command, arguments in _commands(package, folder / package, out / "fit").items():
                if command != "export" or way is in_shell:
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
