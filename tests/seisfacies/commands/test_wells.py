import json

import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks.synthetic_field import TOPS, WELLS, write_synthetic_field
from common.errors import InputError
from common.runs.folder import open_run
from common.settings import Hardware, TrainerSettings
from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from seisfacies import api, well_scores
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.lines import labelled_traces
from seisfacies.data.sets import unpack
from seisfacies.inference.predictor import Predictor
from seisfacies.io.reading import open_seismic
from seisfacies.settings import DataSettings, LabelOptions
from seisfacies.trained import FaciesModel
from seisfacies.viewer.workspace import Setup, Workspace

TABLES = ("well_heads", "time_depth", "deviation")


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    folder = tmp_path_factory.mktemp("field")
    return folder, write_synthetic_field(folder, shape=(40, 64, 64))


def tables(folder):
    return {name: folder / f"{name}.csv" for name in TABLES} | {"labels": folder / "tops.csv"}


def flags(files):
    return [word for name, path in files.items() for word in (f"--data.{name}", path)]


@pytest.fixture(scope="module")
def run(cli, field):
    folder, _ = field
    given = flags(tables(folder) | {"seismic": folder / "survey.sgy", "well_folds": 2})
    cli("fit", *given, "--data.skip_wells", "[SYN-7]", "--out", folder / "run", steps=120)
    return folder / "run"


def test_deviated_wells_label_the_true_units(field):
    folder, horizons = field
    data = SeismicDataModule(DataSettings(seismic=folder / "survey.sgy", **tables(folder)))
    data.setup()
    true = (np.arange(64) >= horizons[..., None]).sum(axis=0)
    is_allowed = [
        np.take_along_axis(i.allowed(), true[i.line.slices].reshape(-1, 64).T[None], 0)[0][
            :, i.traces
        ]
        for i in data.lines
    ]
    assert labelled_traces(data.lines).sum() > 3 * len(WELLS)
    assert np.hstack(is_allowed).mean() > 0.995
    held, paths = labelled_traces(data.validation), data.lines[0].labels.interpretation.paths
    assert not (held & labelled_traces(data.training)).any()
    assert {held[*cells.T].mean() for cells in paths.traces.values()} == {0, 1}


def test_on_a_2d_line_training_has_labels_between_the_wells(samples):
    folder = samples / "f3_wells"
    given = {name: folder / f"{name}.csv" for name in TABLES[:2]} | {"labels": folder / "tops.csv"}
    data = SeismicDataModule(DataSettings(seismic=folder / "arbitrary_line.sgy", **given))
    data.setup()
    crops = unpack(data.gather(np.random.default_rng(0))[1], len(data.graph.classes))
    assert (crops.sum(dim=1) == 1).float().mean() > 0.2
    _, blind = data._whole(data.validation[0])
    assert (~blind.all(dim=1)).any(dim=1).sum() == 1


def test_each_top_has_its_mistie_and_its_error_when_held_out(run):
    wells = json.loads((run / "metrics.json").read_bytes())["validation"]["wells"]
    rows = pd.DataFrame(wells["tops"])
    assert set(rows["well"]) == set(WELLS) - {"SYN-7"}
    assert rows["mistie"].abs().max() < 0.1
    assert rows["gridding"].abs().mean() > 1
    blind = rows.dropna(subset=["held_out", "held_out_m"])
    assert len(blind) > len(rows) / 2
    assert 0.3 < blind["held_out"].abs().median() < 20
    assert (blind["held_out_m"] / blind["held_out"]).median() == pytest.approx(1, abs=0.15)


def test_predicted_tops_come_back_and_become_lithogiats_zones(cli, field, run, tmp_path):
    folder, _ = field
    further = {name: folder / f"{name}.csv" for name in TABLES}
    cli("predict", run, folder / "survey.sgy", *flags(further), "--out", tmp_path / "result")
    written, given = (pd.read_csv(each / "tops.csv") for each in (tmp_path / "result", folder))
    both = given.merge(written, "left", on=["Well", "Formation"])
    misses = (both["MD (m)_x"] - both["MD (m)_y"]).abs().groupby(both["Well"] == "SYN-7")
    assert misses.median()[False] < 0.1 < misses.median()[True]
    wells = read_wells(folder / "logs", ReadOptions(tops=tmp_path / "result" / "tops.csv")).wells
    first_depths = pd.Series(wells[0].depth).groupby(wells[0].zone).min()[TOPS]
    assert first_depths.tolist() == pytest.approx(given["MD (m)"][:4].tolist(), abs=0.2)


def test_misses_at_held_out_wells_lower_the_confidence_of_every_horizon(field, run):
    data = SeismicDataModule(DataSettings(seismic=field[0] / "survey.sgy", **tables(field[0])))
    data.setup()
    model = FaciesModel.load(open_run(run, "seisfacies"))
    ties = [each for each in well_scores._ties(model, data) if each.top.name == TOPS[0]]
    well_scores._calibrate(model, ties, np.full(len(ties), 40), np.full(len(ties), 0.9))
    assert [*model.reliability] == TOPS
    assert max(model.reliability.values()) == pytest.approx(0.2)


@pytest.mark.parametrize("command", ["predict", "test"])
def test_logs_that_come_later_are_tied_to_the_runs_wells(cli, field, run, tmp_path, command):
    folder, _ = field
    survey = folder / "survey.sgy"
    given = [survey] if command == "predict" else ["--data.labels", folder / "test"]
    cli(command, run, *given, "--data.well_logs", folder / "logs", "--out", tmp_path / "out")
    assert "chance gives" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_the_viewer_shows_a_runs_wells_unasked(field, run, tmp_path):
    setup = Setup(field[0] / "survey.sgy", LabelOptions(), None, TrainerSettings())
    workspace = Workspace(tmp_path, open_seismic(setup.seismic, setup.options), setup, run)
    workspace.open_labels(None)
    assert {well.name for well in workspace.wells.tied.wells} == set(WELLS) - {"SYN-7"}


def test_logs_without_wells_are_refused(field):
    with pytest.raises(InputError, match="well_heads"):
        api.inspect(field[0] / "survey.sgy", data=LabelOptions(well_logs=field[0] / "logs"))


def test_a_lone_well_trains_and_its_score_is_marked(cli, field, tmp_path):
    folder, _ = field
    given = flags(tables(folder) | {"seismic": folder / "survey.sgy", "skip_wells": [*WELLS][1:]})
    cli("fit", *given, "--out", tmp_path / "run")
    scores = json.loads((tmp_path / "run" / "metrics.json").read_bytes())["validation"]
    assert "NOT BLIND" in scores["method"]
    assert not scores["per_horizon"]
    result = api.predict(tmp_path / "run", folder / "survey.sgy", out=tmp_path / "result")
    assert "In training: No labels are left unseen" in (result / "report.html").read_text("utf-8")
    assert {row["held_out"] for row in scores["wells"]["tops"]} == {None}


def test_inspect_shows_where_each_well_and_top_lies(field):
    text = api.inspect(field[0] / "survey.sgy", data=LabelOptions(**tables(field[0])))
    assert "SYN-1: vertical; inline 108, crossline 308" in text
    assert "SYN-6: deviated; inline 120, crossline 3" in text
    assert text.count("ms  Top Shale") == len(WELLS)


def test_f3s_wells_label_their_line_as_they_are(cli, samples, tmp_path):
    folder = samples / "f3_wells"
    given = {name: folder / f"{name}.csv" for name in TABLES[:2]} | {"labels": folder / "tops.csv"}
    seismic = folder / "arbitrary_line.sgy"
    cli("fit", *flags(given | {"seismic": seismic, "well_folds": 0}), "--out", tmp_path / "run")
    cli("predict", tmp_path / "run", seismic, "--out", tmp_path / "result")
    tops = pd.read_csv(tmp_path / "result" / "tops.csv").set_index(["Well", "Formation"])
    assert tops["TWT (ms)"]["F02-1", "Middle North Sea Group"] == pytest.approx(1242.8, abs=8)
    model = FaciesModel.load(open_run(tmp_path / "run", "seisfacies"))
    predictor = Predictor(model, Hardware(), torch.device("cpu"))
    assert len(predictor.blocks(open_seismic(seismic, LabelOptions())[0])) == 1  # So no seam.


def test_a_top_beside_a_pick_gets_its_mistie(cli, field, tmp_path):
    folder, horizons = field
    (tmp_path / "picks").mkdir()
    rows = [f"108 {300 + trace} {4 * horizons[0, 8, trace] + 6}\n" for trace in range(64)]
    (tmp_path / "picks" / "Top Shale.txt").write_text("Inline Crossline Z\n" + "".join(rows))
    pd.read_csv(folder / "tops.csv")[:1].to_csv(tmp_path / "picks" / "tops.csv", index=False)
    given = tables(folder) | {"seismic": folder / "survey.sgy", "labels": tmp_path / "picks"}
    cli("fit", *flags(given), "--out", tmp_path / "run")
    scores = json.loads((tmp_path / "run" / "metrics.json").read_bytes())["validation"]
    [row] = scores["wells"]["tops"]
    assert (row["mistie"], row["mistie_m"]) == pytest.approx((6, 5.6), abs=0.3)
