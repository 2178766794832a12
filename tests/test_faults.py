"""Both commands under faults from outside: a kill, a second job, a full disk, a foreign run."""

import errno
import importlib
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from common.runs.folder import open_run
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey

SAVED = Path(__file__).parent / "saved_runs"
FIT = {
    "seisfacies": "fit --data.seismic survey.sgy --data.labels train --model.widths [8,8,8,8,8] "
    "--model.network ukan --data.batch_size 1 --trainer.max_steps 55 "
    "--trainer.precision 32-true",
    "lithogiat": "fit --data.wells train --data.label LITH --data.folds 1 --data.context false "
    "--data.window 16 --model.trees 0 --trainer.max_steps 22",
}

# Stops for good as the n-th file of a name is about to take its place, half written.
STALLING = """
import importlib, os, pathlib, sys
from common.training import checkpoints

package, name, count, *arguments = sys.argv[1:]
checkpoints.CHECKPOINT_SECONDS = 0
replace, seen = pathlib.Path.replace, []

def stalling(path, target):
    if path.name == name:
        seen.append(path)
        if len(seen) == int(count):
            os.truncate(path, path.stat().st_size // 2)
            print("stalled", flush=True)
            input()
    return replace(path, target)

pathlib.Path.replace = stalling
importlib.import_module(f"{package}.__main__").main(arguments)
"""


@pytest.fixture(params=FIT)
def package(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "seisfacies":
        write_synthetic_survey(tmp_path, shape=(32, 40, 48))
    else:
        write_synthetic_wells(tmp_path, wells=5, samples=200)
    return request.param


def command(package, words):
    importlib.import_module(f"{package}.__main__").main(words.split())


def refusal(package, words, capsys):
    with pytest.raises(SystemExit, match="1"):
        command(package, words)
    return capsys.readouterr().err.splitlines()[-1]


@contextmanager
def killed_while_writing(name, count, package, words):
    arguments = [sys.executable, "-c", STALLING, package, name, str(count), *words.split()]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        try:
            assert any(line.startswith(b"stalled") for line in job.stdout)
            yield
        finally:
            job.kill()


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*"))


def test_a_killed_fit_resumes_to_the_same_run(package, capsys):
    fit = f"{FIT[package]} --out run"
    checkpoint = {"seisfacies": "blind.ckpt", "lithogiat": "fold1.ckpt"}[package]
    with killed_while_writing(checkpoint, 2, package, fit):
        assert "run: another job is writing here" in refusal(package, fit, capsys)
    with killed_while_writing("weights.pt", 1, package, fit):
        assert "run is unfinished" in refusal(package, "test run", capsys)
    command(package, fit)
    command(package, f"{FIT[package]} --out whole")
    resumed, whole = open_run("run", package), open_run("whole", package)
    assert resumed.checksum == whole.checksum
    assert resumed.metrics == whole.metrics | {"resumed_from_step": whole.metrics["steps"]}
    assert Path("run/curves.csv").read_bytes() == Path("whole/curves.csv").read_bytes()
    assert files("run") == files("whole")


def test_a_full_disk_is_named_and_costs_no_training(package, monkeypatch, capsys):
    def write_bytes(path, content):
        if path.name == "weights.pt":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    fit, write = f"{FIT[package]} --trainer.max_steps 2 --out run", Path.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_bytes)
        assert "run: the disk is full" in refusal(package, fit, capsys)
    command(package, fit)
    metrics = open_run("run", package).metrics
    assert metrics["resumed_from_step"] == metrics["steps"]


@pytest.mark.parametrize("package", FIT)
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "run has run format 99"),
        ({"package": "foreign"}, "run is a foreign run"),
        ({"weights_sha256": ""}, "run is damaged"),
    ],
)
def test_a_newer_foreign_or_damaged_run_is_refused(
    package, tmp_path, monkeypatch, capsys, change, cause
):
    monkeypatch.chdir(tmp_path)
    manifest = shutil.copytree(SAVED / f"{package}_1", Path("run")) / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | change), encoding="utf-8")
    assert cause in refusal(package, "predict run data --out out", capsys)


def test_a_kill_during_the_last_renames_of_predict_does_not_block_the_next_try(package):
    command(package, f"{FIT[package]} --trainer.max_steps 1 --out run")
    predict = f"predict run {'survey.sgy' if package == 'seisfacies' else 'test'} --out"
    with killed_while_writing("report.html", 1, package, f"{predict} out"):
        pass
    command(package, f"{predict} out")
    command(package, f"{predict} whole")
    assert files("out") == files("whole")


@pytest.mark.parametrize("package", FIT)
def test_predict_imports_no_training_library(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_synthetic_survey(tmp_path, shape=(32, 40, 48))
    write_synthetic_wells(tmp_path / "wells", wells=5, samples=200)
    fit = FIT[package].replace("ukan", "gat_ukan").replace("wells train", "wells wells/train")
    command(package, f"{fit} --trainer.max_steps 1 --out run")
    script = (
        f"import sys, {package}.__main__ as m; m.main()\n"
        "slow = {'lightning', 'torchmetrics', 'wandb', 'torch_geometric', 'matplotlib'}; "
        "assert not slow & set(sys.modules)"
    )
    source = "survey.sgy" if package == "seisfacies" else "wells/test"
    subprocess.run(
        [sys.executable, "-c", script, "predict", "run", source, "--out=out"], check=True
    )
