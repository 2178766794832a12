import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from lithogiat import api
from lithogiat.io.writing import Flag


def test_a_rock_that_was_never_labelled_gets_no_confident_class(sand_and_shale, logs):
    well = logs("D", ["sand", "shale", "salt"], 300)
    answers = api.lithology(sand_and_shale, well)
    salt, others = answers[well["rock"] == "salt"], answers[well["rock"] != "salt"]
    assert (salt["flag"] == Flag.FAR_OUTSIDE).all()
    assert salt["lithology"].isna().all()
    assert (salt["confidence"] == 0).all()
    assert (others["flag"] == Flag.FINE).all()
    assert (others["lithology"] == well["rock"][others.index]).mean() > 0.95


def test_a_depth_just_outside_keeps_its_class_with_low_confidence(sand_and_shale, logs):
    well = logs("D")
    well.loc[50:54, ["GR", "RHOB", "NPHI", "DT"]] = [40, 2.21, 0.18, 82]
    odd = api.lithology(sand_and_shale, well).loc[50:54]
    assert (odd["flag"] == Flag.UNLIKE).all()
    assert odd["lithology"].notna().all()
    assert (odd["confidence"] < 0.5).all()


def test_a_whole_well_of_other_rock_is_not_taken_for_bad_curves(sand_and_shale, logs):
    assert api.lithology(sand_and_shale, logs("D", ["salt"]))["lithology"].isna().all()


def test_one_miscalibrated_curve_is_left_out_and_named(sand_and_shale, logs, caplog):
    well = logs("D")
    answers = api.lithology(sand_and_shale, well.assign(GR=well["GR"] + 500))
    assert "D: GR is far from the training range, and is left out" in caplog.text
    without = api.lithology(sand_and_shale, well.drop(columns="GR"))
    pd.testing.assert_frame_equal(answers.filter(like="p_"), without.filter(like="p_"))
    assert (answers["flag"] == 1).all()


def test_depths_with_no_curve_get_no_prediction(sand_and_shale, logs):
    well = logs("D")
    well.loc[30:39, ["GR", "RHOB", "NPHI", "DT"]] = np.nan
    answers = api.lithology(sand_and_shale, well)
    assert answers.index[answers["lithology"].isna()].tolist() == list(range(30, 40))
    assert (answers["flag"][30:40] == Flag.NO_CURVE).all()


def test_wells_with_none_of_the_curves_are_refused(sand_and_shale, logs):
    with pytest.raises(InputError, match="No well has any of the run's curves: GR, DT"):
        api.lithology(sand_and_shale, logs("D")[["well", "depth (m)"]].assign(PE=3.0))


def test_the_other_wells_do_not_change_an_answer(sand_and_shale, logs):
    together = api.lithology(sand_and_shale, pd.concat([logs("D"), logs("E", ["lime"])]))
    pd.testing.assert_frame_equal(together[:200], api.lithology(sand_and_shale, logs("D")))


def test_a_well_in_feet_upside_down_and_in_other_units_gets_the_same_answer(sand_and_shale, logs):
    well = logs("D")
    columns = {
        "MD (ft)": (well["depth (m)"] / 0.3048).round(3),
        "GRC": well["GR"],
        "DEN (kg/m3)": well["RHOB"] * 1000,
        "CNL (%)": well["NPHI"] * 100,
        "AC (us/m)": well["DT"] / 0.3048,
    }
    rewritten = api.lithology(sand_and_shale, pd.DataFrame(columns)[::-1])[::-1]
    original = api.lithology(sand_and_shale, well)
    assert rewritten["depth"].tolist() == columns["MD (ft)"].tolist()
    assert rewritten["p_sand"].to_numpy() == pytest.approx(original["p_sand"], abs=1e-4)


@pytest.mark.parametrize("rows", [slice(None, None, 3), slice(0, 1)])
def test_a_sparse_log_is_answered_at_its_own_depths(sand_and_shale, logs, rows):
    well = logs("D")[rows]
    answers = api.lithology(sand_and_shale, well)
    assert answers["depth"].tolist() == well["depth (m)"].tolist()
    assert (answers["lithology"] == well["rock"].to_numpy()).mean() > 0.9
