"""The well that a table's row or a file's header names, and the names that name none."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from common.io.cells import NULL_TEXT, texts
from common.io.headings import name_key
from common.io.tables import Column
from lithogiat.io.formats.roles import UWI, WELL, WELLBORE, find_named

PLACEHOLDER = re.compile(
    r"unknown|unk|tb[acd]|default|untitled|unnamed|no ?name|(new )?well( name)?|[0x\s-]{3,}|-999\S*"
    r"|\d([.,]\d*)?E\+\d+|\d{2,}0{8}",  # A spreadsheet has rounded these.
    re.IGNORECASE,
)
NO_UWI = re.compile(r"[\D0]*|[\D9]*9{5}[\D9]*|0?123456\d*")
MAIN_BORE = re.compile(r"0*|oh|main|original|-+|n/?a", re.IGNORECASE)


def stated_name(name: str) -> str:
    """Return a name, unless it is a placeholder such as TBD, or a number such as 4.2999E+13."""
    return "" if NULL_TEXT.fullmatch(name) or PLACEHOLDER.fullmatch(name) else name


def stated_uwi(uwi: str) -> str:
    return "" if NO_UWI.fullmatch(uwi) else stated_name(uwi)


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
