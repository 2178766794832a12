"""The real commands on one survey, and the rows of a benchmark of their horizons."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import segyio

from benchmarks.horizon_peers import autotrack, grid

MS = 4  # The sample interval of every survey.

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
            run_command(
                "fit", *data, *length, "--seed_everything", self.options.seed, *flags, "--out", run
            )
        return run

    def predict(self, name: str, run: Path, *flags: object, survey: Path | None = None) -> Path:
        if not (result := self.out / f"{name}_result").exists():
            run_command("predict", run, survey or self.survey, *flags, "--out", result)
        return result

    def horizons(self, result: Path) -> np.ndarray:
        maps = np.full((len(self.names), *self.cube.shape[:2]), np.nan)
        for positions, name in zip(maps, self.names, strict=True):
            path = result / "horizons" / f"{name}.charisma"
            inline, crossline, z = pd.read_csv(path, sep=r"\s+", header=None)[[2, 5, 8]].T.values
            positions[inline.astype(int) - self.first[0], crossline.astype(int) - self.first[1]] = z
        return maps / MS

    def confidence(self, result: Path) -> np.ndarray:
        """The XYZ files hold the same points as the Charisma ones, in the same order."""
        maps = self.horizons(result)
        for values, name in zip(maps, self.names, strict=True):
            table = pd.read_csv(
                result / "horizons" / f"{name}.xyz", sep=r"\s+", comment="#", header=None
            )
            values[np.isfinite(values)] = table[3]
        return maps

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


def run_command(*arguments: object) -> None:
    command = [sys.executable, "-m", "seisfacies", *map(str, arguments)]
    subprocess.run([*command, "--trainer.enable_progress_bar", "false"], check=True)


def facies_of(result: Path) -> np.ndarray:
    return segyio.tools.cube(result / "facies.sgy")


def row(measure: str, maps: dict[str, np.ndarray], score: Callable[[np.ndarray], list]) -> Row:
    return {"measure": measure} | {method: score(each) for method, each in maps.items()}


def means(values: np.ndarray, where: np.ndarray) -> list[float]:
    return [float(np.nanmean(each[kept])) for each, kept in zip(values, where, strict=True)]


def share(is_true: np.ndarray, where: np.ndarray) -> list[float]:
    return means(100.0 * is_true, where)
