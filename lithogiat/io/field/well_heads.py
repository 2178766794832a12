"""The wells' positions and the heights of their rig floors, from a table."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import METRES
from common.io.tables import Column, Table, naming, read_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import well_identities
from common.wells.options import ReadOptions
from common.wells.well import Well
from lithogiat.io.account import Account
from lithogiat.io.field.cells import typed_numbers
from lithogiat.io.intervals import metres_per_unit
from lithogiat.io.joining.matching import match_wells

# Patterns of `Heading.stem`.
STEMS = {
    "X": r"(surface|wellhead|utm)?(x|easting|east)(loc|coord|coordinate|utm)?|utme",
    "Y": r"(surface|wellhead|utm)?(y|northing|north)(loc|coord|coordinate|utm)?|utmn",
    "KB": r"[er]?kb(height|elev)?|kellybushing|rigfloor|rt|df|(well)?datum(value)?",
}


def add_well_heads(wells: list[Well], path: Path, options: ReadOptions, account: Account) -> None:
    """Put X, Y and KB, in metres, into each well's `survey`."""
    with naming(path):
        tables = read_tables(path, _is_header, _is_name, options.encoding)
        if not (sheets := [_sheet(table) for table in tables if table.columns]):
            raise InputError(
                "no header row with the columns well, X and Y. Give map coordinates, such as "
                "UTM, and not degrees."
            )
        table = pd.concat(sheets, ignore_index=True).dropna(subset=["X", "Y"])
        matches = np.array(match_wells(table["well"], table["uwi"], wells), int)
        for index, rows in table[matches >= 0].groupby(matches[matches >= 0]):
            _place(wells[index], rows, options)
    bare = [well.name for index, well in enumerate(wells) if index not in matches]
    account.warn(f"Wells that {path.name} gives no position, by name or UWI", bare)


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
            values = typed_numbers(column) * METRES.get(column.heading.unit, 1)
            found[role] = np.where(values == 0, np.nan, values)  # Zero stands for unknown.
    if floor := _find(columns, "KB"):
        found = found.assign(KB=typed_numbers(floor), unit=floor.heading.unit)
    return found


def _place(well: Well, rows: pd.DataFrame, options: ReadOptions) -> None:
    if len(rows := rows.drop_duplicates(["X", "Y"])) > 1:
        raise InputError(f"{well.name} has {len(rows)} positions. Keep one row for each well.")
    head = rows[["X", "Y"]].iloc[0].to_dict()
    if rows["KB"].notna().all():
        head["KB"] = (rows["KB"] * metres_per_unit(rows["unit"], well, options)).iloc[0]
    well.survey = well.survey.reindex(range(len(well.depth))).assign(**head)
