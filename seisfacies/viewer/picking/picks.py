"""The user's picks on one survey, saved after every change as files that `fit` reads."""

import re
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.io.cells import tidy
from common.io.outputs import file_name
from seisfacies.io.horizons.reading import MAX_HORIZONS, read_picks
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.labels.painted.points import code_in
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources
from seisfacies.io.survey import Geometry
from seisfacies.viewer.picking.files import horizon_text, painted_text, save

PAINTED = "painted.txt"
MAX_NAME = 60

Paint = dict[tuple[int, int], str | None]
"""The class of each (cell, sample); None where it is rubbed out."""


@dataclass(frozen=True)
class HorizonEdit:
    """New `positions` at some `cells`: NaN to erase, and infinite for absent."""

    name: str
    cells: np.ndarray
    positions: np.ndarray


@dataclass(frozen=True)
class Renaming:
    name: str
    new_name: str


@dataclass(frozen=True)
class PaintEdit:
    paint: Paint


Edit = HorizonEdit | Renaming | PaintEdit


class Picks:
    """Places are cells of the whole file's flattened grid, and samples of its whole traces.

    Attributes:
        horizons: Each horizon's position in every cell: NaN unpicked, and infinite where absent.
        painted: The class of each painted sample, by cell.
    """

    def __init__(self, folder: Path, geometry: Geometry) -> None:
        self.folder, self.geometry = folder, geometry
        self.horizons: dict[str, np.ndarray] = {}
        self.painted: dict[int, dict[int, str]] = {}
        self._paths: dict[str, Path] = {}
        for path in sorted(folder.glob("horizon_*.txt"), key=lambda p: (len(p.name), p.name)):
            for horizon in self._read(path).horizons:
                self.horizons[horizon.name] = own_positions(horizon)
                self._paths[horizon.name] = path
        for points in self._read(folder / PAINTED).points if (folder / PAINTED).exists() else []:
            for (row, column, sample), name in zip(
                points.cells.tolist(), points.classes, strict=True
            ):
                self.painted.setdefault(row * geometry.shape[1] + column, {})[sample] = str(name)

    @property
    def classes(self) -> list[str]:
        return sorted({name for trace in self.painted.values() for name in trace.values()})

    @property
    def coverage(self) -> np.ndarray:
        """(inline, crossline), true where a trace has a pick or paint."""
        covered = np.zeros(self.geometry.present.size, bool)
        covered[[*self.painted]] = True
        for positions in self.horizons.values():
            covered |= ~np.isnan(positions)
        return covered.reshape(self.geometry.present.shape)

    def horizon(self, name: str) -> np.ndarray:
        """A horizon's positions, all NaN if it has no pick yet."""
        if name in self.horizons:
            return self.horizons[name]
        return np.full(self.geometry.present.size, np.nan, np.float32)

    def class_at(self, cell: int, sample: int) -> str | None:
        return self.painted.get(cell, {}).get(sample)

    def require_horizon_name(self, name: str, replacing: str | None = None) -> None:
        if replacing is not None or name not in self.horizons:
            _require_new(name, [each for each in self.horizons if each != replacing])

    def require_class_name(self, name: str) -> None:
        if name not in self.classes:
            _require_new(name, self.classes)
            if code_in(name) not in (None, *range(BLANK)):
                raise InputError(f"'{name}' would be read as no class. Give it a word.")

    def apply(self, edit: Edit) -> Edit:
        """Save an edit, and return the one that undoes it. If saving fails, nothing changes."""
        match edit:
            case HorizonEdit(name, cells, positions):
                changed = self.horizon(name).copy()
                undoing = replace(edit, positions=changed[cells])
                changed[cells] = positions
                self._save_horizon(name, name, changed)
                return undoing
            case Renaming(name, new_name):
                self._save_horizon(name, new_name, self.horizon(name))
                return Renaming(new_name, name)
            case PaintEdit(paint):
                before = {place: self.class_at(*place) for place in paint}
                painted = _with(self.painted, paint)
                text = painted_text(painted, self.geometry) if painted else None
                save(self.folder / PAINTED, text)
                self.painted = painted
                return PaintEdit(before)

    def _save_horizon(self, name: str, new_name: str, positions: np.ndarray) -> None:
        # A name is the user's text, so it goes inside the file and never into its path.
        free = (self.folder / f"horizon_{number}.txt" for number in count(1))
        path = self._paths.get(name) or next(path for path in free if not path.exists())
        is_empty = bool(np.isnan(positions).all())
        save(path, None if is_empty else horizon_text(new_name, positions, self.geometry))
        if is_empty or new_name != name:
            self.horizons.pop(name, None)
            self._paths.pop(name, None)
        if not is_empty:
            self.horizons[new_name], self._paths[new_name] = positions, path

    def _read(self, path: Path) -> LabelSources:
        return read_picks([path], self.geometry, ReadOptions(), path)


def own_positions(horizon: Horizon) -> np.ndarray:
    """The picks that a user made, without a run's unedited points, in the flattened grid."""
    positions = np.select([horizon.absent, horizon.predicted], [np.inf, np.nan], horizon.positions)
    return positions.astype(np.float32).ravel()


def _require_new(name: str, taken: list[str]) -> None:
    """Refuse a name that would not come back from a file, or from `predict`, as it was typed."""
    if not 0 < len(name) <= MAX_NAME or name != tidy(name):
        raise InputError(f"Give a name of 1 to {MAX_NAME} characters, on one line.")
    if not re.search(r"\w", name) or name[0] in "=+-@":
        raise InputError(f"A spreadsheet would not keep '{name}' as text. Begin it with a letter.")
    if twins := [
        each for each in taken if file_name(each).casefold() == file_name(name).casefold()
    ]:
        raise InputError(f"'{name}' is too like '{twins[0]}'. Choose that one, or another name.")
    if len(taken) >= MAX_HORIZONS:
        raise InputError(f"There are {MAX_HORIZONS} names already, which is the limit.")


def _with(painted: dict[int, dict[int, str]], paint: Paint) -> dict[int, dict[int, str]]:
    """A copy of `painted` with some more `paint`."""
    changed = painted | {cell: dict(painted.get(cell, {})) for cell in {cell for cell, _ in paint}}
    for (cell, sample), name in paint.items():
        if name is None:
            changed[cell].pop(sample, None)
        else:
            changed[cell][sample] = name
    return {cell: trace for cell, trace in changed.items() if trace}
