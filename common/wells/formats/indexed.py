"""What LAS and DLIS share: curves against an index, under a header that names the well."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.io.headings import METRES, parse_heading
from common.io.tables import Column
from common.wells.depths import is_time, read_depths, scaled, unit_and_reference
from common.wells.families import is_known_log
from common.wells.formats import roles
from common.wells.formats.identifiers import stated_name, stated_uwi, wellbore_name
from common.wells.formats.tables import NO_DEPTH
from common.wells.options import ReadOptions
from common.wells.well import HeaderItem, Log, Source

TIME_INDEXES = "etim date datetime"


def indexed_log(
    path: Path,
    curves: list[Column],
    header: list[HeaderItem],
    parameters: list[HeaderItem],
    options: ReadOptions,
) -> Log:
    """Make a log of curves whose first is the index."""
    depth = _depth_curve([_with_reference(curves[0]), *curves[1:]], options.depth_column)
    unit, reference = unit_and_reference([depth])
    values = read_depths(depth)
    rows = np.flatnonzero(~np.isnan(values))
    source = Source(
        path, values[rows], unit or options.depth_unit or "", 1, rows, header, reference
    )
    items = {item.mnemonic.upper(): item.value for item in reversed(header)}
    well = stated_name(items.get("WELL", ""))
    bore = items.get("WELLBORE") or items.get("WBN", "")
    name = wellbore_name(well if well.strip("0xX") else "", bore)
    uwi = stated_uwi(items.get("UWI", "")) or stated_uwi(items.get("API", ""))
    log = Log(name, uwi, scaled(source), [])
    log.columns = [curve for curve in curves if curve.cells is not depth.cells]
    log.constants = [
        Column(item.mnemonic, item.unit, np.array([item.value], object))
        for item in header + parameters
    ]
    if lost := len(values) - len(rows):
        log.notes.append(f"Rows with no depth, left out: {lost:,}.")
    return log


def _with_reference(index: Column) -> Column:
    """Take the word of a description such as `1 True vertical depth`."""
    described = parse_heading(index.description.lstrip("0123456789 "))
    if described.stem in ("", "depth", "depthindex") and described.reference.startswith("TVD"):
        return replace(index, unit=f"{index.unit} {described.reference}".strip())
    return index


def _depth_curve(curves: list[Column], chosen: str | None) -> Column:
    """The standard puts the depth first, but the curve must say so, by its name or its unit."""
    index = curves[0]
    if chosen and (named := [curve for curve in curves if roles.is_called(curve, chosen)]):
        return named[0]
    if is_time(index.heading) or roles.find_named([index], TIME_INDEXES):
        raise InputError(f"indexed by time ({index.name}). Export the log against depth.")
    if roles.depth_columns([index], roles.DEPTH) and index.heading.reference in ("", "MD"):
        return index
    found = roles.find_depth(curves, roles.DEPTH)
    is_length = index.heading.unit in METRES and not is_known_log(index)
    if is_length and (found is None or found.heading.reference not in ("", "MD")):
        return index
    if found is None:
        raise InputError(NO_DEPTH)
    return found
