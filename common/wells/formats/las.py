"""LAS 1.2, 2.0 and 3.0.

lasio splits the header lines. Its whole-file reader is not used: it turns the well name 0012 into
12, lets one short row shift every later value, and takes several times as long as numpy.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from lasio.reader import read_header_line

from common.errors import InputError
from common.io.cells import parse_number, parse_numbers, tidy
from common.io.headings import METRES, name_key, parse_heading
from common.io.tables import Column
from common.wells.families import is_unit, unit_key
from common.wells.formats.indexed import indexed_log
from common.wells.formats.las_data import content_lines, is_short_of, read_data
from common.wells.options import ReadOptions
from common.wells.well import HeaderItem, Log

MAX_HEADER_LINE = 2000
RANGE_ITEMS = ("STRT", "STOP", "STEP", "NULL")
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


def las_log(path: Path, text: str, options: ReadOptions) -> Log:
    """Read the log in a LAS file's text."""
    sections = _sections(text)
    if not sections.keys() & {"version", "curves"}:
        raise InputError("not a LAS file: no ~Version or ~Curve. If it is a table, name it .csv.")
    version = _values(_items(sections.get("version", ""), "Version"))
    header = _well_items(sections.get("well", ""), version.get("VERS", "").startswith("1"))
    well, curves = _values(header), _items(sections.get("curves", ""), "Curves")
    parameters = _items(sections.get("parameters", ""), "Parameter")
    if not curves:
        raise InputError("no log curves under ~Curve or ~Log_Definition. Export it as LAS 2.0.")
    title, data = sections.get("title", ""), sections.get("data", "")
    _check_order(curves, [title, *re.findall(r"(?m)^#.*", data[:MAX_HEADER_LINE])])
    null, stop = parse_number(well.get("NULL")), parse_number(well.get("STOP"))
    cells = read_data(data, len(curves), version, stop)
    for column in cells[1:]:
        column[(parse_numbers(column) if column.dtype == object else column) == null] = np.nan
    unit, notes = _index_unit(curves[0], header, parse_number(cells[0][0]), options.depth_unit)
    units = [unit, *map(_curve_unit, curves[1:])]
    columns = [
        Column(curve.mnemonic, unit, column, curve.description)
        for curve, unit, column in zip(curves, units, cells, strict=True)
    ]
    identity = [item for item in header if item.mnemonic.upper() not in RANGE_ITEMS]
    log = indexed_log(path, columns, identity, parameters, options)
    log.legends = {curve.mnemonic: _legend(curve, parameters) for curve in curves}
    log.notes += notes
    if is_short_of(stop, depth := parse_numbers(cells[0][-2:])):
        log.notes.append(f"{path.name} ends at {depth[-1]:g}, but its STOP is {stop:g}.")
    return log


def _sections(text: str) -> dict[str, str]:
    """Return the text under each title of SECTIONS, and as `title` that of the data."""
    titles = list(_titles(text))
    sections: dict[str, str] = {}
    role = None
    for (title, above, start), (_, end, _) in pairwise([*titles, ("", len(text), 0)]):
        previous = role
        role = next((role for role, form in SECTIONS.items() if re.fullmatch(form, title)), None)
        if role is None and previous == "curves" and end == len(text) and title.startswith(" "):
            role = "data"  # Some writers leave the A out of `~A  DEPTH  GR`.
        if role in ("curves", "data") and role in sections:
            raise InputError(f"it holds several sections of {role}. Export one log per file.")
        is_stray = role in sections or not content_lines(sections.get("curves", ""))
        if previous == "curves" and role in ("version", "well") and is_stray:
            number, line = text.count("\n", 0, above) + 1, tidy(text[above:start][:40])
            raise InputError(f"line {number}, '{line}', breaks into ~Curve. Delete that line.")
        if role:
            sections[role] = sections.get(role, "") + text[start:end]
        if role == "data":
            sections["title"] = text[above:start]
    return sections


def _check_order(curves: list[HeaderItem], captions: list[str]) -> None:
    """Refuse names above the data that put a curve in another place than ~Curve does."""
    listed = [name_key(curve.mnemonic) for curve in curves]
    for caption in captions:
        words = re.findall(r"[^\s,]+", re.sub(r"^\s*(~\S*|#)|\[.*?\]|\(.*?\)", "", caption))
        names = [*map(name_key, words)]
        if len(names) == len(listed) and any(
            name != own and name in listed and own in names
            for name, own in zip(names, listed, strict=True)
        ):
            raise InputError(
                f"the names above the data ({tidy(' '.join(words))[:60]}) are not in the order of "
                "~Curve. Put ~Curve in the data's order, or delete those names if they are wrong."
            )


def _titles(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each section's title in lower case, and where that line starts and ends."""
    end = 0
    while (tilde := text.find("~", end)) >= 0:  # Far quicker than a pattern, on megabytes.
        start = text.rfind("\n", 0, tilde) + 1
        end = text.find("\n", tilde) + 1 or len(text)
        if not text[start:tilde].strip():
            yield text[tilde + 1 : end].rstrip().lower(), start, end


def _items(section: str, title: str) -> list[HeaderItem]:
    items = []
    for line in content_lines(section):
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


def _curve_unit(curve: HeaderItem) -> str:
    """A unit is often typed after a space, or in brackets in the description."""
    elsewhere = [curve.value, *re.findall(r"[(\[]([^(\[\])]*)[)\]]", curve.description)]
    return curve.unit if unit_key(curve.unit) else next(filter(is_unit, elsewhere), curve.unit)


def _index_unit(
    index: HeaderItem, header: list[HeaderItem], first: float, chosen: str | None
) -> tuple[str, list[str]]:
    """Return the first curve's unit, or else that of STRT, or the user's where the two clash."""
    start = next((item for item in header if item.mnemonic.upper() == "STRT"), index)
    own, other = (
        f"{item.unit} {item.value.split()[0]}".strip()  # A unit may have a space, as `0.1 in`.
        if item.value and parse_heading("", item.value.split()[0]).unit in METRES
        else item.unit
        for item in (index, start)
    )
    stated, top = parse_heading("", own), parse_number(start.value)
    if len({stated.unit, parse_heading("", other).unit} & set(METRES)) > 1:
        clash = f"{index.mnemonic} is in {own} but STRT is in {other}"
    elif top > 10 and np.isclose(first / top, [METRES["ft"], 1 / METRES["ft"]], 0.002).any():
        clash = (
            f"STRT is {top:g} but the data begin at {first:g}, so one is in feet and one in metres"
        )
    else:
        return own if stated.unit or stated.unknown else f"{own} {other}".strip(), []
    if not chosen:
        raise InputError(f"{clash}. Give --data.depth_unit the unit of the data, m or ft.")
    return f"{chosen} {stated.reference}".strip(), [f"{clash}. It is read in {chosen}, as you say."]


def _legend(curve: HeaderItem, parameters: list[HeaderItem]) -> dict[int, str]:
    """Find names for a curve's codes: parameters like `LITH_1. Sand`, or `1=Sand, 2=Shale`."""
    pairs = re.findall(r"(?<![\w.])(\d{1,9}) ?= ?([^,;()=]+)(?=[,;)]|$)", curve.description)
    for item in parameters:
        stem, _, code = item.mnemonic.rpartition("_")
        if stem.upper() == curve.mnemonic.upper() and re.fullmatch(r"-?\d{1,9}", code):
            pairs.append((code, item.value))
    return {int(code): name.strip() for code, name in pairs if name.strip()}
