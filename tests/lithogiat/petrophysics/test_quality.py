import numpy as np
import pandas as pd
import pytest

from lithogiat.petrophysics.quality import find_faults, sound

MIDDLE = slice(300, 599)


@pytest.fixture
def well(make_well):
    """150 m of lively logs in a good 8.5-inch hole."""
    means = {"GR": 70, "RHOB": 2.4, "NPHI": 0.2, "DT": 90, "RDEP": 0.5, "CALI": 8.8}
    noise = np.random.default_rng(0).normal(1, 0.03, (1000, len(means)))
    well = make_well(depth=0.15 * np.arange(1000), **pd.DataFrame(noise, columns=[*means]) * means)
    well.survey = pd.DataFrame({"CALI": well.curves["CALI"], "BS": 8.5, "DRHO": 0.02})
    return well


def lost(well):
    return {name: count for name, count in sound(well).curves.isna().sum().items() if count}


def test_good_logs_have_no_fault(well):
    assert find_faults(well) == []


def test_a_frozen_tool_is_left_out_there_only(well):
    well.curves.loc[MIDDLE, "RDEP"] = 0.7
    assert [*map(str, find_faults(well))] == ["frozen: RDEP"]
    assert lost(well) == {"RDEP": 300}


def test_a_blocky_log_and_a_steady_caliper_are_not_frozen(well):
    well.curves["GR"] = well.curves["GR"].to_numpy()[:20].repeat(50)
    well.curves["CALI"] = well.survey["CALI"] = 8.5
    assert lost(well) == {}


@pytest.mark.parametrize("caliper", [8.7, np.nan])
def test_only_gamma_ray_is_used_in_casing(well, caliper):
    well.curves.loc[MIDDLE, "DT"] = np.random.default_rng(0).normal(57, 0.5, 300)
    well.survey.loc[MIDDLE, "CALI"] = caliper
    expected = dict.fromkeys(["RHOB", "NPHI", "DT", "RDEP", "CALI"], 300)
    assert lost(well) == pytest.approx(expected, abs=5)


def test_a_tight_carbonate_is_not_casing(well):
    well.curves.loc[MIDDLE, "DT"] = np.random.default_rng(0).normal(57, 0.5, 300)
    assert lost(well) == {}


@pytest.mark.parametrize(
    ("caliper", "correction", "curves"),
    [
        (12, 0.15, ["RHOB", "NPHI"]),
        (16, np.nan, ["RHOB", "NPHI"]),
        (9, -0.3, ["RHOB"]),
        (12, 0.02, []),
    ],
)
def test_a_pad_is_left_out_where_it_lost_the_wall(well, caliper, correction, curves):
    well.survey.loc[MIDDLE, "CALI"] += caliper - 8.8
    well.survey.loc[MIDDLE, "DRHO"] = correction
    assert lost(well) == dict.fromkeys(curves, 300)
