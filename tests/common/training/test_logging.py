import json
import struct
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
import wandb
from PIL import Image
from wandb.proto.wandb_internal_pb2 import Record

from common.metrics import class_details
from common.runs.folder import RunDraft, open_run
from common.training.logging import Tracker
from seisfacies.__main__ import main

BLOCK_BYTES, HEADER_BYTES = 32768, 7


def records(path):
    """A .wandb file is a LevelDB log of protobuf records. wandb's reader of it is in Go."""
    content, at, parts = path.read_bytes(), HEADER_BYTES, b""
    while at < len(content):
        _, length, kind = struct.unpack_from("<IHB", content, at)
        at += HEADER_BYTES + length
        parts += content[at - length : at]
        if kind in (1, 4):  # A whole record, or the last part of one.
            yield Record.FromString(parts)
            parts = b""
        if -at % BLOCK_BYTES < HEADER_BYTES:
            at += -at % BLOCK_BYTES


def read_back(folder):
    """The folder, run record, config and summary of the offline run under `folder`."""
    [path] = folder.glob("wandb/offline-run-*/*.wandb")
    found = list(records(path))
    [run] = [record.run for record in found if record.HasField("run")]

    def merged(updates):
        items = (item for each in updates for item in each.update)
        return {item.key or tuple(item.nested_key): json.loads(item.value_json) for item in items}

    config = merged([run.config, *(record.config for record in found)])
    return path.parent, run, config, merged(record.summary for record in found)


@pytest.fixture(autouse=True)
def _default_mode(tmp_path, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for name in "WANDB_DATA_DIR", "WANDB_CACHE_DIR":
        monkeypatch.setenv(name, str(tmp_path / name))
    yield
    wandb.teardown()


@pytest.fixture
def track(tmp_path):
    def track():
        draft = RunDraft(tmp_path, {"package": "package", "config": {}})
        with Tracker(draft, "data", "network") as tracker:
            for step in 1, 2:
                tracker.log({"train/loss": 1 / step}, step)
            tracker.log_scores("test", class_details(torch.tensor([[1, 0]]), ["Salt"]))
            picture = np.zeros((2, 2), np.uint8)
            tracker.log_masks("test/section", picture, {"labels": picture}, ["Salt"])

    return track


def test_a_fits_offline_run_reads_back_whole(tmp_path, capsys):
    labels = np.broadcast_to(np.repeat([7, 40], [12, 20]), (32, 40, 32))
    np.save(tmp_path / "cube.npy", np.random.default_rng(0).normal(size=labels.shape))
    np.save(tmp_path / "labels.npy", labels)
    data = ["--data.seismic", f"{tmp_path}/cube.npy", "--data.labels", f"{tmp_path}/labels.npy"]
    main(["fit", *data, "--trainer.max_steps", "3", "--out", f"{tmp_path}/run"])
    scores = open_run(tmp_path / "run", "seisfacies").metrics["validation"]
    folder, run, config, summary = read_back(tmp_path / "run")

    def logged_file(*key):
        return folder / "files" / summary[*key, "path"]

    assert f"wandb sync {folder}" in capsys.readouterr().out
    assert (run.project, run.run_group, run.job_type) == ("seisfacies", "cube", "gat_ukan")
    names = config.pop("_wandb")["mask/class_labels"]
    assert (config["model_network"], config["trainer_max_steps"]) == ("gat_ukan", 3)
    assert not any("." in key or isinstance(value, dict) for key, value in config.items())
    assert summary["validation/miou"] == scores["miou"]
    assert {("train/loss",), ("val/loss",), ("val/miou",)} <= summary.keys()
    table = json.loads(logged_file("validation/per_class").read_bytes())
    rows = [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]
    assert rows == scores["per_class"]
    assert logged_file("validation/confusion").is_file()
    classes = {"0": "none", "1": "Class 7", "2": "Class 40"}
    assert [each["value"] for each in names.values()] == [classes, classes]
    true, predicted = (
        np.array(Image.open(logged_file("validation/section", "masks", name)))
        for name in ("labels", "prediction")
    )
    assert true[:, true.shape[1] // 2].tolist() == [1] * 12 + [2] * 20
    assert predicted.shape == true.shape


def test_the_callers_own_run_is_left_alone(track, tmp_path):
    with wandb.init(dir=tmp_path / "own", mode="offline") as own:
        track()
        own.log({"mine": 1})
        assert "train/loss" not in dict(own.summary)
    assert read_back(tmp_path)[3]["train/loss",] == 0.5


@pytest.mark.parametrize("call", ["init", "log", "summary.update", "finish"])
def test_a_failure_at_any_time_gives_one_warning(track, monkeypatch, caplog, call):
    run = MagicMock(dir="files", **{f"{call}.side_effect": OSError("outage")})
    run.init.return_value = run
    monkeypatch.setattr(wandb, "init", run.init)
    track()
    assert caplog.text.count("W&B failed, and the run goes on: outage") == 1


def test_with_no_login_an_online_run_is_kept_offline(track, monkeypatch, caplog):
    monkeypatch.setenv("WANDB_MODE", "online")
    monkeypatch.setattr(wandb, "login", lambda **_: False)
    monkeypatch.setattr(wandb, "init", init := MagicMock())
    track()
    assert [call.kwargs["mode"] for call in init.call_args_list] == ["offline"]
    assert "wandb login" in caplog.text
