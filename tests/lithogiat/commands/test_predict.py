import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from common.settings import Hardware
from lithogiat import api
from lithogiat.reports import pages as report
from lithogiat.settings import Inputs


def test_rock_that_only_one_curve_gives_away_is_flagged(sand_and_shale, logs):
    anhydrite = logs("D", ["sand"]).assign(RHOB=lambda table: table["RHOB"] + 0.68)
    table = api.lithology(sand_and_shale, anhydrite)
    assert (table["flag"] > 0).all()
    assert table["confidence"].max() < 0.5


def test_depths_with_sp_alone_are_flagged(train, logs):
    def with_sp(table):
        return table.assign(SP=table["GR"] - 60)

    well = with_sp(logs("D"))
    well.loc[100:, ["GR", "RHOB", "NPHI", "DT"]] = np.nan
    flags = api.lithology(train(with_sp(logs())), well)["flag"]
    assert (flags[:100] == 0).mean() > 0.9
    assert (flags[100:] == 1).all()


def test_beds_cover_a_well_whose_step_changes(sand_and_shale, logs, tmp_path):
    well = logs("D")
    api.predict(sand_and_shale, pd.concat([well[:140], well[140::3]]), out=tmp_path)
    beds = pd.read_csv(tmp_path / "intervals.csv")
    assert beds["top"][1:].tolist() == beds["base"][:-1].tolist()


def test_the_report_does_not_ask_for_the_core_that_was_trained_on(sand_and_shale, logs, tmp_path):
    for name in "AD":
        salt = logs(name, ["salt"]).query("`depth (m)` < 1012")
        api.predict(sand_and_shale, salt, out=tmp_path / name)
    pages = [(tmp_path / name / "report.html").read_text("utf-8") for name in "AD"]
    assert ["Worth describing next" in page for page in pages] == [False, True]


def test_the_report_counts_metres_of_logs_whose_step_says_feet(sand_and_shale, logs, tmp_path):
    well = logs("D", ["sand"]).rename(columns={"depth (m)": "depth"})
    api.predict(sand_and_shale, well.assign(depth=well["depth"] / 0.3048), out=tmp_path)
    sand = pd.read_csv(tmp_path / "zones.csv")["thickness"][0]
    assert f">{sand * 0.3048:.1f}<" in (tmp_path / "report.html").read_text("utf-8")


def test_two_wells_of_one_name_are_not_merged(sand_and_shale, logs, tmp_path):
    logs("D", ["sand"]).to_csv(tmp_path / "one.csv", index=False)
    logs("E", ["shale"]).assign(well="D").to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match="both name D, but their logs disagree"):
        api.lithology(sand_and_shale, tmp_path)


def test_a_run_inside_the_wells_folder_is_not_read_as_logs(sand_and_shale, logs, tmp_path):
    logs("D").to_csv(tmp_path / "D.csv", index=False)
    assert len(api.lithology(shutil.copytree(sand_and_shale, tmp_path / "run"), tmp_path)) == 200


def test_a_report_of_many_wells_plots_the_least_sure(sand_and_shale, logs, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_PLOTS", 1)
    wells = pd.concat([logs("DE"), logs("F", ["salt"]).assign(well="<b>$F^^$")])
    api.predict(sand_and_shale, wells, out=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<figcaption>&lt;b&gt;$F^^$.") == 1
    assert "<figcaption>D." not in page
    assert "<td>D</td>" in page
    assert "<p>D, E: NPHI has no unit" in page


def test_one_well_is_singular_and_unlabelled_ones_are_named(sand_and_shale, logs, tmp_path, caplog):
    caplog.set_level("INFO", "lithogiat")
    api.predict(sand_and_shale, logs("D"), out=tmp_path)
    api.test(sand_and_shale, data=Inputs(wells=pd.concat([logs("D"), logs("E").assign(rock=None)])))
    assert "Predicted 1 well." in caplog.text
    assert "Not scored, for lack of labels: E." in caplog.text


def test_a_named_precision_is_used(run, synthetic, tmp_path):
    def confidence(precision):
        hardware = Hardware(precision=precision)
        out = api.predict(run, synthetic / "test", out=tmp_path / precision, trainer=hardware)
        return pd.read_csv(out / "predictions.csv")["confidence"]

    exact, mixed = confidence("32-true"), confidence("bf16-mixed")
    assert confidence("auto").equals(exact)
    assert 0 < (mixed - exact).abs().mean() < 0.01


def test_two_processes_share_the_wells_and_agree_with_one(run, synthetic, tmp_path):
    script = (
        "import os, lithogiat.__main__ as m, lithogiat.inference.predictor as p\n"
        "predict = p.Predictor.predict\n"
        "p.Predictor.predict = lambda *a: os.write(1, b'by %d ' % os.getpid()) and predict(*a)\n"
        "m.main()"
    )
    (tmp_path / "job.py").write_text(script)
    words = "predict", run.folder, synthetic / "train", "--out", tmp_path / "two"
    job = sys.executable, tmp_path / "job.py", *words, "--trainer.devices=2"
    printed = subprocess.check_output([*job, "--trainer.accelerator=cpu"], text=True, timeout=300)
    workers = re.findall(r"by (\d+)", printed)
    assert (len(workers), len(set(workers))) == (3, 2)
    api.predict(run, synthetic / "train", out=tmp_path / "one")
    one, two = (pd.read_csv(tmp_path / out / "predictions.csv") for out in ("one", "two"))
    pd.testing.assert_frame_equal(one, two, atol=1e-3)


def test_test_names_core_that_is_off_depth_and_scores_it_as_given(sand_and_shale, logs, caplog):
    well = logs("D", samples=600)
    well["rock"] = well["rock"].shift(8)
    scores = api.test(sand_and_shale, data=Inputs(wells=well))["test"]
    assert "would fit the logs if moved: D at 1001.2 to 1089.8 m by -1.2 m" in caplog.text
    assert scores["accuracy"] < 0.85
