"""Put picks on 2D lines, by the line's name and a number along it, or by X and Y."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers, texts
from common.io.tables import Column
from common.wording import counted, listed
from seisfacies.io.horizons.files import Picks
from seisfacies.io.horizons.on_lines.coordinates import NAMED_REACH, Navigation
from seisfacies.io.horizons.on_lines.numbering import by_numbers, numberings
from seisfacies.io.horizons.placing import Placer
from seisfacies.io.labels.lines import places
from seisfacies.io.lines.crossings import REACH
from seisfacies.io.lines.names import line_in, match_lines
from seisfacies.io.lines.numbers import LineNumbers, traces_at
from seisfacies.io.survey import Geometry, span

log = logging.getLogger(__name__)


class Group(NamedTuple):
    """The rows of one line name, and the lines that they lie on. `by_xy` if X and Y show that."""

    name: str
    rows: np.ndarray
    lines: list[int]
    by_xy: bool


class LinePlacer(Placer):
    """Its cells are those of all the lines end to end, as in its `geometry`."""

    def __init__(self, lines: Sequence[LineNumbers], null: float | None) -> None:
        self.lines, self._names = lines, [line.names for line in lines]
        self._map = Navigation(lines)
        self.starts = self._map.starts
        super().__init__(_end_to_end(lines), null)

    def settled(self, picks: Picks) -> Picks:
        """`picks`, with their lines taken from a column of names or the file's name, if there."""
        if picks.grid or _line_column(picks):
            return picks
        return self._with_names_as_lines(picks) or self._on_line_of_file(picks) or picks

    def _with_names_as_lines(self, picks: Picks) -> Picks | None:
        """Names with no title are lines if they fit files, or if each keeps to its own line."""
        if not (names := picks.roles.get("name")) or names.name:
            return None
        roles = {key: column for key, column in picks.roles.items() if key != "name"}
        as_lines = replace(picks, roles=roles | {"line": names})
        groups = self._groups(as_lines)
        lines = [line for group in groups for line in group.lines]
        are_apart = 0 < len(lines) == len({*lines}) == sum(bool(group.lines) for group in groups)
        are_apart &= min(len(groups), len(self.lines)) > 1
        is_named = any(match_lines([group.name for group in groups], self._names))
        return as_lines if is_named or are_apart else None

    def _on_line_of_file(self, picks: Picks) -> Picks | None:
        """A file for one line may be called `ST85-7`, or `Chalk_ST85-7`."""
        if len(self.lines) == 1 or not (found := line_in(picks.name, self._names)):
            return None
        line, spelt, rest = found
        xy = picks.pair("x", "y")
        if xy is not None and np.mean(self._map.traces_near(line, xy, NAMED_REACH)[1] >= 0) < 0.9:
            return None
        names = np.full(len(picks.roles["z"].cells), spelt, object)
        roles = picks.roles | {"line": Column("Line", cells=names)}
        return replace(picks, name=rest or "Horizon", roles=roles)

    def cells(self, picks: Picks) -> tuple[np.ndarray, np.ndarray, str]:
        if len(self.lines) == 1 and "inline" in picks.roles and "line" not in picks.roles:
            return super().cells(picks)
        xy, groups = picks.pair("x", "y"), self._groups(picks)
        count, ways = len(picks.roles["z"].cells), []
        cells, distances = np.full(count, -1), np.zeros(count)
        for group in groups:
            if group.by_xy and xy is not None:
                reach = NAMED_REACH if group.name else REACH
                found = self._map.nearest(xy[group.rows], group.lines, reach)
                cells[group.rows], distances[group.rows] = found
                self._part_twins(picks, group, cells, distances)
                ways = ["X and Y"]
        if numbered := [group for group in groups if group.lines and not group.by_xy]:
            kind, positions = by_numbers(
                picks, [(self.lines[g.lines[0]], g.rows) for g in numbered]
            )
            for group, at in zip(numbered, positions, strict=True):
                rows, at = group.rows[np.isfinite(at)], at[np.isfinite(at)]
                cells[rows] = self.starts[group.lines[0]] + np.rint(at)
                distances[rows] = np.abs(at - np.rint(at))
            ways.append(kind)
        cells[~self.geometry.present.ravel()[cells]] = -1
        if not (cells >= 0).any():
            raise InputError(f"its picks miss the survey.\n{self._both_sides(groups, picks)}")
        self.notes = self._notes(groups, cells)
        for name, _, lines, _ in groups:
            if len(lines) == 1 and name not in ("", file := self._names[lines[0]][0]):
                self.line_names.setdefault(file, name)
        return cells, distances, " and ".join(ways)

    def require_overlap(self, picks: Picks, on_survey: int, count: int) -> None:
        if "line" not in picks.roles:  # A line's name shows that its picks belong to it.
            super().require_overlap(picks, on_survey, count)

    def extents(self, lines: np.ndarray | None, xy: np.ndarray | None) -> str:
        if len(self.lines) == 1:
            return super().extents(lines, xy)
        return f"It has {_area(xy)}; the lines have {_area(self.geometry.xy)}."

    def places(self, traces: np.ndarray) -> str:
        if len(self.lines) == 1:
            return super().places(traces)
        parts = zip(self.lines, np.split(traces, self.starts[1:-1]), strict=True)
        found = [
            f"{n.names[0]} ({places(part[None], n.geometry)})" for n, part in parts if part.any()
        ]
        return listed(found, 3)

    def _groups(self, picks: Picks) -> list[Group]:
        """X and Y say which line a name stands for. Without them, the name must fit a file's."""
        roles, xy, everywhere = picks.roles, picks.pair("x", "y"), [*range(len(self.lines))]
        has_xy = xy is not None and self.geometry.xy is not None
        if not (column := _line_column(picks)):
            rows = np.arange(len(roles["z"].cells))
            if not has_xy and len(self.lines) > 1:
                raise InputError(
                    "does not say which line its picks are on. Add a column titled Line"
                    + (", as the lines have no coordinates." if xy is not None else ", or X and Y.")
                )
            return [Group("", rows, everywhere, has_xy)]
        names = pd.Series(texts(column.cells, fill_down=True))
        by_name = names.groupby(names, sort=False).indices
        matches = match_lines([*map(str, by_name)], self._names)
        numbered = [(n[0], rows) for n, rows in zip(matches, by_name.values(), strict=True) if n]
        has_xy = has_xy and not self._is_in_another_datum(picks, numbered)
        groups = []
        for (name, rows), named in zip(by_name.items(), matches, strict=True):
            along = self._map.along(xy[rows], named) if has_xy and xy is not None else []
            if not along and len(named) > 1:
                files = listed([self.lines[line].names[0] for line in named], 4)
                raise InputError(
                    f"its line '{name}' may be any of {files}. Name it as its file is."
                )
            if not along and not has_xy and len(by_name) == len(self.lines) == 1:
                named = everywhere
            groups.append(Group(str(name), rows, along or named, bool(along)))
        return groups

    def _is_in_another_datum(self, picks: Picks, named: list[tuple[int, np.ndarray]]) -> bool:
        """Whether X and Y miss the lines, all by one offset from where names and numbers put them.

        Those on a line that runs along the offset would then slide to other traces.
        """
        xy = picks.pair("x", "y")
        if xy is None or not any(self._map.miss_every_line(xy[rows]) for _, rows in named):
            return False
        groups, offsets = [(self.lines[line], rows) for line, rows in named], np.empty((0, 2))
        for (line, rows), at in zip(groups, by_numbers(picks, groups)[1], strict=True):
            own = xy[rows[at >= 0]] - line.xy[np.rint(at[at >= 0]).astype(int)]
            offsets = np.vstack([offsets, own[np.isfinite(own).all(axis=1)]])
        if not len(offsets):
            return False
        scatter = np.hypot(*(offsets - np.median(offsets, axis=0)).T)
        return bool(np.percentile(scatter, 90) < self._map.spacing)

    def _part_twins(
        self, picks: Picks, group: Group, cells: np.ndarray, distances: np.ndarray
    ) -> None:
        """Where traces share their coordinates or have none, a pick's CDP says which it is on."""
        xy, column = picks.pair("x", "y"), picks.roles.get("crossline")
        if xy is not None and column and len(group.lines) == 1:
            line = self.lines[group.lines[0]]
            at = traces_at(line.cdps, parse_numbers(column.cells[group.rows]))
            rows, at = group.rows[at % 1 == 0], at[at % 1 == 0].astype(int)
            is_as_near = ~(np.hypot(*(line.xy[at] - xy[rows]).T) > distances[rows] + 1e-6)
            is_as_near &= (cells[rows] >= 0) | np.isnan(line.xy[at, 0])
            cells[rows[is_as_near]] = self.starts[group.lines[0]] + at[is_as_near]

    def _notes(self, groups: list[Group], cells: np.ndarray) -> list[str]:
        """Which names were taken for other files, and which have no pick on any."""
        used = [group for group in groups if group.name and (cells[group.rows] >= 0).any()]
        files = [" and ".join(self.lines[n].names[0] for n in group.lines) for group in used]
        renamed = [
            f"{g.name} is {file}" for g, file in zip(used, files, strict=True) if g.name != file
        ]
        notes = [f"Lines: {listed(renamed, 6)}."] if renamed else []
        if lost := [g.name for g in groups if g.name and (cells[g.rows] < 0).all()]:
            notes.append(f"Picks on {listed(lost, 6)} are left out, as they fit no file.")
            if len(self.lines) > 1:
                log.warning("%s", notes[-1])
        return notes

    def _both_sides(self, groups: list[Group], picks: Picks) -> str:
        if matched := next((group for group in groups if group.lines and not group.by_xy), None):
            line = self.lines[matched.lines[0]]
            given = [span(numbers[matched.rows]) for numbers, _ in numberings(picks)]
            shots = (
                "no shotpoints"
                if line.shotpoints is None
                else f"shotpoints {span(line.shotpoints)}"
            )
            return (
                f"On {matched.name or 'the line'} it has {' and '.join(given) or 'no numbers'}, "
                f"and {_area(picks.pair('x', 'y'))}; the file has CDPs {span(line.cdps)}, "
                f"{shots} and {_area(line.geometry.xy)}."
            )
        if not groups[0].name or len(self.lines) == 1:
            return self.extents(None, picks.pair("x", "y"))
        return (
            f"It has {counted(len(groups), 'line')} ({listed([g.name for g in groups], 4)}); the "
            f"files are {listed([line.names[0] for line in self.lines], 4)}. Name them alike."
        )


def _line_column(picks: Picks) -> Column | None:
    """A line may have a number for a name, unless that column has no title and stands for X too."""
    numbers = picks.roles.get("inline")
    column = picks.roles.get("line") or (None if numbers is picks.roles.get("x") else numbers)
    return column if column and pd.notna(column.cells).any() else None


def _end_to_end(lines: Sequence[LineNumbers]) -> Geometry:
    first = lines[0].geometry
    if len(lines) == 1:
        return first
    present = np.hstack([line.geometry.present for line in lines])
    xy = np.vstack([line.xy for line in lines])[None]
    xy_if_known = xy if np.isfinite(xy).any() else None
    return replace(first, crosslines=np.arange(present.size), present=present, xy=xy_if_known)


def _area(xy: np.ndarray | None) -> str:
    return "no coordinates" if xy is None else f"X {span(xy[..., 0])}, Y {span(xy[..., 1])}"
