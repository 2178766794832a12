"""The well that a table's row or a file's header names, and the names that name none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from common.io.cells import NULL_TEXT, texts
from common.io.headings import name_key
from common.io.tables import Column, Table
from common.wells.formats.roles import UWI, WELL, WELLBORE, find_named, is_identity

PLACEHOLDER = re.compile(
    r"unknown|unk|tb[acd]|default|untitled|unnamed|no ?name|[0x\s-]{3,}|-999\S*"
    r"|[<\[]?(new |(enter|insert) (the )?)?well([ _]?name)?( here)?[>\]]?"
    r"|not (given|available|known)"
    r"|\d([.,]\d*)?E\+\d+|\d{2,}0{8}",  # A spreadsheet has rounded these.
    re.IGNORECASE,
)
NO_UWI = re.compile(r"[\D0]*|[\D9]*9{5}[\D9]*|0?123456\d*")
MAIN_BORE = re.compile(r"0*|oh|main|original|-+|n/?a", re.IGNORECASE)
NEW_SHEET = re.compile(r"(sheet|feuil|tabelle|hoja|лист|工作表) ?\d+", re.IGNORECASE)
CONTENTS = re.compile(  # Sheets that are named for what they hold, and not for a well.
    r"((well|wireline|logs?|curves?|cores?|plugs?|rcal?|data|description|lith(ology)?|facies|tops"
    r"|intervals|survey|deviation|(run|pass) ?\d+)[ _-]*)+",
    re.IGNORECASE,
)


def stated_name(name: str) -> str:
    """Return a name, unless it is a placeholder such as TBD, or a number such as 4.2999E+13."""
    return "" if NULL_TEXT.fullmatch(name) or PLACEHOLDER.fullmatch(name) else name


def stated_uwi(uwi: str) -> str:
    return "" if NO_UWI.fullmatch(uwi) else stated_name(uwi)


def well_key(name: str) -> str:
    """Fold a well's spellings together: `15/9-F1` and `15_9-f 1` are alike, `1/59-F1` not."""
    text = unicodedata.normalize("NFKC", name).casefold()
    parts = re.findall(r"\d+|[^\d\s_/\\.,#-]+", text)
    # An API number of 12 or 14 digits that ends in zeros is of the first hole, as one of 10 is.
    api_number = re.fullmatch(r"(\d{10,}?)(?:00){0,2}", "".join(parts))
    return api_number[1] if api_number else " ".join(parts)


def sheet_well(path: Path, sheet: str, count: int) -> str:
    """Return the well that one of `count` sheets names. It is empty if the file names the well."""
    if NEW_SHEET.fullmatch(sheet):
        return f"{path.stem} {sheet}" if count > 1 else ""
    return "" if CONTENTS.fullmatch(sheet) else sheet


def row_wells(path: Path, table: Table) -> tuple[np.ndarray | str, np.ndarray]:
    """Return each row's well and UWI. With no such column, the sheet or the file names the well."""
    names, uwis = well_identities(table.columns)
    has_names = any(map(is_identity, table.columns))
    return names if has_names else sheet_well(path, table.sheet, 1) or path.stem, uwis


def wellbore_name(well: str, bore: str) -> str:
    if well and MAIN_BORE.fullmatch(bore):
        return well
    return bore if name_key(bore).startswith(name_key(well)) else f"{well} {bore}"


def well_identities(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's well and UWI, as text. Each wellbore of a well has its own name.

    A blank repeats the row above, as under a merged cell.
    """
    blank = np.full(len(columns[0].cells), "", object)
    well, bore, uwi = (find_named(columns, names) for names in (WELL, WELLBORE, UWI))
    wells = texts(well.cells, fill_down=True) if well else blank
    if number := find_named([column for column in columns if column is not well], WELL):
        wells = _told_apart(wells, texts(number.cells, fill_down=True))
    uwis = _filled_within(wells, uwi) if uwi else blank
    if bore:
        pairs = list(zip(wells, _filled_within(wells, bore), strict=True))
        names = {pair: wellbore_name(*pair) for pair in set(pairs)}
        wells = np.array([names[pair] for pair in pairs], object)
    return wells, uwis


def _told_apart(names: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Add a second column, such as Well ID, to the names that it shows to be of several wells."""
    counts = Counter(name for name, _ in set(zip(names, numbers, strict=True)))
    is_shared = np.array([counts[name] > 1 for name in names])
    return np.where(is_shared, names + " " + numbers, names)


def _filled_within(wells: np.ndarray, column: Column) -> np.ndarray:
    """Fill blanks from above, but never from another well."""
    cells = texts(column.cells)
    is_own = (cells != "") | np.append(True, wells[1:] != wells[:-1])
    return cells[np.maximum.accumulate(np.where(is_own, np.arange(len(cells)), 0))]
