"""Which column holds what, in an export of picks on 2D lines that has no titles.

Programs differ in the order, but each gives the line, one or two numbers that count along it,
usually X and Y, and Z. Any attributes come after Z.
"""

import numpy as np
import pandas as pd

from common.io.cells import NULL_TEXT, parse_numbers, texts
from common.io.tables import Column

MIN_COORDINATE = 99_999
MOSTLY = 0.9


def untitled_line_roles(columns: list[Column]) -> dict[str, Column] | None:
    """The roles, or None if the table is not laid out line by line with numbers along each."""
    words = [column for column in columns if _has_words(column)]
    numbers = [column for column in columns if column not in words and pd.notna(column.cells).any()]
    words = [column for column in words if {*map(str.lower, texts(column.cells))} != {"line"}]
    at = _find_xy(numbers)
    xy = [] if at is None else numbers[at : at + 2]
    rest = [column for column in numbers if column not in xy]
    roles = dict(zip("xy", xy, strict=False))
    has_room_for_a_line = len(rest) > (1 if at else 2)
    if len(words) < 2 and has_room_for_a_line and _is_line_number(rest[0]):
        roles["inline"] = rest.pop(0)
    elif not words or len(words) == 1 >= len(rest):  # One word and Z may be a horizon's points.
        return None
    leading = [column for column in words if columns.index(column) == words.index(column)]
    if "inline" not in roles:
        roles["line"] = (leading or words)[-1 if leading else 0]
    # A word that ends every row alike may be the survey's name as well as the horizon's.
    names = [c for c in words if c is not roles.get("line") and (c in leading or _varies(c))]
    roles |= dict(zip(["name"], names, strict=False))
    line = roles.get("line") or roles["inline"]
    before = [c for c in rest if at and numbers.index(c) < at]
    count = len(before) if xy and 0 < len(before) < len(rest) else _counters(rest, line, roles)
    if not rest or count > 3 or not (count or xy):
        return None
    return roles | _counter_roles(rest[:count]) | {"z": rest[count]}


def _find_xy(numbers: list[Column]) -> int | None:
    sizes = [np.nanmedian(np.abs(np.nan_to_num(parse_numbers(c.cells), nan=0))) for c in numbers]
    large = [at for at, size in enumerate(sizes) if MIN_COORDINATE < size < 1e8]
    if not large:
        return None
    # A lone large one is the northing, beside a small easting.
    return large[0] if large[0] + 1 in large or not large[0] else large[0] - 1


def _counters(columns: list[Column], line: Column, roles: dict[str, Column]) -> int:
    """How many of the first `columns` count along each line. The last can only be Z."""
    is_along = np.diff(pd.factorize(line.cells)[0]) == 0
    if "name" in roles:
        is_along &= np.diff(pd.factorize(roles["name"].cells)[0]) == 0
    counts = [_counts(parse_numbers(column.cells), is_along) for column in columns[:-1]]
    if "x" not in roles and counts:  # Nothing else could place the picks.
        counts[0] = True
    return [*counts, False].index(False)


def _counts(values: np.ndarray, is_along: np.ndarray) -> bool:
    """Whether they go one way on each line, by whole or by equal steps."""
    steps = np.diff(values)
    turns = (steps[1:] * steps[:-1] < 0)[is_along[1:] & is_along[:-1]]
    sizes = np.abs(steps[is_along])
    if not len(sizes) or np.mean(sizes > 0) < 0.2 or turns.sum() > 0.02 * len(turns):
        return False
    is_even = np.mean(np.diff(sizes).round(2) == 0) > MOSTLY if len(sizes) > 1 else True
    return bool(is_even or not (4 * values % 1).any())


def _counter_roles(counters: list[Column]) -> dict[str, Column]:
    """Of a trace number and a shotpoint, the shotpoint moves more slowly."""
    by_speed = sorted(
        counters, key=lambda c: -np.nansum(np.abs(np.diff(parse_numbers(c.cells[:9]))))
    )
    return dict(
        zip(("crossline", "shotpoint"), by_speed[:: max(1, len(counters) - 1)], strict=False)
    )


def _is_line_number(column: Column) -> bool:
    """Whether it stays the same for long runs of rows."""
    values = parse_numbers(column.cells)
    return bool(len(values) > 1 and np.mean(np.diff(values) == 0) > MOSTLY) or np.ptp(values) == 0


def _has_words(column: Column) -> bool:
    if column.cells.dtype != object:
        return False
    cells = pd.unique(column.cells[np.isnan(parse_numbers(column.cells))])
    words = [cell for cell in texts(cells) if cell.lower() != "absent"]
    words = [word for word in words if not NULL_TEXT.fullmatch(word)]
    return bool(words) and np.isin(texts(column.cells), words).sum() > min(2, len(column.cells) / 2)


def _varies(column: Column) -> bool:
    return len({*texts(column.cells)}) > 1
