import numpy as np
import pytest
import segyio
import torch
from lightning import Trainer

from common.errors import InputError
from common.runs.folder import open_run
from common.settings import plain
from seisfacies import FaciesModule, SeismicDataModule, api
from seisfacies.inference.preparation import matching
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.settings import DataSettings, Inputs
from seisfacies.trained import FaciesModel


@pytest.fixture(scope="module")
def trained(train_for):
    """Longer than the shared run, which is barely sure enough to tell the polarity."""
    return train_for(500)


@pytest.fixture(scope="module")
def cube(synthetic):
    return segyio.tools.cube(synthetic / "survey.sgy")


@pytest.fixture
def model(trained):
    return FaciesModel.load(open_run(trained, "seisfacies"))


def matched(model, values, **options):
    surveys = open_seismic(values, ReadOptions(**options))
    matching.match_amplitudes(model, surveys)
    return surveys[0]


def as_bytes(cube):
    return np.rint(128 + 127 * cube / np.abs(cube).max()).astype(np.uint8)


@pytest.mark.parametrize("sign", [1, -1])
def test_offset_scale_and_polarity_do_not_change_the_answer(trained, cube, tmp_path, sign):
    plain, stored = (
        np.load(api.predict(trained, values, out=tmp_path / name) / "facies.npy")
        for name, values in (("plain", cube), ("stored", as_bytes(sign * cube)))
    )
    assert np.mean(plain == stored) > 0.99


def test_a_reversed_survey_is_scored_and_fine_tuned_the_right_way_up(
    cli, trained, synthetic, tmp_path
):
    path = tmp_path / "reversed.sgy"
    path.write_bytes((synthetic / "survey.sgy").read_bytes())
    with segyio.open(path, "r+") as file:
        file.trace = -3 * file.trace.raw[:]
    scores = api.test(trained, data=Inputs(seismic=path, labels=synthetic / "test"))
    assert scores["test"]["miou"] == pytest.approx(api.test(trained)["test"]["miou"], abs=0.01)
    data = "--data.seismic", path, "--data.labels", synthetic / "train"
    cli("fit", *data, "--from_run", trained, "--out", tmp_path / "run")
    assert open_run(tmp_path / "run", "seisfacies").config["data"]["polarity"] == "reversed"


@pytest.mark.parametrize("ratio", [0.7, 0.85])
def test_a_doubtful_polarity_is_refused_unless_given_or_recognised(
    model, cube, synthetic, monkeypatch, ratio
):
    monkeypatch.setattr(matching, "_entropies", lambda *_: np.array([1, ratio]))
    with pytest.raises(InputError, match=r"--data.polarity"):
        matched(model, 2 * cube)
    assert matched(model, 2 * cube, polarity="normal").polarity == "normal"
    model.polarities = {}  # As in format 1, which knows its survey by the traces alone.
    assert matched(model, synthetic / "survey.sgy").polarity != "reversed"


def test_the_training_survey_is_never_turned_round_however_few_its_picks(
    model, synthetic, monkeypatch
):
    monkeypatch.setattr(matching, "_entropies", lambda *_: np.array([1, 0.1]))
    model.trace_hashes = set()
    assert matched(model, synthetic / "survey.sgy", inlines=(110, 120)).polarity == "normal"


def test_your_own_trainer_turns_a_reversed_survey_round(model, cube, tmp_path):
    labels = np.broadcast_to(np.arange(cube.shape[2]) // 32, cube[:1].shape)
    module = FaciesModule(plain(model.segmenter.settings), plain(model.to_plain()), 1)
    module.trained = model
    trainer = Trainer(logger=False, default_root_dir=tmp_path)
    [stored], [turned] = (
        trainer.predict(module, SeismicDataModule(DataSettings(seismic=values, labels=labels)))
        for values in (cube[20:21], -cube[20:21])
    )
    assert np.array_equal(stored.facies, turned.facies)


@pytest.mark.parametrize(
    ("centred", "trained_offset", "is_kept"),
    [(False, 0.8, True), (False, 0, False), (True, 0.8, False)],
)
def test_a_format_1_run_keeps_an_offset_that_it_was_trained_with(
    model, cube, centred, trained_offset, is_kept
):
    model.centred = centred
    layers = model.segmenter.modules()
    convolution, norm, *_ = next(each for each in layers if isinstance(each, matching.ConvNormReLU))
    with torch.no_grad():
        norm.running_mean.copy_(trained_offset * convolution.weight.sum(dim=(1, 2, 3)))
    survey = matched(model, as_bytes(cube), polarity="normal")
    assert np.median(survey.read()) == pytest.approx(128 * is_kept, abs=5)
