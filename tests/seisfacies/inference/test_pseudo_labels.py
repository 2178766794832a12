import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from common.classes import NO_CLASS
from common.runs.folder import open_run
from common.settings import Hardware
from seisfacies import api
from seisfacies.data.lines import lines_of
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.pseudo_labels import self_labelled
from seisfacies.io.options import ReadOptions
from seisfacies.settings import Inputs
from seisfacies.trained import FaciesModel
from tests.seisfacies.io.conftest import open_labelled


def test_own_labels_are_right_more_often_than_all_answers(trained, synthetic, monkeypatch):
    monkeypatch.setattr("seisfacies.inference.pseudo_labels.LINES_PER_DIRECTION", 64)
    model = FaciesModel.load(open_run(trained, "seisfacies"))
    predictor = Predictor(model, Hardware(), torch.device("cpu"))
    truth = open_labelled(synthetic / "survey.sgy", synthetic / "test", ReadOptions())
    known, blind, *_ = lines_of(truth)
    pseudo_labelled = {
        item.line: item for item in self_labelled(predictor, [known.survey], [known])
    }
    assert known.line not in pseudo_labelled

    true, own = (item.read([*model.classes])[1] for item in (blind, pseudo_labelled[blind.line]))
    answers = predictor.section(blind.survey.section(blind.line), blind.survey).classes.T
    is_sure = own != NO_CLASS
    assert np.mean(own[is_sure] == true[is_sure]) > np.mean(answers.numpy() == true)


@pytest.mark.parametrize(
    ("masks", "wanted", "is_used"), [(1, True, True), (1, False, False), (3, True, False)]
)
def test_a_cube_with_few_labels_is_self_trained_and_says_so(
    cli, synthetic, tmp_path, monkeypatch, masks, wanted, is_used
):
    monkeypatch.setattr("seisfacies.inference.pseudo_labels.MIN_CONFIDENCE", 0)
    (tmp_path / "picks").mkdir()
    for mask in sorted((synthetic / "train").glob("inline*"))[:masks]:
        shutil.copy(mask, tmp_path / "picks")
    data = "--data.seismic", synthetic / "survey.sgy", "--data.labels", tmp_path / "picks"
    cli("fit", *data, "--data.self_training", wanted, "--out", tmp_path / "run", steps=10)
    run = open_run(tmp_path / "run", "seisfacies")
    assert run.metrics["steps"] == 10
    assert ("self-training" in set(pd.read_csv(run.folder / "curves.csv")["stage"])) == is_used

    def method(seismic):
        return api.test(run, data=Inputs(seismic=seismic, labels=synthetic / "test"))["test"][
            "method"
        ]

    on_copy = method(shutil.copy(synthetic / "survey.sgy", tmp_path / "copy.sgy"))
    assert ("transductive" in on_copy, "NOT BLIND" in on_copy) == (is_used, False)
    if is_used:
        write_synthetic_survey(tmp_path / "other", seed=1, shape=(40, 64, 64))
        assert "transductive" not in method(tmp_path / "other" / "survey.sgy")
