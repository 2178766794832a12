import pytest

from common.errors import InputError
from lithogiat import api

pytest.importorskip("xgboost")


@pytest.fixture(scope="module")
def trees(train, logs):
    return train(logs(), steps=20, test_wells=logs("D"), model={"network": "xgboost"})


def test_saved_trees_give_the_answers_that_fit_scored(trees, logs):
    is_right = api.lithology(trees, logs("D"))["lithology"] == logs("D")["rock"]
    assert is_right.mean() == pytest.approx(trees.metrics["test"]["accuracy"])
    assert is_right.mean() > 0.95


def test_what_needs_gradients_is_refused(trees, train, logs, tmp_path):
    with pytest.raises(InputError, match="trees cannot be fine-tuned"):
        train(logs("EFG"), from_run=trees)
    with pytest.raises(InputError, match="trees cannot be exported"):
        api.export(trees, out=tmp_path)
    with pytest.raises(InputError, match="trees cannot be explained"):
        api.perturb(trees, logs("D"), out=tmp_path)
