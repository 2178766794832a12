"""Petrel's exports of well tops, heads and checkshots, whose headings stand one to a line."""

import re
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.io.headings import name_key
from common.io.layouts import COMMENT, split
from common.io.tables import Column, ColumnTest, HeaderTest, Table, naming, parse_table, read_sheets

HEADER = re.compile(r"^BEGIN HEADER\s*\n(.*?)^END HEADER.*?$", re.DOTALL | re.MULTILINE)
HEADER_REACH = 20_000
# Patterns of `name_key`, by the words after `# Unit in` that state their unit.
MEASURES = {
    "depth": r"z|md|tvd|tvdss|sstvd|kb|welldatumvalue",
    "X and Y direction": r"(surface)?[xy]",
    "time": r"(twt|owt)(picked|auto)?",
}


def read_field_tables(
    path: Path, is_header: HeaderTest, is_text: ColumnTest, encoding: str | None
) -> list[Table]:
    """Return the tables of a file that have such a header, in Petrel's layout or any other."""
    with naming(path):
        tables = [
            _petrel_table(text, is_header) or parse_table(text, is_header, is_text, sheet=sheet)
            for sheet, text in read_sheets(path, encoding).items()
        ]
    return [table for table in tables if table.columns]


def _petrel_table(text: str, is_header: HeaderTest) -> Table | None:
    if not (found := HEADER.search(text[:HEADER_REACH])):
        return None
    preamble = text[: found.start()]
    titles = [line.split(",")[-1].strip() for line in found[1].split("\n") if line.strip()]
    header = [_column(title, preamble) for title in titles]
    if not is_header(header):
        return Table([])
    lines = COMMENT.sub("", text[found.end() :]).split("\n")
    rows = [split(line, " ") for line in lines if line.strip()]
    if not rows:
        raise InputError("no rows under the header.")
    for row in rows:
        if len(row) != len(header):
            raise InputError(
                f"the row that starts '{' '.join(row[:3])[:60]}' has {len(row)} values, and the "
                f"header names {len(header)}. Quote names with spaces, or export it again."
            )
    cells = np.array(rows, object).T
    return Table([Column(c.name, c.unit, each) for c, each in zip(header, cells, strict=True)])


def _column(title: str, preamble: str) -> Column:
    """Petrel's Z is an elevation, and its times are in ms unless the file says otherwise."""
    for words, names in MEASURES.items():
        if re.fullmatch(names, name_key(title)):
            stated = re.search(rf"(?i)unit in {words}: *(\w+)", preamble)
            unit = stated[1] if stated else "ms" * (words == "time")
            return Column("Depth", f"{unit} elevation") if title == "Z" else Column(title, unit)
    return Column(title)
