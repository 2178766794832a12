"""Which of a table's columns is the depth, the well or the lithology, by what its heading says."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers, texts
from common.io.headings import METRES, name_key, parse_heading
from common.io.tables import Column, Table
from lithogiat.io.depths import is_time, unit_and_reference

# Patterns of `Heading.stem`, which has no unit or reference. That of `MD (m)` is empty.
DEPTH = r"((core|log|sample|drillers?|loggers?)?(depth|dept|dep)\d?|tdep|mdepth|深度|井深|глубина)?"
TOP = r"(depth)?(top|from|start)(depth)?|顶深|顶界深度|顶部深度|кровля"
BASE = r"(depth)?(base|bottom|bot|btm|to|end|stop)(depth)?|底深|底界深度|底部深度|подошва"
SHIFT = r"(depth|core|coretolog)?shift"
# Names, as `name_key` folds them, the preferred one first.
WELL = "well wellname wellid wellno 井名 井号 скважина"
WELLBORE = "wellbore wellborename wellboreid borehole boreholename boreholeid holeid bhid sidetrack"
UWI = "uwi api apinumber apino uniquewellid"
RUN = "run runno runnumber pass"
LITHOLOGY = "lithology lith litho facies lithofacies rocktype rock class label 岩性 литология"
UNIT = "depthunit depthunits depthuom unit units uom"

ROUNDED = re.compile(r"\d([.,]\d*)?[Ee]\+\d+|\d{2,}0{8}")  # A spreadsheet's 4.2999E+13.
MAIN_BORE = re.compile(r"0*|oh|main|original|-+|n/?a", re.IGNORECASE)
UNIT_IN_TITLE = re.compile(r"\bdepths?(?: are| is| units?)?(?: in |: ?)([a-z]+(?: tvd\w*)?)", re.I)
SAME_ROW = 0.06  # Metres. Two columns of one depth may be rounded differently.


def find_named(columns: Sequence[Column], names: str) -> Column | None:
    """Return the column with the earliest of the words in `names`."""
    found = {name_key(column.name): column for column in reversed(columns)}
    return next((found[name] for name in names.split() if name in found), None)


def is_called(column: Column, name: str) -> bool:
    """Whether the user means this column by `name`, with or without its unit."""
    return name_key(name) in (name_key(column.name), name_key(column.name + column.unit))


def is_identity(column: Column) -> bool:
    return find_named([column], f"{WELL} {WELLBORE} {UWI} {RUN}") is not None


def depth_columns(columns: Sequence[Column], role: str) -> list[Column]:
    """Return the columns that say they are DEPTH, TOP, BASE or SHIFT."""
    return [
        column
        for column in columns
        if re.fullmatch(role, column.heading.stem)
        and (column.heading.stem or column.heading.reference in ("MD", "TVD", "TVDSS"))
    ]


def has_intervals(columns: Sequence[Column]) -> bool:
    return bool(depth_columns(columns, TOP) and depth_columns(columns, BASE))


def find_depth(columns: Sequence[Column], role: str, chosen: str | None = None) -> Column | None:
    """Return the column of a role: measured depth before vertical, and that before time."""
    found = [c for c in columns if chosen and is_called(c, chosen)] or depth_columns(columns, role)
    if len(found) < 2:
        return next(iter(found), None)
    values = {column: parse_numbers(column.cells) for column in found}
    ranks = {c: (np.isnan(values[c]).all(), is_time(c.heading), _vertical(c)) for c in found}
    best, *rivals = sorted(
        (column for column in found if ranks[column] == min(ranks.values())),
        key=lambda column: (np.isnan(values[column]).sum(), not column.heading.unit),
    )
    headings = [str(column) for column in columns if column.name]
    for rival in rivals:
        units = best.heading.unit, rival.heading.unit
        one, other = (METRES.get(unit, 1) if all(units) else 1 for unit in units)
        differ = (np.abs(values[best] * one - values[rival] * other) > SAME_ROW).any()
        if str(rival) == str(best) and (differ or len(headings) > len(set(headings)) + len(rivals)):
            raise InputError(f"it has {best} twice. Save each table as a file or sheet of its own.")
        if differ:
            remedy = "Name one with --data.depth_column" if role == DEPTH else "Delete one"
            raise InputError(f"{best} and {rival} differ, and either could be meant. {remedy}.")
    return best


def _vertical(column: Column) -> int:
    return {"": 0, "MD": 0, "TVD": 1}.get(column.heading.reference, 2)


def row_units(table: Table, depths: list[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's depth unit and reference: from the headings, a column, or the title."""
    column = find_unit_column(table.columns)
    cells = np.full(len(depths[0].cells), "", object)
    if column:
        cells = texts(column.cells, fill_down=True)
    title = UNIT_IN_TITLE.search(table.preamble)
    if title and parse_heading("", title[1]).unit and not unit_and_reference(depths)[0]:
        cells[cells == ""] = title[1]
    index, distinct = pd.factorize(cells) if column else (np.zeros(len(cells), int), cells[:1])
    stated = [unit_and_reference([*depths, Column("the depth", cell)]) for cell in distinct]
    units, references = np.array(stated, object).T
    return units[index], references[index]


def find_unit_column(columns: Sequence[Column]) -> Column | None:
    """A column called only Unit may hold rock units instead, and those may be lettered F or M."""
    column = find_named(columns, UNIT)
    if column is None or name_key(column.name).startswith("depth"):
        return column
    cells = set(texts(column.cells)) - {""}
    headings = (parse_heading("", cell) for cell in cells)
    are_units = all(heading.unit in METRES and not heading.unknown for heading in headings)
    return column if are_units and cells.isdisjoint("FfM") else None


def well_identities(columns: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's well and UWI, as text. Each wellbore of a well has its own name.

    A blank repeats the row above, as under a merged cell.
    """
    blank = np.full(len(columns[0].cells), "", object)
    found = [find_named(columns, names) for names in (WELL, WELLBORE, UWI)]
    wells, bores, uwis = (texts(column.cells) if column else blank for column in found)
    wells = _filled(wells, False)
    is_new_well = np.append(True, wells[1:] != wells[:-1])
    bores, uwis = _filled(bores, is_new_well), _filled(uwis, is_new_well)
    if found[1]:
        pairs = list(zip(wells, bores, strict=True))
        names = {pair: wellbore_name(*pair) for pair in set(pairs)}
        wells = np.array([names[pair] for pair in pairs], object)
    return wells, uwis


def _filled(cells: np.ndarray, is_new_well: np.ndarray | bool) -> np.ndarray:
    """Fill blanks from above, but never from another well."""
    given = np.where((cells != "") | is_new_well, np.arange(len(cells)), 0)
    return cells[np.maximum.accumulate(given)]


def wellbore_name(well: str, bore: str) -> str:
    if well and MAIN_BORE.fullmatch(bore):
        return well
    return bore if name_key(bore).startswith(name_key(well)) else f"{well} {bore}"
