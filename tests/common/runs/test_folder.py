import json

import pytest
import torch

from common.errors import InputError
from common.runs.folder import open_run, start_run


def finish(folder, config=None, fingerprint="data"):
    with start_run(folder, "seisfacies", config or {"model": {"rate": 1}}, fingerprint) as draft:
        if not draft.is_finished:
            with draft.finish({"miou": 0.5}) as scratch:
                draft.save_model(scratch, {"weight": torch.ones(2)}, {"classes": ["Åre"]})
    return folder


def test_a_moved_run_opens_whole(tmp_path):
    run = open_run(finish(tmp_path / "a").rename(tmp_path / "b"), "seisfacies")
    assert (run.metrics, run.preprocessing) == ({"miou": 0.5}, {"classes": ["Åre"]})
    assert run.weights()["weight"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"config": {"model": {"rate": 2}}}, "--model.rate 1"), ({"fingerprint": "x"}, "other data")],
)
def test_another_run_is_not_overwritten(tmp_path, change, cause):
    before = (finish(tmp_path) / "run.json").read_bytes()
    with pytest.raises(InputError, match=cause):
        finish(tmp_path, **change)
    assert (tmp_path / "run.json").read_bytes() == before


def test_moved_data_is_the_same_data(tmp_path):
    finish(tmp_path / "run", {"seismic": tmp_path / "here"})
    finish(tmp_path / "run", {"seismic": tmp_path / "there"})
    assert open_run(tmp_path / "run", "seisfacies").config["seismic"].endswith("here")


@pytest.mark.parametrize("name", ["config.yaml", "run.json"])
def test_a_folder_of_other_files_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError):
        finish(tmp_path)
    assert (tmp_path / name).read_text() == "{}"


def test_the_other_packages_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a seisfacies run"):
        open_run(finish(tmp_path), "lithogiat")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", json.dumps({"format": 99, "package": "seisfacies"}), "format 99"),
        ("run.json", "{", "damaged"),
        ("run.json", json.dumps({"format": 1, "package": "seisfacies"}), "has no config"),
        ("weights.pt", "", "damaged"),
        ("metrics.json", "", "damaged"),
    ],
)
def test_a_newer_or_damaged_run_is_refused(tmp_path, name, content, cause):
    (finish(tmp_path) / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        open_run(tmp_path, "seisfacies")


def test_what_a_kill_left_in_a_finished_run_is_cleared(tmp_path):
    before = sorted(finish(tmp_path).iterdir())
    for name in "checkpoints", ".partial":
        (tmp_path / name).mkdir()
    assert sorted(finish(tmp_path).iterdir()) == before


def test_a_requeued_jobs_checkpoint_is_not_taken_by_other_settings(tmp_path):
    with start_run(tmp_path, "seisfacies", {"model": {"rate": 2}}, "data") as draft:
        (draft.checkpoints / "blind").mkdir(parents=True)
        (draft.checkpoints / "blind" / "hpc_ckpt_1.ckpt").touch()
    with pytest.raises(InputError, match="other settings"):
        finish(tmp_path)
