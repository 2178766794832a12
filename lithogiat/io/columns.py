"""A log as its file holds it, and the meaning of its names and cells."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from lithogiat.io.well import HeaderItem

MAX_COLUMNS = 5000
MAX_CELLS = 100_000_000

# Nulls that files use whatever their header says.
SENTINELS = [-999.25, -999, -999.9, -999.99, -9999, -9999.25, -9999.9, -9999.99, -99999, -999999]
SENTINELS += [-32767, -32768, 999.25, 9999, 9999.25, 9999.99, 99999]
HUGE = 1e29
NULL_TEXT = re.compile(
    r"[\W_]*|\(?(null|nan|none|n/?a|undef(ined)?|err)\)?|#(n/a|\S+[!?])|-?1\.#\w+", re.IGNORECASE
)


@dataclass
class Column:
    """A curve or a table's column. Its cells are floats, or objects if any of them is text."""

    name: str
    unit: str
    cells: np.ndarray
    legend: dict[int, str] = field(default_factory=dict)
    all_wells: np.ndarray | None = None  # In a table of many wells, the whole column.

    def readings(self) -> Iterator[tuple[str, str]]:
        """Yield each way to split the name into a mnemonic and a unit, as in `Depth.ft`."""
        for separator in re.finditer(r"[\s._,/]+", self.name):
            yield self.name[: separator.start()], self.name[separator.end() :]


@dataclass
class Log:
    """What one file holds of one well, before any cleaning."""

    path: Path
    name: str
    uwi: str
    depth: Column
    columns: list[Column]
    position: np.ndarray
    header: list[HeaderItem] | None = None


def check_grid(rows: int, columns: int) -> None:
    """Refuse a giant grid, which a small file with a wide header and short rows can imply."""
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns exceed the limits of {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Export fewer curves, or fewer wells per file."
        )


def name_key(name: str) -> str:
    """Fold away a name's case, spacing and punctuation: `Well Name` gives `wellname`."""
    return re.sub(r"[\s_.:#()\[\]-]+", "", unicodedata.normalize("NFKC", name).casefold())


def unit_key(unit: str) -> str:
    """Fold a unit's spellings together: `µs/ft` gives `us/ft`, and `Ohm.m` gives `ohmm`."""
    return re.sub(r"[\^*·⋅]", "", name_key(unit)).replace("μ", "u").replace("ω", "ohm")


def find_column(columns: Iterable[Column], name: str) -> Column | None:
    """Return the column that the user calls `name`, with or without its unit."""
    wanted = name_key(name)
    return next(
        (c for c in columns if wanted in (name_key(c.name), name_key(c.name + c.unit))), None
    )


def find_role(columns: list[Column], names: str, units: Container[str] = ()) -> Column | None:
    """Return the column with the earliest of the words in `names`. One of `units` may follow."""
    found: dict[str, Column] = {}
    for column in columns:
        found.setdefault(name_key(column.name), column)
        for stem, unit in column.readings():
            if unit_key(unit) in units:
                found.setdefault(name_key(stem), replace(column, unit=unit))
    return next((found[name] for name in names.split() if name in found), None)


def parse_numbers(cells: np.ndarray) -> np.ndarray:
    """Return the cells as floats, with NaN for text. A comma is a decimal mark."""
    if cells.dtype != object:
        return cells.astype(float)
    index, distinct = pd.factorize(cells)
    return np.array([*map(_parse_number, distinct), np.nan])[index]


def _parse_number(cell: object) -> float:
    text = (
        unicodedata.normalize("NFKC", str(cell))
        .strip()
        .replace(",", ".")
        .replace("−", "-")
        .removesuffix("%")
    )
    try:
        return np.nan if "_" in text else float(text)  # Python would read 1_2 as 12.
    except ValueError:
        return np.nan


def numbers(cells: np.ndarray) -> np.ndarray:
    """Return the cells as floats, with NaN for text and for the usual nulls."""
    values = parse_numbers(cells)
    values[np.isin(values, SENTINELS) | (np.abs(values) > HUGE)] = np.nan
    return values


def categories(cells: np.ndarray) -> np.ndarray:
    """Return the cells as objects: whole numbers as int, others as float, text tidied, or None."""
    index, distinct = pd.factorize(cells)
    values = zip(distinct, parse_numbers(distinct), numbers(distinct), strict=True)
    return np.array([*(_category(*value) for value in values), None], dtype=object)[index]


def _category(cell: object, parsed: float, number: float) -> int | float | str | None:
    if not np.isnan(number):
        return int(number) if number.is_integer() else float(number)
    text = tidy(str(cell))
    return text if np.isnan(parsed) and not NULL_TEXT.fullmatch(text) else None


def tidy(text: str) -> str:
    """Put text on one line, with single spaces, whole accents and no control characters."""
    text = unicodedata.normalize("NFC", text)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
