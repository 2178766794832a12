"""CSV and LAS text, built a column at a time: several times quicker than row by row."""

import codecs
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.io.cells import as_spreadsheet_text, tidy
from common.wells.well import HeaderItem

NULL = "-999.25"
REQUIRED = ("COMP", "WELL", "FLD", "LOC", "PROV", "SRVC", "DATE", "UWI")  # In LAS 2.0's ~Well.
DECIMALS = 4  # Of probabilities.
CHUNK_ROWS = 100_000


def write_csv(path: Path, tables: Iterable[pd.DataFrame], is_ascii: bool) -> None:
    """Write tables with equal columns as one CSV, whose text no spreadsheet takes for a formula."""
    with path.open("wb") as file:
        if not is_ascii:
            file.write(codecs.BOM_UTF8)  # Without it, Excel garbles the names.
        for number, table in enumerate(tables):
            if number == 0:
                file.write(",".join(map(_csv_cell, table.columns)).encode() + b"\n")
            for start in range(0, len(table), CHUNK_ROWS):
                chunk = table.iloc[start : start + CHUNK_ROWS]
                file.write(_join([_cells(c, _csv_cell, "") for _, c in chunk.items()], b","))


def _csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = as_spreadsheet_text(value)
    # Some locales split cells at a semicolon.
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"') else text


def write_las(
    path: Path,
    well: list[HeaderItem],
    curves: list[HeaderItem],
    parameters: list[HeaderItem],
    table: pd.DataFrame,
) -> None:
    """Write LAS 2.0, with one column of `table` per curve, the depth first."""
    depth, unit = table.iloc[:, 0].to_numpy(), curves[0].unit
    decimals = next((d for d in range(1, 10) if np.array_equal(depth.round(d), depth)), 10)
    given = {item.mnemonic.upper() for item in well}
    sections = {
        "Version": [
            HeaderItem("VERS", "", "2.0", "CWLS log ASCII standard, version 2.0"),
            HeaderItem("WRAP", "", "NO", "One line per depth step"),
        ],
        "Well": [
            HeaderItem("STRT", unit, f"{depth[0]:.{decimals}f}", "Start depth"),
            HeaderItem("STOP", unit, f"{depth[-1]:.{decimals}f}", "Stop depth"),
            HeaderItem("STEP", unit, _step(depth, decimals), "Step"),
            HeaderItem("NULL", "", NULL, "Null value"),
            *well,
            *(HeaderItem(mnemonic, "", "", "") for mnemonic in REQUIRED if mnemonic not in given),
        ],
        "Curve": curves,
        "Parameter": parameters,
    }
    header = "".join(
        f"~{title}\n" + "".join(map(_header_line, items))
        for title, items in sections.items()
        if items
    )
    columns = [np.array(list(map(f"%{decimals + 7}.{decimals}f".__mod__, depth.tolist())), "S")]
    for _, column in table.iloc[:, 1:].items():
        columns.append(np.strings.rjust(_cells(column, str, NULL), 9))
    with path.open("wb") as file:
        if not header.isascii():
            file.write(codecs.BOM_UTF8)  # Without it, lasio takes the text for Windows-1252.
        text = f"{header}~ASCII\n".encode(errors="replace") + _join(columns, b" ")
        file.write(text.replace(b"\n", b"\r\n"))  # The standard's line end.


def _step(depth: np.ndarray, decimals: int) -> str:
    """Return the shortest step that gives these depths, to within their rounding, or 0."""
    mean = (depth[-1] - depth[0]) / max(1, len(depth) - 1)
    rounding = min(max(10**-decimals, abs(mean) / 100), abs(mean) / 4)
    for places in range(decimals if decimals < 5 else 1, 11):
        misfit = depth - round(mean, places) * np.arange(len(depth))
        if np.abs(misfit - misfit.mean()).max() <= rounding:
            return f"{mean:.{places}f}"
    return "0"


def _header_line(item: HeaderItem) -> str:
    """Keep each field in its place: they end at the first dot, the next space, the last colon."""
    mnemonic, unit, value, description = map(tidy, item)
    mnemonic, unit = re.sub(r"[ .:]", "_", mnemonic.lstrip("~# ")), re.sub(r"[ :]", "", unit)
    return f"{mnemonic:<9}.{unit:<6} {value:<28} : {description.replace(':', ' ')}\n"


def _cells(column: pd.Series, format_cell: Callable[[Any], str], missing: str) -> np.ndarray:
    """Format each distinct value once. A float32 column is taken to hold fractions."""
    if column.dtype == np.float32:
        steps = np.rint(column.to_numpy().clip(0, 1) * 10**DECIMALS)
        return _fractions(missing)[np.nan_to_num(steps, nan=-1).astype(np.intp)]
    index, distinct = pd.factorize(column)
    if column.dtype == np.float64:
        return np.array([*map(repr, distinct.tolist()), missing], "S")[index]
    texts = [*map(format_cell, distinct.tolist()), missing]
    return np.array([text.encode(errors="replace") for text in texts])[index]


@cache
def _fractions(missing: str) -> np.ndarray:
    texts = [f"{i / 10**DECIMALS:.{DECIMALS}f}" for i in range(10**DECIMALS + 1)]
    return np.array([*texts, missing], "S")


def _join(columns: list[np.ndarray], separator: bytes) -> bytes:
    """Lay byte strings side by side, and drop the zeros that numpy pads them with."""
    ends = [separator] * (len(columns) - 1) + [b"\n"]
    fields = [field for column, end in zip(columns, ends, strict=True) for field in (column, end)]
    rows = np.empty(len(columns[0]), [("", np.asarray(field).dtype) for field in fields])
    for name, field in zip(rows.dtype.names or (), fields, strict=True):
        rows[name] = field
    return rows.tobytes().replace(b"\0", b"")
