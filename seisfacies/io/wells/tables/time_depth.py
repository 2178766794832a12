"""Checkshots and other time-depth tables."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import MILLISECONDS
from common.io.tables import Column, Table
from common.wells.depths import is_time
from common.wells.field.cells import typed_numbers
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from seisfacies.io.wells.tables.heads import LeftOut
from seisfacies.io.wells.tables.units import (
    OTHER_DATUM,
    TIME_UNITS,
    WAYS,
    Unsaid,
    check_datum_column,
    downward,
    drift,
)

# A pattern of `Heading.stem`. An interval time or a raw first break is not the time wanted.
TIME = r"(picked|auto|vertical|corrected|travel|from|srd|seismic|datum|way|[12t])*"
WAY_WORDS = {"TWT": r"twt|(two|2)[\W_]?way", "OWT": r"owt|(one|1)[\W_]?way"}
RIG_FLOOR = re.compile(r"(?i)(?<![a-z])[rb]?(kb|rt|df)(?![a-z])")
MAX_STEP_BACK = 4  # In ms. Less than this is noise in the picking of first breaks.
VELOCITIES = 500, 8000  # In m/s, from soil to the fastest rock.


def read_time_depth(path: Path, unsaid: Unsaid, encoding: str | None) -> pd.DataFrame:
    """The columns well, uwi, depth in metres, its reference, twt in ms, and drift."""
    if not (tables := read_field_tables(path, _is_header, roles.is_identity, encoding)):
        raise InputError(
            "no header row with a depth and a time. Head its columns as in `Well,MD (m),TWT (ms)`, "
            "or with TVDSS for depths from sea level."
        )
    return pd.concat([_sheet(path, table, unsaid) for table in tables], ignore_index=True)


def time_depth_curve(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """One well's depths, ascending, and times that never fall."""
    times = rows.groupby("depth")["twt"]
    if len(times) < 2:
        raise LeftOut("its time-depth table has only one depth")
    steps_back = times.max().cummax() - times.min()
    if steps_back.max() > MAX_STEP_BACK:
        raise LeftOut(
            f"its time-depth table steps back by {steps_back.max():.0f} ms at "
            f"{steps_back.idxmax():.0f} m"
        )
    # A level well's MD outruns its time, but not by as much as seconds in a column of ms do.
    if 2000 * np.ptp(rows["depth"]) > 10 * VELOCITIES[1] * np.ptp(rows["twt"]):
        raise LeftOut("its time-depth table gives a velocity that no rock has; check its units")
    return steps_back.index.to_numpy(), times.mean().cummax().to_numpy()


def _times(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if is_time(c.heading) and re.fullmatch(TIME, c.heading.stem)]


def _depths(columns: Sequence[Column]) -> list[Column]:
    found = [c for c in columns if c in roles.depth_columns([c], roles.DEPTH)]
    return [column for column in found if not is_time(column.heading)]


def _is_header(columns: Sequence[Column]) -> bool:
    return bool(_times(columns) and _depths(columns))


def _way(column: Column) -> str:
    """A heading that says only Time does not say which."""
    return next((w for w, words in WAY_WORDS.items() if re.search(words, str(column), re.I)), "")


def _filled(columns: list[Column]) -> list[Column]:
    return [column for column in columns if np.isfinite(typed_numbers(column)).any()]


def _time_column(columns: list[Column]) -> Column:
    ranks = {c: ([*WAYS, ""].index(_way(c)), c.heading.stem == "auto") for c in columns}
    best, *rivals = [column for column in columns if ranks[column] == min(ranks.values())]
    if rivals and rivals[0].heading.unit == best.heading.unit:
        raise InputError(f"{best} and {rivals[0]} could each be its time. Delete one.")
    return best


def _sheet(path: Path, table: Table, unsaid: Unsaid) -> pd.DataFrame:
    times = _filled(_times(table.columns))
    depth = roles.find_depth(_filled(_depths(table.columns)), roles.DEPTH)
    if not (depth and times):
        raise InputError("its depths or its times are all null. Export them again.")
    time, (wells, uwis) = _time_column(times), row_wells(path, table)
    units, references = roles.row_units(table, [depth], "")
    depths = typed_numbers(depth)
    is_elevation = depth.heading.reference == "elevation"
    is_flipped = downward(depths) < 0 and not is_elevation
    depths *= -1 if is_elevation or is_flipped else 1
    twt = typed_numbers(time) * MILLISECONDS[_time_unit(time, unsaid)]
    twt *= downward(twt) * (2 if unsaid.settle(_way(time), WAYS, str(time)) == "OWT" else 1)
    rows = pd.DataFrame({"well": wells, "uwi": uwis, "depth": depths, "twt": twt})
    rows["is_flipped"] = is_flipped
    rows = rows.assign(unit=units, reference=references, heading=str(depth), drift=drift(table))
    rows = unsaid.in_metres(rows.dropna(subset=["depth", "twt"]), ["depth"])
    check_datum_column(table, rows["reference"])
    _check_velocity(rows, f"{depth} and {time}")
    return rows


def _time_unit(time: Column, unsaid: Unsaid) -> str:
    if time.heading.unit not in ("", *TIME_UNITS):
        raise InputError(f"{time} is in no known unit of time. Use ms or s.")
    zero = re.sub("(?i)srd", "", str(time))
    if OTHER_DATUM.search(zero) or RIG_FLOOR.search(zero):
        raise InputError(f"{time} does not start at the survey's time zero. Give times that do.")
    return unsaid.settle(time.heading.unit, TIME_UNITS, str(time))


def _check_velocity(rows: pd.DataFrame, headings: str) -> None:
    wells = rows.groupby(["well", "uwi"])[["depth", "twt"]]
    metres, ms = (wells.max() - wells.min()).sum()
    if ms and not VELOCITIES[0] <= (velocity := 2000 * metres / ms) <= VELOCITIES[1]:
        raise InputError(
            f"{headings} give a velocity of {velocity:,.0f} m/s, which no rock has. Correct their "
            "units."
        )
