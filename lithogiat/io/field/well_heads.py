"""The wells' positions and the heights of their rig floors, from a table."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import METRES
from common.io.tables import naming
from common.wells.field.heads import read_heads
from common.wells.field.names import match_wells
from common.wells.options import ReadOptions
from common.wells.well import Well
from lithogiat.io.account import Account
from lithogiat.io.intervals import metres_per_unit


def add_well_heads(wells: list[Well], path: Path, options: ReadOptions, account: Account) -> None:
    """Put X, Y and KB, in metres, into each well's `survey`."""
    table = read_heads(path, options.encoding)
    with naming(path):
        matches = np.array(match_wells(table["well"], table["uwi"], wells), int)
        for index, rows in table[matches >= 0].groupby(matches[matches >= 0]):
            _place(wells[index], rows, options)
    bare = [well.name for index, well in enumerate(wells) if index not in matches]
    account.warn(f"Wells that {path.name} gives no position, by name or UWI", bare)


def _place(well: Well, rows: pd.DataFrame, options: ReadOptions) -> None:
    if len(rows := rows.drop_duplicates(["X", "Y"])) > 1:
        raise InputError(f"{well.name} has {len(rows)} positions. Keep one row for each well.")
    head = (rows[["X", "Y"]].iloc[0] * METRES.get(rows["map_unit"].iloc[0], 1)).to_dict()
    if rows["KB"].notna().all():
        head["KB"] = (rows["KB"] * metres_per_unit(rows["unit"], well, options)).iloc[0]
    well.survey = well.survey.reindex(range(len(well.depth))).assign(**head)
