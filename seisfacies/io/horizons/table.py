"""The table inside a horizon file: its columns, their names, and the text above them."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.io.text import read_text

MAX_BYTES = 1 << 30
MAX_LINE_LENGTH = 10_000
MAX_COLUMNS = 100
SPACES = r"\s+"
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
CELL = re.compile(r'"[^"]*"|[^\s;,"]+')
NUMERIC_CELL = re.compile(rf'{NUMBER}|"[-+]?\d[\d.,eE+-]*"')
COMMENT = re.compile(r"^[ \t]*[#!].*", re.MULTILINE)
CHARISMA = re.compile(r"^[ \t]*INLINE\s*[:-]?\s*-?\d+\s*XLINE", re.MULTILINE | re.IGNORECASE)
CHARISMA_WORD = re.compile(r"(?:INLINE|XLINE)(?:\s*:|-)?", re.IGNORECASE)
IESX_PROFILE = re.compile(r"^PROFILE +(.*?) +TYPE\b(.*)$", re.MULTILINE)
# X, Y, segment, symbol, Z, and the shotpoint and line name that stand for crossline and inline.
IESX_PICK = re.compile(
    rf"^(?:EOD)? *({NUMBER}) +({NUMBER}) +\d+ +\d+ +({NUMBER}) +({NUMBER})(?:.* I +(\d+))?",
    re.MULTILINE,
)
ROLES = {
    "inline": r"in_?-?line|i_?line|il|inl|line",
    "crossline": r"cross_?-?line|x_?-?line|xl|crl|trace|cdp",
    "x": r"(?:cdp|utm|world)?_?x(?:_?-?coord\w*)?|east(?:ing)?",
    "y": r"(?:cdp|utm|world)?_?y(?:_?-?coord\w*)?|north(?:ing)?",
    "z": r"z(?:_?value)?",
    "time": r"twt|time|twtt|two_?-?way_?-?time",
    "depth": r"depth|tvd|tvdss|elevation",
    "name": r"(?:horizon|surface)(?:_?name)?|name",
}


@dataclass(frozen=True)
class Table:
    """Rows of picks.

    Attributes:
        cells: The rows, in numbered columns.
        titles: The name of each column; empty where the file gives none.
        preamble: The text above the rows.
        is_spaced: Whether spaces part the cells, so that an empty cell shifts the rest.
    """

    cells: pd.DataFrame
    titles: list[str]
    preamble: str
    is_spaced: bool = False


def role(title: str) -> str | None:
    """What a column's title says it holds: `X-line no.` gives `crossline`."""
    words = re.sub(r"[(\[].*|[\s_](?:no|nr|num|number|3d|ms|s|m|ft)\.?$", "", title.lower())
    words = "_".join(words.split())
    return next((name for name, pattern in ROLES.items() if re.fullmatch(pattern, words)), None)


def read_table(path: Path) -> Table:
    """Read any of the layouts: IESX, Charisma, or columns with or without a header."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path}: a horizon file may be {MAX_BYTES >> 30} GB at most. Thin it out."
        )
    text = read_text(path).replace("\r\n", "\n")
    text = text.translate(str.maketrans("\r\u2212\xa0", "\n- ", "\0\x1a\ufeff"))
    if IESX_PROFILE.search(text):
        return _read_iesx(text)
    if first := CHARISMA.search(text):
        cells = _parse(CHARISMA_WORD.sub(" ", text[first.start() :]), SPACES, path)
        return Table(cells, ["inline", "crossline", "x", "y", "z"], text[: first.start()])
    start, row = _first_row(text, path)
    separator = _separator(row)
    start = _include_odd_rows(text, start, row, separator)
    cells = _parse(text[start:], separator, path) if row else pd.DataFrame()
    return Table(cells, _titles(text[:start], separator), text[:start], separator == SPACES)


def _read_iesx(text: str) -> Table:
    _, *parts = IESX_PROFILE.split(text)
    rows = [
        (name, *pick)
        for name, picks in zip(parts[::3], parts[2::3], strict=True)
        for pick in IESX_PICK.findall(picks)
    ]
    unit = "".join(parts[1].split()[-1:])
    titles = ["name", "x", "y", f"z ({unit})", "crossline", "inline"]
    return Table(pd.DataFrame(rows, columns=range(len(titles))), titles, "")


def _first_row(text: str, path: Path) -> tuple[int, str]:
    """Where the picks begin, and their first row, which is empty if there are none."""
    for line in re.finditer(r"^[ \t]*[^#!\s].*", text, re.MULTILINE):
        if len(line[0]) > MAX_LINE_LENGTH:
            raise InputError(
                f"{path}: not a horizon, as its lines are too long. Give one pick a row."
            )
        cells = CELL.findall(line[0])
        kinds = "".join("n" if NUMERIC_CELL.fullmatch(cell) else "t" for cell in cells)
        # A name may lead. Two numbers are enough only at the start, where Z may be empty.
        if "nnn" in kinds or kinds in ("nn", "nnt"):
            return line.start(), line[0]
    return len(text), ""


def _include_odd_rows(text: str, start: int, row: str, separator: str) -> int:
    """Move `start` up over picks that have a gap or a word, which must not pass for titles."""
    width = len(re.split(separator, row.strip(" ")))
    for line in reversed(text[:start].splitlines(keepends=True)):
        cells = re.split(separator, line.strip(" \n"))
        numbers = sum(bool(NUMERIC_CELL.fullmatch(cell.strip())) for cell in cells)
        if len(cells) != width or numbers < 2 or COMMENT.match(line):
            break
        start -= len(line)
    return start


def _separator(row: str) -> str:
    row = re.sub(r'"[^"]*"', "0", row).strip(" ")
    if row.count(";") > 1:
        return ";"
    if row.count("\t") > 1 and not re.search(r"\d +[-\d]", row):
        return "\t"
    has_decimal_commas = len(re.findall(r"\d\s+[-\d]", row)) >= 2
    return "," if "," in row and not has_decimal_commas else SPACES


def _parse(rows: str, separator: str, path: Path) -> pd.DataFrame:
    rows = COMMENT.sub("", rows) if "#" in rows or "!" in rows else rows
    grouped = separator != "," and "," in rows and re.search(r"\b\d+,\d{3}\b", rows)
    if grouped and not re.search(r"\d{3},\d|\b0,\d|,(?!\d{3}\b)\d", rows):
        raise InputError(
            f"{path}: '{grouped[0]}' may have a decimal or a thousands comma. Write plain numbers, "
            "such as 1234.5."
        )
    # pandas gives every row as many cells as the first.
    if len(re.split(separator, rows.partition("\n")[0].strip(" "))) > MAX_COLUMNS:
        raise InputError(f"{path}: has over {MAX_COLUMNS} columns. Give one pick a row.")
    try:
        return pd.read_csv(
            io.StringIO(rows if separator == "," else rows.replace(",", ".")),
            sep=separator,
            header=None,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        cause = str(error).strip().split("error: ")[-1]
        raise InputError(
            f"{path}: its rows differ ({cause}, counting from the first pick). Give every row the "
            "same columns."
        ) from error


def _titles(preamble: str, separator: str) -> list[str]:
    if petrel := re.search(r"BEGIN HEADER\s*\n(.*?)\nEND HEADER", preamble, re.DOTALL):
        return [line.split(",")[-1].strip() for line in petrel[1].split("\n") if line.strip()]
    if opendtect := re.findall(r'^# *\d+: *"?([^"\n]*)', preamble, re.MULTILINE):
        return [title.strip() for title in opendtect]
    for line in reversed(preamble.split("\n")):
        line = line.strip("#! ")[:MAX_LINE_LENGTH]
        if separator != SPACES and separator in line:
            titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        else:
            titles = CELL.findall(re.sub(r" (?=[(\[])", "", line))
        titles = [title.strip('" ') for title in titles]
        roles = set(map(role, titles))
        if roles >= {"x", "y"} or roles >= {"inline", "crossline"}:
            is_prose = "Unit in" in line  # Petrel's "Unit in X and Y direction".
            return [] if is_prose else titles
    return []
