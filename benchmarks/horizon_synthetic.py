"""The cases of the horizons' benchmark whose truth is exact."""

import argparse
from collections.abc import Iterator

import numpy as np
import segyio
from scipy.ndimage import binary_dilation

from benchmarks.horizon_bench import MS, Bench, Row, facies_of, means, row, share
from seisfacies.data.synthetic import WAVELET_HZ, write_synthetic_survey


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
        errors = {method: means(abs(z - true) * MS, is_blind & where) for method, z in maps.items()}
        yield {"measure": f"Synthetic: mean error {name}, ms"} | errors
    yield row("Synthetic: present, with a point, %", maps, lambda z: share(z > 0, is_blind))
    yield row(
        "Synthetic: absent, yet drawn, %",
        maps,
        lambda z: share(z[1:3] > 0, is_absent[1:3]),
    )


def channel(options: argparse.Namespace) -> Iterator[Row]:
    """A winding channel with a quiet fill, picked with its two neighbours on three inlines."""
    folder, shape = options.out / "channel", (96, 192, 128)
    _, above, below, _ = write_synthetic_survey(folder, 3, shape)
    inlines, crosslines = np.ogrid[: shape[0], : shape[1]]
    depth = 12 * (1 - ((crosslines - 140 - 22 * np.sin(inlines / 14)) / 20) ** 2)
    true = np.where(depth > 0, [above + 5, above + 5 + depth], np.nan)
    tops, bases = np.arange(shape[2]) - true[..., None]
    is_inside = (tops >= 0) & (bases < 0)
    with segyio.open(folder / "survey.sgy", "r+") as file:
        fill = 100 * np.random.default_rng(0).normal(size=shape)
        cube = np.where(is_inside, fill, segyio.tools.cube(file))
        cube += 1200 * np.nan_to_num(_ricker(bases) - _ricker(tops))
        file.trace = cube.astype(np.float32).reshape(-1, shape[2])
    bench = Bench(folder / "survey.sgy", ["above", "below", "Top_Channel", "Base_Channel"], options)
    is_picked = np.isin(inlines, [14, 48, 82])
    picks = np.where(is_picked, [above, below, *true], np.nan)
    result = bench.predict("channel", bench.fit("channel", picks))
    is_blind, found = np.isfinite(true) & ~is_picked, facies_of(result) == 3
    maps = {"seisfacies": bench.horizons(result)[2:]}
    yield row(
        "Channel: mean error, ms",
        maps,
        lambda z: means(abs(z - true) * MS, is_blind),
    )
    shares = [(found & is_inside).sum() / (found | is_inside).sum(), found.sum() / is_inside.sum()]
    yield {
        "measure": "Channel: beside the true one, %",
        "seisfacies": [100 * s for s in shares],
    }


def _ricker(lags: np.ndarray) -> np.ndarray:
    phase = (np.pi * WAVELET_HZ * lags * MS / 1000) ** 2
    return (1 - 2 * phase) * np.exp(-phase)
