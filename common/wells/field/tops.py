"""Tables that name the rock from a depth down: formation tops, and beds of lithology."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import NULL_TEXT, parse_numbers, texts
from common.io.tables import Column, Table, naming
from common.wells.field.cells import typed_numbers
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from common.wells.labels import class_key

# As `name_key` folds them, the preferred one first.
NAMES = (
    "formation formationname fm zone zonename topname surface surfacename horizon horizonname "
    "marker markername pick pickname stratigraphicunit stratunit member group name 层位 地层 пласт "
    "горизонт top tops unit"
)
NO_ROCK = re.compile(r"fault|other|(fluid )?contact|casing", re.IGNORECASE)  # In a column Type.


def read_tops(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Return the `named_depths` of every sheet, with each name in one spelling."""
    with naming(path):
        if not (tables := find_tables(path, NAMES, encoding)):
            raise InputError(
                "no header row with a depth and a name. Head its columns as in "
                "`well,top (m),formation`."
            )
        table = pd.concat([named_depths(path, each, NAMES) for each in tables], ignore_index=True)
    return table.assign(name=table["name"].groupby(table["name"].map(class_key)).transform("first"))


def find_tables(path: Path, names: str, encoding: str | None) -> list[Table]:
    """Return a file's tables that have a depth, and a column that is called one of `names`."""
    return read_field_tables(path, partial(_is_header, names), partial(_is_text, names), encoding)


def name_column(columns: Sequence[Column], names: str) -> Column | None:
    """A column called Top may hold the names or the depths, and one called Unit may hold `m`."""
    depths = [*filter(_has_numbers, _depth_columns(columns))]
    taken = [*depths, *roles.term_columns(columns)]
    return roles.find_named([column for column in columns if column not in taken], names)


def named_depths(path: Path, table: Table, names: str, unsaid: str = "MD") -> pd.DataFrame:
    """Return the rows that have a depth and a name, under their places in `table`.

    Returns:
        The columns well, uwi, name, top and base (positive down), their unit, their reference
        (`unsaid` if none is stated) and their heading; `is_flipped` where negative depths were
        taken as positive; and `is_rock`, which a fault or a fluid contact is not.
    """
    numeric = [*filter(_has_numbers, table.columns)]
    top = roles.find_depth(numeric, roles.TOP) or roles.find_depth(numeric, roles.DEPTH)
    if top is None or (name := name_column(table.columns, names)) is None:
        raise InputError(
            "its tops have no depths. Give each as a number, with its unit in the heading."
        )
    base, kind = roles.find_depth(numeric, roles.BASE), roles.find_named(table.columns, "type")
    wells, uwis = row_wells(path, table)
    units, references = roles.row_units(table, [*filter(None, (top, base))], unsaid)
    tops, is_elevation = typed_numbers(top), top.heading.reference == "elevation"
    # Many programs write depths below sea level as negative numbers.
    sign = -1 if is_elevation or np.nanmedian(tops) < 0 else 1
    found = pd.DataFrame(
        {
            "well": wells,
            "uwi": uwis,
            "name": texts(name.cells),
            "top": sign * tops,
            "base": sign * typed_numbers(base) if base else np.nan,
            "unit": units,
            "reference": references,
            "heading": str(top),
            "is_flipped": sign < 0 and not is_elevation,
            "is_rock": [not NO_ROCK.fullmatch(c) for c in texts(kind.cells)] if kind else True,
        }
    )
    is_named = [not NULL_TEXT.fullmatch(each) for each in found["name"]]
    return found[found["top"].notna() & np.array(is_named, bool)]


def _has_numbers(column: Column) -> bool:
    return bool((np.nan_to_num(parse_numbers(column.cells), nan=-999) != -999).any())


def _depth_columns(columns: Sequence[Column]) -> list[Column]:
    return roles.depth_columns(columns, roles.TOP) + roles.depth_columns(columns, roles.DEPTH)


def _is_header(names: str, columns: Sequence[Column]) -> bool:
    return any(
        roles.find_named([column for column in columns if column is not depth], names)
        for depth in _depth_columns(columns)
    )


def _is_text(names: str, column: Column) -> bool:
    is_name = roles.find_named([column], names) and not _depth_columns([column])
    return roles.is_identity(column) or bool(is_name)
