"""Labels from a table of intervals, as core descriptions are kept."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import numbers, parse_numbers
from common.io.headings import METRES
from common.io.tables import Table, naming, read_tables
from common.wells.depths import SAME_DEPTH, depths_in
from common.wells.field.names import match_wells
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from common.wells.labels import read_labels, remove_unlabelled, unify_classes
from common.wells.options import ReadOptions
from common.wells.well import Well
from common.wording import listed
from lithogiat.io.account import Account


def label_wells(wells: list[Well], path: Path, options: ReadOptions, account: Account) -> list[str]:
    """Set the wells' labels from an interval table, and return its wells that match no log.

    An interval holds its top but not its base.
    """
    with naming(path):
        table = _read_intervals(path, options, account)
        table["match"] = match_wells(table["well"], table["uwi"], wells)
        names = table["well"].where(table["well"] != "", table["uwi"]).replace("", "no name")
        unmatched = list(names[table["match"] < 0].unique())
        groups = [(wells[i], rows) for i, rows in table.groupby("match") if i >= 0]
        if not groups:
            raise InputError(
                f"none of its labelled wells ({listed(unmatched, 5)}) matches just one log "
                f"({listed([well.name for well in wells], 5)}). Put their names or UWIs in "
                "a column headed Well."
            )
        used = sum(_label_well(well, rows, options) for well, rows in groups)
        missed = [well.name for well, _ in groups if pd.isna(well.labels).all()]
        if 2 * len(missed) > len(groups):
            raise InputError(
                f"its intervals lie outside the logs of {listed(missed, 5)}. Check their depths "
                "and their unit."
            )
    flat = table[(table["top"] == table["base"]) & (table["match"] >= 0)]
    places = [f"{row.well} at {row.top:g}" for row in flat.itertuples()]
    account.warn(f"Intervals of {path.name} that have no thickness, and label nothing", places)
    account.warn(f"The intervals of {path.name} lie outside the logs of", missed)
    account.lines.append(
        f"Labels: {used:,} of the {len(table):,} intervals of {path.name} hold logs."
    )
    return unmatched


def depths_for(
    well: Well, rows: pd.DataFrame, options: ReadOptions
) -> tuple[np.ndarray, pd.Series]:
    """Return a well's depths in the reference of a table's rows, and each row's factor to them."""
    if len(references := rows["reference"].unique()) > 1:
        raise InputError(f"{well.name} has depths in {' and '.join(references)}. Use one.")
    return depths_in(well, references[0]) + SAME_DEPTH, metres_per_unit(rows["unit"], well, options)


def metres_per_unit(units: pd.Series, well: Well, options: ReadOptions) -> pd.Series:
    """Return the factors that bring a table's depths to a well's. A unit is never assumed."""
    logs = {source.unit for source in well.sources}
    # Where the logs state no unit either, the user's word is for both.
    units = units.replace("", options.labels_unit or "".join(logs & {options.depth_unit}))
    if well.depth_unit_known and (units == "").any():
        raise InputError(
            "it states no depth unit. Give --data.labels_unit m or ft, or head its depths as in "
            "`top (m)`."
        )
    if not well.depth_unit_known and (units != "").any():
        raise InputError("it has a depth unit but the logs do not. Give --data.depth_unit m or ft.")
    return units.map(METRES).fillna(1.0)


def _read_intervals(path: Path, options: ReadOptions, account: Account) -> pd.DataFrame:
    tables = read_tables(path, roles.has_intervals, roles.is_identity, options.encoding)
    sheets = [_sheet(path, table, options, account) for table in tables if table.columns]
    if not sheets:
        raise InputError(
            "no header row with the columns well, top, base and lithology. Head them so or, if "
            "these are formation tops, give --data.tops."
        )
    others = [table.sheet for table in tables if not table.columns]
    account.warn(f"Sheets of {path.name} that are left out, as they hold no intervals", others)
    table = pd.concat(sheets, ignore_index=True)
    labels = table["label"].to_numpy(dtype=object, copy=True)
    account.tell("Taken as no label", remove_unlabelled([labels], [{}], options.unlabelled))
    unify_classes([labels], [{}], "the lithology column")
    table = table.assign(label=pd.Series(labels, dtype=object))[pd.notna(labels)]
    if table.empty:
        raise InputError("its lithology column is empty. Name another with --data.label.")
    for row in table[~((table["top"] <= table["base"]) & np.isfinite(table["base"]))].itertuples():
        raise InputError(
            f"the {row.label} of {row.well} runs from '{row.written_top}' to '{row.written_base}'. "
            "Give each interval a top and a deeper base, as numbers."
        )
    return table


def _sheet(path: Path, table: Table, options: ReadOptions, account: Account) -> pd.DataFrame:
    columns = table.columns
    found = (roles.find_depth(columns, role) for role in (roles.TOP, roles.BASE, roles.SHIFT))
    top, base, *shift = depths = [*filter(None, found)]
    called = (column for column in columns if roles.is_called(column, options.label or ""))
    label = next(called, None) if options.label else roles.find_named(columns, roles.LITHOLOGY)
    keys = [*depths, label, *roles.term_columns(columns)]
    others = [c.name for c in columns if c.name and c not in keys and not roles.is_identity(c)]
    if label is None:
        raise InputError(
            f"no column {options.label or 'of lithology'}. Give --data.label one of: "
            f"{listed(others)}."
        )
    labels, warnings = read_labels(label)
    account.warnings += [f"{path.name}: {warning}" for warning in warnings]
    account.tell(f"Columns of {path.name} that are not used", others)
    names, uwis = row_wells(path, table)
    units, references = roles.row_units(table, depths)
    tops, bases = parse_numbers(top.cells), parse_numbers(base.cells)
    # Many programs write depths below sea level as negative numbers.
    sign = -1 if (references == "TVDSS").all() and not (tops < bases).any() else 1
    return pd.DataFrame(
        {
            "well": names,
            "uwi": uwis,
            "top": sign * tops,
            "base": sign * bases,
            "written_top": top.cells,
            "written_base": base.cells,
            "shift": options.labels_shift + sum(np.nan_to_num(numbers(c.cells)) for c in shift),
            "unit": units,
            "reference": references,
            "label": pd.Series(labels, dtype=object),
        }
    )


def _label_well(well: Well, rows: pd.DataFrame, options: ReadOptions) -> int:
    """Label a well, and return how many of the intervals hold any of its depths."""
    depth, scale = depths_for(well, rows, options)
    rows = rows.assign(
        start=(rows["top"] + rows["shift"]) * scale, end=(rows["base"] + rows["shift"]) * scale
    )
    rows = rows[rows["start"] < rows["end"]].drop_duplicates(["start", "end", "label"])
    rows = rows.sort_values("start")
    start, end = rows["start"].to_numpy(), rows["end"].to_numpy()
    for i in np.flatnonzero(start[1:] < end[:-1] - SAME_DEPTH):
        upper, lower = rows.iloc[i], rows.iloc[i + 1]
        raise InputError(
            f"in {well.name}, {upper['top']:g}–{upper['base']:g} overlaps "
            f"{lower['top']:g}–{lower['base']:g}. Give each depth one lithology."
        )
    index = np.searchsorted(start, depth) - 1
    index[~(depth < np.append(end, np.inf)[index])] = -1
    well.labels = np.array([*rows["label"], None], dtype=object)[index]
    return len(np.unique(index[index >= 0]))
