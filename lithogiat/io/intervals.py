"""Labels from a table of intervals, as core descriptions are kept."""

import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.wording import listed
from lithogiat.io.columns import Column, find_column, find_role, numbers, parse_numbers
from lithogiat.io.depths import DEPTH_UNITS, METRES, SAME_DEPTH, depth_unit
from lithogiat.io.formats import files
from lithogiat.io.formats.headings import BASE, LITHOLOGY, SHIFT, TOP, UNIT, UWI, WELL
from lithogiat.io.formats.tables import read_tables
from lithogiat.io.labels import read_labels, unify_classes
from lithogiat.io.merging import well_key
from lithogiat.io.options import ReadOptions
from lithogiat.io.well import Well

logger = logging.getLogger(__name__)


def label_wells(wells: list[Well], path: Path, options: ReadOptions) -> list[str]:
    """Set the wells' labels from an interval table, and return its wells that match no log.

    An interval holds its top but not its base.
    """
    with files.naming(path):
        table = _read_intervals(path, options)
        table["match"] = _match_wells(table, wells)
        unmatched = [name or "no name" for name in table.loc[table["match"] < 0, "well"].unique()]
        table = table[table["match"] >= 0]
        if table.empty:
            raise InputError(
                f"none of its labelled wells ({listed(unmatched, 5)}) matches a log "
                f"({listed([well.name for well in wells], 5)}). Use their names or UWIs."
            )
        _warn_of_flat_intervals(table, path)
        groups = [(wells[i], rows) for i, rows in table.groupby("match")]
        unit = _missing_unit(table["unit"], [well for well, _ in groups], path)
        for well, rows in groups:
            _label_well(well, rows, rows["unit"].replace("", unit).map(METRES).fillna(1.0))
        _check_overlap_with_logs(groups, path)
    return unmatched


def _read_intervals(path: Path, options: ReadOptions) -> pd.DataFrame:
    tables = read_tables(path, files.has_intervals)
    if not tables:
        raise InputError("no header row with the columns well, top, base and lithology.")
    table = pd.concat([_sheet(path, *each, options) for each in tables.items()], ignore_index=True)
    if table.empty:
        raise InputError("its lithology column is empty. Name another with --data.label.")
    labels = table["label"].to_numpy(dtype=object, copy=True)
    unify_classes([labels], [{}], "the lithology column")
    return table.assign(label=pd.Series(labels, dtype=object))


def _sheet(path: Path, name: str, columns: list[Column], options: ReadOptions) -> pd.DataFrame:
    top, base = (find_role(columns, names, DEPTH_UNITS) for names in (TOP, BASE))
    assert top is not None
    assert base is not None
    label = find_column(columns, options.label) if options.label else find_role(columns, LITHOLOGY)
    if label is None:
        raise InputError(
            f"no column {options.label or 'of lithology'}. Give --data.label one of: "
            f"{listed([column.name for column in columns])}."
        )
    well, uwi = find_role(columns, WELL), find_role(columns, UWI)
    shift = find_role(columns, SHIFT, DEPTH_UNITS)
    unit = _row_units(columns, [top, base, *filter(None, [shift])])
    labels, warnings = read_labels(label)
    for warning in warnings:
        logger.warning("%s: %s", path, warning)
    table = pd.DataFrame(
        {
            "well": files.well_names(well or uwi, len(top.cells)) if well or uwi else name,
            "uwi": np.where(pd.isna(uwi.cells), "", files.well_names(uwi, 0)) if uwi else "",
            "top": parse_numbers(top.cells),
            "base": parse_numbers(base.cells),
            "shift": options.labels_shift + (np.nan_to_num(numbers(shift.cells)) if shift else 0),
            "unit": unit,
            "label": pd.Series(labels, dtype=object),
        }
    )
    table["unit"] = table["unit"].replace("", options.labels_unit or "")
    table = table[table["label"].notna() & (top.cells.astype(str) != top.name)]
    for row in table[~((table["top"] <= table["base"]) & np.isfinite(table["base"]))].itertuples():
        raise InputError(
            f"the {row.label} of {row.well} runs from '{top.cells[row.Index]}' to "
            f"'{base.cells[row.Index]}'. Give each interval a top and a deeper base, as numbers."
        )
    return table


def _row_units(columns: list[Column], depths: list[Column]) -> str | list[str]:
    """Return the unit in the depths' headings, or each row's from a column of units."""
    stated = {depth_unit(column.unit) for column in depths} - {""}
    if len(stated) > 1:
        raise InputError(f"its depths mix {' and '.join(sorted(stated))}. Use one unit.")
    column = find_role(columns, UNIT)
    if stated or column is None:
        return "".join(stated)
    # A column called Unit may hold stratigraphic units instead.
    return [DEPTH_UNITS.get(str(cell).strip().casefold(), "") for cell in column.cells]


def _match_wells(table: pd.DataFrame, wells: list[Well]) -> list[int]:
    """Return the index of each row's well, found by UWI, name or file name; -1 if none."""
    by_identity, by_file = defaultdict(set), defaultdict(set)
    for i, well in enumerate(wells):
        for identity in filter(None, (well.name, well.uwi)):
            by_identity[well_key(identity)].add(i)
        for source in well.sources:
            by_file[well_key(source.path.stem)].add(i)
    rows = list(zip(table["well"], table["uwi"], strict=True))
    matches = {}
    for name, uwi in dict.fromkeys(rows):
        found = by_identity[well_key(uwi)] or by_identity[well_key(name)] or by_file[well_key(name)]
        matches[name, uwi] = min(found) if len(found) == 1 else -1
    return [matches[row] for row in rows]


def _warn_of_flat_intervals(table: pd.DataFrame, path: Path) -> None:
    flat = table[table["top"] == table["base"]]
    if places := [f"{row.well} at {row.top:g}" for row in flat.itertuples()]:
        logger.warning(
            "%s: intervals of no thickness label nothing: %s. Give each a deeper base.",
            path,
            listed(places, 5),
        )


def _missing_unit(units: pd.Series, wells: list[Well], path: Path) -> str:
    """Return the unit of intervals that state none: that of the logs, if they agree on one."""
    log_units = {source.unit for well in wells for source in well.sources}
    if "" in log_units and (units != "").any():
        raise InputError("it has a depth unit but the logs do not. Give --data.depth_unit m or ft.")
    if (units != "").all():
        return ""
    if len(log_units) > 1:
        raise InputError(
            "it states no depth unit, and the logs differ in theirs. "
            "Give --data.labels_unit m or ft."
        )
    [unit] = log_units
    names = listed([well.name for well in wells], 3)
    logger.info("%s states no depth unit, so it takes the %s of %s.", path, unit or "unit", names)
    return unit


def _label_well(well: Well, rows: pd.DataFrame, scale: pd.Series) -> None:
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
    depth = well.depth + SAME_DEPTH
    index = np.searchsorted(start, depth) - 1
    index[depth >= np.append(end, np.inf)[index]] = -1
    well.labels = np.array([*rows["label"], None], dtype=object)[index]


def _check_overlap_with_logs(groups: list[tuple[Well, pd.DataFrame]], path: Path) -> None:
    missed = [well.name for well, _ in groups if pd.isna(well.labels).all()]
    if 2 * len(missed) > len(groups):
        raise InputError(
            f"its intervals lie outside the logs of {listed(missed, 5)}. "
            "Check their depth unit, and give --data.labels_unit m or ft."
        )
    if missed:
        logger.warning("%s: the intervals lie outside the logs of %s", path, listed(missed))
