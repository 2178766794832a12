"""Which of a table's columns is the depth, the well or the lithology, by what its heading says."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers, texts
from common.io.headings import METRES, name_key, parse_heading
from common.io.tables import Column, Table
from common.wells.depths import is_time, unit_and_reference
from common.wells.families import is_known_log

# Patterns of `Heading.stem`, which has no unit or reference. That of `MD (m)` is empty.
DEPTH = r"((core|log|sample|drillers?|loggers?)?(depth|dept|dep)\d?|tdep|mdepth|深度|井深|глубина)?"
TOP = r"(depth)?(top|from|start)(depth)?|顶深|顶界深度|顶部深度|кровля"
BASE = r"(depth)?(base|bottom|bot|btm|to|end|stop)(depth)?|底深|底界深度|底部深度|подошва"
SHIFT = r"(depth|core|coretolog)?shift"
# Names, as `name_key` folds them, the preferred one first.
WELL = "well wellname wellid wellidentifier wellno wellnumber 井名 井号 скважина"
WELLBORE = (
    "wellbore wellborename wellboreid borehole boreholename boreholeid holeid holename holeno "
    "drillhole bhid dhid sidetrack sidetrackno branch lateral"
)
UWI = "uwi api apinumber apino uniquewellid"
RUN = "run runno runnumber pass"
LITHOLOGY = "lithology lith litho facies lithofacies rocktype rock class label 岩性 литология"
UNIT = "depthunit depthunits depthuom unit units uom"
REFERENCE = "depthreference depthref depthtype reference ref datum"

IN_TITLE = re.compile(r"\bdepths?(?: are| is| units?)?(?: in|:)? ([a-z][a-z ]*)", re.IGNORECASE)
REFERENCE_WORD = re.compile(r"\bm?(md|tvd(?: ?ss)?|sstvd)\b", re.IGNORECASE)
ONE_DEPTH = re.compile(r"(?<![\w/-])\d[\d,.]{2,}(?![\d/-])")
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
        if re.fullmatch(role, _without_log(column.heading.stem))
        and (column.heading.stem or column.heading.reference in ("MD", "TVD", "TVDSS"))
    ]


def _without_log(stem: str) -> str:
    """`Depth_RHOB` is a depth too: that of one log, in a table of several side by side."""
    rest = re.sub("^depth?|depth?$", "", stem)
    return "depth" if rest != stem and is_known_log(Column(rest)) else stem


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
            raise InputError(
                f"{best} and {rival} differ, and either could be meant. {remedy} or, if these are "
                "two tables, save each on its own."
            )
    return best


def _vertical(column: Column) -> int:
    return {"": 0, "MD": 0, "TVD": 1}.get(column.heading.reference, 2)


def row_units(
    table: Table, depths: list[Column], unsaid: str = "MD"
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's depth unit and reference: from the headings, a column, or the title.

    The reference is `unsaid` where none of these states it.
    """
    headings = [column.heading for column in depths]
    unit, reference = _in_title(table.preamble)
    unit = "" if any(each.unit for each in headings) else unit
    reference = "" if any(each.reference for each in headings) else reference
    index, stated = np.zeros(len(depths[0].cells), int), [f"{unit} {reference}"]
    if columns := term_columns(table.columns):
        cells = [texts(column.cells, fill_down=True) + " " for column in columns]
        index, stated = pd.factorize(np.sum(cells, axis=0) + stated[0])
    terms = [
        unit_and_reference([*depths, Column("the depth", each.strip())], unsaid) for each in stated
    ]
    units, references = np.array(terms, object).T
    return units[index], references[index]


def _in_title(preamble: str) -> tuple[str, str]:
    """Return the unit and reference of a title such as `Depths in feet`, or `Core (TVDSS)`."""
    title = parse_heading("", "".join(IN_TITLE.findall(preamble)[:1]))
    unit, reference = ("", "") if title.unknown else (title.unit, title.reference)
    # A line with a number, such as `TD 3,120 m TVDSS`, is about one depth and not the table's.
    words = " ".join(line for line in preamble.split("\n") if not ONE_DEPTH.search(line))
    named = {parse_heading("", word).reference for word in REFERENCE_WORD.findall(words)}
    return unit, reference or (named.pop() if len(named) == 1 else "")


def term_columns(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that give each row's depth unit or reference."""
    unit, reference = find_named(columns, UNIT), find_named(columns, REFERENCE)
    found = [unit] if unit and _holds_units(unit) else []
    if reference and any(
        re.match(r"(?i)(md|tvd\w*|twt)\b", c) for c in set(texts(reference.cells))
    ):
        found.append(reference)
    return found


def _holds_units(column: Column) -> bool:
    """A column called only Unit may hold rock units instead, and those may be lettered F or M."""
    cells = set(texts(column.cells)) - {""}
    headings = (parse_heading("", cell) for cell in cells)
    are_units = all(heading.unit in METRES and not heading.unknown for heading in headings)
    return name_key(column.name).startswith("depth") or (are_units and cells.isdisjoint("FfM"))
