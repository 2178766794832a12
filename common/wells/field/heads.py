"""A table of the wells' positions and the heights of their rig floors."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers
from common.io.tables import Column, Table, naming
from common.wells.field.cells import typed_numbers
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import well_identities

# Patterns of `Heading.stem`.
STEMS = {
    "X": r"(surface|wellhead|utm)?(x|easting|east)(loc|coord|coordinate|utm)?|utme",
    "Y": r"(surface|wellhead|utm)?(y|northing|north)(loc|coord|coordinate|utm)?|utmn",
    "KB": r"[er]?kb(height|elev)?|kellybushing|rigfloor|rte?|dfe?",
    "datum": r"(well)?datum(value)?",
    "ground": r"gle?|ground(level)?",
}
ABOVE_GROUND = re.compile(r"(?i)(?<![a-z])(a?gl|ground)")


def read_heads(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Return the wells that have a position.

    The columns are well, uwi, X, Y, map_unit, KB, its unit, and whether it `is_from_ground`.
    """
    with naming(path):
        tables = read_field_tables(path, _is_header, _is_name, encoding)
        if not (sheets := [_sheet(table) for table in tables]):
            raise InputError(
                "no header row with the columns well, X and Y. Give map coordinates, such as "
                "UTM, and not degrees."
            )
    return pd.concat(sheets, ignore_index=True).dropna(subset=["X", "Y"])


def _find(columns: Sequence[Column], role: str) -> Column | None:
    return next((c for c in columns if re.fullmatch(STEMS[role], c.heading.stem)), None)


def _is_name(column: Column) -> bool:
    return roles.is_identity(column) or roles.is_called(column, "name")


def _is_header(columns: Sequence[Column]) -> bool:
    return bool(_find(columns, "X") and _find(columns, "Y")) and any(map(_is_name, columns))


def _sheet(table: Table) -> pd.DataFrame:
    columns = [*table.columns]
    if not roles.find_named(columns, roles.WELL) and (name := roles.find_named(columns, "name")):
        columns.append(Column("well", "", name.cells))
    wells, uwis = well_identities(columns)
    found = pd.DataFrame({"well": wells, "uwi": uwis, "KB": np.nan, "unit": ""})
    found["is_from_ground"] = False
    for role in "X", "Y":
        if column := _find(columns, role):
            values = typed_numbers(column)
            found["map_unit"] = column.heading.unit
            found[role] = np.where(values == 0, np.nan, values)  # Zero stands for unknown.
    numeric = [each for each in columns if np.isfinite(parse_numbers(each.cells)).any()]
    if floor := _find(columns, "KB") or _find(numeric, "datum"):
        found = found.assign(KB=typed_numbers(floor), unit=floor.heading.unit)
        found["is_from_ground"] = _is_from_ground(floor, _find(columns, "ground"))
    return found


def _is_from_ground(floor: Column, ground: Column | None) -> np.ndarray | bool:
    """Where a KB is a height above the ground: its heading says so, or it would be buried."""
    if ABOVE_GROUND.search(str(floor)):
        return True
    if ground is None or ground.heading.unit != floor.heading.unit:
        return False
    return typed_numbers(floor) < parse_numbers(ground.cells)
