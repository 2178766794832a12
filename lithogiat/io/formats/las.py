"""LAS 1.2, 2.0 and 3.0.

lasio splits the header lines. Its whole-file reader is not used: it turns the well name 0012 into
12, lets one short row shift every later value, and takes several times as long as numpy.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from lasio.reader import read_header_line

from common.errors import InputError
from lithogiat.io.columns import Column, Log, check_grid, name_key, parse_numbers, tidy, unit_key
from lithogiat.io.depths import DEPTH_UNITS
from lithogiat.io.well import HeaderItem

MAX_HEADER_LINE = 2000
RANGE_ITEMS = ("STRT", "STOP", "STEP", "NULL")
TIME_INDEXES = {"time", "etim", "date", "datetime", "twt", "owt", "s", "ms", "sec", "min", "h"}
CAPTIONS = {"well", "wellname", "uniquewellid", "uniquewellidentifier", "uwi", "api", "apinumber"}
# LAS 3.0 has other sections with the same initials: ~Core_Data, or ~Core | Core_Definition.
REST = r"(?!\w*_(data|definition|parameter)|.*\|).*"
SECTIONS = {
    "version": f"v{REST}",
    "well": f"w{REST}",
    "curves": f"log_definition.*|c{REST}",
    "parameters": f"log_parameter.*|p{REST}",
    "data": rf"log_data.*|ascii.*|a\b.*|a{REST}",
}


def read_las(path: Path, text: str) -> Log:
    """Read the log in a LAS file's text."""
    sections = _sections(text)
    if not sections.keys() & {"version", "curves"}:
        raise InputError("not a LAS file: no ~Version or ~Curve. If it is a table, name it .csv.")
    version = _values(_items(sections.get("version", ""), "Version"))
    header = _well_items(sections.get("well", ""), version.get("VERS", "").startswith("1"))
    well = _values(header)
    curves = _items(sections.get("curves", ""), "Curves")
    if not curves:
        raise InputError("no log curves under ~Curve or ~Log_Definition. Export it as LAS 2.0.")
    if name_key(curves[0].mnemonic) in TIME_INDEXES or unit_key(curves[0].unit) in TIME_INDEXES:
        raise InputError(f"indexed by time ({curves[0].mnemonic}). Export the log against depth.")
    cells = _cells(sections.get("data", ""), len(curves), version)
    null = parse_numbers(np.array([well.get("NULL")], dtype=object))[0]
    for column in cells[1:]:
        column[parse_numbers(column) == null] = np.nan
    parameters = _items(sections.get("parameters", ""), "Parameter")
    columns = [
        Column(curve.mnemonic, curve.unit, column, _legend(curve, parameters))
        for curve, column in zip(curves[1:], cells[1:], strict=True)
    ]
    depth = Column(curves[0].mnemonic, _depth_unit(curves[0], header), cells[0])
    name, uwi = well.get("WELL", ""), well.get("UWI") or well.get("API", "")
    identity = [item for item in header if item.mnemonic.upper() not in RANGE_ITEMS]
    return Log(path, name, uwi, depth, columns, np.arange(len(cells[0])), identity)


def _sections(text: str) -> dict[str, str]:
    """Return the text under each title of SECTIONS."""
    titles = list(_titles(text))
    sections: dict[str, str] = {}
    role = None
    for (title, _, start), (_, end, _) in zip(
        titles, [*titles, ("", len(text), 0)][1:], strict=True
    ):
        previous = role
        role = next((role for role, form in SECTIONS.items() if re.fullmatch(form, title)), None)
        if role is None and previous == "curves" and end == len(text) and title.startswith(" "):
            role = "data"  # Some writers leave the A out of `~A  DEPTH  GR`.
        if role in ("curves", "data") and role in sections:
            raise InputError(f"it holds several sections of {role}. Export one log per file.")
        if role:
            sections[role] = sections.get(role, "") + text[start:end]
    return sections


def _titles(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each section's title in lower case, and where that line starts and ends."""
    end = 0
    while (tilde := text.find("~", end)) >= 0:  # Far quicker than a pattern, on megabytes.
        start = text.rfind("\n", 0, tilde) + 1
        end = text.find("\n", tilde) + 1 or len(text)
        if not text[start:tilde].strip():
            yield text[tilde + 1 : end].rstrip().lower(), start, end


def _lines(section: str) -> list[str]:
    lines = map(str.strip, section.split("\n"))
    return [line for line in lines if line and line[0] != "#"]


def _items(section: str, title: str) -> list[HeaderItem]:
    items = []
    for line in _lines(section):
        if re.fullmatch(r'"#.*|[-=_*\s]+', line):  # A quoted comment, as in LAS 1.2, or a rule.
            continue
        try:
            parts = read_header_line(tidy(line[:MAX_HEADER_LINE]), section_name=title)
        except AttributeError:  # lasio's sign that the line is no header item.
            if title == "Curves":
                raise InputError(
                    f"the ~Curve line '{tidy(line[:40])}' is not `NAME.UNIT : description`."
                ) from None
        else:
            items.append(HeaderItem(parts["name"], parts["unit"], parts["value"], parts["descr"]))
    return items


def _values(items: list[HeaderItem]) -> dict[str, str]:
    return {item.mnemonic.upper(): item.value for item in reversed(items)}


def _well_items(section: str, is_version_1: bool) -> list[HeaderItem]:
    """Read the ~Well section, where LAS 1.2 puts most values after the colon."""
    items = []
    for mnemonic, unit, value, description in _items(section, "Well"):
        # Files marked as one version are often laid out as the other.
        if (
            is_version_1
            and mnemonic.upper() not in RANGE_ITEMS
            and name_key(description) not in CAPTIONS
        ):
            caption, colon, start = value.partition(":")  # lasio splits at the last colon.
            value, description = start.lstrip() + colon + description, caption
        elif match := re.fullmatch(r"(.*?)(?:^| ): (.*)", value):
            # The last colon should end the value, but Petrel writes `: Date {HH:mm:ss}`.
            value, description = match[1], f"{match[2]}:{description}"
        if mnemonic.upper() in ("WELL", "UWI", "API"):
            if name_key(value) in CAPTIONS:
                value, description = description, value
            elif not is_version_1:  # A name that touches the dot is read as a unit.
                unit, value = "", f"{unit.strip('_')} {value}".strip()
        items.append(HeaderItem(mnemonic, unit, value, description))
    return items


def _depth_unit(index: HeaderItem, header: list[HeaderItem]) -> str:
    start = next((item.unit for item in header if item.mnemonic.upper() == "STRT"), "")
    units = {DEPTH_UNITS.get(unit_key(unit)) for unit in (index.unit, start)}
    if len(units - {None}) > 1:
        raise InputError(
            f"{index.mnemonic} is in {index.unit} but STRT is in {start}. Correct one of them."
        )
    return index.unit if unit_key(index.unit) else start


def _legend(curve: HeaderItem, parameters: list[HeaderItem]) -> dict[int, str]:
    """Find names for a curve's codes: parameters like `LITH_1. Sand`, or `1=Sand, 2=Shale`."""
    pairs = re.findall(r"(?<![\w.])(\d{1,9}) ?= ?([^,;()=]+)(?=[,;)]|$)", curve.description)
    for item in parameters:
        stem, _, code = item.mnemonic.rpartition("_")
        if stem.upper() == curve.mnemonic.upper() and re.fullmatch(r"-?\d{1,9}", code):
            pairs.append((code, item.value))
    return {int(code): name.strip() for code, name in pairs if name.strip()}


def _cells(section: str, width: int, version: dict[str, str]) -> list[np.ndarray]:
    """Return one array per curve."""
    lines = _lines(section)
    if not lines:
        raise InputError("no data: the ~ASCII section is empty or missing. Export the file again.")
    is_wrapped = version.get("WRAP", "").upper() == "YES"
    check_grid(1 if is_wrapped else len(lines), width)
    delimiter = {"COMMA": ",", "TAB": "\t"}.get(version.get("DLM", "").upper())
    with suppress(ValueError):  # Text, wrapped lines or a fault, which the tokens will tell.
        block = np.loadtxt(lines, delimiter=delimiter, comments=None, ndmin=2)
        if block.shape[1] == width:
            return list(np.ascontiguousarray(block.T))
    rows = [_tokens(line, delimiter, width) for line in lines]
    if delimiter == "\t" and not is_wrapped:  # Empty cells at a line's end were stripped.
        rows = [row + [""] * (width - len(row)) for row in rows]
    return list(np.array(list(_records(rows, width, is_wrapped)), dtype=object).T)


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
        if len(record) != width:
            raise InputError(
                f"the row at depth {tidy(record[0][:20])} does not have one value per curve "
                f"({len(record)} for {width}). Correct that row, or export the file again."
            )
        yield record
        record = []
