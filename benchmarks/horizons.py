"""Measure the horizons that the real commands write, beside gridding and an autotracker.

    python -m benchmarks.horizons --out DIR [--cube F3_CUBE] [--cases peaks part] [--steps 600]

Picks are derived from the masks of f3_cube's four training lines, and its seven test lines are
blind. The synthetic case needs no data. Runs and predictions that DIR already holds are reused.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import segyio
from PIL import Image
from scipy.ndimage import binary_dilation

from benchmarks.horizon_peers import autotrack, grid, nearest_peak
from benchmarks.timing import machine
from seisfacies.data.synthetic import write_synthetic_survey

MS = 4  # The sample interval of both surveys.
UNITS = (7, 8, 9)
TRAINING = ("inline_328", "inline_528", "crossline_522", "crossline_822")
# For each horizon, a line that is picked whole and one that is picked at every 30th trace.
OWN_LINES = ((0, 3), (1, 2), (0, 1))
CORRECTED, CORRECTION_MS = np.s_[228, 350:421], 40
NEAR_CORRECTION = np.s_[168:289, 290:481]  # Within 60 traces.
PART = np.s_[150:251, 260:501]

Row = dict[str, Any]


class Bench:
    """One survey, and the commands on it. Maps are (horizon, inline, crossline) positions."""

    def __init__(self, survey: Path, names: list[str], options: argparse.Namespace) -> None:
        self.survey, self.names, self.options, self.out = survey, names, options, options.out
        with segyio.open(survey) as file:
            self.first, self.cube = (file.ilines[0], file.xlines[0]), segyio.tools.cube(file)

    def fit(self, name: str, labels: Path | np.ndarray, *flags: object) -> Path:
        if not (run := self.out / f"{name}_run").joinpath("run.json").exists():
            labels = labels if isinstance(labels, Path) else self._write(name, labels)
            data = "--data.seismic", self.survey, "--data.labels", labels
            length = "--trainer.max_steps", self.options.steps
            _run(
                "fit", *data, *length, "--seed_everything", self.options.seed, *flags, "--out", run
            )
        return run

    def predict(self, name: str, run: Path, *flags: object, survey: Path | None = None) -> Path:
        if not (result := self.out / f"{name}_result").exists():
            _run("predict", run, survey or self.survey, *flags, "--out", result)
        return result

    def horizons(self, result: Path) -> np.ndarray:
        maps = np.full((len(self.names), *self.cube.shape[:2]), np.nan)
        for positions, name in zip(maps, self.names, strict=True):
            path = result / "horizons" / f"{name}.charisma"
            inline, crossline, z = pd.read_csv(path, sep=r"\s+", header=None)[[2, 5, 8]].T.values
            positions[inline.astype(int) - self.first[0], crossline.astype(int) - self.first[1]] = z
        return maps / MS

    def methods(
        self, result: Path, picks: np.ndarray, wanted: np.ndarray, on_peaks: bool = False
    ) -> dict[str, np.ndarray]:
        """Each method's maps. Where the autotracker stops, its points are gridded."""
        picks = np.where(np.isfinite(picks), picks, np.nan)
        tracked = [autotrack(self.cube, each, on_peaks) for each in picks]
        return {
            "seisfacies": self.horizons(result),
            "gridding": np.stack([grid(*pair) for pair in zip(picks, wanted, strict=True)]),
            "autotracker": np.stack([grid(*pair) for pair in zip(tracked, wanted, strict=True)]),
        }

    def _write(self, name: str, picks: np.ndarray) -> Path:
        (folder := self.out / f"{name}_picks").mkdir(parents=True, exist_ok=True)
        for horizon, positions in zip(self.names, picks, strict=True):
            rows = [
                f"{i + self.first[0]} {j + self.first[1]} {positions[i, j] * MS:.3f}"
                for i, j in np.argwhere(~np.isnan(positions))
            ]
            text = "\n".join(["Inline Crossline Z", *rows]).replace("inf", "absent")
            (folder / f"{horizon}.txt").write_text(text, "utf-8")
        return folder


class F3(Bench):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__(options.cube / "f3.sgy", [f"top_{unit}" for unit in UNITS], options)
        self.masks = {path.stem[:-5]: path for path in options.cube.glob("*/*_mask.png")}
        self.blind = self.tops(*(set(self.masks) - set(TRAINING)))

    def tops(self, *lines: str) -> np.ndarray:
        """Each unit's top, midway between two samples; infinite where it is below the record."""
        maps = np.full((len(UNITS), *self.cube.shape[:2]), np.nan)
        for line in sorted(lines):
            mask, at = np.array(Image.open(self.masks[line])), int(line[-3:]) - self.first[0]
            for positions, unit in zip(maps, UNITS, strict=True):
                first, missing = (mask == unit).argmax(0), np.where(mask[-1] < unit, np.inf, np.nan)
                along = positions if line.startswith("inline") else positions.T
                along[at] = np.where(first > 0, first - 0.5, missing)
        return maps

    def on_peaks(self, tops: np.ndarray) -> np.ndarray:
        """With the tops of 7 and 9 moved to their nearest peak."""
        tops = np.where(np.isfinite(tops), tops, np.nan)
        for positions in tops[0], tops[2]:
            is_picked = np.isfinite(positions)
            positions[is_picked] = nearest_peak(self.cube[is_picked], positions[is_picked])
        return tops

    @cached_property
    def peak_picks(self) -> np.ndarray:
        return self.on_peaks(self.tops(*TRAINING))

    def peak_result(self) -> tuple[Path, Path]:
        run = self.fit("peaks", self.peak_picks)
        return run, self.predict("peaks", run)


def own_lines(f3: F3) -> Iterator[Row]:
    picks = np.stack([f3.tops(TRAINING[whole])[k] for k, (whole, _) in enumerate(OWN_LINES)])
    is_click = np.add(*np.indices(picks.shape[1:])) % 30 == 0
    for k, (_, sparse) in enumerate(OWN_LINES):
        np.copyto(picks[k], f3.tops(TRAINING[sparse])[k], where=is_click & np.isnan(picks[k]))
    picks[np.isinf(picks)] = np.nan
    unused = [[n for i, n in enumerate(TRAINING) if i not in own] for own in OWN_LINES]
    true = f3.blind
    if f3.options.on_training_lines:
        true = np.stack([f3.tops(*lines)[k] for k, lines in enumerate(unused)])
    is_blind = np.isfinite(true) & np.isnan(picks)
    result = f3.predict("own_lines", f3.fit("own_lines", picks))
    maps = f3.methods(result, picks, is_blind)
    yield _row("Own lines: mean error, ms", maps, lambda z: _means(abs(z - true) * MS, is_blind))
    ours = {"seisfacies": maps["seisfacies"]}
    yield _row("Own lines: blind picks with a point, %", ours, lambda z: _share(z > 0, is_blind))
    below = np.isinf(true[2:])
    yield _row(
        "Own lines: top of 9 drawn off the record, %", ours, lambda z: _share(z[2:] > 0, below)
    )


def peaks(f3: F3) -> Iterator[Row]:
    picks, true, (_, result) = f3.peak_picks, f3.on_peaks(f3.blind), f3.peak_result()
    is_blind = np.isfinite(true) & np.isnan(picks)
    maps = f3.methods(result, picks, np.ones_like(is_blind), on_peaks=True)
    yield _row(
        "Peaks: within 2 ms, tops of 7 and 9, %",
        maps,
        lambda z: _share(abs(z - true) * MS <= 2, is_blind)[::2],
    )
    yield _row("Peaks: mean error, ms", maps, lambda z: _means(abs(z - true) * MS, is_blind))
    yield _row(
        "Peaks: picks returned within 0.5 ms, %",
        maps,
        lambda z: _share(abs(z - picks) * MS <= 0.5, np.isfinite(picks)),
    )
    yield _row("Peaks: jumps over 20 ms, tops of 7 and 9", maps, lambda z: _jumps(z[::2]))


def part(f3: F3) -> Iterator[Row]:
    run, whole = f3.peak_result()
    ranges = [
        f"[{cut.start + at},{cut.stop - 1 + at}]" for cut, at in zip(PART, f3.first, strict=True)
    ]
    result = f3.predict("part", run, "--data.inlines", ranges[0], "--data.crosslines", ranges[1])
    changed = _facies(result) != _facies(whole)[PART]
    yield {
        "measure": f"Part: samples that change, of {changed.size:,}",
        "seisfacies": [changed.sum()],
    }


def mute(f3: F3) -> Iterator[Row]:
    """A mute that deepens across the survey, through the top of 7."""
    run, whole = f3.peak_result()
    depth = np.linspace(10, 100, f3.cube.shape[1]).round()
    is_muted = np.broadcast_to(np.arange(f3.cube.shape[2]) < depth[:, None], f3.cube.shape)
    if not (survey := f3.out / "muted.sgy").exists():
        with segyio.open(shutil.copyfile(f3.survey, survey), "r+") as file:
            file.trace = np.where(is_muted, 0, f3.cube).reshape(file.tracecount, -1)
    result = f3.predict("mute", run, survey=survey)
    answered = 100 * np.mean(_facies(result)[is_muted] != 255)
    yield {"measure": "Mute: muted samples answered, %", "seisfacies": [answered]}
    ours, unmuted = {"seisfacies": f3.horizons(result)}, f3.horizons(whole)
    is_hidden, is_clear = unmuted[:1] < depth - 1, unmuted > depth + 10
    yield _row("Mute: top of 7 drawn where hidden, %", ours, lambda z: _share(z[:1] > 0, is_hidden))
    yield _row(
        "Mute: points beneath that move by over a sample, %",
        ours,
        lambda z: _share(~(abs(z - unmuted) <= 1), is_clear),
    )


def correction(f3: F3) -> Iterator[Row]:
    (parent, result), picks = f3.peak_result(), f3.peak_picks.copy()
    picks[1][CORRECTED] += CORRECTION_MS / MS
    run = f3.fit("correction", picks, "--from_run", parent)
    before, after = f3.horizons(result), f3.horizons(f3.predict("correction", run))
    is_away = np.isfinite(before)
    is_away[:, *NEAR_CORRECTION] = False
    lowered = (after - before)[1][CORRECTED].mean() * MS
    yield {"measure": f"Correction of {CORRECTION_MS} ms: returned, ms", "seisfacies": [lowered]}
    moved = _share(~(abs(after - before) <= 1), is_away)
    yield {"measure": "Correction: far points that move by over a sample, %", "seisfacies": moved}


def masks(f3: F3) -> Iterator[Row]:
    run = f3.fit("masks", f3.options.cube / "train", "--data.test_labels", f3.options.cube / "test")
    scores = json.loads((run / "metrics.json").read_bytes())["test"]
    yield {"measure": "Masks: mIoU, %", "seisfacies": [100 * scores["miou"]]}
    yield {"measure": "Masks: inverted traces, %", "seisfacies": [100 * scores["inverted_traces"]]}


def synthetic(options: argparse.Namespace) -> Iterator[Row]:
    """Four exact horizons, picked on six lines and marked absent there where they are."""
    true = write_synthetic_survey(
        options.out / "synthetic", 1, (128, 192, 128), unconformities=True
    )
    bench = Bench(options.out / "synthetic" / "survey.sgy", [*"abcd"], options)
    is_picked = np.zeros(true.shape[1:], bool)
    is_picked[[12, 64, 115]] = is_picked[:, [19, 96, 172]] = True
    picks = np.where(is_picked, np.nan_to_num(true, nan=np.inf), np.nan)
    result = bench.predict("synthetic", bench.fit("synthetic", picks))
    is_blind, is_absent = np.isfinite(true) & ~is_picked, np.isnan(true) & ~is_picked
    at_fault = binary_dilation(abs(np.diff(true, append=np.nan)) > 1.2, np.ones((1, 1, 13)))
    maps = bench.methods(result, picks, np.ones_like(is_blind))
    for name, where in ("away from the fault", ~at_fault), ("within 6 traces of it", at_fault):
        errors = {
            method: _means(abs(z - true) * MS, is_blind & where) for method, z in maps.items()
        }
        yield {"measure": f"Synthetic: mean error {name}, ms"} | errors
    yield _row("Synthetic: present, with a point, %", maps, lambda z: _share(z > 0, is_blind))
    yield _row(
        "Synthetic: eroded; pinched out, yet drawn, %",
        maps,
        lambda z: _share(z[1:3] > 0, is_absent[1:3]),
    )


def _run(*arguments: object) -> None:
    command = [sys.executable, "-m", "seisfacies", *map(str, arguments)]
    subprocess.run([*command, "--trainer.enable_progress_bar", "false"], check=True)


def _facies(result: Path) -> np.ndarray:
    return segyio.tools.cube(result / "facies.sgy")


def _row(measure: str, maps: dict[str, np.ndarray], score: Callable[[np.ndarray], list]) -> Row:
    return {"measure": measure} | {method: score(each) for method, each in maps.items()}


def _means(values: np.ndarray, where: np.ndarray) -> list[float]:
    return [float(np.nanmean(each[kept])) for each, kept in zip(values, where, strict=True)]


def _share(is_true: np.ndarray, where: np.ndarray) -> list[float]:
    return _means(100.0 * is_true, where)


def _jumps(maps: np.ndarray) -> list[int]:
    return [sum(np.sum(abs(np.diff(each, axis=a)) * MS > 20) for a in (0, 1)) for each in maps]


def main() -> None:
    on_f3 = {case.__name__: case for case in (own_lines, peaks, part, mute, correction, masks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cube", type=Path, help="f3.sgy, with masks in train/ and test/")
    parser.add_argument("--cases", nargs="+", choices=[*on_f3, "synthetic"])
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--on_training_lines",
        action="store_true",
        help="score own_lines on the training lines that it leaves unpicked, to choose settings",
    )
    options = parser.parse_args()
    cases = options.cases or [*(on_f3 if options.cube else []), "synthetic"]
    if set(cases) & set(on_f3) and not options.cube:
        parser.error("those cases need --cube")
    f3, rows = options.cube and F3(options), []
    for case in cases:
        for row in synthetic(options) if case == "synthetic" else on_f3[case](f3):
            rounded = {k: v if k == "measure" else np.round(v, 2).tolist() for k, v in row.items()}
            rows.append(json.dumps(rounded))
            print(rows[-1], flush=True)
    head = json.dumps({"steps": options.steps, "seed": options.seed, "machine": machine()})[:-1]
    lines = ",\n".join(rows)
    (options.out / "horizons.json").write_text(f'{head}, "rows": [\n{lines}\n]}}\n', "utf-8")


if __name__ == "__main__":
    main()
