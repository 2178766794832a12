"""The error of horizons on the unpicked lines of 2D surveys that are cut from cubes.

    python -m benchmarks.lines --out DIR [--cube F3_CUBE]

The lines differ in direction, numbering, gain, record and sample interval, and the picks call them
by other names than their files have.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import segyio

from benchmarks.cut_lines import Cut
from benchmarks.horizon_peers import grid
from benchmarks.horizons import F3, MS, TRAINING, Row
from benchmarks.timing import machine
from common.settings import TrainerSettings
from seisfacies import api
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.settings import DataSettings

Ends = tuple[tuple[float, float], tuple[float, float]]

# Each line takes the next of these: its gain, its samples, and its resampling.
RECORDINGS = (
    (1, slice(None), 1),
    (300, slice(None), 2),
    (0.01, slice(6, None), 1),
    (1, slice(None), 1),
    (40, slice(3, -3), 2),
)
SYNTHETIC_SHAPE = 120, 200, 128


def record(paths: list[Ends], shifted: int) -> list[Cut]:
    """Every second line runs backward, and the last `shifted` ones lie 8 ms too deep."""
    cuts = []
    for n, ends in enumerate(paths):
        cut = Cut(
            ends[n % 2], ends[1 - n % 2], 1 + 1000 * (n % 4), *RECORDINGS[n % len(RECORDINGS)]
        )
        cuts.append(cut._replace(shift=2 * (n >= len(paths) - shifted)))
    return cuts


def measure(
    cube: np.ndarray,
    cuts: list[Cut],
    picked: int,
    true: np.ndarray,
    out: Path,
    options: argparse.Namespace,
) -> dict[str, list[np.ndarray]]:
    """Pick the first lines. Gives each method's (horizon, trace) errors on each of the others."""
    names, others = [f"H{k}" for k in range(len(true))], range(picked, len(cuts))
    times = [np.array([cut.times(horizon) for horizon in true]) for cut in cuts]
    if not (out / "run" / "run.json").exists():
        _write_survey(cube, cuts, times[:picked], out)
        data = DataSettings(seismic=out / "lines", labels=out / "picks.csv")
        trainer = TrainerSettings(max_steps=options.steps, enable_progress_bar=False)
        api.fit(data=data, out=out / "run", trainer=trainer, seed_everything=options.seed)
    errors = {}
    for method, folder in ("seisfacies", "lines"), ("without crossings", "unpicked"):
        shutil.rmtree(result := out / f"{folder}_result", ignore_errors=True)
        api.predict(out / "run", out / folder, out=result)
        tables = [_read(result / "horizons" / f"{name}.charisma") for name in names]
        found = {n: [t[n].reindex(cuts[n].cdps) for t in tables] for n in others}
        errors[method] = [np.array(found[n]) - times[n] for n in others]
    known = np.full(true.shape, np.nan)
    for cut, along in zip(cuts[:picked], times, strict=False):
        known[:, *np.rint(cut.path).astype(int).T] = along / MS
    maps = [grid(each, np.ones(each.shape, bool)) for each in known]
    errors["gridding"] = [
        np.array([MS * cuts[n].along(m) for m in maps]) - times[n] for n in others
    ]
    return errors


def rows_of(measure: str, errors: dict[str, list[np.ndarray]], lines: slice) -> list[Row]:
    """Mean errors where every method has a point, and the share of the truth that this is."""
    joined = {method: np.abs(np.hstack(each[lines])) for method, each in errors.items()}
    is_shared = np.isfinite([*joined.values()]).all(axis=0)
    means = {m: np.mean(e, axis=1, where=is_shared).round(1).tolist() for m, e in joined.items()}
    share = is_shared.sum(axis=1) / np.isfinite(joined["gridding"]).sum(axis=1)
    return [{"measure": measure} | means | {"with a point": share.round(3).tolist()}]


def on_f3(options: argparse.Namespace) -> list[Row]:
    """The labelled lines of the cube, and traverses that are scored where they cross those."""
    f3 = F3(options)
    inlines, crosslines = np.subtract(f3.cube.shape[:2], 1).tolist()
    paths: list[Ends] = []
    for name in [*TRAINING, *sorted({*f3.masks} - {*TRAINING})]:
        at = int(name[-3:]) - f3.first[0]
        paths.append(((at, 0), (at, crosslines)) if name[0] == "i" else ((0, at), (inlines, at)))
    paths += [((10, 20), (390, 680)), ((380, 60), (30, 600)), ((60, 380), (395, 150))]
    true = f3.tops(*f3.masks)
    true[np.isinf(true)] = np.nan
    errors = measure(f3.cube, record(paths, 3), len(TRAINING), true, options.out / "f3", options)
    rows = rows_of("F3: 7 unpicked lines, ms", errors, slice(-3))
    return rows + rows_of("F3: 3 traverses, where they cross labels, ms", errors, slice(-3, None))


def on_synthetic(options: argparse.Namespace) -> list[Row]:
    out = options.out / "synthetic"
    true = write_synthetic_survey(out / "cube", options.seed, SYNTHETIC_SHAPE)
    paths: list[Ends] = [((at, 0), (at, 199)) for at in (15, 100)]
    paths += [((0, at), (119, at)) for at in (25, 170)]
    paths += [((58, 10), (58, 190)), ((0, 120), (119, 120))]
    paths += [((2, 5), (117, 195)), ((115, 10), (5, 185)), ((0, 50), (119, 140))]
    cube = segyio.tools.cube(out / "cube" / "survey.sgy")
    errors = measure(cube, record(paths, 1), 4, true, out, options)
    rows = rows_of("Synthetic: 2 unpicked lines, ms", errors, slice(2))
    return rows + rows_of("Synthetic: 3 traverses, ms", errors, slice(2, None))


def _file(number: int) -> str:
    return f"st85_{number:03}_mig"


def _write_survey(cube: np.ndarray, cuts: list[Cut], times: list[np.ndarray], out: Path) -> None:
    for folder, first in ("lines", 0), ("unpicked", len(times)):
        (out / folder).mkdir(parents=True, exist_ok=True)
        for n, cut in [*enumerate(cuts)][first:]:
            cut.write(out / folder / f"{_file(n)}.sgy", cube)
    rows = [
        (f"H{k}", f"ST85-{n}", cdp, z)
        for n, along in enumerate(times)
        for k, horizon in enumerate(along)
        for cdp, z in zip(cuts[n].cdps, horizon, strict=True)
    ]
    pd.DataFrame(rows, columns=["Horizon", "Line", "CDP", "TWT"]).to_csv(
        out / "picks.csv", index=False
    )


def _read(path: Path) -> pd.Series:
    """Z by line number and CDP. A line is called as its file is, or as the picks would call it."""
    table = pd.read_csv(path, sep=r"\s+", header=None)
    return table.set_index([table[0].str.extract(r"[_-](\d+)")[0].astype(int), 1])[4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cube", type=Path, help="f3.sgy, with masks in train/ and test/")
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = on_synthetic(options) + (on_f3(options) if options.cube else [])
    results = {"steps": options.steps, "seed": options.seed, "machine": machine(), "rows": rows}
    (options.out / "lines.json").write_text(json.dumps(results) + "\n", "utf-8")
    print(*map(json.dumps, rows), sep="\n")


if __name__ == "__main__":
    main()
