"""Deviation surveys, as angles or as positions, and the path that they give a well."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import METRES
from common.io.tables import Column, Table
from common.wells.depths import MAX_DEPTH
from common.wells.field.cells import typed_numbers
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wells.formats.identifiers import row_wells
from seisfacies.io.wells.tables.heads import Head, Heads, LeftOut
from seisfacies.io.wells.tables.units import (
    DEPTH_UNITS,
    MAX_DRIFT,
    Unsaid,
    downward,
    refuse_other_datum,
)

# Patterns of `Heading.stem`, the preferred one first.
AZIMUTH = r"(hole|h)?(az|azi|azm|azim|azimuth|bearing|direction)"
STEMS = {
    "inclination": [r"(hole)?(inc|incl|inclination|dev|devi|deviation|drift|angle)(deg\w*)?"],
    "azimuth": [rf"grid{AZIMUTH}|{AZIMUTH}(gn|grid)\w*", rf"(true)?{AZIMUTH}(tn|true\w*|deg\w*)?"],
    "x": [r"(utm|map)?(x|easting)|utme", r"dx|ew|east|(x|ew|east)offset|offset(x|ew|east)"],
    "y": [r"(utm|map)?(y|northing)|utmn", r"dy|ns|north|(y|ns|north)offset|offset(y|ns|north)"],
}
# Petrel's .dev files state these above the header.
WELL_NAME = re.compile(r"^\W*well ?name *: *(\S.*?) *$", re.IGNORECASE | re.MULTILINE)
DEPTH_UNIT = re.compile(r"depth.* given in (\w+)-units", re.IGNORECASE)
TRUE_NORTH = re.compile(r"true|(?<![a-z])(azi?m?)?tn(?![a-z])", re.IGNORECASE)
NORTH_IN_TITLE = re.compile(r"(north|azimuth) ref\w*\W+true", re.IGNORECASE)
# Metres from the well head. Within it, the 3 degrees at a UTM zone's edge are half a bin of 25 m.
REACH_OF_ANY_NORTH = 250
STEP = 10  # Metres between the points of a curved path.
MAX_FIRST_INCLINATION = 5  # Degrees. Above its first station, such a well is taken as vertical.
MAX_MISPLACEMENT = 100
# Straight lines between stations cut corners, so they are shorter than the hole.
LENGTH_RATIOS = 0.89, 1.02


class WellPath(NamedTuple):
    """Points along a well: metres along it and below its rig floor, and map coordinates."""

    md: np.ndarray
    tvd: np.ndarray
    xy: np.ndarray


def vertical_path(head: Head, first: float = 0) -> WellPath:
    depths = np.array([first, MAX_DEPTH], float)
    return WellPath(depths, depths, np.stack([head.xy, head.xy]).astype(float))


def read_deviation(path: Path, unsaid: Unsaid, encoding: str | None) -> pd.DataFrame:
    """The columns well, uwi, md, tvd and tvdss in metres, and those of `STEMS`; NaN if absent."""
    if not (tables := read_field_tables(path, _is_header, roles.is_identity, encoding)):
        raise InputError(
            "no header row of a deviation survey. Head its columns `MD (m),Inclination,Azimuth`, "
            "or `MD (m),TVD (m),X,Y`."
        )
    return pd.concat([_sheet(path, table, unsaid) for table in tables], ignore_index=True)


def surveyed_path(
    rows: pd.DataFrame, head: Head, heads: Heads, convergence: float | None
) -> WellPath:
    """From map positions if the survey has them, since its north may not be the map's."""
    rows = rows.drop_duplicates(["md", "inclination", "azimuth", "x", "y"]).sort_values("md")
    for md in rows["md"][rows["md"].duplicated()]:
        raise LeftOut(f"its deviation survey has two stations at {md:.0f} m")
    if rows["tvd"].isna().all() and rows["tvdss"].notna().any():
        rows = rows.assign(tvd=rows["tvdss"] + heads.kb(head))
    placed = rows.dropna(subset=["tvd", "x", "y"])
    md, tvd, xy = placed["md"].to_numpy(), placed["tvd"].to_numpy(), placed[["x", "y"]].to_numpy()
    if len(placed) > 1 and np.hypot(*(xy[0] - head.xy)) < np.hypot(*xy[0]):
        return _checked(WellPath(md, tvd, xy), head)
    angled = rows.dropna(subset=["inclination", "azimuth"])
    if len(angled) > 1:
        md, tvd, offsets = _minimum_curvature(angled)
    elif len(placed) > 1:
        offsets = xy * placed[["offset_scale"]].to_numpy()
    else:
        raise LeftOut("its deviation survey has fewer than two stations")
    if rows["is_true_north"].any():
        offsets = _on_the_grid(offsets, convergence, head.name)
    if not head.map_unit and (rows["unit"] != "m").any():
        raise InputError(
            f"{heads.path}: the deviation surveys are in feet, and X and Y state no unit. Head "
            "them `X (m)` and `Y (m)`, or with ft."
        )
    return _checked(WellPath(md, tvd, head.xy + offsets / METRES.get(head.map_unit, 1)), head)


def _on_the_grid(offsets: np.ndarray, convergence: float | None, well: str) -> np.ndarray:
    """Metres to true east and north, turned to the map's."""
    if convergence is None and np.hypot(*offsets.T).max() > REACH_OF_ANY_NORTH:
        raise InputError(
            f"--data.deviation: the azimuths of {well} are from true north, and the map has grid "
            "north. Give --data.grid_convergence, the degrees that grid north lies east of true."
        )
    angle = np.radians(convergence or 0)
    return offsets @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]


def _checked(path: WellPath, head: Head) -> WellPath:
    """Positions in another unit, projection or datum do not fit the depths along the hole."""
    md, tvd, xy = path
    if (away := np.hypot(*(xy[0] - head.xy))) > MAX_MISPLACEMENT + md[0] / METRES["ft"]:
        raise LeftOut(f"its deviation survey starts {away:,.0f} from its well head")
    if not md[0] / 2 - MAX_DRIFT <= tvd[0] <= md[0] + MAX_DRIFT:
        raise LeftOut(
            f"its deviation survey is {tvd[0]:.0f} m below KB at {md[0]:.0f} m MD; check the KB, "
            "and whether its depths are TVD or TVDSS"
        )
    across = np.hypot(*np.diff(xy, axis=0).T)
    scales = [METRES[head.map_unit]] if head.map_unit in METRES else [1, METRES["ft"]]
    ratios = (np.hypot(scale * across, np.diff(tvd)).sum() / np.ptp(md) for scale in scales)
    if not any(LENGTH_RATIOS[0] <= ratio <= LENGTH_RATIOS[1] for ratio in ratios):
        raise LeftOut("the positions of its deviation survey do not fit its MD; check their units")
    return path


def _minimum_curvature(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depths along the well and below its top, and metres east and north, every `STEP`."""
    import wellpathpy

    stations = rows[["md", "inclination", "azimuth"]].to_numpy()
    (first, inclination, _), inclinations = stations[0], rows["inclination"]
    if not inclinations.between(0, 179.9).all():
        raise LeftOut("its inclinations are not degrees from the vertical")
    if first > 0 and inclination > MAX_FIRST_INCLINATION:
        raise LeftOut(
            f"its deviation survey starts at {first:.0f} m and {inclination:.0f} degrees, and does "
            "not say how the well got there"
        )
    md, inclinations, azimuths = (np.vstack([[0, 0, 0], stations]) if first > 0 else stations).T
    survey = wellpathpy.deviation(md, inclinations, azimuths % 360).minimum_curvature()
    depths = np.union1d(md, np.arange(md[0], md[-1], STEP))
    path = survey.resample(depths)
    return depths, path.depth, np.column_stack([path.easting, path.northing])


def _find(columns: Sequence[Column], role: str) -> Column | None:
    found = (c for stem in STEMS[role] for c in columns if re.fullmatch(stem, c.heading.stem))
    return next(found, None)


def _depth(columns: Sequence[Column], *references: str) -> Column | None:
    depths = roles.depth_columns(columns, roles.DEPTH)
    return next((c for each in references for c in depths if c.heading.reference == each), None)


def _is_header(columns: Sequence[Column]) -> bool:
    has_angles = _find(columns, "inclination") and _find(columns, "azimuth")
    has_positions = _find(columns, "x") and _find(columns, "y") and _depth(columns, "TVD", "TVDSS")
    return bool(_depth(columns, "MD", "") and (has_angles or has_positions))


def _sheet(path: Path, table: Table, unsaid: Unsaid) -> pd.DataFrame:
    columns, (wells, uwis) = table.columns, row_wells(path, table)
    if isinstance(wells, str) and (named := WELL_NAME.search(table.preamble)):
        wells = named[1]
    md = _depth(columns, "MD", "")
    assert md
    in_title = DEPTH_UNIT.search(table.preamble)
    stated = roles.row_units(table, [md])[0][0] or (
        in_title and Column("", in_title[1]).heading.unit
    )
    unit = unsaid.settle(stated or "", DEPTH_UNITS, str(md))
    rows = pd.DataFrame({"well": wells, "uwi": uwis, "unit": unit})
    lengths = {"md": md, "tvd": _depth(columns, "TVD"), "tvdss": _depth(columns, "TVDSS")}
    for name, column in lengths.items():
        refuse_other_datum(str(column or ""))
        values = typed_numbers(column) * METRES[column.heading.unit or unit] if column else None
        rows[name] = np.nan if values is None else values * downward(values)
    for role in STEMS:
        column = _find(columns, role)
        rows[role] = typed_numbers(column) if column else np.nan
        if column and role == "azimuth" and "mag" in column.unit.lower():
            raise InputError(f"{column} is from magnetic north. Give azimuths from grid north.")
        if column and column.unit.lower().startswith("rad"):
            rows[role] = np.degrees(rows[role])
    rows.loc[rows["inclination"] == 0, "azimuth"] = rows["azimuth"].fillna(0)
    east, azimuth = _find(columns, "x"), _find(columns, "azimuth")
    heading = f"{azimuth.name} {azimuth.unit}".lower() if azimuth else ""
    is_true = TRUE_NORTH.search(heading) or NORTH_IN_TITLE.search(table.preamble)
    rows["is_true_north"] = bool(is_true) and not re.search("grid|gn", heading)
    rows["offset_scale"] = METRES[(east and east.heading.unit) or unit]
    if rows["md"].max() > MAX_DEPTH:
        raise InputError(
            f"a depth is beyond the limit of {MAX_DEPTH:,} m. Correct it, or its unit."
        )
    return rows.dropna(subset="md")
