import numpy as np
import pandas as pd
import pytest

from common.wells.options import ReadOptions
from lithogiat import api
from lithogiat.io.writing import Flag

CURVES = ["GR", "RHOB", "NPHI", "DT"]
UNLABELLED = {
    "halite": [10, 2.03, 0.0, 67],
    "anhydrite": [15, 2.96, 0.0, 51],
    "coal": [40, 1.4, 0.55, 130],
}


def verdicts(answers):
    return set(zip(answers["flag"], answers["reason"], strict=True))


@pytest.mark.parametrize("name", UNLABELLED)
def test_an_unlabelled_mineral_gets_no_class_and_is_named(sand_and_shale, logs, name):
    well = logs("D")
    well.loc[60:79, CURVES] = UNLABELLED[name]
    answers = api.lithology(sand_and_shale, well)
    assert verdicts(answers.loc[60:79]) == {(Flag.FAR_OUTSIDE, f"unlabelled, like {name}")}


def test_a_labelled_mineral_is_a_class_like_any_other(train, logs):
    run = train(logs("ABC", ["sand", "shale", "salt"]).replace({"salt": "evaporite"}), steps=60)
    assert (api.lithology(run, logs("D", ["salt"]))["lithology"] == "evaporite").mean() > 0.95


def test_one_wild_curve_is_named_and_leaves_the_class(sand_and_shale, logs):
    well = logs("D")
    well.loc[50:54, "DT"] += 60
    answers = api.lithology(sand_and_shale, well).loc[50:54]
    assert verdicts(answers) == {(Flag.UNLIKE, "DT is unlike the labelled rock")}


def test_a_frozen_curve_is_flagged_and_has_no_say(sand_and_shale, logs):
    frozen, missing = logs("D"), logs("D")
    frozen.loc[40:139, "GR"], missing.loc[40:139, "GR"] = 40, np.nan
    answers, expected = (api.lithology(sand_and_shale, well) for well in (frozen, missing))
    assert verdicts(answers.loc[40:139]) == {(Flag.BAD_CURVE, "frozen: GR")}
    assert answers["p_sand"].equals(expected["p_sand"])


def test_an_overburden_that_reads_like_the_core_is_flagged(sand_and_shale, logs):
    well = logs("D")
    well["depth (m)"] -= 500
    answers = api.lithology(sand_and_shale, well)
    assert verdicts(answers) == {(Flag.UNLIKE, "outside the labelled depths")}
    assert answers["confidence"].max() < 0.5


def test_with_tops_the_zone_decides_and_not_the_depth(train, logs, tmp_path):
    tops = tmp_path / "tops.csv"
    rows = "".join(f"{well},1000,Brent\n" for well in "ABC")
    tops.write_text(f"well,top (m),formation\n{rows}D,500,Draupne\nD,515,BRENT\n")
    run, well = train(logs(), steps=60, tops=tops), logs("D")
    well["depth (m)"] -= 500
    answers = api.lithology(run, well, data=ReadOptions(tops=tops))
    assert verdicts(answers[:100]) == {(Flag.UNLIKE, "in a zone that has no labels")}
    assert verdicts(answers[100:]) == {(Flag.FINE, "")}
    assert (api.lithology(run, logs("E"))["lithology"] == logs("E")["rock"]).mean() > 0.95


def test_rock_that_several_curves_set_apart_gets_no_class(sand_and_shale, logs):
    assert (api.lithology(sand_and_shale, logs("D", ["lime", "sand"]))["flag"] == 2).mean() > 0.4


def test_a_zone_that_was_labelled_in_fine_tuning_is_not_new(train, logs):
    curves = [*CURVES, "zone"]
    parent = train(logs().assign(zone="Brent"), curves=curves)
    run = train(logs("DEF").assign(zone="Cook"), steps=30, from_run=parent)
    for zone, is_new in ("Cook", False), ("Dunlin", True):
        reasons = api.lithology(run, logs("G").assign(zone=zone))["reason"]
        assert (reasons == "in a zone that has no labels").any() == is_new


@pytest.mark.parametrize(("name", "flag"), [("Kalk", Flag.FINE), (None, Flag.UNLIKE)])
def test_rock_like_limestone_is_flagged_where_none_was_labelled(train, logs, name, flag):
    wells, well = logs("ABC", ["sand", "shale", "lime"]), logs("D", ["lime"])
    # A cemented sand, which is too near to the limestone for its distance to tell.
    wells.loc[wells["rock"] == "sand", CURVES] += [-10, 0.2, -0.17, -18]
    run = train(wells.replace({"lime": name}), steps=30)
    answers = api.lithology(run, well)
    assert answers["flag"].mode()[0] == flag
    assert (answers["reason"].mode()[0] == "unlabelled, like limestone") == (name is None)


def test_an_overburden_as_deep_as_another_wells_core_is_flagged(train, logs):
    def field(name, cover):
        """Shale, then a reservoir of sand with the same shale, which alone is cored."""
        shale = logs(name, ["shale"], cover).assign(rock=None)
        well = pd.concat([shale, logs(name, samples=400)], ignore_index=True)
        return well.assign(**{"depth (m)": 1000 + 0.15 * well.index})

    run = train(pd.concat(map(field, "ABC", [800, 1200, 1600])), steps=40)
    answers = api.lithology(run, field("D", 1600))
    assert verdicts(answers[800:1300]) == {(Flag.UNLIKE, "like the unlabelled parts of the wells")}
    assert (answers["flag"][1600:] == Flag.FINE).mean() > 0.95
