"""Tables as people save them: delimited text, xlsx and DataFrames.

Logs, intervals, tops and horizons all come through here, so they share one set of rules.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io import layouts, workbooks
from common.io.cells import parse_numbers, tidy
from common.io.headings import Heading, parse_heading
from common.io.text import read_text

MAX_BYTES = 2**30
MAX_COLUMNS = 5000
MAX_CELLS = 100_000_000
HEAD_ROWS = 300  # The rows that tell a table's layout.
SUMMARY = re.compile(r"(grand )?total|sum|mean|average", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """A table's column, or a log's curve.

    Attributes:
        name: The heading without its brackets: `GR` for `GR (API)`. Empty if it has none.
        unit: What the brackets or the row of units hold, as written.
        cells: Floats, or objects if any cell is text. A blank is NaN. Nulls are still in it.
        description: What else the file says of it.
    """

    name: str
    unit: str = ""
    cells: np.ndarray = field(default_factory=lambda: np.empty(0))
    description: str = ""

    @property
    def heading(self) -> Heading:
        return parse_heading(self.name, self.unit)

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True)
class Table:
    """The columns of a file or a sheet; none if it holds no table.

    Attributes:
        preamble: The text above the header, or above the rows where there is no header.
        sheet: The sheet's name; empty for a text file.
    """

    columns: list[Column]
    preamble: str = ""
    sheet: str = ""


HeaderTest = Callable[[list[Column]], bool]
ColumnTest = Callable[[Column], bool]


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


def read_lines(path: Path, encoding: str | None = None) -> str:
    """Return a file's text with plain line ends, and without padding or a DOS end-of-file byte."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_BYTES >> 30} GiB. Split it.")
    text = read_text(path, encoding)
    for odd, plain in ("\0", ""), ("\x1a", ""), ("\ufeff", ""), ("\r\n", "\n"), ("\r", "\n"):
        text = text.replace(odd, plain) if odd[0] in text else text
    return text


def read_sheets(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Return the text of each sheet of a workbook by name, or that of a text file, nameless."""
    if path.suffix.lower() in workbooks.SUFFIXES:
        return dict(workbooks.read_sheets(path))
    return {"": read_lines(path, encoding)}


def read_tables(
    path: Path,
    is_header: HeaderTest,
    is_text: ColumnTest | None = None,
    encoding: str | None = None,
    untitled: bool = False,
) -> list[Table]:
    """Return the table of a text file, or one for each sheet of a workbook. See `parse_table`."""
    with naming(path):
        sheets = read_sheets(path, encoding).items()
        return [parse_table(text, is_header, is_text, untitled, name) for name, text in sheets]


def parse_table(
    text: str,
    is_header: HeaderTest,
    is_text: ColumnTest | None = None,
    untitled: bool = False,
    sheet: str = "",
) -> Table:
    """Read a table with any delimiter and decimal mark, under any title, with or without units.

    Comments, blank rows, repeated headers and a last row of totals are left out.

    Args:
        is_header: Whether these columns, which have no cells yet, are the table's header.
        is_text: Whether a column holds names, so that 0012 and 1.10 stay as they are.
        untitled: With no header, read from the first row of numbers, into nameless columns.
    """
    lines = [line[0].rstrip("\n") for line in islice(re.finditer(r".*\n?", text), HEAD_ROWS)]
    if max(map(len, lines)) > layouts.MAX_LINE:
        raise InputError("not a table, as its lines are too long.")
    layout = layouts.titled_layout(lines, lambda row: is_header(list(map(_column, row))))
    layout = layout or (layouts.untitled_layout(lines) if untitled else None)
    if layout is None:
        return Table([], "\n".join(lines), sheet)
    header = list(map(_column, layout.headings, layout.units + [""] * len(layout.headings)))
    names = {i for i, column in enumerate(header) if is_text and is_text(column)}
    columns = [
        Column(column.name, column.unit, cells)
        for column, cells in zip(header, _read_cells(text, lines, layout, names), strict=False)
        if column.name or pd.notna(cells).any() or not any(layout.headings)
    ]
    return Table(columns, "\n".join(lines[: layout.start]), sheet)


def frame_table(frame: pd.DataFrame) -> Table:
    """Return a DataFrame's columns, and its index if that has a name."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    named = ((_column(str(name)), _cells(series)) for name, series in frame.items())
    return Table([Column(column.name, column.unit, cells) for column, cells in named])


def check_grid(rows: int, columns: int, characters: int = 0) -> None:
    """Refuse a giant grid, which a small file with a wide header and short rows can imply."""
    if columns > MAX_COLUMNS or rows * columns > max(MAX_CELLS, characters // 4):
        raise InputError(
            f"{rows:,} rows of {columns:,} columns exceed the limits of {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Export fewer columns, or split the file."
        )


def _column(heading: str, unit: str = "") -> Column:
    """Take the unit out of a heading such as `GR (API)`."""
    heading, unit = tidy(heading[:200]).lstrip("# "), tidy(unit[:200]).strip("()[]")
    if match := re.fullmatch(r"(?!log10)(.+?) ?[(\[]([^(\[]*)[)\]]", heading, re.IGNORECASE):
        heading, unit = match[1], " ".join(dict.fromkeys([match[2].strip(), unit])).strip()
    return Column(heading, unit)


def _cells(series: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(dtype=float, na_value=np.nan)
    return series.astype(object).to_numpy(dtype=object, na_value=np.nan)


def _read_cells(
    text: str, lines: list[str], layout: layouts.Layout, names: set[int]
) -> list[np.ndarray]:
    delimiter, width = layout.delimiter, len(layout.headings)
    head = [line for line in lines[layout.first_row :] if not layouts.COMMENT.match(line)]
    rows = [layouts.split(line, delimiter) for line in head]
    widest = max([width, *map(len, rows)])
    check_grid(text.count("\n"), widest, len(text))
    sample = (c for i, c in enumerate(zip_longest(*rows, fillvalue="")) if i not in names)
    marks = layouts.decimal_marks(sample, delimiter)
    layouts.check_last_row(text[-10_000:], delimiter)
    body = _body(text, lines, layout, 0 in names)
    frame = _read_rows(body, widest, delimiter, marks == {","} != {delimiter}, names)
    while len(frame) and SUMMARY.fullmatch(str(frame.iloc[-1, 0]).strip(": ")):
        frame = frame.iloc[:-1]
    if frame.empty:
        raise InputError("no rows under the header.")
    _check_row_lengths(frame, width, delimiter)
    cells = [_cells(column) for _, column in frame.items()]
    mixed = [i for i, column in enumerate(cells) if column.dtype == object and i not in names]
    if not marks:  # The first rows may hold only whole numbers and blanks.
        marks = layouts.decimal_marks((list(map(str, set(cells[i]))) for i in mixed), delimiter)
    for i in mixed:
        cells[i] = _ungrouped(cells[i], marks)
    return cells


def _body(text: str, lines: list[str], layout: layouts.Layout, starts_with_name: bool) -> bytes:
    """Return the rows. Other lines are blanked, which keeps the line numbers of errors right."""
    above = lines[: layout.first_row]
    body = "\n" * len(above) + text[sum(map(len, above)) + len(above) :]
    if "#" in body or "!" in body:  # A well may be called #1.
        comment = r"(?m)^[ \t]*[#!](?!\w).*" if starts_with_name else layouts.COMMENT
        body = re.sub(comment, "", body)
    for line in filter(str.strip, above[layout.start :]):
        body = body.replace(f"\n{line}\n", "\n\n")
    return body.encode(errors="replace")


def _read_rows(
    body: bytes, width: int, delimiter: str, has_decimal_commas: bool, names: set[int]
) -> pd.DataFrame:
    try:
        return pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            names=range(width),
            dtype=dict.fromkeys(names, object),
            decimal="," if has_decimal_commas else ".",
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        ).dropna(how="all")
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"its rows differ: {cause}. Give every row the same columns.") from error


def _check_row_lengths(frame: pd.DataFrame, width: int, delimiter: str) -> None:
    """Refuse rows whose values may have slipped into the wrong column. A footer has no number."""
    is_wrong = frame.iloc[:, width:].notna().any(axis=1)
    remedy = "Quote any value that holds the separator."
    if delimiter == " ":
        is_wrong |= frame[width - 1].isna()
        remedy = "Quote names with spaces, and write a null, such as -999.25, in each gap."
    for cells in frame[is_wrong].head(HEAD_ROWS).to_numpy(dtype=object):
        row = cells[pd.notna(cells)]
        if len(row) >= width or not np.isnan(parse_numbers(row)).all():
            raise InputError(
                f"its rows differ: the one that starts '{tidy(', '.join(map(str, row[:3])))[:60]}' "
                f"does not have {width} values. {remedy}"
            )


def _ungrouped(cells: np.ndarray, marks: set[str]) -> np.ndarray:
    """Take the thousands separators out of numbers such as 2,793.5 and 2 793,5."""
    separator = "['\u2019 \xa0\u202f" + "".join({".", ","} - (marks or {"."})) + "]"
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}({separator}\d{{3}})+([.,]\d+)?")
    index, distinct = pd.factorize(cells)
    plain = [re.sub(separator, "", c) if grouped.fullmatch(str(c).strip()) else c for c in distinct]
    return np.array([*plain, np.nan], dtype=object)[index]
