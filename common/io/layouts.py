"""How a table is laid out in its text: the header, the delimiter and the decimal mark."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from common.errors import InputError

DELIMITERS = "\t;,| "  # A space stands for any run of spaces and tabs.
MAX_LINE = 100_000
MAX_TITLE_ROWS = 100
COMMENT = re.compile(r"^[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|!).*", re.MULTILINE)  # Not Excel's #N/A.
SPACED_CELL = re.compile(r'"([^"]*)"|([^\s(\[]+ ?[(\[][^(\[\])]*[)\]]\S*|\S+)')
NUMBER = re.compile(r"[-+−]?(?:\d[\d.,'\u2019 \xa0\u202f]*|\.\d+)(?:[eE][-+]?\d+)?")
MEASURE = re.compile(r"(?:^|[ ~<>])\d{3,}")  # As in `3320 ft`, which is no unit.
EITHER_MARK = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


class Layout(NamedTuple):
    """Where a table begins among the lines of its text, and where its rows do."""

    start: int
    first_row: int
    delimiter: str
    headings: list[str]
    units: list[str]


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [quoted or plain for quoted, plain in SPACED_CELL.findall(line)]
    row = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def titled_layout(lines: list[str], is_header: Callable[[list[str]], bool]) -> Layout | None:
    """Find the widest line that `is_header` accepts, above the first row of numbers."""
    found: list[tuple[tuple, int, str]] = []
    for number, line in enumerate(lines[:MAX_TITLE_ROWS]):
        if found and _is_row_of_numbers(line):
            break
        is_comment, line = bool(COMMENT.match(line)), line[:2000].lstrip("#! ")
        is_punctuated = re.search(r"[,;|]", re.sub(r'\(.*?\)|\[.*?\]|".*?"', "", line))
        for delimiter in DELIMITERS.strip(" ") if is_punctuated else DELIMITERS:
            headings = [cell for cell in split(line, delimiter) if cell]
            if len(headings) > 1 and is_header(headings):
                has_numbers = "n" in _kinds(headings)
                rank = delimiter == " ", -len(headings), has_numbers, is_comment
                found.append((rank, number, delimiter))
    return _under_header(lines, *min(found)[1:]) if found else None


def _under_header(lines: list[str], start: int, delimiter: str) -> Layout:
    header, end = lines[start].lstrip("#! "), start + 1
    while header.count('"') % 2 and end < min(len(lines), start + MAX_TITLE_ROWS):
        header, end = f"{header} {lines[end]}", end + 1  # A heading of several lines.
    headings, units = split(header, delimiter), []
    is_filled = re.compile(r'[^\s,;|"=_#-]').search
    below = [number for number in range(end, len(lines)) if is_filled(lines[number])]
    if below and not COMMENT.match(lines[below[0]]):
        cells = split(lines[below[0]], delimiter)
        has_values = any(NUMBER.fullmatch(cell) or MEASURE.search(cell) for cell in cells)
        # A row whose numbers are all blank still shares a well's or a rock's name with the next.
        later = [split(lines[number], delimiter) for number in below[1:20]]
        has_values |= any(
            is_filled(a) and a == b
            for row in later
            for a, b in zip(cells, row, strict=False)
            if row != cells
        )
        if not has_values and not _is_row_of_numbers(lines[below[0]]):
            units, end = cells, below.pop(0) + 1
    rows = [lines[number] for number in below[:20] if not COMMENT.match(lines[number])]
    if rows and delimiter in "\t ":  # A typed header is often spaced unlike its rows.
        fitting = (d for d in (delimiter, *DELIMITERS) if _widths(rows, d) == {len(headings)})
        delimiter = next(fitting, delimiter)
    if COMMENT.match(lines[start]) and _widths(rows, delimiter) == {len(headings) + 1}:
        headings = ["", *headings] if rows[0].startswith('"') else headings  # OpendTect's names.
    if delimiter == " " and units and len(units) != len(headings):
        raise InputError("its row of units has gaps. Write - under each heading that has no unit.")
    return Layout(start, below[0] if below else end, delimiter, headings, units)


def _widths(rows: list[str], delimiter: str) -> set[int]:
    return {len(split(row, delimiter)) for row in rows}


def untitled_layout(lines: list[str]) -> Layout | None:
    """Find the first row of numbers."""
    start = next((n for n, line in enumerate(lines) if _is_row_of_numbers(line)), None)
    if start is None:  # Names may part the numbers, as in `L7 101 812`. Then rows must be alike.
        kinds = [_row_kinds(line) for line in lines]
        alike = (n for n in range(len(kinds) - 1) if kinds[n] == kinds[n + 1])
        start = next((n for n in alike if re.fullmatch("t+nnt?|nnt+nn?t?", kinds[n])), None)
    if start is None:
        return None
    row = re.sub(r'"[^"]*"', "0", lines[start]).strip(" ")
    if row.count(";") > 1 or row.count("|") > 1:
        delimiter = max(";|", key=row.count)
    elif row.count("\t") > 1 and not re.search(r"\d +[-\d]", row):
        delimiter = "\t"
    else:
        has_decimal_commas = len(re.findall(r"\d\s+[-\d]", row)) >= 2
        delimiter = "," if "," in row and not has_decimal_commas else " "
    width = len(split(lines[start], delimiter))
    for line in reversed(lines[:start]):  # A row with a gap or a word must not pass for a title.
        cells = split(line, delimiter)
        if len(cells) != width or COMMENT.match(line) or _kinds(cells).count("n") < 2:
            break
        start -= 1
    return Layout(start, start, delimiter, [""] * width, [])


def _is_row_of_numbers(line: str) -> bool:
    """A name may lead. Two numbers are enough only at the start, where the third may be empty."""
    kinds = _row_kinds(line)
    return "nnn" in kinds or kinds in ("nn", "nnt")


def _row_kinds(line: str) -> str:
    cells = [] if COMMENT.match(line) else re.findall(r'"[^"]*"|[^\s;,|"]+', line[:2000])
    return _kinds(cell.strip('"') for cell in cells)


def _kinds(cells: Iterable[str]) -> str:
    return "".join("n" if NUMBER.fullmatch(cell) else "t" for cell in cells)


def decimal_marks(columns: Iterable[Sequence[str]], delimiter: str) -> set[str]:
    """Return the decimal marks of the numbers that leave no doubt, as 1,234 does."""
    marks, doubtful, is_grouped = set[str](), list[str](), False
    for column in columns:
        cells = [cell for cell in set(column) if len(cell) < 40 and NUMBER.fullmatch(cell)]
        either = set(filter(EITHER_MARK.fullmatch, cells))
        last = ((max(".,", key=cell.rfind), cell) for cell in cells if cell not in either)
        marks |= {mark for mark, cell in last if cell.count(mark) == 1}
        doubtful += either
        is_grouped |= bool(either) and any(len(cell) == 3 and cell.isdigit() for cell in cells)
    with_comma = sorted(cell for cell in doubtful if "," in cell)
    if marks or not with_comma:
        return marks
    if delimiter == ";" and len(with_comma) == len(doubtful) and not is_grouped:
        return {","}  # Semicolons are for locales with a decimal comma.
    raise InputError(
        f"the comma in {with_comma[0]} could mark decimals or thousands. "
        "Save the numbers with a decimal point and no thousands separator."
    )


def decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])


def is_clipped(last: str, above: list[str]) -> bool:
    """Whether a number lacks decimals that those above it are padded to, as if it were cut off."""
    above = [cell for cell in above if NUMBER.fullmatch(cell) and "-999" not in cell]
    places = set(map(decimals, above))
    is_padded = len(places) == 1 and any(cell.endswith("0") for cell in above)
    is_number = bool(NUMBER.fullmatch(last)) and "-999" not in last
    return is_number and is_padded and decimals(last) < min(places)


def check_last_row(tail: str, delimiter: str) -> None:
    """Refuse a text that has no last line end, and whose last row stops short of the others."""
    *above, last = (split(line, delimiter) for line in tail.split("\n")[-50:])
    above = above[1:]  # It may be a part of a line, or the header.
    if (
        len(above) < 10
        or {len(row) for row in above} != {len(above[0]) or 1}
        or "n" not in _kinds(last)
    ):
        return
    is_like_a_row = last[0] == above[-1][0] or _kinds(last[:1]) == "n"  # And not a total.
    is_short = len(last) < len(above[-1])
    if is_like_a_row and (is_short or is_clipped(last[-1], [row[-1] for row in above])):
        raise InputError(
            f"it is cut off in its last row, '{' '.join(last)[:40]}'. Copy it again, or end that "
            "row with a line break if it is whole."
        )
