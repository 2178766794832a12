"""Zones from a table of formation tops."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import NULL_TEXT, parse_numbers, texts
from common.io.tables import Column, Table, naming, read_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from common.wells.labels import class_key
from common.wells.options import ReadOptions
from common.wells.well import TOPS, Well
from common.wording import counted
from lithogiat.io.account import Account
from lithogiat.io.field.cells import typed_numbers
from lithogiat.io.intervals import depths_for
from lithogiat.io.joining.matching import match_wells

# As `name_key` folds them, the preferred one first.
NAMES = (
    "formation formationname fm zone zonename topname surface horizon marker pick pickname "
    "stratigraphicunit stratunit member group name 层位 地层 пласт горизонт top tops unit"
)


def add_tops(wells: list[Well], path: Path, options: ReadOptions, account: Account) -> None:
    """Give each well the zone `TOPS`. A zone runs from its top to its base, or the next top."""
    with naming(path):
        tables = read_tables(path, _is_header, _is_text, options.encoding)
        if not (sheets := [_sheet(path, table) for table in tables if table.columns]):
            raise InputError(
                "no header row with a depth and a name. Head its columns as in "
                "`well,top (m),formation`."
            )
        table = pd.concat(sheets, ignore_index=True)
        table["name"] = table.groupby(table["name"].map(class_key))["name"].transform("first")
        matches = np.array(match_wells(table["well"], table["uwi"], wells))
        by_well = dict(list(table.groupby(matches)))
        for index, well in enumerate(wells):
            zone = np.full(len(well.depth), None)
            if index in by_well:
                zone = _zones(well, by_well[index], options)
            well.zones = well.zones.reindex(range(len(zone))).assign(**{TOPS: zone})
    bare = [well.name for well in wells if well.zones[TOPS].isna().all()]
    account.warn(f"Wells that {path.name} gives no zone, by name, UWI and depth", bare)
    account.lines.append(f"Tops: {counted(len(wells) - len(bare), 'well')} from {path.name}.")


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


def _zones(well: Well, rows: pd.DataFrame, options: ReadOptions) -> np.ndarray:
    """Of several tops at one depth, as of a group and its first formation, the last row counts."""
    depth, scale = depths_for(well, rows, options)
    rows = rows.assign(top=rows["top"] * scale, base=rows["base"] * scale)
    zone = np.full(len(depth), None)
    rows = rows.sort_values("top", kind="stable")
    bases = rows["base"].fillna(rows["top"].shift(-1)).fillna(np.inf)
    for name, top, base in zip(rows["name"], rows["top"], bases, strict=True):
        zone[(depth >= top) & (depth < base)] = name
    return zone
