"""A 2D survey from end to end, on lines through a synthetic cube whose horizons are known."""

import shutil

import numpy as np
import pandas as pd
import pytest
import segyio

from common.runs.folder import open_run
from seisfacies import api
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations
from seisfacies.settings import Inputs, LabelOptions

NAMES = ["Seabed", "Chalk", "Slump", "Basement"]
PICKED = {"st85_001_mig": "ST85-1", "st85_002_mig": "ST85-2", "st85_011A_mig": "ST85-11A"}
TIE = "Tie line 3"
# By the names in the results. ST85-11 has no picks, and is named as the picked lines are.
FILES = {name: file for file, name in PICKED.items()} | {"ST85-11": "st85_011_mig", TIE: TIE}
COLUMNS = ["line", "cdp", "x", "y", "z", "confidence", "predicted", "picked"]


def write_picks(path, lines, cuts, names):
    rows = [
        f"{horizon},{name},{cdp},{z:.2f}"
        for file, name in names.items()
        for horizon, times in zip(NAMES, lines[1][file], strict=True)
        for cdp, z in zip(cuts[file].cdps, times, strict=True)
    ]
    path.write_text("\n".join(["Horizon,Line,CDP,TWT", *rows]))
    return path


def read(result, name="Chalk"):
    path = result / "horizons" / f"{name}.xyz"
    points = pd.read_csv(path, sep=r"\s+", comment="#", names=COLUMNS)
    return points.assign(line=points.line.map(FILES)).set_index(["line", "cdp"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lines_run")


@pytest.fixture(scope="module")
def result(cli, lines, cuts, folder):
    picks = write_picks(folder / "picks.csv", lines, cuts, PICKED)
    cli(
        "fit",
        "--data.seismic",
        lines[0],
        "--data.labels",
        picks,
        "--out",
        folder / "run",
        steps=200,
    )
    return api.predict(folder / "run", lines[0], out=folder / "result")


def test_horizons_pass_through_the_picks_and_are_found_on_the_other_lines(result, lines, cuts):
    for k, name in enumerate(NAMES):
        points = read(result, name)
        for file, cut in cuts.items():
            errors = np.abs(points.z[file].reindex(cut.cdps) - lines[1][file][k])
            assert errors.max() < 0.01 if file in PICKED else errors.median() < 4
            assert set(points.picked[file]) == {file in PICKED}


def test_results_name_the_lines_as_the_picks_do(result):
    misties = pd.read_csv(result / "misties.csv")
    assert {*misties.line, *misties.other_line} == {*FILES}
    for path in (result / "horizons" / "Chalk.charisma", *(result / "thickness").iterdir()):
        assert {*pd.read_csv(path, sep=r"\s+", comment="#", header=None)[0]} == {*FILES}


@pytest.mark.parametrize("names", [[TIE, "st85_001_mig"], [TIE, *PICKED]])
def test_reversed_lines_get_the_same_horizons(result, folder, lines, tmp_path, names):
    shutil.copytree(lines[0], tmp_path / "lines")
    for name in names:
        with segyio.open(tmp_path / "lines" / f"{name}.sgy", "r+", ignore_geometry=True) as file:
            file.trace = -file.trace.raw[:]
    turned = read(api.predict(folder / "run", tmp_path / "lines", out=tmp_path / "out"))
    assert np.allclose(turned.z, read(result).z, atol=0.1)


def test_facies_come_back_on_each_line_s_own_samples(result, lines, cuts):
    for file in cuts:
        with segyio.open(lines[0] / f"{file}.sgy", ignore_geometry=True) as source:
            times = source.samples
        with segyio.open(result / f"{file}_facies.sgy", ignore_geometry=True) as facies:
            assert np.array_equal(facies.samples, times)
            true = (times >= lines[1][file][..., None]).sum(axis=0)
            assert np.mean(facies.trace.raw[:] == true) > 0.9


def test_a_pick_crosses_to_another_line_on_its_own_reflector(result):
    misties = pd.read_csv(result / "misties.csv")
    shifted = misties[(misties.line == TIE) & (misties.picked_on == "other line")]
    assert len(shifted) == 3 * len(NAMES)
    assert np.allclose(shifted[["mistie", "seismic_shift"]], -8, atol=1.5)
    assert misties[misties.picked_on == "both"].mistie.abs().max() < 0.2
    assert (result / "base_map.png").stat().st_size > 10_000


@pytest.mark.parametrize("labels", ["horizons/Chalk.xyz", "horizons/Chalk.charisma"])
def test_returned_horizons_read_back(result, lines, cuts, labels):
    for each in open_interpretations(lines[0], result / labels, ReadOptions()):
        returned = read(result).z[each.survey.name].reindex(cuts[each.survey.name].cdps)
        assert np.allclose(4 * each.horizons["Chalk"].positions[0], returned, 0, 0.01, True)


def test_returned_facies_read_back_and_are_not_blind(result, folder, lines):
    scores = api.test(folder / "run", data=Inputs(seismic=lines[0], labels=result))["test"]
    assert scores["pa"] > 0.98
    assert "NOT BLIND" in scores["method"]


def test_unpicked_lines_are_scored_blind(result, folder, lines, cuts, tmp_path):
    truth = write_picks(tmp_path / "truth.csv", lines, cuts, {TIE: "tie-line-3"})
    scores = api.test(folder / "run", data=Inputs(labels=truth))["test"]
    assert "NOT BLIND" not in scores["method"]
    assert np.mean([row["mean"] - row["gridding_mean"] for row in scores["per_horizon"]]) < 0


def test_a_line_alone_gets_the_facies_that_it_has_among_the_others(result, folder, lines, tmp_path):
    alone = api.predict(folder / "run", lines[0] / "st85_002_mig.sgy", out=tmp_path / "alone")
    assert (alone / "facies.sgy").read_bytes() == (result / "st85_002_mig_facies.sgy").read_bytes()


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_edit_corrects_one_place_and_keeps_the_rest(
    cli, result, folder, lines, tmp_path, is_whole
):
    points, edits = read(result), tmp_path / "edits"
    shutil.copytree(result / "horizons", edits) if is_whole else edits.mkdir()
    moved = [(TIE, cdp) for cdp in range(130, 134)]
    points.loc[moved, "z"] += 12
    (points if is_whole else points.loc[moved, ["z"]]).to_csv(edits / "Chalk.xyz")
    data = "--data.seismic", lines[0], "--data.labels", edits
    cli("fit", *data, "--from_run", folder / "run", "--out", tmp_path / "run")
    run = open_run(tmp_path / "run", "seisfacies")
    assert "4 corrected traces" in run.metrics["validation"]["method"]
    after = read(api.predict(tmp_path / "run", lines[0], out=tmp_path / "after"))
    assert np.allclose(after.z[moved], points.z[moved], atol=0.01)
    assert np.allclose(after.z.drop(TIE), points.z.drop(TIE), atol=1)
    assert after.picked.sum() == points.picked.sum() + 4


def test_a_newly_picked_line_is_learned_with_the_runs_own(
    cli, result, folder, lines, cuts, tmp_path, capsys
):
    picks = write_picks(tmp_path / "picks.csv", lines, cuts, {TIE: TIE})
    data = "--data.seismic", lines[0], "--data.labels", picks
    cli("fit", *data, "--from_run", folder / "run", "--out", tmp_path / "run")
    assert "4 labelled lines" in capsys.readouterr().out
    after = read(api.predict(tmp_path / "run", lines[0], out=tmp_path / "after"))
    assert after.picked.sum() == read(result).picked.sum() + len(cuts[TIE].cdps)


def test_inspect_lists_the_lines_and_the_misties_of_their_picks(lines, cuts, tmp_path):
    picks = write_picks(tmp_path / "picks.csv", lines, cuts, PICKED | {TIE: TIE})
    table = pd.read_csv(picks)
    table.loc[(table.Line == "ST85-11A") & (table.Horizon == "Chalk"), "TWT"] += 20
    table.to_csv(picks, index=False)
    text = api.inspect(lines[0], data=LabelOptions(labels=picks), figure=tmp_path / "map.png")
    assert "st85_002_mig: CDPs 2001 to 2060, shotpoints 5001 to 5030, 0 to 382 ms every 2" in text
    assert "st85_001_mig and st85_011A_mig by 20 ms" in text
