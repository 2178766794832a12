"""From the wells' tables to wells in a survey's time or depth."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.headings import METRES
from common.wells.labels import class_key
from common.wording import counted, listed
from seisfacies.io.options import ReadOptions
from seisfacies.io.wells.tables.deviation import (
    WellPath,
    read_deviation,
    surveyed_path,
    vertical_path,
)
from seisfacies.io.wells.tables.heads import Head, Heads, LeftOut
from seisfacies.io.wells.tables.markers import NO_TABLE, read_markers
from seisfacies.io.wells.tables.time_depth import read_time_depth, time_depth_curve
from seisfacies.io.wells.tables.units import MAX_DRIFT, Unsaid
from seisfacies.io.wells.well import Interval, PlacedWell, Top, first_reaching, interpolate

HIGHEST_GROUND, HIGHEST_KB_AT_SEA = 9000, 80  # Metres above sea level.


class Field(NamedTuple):
    """The wells that can be placed, and a line for whatever was left out or assumed."""

    wells: list[PlacedWell]
    account: list[str]


def read_wells(options: ReadOptions, unit: str | None, tables: Sequence[Path] = ()) -> Field:
    """Place the wells of `--data.well_heads` in a survey's vertical `unit`.

    Args:
        options: The wells' files, and how to read them.
        unit: The survey's.
        tables: Files of tops and of lithology intervals.
    """
    if options.well_heads is None:
        for origin in filter(None, [*tables, options.time_depth, options.deviation]):
            raise InputError(f"{origin}: is of wells. Give their positions as --data.well_heads.")
        return Field([], [])
    if unit is None:
        raise InputError("Wells need a survey with times or depths and coordinates: give a SEG-Y.")
    if unit == "ms" and options.time_depth is None:
        raise InputError(
            "The survey is in time, so the wells need --data.time_depth. If it is in depth, give "
            "--data.vertical_unit."
        )
    if unit == "ms" and options.seismic_datum:
        raise InputError(
            "--data.seismic_datum is for a survey in depth. Move wells in time with "
            "--data.well_shifts."
        )
    return _Reader(options, unit, tables).field()


class _Reader:
    def __init__(self, options: ReadOptions, unit: str, tables: Sequence[Path]) -> None:
        assert options.well_heads
        self.options, self.unit, self.account = options, unit, list[str]()
        self.unsaid = Unsaid(options.well_units)
        self.heads = Heads(options.well_heads, self.unsaid, options.encoding)
        self.surveys = self._by_well(_files(options.deviation), read_deviation)
        self.times = self._by_well(
            _files(options.time_depth if unit == "ms" else None), read_time_depth
        )
        self.markers = self._by_well(tables, partial(read_markers, account=self.account))
        spellings: dict[str, str] = {}
        for name, rows in self.markers.items():
            spelt = [spellings.setdefault(class_key(each), each) for each in rows["name"]]
            self.markers[name] = rows.assign(name=spelt)
        shifts = options.well_shifts or {}
        shifted = self.heads.named([*shifts], "well_shifts")
        if not np.isfinite([*shifts.values()]).all():
            raise InputError("--data.well_shifts needs a number for each well.")
        self.shifts = dict(zip(shifted, shifts.values(), strict=True))

    def field(self) -> Field:
        skipped = self.heads.named(self.options.skip_wells or [], "skip_wells")
        wells, left_out = [], defaultdict(list)
        for head in self.heads.wells:
            try:
                if head.name in skipped:
                    raise LeftOut("by --data.skip_wells")
                wells.append(self._placed(head))
            except LeftOut as reason:
                left_out[str(reason)].append(head.name)
        self.account += [f"{listed(names, 6)}: left out: {why}." for why, names in left_out.items()]
        if vertical := [well.name for well in wells if well.name not in self.surveys]:
            self.account.append(
                f"{listed(vertical, 6)}: no deviation survey, so taken as vertical."
            )
        if sunk := [well.name for well in wells if self._is_sunk(well)]:
            self.account.append(f"{listed(sunk, 6)}: KB is not above sea level. Check it.")
        if self.unit != "ms" and self.options.time_depth:
            self.account.append("The survey is in depth, so --data.time_depth is not used.")
        if self.unit != "ms":
            datum = self.options.seismic_datum or 0
            self.account.append(
                f"Depth 0 is {datum:g} {self.unit} above sea level (--data.seismic_datum)."
            )
        return Field(wells, self.account)

    def _is_sunk(self, well: PlacedWell) -> bool:
        """A KB of 0 often stands for unknown, and a negative one for a height written as depth."""
        return well.has_md and bool(well.tvdss[0] >= well.md[0])

    def _by_well(
        self, paths: Sequence[Path], read: Callable[..., pd.DataFrame]
    ) -> dict[str, pd.DataFrame]:
        read = partial(read, unsaid=self.unsaid, encoding=self.options.encoding)
        return self.heads.share_out(paths, read, self.account)

    def _placed(self, head: Head) -> PlacedWell:
        tables = [each[head.name] for each in (self.times, self.markers) if head.name in each]
        if self.unit == "ms" and head.name not in self.times:
            raise LeftOut("no time-depth table")
        references = {reference for rows in tables for reference in rows["reference"]}
        is_surveyed = head.name in self.surveys
        has_md = is_surveyed or bool(np.isfinite(head.kb)) or not references <= {"TVDSS"}
        needs_kb = "TVDSS" in references or self.unit != "ms"
        kb = 0.0 if not has_md else self.heads.kb(head) if needs_kb else head.kb
        if is_surveyed:
            path = surveyed_path(
                self.surveys[head.name], head, self.heads, self.options.grid_convergence
            )
        elif any(rows["drift"].max() - rows["drift"].min() > MAX_DRIFT for rows in tables):
            raise LeftOut("deviated, as MD outruns TVD in the tables, but not in --data.deviation")
        else:
            if needs_kb and has_md:
                _check_kb(kb, tables)
            path = vertical_path(head, 0 if has_md else -HIGHEST_GROUND)
        if self.unit == "ms":
            path, z = _in_time(path, self.times[head.name], kb)
        else:
            z = (path.tvd - kb) / METRES[self.unit] + self._datum(head)
        shift = self.shifts.get(head.name, 0.0)
        well = PlacedWell(
            *(head.name, path.md, path.xy, path.tvd - kb, z + shift, self.unit, head.uwi),
            shift=shift,
            reach=self.options.well_distance,
            has_md=has_md,
        )
        return self._with_markers(well, head, path.tvd) if head.name in self.markers else well

    def _datum(self, head: Head) -> float:
        """A survey at sea starts from sea level. One on land seldom does."""
        if self.options.seismic_datum is None and head.kb > HIGHEST_KB_AT_SEA:
            raise InputError(
                f"{self.heads.path}: {head.name} is on land, with a KB of {head.kb:.0f} m. Give "
                "--data.seismic_datum, the height of the survey's depth 0 above sea level (or 0)."
            )
        return self.options.seismic_datum or 0

    def _with_markers(self, well: PlacedWell, head: Head, tvd: np.ndarray) -> PlacedWell:
        rows = self.markers[head.name].copy()
        flipped = rows[rows["is_flipped"] & (rows["reference"] == "TVDSS")]
        if len(flipped) and flipped["top"].max() < head.kb:
            raise LeftOut(
                "its negative TVDSS may be above or below sea level; give MD, or `Top elevation`"
            )
        levels = {"TVD": tvd, "TVDSS": well.tvdss}
        for reference in set(rows["reference"]) - {"MD"}:
            for end in "top", "base":
                along = first_reaching(rows[end], levels[reference], well.md)
                rows[end] = rows[end].where(rows["reference"] != reference, along)
        rows = rows.sort_values("top", kind="stable")
        tops = [
            Top(row.name, row.top, row.name if row.is_rock else "")
            for row in rows[~rows["is_bed"]].itertuples()
        ]
        beds = rows[rows["is_bed"]].dropna(subset=["top", "base"])
        if doubted := int(beds["is_doubted"].sum()):
            self.account.append(f"{well.name}: {counted(doubted, 'flagged interval')} left out.")
        intervals = [
            Interval(bed.top, bed.base, bed.name, int(bed.code) if bed.code % 1 == 0 else None)
            for bed in beds[~beds["is_doubted"]]
            .drop_duplicates(["top", "base", "name"])
            .itertuples()
        ]
        return replace(well, tops=tops, intervals=intervals)


def _check_kb(kb: float, tables: list[pd.DataFrame]) -> None:
    """In a vertical well, MD less TVD is 0, and MD less TVDSS is the KB."""
    for drift in (rows["drift"].median() for rows in tables if rows["drift"].notna().any()):
        if min(abs(drift), abs(drift - kb)) > MAX_DRIFT:
            raise LeftOut(
                f"its KB is {kb:.0f} m, but MD exceeds the vertical depth by {drift:.0f} m in its "
                "tables; correct the KB, or give --data.deviation"
            )


def _in_time(path: WellPath, rows: pd.DataFrame, kb: float) -> tuple[WellPath, np.ndarray]:
    """The path with a point at each depth of a time-depth table, and each point's time."""
    if len(references := rows["reference"].unique()) > 1:
        raise LeftOut(f"its time-depth table mixes {' and '.join(references)}")
    depths, times = time_depth_curve(rows)
    is_along = references[0] == "MD"
    depths = depths + (kb if references[0] == "TVDSS" else 0)
    along = depths if is_along else first_reaching(depths, path.tvd, path.md)
    md = np.union1d(path.md, along[(along >= path.md[0]) & (along <= path.md[-1])])
    xy = np.column_stack([np.interp(md, path.md, each) for each in path.xy.T])
    tvd = np.interp(md, path.md, path.tvd)
    if is_along:
        # Between two checkshots, time grows with the vertical depth, unless the well has levelled.
        vertical = interpolate(depths, path.md, path.tvd)
        if not (np.diff(vertical) > 0).all():
            return WellPath(md, tvd, xy), interpolate(md, depths, times)
        depths = vertical
    return WellPath(md, tvd, xy), interpolate(tvd.round(6), depths.round(6), times)


def _files(source: Path | None) -> list[Path]:
    """A file itself, or the tables in a folder."""
    if source is None or not source.is_dir():
        return [source] if source else []
    paths = [path for path in sorted(source.iterdir()) if path.is_file()]
    if not (paths := [path for path in paths if not NO_TABLE.fullmatch(path.name)]):
        raise InputError(f"{source}: holds no tables. Name a file, or a folder with one a well.")
    return paths
