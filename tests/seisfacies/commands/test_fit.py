import json
import shutil

import numpy as np
import pytest
import segyio
import tifffile
import torch
from PIL import Image

from common.runs.folder import open_run
from common.training import checkpoints
from seisfacies import api
from seisfacies.module import FaciesModule
from seisfacies.settings import Inputs


def metrics(run):
    return json.loads((run / "metrics.json").read_text(encoding="utf-8"))


def weights(run):
    return torch.load(run / "weights.pt", weights_only=True)


@pytest.fixture
def sections(tmp_path):
    """Two sections of different sizes, whose label values are not 0, 1, 2."""
    (tmp_path / "sections").mkdir()
    for name, shape in ("a", (50, 70)), ("b", (33, 41)):
        mask = np.full(shape, 40, np.uint8)
        mask[20:], mask[:3] = 7, 255
        amplitudes = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        amplitudes[20:] *= 5
        tifffile.imwrite(tmp_path / "sections" / f"{name}.tiff", amplitudes)
        Image.fromarray(mask).save(tmp_path / "sections" / f"{name}_mask.png")
    return tmp_path / "sections"


def test_a_fit_learns_and_test_repeats_its_score(trained, tmp_path):
    scores = metrics(trained)["test"]
    assert scores["miou"] > 0.7
    assert scores["inverted_traces"] == 0
    assert api.test(shutil.copytree(trained, tmp_path / "moved"))["test"] == scores


def test_sections_come_back_as_masks_of_the_users_values(cli, sections, tmp_path):
    cli("fit", "--data.seismic", sections, "--out", tmp_path / "run", steps=60)
    cli("predict", tmp_path / "run", sections, "--out", tmp_path / "out")
    facies = np.array(Image.open(tmp_path / "out" / "b_facies.png"))
    assert facies.shape == (33, 41)
    assert (facies[5, 20], facies[-2, 20]) == (40, 7)


@pytest.mark.parametrize(("killed_at", "resumed_from"), [(13, 10), (16, 16), (29, 26)])
def test_an_interrupted_fit_resumes_to_the_same_weights(
    cli, sections, tmp_path, monkeypatch, killed_at, resumed_from
):
    def fit(name):
        cli("fit", "--data.seismic", sections, "--out", tmp_path / name, steps=40)

    def dying_step(*arguments):
        if next(steps) == killed_at:
            raise KeyboardInterrupt
        return training_step(*arguments)

    fit("whole")
    steps, training_step = iter(range(100)), FaciesModule.training_step
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(FaciesModule, "training_step", dying_step)
    with pytest.raises(SystemExit):
        fit("resumed")
    fit("resumed")
    assert metrics(tmp_path / "resumed")["resumed_from_step"] == resumed_from
    torch.testing.assert_close(
        weights(tmp_path / "resumed"), weights(tmp_path / "whole"), atol=0, rtol=0
    )
    assert not (tmp_path / "resumed" / "checkpoints").exists()


def test_a_diverging_fit_stops_with_a_cause(cli, sections, tmp_path, capsys):
    with pytest.raises(SystemExit):
        cli(
            "fit",
            "--data.seismic",
            sections,
            "--model.learning_rate",
            "1e30",
            "--out",
            tmp_path / "run",
            steps=50,
        )
    assert "Lower --model.learning_rate" in capsys.readouterr().err


def test_fine_tuning_starts_from_the_runs_weights_with_other_classes(
    cli, trained, sections, tmp_path
):
    arguments = "--from_run", trained, "--model.learning_rate", "1e-9", "--out", tmp_path / "run"
    cli("fit", "--data.seismic", sections, *arguments)
    name = "network.down.3.3.kan.spline_weight"
    torch.testing.assert_close(weights(tmp_path / "run")[name], weights(trained)[name])
    assert metrics(tmp_path / "run")["validation"]["classes"] == ["Class 7", "Class 40"]


def test_your_own_network_trains_and_must_be_named_again(
    cli, sections, tmp_path, monkeypatch, capsys
):
    (tmp_path / "my_seismic.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Conv2d):\n"
        "    def __init__(self, in_channels, num_classes):\n"
        "        super().__init__(in_channels, num_classes, 5, padding=2)\n"
    )
    monkeypatch.chdir(tmp_path)
    cli("fit", "--data.seismic", sections, "--model.network", "my_seismic.Net", "--out", "run")
    with pytest.raises(SystemExit):
        cli("test", "run", "--data.seismic", sections)
    assert "--model.network my_seismic.Net" in capsys.readouterr().err
    cli(
        "test",
        "run",
        "--data.seismic",
        sections,
        "--model.network",
        "my_seismic.Net",
        "--out",
        "out",
    )
    assert (
        sum(row["support"] for row in metrics(tmp_path / "out")["test"]["per_class"])
        == 47 * 70 + 30 * 41
    )


def test_fine_tuning_validates_on_new_lines_only(cli, trained, synthetic, tmp_path):
    picks = shutil.copytree(synthetic / "train", tmp_path / "picks")

    def validation(out):
        data = "--data.seismic", synthetic / "survey.sgy", "--data.labels", picks
        cli("fit", *data, "--from_run", trained, "--out", out)
        return metrics(out)["validation"]

    assert "NOT BLIND" in validation(tmp_path / "same")["method"]
    shutil.copy(next((synthetic / "test").glob("inline*")), picks)
    scores = validation(tmp_path / "more")
    assert "NOT BLIND" not in scores["method"]
    assert 0 < np.sum(scores["confusion"]) <= 64 * 64


def test_a_corrected_pick_is_new_and_leaves_the_network_as_it_is(cli, trained, synthetic, tmp_path):
    (tmp_path / "Top Class 2.txt").write_text("Inline Crossline Z\n110 330 100\n", "utf-8")
    data = "--data.seismic", synthetic / "survey.sgy", "--data.labels", tmp_path / "Top Class 2.txt"
    cli("fit", *data, "--from_run", trained, "--out", tmp_path / "run")
    assert metrics(tmp_path / "run")["validation"]["method"].startswith("1 corrected trace")
    before, after = (open_run(run, "seisfacies").weights() for run in (trained, tmp_path / "run"))
    assert all(after[key].equal(before[key]) for key in before if key.startswith("network."))


def test_scores_on_training_lines_are_marked(trained, synthetic):
    scores = api.test(trained, data=Inputs(labels=synthetic / "train"))
    assert "NOT BLIND" in scores["test"]["method"]
    assert "NOT BLIND" not in metrics(trained)["test"]["method"]


def test_a_runs_config_trains_the_same_run_again(cli, survey_arguments, tmp_path):
    cli("fit", *survey_arguments, "--data.graph", "f3", "--out", tmp_path / "first")
    cli("fit", "--config", tmp_path / "first" / "config.yaml", "--out", tmp_path / "second")
    assert metrics(tmp_path / "first") == metrics(tmp_path / "second")


def test_one_changed_amplitude_on_a_labelled_line_is_other_data(cli, tmp_path, capsys):
    cube = np.random.default_rng(0).normal(size=(70, 300, 16))
    labels = np.full(cube.shape, 255)
    labels[5] = np.arange(16) // 8
    np.save(tmp_path / "labels.npy", labels)

    def fit():
        np.save(tmp_path / "cube.npy", cube)
        data = "--data.seismic", tmp_path / "cube.npy", "--data.labels", tmp_path / "labels.npy"
        cli("fit", *data, "--out", tmp_path / "run", steps=1)

    fit()
    cube[5, 101, 3] += 1
    with pytest.raises(SystemExit):
        fit()
    assert "holds a run with other data" in capsys.readouterr().err


def test_painted_corrections_of_unordered_classes_hold_and_stay_local(
    cli, synthetic, survey_arguments, tmp_path
):
    survey, run, unordered = (
        synthetic / "survey.sgy",
        tmp_path / "run",
        ("--model.ordered_decoding", False),
    )
    cli("fit", *survey_arguments, *unordered, "--out", run)
    before = segyio.tools.cube(api.predict(run, survey, out=tmp_path / "before") / "facies.sgy")
    is_painted, expected = np.zeros(before.shape, bool), (before + 1) % 5
    for name, at in ("inline_112", np.s_[12]), ("crossline_314", np.s_[:, 14]):
        is_painted[at][8:11, 30:34] = True
        (labels := tmp_path / name).mkdir()
        mask = np.where(is_painted[at], expected[at], 255).astype(np.uint8)
        Image.fromarray(mask.T).save(labels / f"{name}_mask.png")
        data = "--data.seismic", survey, "--data.labels", labels, "--from_run", run
        cli("fit", *data, *unordered, "--out", run := tmp_path / f"{name}_run")
    after = segyio.tools.cube(api.predict(run, survey, out=tmp_path / "after") / "facies.sgy")
    np.testing.assert_array_equal(after[is_painted], expected[is_painted])
    assert (after != before)[13, 8:11, 30:34].any()
    assert not (after != before)[:, 27:].any()
