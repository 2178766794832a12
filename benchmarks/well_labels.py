"""Measure the horizons that wells alone give, beside gridding their tops.

    python -m benchmarks.well_labels --out DIR [--cube F3_CUBE] [--steps 600]

Ten traces of f3_cube's four training lines serve as wells, and its seven test lines are blind.
The synthetic case has four vertical and four deviated wells, and needs no data.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.horizon_bench import MS, Bench, Row, means, row, share
from benchmarks.horizons import F3, TRAINING
from benchmarks.synthetic_field import TOPS, WELLS, drill, write_synthetic_field
from benchmarks.timing import machine
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic

FIRST_TRACE, TRACE_STEP = 70, 220


def pseudo_wells(options: argparse.Namespace) -> Iterator[Row]:
    f3 = F3(options)
    is_well = np.zeros(f3.cube.shape[:2], bool)
    for line in TRAINING:
        along = is_well if line.startswith("inline") else is_well.T
        along[int(line[-3:]) - f3.first[0], FIRST_TRACE::TRACE_STEP] = True
    on_lines = f3.tops(*TRAINING)
    picks = np.where(is_well & np.isfinite(on_lines), on_lines, np.nan)
    folder = _write_wells(f3, picks, is_well)
    run = f3.fit("pseudo_wells", folder / "tops.csv", *_flags(folder, options))
    true = on_lines if options.on_training_lines else f3.blind
    yield from _errors("Ten traces of F3", f3, f3.predict("pseudo_wells", run), picks, true)


def synthetic(options: argparse.Namespace) -> Iterator[Row]:
    folder = options.out / "field"
    true = write_synthetic_field(folder, options.seed)
    bench = Bench(folder / "survey.sgy", [name.replace(" ", "_") for name in TOPS], options)
    flags = *_flags(folder, options), "--data.deviation", folder / "deviation.csv"
    result = bench.predict("field", bench.fit("field", folder / "tops.csv", *flags))
    picks = np.full_like(true, np.nan)
    xy = _coordinates(bench).reshape(-1, 2)
    for plan in WELLS.values():
        path = drill(true, bench.cube.shape[2], *plan)
        for top in path[path["unit"].cummax().diff() > 0].itertuples():
            cell = np.hypot(*(xy - [top.X, top.Y]).T).argmin()
            picks[top.unit - 1].flat[cell] = true[top.unit - 1].flat[cell]
    yield from _errors("Synthetic, deviated wells", bench, result, picks, true)


def _errors(
    case: str, bench: Bench, result: Path, picks: np.ndarray, true: np.ndarray
) -> Iterator[Row]:
    is_blind = np.isfinite(true) & np.isnan(picks)
    maps = bench.methods(result, picks, is_blind)
    yield row(f"{case}: mean error, ms", maps, lambda z: means(abs(z - true) * MS, is_blind))
    yield row(f"{case}: with a point, %", maps, lambda z: share(z > 0, is_blind))


def _flags(folder: Path, options: argparse.Namespace) -> list[object]:
    tables = [(f"--data.{name}", folder / f"{name}.csv") for name in ("well_heads", "time_depth")]
    return [*tables[0], *tables[1], "--data.well_folds", options.folds]


def _coordinates(bench: Bench) -> np.ndarray:
    return np.asarray(open_seismic(bench.survey, ReadOptions())[0].geometry.xy)


def _write_wells(f3: F3, picks: np.ndarray, is_well: np.ndarray) -> Path:
    """At 2,000 m/s, a metre of depth is a millisecond."""
    heads = pd.DataFrame(_coordinates(f3)[is_well], columns=["X", "Y"])
    heads.index = pd.Index([f"W-{number + 1}" for number in heads.index], name="Well")
    tops = pd.DataFrame(MS * picks[:, is_well].T, heads.index, pd.Index(f3.names, name="Formation"))
    (folder := f3.out / "wells").mkdir(parents=True, exist_ok=True)
    heads.to_csv(folder / "well_heads.csv")
    tops.stack().dropna().rename("MD (m)").to_csv(folder / "tops.csv")
    rows = [(well, z, z) for well in heads.index for z in (0, MS * f3.cube.shape[2])]
    times = pd.DataFrame(rows, columns=["Well", "MD (m)", "TWT (ms)"])
    times.to_csv(folder / "time_depth.csv", index=False)
    return folder


def main() -> None:
    cases = {case.__name__: case for case in (pseudo_wells, synthetic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cube", type=Path, help="f3.sgy, with masks in train/ and test/")
    parser.add_argument("--cases", nargs="+", choices=[*cases])
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folds", type=int, default=0, help="for --data.well_folds")
    parser.add_argument(
        "--on_training_lines",
        action="store_true",
        help="score on the rest of the training lines, to choose settings",
    )
    options = parser.parse_args()
    names = options.cases or [*cases][not options.cube :]
    if "pseudo_wells" in names and not options.cube:
        parser.error("pseudo_wells needs --cube")
    rows = [
        {
            key: value if key == "measure" else np.round(value, 1).tolist()
            for key, value in row.items()
        }
        for name in names
        for row in cases[name](options)
    ]
    print(*map(json.dumps, rows), sep="\n")
    result = {"steps": options.steps, "seed": options.seed, "machine": machine(), "rows": rows}
    (options.out / "well_labels.json").write_text(json.dumps(result) + "\n", "utf-8")


if __name__ == "__main__":
    main()
