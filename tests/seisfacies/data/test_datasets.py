import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from common.io.downloads import Remote, cache_folder
from seisfacies import api
from seisfacies.data import datasets

CONFIGS = Path(__file__).parents[3] / "configs"
BLOCKS = {
    "train/train": (40, 48, 30),
    "test_once/test1": (32, 48, 30),
    "test_once/test2": (72, 32, 30),
}


def layered(shape, first):
    labels = np.broadcast_to(first + np.arange(shape[2]) * 6 // shape[2], shape).astype(np.uint8)
    return np.random.default_rng(0).uniform(-1, 1, shape), labels


@pytest.fixture
def archive(server, monkeypatch):
    """A small archive in the F3 benchmark's layout, served on loopback."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, shape in BLOCKS.items():
            for kind, array in zip(("seismic", "labels"), layered(shape, 0), strict=True):
                with zipped.open(f"data/{name}_{kind}.npy", "w") as file:
                    np.save(file, array)
    server.files["data.zip"] = buffer.getvalue()
    checksum = f"md5:{hashlib.md5(buffer.getvalue()).hexdigest()}"
    monkeypatch.setattr(datasets, "F3", Remote("f3/data.zip", f"{server.url}/data.zip", checksum))
    return buffer.getvalue()


def counted(run, split):
    return np.sum(json.loads((run / "metrics.json").read_text())[split]["confusion"])


def test_f3_is_downloaded_and_scored_by_the_official_protocol(cli, archive, tmp_path):
    run = tmp_path / "run"
    cli("fit", "--config", CONFIGS / "f3.yaml", "--out", run)
    test1, test2 = 32 * 48 * 30, 72 * 32 * 30
    # Each sample is met once on its inline and once on its crossline.
    assert (counted(run, "test1_unfused"), counted(run, "test2_unfused")) == (2 * test1, 2 * test2)
    assert (counted(run, "test_unfused"), counted(run, "test")) == (
        2 * (test1 + test2),
        test1 + test2,
    )
    assert api.test(run)["test1"]["classes"][-1] == "Zechstein"


@pytest.mark.parametrize(
    "fault", ["does not match its published checksum", "the connection was cut"]
)
def test_a_bad_download_says_what_to_do_and_is_not_kept(
    cli, archive, server, tmp_path, capsys, fault
):
    if "cut" in fault:
        server.cut.add("data.zip")
    else:
        server.files["data.zip"] += b"!"
    with pytest.raises(SystemExit):
        cli("fit", "--config", CONFIGS / "f3.yaml", "--out", tmp_path / "run")
    message = capsys.readouterr().err
    assert fault in message
    assert f"save it as {cache_folder() / 'f3' / 'data.zip'}" in message
    assert not (cache_folder() / "f3" / "data.zip").exists()


@pytest.mark.parametrize(
    "recipe", [[], ["--config", CONFIGS / "seismic_paper.yaml", "--data.resize", 128]]
)
def test_a_local_f3_run_is_fine_tuned_on_parihaka(cli, archive, server, tmp_path, recipe):
    (tmp_path / "data.zip").write_bytes(archive)
    seismic, labels = layered((40, 48, 30), 1)
    np.savez(tmp_path / "data_train.npz", data=seismic.transpose(2, 0, 1))
    np.savez(tmp_path / "labels_train.npz", labels=labels.transpose(2, 0, 1))
    local = *recipe, "--data.seismic", tmp_path
    cli("fit", "--config", CONFIGS / "f3.yaml", *local, "--out", tmp_path / "f3")
    tuning = "--from_run", tmp_path / "f3", "--out", tmp_path / "tuned"
    cli("fit", "--config", CONFIGS / "parihaka.yaml", *local, *tuning)
    assert counted(tmp_path / "tuned", "test") >= 8 * 48 * 30
    assert server.requests == []
