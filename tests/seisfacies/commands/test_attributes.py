import json

import numpy as np
import pytest
import segyio
import torch

from common.errors import InputError
from common.runs.folder import open_run
from common.settings import TrainerSettings
from seisfacies import api
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.inference.preparation.channels import adopt_attributes
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line
from seisfacies.settings import DataSettings, ModelSettings
from seisfacies.trained import FaciesModel
from seisfacies.viewer.sections import Section, Traverse


@pytest.fixture(scope="module")
def gas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gas")
    write_synthetic_survey(folder, shape=(40, 64, 64), gas=True)
    return folder


@pytest.fixture(scope="module")
def both(gas):
    return ["--data.attributes", f"[{gas / 'far.sgy'},{gas / 'impedance.sgy'}]"]


@pytest.fixture(scope="module")
def run(cli, gas, both):
    data = ["--data.seismic", gas / "survey.sgy", "--data.labels", gas / "train", *both]
    cli("fit", *data, "--data.test_labels", gas / "test", "--out", gas / "run", steps=200)
    return gas / "run"


def test_a_facies_that_only_the_attributes_show_is_found(run):
    scores = api.test(run)["test"]
    assert scores["miou"] == pytest.approx(open_run(run, "seisfacies").metrics["test"]["miou"])
    assert scores["per_class"][-1]["iou"] > 0.5  # Guessing gives 0.4 at most.


def test_every_command_takes_them(cli, run, gas, both, tmp_path, capsys):
    cli("inspect", gas / "survey.sgy", *both)
    assert "impedance: a property of 5" in capsys.readouterr().out
    for command in "predict", "explain", "perturb":
        cli(command, run, gas / "survey.sgy", *both, "--out", tmp_path / command)
    assert 0.02 < (segyio.tools.cube(tmp_path / "predict/facies.sgy") == 5).mean() < 0.08
    assert "share of saliency" in (tmp_path / "explain/report.html").read_text(encoding="utf-8")


def test_predict_writes_nothing_without_them(run, gas, tmp_path):
    with pytest.raises(InputError, match=r"\[far,impedance\], and is given none"):
        api.predict(run, gas / "survey.sgy", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_test_survey_needs_its_own(gas, tmp_path):
    survey, far = gas / "survey.sgy", gas / "far.sgy"
    data = DataSettings(seismic=survey, labels=gas / "train", attributes=[far], test_seismic=survey)
    with pytest.raises(InputError, match="test_attributes"):
        api.fit(data=data, out=tmp_path)


def test_the_export_has_a_channel_axis_and_says_how_to_scale(run, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    api.export(run, out=tmp_path / "onnx")
    sections = torch.randn(1, 3, 50, 70)
    session = runtime.InferenceSession(tmp_path / "onnx/model.onnx")
    (logits,) = session.run(None, {"amplitudes": sections.numpy()})
    expected = FaciesModel.load(open_run(run, "seisfacies")).segmenter.eval()(sections)
    np.testing.assert_allclose(logits, expected.detach(), atol=2e-3)
    described = json.loads((tmp_path / "onnx/model.json").read_bytes())["attributes"]
    assert [each["is_wiggle"] for each in described] == [True, False]


def test_a_run_answers_as_before_when_it_is_given_more_channels(run, gas):
    model, sections = FaciesModel.load(open_run(run, "seisfacies")), torch.randn(1, 4, 64, 64)
    before = model.segmenter.eval()(sections[:, :3])
    names = ["impedance", "far", "survey"]
    data = DataSettings(seismic=gas / "survey.sgy", attributes=[gas / f"{n}.sgy" for n in names])
    assert not adopt_attributes(model, data)
    after = model.segmenter.eval()(sections[:, [0, 2, 1, 3]])
    torch.testing.assert_close(after, before, atol=1e-4, rtol=1e-4)


def test_fine_tuning_drops_and_adds_attributes(cli, run, gas, both, tmp_path, capsys):
    data = ["--data.seismic", gas / "survey.sgy", "--data.labels", gas / "train"]
    cli("fit", *data, "--from_run", run, "--out", tmp_path / "fewer")
    assert "used far, impedance, which this run does without" in capsys.readouterr().out
    cli("fit", *data, *both, "--from_run", tmp_path / "fewer", "--out", tmp_path / "more")
    assert len(open_run(tmp_path / "more", "seisfacies").preprocessing["attributes"]) == 2


def test_a_traverse_carries_them(gas):
    options = ReadOptions(attributes=[gas / "impedance.sgy"], inlines=(110, 120))
    (survey,), line = open_seismic(gas / "survey.sgy", options), Line("crossline", 7)
    along = Traverse(Section.along(survey, line)).channels(Line("inline", 0))
    np.testing.assert_array_equal(along, survey.channels(line))


def test_arrays_are_tested_on_another_survey(gas, tmp_path):
    stack, impedance = (segyio.tools.cube(gas / f"{name}.sgy") for name in ("survey", "impedance"))
    labels = np.full(stack.shape, 255)
    labels[20] = np.arange(64) // 32
    tested = {"test_seismic": stack[20:21, ::-1], "test_attributes": impedance[20:21, ::-1]}
    data = DataSettings(
        seismic=stack, attributes=[impedance], labels=labels, test_labels=labels[20:21], **tested
    )
    model, trainer = ModelSettings(network="unet", widths=(4,) * 5), TrainerSettings(max_steps=6)
    run = api.fit(data=data, out=tmp_path / "run", model=model, trainer=trainer)
    assert "test" in run.metrics
    api.predict(run, stack, data=ReadOptions(attributes=[impedance]), out=tmp_path / "result")
    assert np.load(tmp_path / "result/facies.npy").shape == stack.shape
