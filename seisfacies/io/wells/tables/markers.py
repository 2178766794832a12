"""The tables of tops and of lithology among a survey's labels."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import parse_numbers
from common.io.tables import Column, Table, read_sheets
from common.wells.field import tops
from common.wells.field.petrel import read_field_tables
from common.wells.formats import roles
from common.wording import counted
from seisfacies.io.options import ReadOptions
from seisfacies.io.wells.tables.units import Unsaid, check_datum_column, drift

LITHOLOGY = f"lithologyname {roles.LITHOLOGY}"
POSITIONS = "x easting inline il trace cdp"
PLACES = ("x easting", "y northing"), ("inline il", "crossline xline xl")
MAX_BYTES = 2**26  # A larger file among labels is of horizons.
NO_TABLE = re.compile(
    r"(\.|~\$|readme).*|.*\.(se?gy|seg|np[yz]|tiff?|png|jpe?g|md|pdf|xml|html|zip|docx?)",
    re.IGNORECASE,
)
DOUBTED = (1, 2, 3)  # lithogiat's flags of a bed that is unlike its labels, or has no logs.
BARE_MARKER = re.compile(r'\s*(-?\d[\d.]*)[ \t]+"?([^\W\d][^"\t]*)"?\s*')
# In a table with a column for each top: the headings that are no tops, and the words after a name.
OF_THE_WELL = re.compile(r"|[xy]|easting|northing|lat\w*|lon\w*|[er]?kb\w*|gl|td|year|no|id")
AFTER_NAME = re.compile(r"([ _]+(md|tvd|tvdss|m|ft))+$", re.IGNORECASE)


def files_of_wells(labels: object, options: ReadOptions) -> tuple[list[Path], list[Path]]:
    """The tables of tops and beds among `labels`, and all its files that are of wells."""
    if not (isinstance(labels, Path) and labels.exists()):
        return [], []
    paths = sorted(labels.iterdir()) if labels.is_dir() else [labels]
    given = options.well_heads, options.time_depth, options.deviation, options.well_logs
    named = {Path(path).resolve() for path in given if path}
    tables = [path for path in paths if _is_well_table(path, options, path == labels)]
    return tables, [path for path in paths if path in tables or path.resolve() in named]


def read_markers(
    path: Path, unsaid: Unsaid, encoding: str | None, account: list[str]
) -> pd.DataFrame:
    """The `named_depths` in metres, with the columns is_bed, is_doubted, code and drift."""
    found, blank = [], 0
    for table in _tables(path, encoding) or _other_layouts(path, encoding):
        has_beds = roles.has_intervals(table.columns) and tops.name_column(table.columns, LITHOLOGY)
        if tops.name_column(table.columns, tops.NAMES) or not has_beds:
            found.append(_rows(path, table, tops.NAMES, unsaid).assign(is_bed=False))
        if has_beds:
            found.append(_beds(path, table, unsaid).assign(is_bed=True))
        blank += len(table.columns[0].cells) - len(found[-1])
    if not found:
        raise InputError(
            "holds no tops in MD, TVD or TVDSS. Head its columns as in `Well,Formation,MD (m)`."
        )
    if blank:
        account.append(f"{path.name}: {counted(blank, 'row')} left out: no depth or no name.")
    return pd.concat(found, ignore_index=True)


def _is_well_table(path: Path, options: ReadOptions, is_alone: bool) -> bool:
    """Picks have places, and tops have wells. Petrel's tops have both, and may serve as either."""
    if not path.is_file() or NO_TABLE.fullmatch(path.name) or path.stat().st_size > MAX_BYTES:
        return False
    is_expected = options.well_heads is not None
    with suppress(InputError):
        # Asked first, since a comment such as `# Horizon: Top Chalk` reads as a header of tops.
        if is_expected and read_field_tables(
            path, _heads_picks, roles.is_identity, options.encoding
        ):
            return False
    try:
        for table in _tables(path, options.encoding)[:1]:
            has_wells = any(map(roles.is_identity, table.columns))
            if roles.find_named(table.columns, POSITIONS):
                return has_wells and is_expected
            return has_wells or is_expected or any(map(_is_measured, table.columns))
    except InputError:  # It has the header, and `read_markers` says what is wrong with its rows.
        return is_expected
    if is_expected and (is_alone or re.search("tops|marker", path.stem, re.IGNORECASE)):
        with suppress(InputError):
            return bool(_by_well(path, options.encoding) or _bare_markers(path, options.encoding))
    return False


def _heads_picks(columns: Sequence[Column]) -> bool:
    has_places = any(all(roles.find_named(columns, each) for each in pair) for pair in PLACES)
    return has_places and not any(map(roles.is_identity, columns))


def _is_measured(column: Column) -> bool:
    return column.heading.reference == "MD"


def _tables(path: Path, encoding: str | None) -> list[Table]:
    return tops.find_tables(path, f"{tops.NAMES} {LITHOLOGY}", encoding)


def _by_well(path: Path, encoding: str | None) -> list[Table]:
    def has_wells(columns: Sequence[Column]) -> bool:
        return any(map(roles.is_identity, columns))

    return read_field_tables(path, has_wells, roles.is_identity, encoding)


def _other_layouts(path: Path, encoding: str | None) -> list[Table]:
    """A row for each well and a column for each top; or OpendTect's depths and names."""
    found = []
    for table in _by_well(path, encoding):
        wells = [*filter(roles.is_identity, table.columns)]
        for column in [] if tops.name_column(table.columns, tops.NAMES) else table.columns:
            is_top = column not in wells and not OF_THE_WELL.fullmatch(column.heading.stem)
            if is_top and np.isfinite(parse_numbers(column.cells)).any():
                name = AFTER_NAME.sub("", column.name)
                depth = Column(
                    "Top", f"{column.unit} {column.name[len(name) :]}".strip(" _"), column.cells
                )
                names = Column("Formation", "", np.full(len(column.cells), name, object))
                found.append(Table([*wells, depth, names], table.preamble))
    return found or _bare_markers(path, encoding)


def _bare_markers(path: Path, encoding: str | None) -> list[Table]:
    lines = "\n".join(read_sheets(path, encoding).values()).split("\n")
    rows = [BARE_MARKER.fullmatch(line) for line in lines if line.strip()]
    if not rows or not all(rows):
        return []
    depths, names = np.array([row.groups() for row in rows if row], object).T
    return [Table([Column("Depth", "", depths), Column("Marker", "", names)])]


def _rows(
    path: Path, table: Table, names: str, unsaid: Unsaid, reference: str = ""
) -> pd.DataFrame:
    rows = tops.named_depths(path, table, names, reference)
    rows = rows.assign(drift=drift(table)[rows.index], is_doubted=False, code=np.nan)
    rows = unsaid.in_metres(rows, ["top", "base"])
    check_datum_column(table, rows["reference"])
    return rows


def _beds(path: Path, table: Table, unsaid: Unsaid) -> pd.DataFrame:
    flag, confidence = (roles.find_named(table.columns, name) for name in ("flag", "confidence"))
    # Without a column that says otherwise, lithogiat's depths are measured ones.
    is_predicted = confidence and roles.find_named(table.columns, "depthunit")
    rows = _rows(path, table, LITHOLOGY, unsaid, "MD" if is_predicted else "")
    for bed in rows[~(rows["top"] <= rows["base"])].itertuples():
        raise InputError(
            f"the {bed.name} of {bed.well} runs from {bed.top:g} m to {bed.base:g} m. Give each "
            "interval a top and a deeper base."
        )
    if codes := roles.find_named(table.columns, roles.LITHOLOGY):
        rows = rows.assign(code=parse_numbers(codes.cells)[rows.index])
    if is_predicted and flag:
        return rows.assign(is_doubted=np.isin(parse_numbers(flag.cells), DOUBTED)[rows.index])
    return rows
