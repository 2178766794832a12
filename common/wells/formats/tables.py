"""The logs in a table: of one well or many, with one row a depth or one row a bed."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import numbers, texts
from common.io.tables import Column, Table
from common.wells.depths import COARSEST, nearest, read_depths, scaled, step_of
from common.wells.formats import roles
from common.wells.formats.identifiers import stated_name, stated_uwi, well_identities
from common.wells.options import ReadOptions
from common.wells.well import Log, Source

MAX_WELLS = 20_000  # In one table.
MIN_PASS = 5  # Rows. Fewer that step back are a splice.
NO_DEPTH = "no column is headed Depth, DEPT or MD. Name the depth with --data.depth_column."
UNNAMED = (
    "'{}' names no well, so a new one is taken to begin wherever the depths jump. Name the wells, "
    "and save long numbers as text."
)


def table_logs(path: Path, table: Table, options: ReadOptions, default_name: str = "") -> list[Log]:
    """Split a table into one log for each wellbore, or for each of its runs."""
    depths = _depth_columns(table.columns, options.depth_column)
    top, *base = map(read_depths, depths)
    rows = np.flatnonzero(~np.isnan(top + sum(base)))  # Leaves out footers.
    keys = [*depths, *roles.term_columns(table.columns)]
    columns = [c for c in table.columns if c not in keys and not roles.is_identity(c)]
    names, uwis = well_identities(table.columns)
    run = roles.find_named(table.columns, roles.RUN)
    runs = texts(run.cells, fill_down=True) if run else None
    groups = _groups(rows, _respelled(names, top), uwis, *roles.row_units(table, depths), runs)
    logs = []
    for (name, uwi, unit, reference, _), at in groups:
        wells, notes = {stated_name(name) or stated_name(uwi) or default_name: at}, []
        if (name or uwi) and not (stated_name(name) or stated_name(uwi)):
            parts = enumerate(_passes(top, at, at_gaps=True), 1)
            wells = {f"{path.stem} {name or uwi} ({number})": part for number, part in parts}
            notes = [UNNAMED.format(name or uwi)]
        else:
            _check_is_one_well(name or uwi, top, _passes(top, at), columns)
        for well, part in wells.items():
            source = Source(path, top[part], unit or options.depth_unit or "", 1, part)
            source.reference, source.base = reference, base[0][part] if base else None
            logs.append(Log(well, stated_uwi(uwi), scaled(source), columns, notes=notes))
    if lost := len(top) - len(rows):
        logs[0].notes = [*logs[0].notes, f"In its file, rows with no depth are left out: {lost:,}."]
    return logs


def _depth_columns(columns: list[Column], chosen: str | None) -> list[Column]:
    """Return the depth, or the top and base of beds."""
    depth = roles.find_depth(columns, roles.DEPTH, chosen)
    if roles.has_intervals(columns) and not (depth and depth.heading.reference in ("", "MD")):
        edges = [*filter(None, (roles.find_depth(columns, r) for r in (roles.TOP, roles.BASE)))]
        # Beside a depth, they may be those of each row's formation.
        if depth is None or 2 * len(pd.unique(edges[0].cells)) > len(depth.cells):
            return edges
    if depth is None:
        raise InputError(NO_DEPTH)
    return [depth]


def _respelled(names: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Let a row that goes on from the last, under its name in another case, keep that name."""
    starts = np.flatnonzero(names[1:] != names[:-1]) + 1
    names, step = names.copy(), step_of(depth[~np.isnan(depth)])
    for start, end in pairwise([*starts, len(names)]):
        is_next = abs(depth[start] - depth[start - 1] - step) < abs(step) / 10
        if is_next and names[start].casefold() == names[start - 1].casefold():
            names[start:end] = names[start - 1]
    return names


def _groups(rows: np.ndarray, *keys: np.ndarray | None) -> list[tuple[tuple, np.ndarray]]:
    """Return each combination of the keys with its rows, in the order of the file."""
    if not len(rows):
        raise InputError("no row has both a top and a base. Use plain numbers.")
    given = [key[rows] for key in keys if key is not None]
    starts = np.flatnonzero(np.append(True, np.any([key[1:] != key[:-1] for key in given], axis=0)))
    blocks: dict[tuple, list[np.ndarray]] = {}
    for block in np.split(rows, starts[1:]):
        blocks.setdefault(tuple(k if k is None else k[block[0]] for k in keys), []).append(block)
    if len(blocks) > MAX_WELLS:
        raise InputError(f"more than {MAX_WELLS:,} wells. Check its column of well names.")
    return [(key, np.concatenate(each)) for key, each in blocks.items()]


def _passes(depth: np.ndarray, rows: np.ndarray, at_gaps: bool = False) -> list[np.ndarray]:
    """Cut the rows wherever their depths start again. Rows in no order are one pass."""
    steps = np.diff(depth[rows])
    is_cut = steps * np.sign(np.sign(steps).sum()) < 0
    if at_gaps and len(steps):
        is_cut |= np.abs(steps) > COARSEST * np.median(np.abs(steps))
    return np.split(rows, np.flatnonzero(is_cut) + 1) if 4 * is_cut.sum() < len(rows) else [rows]


def _check_is_one_well(
    name: str, depth: np.ndarray, passes: list[np.ndarray], columns: list[Column]
) -> None:
    """Refuse passes that would be averaged, though they may well be other wells."""
    for one, other in pairwise(passes):
        changed = [
            column.name
            for column in columns
            if len(pd.unique(column.cells[one])) == len(pd.unique(column.cells[other])) == 1
            and len(set(texts(column.cells[[one[0], other[0]]])) - {""}) == 2
            and min(len(one), len(other)) > 1
        ]
        one = one[np.argsort(depth[one])]
        beside = one[nearest(depth[one], depth[other])]
        is_repeat = np.abs(depth[beside] - depth[other]) <= step_of(depth[one]) / 2
        enough = MIN_PASS if changed else max(MIN_PASS, min(len(one), len(other)) / 2)
        changes = (numbers(c.cells[beside]) - numbers(c.cells[other]) for c in columns)
        is_logged_twice = is_repeat.sum() >= enough and any(
            np.mean(np.abs(change[is_repeat]) > 0) > 0.5 for change in changes
        )
        if is_logged_twice or (changed and not name):
            where = f"where {changed[0]} changes" if changed else f"at {depth[other[0]]:g}"
            column = "Name that column" if changed else "Add a column"
            raise InputError(
                f"the depths{name and f' of {name}'} start again {where}. {column} "
                f"{'Wellbore' if name else 'Well'} if these are other holes, or Run if they are "
                "runs in one."
            )
