"""Tables as people save them: CSV, TSV, xlsx and DataFrames."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.text import read_text
from lithogiat.io.columns import Column, check_grid, name_key, parse_numbers, tidy
from lithogiat.io.formats.headings import UWI, WELL

MAX_BYTES = 2**30
MAX_PACKING = 50  # Real workbooks unpack to 5 to 20 times their size.
MAX_BOOK_CELLS = 20_000_000
MAX_BOOK_ROWS = 2_000_000
MAX_BOOK_TEXT = 100_000_000
MAX_TITLE_ROWS = 100
HEAD_ROWS = 1000  # The rows that tell a table's layout.
DELIMITERS = "\t;,| "
SUMMARY = re.compile(r"(grand )?total|sum|mean|average", re.IGNORECASE)

HeaderTest = Callable[[list[Column]], bool]


def read_lines(path: Path) -> str:
    """Return a file's text with plain line ends, and without a DOS end-of-file byte."""
    _check_size(path.stat().st_size)
    text = read_text(path).lstrip("\ufeff").rstrip("\x1a\x00\r\n")
    if not text or text.isspace():
        raise InputError("the file is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_tables(path: Path, is_header: HeaderTest) -> dict[str, list[Column]]:
    """Return, by sheet name, the columns of each sheet that has a header row."""
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    sheets = _workbook_sheets(path) if is_workbook else [(path.stem, read_lines(path))]
    tables = {name: _parse(text, is_header) for name, text in sheets}
    return {name: columns for name, columns in tables.items() if columns}


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """Return a DataFrame's columns, and its index if that has a name."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return [_column(str(name), _cells(series)) for name, series in frame.items()]


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES >> 30} GiB. Split it by well.")


def _workbook_sheets(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each sheet as tab-separated text, so that one parser serves every table."""
    import openpyxl  # Slow to import, and seldom needed.

    with path.open("rb") as file:
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            _check_size(unpacked)
            if unpacked > MAX_PACKING * path.stat().st_size:
                raise InputError(f"unpacks to over {MAX_PACKING} times its size. Save it as CSV.")
            yield from _as_text(openpyxl.load_workbook(file, read_only=True, data_only=True))
        except InputError:
            raise
        except Exception as error:  # Damage surfaces as any error of zip, zlib, XML or openpyxl.
            raise InputError("not an xlsx workbook, or a damaged one. Save it again.") from error


def _as_text(workbook: Any) -> Iterator[tuple[str, str]]:
    rows = cells = characters = 0  # A few bytes can name a far cell, or repeat a long text.
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for row in sheet.iter_rows(values_only=True):
            rows, cells = rows + 1, cells + len(row)
            characters += sum(len(cell) for cell in filter(None, row) if isinstance(cell, str))
            if cells > MAX_BOOK_CELLS or rows > MAX_BOOK_ROWS or characters > MAX_BOOK_TEXT:
                raise InputError(
                    f"it has over {MAX_BOOK_CELLS:,} cells, {MAX_BOOK_ROWS:,} rows or "
                    f"{MAX_BOOK_TEXT:,} characters of text. Save it as CSV."
                )
            writer.writerow(row)
        yield sheet.title, text.getvalue()


def _column(heading: str, cells: np.ndarray, unit: str = "") -> Column:
    """Take the unit out of a heading such as `GR (API)`."""
    heading = tidy(heading[:200]).lstrip("# ")
    if match := re.fullmatch(r"(?!log10)(.+?) ?[(\[]([^(\[]*)[)\]]", heading, re.I):
        heading, unit = match[1], unit or match[2]
    return Column(heading, tidy(unit).strip("()[]"), cells)


def _cells(series: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(dtype=float, na_value=np.nan)
    return series.astype(object).to_numpy(dtype=object, na_value=np.nan)


def _parse(text: str, is_header: HeaderTest) -> list[Column]:
    lines = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    header = _find_header(lines[:MAX_TITLE_ROWS], is_header)
    if header is None:
        return []
    start, delimiter = header
    lines[start] = lines[start].lstrip("# ")
    reader = csv.reader((line.strip(" ") for line in lines[start:]), **_dialect(delimiter))
    head = [(row, start + reader.line_num) for row in reader if "".join(row).strip()]
    headings, skip = head.pop(0)
    units: list[str] = []
    if head and _is_units_row(head[0][0]):
        units, skip = head.pop(0)
    if not head:
        raise InputError("no rows under the header.")
    width = max(len(headings), *(len(row) for row, _ in head))
    check_grid(text.count("\n"), width)
    # Wells called 0012 or 1.10 are no numbers.
    names = {
        i for i, heading in enumerate(headings) if name_key(heading) in f"{WELL} {UWI}".split()
    }
    sample = [cell.strip() for row, _ in head for i, cell in enumerate(row) if i not in names]
    decimal = _decimal_mark(sample, delimiter)
    frame = _without_summary(_read_rows(text, skip, width, delimiter, decimal, names))
    _check_row_lengths(frame, len(headings), delimiter)
    cells = [_cells(c) if i in names else _ungrouped(_cells(c), decimal) for i, c in frame.items()]
    columns = zip(headings, cells, units + [""] * width, strict=False)
    return [_column(*column) for column in columns if column[0].strip()]


def _dialect(delimiter: str) -> dict:
    return {"delimiter": delimiter, "skipinitialspace": True}


def _find_header(lines: list[str], is_header: HeaderTest) -> tuple[int, str] | None:
    """Return the line and the delimiter that give the widest header. Spaces come last."""
    found = []
    for number, line in enumerate(lines):
        for delimiter in DELIMITERS:
            if delimiter in line:
                row = next(csv.reader([line[:2000]], **_dialect(delimiter)))
                headings = [_column(cell, np.empty(0)) for cell in row if cell]
                if len(headings) > 1 and is_header(headings):
                    found.append((delimiter == " ", -len(headings), number, delimiter))
    return min(found)[2:] if found else None


def _is_units_row(row: list[str]) -> bool:
    return bool(np.isnan(parse_numbers(np.array(row, dtype=object))).all()) and not any(
        re.fullmatch(r"[-\d.,'\u2019\s]*\d", cell) for cell in row
    )


def _without_summary(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop last rows such as a total, which would become a well."""
    while len(frame) and SUMMARY.fullmatch(str(frame.iloc[-1, 0]).strip(": ")):
        frame = frame.iloc[:-1]
    return frame


def _decimal_mark(cells: list[str], delimiter: str) -> str:
    """Tell the decimal mark from the numbers that leave no doubt. Empty if both marks are used."""
    numbers = [
        cell
        for cell in cells
        if len(cell) < 40 and re.fullmatch(r"-?[\d.,'\u2019\s]*[.,]\d+", cell)
    ]
    doubtful = {cell for cell in numbers if re.fullmatch(r"-?[1-9]\d{0,2}([.,]\d{3})", cell)}
    last = [(max(".,", key=cell.rfind), cell) for cell in numbers if cell not in doubtful]
    marks = {mark for mark, cell in last if cell.count(mark) == 1}
    if marks:
        return marks.pop() if len(marks) == 1 else ""
    with_comma = sorted(cell for cell in doubtful if "," in cell)
    if with_comma and (delimiter != ";" or len(with_comma) < len(doubtful)):
        raise InputError(
            f"the comma in {with_comma[0]} could mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return "," if with_comma else "."


def _read_rows(
    text: str, skip: int, width: int, delimiter: str, decimal: str, as_text: set[int]
) -> pd.DataFrame:
    body = "\n" * skip + text.split("\n", skip)[-1]  # Keeps the line numbers of errors right.
    try:
        return pd.read_csv(
            io.BytesIO(body.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            names=range(width),
            dtype=dict.fromkeys(as_text, object),
            decimal="," if decimal == "," != delimiter else ".",
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        ).dropna(how="all")
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"its rows do not fit its header: {cause}.") from error


def _check_row_lengths(frame: pd.DataFrame, width: int, delimiter: str) -> None:
    """Refuse rows whose values may have slipped under the wrong heading."""
    is_wrong = frame.iloc[:, width:].notna().any(axis=1)
    if delimiter == " ":
        is_wrong |= frame[width - 1].isna()
    if is_wrong.any():
        row = frame[is_wrong].iloc[0].dropna()
        raise InputError(
            f"the row that starts '{tidy(', '.join(map(str, row.iloc[:3])))[:60]}' does not have "
            f"the header's {width} values. Quote any value that holds the separator."
        )


def _ungrouped(cells: np.ndarray, decimal: str) -> np.ndarray:
    """Take the thousands separators out of numbers such as 2,793.5 and 2 793,5."""
    if cells.dtype != object:
        return cells
    separator = "['\u2019 \xa0\u202f" + {".": ",", ",": ".", "": ""}[decimal] + "]"
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}({separator}\d{{3}})+([.,]\d+)?")
    index, distinct = pd.factorize(cells)
    plain = [re.sub(separator, "", c) if grouped.fullmatch(str(c).strip()) else c for c in distinct]
    return np.array([*plain, np.nan], dtype=object)[index]
