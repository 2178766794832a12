"""Zones from a table of formation tops."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.io.tables import naming
from common.wells.field.names import match_wells
from common.wells.field.tops import read_tops
from common.wells.options import ReadOptions
from common.wells.well import TOPS, Well
from common.wording import counted
from lithogiat.io.account import Account
from lithogiat.io.intervals import depths_for


def add_tops(wells: list[Well], path: Path, options: ReadOptions, account: Account) -> None:
    """Give each well the zone `TOPS`. A zone runs from its top to its base, or the next top."""
    table = read_tops(path, options.encoding)
    table = table[table["is_rock"]]
    with naming(path):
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
