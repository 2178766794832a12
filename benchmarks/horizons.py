"""Measure the horizons that the real commands write, beside gridding and an autotracker.

    python -m benchmarks.horizons --out DIR [--cube F3_CUBE] [--cases peaks part] [--steps 600]

Picks are derived from the masks of f3_cube's four training lines, and its seven test lines are
blind. The synthetic cases need no data. Runs and predictions that DIR already holds are reused.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import segyio
from PIL import Image

from benchmarks.horizon_bench import MS, Bench, Row, facies_of, means, row, share
from benchmarks.horizon_peers import nearest_peak
from benchmarks.horizon_synthetic import channel, synthetic
from benchmarks.timing import machine

UNITS = (7, 8, 9)
TRAINING = ("inline_328", "inline_528", "crossline_522", "crossline_822")
# For each horizon, a line that is picked whole and one that is picked at every 30th trace.
OWN_LINES = ((0, 3), (1, 2), (0, 1))
CORRECTED, CORRECTION_MS = np.s_[228, 350:421], 40
NEAR_CORRECTION = np.s_[168:289, 290:481]  # Within 60 traces.
PART, CUT_SAMPLES = np.s_[150:251, 260:501], 70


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
    yield row("Own lines: mean error, ms", maps, lambda z: means(abs(z - true) * MS, is_blind))
    ours = {"seisfacies": maps["seisfacies"]}
    yield row("Own lines: blind picks with a point, %", ours, lambda z: share(z > 0, is_blind))
    yield from _calibration("Own lines", f3, result, true, is_blind)
    below = np.isinf(true[2:])
    yield row(
        "Own lines: top of 9 drawn off the record, %", ours, lambda z: share(z[2:] > 0, below)
    )


def peaks(f3: F3) -> Iterator[Row]:
    picks, true, (_, result) = f3.peak_picks, f3.on_peaks(f3.blind), f3.peak_result()
    is_blind = np.isfinite(true) & np.isnan(picks)
    maps = f3.methods(result, picks, np.ones_like(is_blind), on_peaks=True)
    yield row(
        "Peaks: within 2 ms, %",
        maps,
        lambda z: share(abs(z - true) * MS <= 2, is_blind)[::2],
    )
    yield row("Peaks: mean error, ms", maps, lambda z: means(abs(z - true) * MS, is_blind))
    yield row(
        "Peaks: picks returned within 0.5 ms, %",
        maps,
        lambda z: share(abs(z - picks) * MS <= 0.5, np.isfinite(picks)),
    )
    yield row("Peaks: jumps over 20 ms", maps, lambda z: _jumps(z[::2]))
    yield from _calibration("Peaks", f3, result, true, is_blind)


def part(f3: F3) -> Iterator[Row]:
    run, whole = f3.peak_result()
    ranges = [
        f"[{cut.start + at},{cut.stop - 1 + at}]" for cut, at in zip(PART, f3.first, strict=True)
    ]
    result = f3.predict("part", run, "--data.inlines", ranges[0], "--data.crosslines", ranges[1])
    changed = facies_of(result) != facies_of(whole)[PART]
    yield {
        "measure": f"Part: samples that change, of {changed.size:,}",
        "seisfacies": [changed.sum()],
    }


def own_file(f3: F3) -> Iterator[Row]:
    """That part, and the whole survey without its top, each saved as a SEG-Y file."""
    run, whole = f3.peak_result()
    for name, cut in ("part", (*PART, slice(0, None))), ("cut", np.s_[:, :, CUT_SAMPLES:]):
        if not (survey := f3.out / f"{name}.sgy").exists():
            _save(f3.survey, cut, survey)
        changed = facies_of(f3.predict(f"{name}_file", run, survey=survey)) != facies_of(whole)[cut]
        what = "the part" if name == "part" else f"the top {CUT_SAMPLES * MS} ms cut off"
        yield {
            "measure": f"Own file, {what}: samples that change, %",
            "seisfacies": [100 * changed.mean()],
        }


def _save(source: Path, cut: tuple[slice, ...], path: Path) -> None:
    with segyio.open(source) as whole:
        traces = np.arange(whole.tracecount).reshape(len(whole.ilines), -1)[cut[:2]].ravel()
        spec = segyio.spec()
        spec.format, spec.samples, spec.tracecount = 5, whole.samples[cut[2]], len(traces)
        changes = {segyio.su.ns: len(spec.samples), segyio.su.delrt: int(spec.samples[0])}
        with segyio.create(path, spec) as file:
            file.text[0] = whole.text[0]
            file.header = ({**whole.header[trace]} | changes for trace in traces.tolist())
            file.trace = segyio.tools.cube(whole)[cut].reshape(len(traces), -1).astype(np.float32)


def mute(f3: F3) -> Iterator[Row]:
    """A mute that deepens across the survey, through the top of 7."""
    run, whole = f3.peak_result()
    depth = np.linspace(10, 100, f3.cube.shape[1]).round()
    is_muted = np.broadcast_to(np.arange(f3.cube.shape[2]) < depth[:, None], f3.cube.shape)
    if not (survey := f3.out / "muted.sgy").exists():
        with segyio.open(shutil.copyfile(f3.survey, survey), "r+") as file:
            file.trace = np.where(is_muted, 0, f3.cube).reshape(file.tracecount, -1)
    result = f3.predict("mute", run, survey=survey)
    answered = 100 * np.mean(facies_of(result)[is_muted] != 255)
    yield {"measure": "Mute: muted samples answered, %", "seisfacies": [answered]}
    ours, unmuted = {"seisfacies": f3.horizons(result)}, f3.horizons(whole)
    is_hidden, is_clear = unmuted[:1] < depth - 1, unmuted > depth + 10
    yield row("Mute: top of 7 drawn where hidden, %", ours, lambda z: share(z[:1] > 0, is_hidden))
    yield row(
        "Mute: points beneath that move by over a sample, %",
        ours,
        lambda z: share(~(abs(z - unmuted) <= 1), is_clear),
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
    moved = share(~(abs(after - before) <= 1), is_away)
    yield {"measure": "Correction: far points that move by over a sample, %", "seisfacies": moved}


def masks(f3: F3) -> Iterator[Row]:
    run = f3.fit("masks", f3.options.cube / "train", "--data.test_labels", f3.options.cube / "test")
    scores = json.loads((run / "metrics.json").read_bytes())["test"]
    yield {"measure": "Masks: mIoU, %", "seisfacies": [100 * scores["miou"]]}
    yield {"measure": "Masks: inverted traces, %", "seisfacies": [100 * scores["inverted_traces"]]}


def _calibration(
    case: str, f3: F3, result: Path, true: np.ndarray, is_blind: np.ndarray
) -> Iterator[Row]:
    errors = abs(f3.horizons(result) - true)
    has_point = is_blind & np.isfinite(errors)
    for name, values in (
        ("mean confidence", f3.confidence(result)),
        ("within two samples", errors <= 2),
    ):
        yield {"measure": f"{case}: {name}, %", "seisfacies": share(values, has_point)}


def _jumps(maps: np.ndarray) -> list[int]:
    return [sum(np.sum(abs(np.diff(each, axis=a)) * MS > 20) for a in (0, 1)) for each in maps]


def main() -> None:
    on_f3 = {
        case.__name__: case for case in (own_lines, peaks, part, own_file, mute, correction, masks)
    }
    exact = {case.__name__: case for case in (synthetic, channel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cube", type=Path, help="f3.sgy, with masks in train/ and test/")
    parser.add_argument("--cases", nargs="+", choices=[*on_f3, *exact])
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--on_training_lines",
        action="store_true",
        help="score own_lines on the training lines that it leaves unpicked, to choose settings",
    )
    options = parser.parse_args()
    cases = options.cases or [*(on_f3 if options.cube else []), *exact]
    if set(cases) & set(on_f3) and not options.cube:
        parser.error("those cases need --cube")
    f3, rows = options.cube and F3(options), []
    for case in cases:
        for found in exact[case](options) if case in exact else on_f3[case](f3):
            rounded = {
                k: v if k == "measure" else np.round(v, 2).tolist() for k, v in found.items()
            }
            rows.append(json.dumps(rounded))
            print(rows[-1], flush=True)
    head = json.dumps({"steps": options.steps, "seed": options.seed, "machine": machine()})[:-1]
    lines = ",\n".join(rows)
    (options.out / "horizons.json").write_text(f'{head}, "rows": [\n{lines}\n]}}\n', "utf-8")


if __name__ == "__main__":
    main()
