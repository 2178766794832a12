"""Runs of each released format keep opening, and keep giving the answers that they gave."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lithogiat.api
import seisfacies.api
from common.settings import Hardware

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
