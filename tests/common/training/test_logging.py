import json
import logging
import socket
import struct
import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
import wandb
from PIL import Image
from wandb.proto.wandb_internal_pb2 import Record

from common.metrics import class_details
from common.runs.folder import RunDraft, open_run
from common.training import dashboard
from common.training.logging import Tracker
from lithogiat.__main__ import main as lithogiat_main
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.__main__ import main
from seisfacies.data.synthetic import write_synthetic_survey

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


def test_a_full_disk_under_wandbs_own_log_prints_no_traceback(track, monkeypatch, capsys):
    def init(**_):
        full = MagicMock(**{"write.side_effect": OSError("No space left on device")})
        logging.StreamHandler(full).emit(logging.makeLogRecord({}))
        raise OSError("No space left on device")

    monkeypatch.setattr(wandb, "init", init)
    track()
    assert "Traceback" not in capsys.readouterr().err
    assert logging.raiseExceptions


def fit_with_test_data(package, folder):
    if package == "seisfacies":
        write_synthetic_survey(folder, shape=(32, 40, 48))
        data = f"--data.seismic {folder}/survey.sgy --data.labels {folder}/train "
        data += f"--data.test_labels {folder}/test --model.widths [8,8,8,8,8]"
    else:
        write_synthetic_wells(folder, wells=5, samples=200)
        data = f"--data.wells {folder}/train --data.test_wells {folder}/test --data.label LITH "
        data += "--data.folds 2 --model.members 2"
    command = main if package == "seisfacies" else lithogiat_main
    command(f"fit {data} --trainer.max_steps 20 --out {folder}/run".split())


def keys_of(panel):
    table = [panel.table_name] if hasattr(panel, "table_name") else []
    lines = [panel.x, *panel.y] if hasattr(panel, "y") else []
    return [*table, *lines, *getattr(panel, "metrics", []), *getattr(panel, "media_keys", [])]


@pytest.mark.parametrize("package", dashboard.SCORES)
def test_a_run_fills_every_panel_and_says_nothing_of_its_machine(package, tmp_path):
    fit_with_test_data(package, tmp_path)
    folder, run, config, summary = read_back(tmp_path / "run")
    view = dashboard.workspace(package, "entity", "project")
    wanted = [keys_of(panel) for section in view.sections for panel in section.panels]
    logged = {key if isinstance(key, str) else key[0] for key in summary}
    assert all(wanted)
    assert {key for keys in wanted for key in keys} <= logged
    assert run.run_group
    assert run.job_type

    found = list(records(next(folder.glob("*.wandb"))))
    rows = [{i.key or i.nested_key[0]: i.value_json for i in each.history.item} for each in found]
    steps = [int(row[dashboard.STEP]) for row in rows if "train/loss" in row]
    assert steps == {"seisfacies": [8, 18, 20], "lithogiat": [10, 20]}[package]

    # An artifact's record says where its file waits for the upload, and is not itself uploaded.
    sent = "".join(str(each) for each in found if not each.HasField("artifact")) + str(config)
    assert not {path.name for path in folder.glob("files/*")} - {"media"}
    for private in str(tmp_path), sys.executable, f'"{socket.gethostname()}"':
        assert private not in sent


def test_the_dashboard_is_saved_for_both_packages_and_never_prompts(monkeypatch):
    monkeypatch.setattr(wandb, "login", lambda prompt, verify: prompt)
    with pytest.raises(SystemExit, match="wandb login"):
        dashboard.main()
    saved = []
    monkeypatch.setattr(wandb, "login", lambda **_: True)
    monkeypatch.setattr(wandb, "Api", lambda: MagicMock(default_entity="team"))
    monkeypatch.setattr(
        dashboard.workspaces.Workspace, "save", lambda view: saved.append(view) or MagicMock()
    )
    dashboard.main()
    assert [(view.entity, view.project) for view in saved] == [
        ("team", "seisfacies"),
        ("team", "lithogiat"),
    ]
    assert all(view._to_model().spec.model_dump_json() for view in saved)
