import errno
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import segyio
import torch

from common.classes import NO_CLASS
from common.runs.folder import open_run
from common.settings import Hardware, TrainerSettings
from seisfacies import api
from seisfacies.inference import predictor
from seisfacies.inference.interpretation import interpret_block
from seisfacies.io import writing
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.settings import DataSettings, Inputs, ModelSettings
from seisfacies.trained import FaciesModel
from tests.seisfacies.io.conftest import open_labelled


@pytest.fixture(scope="module")
def cube(synthetic):
    return segyio.tools.cube(synthetic / "survey.sgy")


@pytest.fixture(scope="module")
def predicted(trained, synthetic, tmp_path_factory):
    return api.predict(trained, synthetic / "survey.sgy", out=tmp_path_factory.mktemp("predicted"))


def test_the_written_cube_is_ordered_and_is_the_one_that_test_scores(predicted, trained, synthetic):
    facies = segyio.tools.cube(predicted / "facies.sgy")
    confidence = segyio.tools.cube(predicted / "confidence.sgy")
    assert (np.diff(facies, axis=2) >= 0).all()
    assert 0 <= confidence.min() < confidence.max() <= 1
    ((_, labels),) = open_labelled(synthetic / "survey.sgy", synthetic / "test", ReadOptions())
    right = [labels.section(line) == facies[line.slices].squeeze().T for line in labels.lines]
    expected = open_run(trained, "seisfacies").metrics["test"]["pa"]
    assert np.concatenate(right, axis=1).mean() == pytest.approx(expected)


def test_horizons_read_back_to_the_predicted_facies(predicted, synthetic):
    facies = segyio.tools.cube(predicted / "facies.sgy")
    ((_, labels),) = open_labelled(synthetic / "survey.sgy", predicted / "horizons", ReadOptions())
    read = np.array([labels.section(line).T for line in labels.lines if line.direction == "inline"])
    assert np.mean(read != NO_CLASS) > 0.9
    known = read != NO_CLASS
    np.testing.assert_array_equal(read[known], (facies - facies.min())[known])


def test_gain_changes_nothing_and_dead_traces_get_no_class(trained, cube, tmp_path):
    cube = cube.copy()
    cube[3, 5] = 0
    plain, loud = (
        np.load(api.predict(trained, cube * gain, out=tmp_path / str(gain)) / "facies.npy")
        for gain in (1, 1000)
    )
    assert (plain == loud).mean() > 0.9999
    assert np.argwhere((plain == 255).any(axis=2)).tolist() == [[3, 5]]


def test_blocks_leave_no_seams(trained, cube, monkeypatch):
    (survey,) = open_seismic(np.concatenate([cube[:2], cube[:2, ::-1]] * 16, axis=1), ReadOptions())
    model = FaciesModel.load(open_run(trained, "seisfacies"))
    applied = predictor.Predictor(model, Hardware(precision="32-true"), torch.device("cpu"))

    def interpreted():
        parts = [
            found
            for block in applied.blocks(survey)
            for _, found in interpret_block(applied, survey, block, block, None)
        ]
        maps = [torch.cat([found.horizons, found.horizon_confidence]) for found in parts]
        return torch.cat(maps, dim=2)

    whole = interpreted()
    monkeypatch.setattr(predictor, "MAX_BLOCK_TRACES", 700)
    assert len(applied.blocks(survey)) == 3
    torch.testing.assert_close(interpreted(), whole, atol=0.01, rtol=0, equal_nan=True)


def test_a_cube_in_blocks_equals_the_cube_whole(trained, cube, tmp_path, monkeypatch):
    whole = np.load(api.predict(trained, cube, out=tmp_path / "whole") / "confidence.npy")
    monkeypatch.setattr(predictor, "MAX_BLOCK_TRACES", 23)
    blocks = np.load(api.predict(trained, cube, out=tmp_path / "blocks") / "confidence.npy")
    assert np.abs(whole - blocks).mean() < 1e-3


def test_another_sample_interval_is_refused(cli, trained, synthetic, tmp_path, capsys):
    other = shutil.copy(synthetic / "survey.sgy", tmp_path)
    with segyio.open(other, "r+") as file:
        file.bin[segyio.BinField.Interval] = 1000
        file.header = {segyio.TraceField.TRACE_SAMPLE_INTERVAL: 1000}
    with pytest.raises(SystemExit):
        cli("predict", trained, other, "--out", tmp_path / "out")
    assert "sampled every 1 ms" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_full_disk_leaves_nothing(cli, trained, synthetic, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writing, "write_rows", fill_the_disk)
    with pytest.raises(SystemExit, match="1"):
        cli("predict", trained, synthetic / "survey.sgy", "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_two_processes_train_and_then_agree_with_one(cli, cube, tmp_path):
    def with_two(*arguments):
        hardware = "--trainer.devices", 2, "--trainer.accelerator", "cpu", "--trainer.precision", 32
        command = sys.executable, "-m", "seisfacies", *arguments, *hardware
        subprocess.run([str(word) for word in command], check=True, timeout=300)

    seismic, labels, run = tmp_path / "seismic.npy", tmp_path / "labels.npy", tmp_path / "run"
    wide = np.tile(cube[:32, :, :32], (1, 33, 1))  # Two blocks.
    classes = np.full(wide.shape, 255, np.uint8)
    classes[[4, 20]] = np.arange(32) // 16
    np.save(seismic, wide)
    np.save(labels, classes)
    data = "--data.seismic", seismic, "--data.labels", labels, "--data.test_labels", labels
    with_two("fit", *data, "--model.widths", "[4,4,8,8,8]", "--trainer.max_steps", 4, "--out", run)
    by_two = json.loads((run / "metrics.json").read_text())["test"]
    np.testing.assert_allclose(api.test(run)["test"]["confusion"], by_two["confusion"], atol=20)

    with_two("predict", run, seismic, "--out", tmp_path / "two")
    cli("predict", run, seismic, "--out", tmp_path / "one")
    for name in "facies.npy", "confidence.npy":
        one, two = (np.load(tmp_path / out / name) for out in ("one", "two"))
        assert np.isclose(one, two, atol=1e-4).mean() > 0.9999


def test_a_window_of_samples_is_cut_from_the_whole_prediction(trained, cube, tmp_path):
    whole = np.load(api.predict(trained, cube, out=tmp_path / "whole") / "facies.npy")
    api.predict(trained, cube, out=tmp_path / "part", data=ReadOptions(samples=(30, 50)))
    np.testing.assert_array_equal(np.load(tmp_path / "part" / "facies.npy"), whole[..., 30:51])


def test_an_array_is_read_in_the_axis_order_of_training(cube, tmp_path):
    turned = cube.transpose(2, 0, 1)
    labels = np.broadcast_to(np.arange(64)[:, None, None] // 32, turned.shape)
    data = DataSettings(seismic=turned, labels=labels, axes="sample,inline,crossline")
    tiny = {"model": ModelSettings(widths=(8,) * 5), "trainer": TrainerSettings(max_steps=80)}
    run = api.fit(data=data, out=tmp_path / "run", **tiny)
    facies = np.load(api.predict(run, turned.copy(), out=tmp_path / "out") / "facies.npy")
    assert np.mean(facies == labels) > 0.9


def test_written_horizons_score_as_the_runs_own_classes(trained, predicted, tmp_path):
    run = shutil.copytree(trained, tmp_path / "run")
    manifest = json.loads((run / "run.json").read_text(encoding="utf-8"))
    for entry in manifest["preprocessing"]["classes"]:
        entry["value"] += 10
        manifest["preprocessing"]["graph"]["entities"][entry["name"]]["label"] += 10
    (run / "run.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert api.test(run, data=Inputs(labels=predicted / "horizons"))["test"]["pa"] == pytest.approx(
        1, abs=1e-4
    )
    one = api.test(run, data=Inputs(labels=next((predicted / "horizons").glob("*.xyz"))))
    assert one["test"]["pa"] == pytest.approx(1, abs=1e-4)
