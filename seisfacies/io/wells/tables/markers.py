"""The tables of tops and of lithology among a survey's labels."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers
from common.io.tables import Table
from common.wells.field import tops
from common.wells.formats import roles
from seisfacies.io.options import ReadOptions
from seisfacies.io.wells.tables.units import Unsaid, drift

LITHOLOGY = f"lithologyname {roles.LITHOLOGY}"
MAX_BYTES = 2**26  # A larger file among labels is of horizons.
NO_TABLE = re.compile(
    r"(\.|~\$|readme).*|.*\.(se?gy|seg|np[yz]|tiff?|png|jpe?g|md|pdf|xml|html|zip|docx?)",
    re.IGNORECASE,
)
DOUBTED = (1, 2, 3)  # lithogiat's flags of a bed that is unlike its labels, or has no logs.


def files_of_wells(labels: object, options: ReadOptions) -> tuple[list[Path], list[Path]]:
    """The tables of tops and beds among `labels`, and all its files that are of wells."""
    if not (isinstance(labels, Path) and labels.exists()):
        return [], []
    paths = sorted(labels.iterdir()) if labels.is_dir() else [labels]
    given = options.well_heads, options.time_depth, options.deviation, options.well_logs
    named = {Path(path).resolve() for path in given if path}
    tables = [path for path in paths if _is_well_table(path, options)]
    return tables, [path for path in paths if path in tables or path.resolve() in named]


def _is_well_table(path: Path, options: ReadOptions) -> bool:
    """Whether a file of labels holds wells' tops or beds, rather than picks."""
    if not path.is_file() or NO_TABLE.fullmatch(path.name) or path.stat().st_size > MAX_BYTES:
        return False
    with suppress(InputError):
        for table in _tables(path, options.encoding)[:1]:
            has_wells = any(map(roles.is_identity, table.columns))
            if roles.find_named(table.columns, "x easting inline il trace cdp"):
                return has_wells and options.well_heads is not None
            return has_wells or any(c.heading.reference == "MD" for c in table.columns)
    return False


def read_markers(path: Path, unsaid: Unsaid, encoding: str | None) -> pd.DataFrame:
    """The `named_depths` in metres, with the columns is_bed, is_doubted and drift."""
    found = []
    for table in _tables(path, encoding):
        has_beds = roles.has_intervals(table.columns) and tops.name_column(table.columns, LITHOLOGY)
        if tops.name_column(table.columns, tops.NAMES) or not has_beds:
            found.append(_rows(path, table, tops.NAMES, unsaid).assign(is_bed=False))
        if has_beds:
            found.append(_beds(path, table, unsaid).assign(is_bed=True))
    return pd.concat(found, ignore_index=True)


def _tables(path: Path, encoding: str | None) -> list[Table]:
    return tops.find_tables(path, f"{tops.NAMES} {LITHOLOGY}", encoding)


def _rows(
    path: Path, table: Table, names: str, unsaid: Unsaid, reference: str = ""
) -> pd.DataFrame:
    rows = tops.named_depths(path, table, names, reference)
    rows = rows.assign(drift=drift(table)[rows.index], is_doubted=False)
    return unsaid.in_metres(rows, ["top", "base"])


def _beds(path: Path, table: Table, unsaid: Unsaid) -> pd.DataFrame:
    flag, confidence = (roles.find_named(table.columns, name) for name in ("flag", "confidence"))
    # lithogiat states a reference only where it is not MD.
    is_predicted = confidence and roles.find_named(table.columns, "depthunit")
    rows = _rows(path, table, LITHOLOGY, unsaid, "MD" if is_predicted else "")
    for bed in rows[~(rows["top"] <= rows["base"])].itertuples():
        raise InputError(
            f"the {bed.name} of {bed.well} runs from {bed.top:g} m to {bed.base:g} m. Give each "
            "interval a top and a deeper base."
        )
    if is_predicted and flag:
        return rows.assign(is_doubted=np.isin(parse_numbers(flag.cells), DOUBTED)[rows.index])
    return rows
