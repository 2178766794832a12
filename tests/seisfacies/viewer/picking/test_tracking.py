import numpy as np
import pytest
from numpy.testing import assert_allclose

from seisfacies.viewer.picking.tracking import Tracker

TRACES = np.arange(80)
FOLD = 40 + 7 * np.sin(TRACES * np.pi / 79)


def section(centres, period=12):
    lag = np.arange(100)[:, None] - centres
    return np.cos(2 * np.pi * lag / period) * np.exp(-((lag / period) ** 2) / 2)


@pytest.mark.parametrize(
    ("snap", "expected"),
    [
        ("peak", 40.3),
        ("trough", 46.15),
        ("falling zero crossing", 43.3),
        ("rising zero crossing", 37.3),
        ("nothing", 42),
    ],
)
def test_a_click_snaps_between_samples(snap, expected):
    assert Tracker(section(np.array([40.3])), snap).snap(0, 42) == pytest.approx(expected, abs=0.1)


def test_a_clipped_peak_is_picked_at_its_middle():
    assert Tracker(section(np.array([40])).clip(max=0.4), "peak").snap(0, 43) == 40


@pytest.mark.parametrize("gain", [1e-12, 1e9])
def test_tracking_follows_a_fold_and_stops_at_a_fault(gain):
    faulted = gain * section(FOLD + 6 * (TRACES >= 60))
    traces, positions = np.transpose([*Tracker(faulted, "peak").follow(0, 40, 1)])
    assert traces[-1] == 59
    assert_allclose(positions, FOLD[1:60], atol=0.1)


def test_two_clicks_are_joined_along_the_reflector_and_across_dead_traces():
    amplitudes = section(FOLD)
    amplitudes[:, 38:41] = np.nan
    assert_allclose(Tracker(amplitudes, "peak").join((79, 40), (0, 40))[::-1], FOLD, atol=1)
