"""Cases in which a model of wells could be confident and wrong, on real logs.

    python -m benchmarks.well_checks SAMPLES force=RUN [NAME=RUN ...]

SAMPLES is the folder of the sample data. The runs are those of docs/results.md, by their names.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.runs.folder import Run, open_run
from common.settings import TrainerSettings
from common.wells.options import ReadOptions
from common.wells.well import Well
from lithogiat import api
from lithogiat.data.contests import FORCE_LABEL
from lithogiat.data.splits import blind_split, within, without
from lithogiat.inference.inputs import find_test_wells, read_for
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.scoring import score, score_wells
from lithogiat.io.reading import read_wells
from lithogiat.settings import PACKAGE, DataSettings, Inputs
from lithogiat.trained import LithologyModel

RESULTS = Path(__file__).parent / "results" / "well_checks.json"
SANDSTONE = 30000
SALT = (3726, 3771)  # Metres, in L07-04.
SUITES = {
    "GR": ["GR"],
    "GR, resistivity": ["GR", "RDEP", "RMED"],
    "GR, resistivity, sonic": ["GR", "RDEP", "RMED", "DT"],
    "GR, resistivity, density, neutron": ["GR", "RDEP", "RMED", "RHOB", "NPHI"],
}
TROLL = ("31_2-1", "31_3-1", "31_3-2")
CORE_SAMPLES = 197  # 30 m.
CORED_AT = (0.3, 0.6, 0.85)  # Of the way through a well's labels.
USUAL_CURVES = ["GR", "RHOB", "NPHI", "DT"]
BRIEF = TrainerSettings(max_steps=200, enable_progress_bar=False)
LEFT_OUT: list[tuple[str, str, str, list[Any]]] = [
    ("Coal", "force", FORCE_LABEL, [90000]),
    ("Limestone and chalk", "force", FORCE_LABEL, [70000, 70032]),
    ("Tuff", "force", FORCE_LABEL, [99000]),
    ("Anhydrite", "sergipe", "Lithology", ["ANIDRITA"]),
    ("Granite", "sergipe", "Lithology", ["GRANITO"]),
]

Rows = list[dict[str, Any]]


def answers(model: LithologyModel, source: Path, label: str | None = None) -> pd.DataFrame:
    """The depth, label, answer and flag of every depth that has a usable curve."""
    classes, tables = np.array([*model.classes, None], object), []
    for each in Predictor(model).predict_all(
        read_for(model, source, ReadOptions(label=label)).wells
    ):
        columns = {"depth": each.well.depth, "label": each.well.labels, "flag": each.flag}
        tables.append(pd.DataFrame(columns).assign(answer=classes[each.class_index]))
    return pd.concat(tables).query("flag != 3")


def brief_fit(data: DataSettings) -> LithologyModel:
    with tempfile.TemporaryDirectory() as out:
        api.fit(data=replace(data, folds=1), out=Path(out), trainer=BRIEF)
        return LithologyModel.load(open_run(Path(out), PACKAGE))


def parts(name: str, run: Run) -> dict[str, str]:
    """The test accuracy and macro F1 of a run's network alone, of its trees alone, and of both."""
    model, row = LithologyModel.load(run), {"Set": f"`{name}`"}
    wells = find_test_wells(run, model, Inputs())
    for title, share in {"GIAT": 0, "Trees": 1, "Both": model.ensemble.tree_share}.items():
        model.ensemble.tree_share = share
        scores = score_wells(Predictor(model), wells, None).scores
        row |= {title: f"{scores['accuracy']:.3f}", f"{title}, F1": f"{scores['f1']:.3f}"}
    return row


def suites(model: LithologyModel, samples: Path) -> Rows:
    wells = read_for(model, samples / "force/test", ReadOptions(label=FORCE_LABEL)).wells
    rows = []
    for name, curves in ({"As logged": model.preprocessing.curves} | SUITES).items():
        kept = [replace(well, curves=_only(well, curves)) for well in wells]
        scores = score(Predictor(model).predict_all(kept), model, "").scores
        flags = pd.DataFrame(scores["per_flag"]).set_index("flag")
        confidence = np.average(flags["confidence"], weights=flags["samples"])
        figures = {"Accuracy": scores["accuracy"], "Mean confidence": confidence}
        figures |= {f"Right at flag {flag}": flags["accuracy"].get(flag) for flag in (0, 1)}
        rows.append(
            {"Curves": name} | {k: "" if v is None else f"{v:.3f}" for k, v in figures.items()}
        )
    return rows


def _only(well: Well, curves: list[str]) -> pd.DataFrame:
    return well.curves.filter(curves).reindex(columns=well.curves.columns)


def salt(model: LithologyModel, samples: Path) -> Rows:
    table = answers(model, samples / "dutch_wells")
    is_salt = table["depth"].between(*SALT)
    return [
        _shares("The rock salt of L07-04, by the `force` run", table[is_salt]),
        _shares("The other depths of L07-04", table[~is_salt]),
    ]


def overburden(samples: Path) -> Rows:
    """Train on the first 30 m of reservoir in three Troll wells, and predict above a fourth's."""

    def reservoir_top(labels: np.ndarray, depth: np.ndarray) -> int:
        sand = pd.Series((labels == SANDSTONE) & (depth > 1300)).rolling(CORE_SAMPLES).mean()
        return int((sand > 0.6).argmax()) - CORE_SAMPLES + 1

    tables = []
    for name in TROLL:
        [well] = read_wells(
            samples / f"force/train/{name}.las", ReadOptions(label=FORCE_LABEL)
        ).wells
        rows = np.arange(len(well.depth)) - reservoir_top(well.labels, well.depth)
        core = np.where((rows >= 0) & (rows < CORE_SAMPLES), well.labels, np.array(None))
        logs = well.curves.filter(USUAL_CURVES)
        tables.append(logs.assign(well=name, core=core, **{"depth (m)": well.depth}))
    model = brief_fit(DataSettings(wells=pd.concat(tables), label="core"))
    table = answers(model, samples / "force/test/31_2-9.las", FORCE_LABEL)
    top = reservoir_top(table["label"].to_numpy(), table["depth"].to_numpy())
    return [_shares("The overburden of 31/2-9, by 30 m of core in three wells", table[:top])]


def left_out(samples: Path) -> Rows:
    rows = []
    for name, field, label, classes in LEFT_OUT:
        wells = samples / field / "train"
        model = brief_fit(DataSettings(wells=wells, label=label, unlabelled=classes))
        table = answers(model, wells, label)
        rows.append(_shares(f"{name}, left out of `{field}`", table[table["label"].isin(classes)]))
    return rows


def fine_tuning(samples: Path) -> Rows:
    """Fit without a fold of FORCE's training wells, and go on with 180 m of core in two of them."""
    wells = read_wells(samples / "force/train", ReadOptions(label=FORCE_LABEL)).wells
    rows = []
    for number, fold in enumerate(blind_split(wells, 4).folds, 1):
        held_out = within(wells, fold)
        cored, others = _table(held_out[:2]), _table(held_out[2:])
        place = cored.groupby("well")["rock"].transform(lambda rock: rock.notna().cumsum())
        starts = (share * place.groupby(cored["well"]).transform("max") for share in CORED_AT)
        is_core = np.any([(place - start).between(0, CORE_SAMPLES) for start in starts], axis=0)
        core, rest = (cored.assign(rock=cored["rock"].where(w)) for w in (is_core, ~is_core))
        with tempfile.TemporaryDirectory() as folder:
            before, after = Path(folder, "before"), Path(folder, "after")
            old = DataSettings(wells=_table(without(wells, fold)), label="rock", folds=1)
            api.fit(data=old, out=before, trainer=BRIEF)
            new = DataSettings(wells=core, label="rock")
            api.fit(data=new, out=after, from_run=before, trainer=BRIEF)
            row = {"Fold": str(number)}
            for title, table in {"Other wells": others, "Rest of the two": rest}.items():
                for run in before, after:
                    is_right = api.lithology(run, table)["lithology"] == table["rock"]
                    row[f"{title}, {run.name}"] = f"{is_right[table['rock'].notna()].mean():.3f}"
        rows.append(row)
    return rows


def _table(wells: list[Well]) -> pd.DataFrame:
    tables = (
        well.curves.filter(USUAL_CURVES).assign(
            well=well.name, rock=well.labels, **{"depth (m)": well.depth}
        )
        for well in wells
    )
    return pd.concat(tables, ignore_index=True)


def _shares(case: str, table: pd.DataFrame) -> dict[str, str]:
    shares = {"Flag 1": table["flag"] == 1, "No class": table["answer"].isna()}
    return {"Depths": case} | {name: f"{each.mean():.1%}" for name, each in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("runs", nargs="+", type=lambda text: text.split("=", 1))
    options = parser.parse_args()
    runs = {name: open_run(Path(folder), PACKAGE) for name, folder in options.runs}
    model, samples = LithologyModel.load(runs["force"]), options.samples
    results: dict[str, Rows] = {"parts": [parts(*each) for each in runs.items()]}
    results["suites"] = suites(model, samples)
    results["unknown rock"] = salt(model, samples) + overburden(samples) + left_out(samples)
    results["fine-tuning"] = fine_tuning(samples)
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
