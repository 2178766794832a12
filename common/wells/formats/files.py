"""From a file, a folder or a DataFrame to the logs that it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.io import workbooks
from common.io.headings import name_key
from common.io.tables import Column, frame_table, naming, parse_table, read_sheets
from common.wells.families import is_known_log
from common.wells.formats import roles
from common.wells.formats.dlis import dlis_logs
from common.wells.formats.identifiers import sheet_well
from common.wells.formats.las import las_log
from common.wells.formats.tables import NO_DEPTH, table_logs
from common.wells.options import ReadOptions
from common.wells.well import Log

SUFFIXES = (".las", ".dlis", ".dls", ".csv", ".tsv", *workbooks.SUFFIXES)
TEXT_SUFFIXES = (".txt", ".dat", ".asc", ".prn")  # Logs, or anything else.
UNREAD_SUFFIXES = (".xls", ".ods", ".lis", ".zip", ".gz", ".pdf")
UNREAD = "the format is not read. Export logs as LAS, DLIS, CSV or xlsx"
PREDICTED = "it is a prediction"
RESULTS = [  # Columns that only the files of `predict` have.
    {"lithconf", "lithflag"},
    {"well", "lithology", "confidence", "depthunit"},
    {"zone", "lithology", "unanswered", "depthunit"},
]


@dataclass
class File:
    """What came of a file, or of one sheet: its logs, or why it is left out, or its fault."""

    name: str
    logs: list[Log] = field(default_factory=list)
    left_out: str = ""
    failure: str = ""


def read_files(source: Path | pd.DataFrame, options: ReadOptions) -> Iterator[File]:
    """Yield every file at any depth of a folder. Only hidden ones go unmentioned."""
    if isinstance(source, pd.DataFrame):
        with naming(path := Path("DataFrame")):
            yield File(path.name, table_logs(path, frame_table(source), options))
    elif Path(source).is_file():
        yield from _read_file(Path(source), Path(source).name, options, is_named=True)
    elif Path(source).is_dir():
        yield from _read_folder(Path(source), options)
    else:
        raise InputError(f"{source}: no such file or folder.")


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[File]:
    runs = {path.parent for path in folder.rglob("run.json")}
    tables = filter(None, (options.labels, options.tops, options.well_heads, options.mnemonics))
    named = {Path(path).resolve() for path in tables if not isinstance(path, dict)}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
        if is_hidden or path.resolve() in named or not runs.isdisjoint(path.parents):
            continue
        if path in runs:
            yield File(name.as_posix(), left_out="it is a run folder")
        elif path.suffix.lower() in SUFFIXES + TEXT_SUFFIXES and not path.is_dir():
            yield from _read_file(path, name.as_posix(), options, is_named=False)
        elif not path.is_dir():
            yield File(name.as_posix(), left_out=UNREAD)


def _read_file(path: Path, name: str, options: ReadOptions, is_named: bool) -> list[File]:
    try:
        with naming(path):
            return _parts(path, name, options)
    except InputError as error:
        if is_named or path.suffix.lower() in SUFFIXES:
            return [File(name, failure=str(error))]
        return [File(name, left_out=str(error).removeprefix(f"{path}: ").rstrip("."))]


def _parts(path: Path, name: str, options: ReadOptions) -> list[File]:
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise InputError(f"{UNREAD}.")
    if path.suffix.lower() in (".dlis", ".dls"):
        return [File(name, dlis_logs(path, options))]
    sheets = read_sheets(path, options.encoding)
    if not any(text and not text.isspace() for text in sheets.values()):
        raise InputError("the file is empty.")
    if path.suffix.lower() == ".las" or re.match(r"(?i)(\s*#.*\n)*+\s*~v", sheets.get("", "")):
        log = las_log(path, sheets[""], options)
        return [File(name, left_out=PREDICTED) if _is_result(log.columns) else File(name, [log])]

    def has_depth(columns: list[Column]) -> bool:
        return roles.has_intervals(columns) or any(
            roles.depth_columns([column], roles.DEPTH)
            or roles.is_called(column, options.depth_column or "depth")
            for column in columns
        )

    tables = {
        sheet: parse_table(text, has_depth, roles.is_identity) for sheet, text in sheets.items()
    }
    count = sum(bool(table.columns) for table in tables.values())
    if not count and not all(map(_is_about_wells, sheets.values())):
        raise InputError(NO_DEPTH)
    files = []
    for sheet, table in tables.items():
        files.append(File(f"{name} ({sheet})" if len(tables) > 1 else name))
        well = sheet_well(path, sheet, count) if count > 1 else ""
        if _is_result(table.columns):
            files[-1].left_out = PREDICTED
        elif table.columns:
            files[-1].logs = table_logs(path, table, options, well)
        else:
            files[-1].left_out = "it has no column of depths"
    return files


def _is_about_wells(text: str) -> bool:
    """Whether a table with no depth names wells and no logs, as tops and well heads do."""
    columns = parse_table(text, lambda columns: any(map(roles.is_identity, columns))).columns
    return bool(columns) and not any(map(is_known_log, columns))


def _is_result(columns: list[Column]) -> bool:
    """Whether `predict` wrote these. Read back beside the logs, they would pass for labels."""
    names = {name_key(column.name) for column in columns}
    return any(result <= names for result in RESULTS) and not any(map(is_known_log, columns))
