"""Horizons from end to end, on a synthetic survey whose horizons are known exactly."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import segyio
from PIL import Image

from common.runs.folder import open_run
from seisfacies import api
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.io.options import ReadOptions
from seisfacies.settings import Inputs

NAMES = ["Base Tertiary", "Chalk", "Slump", "Basement"]
INLINES, CROSSLINES = [4, 20, 36], [6, 32, 58]


def write_picks(folder, maps, names=NAMES):
    folder.mkdir(exist_ok=True)
    for name, positions in zip(names, maps, strict=True):
        rows = [f"{100 + i} {300 + j} {4 * positions[i, j]}" for i, j in np.argwhere(positions > 0)]
        text = "\n".join(["Inline Crossline Z", *rows]).replace("inf", "absent")
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return folder


def read(result, names=NAMES, column=2, folder="horizons"):
    """Maps of a column of the XYZ files."""
    maps = np.full((len(names), 40, 64), np.nan)
    for values, name in zip(maps, names, strict=True):
        table = np.loadtxt(result / folder / f"{name.replace(' ', '_')}.xyz", ndmin=2)
        crosslines, inlines = ((table[:, :2] - [500_000, 6_000_000]) / 25).round().astype(int).T
        values[inlines, crosslines] = table[:, column]
    return maps


def edited(survey, path, change):
    with segyio.open(shutil.copy(survey, path), "r+") as file:
        file.trace = np.ascontiguousarray(change(segyio.tools.cube(file))).reshape(-1, 96)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("horizons")


@pytest.fixture(scope="module")
def true(folder):
    return write_synthetic_survey(folder, shape=(40, 64, 96), unconformities=True)


@pytest.fixture(scope="module")
def picks(true):
    is_picked = np.zeros((40, 64), bool)
    is_picked[INLINES] = is_picked[:, CROSSLINES] = True
    return np.where(is_picked, np.nan_to_num(true, nan=np.inf), np.nan)


@pytest.fixture(scope="module")
def run(cli, folder, picks):
    data = "--data.seismic", folder / "survey.sgy", "--data.labels"
    cli("fit", *data, write_picks(folder / "picks", picks), "--out", folder / "run", steps=200)
    return folder / "run"


@pytest.fixture(scope="module")
def result(run, folder):
    return api.predict(run, folder / "survey.sgy", out=folder / "result")


def test_picks_come_back_unmoved_and_marked(result, picks):
    is_picked = np.isfinite(picks)
    np.testing.assert_allclose(read(result)[is_picked], 4 * picks[is_picked], atol=0.01)
    assert (read(result, column=3)[is_picked] == 1).all()
    np.testing.assert_array_equal(read(result, column=5) == 1, is_picked)
    assert np.isnan(read(result)[np.isinf(picks)]).all()


def test_horizons_are_near_the_truth_and_end_where_it_does(result, true):
    found = read(result) / 4
    assert np.nanmean(np.abs(found - true)) < 1
    assert (np.mean(np.isnan(found) == np.isnan(true), axis=(1, 2)) > 0.85).all()


def test_the_facies_and_the_thickness_agree_with_the_horizons(result):
    found, facies = read(result), segyio.tools.cube(result / "facies.sgy")
    assert (np.diff(facies) >= 0).all()
    for unit, z in enumerate(found, 1):
        has_point = np.isfinite(z)
        np.testing.assert_array_equal((facies < unit).sum(2)[has_point], np.ceil(z / 4)[has_point])
    (thickness,) = read(result, ["Chalk to Slump"], folder="thickness")
    assert np.nanmax(np.abs(thickness - (found[2] - found[1]))) < 0.02


def test_a_part_equals_the_whole(run, result, folder, tmp_path):
    part = ReadOptions(inlines=(110, 125), crosslines=(305, 315))
    api.predict(run, folder / "survey.sgy", out=tmp_path, data=part)
    facies, whole = (segyio.tools.cube(each / "facies.sgy") for each in (tmp_path, result))
    np.testing.assert_array_equal(facies, whole[10:26, 5:16])
    assert np.nanmax(np.abs(read(tmp_path) - read(result))) < 0.01


@pytest.mark.parametrize(("first", "stop"), [(30, 96), (0, 48), (0, 192)])
def test_a_shorter_or_a_longer_export_gets_the_same_answer(
    run, result, folder, tmp_path, first, stop
):
    with segyio.open(folder / "survey.sgy") as whole:
        spec, traces = segyio.tools.metadata(whole), np.tile(whole.trace.raw[:], 2)
        spec.samples = 4 * np.arange(first, stop)
        with segyio.create(tmp_path / "other.sgy", spec) as file:
            file.header, file.trace = whole.header, traces[:, first:stop].copy()
            file.header = {segyio.su.ns: stop - first, segyio.su.delrt: 4 * first}
    api.predict(run, tmp_path / "other.sgy", out=tmp_path / "out")
    facies, whole = (segyio.tools.cube(each / "facies.sgy") for each in (tmp_path / "out", result))
    assert np.mean(facies != whole[..., first:stop]) < 0.03


def test_a_mute_gets_no_facies_and_no_points(run, folder, tmp_path):
    is_muted = np.arange(96) < np.where(np.arange(64) < 30, 34, 0)[:, None]
    survey = edited(folder / "survey.sgy", tmp_path / "muted.sgy", lambda cube: cube * ~is_muted)
    result = api.predict(run, survey, out=tmp_path / "out")
    assert ((segyio.tools.cube(result / "facies.sgy") == 255) == is_muted).all()
    assert np.nanmin(read(result)[..., :30]) > 4 * 34
    assert np.nanmax(read(result, column=5)) == 1


def test_picks_are_not_applied_to_another_survey_on_the_same_grid(run, folder, tmp_path):
    other = edited(folder / "survey.sgy", tmp_path / "other.sgy", lambda cube: cube[:, ::-1])
    result = api.predict(run, other, out=tmp_path / "out")
    assert np.nanmax(read(result, NAMES[:1], column=5)) == 0


def test_a_single_line_gets_horizons_through_its_picks(run, folder, picks, tmp_path):
    stored, size = (folder / "survey.sgy").read_bytes(), 64 * (240 + 4 * 96)
    (tmp_path / "line.sgy").write_bytes(stored[:3600] + stored[3600 + 10 * size :][:size])
    found = read(api.predict(run, tmp_path / "line.sgy", out=tmp_path / "out"))[0, 10]
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found[CROSSLINES], 4 * picks[0, 10, CROSSLINES], atol=0.01)


def test_the_error_is_that_of_the_written_horizons_at_blind_picks(run, result, true, tmp_path):
    blind = np.where(np.arange(40)[:, None] == 12, true, np.nan)
    scores = api.test(run, data=Inputs(labels=write_picks(tmp_path / "picks", blind)))["test"]
    row = scores["per_horizon"][0]
    errors = np.delete(np.abs(read(result) - 4 * true)[0, 12], CROSSLINES)
    assert (row["horizon"], row["unit"], row["picks"]) == (NAMES[0], "ms", 61)
    assert (row["mean"], row["p90"]) == pytest.approx(
        (errors.mean(), np.percentile(errors, 90)), abs=0.01
    )
    assert row["mean"] < row["gridding_mean"]
    assert "NOT BLIND" not in scores["method"]


@pytest.mark.parametrize("output", ["horizons", "facies.sgy", "horizons/Basement.charisma"])
def test_a_runs_own_output_is_not_blind(run, result, output, tmp_path):
    labels = result / output
    labels = shutil.copy(labels, tmp_path) if labels.is_file() else labels
    assert "NOT BLIND" in api.test(run, data=Inputs(labels=labels))["test"]["method"]


def test_the_next_lines_avoid_those_picked(result):
    table = (result / "report.html").read_text("utf-8").rsplit("<table", 1)[1]
    lines = np.array(re.findall(r">(\d+)<", table), int)
    picked = np.r_[np.add(INLINES, 100), np.add(CROSSLINES, 300)]
    assert np.abs(np.subtract.outer(lines, picked)).min() > 2


def test_a_correction_is_reported_and_the_other_picks_are_kept(cli, run, folder, picks, tmp_path):
    correction = np.full((1, 40, 64), np.nan)
    correction[0, 20, 10:25] = picks[3, 20, 10:25] + 5
    labels = write_picks(tmp_path / "picks", correction, NAMES[3:])
    data = "--data.seismic", folder / "survey.sgy", "--data.labels", labels
    cli("fit", *data, "--from_run", run, "--out", tmp_path / "run")
    result = api.predict(tmp_path / "run", folder / "survey.sgy", out=tmp_path / "result")
    expected = np.fmax(correction[0], picks[3])
    is_picked = np.isfinite(expected)
    np.testing.assert_allclose(read(result)[3][is_picked], 4 * expected[is_picked], atol=0.01)
    saved = open_run(tmp_path / "run", "seisfacies")
    assert [row["picks moved"] for row in saved.preprocessing["changes"]] == [0, 0, 0, 15]
    (row,) = saved.metrics["validation"]["per_horizon"]  # The parent has seen the other picks.
    assert (row["horizon"], row["picks"], row["mean"]) == (
        NAMES[3],
        15,
        pytest.approx(20, abs=0.01),
    )
    assert "picks moved" in (result / "report.html").read_text("utf-8")


def test_new_picks_alone_are_learned_with_the_runs_own(cli, run, folder, true, picks, tmp_path):
    new = np.full_like(true, np.nan)
    new[3, [12, 28]] = true[3, [12, 28]]
    every = write_picks(tmp_path / "every", np.fmax(picks, new))
    for labels in write_picks(tmp_path / "new", new[3:], NAMES[3:]), every:
        data = "--data.seismic", folder / "survey.sgy", "--data.labels", labels
        cli("fit", *data, "--from_run", run, "--out", labels / "run")
    alone, together = (
        open_run(tmp_path / n / "run", "seisfacies").weights() for n in ("new", "every")
    )
    assert alone["label_hashes"].equal(together["label_hashes"])
    np.testing.assert_allclose(alone["picks.0.z"], together["picks.0.z"], atol=0.01)


def test_a_stroke_of_paint_moves_a_horizon_out_of_its_way(cli, run, result, folder, true, tmp_path):
    mask, depth = np.full((96, 64), 255, np.uint8), int(true[3, 12, 20]) + 6
    mask[depth - 2 : depth, 15:25] = 3  # The unit above the basement.
    (tmp_path / "paint").mkdir()
    Image.fromarray(mask).save(tmp_path / "paint" / "inline_112_mask.png")
    data = "--data.seismic", folder / "survey.sgy", "--data.labels", tmp_path / "paint"
    cli("fit", *data, "--from_run", run, "--out", tmp_path / "run")
    painted = api.predict(tmp_path / "run", folder / "survey.sgy", out=tmp_path / "result")
    assert (segyio.tools.cube(painted / "facies.sgy")[12][mask.T == 3] == 3).all()
    moved = read(painted) - read(result)
    assert moved[3, [11, 13], 17:23].mean() > 10
    assert np.nanmax(np.abs(moved[0])) < 0.01


def test_a_body_comes_back_with_its_top_base_and_volume(cli, folder, true, picks, tmp_path):
    top, depth = true[3] + 8, 8 - (np.arange(64) - 30) ** 2 / 18
    lens = np.where(np.isfinite(picks[3]) & (depth >= 0), [top, top + depth], np.nan)
    names = ["Basement", "Channel top", "Channel base"]
    labels = write_picks(tmp_path / "picks", [picks[3], *lens], names)
    data = "--data.seismic", folder / "survey.sgy", "--data.labels", labels
    cli("fit", *data, "--out", tmp_path / "run")
    result = api.predict(tmp_path / "run", folder / "survey.sgy", out=tmp_path / "result")
    is_picked = np.isfinite(lens)
    np.testing.assert_allclose(read(result, names[1:])[is_picked], 4 * lens[is_picked], atol=0.01)
    assert np.isnan(read(result, names[1:])[:, INLINES][..., depth < 0]).all()
    facies = segyio.tools.cube(result / "facies.sgy")
    samples = np.sum(facies == facies[20, 30, int(top[20, 30]) + 4])
    assert pd.read_csv(result / "bodies.csv")["volume (area × ms)"].item() == samples * 25 * 25 * 4
