import hashlib
import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from common.errors import InputError
from common.io.downloads import Remote
from common.io.text import read_yaml
from lithogiat.__main__ import main
from lithogiat.data import datasets
from lithogiat.data.contests import FORCE_LABEL
from lithogiat.settings import DataSettings

CONFIGS = Path(__file__).parents[3] / "configs"
BRIEFLY = ["--trainer.max_steps", "2", "--data.folds", "1", "--model.trees", "0"]


def serve(server, name, content):
    server.files[name] = content
    return Remote(name, f"{server.url}/{name}", f"sha256:{hashlib.sha256(content).hexdigest()}")


def fit(out, *configs):
    main(["fit", *(f"--config={CONFIGS / c}.yaml" for c in configs), "--out", str(out), *BRIEFLY])
    return json.loads((out / "metrics.json").read_bytes())


@pytest.fixture
def kansas(server, monkeypatch, logs):
    table = logs("ABCRS", samples=40).rename(columns={"well": "Well Name"})
    table = table.assign(Depth=2800 + table.index % 40 / 2, Formation="A1 SH")
    table["Facies"] = table.pop("rock").map({"sand": 1, "shale": 4})
    table = table.drop(columns="depth (m)").replace({"R": "Recruit F9"})
    blind = table[table["Well Name"] == "S"]
    core = blind[["Well Name", "Depth", "Facies"]].set_axis(
        ["WellName", "Depth.ft", "LithCode"], axis=1
    )
    core.iloc[:3, 2] = 11
    tables = table.drop(blind.index), blind.drop(columns="Facies"), core[:-2]
    contents = (each.to_csv(index=False).encode() for each in tables)
    remotes = [serve(server, *pair) for pair in zip(datasets.KANSAS_FILES, contents, strict=True)]
    monkeypatch.setattr(datasets, "KANSAS", remotes)


@pytest.mark.parametrize("recipe", [[], ["wells_paper"]])
def test_kansas_is_downloaded_under_its_terms_and_scored(kansas, tmp_path, capsys, recipe):
    scores = fit(tmp_path / "run", "kansas", *recipe)["test"]
    printed = capsys.readouterr().out
    assert "not openly licensed" in printed
    assert "3 labelled wells" in printed
    assert scores["samples"] == 40 - 3 - 2
    assert scores["adjacent_facies_accuracy"] >= scores["accuracy"]
    main(["test", str(tmp_path / "run")])
    assert f"accuracy {scores['accuracy']:.3f}" in capsys.readouterr().out


def test_force_is_downloaded_and_split_officially(server, monkeypatch, synthetic, tmp_path):
    archive = io.BytesIO()
    names = ["15_9-13", "15_9-15", "15_9-17", "15_9-14", "31_2-21 S"]
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, path in zip(names, sorted(synthetic.glob("*/*.las")), strict=True):
            header, rows = path.read_text(encoding="utf-8").split("~A")
            header = header.replace(path.stem, name).replace("LITH", FORCE_LABEL)
            _, *rows = rows.splitlines()
            rows = [f"{row[:-1]}{30000 if row[-1] == '1' else 65000}" for row in rows]
            zipped.writestr(f"inner/{name}.las", "\n".join([f"{header}~A", *rows]))
    monkeypatch.setattr(datasets, "FORCE", serve(server, "wells.zip", archive.getvalue()))
    scores = fit(tmp_path / "run", "force")["test"]
    trained = json.loads((tmp_path / "run" / "run.json").read_bytes())["preprocessing"]["wells"]
    assert [well["name"] for well in trained] == names[:3]
    assert [row["well"] for row in scores["per_well"]] == ["31_2-21 S"]
    assert scores["penalty_score"] == pytest.approx(-3.5 * (1 - scores["accuracy"]), abs=0.02)
    (tmp_path / "own.zip").write_bytes(archive.getvalue())
    local = DataSettings(dataset="force", wells=tmp_path / "own.zip", label=FORCE_LABEL)
    assert [len(part.wells) for part in datasets.read_dataset(local)] == [3, 1]


def test_a_shared_core_table_is_matched_against_training_and_test_wells(logs, tmp_path, caplog):
    core = tmp_path / "core.csv"
    core.write_text("well,top_m,base,rock\n" + "".join(f"{w},1000,1010,sand\n" for w in "ABC"))
    data = DataSettings(wells=logs("A"), test_wells=logs("B"), labels=core)
    assert datasets.read_dataset(data)[0].unmatched == ["C"]
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_folder_without_the_kansas_files_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"must be the folder of facies_vectors\.csv"):
        datasets.read_dataset(DataSettings(dataset="kansas", wells=tmp_path, label="Facies"))


def test_the_real_kansas_files_give_nine_wells_and_800_blind_samples(samples):
    config = read_yaml(CONFIGS / "kansas.yaml")["data"]
    training, blind = datasets.read_dataset(DataSettings(wells=samples / "kansas", **config))
    assert len(training.wells) == 9
    assert sum(pd.notna(well.labels).sum() for well in blind.wells) == 800


def test_the_force_split_is_the_official_one(samples):
    split = pd.read_csv(samples / "force" / "official_split.csv").groupby("split")["well"].agg(set)
    assert split["hidden"] == set(datasets.FORCE_HIDDEN.split(", "))
    assert split["open"] == set(datasets.FORCE_OPEN.split(", "))


def test_the_label_in_other_codes_is_no_input(logs):
    table = logs().assign(code=lambda table: table["rock"].map({"sand": 1, "shale": 2}))
    with pytest.raises(InputError, match="code is the label in other words"):
        datasets.read_dataset(DataSettings(wells=table, label="rock", curves=["GR", "code"]))
