import lasio
import pandas as pd
import pytest

from common.errors import InputError
from lithogiat import api
from lithogiat.settings import Inputs


def scores_of(run, wells):
    return api.test(run, data=Inputs(wells=wells))["test"]


def test_unanswered_depths_and_new_classes_count_as_wrong(sand_and_shale, logs):
    well = logs("D", ["sand", "shale", "salt"], 300)
    scores = scores_of(sand_and_shale, well)
    right = api.lithology(sand_and_shale, well)["lithology"] == well["rock"]
    assert scores["accuracy"] == pytest.approx(right.mean())
    assert scores["unanswered"] == scores["majority_rate"] == pytest.approx(1 / 3)
    assert scores["classes"] == ["sand", "shale", "salt"]


def test_wells_that_were_trained_on_never_pass_for_blind(sand_and_shale, logs):
    mixed = scores_of(sand_and_shale, logs("AD"))
    assert [row["well"] for row in mixed["per_well"]] == ["D"]
    assert mixed["method"].endswith("left out as trained on: A")
    assert "NOT BLIND" in scores_of(sand_and_shale, logs("A"))["method"]


def test_names_are_matched_to_a_runs_codes_by_its_legend(run, logs):
    well = logs("D").replace({"sand": "SANDSTONE"}).rename(columns={"rock": "LITH"})
    rows = scores_of(run, well)["per_class"]
    assert [row["class"] for row in rows] == ["1 Sandstone", "3 Shale"]


def test_labels_of_another_scheme_are_refused(sand_and_shale, logs):
    with pytest.raises(InputError, match=r"classes \(7\) are not the run's \(sand, shale\)"):
        scores_of(sand_and_shale, logs("D").assign(rock=7))


def test_scores_are_broken_down_by_bed_flag_and_thickness(sand_and_shale, logs):
    scores = scores_of(sand_and_shale, logs("D", ["sand", "shale", "salt"], 300))
    assert [row["bed_thickness"] for row in scores["per_bed_thickness"]] == ["2 to 10 m"]
    assert [(row["flag"], row["samples"]) for row in scores["per_flag"]] == [(0, 200), (2, 100)]
    sand, *_ = scores["per_class_thickness"]
    assert (sand["labelled_m"], sand["predicted_m"]) == pytest.approx((15, 15), abs=1)
    assert scores["unfound"] == ["salt"]


def test_test_wells_with_another_legend_score_the_same_in_fit(train, synthetic, tmp_path):
    for path in (synthetic / "test").iterdir():
        text = path.read_text(encoding="utf-8")
        swapped = text.replace("Sandstone", "?").replace("Shale", "Sandstone").replace("?", "Shale")
        las = lasio.read(swapped)
        las["LITH"] = pd.Series(las["LITH"]).replace({1: 3, 3: 1}).to_numpy()
        las.write(str(tmp_path / path.name), fmt="%.6f")
    own, other = (
        train(synthetic / "train", steps=30, test_wells=wells, label="LITH").metrics["test"]
        for wells in (synthetic / "test", tmp_path)
    )
    assert other["accuracy"] == pytest.approx(own["accuracy"], abs=0.002)
    assert own["accuracy"] > own["majority_rate"]
