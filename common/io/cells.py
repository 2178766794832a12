"""What the cells of a table mean: numbers, names and nulls."""

import re
import unicodedata

import numpy as np
import pandas as pd

# Nulls that files use whatever their header says.
SENTINELS = [-999.25, -999, -999.9, -999.99, -9999, -9999.25, -9999.9, -9999.99, -99999, -999999]
SENTINELS += [-32767, -32768, -(2**31), 1 - 2**31, 2**31 - 1, 999.25, 9999, 9999.25, 9999.99, 99999]
HUGE = 1e29
NULL_TEXT = re.compile(
    r"[\W_]*|\(?(null|nan|none|n/?a|undef(ined)?|err)\)?|#(n/a|\S+[!?])|-?1\.#\w+", re.IGNORECASE
)


def parse_numbers(cells: np.ndarray) -> np.ndarray:
    """Return the cells as floats, with NaN for text. A comma is a decimal mark."""
    if cells.dtype != object:
        return cells.astype(float)
    index, distinct = pd.factorize(cells)
    return np.array([*map(parse_number, distinct), np.nan])[index]


def parse_number(cell: object) -> float:
    text = unicodedata.normalize("NFKC", str(cell)).strip().removesuffix("%")
    try:  # Python would read 1_2 as 12.
        return np.nan if "_" in text else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def numbers(cells: np.ndarray, keep: tuple[float, ...] = ()) -> np.ndarray:
    """Return the cells as floats, with NaN for text and for the usual nulls, except `keep`.

    999.25 is a null in a log, but a fair depth or time.
    """
    values = parse_numbers(cells)
    large = np.flatnonzero(np.abs(values) >= 999)  # Few are, which makes this quick.
    nulls = [null for null in SENTINELS if null not in keep]
    values[large[np.isin(values[large], nulls) | (np.abs(values[large]) > HUGE)]] = np.nan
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


def texts(cells: np.ndarray, fill_down: bool = False) -> np.ndarray:
    """Return the cells as tidy text, empty where blank.

    With `fill_down` a blank repeats the row above, as under a merged cell.
    """
    index, distinct = pd.factorize(cells)
    names = [tidy(c if isinstance(c, str) else str(c).removesuffix(".0")) for c in distinct]
    if fill_down:
        is_given = np.array([*map(bool, names), False])[index]
        index = index[np.maximum.accumulate(np.where(is_given, np.arange(len(index)), 0))]
    return np.array([*names, ""], dtype=object)[index]


def tidy(text: str) -> str:
    """Put text on one line, with single spaces, whole accents and no control characters."""
    text = unicodedata.normalize("NFC", text)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def as_spreadsheet_text(text: str) -> str:
    """Tidy text that no spreadsheet takes for a formula."""
    text = tidy(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
