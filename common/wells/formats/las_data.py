"""The data section of a LAS file."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from common.errors import InputError
from common.io.cells import parse_numbers, tidy
from common.io.layouts import decimals, is_clipped
from common.io.tables import check_grid

LAST_ROWS = 50
FEW_ROWS = 10  # So few may have been typed.


def content_lines(section: str) -> list[str]:
    lines = list(filter(None, map(str.strip, section.split("\n"))))
    return [line for line in lines if line[0] != "#"] if "#" in section else lines


def read_data(section: str, width: int, version: dict[str, str], stop: float) -> list[np.ndarray]:
    """Return one array per curve."""
    lines = content_lines(section)
    if not lines:
        raise InputError("no data: the ~ASCII section is empty or missing. Export the file again.")
    is_wrapped = version.get("WRAP", "").upper() == "YES"
    check_grid(1 if is_wrapped else len(lines), width)
    delimiter = {"COMMA": ",", "TAB": "\t"}.get(version.get("DLM", "").upper())
    delimiter = delimiter if delimiter and delimiter in "".join(lines[:2]) else None
    if len(lines[0].split()) != width or ", " in lines[0] or "; " in lines[0]:
        delimiter = next((d for d in ";," if lines[0].count(d) == width - 1 > 0), delimiter)
    cells = _cells(lines, width, delimiter, is_wrapped)
    depth = parse_numbers(cells[0][-2:])
    ends = lines[:: -(len(lines) // len(cells[0]))][:LAST_ROWS]
    last, *others = (_tokens(line, delimiter, width)[-1] for line in ends)
    if _may_be_cut(last, others, is_short_of(stop, depth), section.endswith(lines[-1])):
        raise _cut_off(f"{depth[-1]:g}")
    return cells


def _cells(
    lines: list[str], width: int, delimiter: str | None, is_wrapped: bool
) -> list[np.ndarray]:
    with suppress(ValueError):  # Text, wrapped lines or a fault, which the tokens will tell.
        block = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
        if block.shape[1] == width:
            return list(np.ascontiguousarray(block.T))
    rows = [_tokens(line, delimiter, width) for line in lines]
    if delimiter == "\t" and not is_wrapped:  # Empty cells at a line's end were stripped.
        rows = [row + [""] * (width - len(row)) for row in rows]
    if not is_wrapped and len(rows) > 1 and len(rows[0]) == 1 < min(width, len(rows[1]) + 1):
        raise InputError("its rows are wrapped, but its header does not say so. Set WRAP to YES.")
    if not is_wrapped and len(rows) > 1 and {len(row) for row in rows} == {len(rows[0])} != {width}:
        raise InputError(
            f"~Curve lists {width} curves, but every row has {len(rows[0])} values. Correct ~Curve."
        )
    return list(np.array(list(_records(rows, width, is_wrapped)), dtype=object).T)


def is_short_of(stop: float, depth: np.ndarray) -> bool:
    """Whether depths end more than a step before the header's STOP."""
    if len(depth) < 2 or not np.isfinite(depth[-2:]).all():
        return False
    return (stop - depth[-1]) / (depth[-1] - depth[-2] or np.inf) > 1.5


def _may_be_cut(last: str, others: list[str], is_short: bool, lacks_line_end: bool) -> bool:
    """Whether a file may end within its last number, so that 173 would be read as 1."""
    if not is_short:
        return lacks_line_end and len(others) >= FEW_ROWS and is_clipped(last, others)
    most = max(map(decimals, others), default=0)
    is_whole = last.startswith("-999") or decimals(last) >= most > 0
    return is_clipped(last, others) or (lacks_line_end and not is_whole)


def _cut_off(depth: str) -> InputError:
    return InputError(
        f"it is cut off in the row at {tidy(depth[:20]).rstrip('.')}. Copy or export it again, "
        "or delete that row and correct STOP."
    )


def _tokens(line: str, delimiter: str | None, width: int) -> list[str]:
    if delimiter:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    if '"' in line or "'" in line:
        return ["".join(parts) for parts in re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", line)]
    tokens = line.split()
    if len(tokens) < width and "-" in line:  # A negative number can fill its fixed-width field.
        return re.sub(r"(?<=\d)-(?=\d+\.)", " -", line).split()
    return tokens


def _records(rows: list[list[str]], width: int, is_wrapped: bool) -> Iterator[list[str]]:
    """Yield the values of each depth, and refuse any that would land under the wrong curve."""
    record: list[str] = []
    for number, row in enumerate(rows, 1):
        record += row
        if is_wrapped and len(record) < width and number < len(rows):
            continue
        if len(record) < width and number == len(rows) > 1:
            raise _cut_off(record[0])
        if len(record) != width:
            raise InputError(
                f"the row at depth {tidy(record[0][:20])} does not have one value per curve "
                f"({len(record)} for {width}). Correct that row, or export the file again."
            )
        yield record
        record = []
