"""A table of the wells' positions and the heights of their rig floors."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.tables import Column, Table, naming
from common.wells.field.cells import typed_numbers
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import well_identities

# Patterns of `Heading.stem`.
STEMS = {
    "X": r"(surface|wellhead|utm)?(x|easting|east)(loc|coord|coordinate|utm)?|utme",
    "Y": r"(surface|wellhead|utm)?(y|northing|north)(loc|coord|coordinate|utm)?|utmn",
    "KB": r"[er]?kb(height|elev)?|kellybushing|rigfloor|rt|df|(well)?datum(value)?",
}


def read_heads(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Return the wells that have a position: well, uwi, X, Y, map_unit, KB and its unit."""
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
    for role in "X", "Y":
        if column := _find(columns, role):
            values = typed_numbers(column)
            found["map_unit"] = column.heading.unit
            found[role] = np.where(values == 0, np.nan, values)  # Zero stands for unknown.
    if floor := _find(columns, "KB"):
        found = found.assign(KB=typed_numbers(floor), unit=floor.heading.unit)
    return found
