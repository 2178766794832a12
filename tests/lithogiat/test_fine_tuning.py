import pytest
import torch

from lithogiat import api

ROCKS = ["sand", "shale", "lime"]


@pytest.fixture(scope="module")
def source(train, logs):
    return train(logs("ABC", ROCKS, 400), steps=60)


def accuracy(run, well):
    return (api.lithology(run, well)["lithology"] == well["rock"]).mean()


def test_a_little_core_costs_nothing_in_other_rock_and_at_other_depths(source, train, logs):
    core, well = logs("DEF", samples=60), logs("G", ROCKS)
    core["depth (m)"] += 500
    run = train(core, steps=40, from_run=source)
    assert accuracy(run, well) >= accuracy(source, well) - 0.01 > 0.9
    for shift in 0, 500:
        answers = api.lithology(run, well.assign(**{"depth (m)": well["depth (m)"] + shift}))
        assert (answers["flag"] == 0).mean() > 0.95
    assert run.preprocessing["temperature"] == source.preprocessing["temperature"]


def test_a_little_core_adds_a_class_and_a_second_round_keeps_it(source, train, logs):
    first = train(logs("DEF", ["salt", "shale"], 60), steps=100, from_run=source)
    second = train(logs("HIJ", samples=60), steps=20, from_run=first)
    for run in first, second:
        assert accuracy(run, logs("G", [*ROCKS, "salt"])) > 0.9


def test_many_labels_overrule_the_run(source, train, logs):
    wells = logs("DEF", ROCKS, 2000)
    run = train(wells.replace({"lime": "sand"}), steps=60, from_run=source)
    assert accuracy(run, logs("G", ROCKS).replace({"lime": "sand"})) > 0.9


@pytest.mark.parametrize("names", [["shale", "sand"], ["one", "two"]])
def test_classes_that_mean_other_rocks_replace_the_runs(source, train, logs, caplog, names):
    legend = dict(zip(["sand", "shale"], names, strict=True))
    run = train(logs("DEF").replace(legend), steps=60, from_run=source)
    assert "do not fit the classes of --from_run" in caplog.text
    assert run.metrics["validation"]["classes"] == sorted(names)
    assert accuracy(run, logs("G").replace(legend)) > 0.9


def test_fine_tuning_takes_new_classes_and_validates_on_new_wells(sand_and_shale, train, logs):
    wells = logs("ABD", ["sand", "shale", "lime"])
    run = train(wells, from_run=sand_and_shale, model={"learning_rate": 1e-9})
    assert run.metrics["validation"]["classes"] == ["lime", "sand", "shale"]
    assert [row["well"] for row in run.metrics["validation"]["per_well"]] == ["D"]
    key = "members.0.embedding.linear.weight"
    torch.testing.assert_close(run.weights()[key], sand_and_shale.weights()[key])
    key = "members.0.head.1.weight"
    torch.testing.assert_close(run.weights()[key][1:], sand_and_shale.weights()[key])
