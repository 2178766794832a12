"""Horizon picks from the text files of OpendTect, Petrel, Charisma and IESX, and plain columns."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from seisfacies.io.horizons.table import Table, read_table, role
from seisfacies.io.labels.base import MAX_CLASSES

NULLS = (-999.25, -999.0, -999.99, -9999.0, -9999.25, -9999.99, 9999.0)
MAX_Z = 99_998  # No pick is this deep, so 99999, 1e30 and their like are nulls.
SUMMARY_ROWS = ("Total", "TOTAL", "total", "Sum", "Mean", "Average")
UNITS = {
    "ms": r"ms|msec|milliseconds?",
    "s": r"s|sec|seconds?",
    "m": r"m|met(?:er|re)s?",
    "ft": r"ft|feet",
    "samples": r"samples",
}
# The lines with which our own files say what a missing point means.
UNIT_TOP = "Unit top {} of {}, with {} points. From {} to {}, no point means the unit is absent."
OUTCROPS = "It has no point either where the unit begins with the data, which hides its top."


class UnitTop(NamedTuple):
    """A horizon's place in a set that says where units are absent, as `write_horizons` makes."""

    rank: int
    set_size: int
    points: int
    start: float
    end: float
    outcrops: bool


@dataclass(frozen=True)
class Picks:
    """One horizon in one file, without its nulls.

    Attributes:
        lines: (pick, 2) inline and crossline numbers.
        xy: (pick, 2) coordinates. A lone pair of untitled columns is offered as both.
        unit: The unit of `z`, if the file states one.
        sign: 1 if the file says that `z` is positive down, -1 if negative, else None.
        title: The name that a comment gives the horizon, where `name` is only the file's.
    """

    path: Path
    name: str
    z: np.ndarray
    lines: np.ndarray | None
    xy: np.ndarray | None
    unit: str | None
    sign: int | None
    title: str | None
    top: UnitTop | None


def read_horizons(path: Path, in_depth: bool = False) -> list[Picks]:
    """Read each horizon in a file. `in_depth` chooses between a time and a depth column."""
    table = read_table(path)
    title = re.search(r"^# Horizon: (.*)", table.preamble, re.MULTILINE)
    preamble = table.preamble.replace(title[0], "") if title else table.preamble
    top = _unit_top(preamble)
    if table.cells.empty:
        if top:  # The top of a unit that is nowhere.
            none = np.empty(0)
            return [Picks(path, path.stem, none, None, None, None, None, title and title[1], top)]
        raise InputError(
            f"{path}: holds no picks. A row needs inline, crossline and Z, or X, Y and Z."
        )

    numbers = table.cells.apply(_to_numbers)
    columns, z_title = _titled_columns(table, numbers, in_depth, path)
    columns = columns or _untitled_columns(table, numbers, path)
    _check_cells(table, numbers, columns, path)
    z = numbers[columns["z"]].to_numpy()
    lines, xy = _pair(numbers, columns, "inline", "crossline"), _pair(numbers, columns, "x", "y")
    is_placed = [~np.isnan(pair).any(axis=1) for pair in (lines, xy) if pair is not None]
    is_picked = (np.abs(z) <= MAX_Z) & ~np.isin(z, NULLS) & np.any(is_placed, axis=0)
    names = pd.Series(path.stem, numbers.index)
    if "name" in columns:
        names = table.cells[columns["name"]].astype("string").ffill().fillna(path.stem).str.strip()
        is_picked &= ~names.isin(SUMMARY_ROWS).to_numpy()
    groups = names.groupby(names.where(is_picked), sort=False).indices
    if not 0 < len(groups) < MAX_CLASSES:
        cause = (
            "every Z is null or has no position"
            if not groups
            else f"its names give {len(groups):,} horizons"
        )
        raise InputError(f"{path}: {cause}. Check its columns, and title them in a first row.")
    return [
        Picks(
            path,
            str(name),
            z[rows],
            None if lines is None else lines[rows],
            None if xy is None else xy[rows],
            _unit(z_title, preamble, in_depth),
            _sign(preamble),
            title and title[1].strip(),
            top,
        )
        for name, rows in groups.items()
    ]


def _to_numbers(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _pair(numbers: pd.DataFrame, columns: dict[str, int], *roles: str) -> np.ndarray | None:
    if not set(roles) <= set(columns):
        return None
    pair = numbers[[columns[name] for name in roles]].to_numpy()
    return None if np.isnan(pair).any(axis=1).all() else pair


def _titled_columns(
    table: Table, numbers: pd.DataFrame, in_depth: bool, path: Path
) -> tuple[dict[str, int], str]:
    """Each role's column and the title of Z, or nothing for a table without titles."""
    titles = list(table.titles)
    if not titles:
        return {}, ""
    if numbers[0].isna().all() and role(titles[0]) in ("inline", "crossline", "x", "y"):
        titles.insert(0, "name")  # OpendTect gives the column of names no title.
    titles = titles[: numbers.shape[1]]
    roles = [role(title) for title in titles]
    columns = {name: roles.index(name) for name in roles if name}
    others = [n for n, name in enumerate(roles) if not name and numbers[n].notna().any()]
    wanted = ("z", "depth", "time") if in_depth else ("z", "time", "depth")
    choices = [columns[name] for name in wanted if name in columns][:1] or others
    is_placed = set(columns) >= {"x", "y"} or set(columns) >= {"inline", "crossline"}
    if len(choices) != 1 or not is_placed:
        raise InputError(
            f"{path}: cannot tell the picks among its columns ({', '.join(titles)}). Title them "
            "Inline, Crossline and Z, or X, Y and Z, with one Z column a file."
        )
    return columns | {"z": choices[0]}, titles[choices[0]]


def _untitled_columns(table: Table, numbers: pd.DataFrame, path: Path) -> dict[str, int]:
    """An optional name, then one or two pairs that place the pick, then Z and any attributes."""
    is_past_name = numbers.notna().any().cummax()
    filled = numbers.columns[is_past_name & table.cells.notna().any()].tolist()
    if len(filled) < 3:
        raise InputError(f"{path}: a row needs inline, crossline and Z, or X, Y and Z.")
    columns = {"name": 0} if filled[0] else {}
    first, second = filled[:2], filled[2:4]
    if len(filled) < 5 or not _are_both_places(numbers[first + second].dropna().to_numpy()):
        return columns | dict(
            zip(("inline", "crossline", "x", "y", "z"), first + filled, strict=False)
        )
    lines, xy = sorted((first, second), key=lambda pair: _unlike_line_numbers(numbers[pair]))
    return columns | dict(
        zip(("inline", "crossline", "x", "y", "z"), lines + xy + filled[4:], strict=False)
    )


def _unlike_line_numbers(pair: pd.DataFrame) -> tuple[bool, float]:
    values = pair.dropna().to_numpy()
    return bool((values % 1).any()), float(np.ptp(values, axis=0).sum() + np.abs(values).max())


def _are_both_places(rows: np.ndarray) -> bool:
    """Whether columns 3 and 4 are a second position, rather than Z and an attribute."""
    if not len(rows):
        return False
    if np.median(np.abs(rows[:, 2])) > MAX_Z:
        return bool(np.median(np.abs(rows[:, 2])) < 1e8)
    centred = rows - rows.mean(axis=0)
    first, second = centred[:, :2], centred[:, 2:]
    if not second.any():
        return len(rows) == 1 and rows[0, 0] > MAX_Z and not (rows[0, 2:] % 1).any()
    misfit = second - first @ np.linalg.lstsq(first, second)[0]
    same_shape = np.linalg.matrix_rank(second, rtol=1e-2) == np.linalg.matrix_rank(first, rtol=1e-2)
    return bool(misfit.std() < 0.02 * second.std() and same_shape)


def _check_cells(table: Table, numbers: pd.DataFrame, columns: dict[str, int], path: Path) -> None:
    """Refuse a mistyped number. Words are nulls, and rows of words are titles or totals."""
    used = sorted({column for name, column in columns.items() if name != "name"})
    is_pick = numbers[used].notna().any(axis=1)
    cells = table.cells
    is_short = cells.iloc[:, -1].isna() & numbers[columns["z"]].notna()
    if table.is_spaced and is_short.any():
        raise InputError(
            f"{path}: its rows differ, as pick {is_short.argmax() + 1} has fewer columns than the "
            "first. Write a null, such as -999.25, in each gap."
        )
    for column in used:
        odd = cells[column][is_pick & numbers[column].isna()].dropna().astype(str)
        odd = odd[odd.str.contains(r"\d") & ~odd.str.contains("#")]  # Not #DIV/0! or 1.#QNAN.
        if len(odd):
            raise InputError(
                f"{path}: '{odd.iloc[0][:40]}' in column {column + 1} is not a number. Write plain "
                "numbers, such as 1234.5."
            )


def _unit(z_title: str, preamble: str, in_depth: bool) -> str | None:
    in_title = re.search(r"[(\[ _](\w+)[)\]]?$", z_title)
    in_comments = dict(re.findall(r"unit in (depth|time): *(\w+)", preamble.lower()))
    domains = ("depth", "time") if in_depth else ("time", "depth")
    words = [in_title[1].lower() if in_title else "", *(in_comments.get(d, "") for d in domains)]
    for word in words:
        for unit, pattern in UNITS.items():
            if re.fullmatch(pattern, word):
                return unit
    return role(z_title) if role(z_title) in domains else None


def _sign(preamble: str) -> int | None:
    stated = re.search(r"(positive|negative)[ -]down", preamble.lower())
    return None if not stated else 1 if stated[1] == "positive" else -1


def _unit_top(preamble: str) -> UnitTop | None:
    count, number = r"(\d+)", r"(-?\d+(?:\.\d+)?)"
    stated = re.search(UNIT_TOP.format(count, count, count, number, number), preamble)
    if not stated:
        return None
    rank, set_size, points = map(int, stated.groups()[:3])
    return UnitTop(rank, set_size, points, float(stated[4]), float(stated[5]), OUTCROPS in preamble)
