"""From the text files of an interpretation to horizons and classified points on a survey."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers, texts
from common.io.tables import naming
from common.wording import counted, listed
from seisfacies.io.horizons.columns import NotPicks
from seisfacies.io.horizons.files import Picks, read_file
from seisfacies.io.horizons.on_lines.placing import LinePlacer
from seisfacies.io.horizons.placing import Placer
from seisfacies.io.lines.numbers import LineNumbers
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources, Points
from seisfacies.io.survey import Geometry, span

MAX_HORIZONS = 99
SAME = 0.02  # In samples. Saving a file again rounds Z by less, and an edit moves it by more.

log = logging.getLogger(__name__)


class Placed(NamedTuple):
    """One file's picks of one horizon.

    Attributes:
        cells: Their places in the flattened grid.
        positions: In samples; infinite where the file says `absent`.
        returned: What `predict` wrote there, if this is its file.
        picked: True where that was the user's own pick.
    """

    cells: np.ndarray
    positions: np.ndarray
    returned: np.ndarray | None = None
    picked: np.ndarray | None = None


def read_picks(
    paths: list[Path],
    geometry: Geometry,
    options: ReadOptions,
    origin: Path,
    lines: Sequence[LineNumbers] = (),
) -> LabelSources:
    """Read every file. Picks of one name are one horizon, whichever files they are in.

    The `lines` of a 2D survey share the vertical axis of `geometry`, and are laid end to end.
    """
    placer = Placer(geometry, options.unlabelled)
    if not geometry.is_3d:
        placer = LinePlacer(lines or [LineNumbers.of_grid(geometry)], options.unlabelled)
    reader = _Reader(placer, options.encoding, origin)
    # `predict` puts a horizon's name and unit in NAME.xyz, and they hold for NAME.charisma too.
    for path in sorted(paths, key=lambda path: path.suffix == ".charisma"):
        with naming(path):
            try:
                reader.add(path)
            except NotPicks as other:
                if path == origin:
                    raise
                reader.sources.account.append(f"{path.name}: left out: {other}")
    sources = reader.sources
    for name, files in reader.horizons.items():
        with naming(origin):
            sources.horizons.append(_merged(name, files, placer, sources.account))
    positions = np.concatenate(
        [[], *(h.positions[np.isfinite(h.positions)] for h in sources.horizons)]
    )
    if len(positions) and not _on_record(positions, geometry).any():
        z = geometry.samples[0] + geometry.interval * positions
        raise InputError(
            f"{origin}: the picks (Z {span(z)}) miss the survey ({geometry.extent}). Check "
            "their unit."
        )
    return sources


class _Reader:
    """Places the picks of one file after another, and accounts for them."""

    def __init__(self, placer: Placer, encoding: str | None, origin: Path) -> None:
        self.placer, self.geometry, self.encoding = placer, placer.geometry, encoding
        self.sources = LabelSources(origin, line_names=placer.line_names)
        self.horizons: dict[str, list[Placed]] = defaultdict(list)
        self._titled: dict[str, Picks] = {}

    def add(self, path: Path) -> None:
        wanted = "depth" if self.geometry.unit in ("m", "ft") else "time"
        on_lines = isinstance(self.placer, LinePlacer)
        for picks in map(self.placer.settled, read_file(path, wanted, self.encoding, on_lines)):
            if picks.title:
                self._titled[picks.name] = replace(picks, roles={})
            elif twin := self._titled.get(picks.name):  # Charisma's layout has no header.
                unit, sign = picks.unit or twin.unit, picks.sign or twin.sign
                picks = replace(picks, title=twin.title, unit=unit, sign=sign)
            left_out: Counter[str] = Counter()
            used = self._add_grid(picks) if picks.grid else self._add_rows(path, picks, left_out)
            reasons = [f"{count:,} {reason}" for reason, count in left_out.items() if count]
            if picks.unused:
                reasons.append(
                    f"{counted(len(picks.unused), 'column')} ({listed(picks.unused, 5)})"
                )
            rest = [f"Left out: {', '.join(reasons)}."] if reasons else []
            notes = [] if picks.grid else self.placer.notes
            self.sources.account.append(" ".join([f"{path.name}: {used}.", *notes, *rest]))

    def _add_grid(self, picks: Picks) -> str:
        grid, xy = picks.grid, self.geometry.xy
        assert grid is not None
        if xy is None:
            raise InputError("a grid is placed by X and Y, and the survey has no coordinates.")
        nodes, reading = self.placer.positions(picks.roles["z"].cells, picks)
        positions = grid._replace(values=nodes.reshape(grid.values.shape)).at(xy).ravel()
        cells = np.flatnonzero(np.isfinite(positions))
        if not len(cells):
            corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * np.subtract(grid.values.shape, 1)
            extents = self.placer.extents(None, grid.origin + corners @ grid.steps)
            raise InputError(f"its {grid.format} grid has no value on the survey.\n{extents}")
        self.horizons[picks.name].append(Placed(cells, positions[cells]))
        return f"{grid.format} grid of '{picks.name}', on {counted(len(cells), 'trace')}, {reading}"

    def _add_rows(self, path: Path, picks: Picks, left_out: Counter[str]) -> str:
        roles, z = picks.roles, picks.roles["z"].cells
        cells, distances, place = self.placer.cells(picks)
        groups = {picks.title or picks.name: np.arange(len(z))}
        if "name" in roles and "class" not in roles:
            names = pd.Series(texts(roles["name"].cells, fill_down=True)).replace("", picks.name)
            groups = names.groupby(names, sort=False).indices
        if len(count := {*self.horizons, *groups}) > MAX_HORIZONS:
            raise InputError(
                f"makes {len(count):,} horizons, of {MAX_HORIZONS} at most. Give fewer."
            )
        positions, reading = np.full(len(z), np.nan), ""
        for rows in groups.values():
            positions[rows], how = self.placer.positions(z[rows], picks)
            reading = how or reading
        if z.dtype == object:
            positions[pd.Series(z).astype(str).str.strip().str.lower() == "absent"] = np.inf
        if not (is_pick := ~np.isnan(positions)).any():
            raise NotPicks("every Z is null. If its columns are in another order, title them.")
        keep = is_pick & (cells >= 0)
        self.placer.require_overlap(picks, keep.sum(), is_pick.sum())
        left_out.update({"with no Z": np.sum(~is_pick), "off the survey": np.sum(is_pick & ~keep)})
        if "class" in roles:
            what = self._add_points(path, picks, cells, np.where(keep, positions, np.nan), left_out)
        else:
            kept = {
                name: _nearest(rows[keep[rows]], cells, distances) for name, rows in groups.items()
            }
            what = self._add_horizons(picks, kept, cells, positions)
            left_out["beside a nearer pick"] = keep.sum() - sum(map(len, kept.values()))
        return ", ".join(filter(None, [what, f"by {place}", reading]))

    def _add_horizons(
        self, picks: Picks, kept: dict[str, np.ndarray], cells: np.ndarray, positions: np.ndarray
    ) -> str:
        for name, rows in kept.items():
            placed = Placed(cells[rows], positions[rows])
            if {"predicted", "picked"} <= set(picks.roles):
                returned, _ = self.placer.positions(picks.roles["predicted"].cells[rows], picks)
                picked = parse_numbers(picks.roles["picked"].cells[rows]) == 1
                placed = placed._replace(returned=returned, picked=picked)
            if len(rows):
                self.horizons[name].append(placed)
        return listed([f"{counted(len(rows), 'pick')} of '{n}'" for n, rows in kept.items()], 6)

    def _add_points(
        self,
        path: Path,
        picks: Picks,
        cells: np.ndarray,
        positions: np.ndarray,
        left_out: Counter[str],
    ) -> str:
        classes = texts(picks.roles["class"].cells)
        inside = _on_record(positions, self.geometry)
        keep = inside & (classes != "")
        left_out["off the record"] = np.sum(~np.isnan(positions) & ~inside)
        left_out["with no class"] = np.sum(inside & ~keep)
        if not keep.any():
            raise InputError(f"no point with a class lies in the survey ({self.geometry.extent}).")
        traces = np.unravel_index(cells[keep], self.geometry.present.shape)
        found = np.column_stack([*traces, np.rint(positions[keep]).astype(int)])
        self.sources.points.append(Points(path, found, classes[keep].astype(str)))
        return counted(len(found), "classified point")


def _nearest(rows: np.ndarray, cells: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Of the `rows` in each trace's bin, those nearest to it."""
    least = np.full(cells.max() + 1, np.inf)
    np.minimum.at(least, cells[rows], distances[rows])
    return rows[distances[rows] == least[cells[rows]]]


def _on_record(positions: np.ndarray, geometry: Geometry) -> np.ndarray:
    return (positions > -0.5) & (positions < len(geometry.samples) - 0.5)


def _merged(name: str, files: list[Placed], placer: Placer, account: list[str]) -> Horizon:
    """One horizon. Anything that differs from what `predict` returned is a pick, and wins."""
    geometry = placer.geometry
    low, high, returned = np.full((3, geometry.present.size), np.nan)
    was_picked, is_given = np.zeros((2, geometry.present.size), bool)
    for file in files:
        if file.returned is not None:
            np.fmin.at(returned, file.cells, file.returned)  # A row that is added has none.
            was_picked[file.cells[file.picked]] = True
    for cells, positions, *_ in files:
        is_given[cells] = True
        is_new = ~(np.abs(positions - returned[cells]) < SAME)
        np.fmin.at(low, cells[is_new], positions[is_new])
        np.fmax.at(high, cells[is_new], positions[is_new])
    unedited, disagree = is_given & np.isnan(low), high > low + 1
    if 2 * disagree.sum() > max(is_given.sum(), 4):
        raise InputError(
            f"'{name}' has picks over a sample apart on {disagree.sum():,} of its traces. Give "
            "each horizon its own file name, or title their column of names Horizon."
        )
    absent = np.isinf(low)
    positions = np.where(unedited, returned, np.where(disagree | absent, np.nan, (low + high) / 2))
    predicted = unedited & ~was_picked
    facts = {
        "as predicted": predicted.sum(),
        "edited": np.sum(np.isfinite(returned) & ~unedited & ~disagree),
        "marked absent": absent.sum(),
        "above or below the record": np.sum(
            np.isfinite(positions) & ~_on_record(positions, geometry)
        ),
        "left out, as their picks disagree": disagree.sum(),
    }
    if told := [f"{counted(count, 'trace')} {fact}" for fact, count in facts.items() if count]:
        account.append(f"'{name}': {', '.join(told)}.")
    if disagree.any():
        where = placer.places(disagree)
        log.warning("'%s' has picks that disagree, which are left out, on %s.", name, where)
    return Horizon(
        name, *(each.reshape(geometry.present.shape) for each in (positions, absent, predicted))
    )
