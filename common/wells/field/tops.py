"""A table of formation tops."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import NULL_TEXT, parse_numbers, texts
from common.io.tables import Column, Table, naming, read_tables
from common.wells.field.cells import typed_numbers
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from common.wells.labels import class_key

# As `name_key` folds them, the preferred one first.
NAMES = (
    "formation formationname fm zone zonename topname surface horizon marker pick pickname "
    "stratigraphicunit stratunit member group name 层位 地层 пласт горизонт top tops unit"
)


def read_tops(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Return the columns well, uwi, name, top, base, unit and reference. Depths are as written."""
    with naming(path):
        tables = read_tables(path, _is_header, _is_text, encoding)
        if not (sheets := [_sheet(path, table) for table in tables if table.columns]):
            raise InputError(
                "no header row with a depth and a name. Head its columns as in "
                "`well,top (m),formation`."
            )
        table = pd.concat(sheets, ignore_index=True)
        table["name"] = table.groupby(table["name"].map(class_key))["name"].transform("first")
    return table


def _name_column(columns: Sequence[Column], depth: Column | None) -> Column | None:
    return roles.find_named([column for column in columns if column is not depth], NAMES)


def _depth_columns(columns: Sequence[Column]) -> list[Column]:
    return roles.depth_columns(columns, roles.TOP) + roles.depth_columns(columns, roles.DEPTH)


def _is_header(columns: Sequence[Column]) -> bool:
    return any(_name_column(columns, depth) for depth in _depth_columns(columns))


def _is_text(column: Column) -> bool:
    is_name = roles.find_named([column], NAMES) and not _depth_columns([column])
    return roles.is_identity(column) or bool(is_name)


def _sheet(path: Path, table: Table) -> pd.DataFrame:
    columns = table.columns
    # A column called Top may hold the names.
    numeric = [column for column in columns if not np.isnan(parse_numbers(column.cells)).all()]
    top = roles.find_depth(numeric, roles.TOP) or roles.find_depth(numeric, roles.DEPTH)
    if top is None or (name := _name_column(columns, top)) is None:
        raise InputError(
            "its tops have no depths. Give each as a number, with its unit in the heading."
        )
    base = roles.find_depth(numeric, roles.BASE)
    wells, uwis = row_wells(path, table)
    units, references = roles.row_units(table, [*filter(None, (top, base))])
    tops = typed_numbers(top)
    # Many programs write depths below sea level as negative numbers.
    sign = -1 if top.heading.reference == "elevation" or np.nanmedian(tops) < 0 else 1
    found = pd.DataFrame(
        {
            "well": wells,
            "uwi": uwis,
            "name": texts(name.cells),
            "top": sign * tops,
            "base": sign * typed_numbers(base) if base else np.nan,
            "unit": units,
            "reference": references,
        }
    )
    is_named = [not NULL_TEXT.fullmatch(each) for each in found["name"]]
    return found[found["top"].notna() & np.array(is_named, bool)]
