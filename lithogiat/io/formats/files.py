"""From a file, a folder or a DataFrame to the logs it holds."""

import csv
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.wording import listed
from lithogiat.io.columns import Column, Log, find_role, name_key, tidy
from lithogiat.io.depths import DEPTH_UNITS, read_depths
from lithogiat.io.formats.headings import BASE, DEPTH, TOP, UWI, WELL
from lithogiat.io.formats.las import read_las
from lithogiat.io.formats.tables import read_lines, read_tables

logger = logging.getLogger(__name__)

SUFFIXES = (".las", ".csv", ".tsv", ".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".ods", ".dlis", ".lis", ".zip", ".gz")
MAX_WELLS = 20_000  # In one table.
NEW_SHEET = re.compile(r"(sheet|feuil|tabelle|hoja|лист|工作表) ?\d+", re.IGNORECASE)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before whatever goes wrong in reading it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from error
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}.") from error


def find_files(source: Path) -> list[Path]:
    """Return a file, or the logs and tables at any depth of a folder."""
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise InputError(f"{source}: no such file or folder.")
    runs = {path.parent for path in source.rglob("run.json")}
    paths = [
        path
        for path in sorted(source.rglob("*"))
        if not path.is_dir()
        and runs.isdisjoint(path.parents)
        and not any(part.startswith((".", "~$")) for part in path.relative_to(source).parts)
    ]
    if unread := [path.name for path in paths if path.suffix.lower() in UNREAD_SUFFIXES]:
        logger.warning("%s: not read, as their formats are unsupported: %s", source, listed(unread))
    if logs := [path for path in paths if path.suffix.lower() in SUFFIXES]:
        return logs
    raise InputError(f"{source}: no LAS, CSV, TSV or xlsx file here.")


def read_logs(path: Path) -> list[Log]:
    """Return a file's logs, one per well. A table of intervals or of our own results has none."""
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise InputError("this format is unsupported. Export the logs as LAS, CSV or xlsx.")
    if path.suffix.lower() == ".las":
        log = read_las(path, read_lines(path))
        return [] if _is_result(log.columns) else [log]
    tables = read_tables(path, lambda columns: _has_depth(columns) or has_intervals(columns))
    if not tables:
        raise InputError("no header row with a depth column. Name that column Depth, DEPT or MD.")
    tables = {name: t for name, t in tables.items() if _has_depth(t) and not _is_result(t)}
    logs = []
    for sheet, columns in tables.items():
        name = f"{path.stem} {sheet}" if NEW_SHEET.fullmatch(sheet) else sheet
        logs += split_wells(path, columns, name if len(tables) > 1 else "")
    return logs


def _has_depth(columns: list[Column]) -> bool:
    return find_role(columns, DEPTH, DEPTH_UNITS) is not None


def has_intervals(columns: list[Column]) -> bool:
    """Whether a table has a top and a base column."""
    return all(find_role(columns, names, DEPTH_UNITS) for names in (TOP, BASE))


def _is_result(columns: list[Column]) -> bool:
    """Whether `predict` wrote these. Read back beside the logs, they would pass for labels."""
    names = [name_key(column.name) for column in columns]
    return names == ["lith", "lithconf", "lithflag"] or (
        names[:4] == ["well", "depth", "lithology", "confidence"] and names[-1] == "depthunit"
    )


def well_names(column: Column | None, length: int) -> np.ndarray:
    """Return each row's well as text. A blank repeats the row above, as under a merged cell."""
    if column is None:
        return np.full(length, "", dtype=object)
    index, distinct = pd.factorize(column.cells)
    names = [tidy(c if isinstance(c, str) else str(c).removesuffix(".0")) or None for c in distinct]
    rows = pd.Series(np.array([*names, None], dtype=object)[index], dtype="string")
    return rows.ffill().fillna("").to_numpy(dtype=object)


def split_wells(path: Path, columns: list[Column], default_name: str = "") -> list[Log]:
    """Split a table into one log per well."""
    depth = find_role(columns, DEPTH, DEPTH_UNITS)
    if depth is None:
        raise InputError("no depth column. Name that column Depth, DEPT or MD.")
    well, uwi = find_role(columns, WELL), find_role(columns, UWI)
    keys = [role.name for role in (depth, well, uwi) if role]
    others = [column for column in columns if column.name not in keys]
    depths, rows = read_depths(depth)  # Leaves out footers, comments and repeated headers.
    if len(rows) < len(depths):
        logger.info("%s: rows with no depth, left out: %d", path, len(depths) - len(rows))
    depths = depths[rows]
    if well is None and uwi is None:
        _check_is_one_well(depths, [_take(column, rows) for column in others])
    names = well_names(well and _take(well, rows), len(rows))
    uwis = well_names(uwi and _take(uwi, rows), len(rows))
    if well and uwi:  # A well with no UWI must not take that of the well above.
        uwis = np.where(pd.isna(uwi.cells[rows]), "", uwis)
    groups = pd.Series(rows).groupby([names, uwis], sort=False)
    if groups.ngroups > MAX_WELLS:
        raise InputError(f"more than {MAX_WELLS:,} wells. Check its column of well names.")
    return [
        Log(path, name or default_name, id_, _take(depth, at), [_take(c, at) for c in others], at)
        for (name, id_), at in ((key, group.to_numpy()) for key, group in groups)
    ]


def _take(column: Column, rows: np.ndarray) -> Column:
    return replace(column, cells=column.cells[rows], all_wells=column.cells)


def _check_is_one_well(depth: np.ndarray, columns: list[Column]) -> None:
    """Refuse wells under an unknown heading, which would be averaged as runs of one well."""
    steps = np.diff(depth)
    restarts = steps * np.sign(np.sign(steps).sum()) < 0
    for column in columns:
        index = pd.factorize(column.cells)[0]
        changes = np.diff(index) != 0
        is_name = column.cells.dtype == object and "run" not in name_key(column.name)
        in_blocks = changes.sum() == index.max() <= 3 * restarts.sum()
        if is_name and in_blocks and restarts.any() and changes[restarts].mean() > 0.5:
            raise InputError(
                f"the depths start again where {column.name} changes. Name that column Well if "
                "it names wells, or Run if it names runs of one well."
            )
