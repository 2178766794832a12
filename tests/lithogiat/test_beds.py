"""A table with one row a bed, from training to the files."""

import numpy as np
import pandas as pd
import pytest

import lithogiat.api as api


@pytest.fixture(scope="module")
def beds(logs):
    """Sand and shale beds from 0.2 to 6 m thick, with a gap below every tenth."""

    def beds(wells):
        table = logs(wells, samples=800).iloc[::20].drop(columns="depth (m)")
        thickness = np.random.default_rng(0).uniform(0.2, 6, len(table)).round(1)
        base = 1000 + (thickness + 5 * (np.arange(len(table)) % 10 == 0)).cumsum().round(1)
        return table.assign(**{"top (m)": (base - thickness).round(1), "base (m)": base})

    return beds


def test_beds_are_trained_on_scored_and_predicted_one_by_one(train, beds, logs, tmp_path):
    new = beds("D")
    run = train(beds("ABC"), steps=80, test_wells=new)
    assert run.metrics["test"]["samples"] == len(new) == 40

    api.predict(run.folder, new.drop(columns="rock"), out=tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/predictions.csv")
    assert table[["depth", "base"]].to_numpy().tolist() == new.iloc[:, -2:].to_numpy().tolist()
    assert (table["lithology"] == new["rock"].to_numpy()).mean() > 0.9
    intervals = pd.read_csv(tmp_path / "out/intervals.csv")
    assert set(intervals["top"]) <= set(new["top (m)"])
    assert set(intervals["base"]) <= set(new["base (m)"])

    continuous = logs("E")
    assert (api.lithology(run.folder, continuous)["lithology"] == continuous["rock"]).mean() > 0.8
