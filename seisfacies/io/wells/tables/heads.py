"""The wells of a field, and the rows that its other tables give to each."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import METRES
from common.io.tables import naming
from common.wells.field.heads import read_heads
from common.wells.field.names import match_wells
from common.wording import listed
from seisfacies.io.wells.tables.units import DEPTH_UNITS, Unsaid

# What a file's name may add to its well's.
CONTENTS = (
    r"markers?|tops|intervals|lith\w*|t.?d[rt]?|d2?t|tz|time.?depth|check.?shots?|cs|vsp|model"
    r"|dev(iation)?|survey|(well.?)?(track|path)|traj(ectory)?|tvdss|md|twt|owt"
)
AROUND_NAME = re.compile(rf"^(({CONTENTS})[ _.-]+)+|([ _.-]+({CONTENTS}))+$", re.IGNORECASE)
PADDING = re.compile(r"(?<!\d)0+(?=\d)")  # F02-01 is F2-1.


class LeftOut(Exception):
    """Why one well cannot be placed. The others still can."""


class Head(NamedTuple):
    """A row of the well heads. `kb` is in metres, and NaN if it or its unit is not given."""

    name: str
    uwi: str
    xy: np.ndarray
    map_unit: str
    kb: float
    lacks_unit: bool
    file_stems: Sequence[str] = ()


class Heads:
    """The wells that `--data.well_heads` lists, by which every other table's rows are known."""

    def __init__(self, path: Path, unsaid: Unsaid, encoding: str | None) -> None:
        self.path, self._unsaid = path, unsaid
        table = read_heads(path, encoding)
        table["well"] = table["well"].where(table["well"] != "", table["uwi"])
        table = table[table["well"] != ""].drop_duplicates(["well", "X", "Y", "KB"])
        for name in table["well"][table["well"].duplicated()]:
            raise InputError(f"{path}: {name} has rows that differ. Keep one row for each well.")
        if table.empty:
            raise InputError(f"{path}: no well has a name and a position. Give each its X and Y.")
        table["KB"] = table["KB"].mask(table["is_from_ground"])
        self.wells = [
            Head(
                *(row.well, row.uwi, np.array([row.X, row.Y]), row.map_unit),
                kb=row.KB * METRES.get(row.unit or unsaid.given(DEPTH_UNITS), np.nan),
                lacks_unit=np.isfinite(row.KB) and not row.unit,
            )
            for row in table.itertuples()
        ]

    def kb(self, head: Head) -> float:
        """The height of the rig floor, for a well that cannot be placed without it."""
        if np.isfinite(head.kb):
            return head.kb
        if head.lacks_unit:
            with naming(self.path):
                self._unsaid.settle("", DEPTH_UNITS, "KB")
        raise LeftOut(f"{self.path.name} gives no KB above sea level, which its depths need")

    def named(self, names: Sequence[str], option: str) -> list[str]:
        """The wells that an option names."""
        matches = match_wells(map(str, names), [""] * len(names), self.wells)
        if -1 in matches:
            raise InputError(
                f"--data.{option} names {names[matches.index(-1)]}, but {self.path.name} lists "
                f"{listed([head.name for head in self.wells], 6)}."
            )
        return [self.wells[index].name for index in matches]

    def _owners(self, rows: pd.DataFrame) -> pd.Series:
        """The name of each row's well; missing where the heads have no such well."""
        matches = np.array(match_wells(rows["well"], rows["uwi"], self.wells), int)
        by_file = (matches < 0) & rows["is_of_file"].to_numpy(bool)
        bare = rows["well"][by_file].str.replace(AROUND_NAME, "", regex=True)
        matches[by_file] = match_wells(bare, [""] * len(bare), self.wells)
        padless = [head._replace(name=PADDING.sub("", head.name)) for head in self.wells]
        loose = match_wells(rows["well"].str.replace(PADDING, "", regex=True), rows["uwi"], padless)
        matches = np.where(matches < 0, loose, matches)
        names = np.array([*(head.name for head in self.wells), None], object)
        return pd.Series(names[matches], rows.index)

    def share_out(
        self, paths: Sequence[Path], read: Callable[[Path], pd.DataFrame], account: list[str]
    ) -> dict[str, pd.DataFrame]:
        """Each well's rows of some files.

        A lone file that names no well is of the only well or, if it is a time-depth table in
        TVDSS, of every well.
        """
        tables = []
        for path in paths:
            with naming(path):
                rows = read(path)
            tables.append(rows.assign(file=path.name, is_of_file=rows["well"] == path.stem))
        if not sum(map(len, tables)):
            return {}
        rows = pd.concat(tables, ignore_index=True)
        owners, names = self._owners(rows), [head.name for head in self.wells]
        is_nameless = len(paths) == 1 and (rows["is_of_file"] & owners.isna()).all()
        is_regional = "twt" in rows and (rows["reference"] == "TVDSS").all()
        if is_nameless and (is_regional or len(names) == 1):
            account.append(f"{paths[0].name}: names no well, and serves {listed(names, 6)}.")
            return dict.fromkeys(names, rows)
        strangers = rows["well"].where(rows["well"] != "", rows["uwi"])[owners.isna()]
        for file, unknown in strangers.groupby(rows["file"]).unique().items():
            account.append(
                f"{file}: {', '.join(unknown)} left out: no position in {self.path.name}."
            )
        return dict(list(rows.groupby(owners)))
