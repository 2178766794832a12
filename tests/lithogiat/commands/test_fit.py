import json
import shutil

import pandas as pd
import pytest
import torch

from common.errors import InputError
from common.settings import NetworkName
from common.training.stages import Training
from lithogiat import api
from lithogiat.settings import Inputs

NETWORK = """
from torch import nn

class Net(nn.Linear):
    def __init__(self, in_features, num_classes):
        super().__init__(in_features, num_classes)
"""


def test_blind_wells_score_well_above_the_majority_class(run):
    scores = run.metrics["test"]
    assert scores["accuracy"] > scores["majority_rate"] + 0.2


def test_a_moved_run_scores_its_test_wells_as_fit_did(run, tmp_path):
    moved = shutil.copytree(run.folder, tmp_path / "moved")
    assert api.test(moved)["test"] == run.metrics["test"]


def test_crossval_holds_out_each_well_with_the_whole_ensemble(train, logs):
    run = train(logs("ABC"), command=api.crossval, folds=None, model={"members": 2})
    assert [row["well"] for row in run.metrics["validation"]["per_well"]] == list("ABC")
    assert run.metrics["validation"]["samples"] == 600
    assert pd.read_csv(run.folder / "curves.csv")["stage"].nunique() == (3 + 1) * 2


def test_a_held_out_wells_labels_never_reach_its_fold(train, logs):
    wells = logs("ABC")
    wells.loc[wells["well"] == "B", "rock"] = "only in B"
    scores = train(wells, steps=30).metrics["validation"]
    assert [(row["well"], row["accuracy"]) for row in scores["per_well"]] == [("B", 0)]


def test_one_well_is_scored_on_blocks_of_depth(train, logs):
    scores = train(logs("A"), folds=None).metrics["validation"]
    assert scores["samples"] == 200
    assert "blocks of depth" in scores["method"]


def test_an_interrupted_fit_resumes_to_the_same_weights(train, logs, tmp_path, monkeypatch):
    fit = Training.fit

    def interrupted(self, module, data, stage, *arguments):
        if stage == "final":
            raise KeyboardInterrupt
        fit(self, module, data, stage, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Training, "fit", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(logs(), out=tmp_path)
    resumed, whole = train(logs(), out=tmp_path), train(logs())
    assert resumed.metrics == whole.metrics | {"resumed_from_step": 2}
    torch.testing.assert_close(resumed.weights(), whole.weights(), atol=0, rtol=0)


def test_a_users_own_network_is_named_again_to_load(train, logs, tmp_path, monkeypatch):
    (tmp_path / "my_wells.py").write_text(NETWORK, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    run, model = (
        train(logs(), model={"network": "my_wells.Net"}),
        NetworkName(network="my_wells.Net"),
    )
    with pytest.raises(InputError, match=r"Name it again: --model.network my_wells.Net"):
        api.lithology(run, logs("D"))
    assert api.test(run, data=Inputs(wells=logs("D")), model=model)["test"]["samples"] == 200
    assert api.perturb(run, logs("D"), out=tmp_path / "noise", model=model)["noise"][0]["pcc"] > 0.9


def test_early_stopping_ends_before_the_last_step(train, logs):
    model = {"early_stopping": True, "optimizer": "adam", "learning_rate": 1e-12}
    assert train(logs("ABCD"), steps=40, model=model).metrics["steps"] == 2 * 6


def test_a_run_holds_what_prediction_needs_as_plain_data(run):
    saved = json.loads((run.folder / "run.json").read_bytes())["preprocessing"]
    assert saved["classes"][0] == {"value": 1, "name": "Sandstone"}
    assert saved["logs"]["sampling"]["step"] == pytest.approx(0.1524)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda wells: {"wells": wells, "label": None}, "Name the lithology curve"),
        (lambda wells: {"wells": wells.assign(rock="sand")}, "fewer than two classes"),
        (lambda wells: {"wells": wells[15:25]}, "Fewer than 20 depths"),
        (lambda wells: {"wells": wells, "test_wells": wells[:200]}, "A: in both the training"),
        (lambda wells: {"wells": wells, "test_wells": wells.assign(rock=1)}, "are not the run's"),
    ],
)
def test_mistakes_are_refused_before_training(train, logs, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        train(out=tmp_path / "run", **change(logs()))
    assert not (tmp_path / "run").exists()


def test_a_corrected_legend_is_other_data(train, synthetic, tmp_path):
    wells = shutil.copytree(synthetic / "train", tmp_path / "wells")
    train(wells, label="LITH", out=tmp_path / "run")
    for path in wells.iterdir():
        path.write_text(path.read_text("utf-8").replace("Dolomite", "Chalk"), "utf-8")
    with pytest.raises(InputError, match="holds a run with other data"):
        train(wells, label="LITH", out=tmp_path / "run")


@pytest.mark.parametrize("rock", ["sand", "shale"])
def test_a_well_of_one_rock_is_not_split_by_its_context(train, logs, rock):
    run = train(logs("ABC"), steps=60)
    assert (api.lithology(run, logs("D", [rock]))["lithology"] == rock).all()


@pytest.mark.parametrize(("is_matched", "said"), [(True, "are moved"), (False, "logs if moved")])
def test_core_that_is_off_depth_is_named_with_its_shift(train, logs, caplog, is_matched, said):
    wells = logs("ABC", ["sand", "shale", "lime"], 400)
    wells.loc[wells["well"] == "B", "rock"] = wells["rock"].shift(10)
    train(wells, match_depths=is_matched)
    assert f"{said}: B at 1000.0 to 1059.8 m by -1.5 m." in caplog.text


def test_the_trees_can_answer_for_a_network_that_has_learned_nothing(train, logs):
    run = train(logs(), model={"trees": 0.9, "members": 2, "learning_rate": 1e-9})
    assert (api.lithology(run, logs("D"))["lithology"] == logs("D")["rock"]).mean() > 0.95
