"""The logs in a table: of one well or many, with one row a depth or one row a bed."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import numbers, texts
from common.io.tables import Column, Table
from lithogiat.io.depths import nearest, read_depths, scaled, step_of
from lithogiat.io.formats import roles
from lithogiat.io.options import ReadOptions
from lithogiat.io.well import Log, Source

MAX_WELLS = 20_000  # In one table.
MIN_PASS = 5  # Rows. Fewer that step back are a splice.
NO_DEPTH = "no column is headed Depth, DEPT or MD. Name the depth with --data.depth_column."


def table_logs(path: Path, table: Table, options: ReadOptions, default_name: str = "") -> list[Log]:
    """Split a table into one log for each wellbore, or for each of its runs."""
    depths = _depth_columns(table.columns, options.depth_column)
    values = [read_depths(column) for column in depths]
    rows = np.flatnonzero(~np.isnan(sum(values)))  # Leaves out footers.
    keys = [*depths, roles.find_unit_column(table.columns)]
    columns = [c for c in table.columns if c not in keys and not roles.is_identity(c)]
    run = roles.find_named(table.columns, roles.RUN)
    groups = _groups(
        rows,
        *roles.well_identities(table.columns),
        *roles.row_units(table, depths),
        texts(run.cells, fill_down=True) if run else None,
    )
    logs = []
    for (name, uwi, unit, reference, _), at in groups:
        unit, passes = unit or options.depth_unit or "", _passes(values[0], at)
        is_rounded = bool(roles.ROUNDED.fullmatch(name or uwi))
        if not is_rounded:
            _check_is_one_well(name or uwi, values[0], passes, columns)
        for number, part in enumerate(passes if is_rounded else [at], 1):
            base = values[1][part] if len(values) > 1 else None
            source = scaled(Source(path, values[0][part], unit, 1, part, None, reference, base))
            _check_beds(source)
            logs.append(Log(name or default_name, uwi, source, columns))
            if is_rounded:
                logs[-1].name = f"{path.stem} {name or uwi} ({number})"
                logs[-1].notes.append(
                    "A spreadsheet has rounded its number, so a new well is taken to begin "
                    "wherever the depths start again. Save that column as text."
                )
    if lost := len(values[0]) - len(rows):
        logs[0].notes.append(f"In its file, rows with no depth are left out: {lost:,}.")
    return logs


def _depth_columns(columns: list[Column], chosen: str | None) -> list[Column]:
    """Return the depth, or the top and base of beds."""
    depth = roles.find_depth(columns, roles.DEPTH, chosen)
    is_measured = depth and depth.heading.reference in ("", "MD")
    if roles.has_intervals(columns) and not is_measured:
        return [*filter(None, (roles.find_depth(columns, r) for r in (roles.TOP, roles.BASE)))]
    if depth is None:
        raise InputError(NO_DEPTH)
    return [depth]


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


def _passes(depth: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Cut the rows wherever their depths start again. Rows in no order are one pass."""
    steps = np.diff(depth[rows])
    restarts = np.flatnonzero(steps * np.sign(np.sign(steps).sum()) < 0) + 1
    return np.split(rows, restarts) if 4 * len(restarts) < len(rows) else [rows]


def _check_is_one_well(
    name: str, depth: np.ndarray, passes: list[np.ndarray], columns: list[Column]
) -> None:
    """Refuse passes that would be averaged, though they may well be other wells."""
    for one, other in pairwise(passes):
        changed = [
            column.name
            for column in columns
            if column.cells.dtype == object
            and len(pd.unique(column.cells[one])) == len(pd.unique(column.cells[other])) == 1
            and len(pd.unique(column.cells[[one[0], other[0]]])) == 2
        ]
        one = one[np.argsort(depth[one])]
        beside = one[nearest(depth[one], depth[other])]
        is_repeat = np.abs(depth[beside] - depth[other]) <= step_of(depth[one]) / 2
        is_logged_twice = is_repeat.sum() >= max(MIN_PASS, min(len(one), len(other)) / 2) and any(
            (np.abs(numbers(c.cells[beside]) - numbers(c.cells[other]))[is_repeat] > 0).mean() > 0.5
            for c in columns
        )
        if is_logged_twice or (changed and not name):
            where = f"where {changed[0]} changes" if changed else f"at {depth[other[0]]:g}"
            column = "Name that column" if changed else "Add a column"
            raise InputError(
                f"the depths{name and f' of {name}'} start again {where}. {column} "
                f"{'Wellbore' if name else 'Well'} if these are other holes, or Run if they are "
                "runs in one."
            )


def _check_beds(source: Source) -> None:
    if source.base is not None:
        for row in np.flatnonzero((source.base - source.depth) * source.scale < 0):
            raise InputError(
                f"a bed runs from {source.depth[row]:g} up to {source.base[row]:g}. "
                "Give each a top and a deeper base."
            )
