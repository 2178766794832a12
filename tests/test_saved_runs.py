"""Runs of each released format keep opening, and keep giving the answers that they gave."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lithogiat.api
import seisfacies.api
from common.runs.folder import open_run
from common.settings import Hardware
from seisfacies.__main__ import main
from seisfacies.data.lines import trace_hashes_of
from seisfacies.inference.evaluation.transduction import caveat
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line
from seisfacies.trained import FaciesModel

SAVED = Path(__file__).parent / "saved_runs"


def section():
    """Three units of different frequency, which the saved seismic run was trained on."""
    samples, traces = np.mgrid[:64, :96]
    labels = np.digitize(samples + traces / 12, [24, 48]) + 1
    return np.sin(samples * labels * 0.6 + traces / 20), labels


def logs():
    """Three wells of sand and shale, which the saved well run was trained on."""
    row = np.arange(480)
    is_shale = row // 20 % 2
    return pd.DataFrame(
        {
            "well": np.array(["A", "B", "C"])[row // 160],
            "depth (m)": 1000 + 0.15 * (row % 160),
            "GR": 40 + 70 * is_shale + 5 * np.sin(row),
            "RHOB": 2.3 + 0.15 * is_shale + 0.02 * np.cos(row * 1.7),
            "rock": np.array(["sand", "shale"])[is_shale],
        }
    )


@pytest.mark.parametrize(("saved_format", "confidence"), [(1, 0.9818), (2, 0.9749)])
def test_a_seismic_run(tmp_path, saved_format, confidence):
    amplitudes, labels = section()
    run, fp32 = SAVED / f"seisfacies_{saved_format}", Hardware(precision="32-true")
    seisfacies.api.predict(run, amplitudes, out=tmp_path, trainer=fp32)
    assert np.mean(np.load(tmp_path / "facies.npy") == labels) > 0.95
    assert np.load(tmp_path / "confidence.npy").mean() == pytest.approx(confidence, abs=1e-3)


@pytest.mark.parametrize(("saved_format", "confidence"), [(1, 0.9970), (2, 0.9995)])
def test_a_well_run(saved_format, confidence):
    run = SAVED / f"lithogiat_{saved_format}"
    table = lithogiat.api.lithology(run, logs().drop(columns="rock"))
    assert np.mean(table["lithology"] == logs()["rock"]) > 0.95
    assert table["confidence"].mean() == pytest.approx(confidence, abs=1e-3)


def test_the_config_of_a_format_1_run_trains_the_same_network(tmp_path):
    for name, array in zip(("section", "labels"), section(), strict=True):
        np.save(tmp_path / name, array)
    data = "--data.seismic", tmp_path / "section.npy", "--data.labels", tmp_path / "labels.npy"
    config = "--config", SAVED / "seisfacies_1" / "config.yaml", "--trainer.max_steps", 2
    main([*map(str, ["fit", *config, *data, "--out", tmp_path / "run"])])
    old, new = (open_run(each, "seisfacies") for each in (SAVED / "seisfacies_1", tmp_path / "run"))
    assert new.config["model"] == old.config["model"]


def test_a_run_that_has_self_trained_says_so_on_that_cube_alone():
    model = FaciesModel.load(open_run(SAVED / "seisfacies_1", "seisfacies"))
    cubes = np.random.default_rng(0).normal(size=(2, 50, 50, 64))
    [own], [other] = (open_seismic(cube, ReadOptions()) for cube in cubes)
    model.pseudo_labelled_hashes = trace_hashes_of(own, Line("inline", 1))
    assert "transductive" in caveat(model, [own])
    assert not caveat(model, [other])
