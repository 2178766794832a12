import json
import shutil
import subprocess
import sys

import lasio
import numpy as np
import pandas as pd
import pytest
import torch

from common.settings import TrainerSettings
from common.wells.options import ReadOptions
from lithogiat import api
from lithogiat.__main__ import main
from lithogiat.data.contests import FORCE_LABEL
from lithogiat.inference.inputs import read_for
from lithogiat.settings import DataSettings, ModelSettings
from lithogiat.trained import LithologyModel

FIELD_VIEWS = 3


def command(*words):
    main([str(word) for word in words])


def pictures(folder):
    return (folder / "report.html").read_text(encoding="utf-8").count("<figure")


def test_one_bad_file_is_named_and_the_rest_are_predicted(run, synthetic, tmp_path, capsys):
    wells, out = shutil.copytree(synthetic / "test", tmp_path / "wells"), tmp_path / "out"
    (wells / "broken.las").write_text("not a log", encoding="utf-8")
    with pytest.raises(SystemExit, match="1"):
        command("predict", run.folder, wells, "--out", out)
    assert "broken.las" in capsys.readouterr().err
    names = sorted(path.name for path in wells.glob("SYN*"))
    right = [lasio.read(out / name)["LITH"] == lasio.read(wells / name)["LITH"] for name in names]
    assert np.mean(right) == pytest.approx(run.metrics["test"]["accuracy"])
    assert len(pd.read_csv(out / "predictions.csv")) == 2000
    assert pictures(out) == 2 + FIELD_VIEWS


def test_the_report_says_which_curves_a_well_lacks(sand_and_shale, logs, tmp_path):
    api.predict(sand_and_shale, logs("D").drop(columns=["DT", "NPHI"]), out=tmp_path)
    assert "D lacks DT, NPHI." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_explain_draws_the_filters_and_an_interval(run, synthetic, tmp_path, capsys):
    words = "explain", run.folder, synthetic / "test", "--well", "synthetic 05", "--out", tmp_path
    with pytest.raises(SystemExit):
        command(*words, "--depth", 1)
    assert "--depth must lie within SYNTHETIC-05" in capsys.readouterr().err
    command(*words)
    assert pictures(tmp_path) == 2


def test_more_noise_disturbs_the_attention_more(run, tmp_path):
    command("perturb", run.folder, "--out", tmp_path)
    rows = json.loads((tmp_path / "perturbation.json").read_bytes())["noise"]
    assert 1 > rows[0]["pcc"] > rows[-1]["pcc"] > 0


def test_runs_on_one_split_are_compared(run, train, synthetic, tmp_path):
    wells = {"wells": synthetic / "train", "test_wells": synthetic / "test", "label": "LITH"}
    other = train(**wells, model={"network": "bilstm"})
    table = api.compare([run, other], out=tmp_path)
    assert table["accuracy"].tolist() == [each.metrics["test"]["accuracy"] for each in (run, other)]


def test_onnx_agrees_with_torch_at_any_length(run, synthetic, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    command("export", run.folder, "--out", tmp_path)
    model = LithologyModel.load(run)
    well = read_for(model, synthetic / "test", ReadOptions()).wells[0]
    features = model.preprocessing.features(model.preprocessing.logs(well))[None, :50]
    [logits] = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(
        None, {"features": features}
    )
    expected = model.ensemble(torch.from_numpy(features)).detach().numpy()
    assert logits == pytest.approx(expected, abs=1e-4)


def test_the_demo_can_be_run_twice(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(api, "DEMO_STEPS", 1)
    (tmp_path / "1").mkdir()
    command("demo", "--out", tmp_path)
    assert "synthetic data" in capsys.readouterr().out
    assert pictures(tmp_path / "2" / "prediction") == 2 + FIELD_VIEWS


def test_inspect_imports_no_torch(synthetic):
    script = "import sys, lithogiat.__main__ as m; m.main(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, "inspect", synthetic], check=True)


def test_seeds_fine_tuned_from_their_own_runs_are_one_variant(logs, tmp_path):
    def fit(wells, out, seed, **options):
        data = DataSettings(wells=logs(wells), label="rock", folds=1, context=True)
        brief = {"model": ModelSettings(trees=0), "trainer": TrainerSettings(max_steps=1)}
        return api.fit(data=data, out=tmp_path / out, seed_everything=seed, **brief, **options)

    runs = [
        fit("DEF", f"tuned{seed}", seed, from_run=fit("ABC", f"first-seed{seed}", seed))
        for seed in (0, 1)
    ]
    table = api.compare([*runs, fit("DEF", "scratch", 0)], out=tmp_path / "compared")
    assert table["variant"].tolist() == ["giat", "giat", "giat, from_run None"]


def test_onnx_agrees_with_torch_on_real_wells(train, samples, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    first, second, *_ = sorted((samples / "force" / "test").iterdir())
    run = train(first, steps=20, label=FORCE_LABEL)
    api.export(run, out=tmp_path)
    model = LithologyModel.load(run)
    [well] = read_for(model, second, ReadOptions()).wells
    features = model.preprocessing.features(model.preprocessing.logs(well))[:3000].reshape(
        20, 150, -1
    )
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    [logits] = session.run(None, {"features": features})
    assert logits == pytest.approx(
        model.ensemble(torch.from_numpy(features)).detach().numpy(), abs=1e-4
    )
