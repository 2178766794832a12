"""What a file of picks holds: OpendTect, Petrel, Charisma and IESX exports, and plain columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers
from common.io.headings import parse_heading
from common.io.tables import Column, Table, parse_table, read_sheets
from seisfacies.io.horizons.columns import (
    ATTRIBUTE,
    NotPicks,
    Roles,
    domain,
    find_roles,
    is_header,
    is_text,
    role,
    with_last_name_joined,
)
from seisfacies.io.horizons.grids import Grid, read_grid
from seisfacies.io.horizons.on_lines.columns import untitled_line_roles

# Any other ending is part of the horizon's name, as in H4.1.
EXTENSION = re.compile(
    r"\.(txt|dat|[ct]sv|xy[zt]|charisma|asc(ii)?|irap|zmap|zmp|grd|gri|iesx|xls[xm]|prn|hor|pts)$",
    re.IGNORECASE,
)
HEAD = 20_000  # The characters that tell a format.
OTHER_KINDS = {
    "fault sticks": r"^ *[IX]N?LINE-\s*\d+\s+\d|^[#!].*fault ?sticks?\b|^PROFILE.*fault\w*\.ifdf",
    "polygons": r"^\s*(999(\.0*)?\s+){2}999(\.0*)?\s*$|^[#!]\W*(\w+ )?polygons?\b"
    r"|^@.*,\s*(FALT|VERT)",
    "attribute values": rf"^[#!].*\b(attribute|property)\W+(\w+ )?({ATTRIBUTE})",
    "a well log": r"^~V",
}
OTHER_GRIDS = {"CPS-3": r"^FSASCI", "Esri": r"^ncols\s", "GOCAD": r"^GOCAD\s", "Surfer": r"^DSAA"}
FAULT_NAME = re.compile(r"(?:fault|polygon)s?[\W_]*(?:sticks?|\d+|\w)?", re.IGNORECASE)
MAP_NAME = re.compile(rf"(?:.*[\W_])?(?:{ATTRIBUTE})(?:[\W_]map)?", re.IGNORECASE)
STATED_UNIT = (
    r"\b(unit in (?:depth|time)|(?:z|vertical)[ _]?units?"
    r"|(?:z|depths?|tvdss|twt|times?)(?: values)?(?: is| are)?(?: in\b| ?[(\[]))\W*(\w+)"
)
STATED_DOMAIN = r"domain\W+(time|depth)|(time|depth)[ -]domain|\btvdss\b"
CHARISMA = re.compile(r"^[ \t]*INLINE\s*[:-]?\s*-?\d+\s*XLINE", re.MULTILINE | re.IGNORECASE)
CHARISMA_WORD = re.compile(r"[IX](?:NLINE|LINE)(?: *:|-)?")
ZMAP_POINTS = re.compile(r"^@[^\n]*,\s*DATA\b.*?^@[^\n]*\n", re.MULTILINE | re.DOTALL)
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
IESX_PROFILE = re.compile(r"^PROFILE +(.*?) +TYPE\b(.*)$", re.MULTILINE)
# X, Y, segment, symbol, Z, and the shotpoint and line name that stand for crossline and inline.
IESX_PICK = re.compile(
    rf"^(?:EOD)? *({NUMBER}) +({NUMBER}) +\d+ +\d+ +({NUMBER}) +({NUMBER})(?:.* I +(\d+))?",
    re.MULTILINE,
)
# On 2D lines, the shotpoint is followed by the CDP, the trace, an amplitude, a 2 and the line.
IESX_LINE_PICK = re.compile(
    rf"^(?:EOD)? *({NUMBER}) +({NUMBER}) +\d+ +\d+ +({NUMBER}) +({NUMBER})"
    rf"(?: +({NUMBER}) +\d+ *{NUMBER} +2 +(\S+(?: \S+)*))?",
    re.MULTILINE,
)
CHARISMA_LINE = re.compile(rf'"(?:[^"\n]|"")*"(?: +{NUMBER}){{4}}\n')  # As `predict` writes it.


@dataclass(frozen=True)
class Picks:
    """The rows of one file or sheet, or the nodes of a grid.

    Attributes:
        name: The horizon's, where no column names it.
        title: The name that a comment gives instead.
        roles: The columns in use, by `columns.ROLES`.
        unused: The titles of the others.
        unit: The unit of Z, or else its domain, if the file states one.
        sign: 1 if the file says that Z is positive down, -1 if negative, else None.
    """

    name: str
    title: str | None
    roles: Roles
    unit: str | None
    sign: int | None
    unused: list[str] = field(default_factory=list)
    grid: Grid | None = None

    def pair(self, *roles: str) -> np.ndarray | None:
        """Two columns as (row, 2) numbers, if the file has both."""
        if not set(roles) <= set(self.roles):
            return None
        pair = np.column_stack([parse_numbers(self.roles[name].cells) for name in roles])
        return pair if np.isfinite(pair).all(axis=1).any() else None


def read_file(
    path: Path, wanted: str, encoding: str | None = None, on_lines: bool = False
) -> Iterator[Picks]:
    """Read each table in a file. `wanted` chooses between a `time` and a `depth` column.

    If the survey is `on_lines`, columns without titles may be those of a 2D export.
    """
    name = EXTENSION.sub("", path.name)
    sheets = {title: text for title, text in read_sheets(path, encoding).items() if text.strip()}
    for title, text in sheets.items() or [("", "")]:
        if on_lines and path.suffix == ".charisma" and CHARISMA_LINE.match(text):
            text = f"Line CDP X Y Z\n{text}"
        yield _read_text(text, title if len(sheets) > 1 else name, wanted, on_lines)


def _read_text(text: str, name: str, wanted: str, on_lines: bool) -> Picks:
    title = re.search(r"^# Horizon: (.*)\n", text[:HEAD], re.MULTILINE)
    text = text.replace(title[0], "\n", 1) if title else text
    _refuse_other_kinds(text[:HEAD])
    if grid := read_grid(text):
        preamble, columns = " ".join(re.findall(r"(?m)^[!@].*", text[:HEAD])), []
        roles = {"z": Column("", cells=grid.values.ravel())}
    else:
        table = _read_table(text)
        preamble, columns = table.preamble, table.columns
        is_export = on_lines and not any(map(role, columns))
        roles = (is_export and untitled_line_roles(columns)) or find_roles(columns, wanted)
        _check_cells(roles)
    named = str(roles["name"].cells[0]) if "name" in roles else name
    if FAULT_NAME.fullmatch(named) or (MAP_NAME.fullmatch(named) and not roles["z"].name):
        raise NotPicks(f"'{named}' is the name of a fault or a map. If it is a horizon, rename it.")
    unused = [
        str(column) or f"number {place}"
        for place, column in enumerate(columns, 1)
        if column not in roles.values()
        or role(column) in ("attribute", "well")
        or (role(column) == "shotpoint" and not on_lines)
    ]
    z = roles["z"]
    stated = re.search(r"(positive|negative)[ -]down", preamble.lower())
    is_up = stated[1] == "negative" if stated else z.heading.reference == "elevation" or None
    sign = None if is_up is None else -1 if is_up else 1
    unit = _unit(z, preamble, wanted)
    return Picks(name, title and title[1].strip(), roles, unit, sign, unused, grid)


def _refuse_other_kinds(head: str) -> None:
    for kind, pattern in OTHER_KINDS.items():
        if re.search(pattern, head, re.MULTILINE | re.IGNORECASE):
            raise NotPicks(
                f"holds {kind}, which are not labels. Give horizons or classified points."
            )
    for kind, pattern in OTHER_GRIDS.items():
        if re.search(pattern, head, re.MULTILINE | re.IGNORECASE):
            raise InputError(f"{kind} surfaces are not read. Export it as ZMAP+, IRAP or X Y Z.")


def _read_table(text: str) -> Table:
    if IESX_PROFILE.search(text[:HEAD]):
        return _read_iesx(text)
    if first := CHARISMA.search(text[:HEAD]):
        rows = CHARISMA_WORD.sub(" ", text[first.start() :].upper())
        more = " Attribute" * (len(rows.partition("\n")[0].split()) - 5)
        table = parse_table(f"Inline Crossline X Y Z{more}\n{rows}", is_header)
        return replace(table, preamble=text[: first.start()])
    if zmap := ZMAP_POINTS.search(text[:HEAD]):
        text = text[zmap.end() :]
    table = parse_table(text, is_header, is_text, untitled=True)
    if any(column.name for column in table.columns):
        return table
    titles = _titles_above(table.preamble, len(table.columns))
    titled = (
        Column(title, cells=column.cells)
        for title, column in zip(titles, table.columns, strict=True)
        if title or pd.notna(column.cells).any()
    )
    return replace(table, columns=[*titled] if any(titles) else with_last_name_joined([*titled]))


def _titles_above(preamble: str, width: int) -> list[str]:
    """Titles that stand one to a line, or in a row that names no position that we know."""
    if petrel := re.search(r"BEGIN HEADER\s*\n(.*?)\nEND HEADER", preamble, re.DOTALL):
        titles = [line.split(",")[-1] for line in petrel[1].split("\n") if line.strip()]
    elif numbered := re.findall(r'(?m)^# *(?:\d+:|Field: \d+) *"?([^"\n]*)', preamble):
        titles = [""] * (width == len(numbered) + 1) + numbered  # OpendTect's names lead.
    else:
        last = preamble.strip().rpartition("\n")[2]
        titles = re.split(r"[,;\t]" if re.search(r"[,;\t]", last) else r" +(?![(\[])", last)
        titles = titles if len(titles) == width and last[:1] not in "#!" else []
    return [title.strip('" ') for title in (titles + [""] * width)[:width]]


def _read_iesx(text: str) -> Table:
    _, *parts = IESX_PROFILE.split(text)
    is_2d = "2d_" in parts[1]
    rows = [
        (name, *pick)
        for name, picks in zip(parts[::3], parts[2::3], strict=True)
        for pick in (IESX_LINE_PICK if is_2d else IESX_PICK).findall(picks)
    ]
    unit = "".join(parts[1].split()[-1:])
    titles = ["Horizon", "X", "Y", "Z"]
    titles += ["Shotpoint", "CDP", "Line"] if is_2d else ["Crossline", "Inline"]
    cells = zip(titles, np.array(rows, object).T, strict=False)
    return Table([Column(title, unit if title == "Z" else "", column) for title, column in cells])


def _check_cells(roles: Roles) -> None:
    """Refuse a mistyped number. Words are nulls, and a row of words is a title or a footer."""
    used = [roles[name] for name in ("inline", "crossline", "x", "y", "z") if name in roles]
    is_number = np.array([~np.isnan(parse_numbers(column.cells)) for column in used])
    for column, are_numbers in zip(used, is_number, strict=True):
        for cell in pd.unique(column.cells[is_number.any(axis=0) & ~are_numbers]):
            if re.search(r"\d", str(cell)) and "#" not in cell:  # Not #DIV/0! or 1.#QNAN.
                raise InputError(f"'{cell[:40]}' is not a number. Write plain ones, as in 1234.5.")


def _unit(z: Column, preamble: str, wanted: str) -> str | None:
    if z.heading.unknown and not z.heading.unit:
        raise InputError(f"the unit of {z} is not known. Write ms, s, m or ft.")
    if z.heading.stem.startswith("sample"):
        return "samples"
    stated = re.findall(STATED_UNIT, preamble.lower())
    stated.sort(key=lambda found: wanted not in found[0])
    in_comments = [Column("", word) for _, word in stated if parse_heading("", word).unit]
    fitting = [column for column in (z, *in_comments) if domain(z) in (None, domain(column))]
    in_words = re.search(STATED_DOMAIN, preamble.lower())
    known = domain(z) or (in_words and (in_words[1] or in_words[2] or "depth"))
    return next((column.heading.unit for column in fitting if column.heading.unit), known)
