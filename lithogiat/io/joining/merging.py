"""How the rows of a well's files become one set of depths."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from common.errors import InputError
from common.wells.depths import GAP, SAME_DEPTH, nearest, step_of
from common.wells.well import Well
from lithogiat.io.curves.cleaning import Run

MIN_OVERLAP = 10  # Samples.
LONG_OVERLAP = 100
MIN_CORRELATION = 0.5
MAX_OFFSET = 3  # Standard deviations. Tools differ in their calibration.
MAX_NOISE = 0.3  # Standard deviations. In uniform rock, two passes do not correlate.
MAX_LABEL_REACH = 0.5  # Metres. A lone core sample says nothing of the rock further away.


class _Samples:
    """A run's distinct depths in metres, and the way from its rows to other depths."""

    def __init__(self, run: Run) -> None:
        self.run = run
        distinct, index = np.unique(run.source.metres, return_inverse=True)
        is_new = np.diff(distinct, prepend=-np.inf) > SAME_DEPTH
        self.depth = distinct[is_new]
        self.index = (np.cumsum(is_new) - 1)[index]
        self.step = step_of(self.depth) if run.source.base is None else 0  # Nothing spans beds.
        self.is_plain = np.array_equal(self.index, np.arange(len(index)))

    def distance(self, depth: np.ndarray) -> np.ndarray:
        return np.abs(self.depth[nearest(self.depth, depth)] - depth)

    def curve_at(self, values: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Average repeated rows, and interpolate between samples but never across a gap."""
        mean = values
        if not self.is_plain:
            is_given = ~np.isnan(values)
            count = np.bincount(self.index, is_given)
            total = np.bincount(self.index, np.where(is_given, values, 0))
            mean = total / np.where(count, count, np.nan)
        if depth is self.depth:
            return mean
        between = np.interp(depth, self.depth, mean, left=np.nan, right=np.nan)
        spans = np.diff(self.depth, prepend=-np.inf, append=np.inf)
        between[spans[np.searchsorted(self.depth, depth)] > GAP * self.step] = np.nan
        return np.where(
            self.distance(depth) <= SAME_DEPTH, mean[nearest(self.depth, depth)], between
        )

    def classes_at(self, values: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Take the nearest row's class. Repeated rows that disagree give none."""
        if self.is_plain and depth is self.depth:
            return values
        codes, classes = pd.factorize(values)
        index, codes = self.index[codes >= 0], codes[codes >= 0]
        chosen = np.full(len(self.depth), -1)
        chosen[index] = codes
        chosen[index[chosen[index] != codes]] = -1
        if depth is not self.depth:
            reach = min(self.step / 2, MAX_LABEL_REACH) + SAME_DEPTH
            chosen = np.where(self.distance(depth) <= reach, chosen[nearest(self.depth, depth)], -1)
        return np.array([*classes, None], dtype=object)[chosen]


def merge_runs(runs: list[Run], curves: list[str], zones: list[str]) -> Well:
    """Make one well of its runs. Where they overlap, the finer and then the longer one wins."""
    logs = [run for run in runs if not is_side_table(run)] or runs[:1]
    source = min((run.source for run in logs), key=lambda source: source.reference)
    surveys = [
        _Samples(run)
        for run in runs
        if run.survey
        and (run.source.reference, not run.source.unit) == (source.reference, not source.unit)
    ]
    _check_depth_units(logs)
    logs = [_along(run, source.reference, surveys) for run in logs]
    parts = sorted(
        (next((p for p in surveys if p.run is run), None) or _Samples(run) for run in logs),
        key=lambda p: (not p.run.curves, round(p.step, 3) or np.inf, -len(p.depth)),
    )
    _check_runs_agree(parts)
    depth = _merged_depth(parts)
    stated = [*dict.fromkeys(name for part in surveys for name in part.run.survey)]
    beds = _numbers(parts, depth, _bed_edges, ["top", "base"]) if source.base is not None else None
    return Well(
        name=runs[0].name,
        depth=depth,
        curves=_numbers(parts, depth, lambda run: run.curves, curves),
        labels=_classes(parts, depth, lambda run: run.labels),
        notes=_notes(runs, parts),
        zones=pd.DataFrame(
            {name: _classes(parts, depth, lambda r, n=name: r.zones.get(n)) for name in zones},
            index=range(len(depth)),
            dtype=object,
        ),
        uwi=next((run.uwi for run in runs if run.uwi), ""),
        is_named=any(run.is_named for run in runs),
        depth_unit_known=bool(source.unit),
        units={name: unit for part in reversed(parts) for name, unit in part.run.units.items()},
        sources=[run.source for run in logs],
        survey=_numbers(surveys, depth, lambda run: run.survey, stated).dropna(axis=1, how="all"),
        reference=source.reference,
        beds=None if beds is None else beds.to_numpy(),
    )


def is_side_table(run: Run) -> bool:
    """Whether a run has nothing to learn from, as tops or a deviation survey. It adds no depths."""
    is_empty = not run.curves and not run.zones and pd.isna(run.labels).all()
    return bool(is_empty) and run.source.path.suffix.lower() != ".las"


def _numbers(
    parts: list[_Samples],
    depth: np.ndarray,
    curves_of: Callable[[Run], dict[str, np.ndarray]],
    names: list[str],
) -> pd.DataFrame:
    values = np.full((len(names), len(depth)), np.nan)
    for part in parts:
        curves = curves_of(part.run)
        for name, row in zip(names, values, strict=True):
            if name in curves:
                np.copyto(row, part.curve_at(curves[name], depth), where=np.isnan(row))
    return pd.DataFrame(values.T, columns=names, copy=False)


def _classes(parts: list[_Samples], depth: np.ndarray, cells_of: Callable[..., Any]) -> np.ndarray:
    merged = np.full(len(depth), None)
    for part in parts:
        if (cells := cells_of(part.run)) is not None:
            np.copyto(merged, part.classes_at(cells, depth), where=pd.isna(merged))
    return merged


def _bed_edges(run: Run) -> dict[str, np.ndarray]:
    source = run.source
    if source.base is None or source.converted is not None:
        return {"top": source.metres, "base": source.metres}
    return {"top": source.depth * source.scale, "base": source.base * source.scale}


def _check_depth_units(runs: list[Run]) -> None:
    paths = {bool(run.source.unit): run.source.path for run in runs}
    if len(paths) > 1:
        raise InputError(
            f"{paths[False]}: states no depth unit, so it cannot be joined to {paths[True].name} "
            "of the same well. Give --data.depth_unit m or ft."
        )


def _along(run: Run, reference: str, surveys: list[_Samples]) -> Run:
    """Place a run that is in vertical depth along the hole, if another file relates the two."""
    source = run.source
    if source.reference == reference:
        return run
    for part in (part for part in surveys if source.reference in part.run.survey):
        vertical = part.curve_at(part.run.survey[source.reference], part.depth)
        along, vertical = part.depth[~np.isnan(vertical)], vertical[~np.isnan(vertical)]
        converted = np.interp(source.metres, vertical, along, left=np.nan, right=np.nan)
        if (np.diff(vertical) >= 0).all() and not np.isnan(converted).any():
            return replace(run, source=replace(source, converted=converted))
    raise InputError(
        f"{source.path}: its depths are {source.reference}, but other files of {run.name} are in "
        f"{reference}. Give it in {reference}, or add a table of Well, {reference} and "
        f"{source.reference} that spans it."
    )


def show_same_rock(one: list[Run], other: list[Run]) -> bool:
    """Whether two sets of runs have logs that overlap, and that agree wherever they do."""
    pairs = [(a, b) for a, b in product(one, other) if a.curves.keys() & b.curves.keys()]
    return {_logs_agree(_Samples(a), _Samples(b)) for a, b in pairs} - {None} == {True}


def _logs_agree(one: _Samples, other: _Samples) -> bool | None:
    """Whether two runs show the same rock. None if they overlap too little to say."""
    enough = max(MIN_OVERLAP, min(LONG_OVERLAP, len(one.depth) / 2, len(other.depth) / 2))
    alike, close = [], []
    for name in one.run.curves.keys() & other.run.curves.keys():
        pair = np.array([part.curve_at(part.run.curves[name], one.depth) for part in (one, other)])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        a, b = pair[:, -max(LONG_OVERLAP, pair.shape[1] // 3) :]  # A sidetrack parts at depth.
        if len(a) >= enough and np.ptp(a) and np.ptp(b):
            spread = max(np.nanstd(part.run.curves[name]) for part in (one, other))
            offset = np.median(np.abs(a - b)) / spread
            alike.append(np.corrcoef(a, b)[0, 1] >= MIN_CORRELATION and offset < MAX_OFFSET)
            close.append(offset < MAX_NOISE)
    return any(alike) or all(close) if alike else None


def _check_runs_agree(parts: list[_Samples]) -> None:
    """Refuse files with one name whose common logs are plainly of other rock."""
    for one, other in combinations(parts, 2):
        if one.run.source.path != other.run.source.path and _logs_agree(one, other) is False:
            raise InputError(
                f"{one.run.source.path} and {other.run.source.path.name} both name {one.run.name}, "
                "but their logs disagree. Give each well or sidetrack its own name."
            )


def _merged_depth(parts: list[_Samples]) -> np.ndarray:
    """Return the first run's depths, and each other run's where no earlier one was logged."""
    depth = parts[0].depth
    for i, part in enumerate(parts[1:], 1):
        added = part.depth
        for earlier in parts[:i]:
            if len(added):
                added = added[earlier.distance(added) > max(0.75 * earlier.step, SAME_DEPTH)]
        depth = np.union1d(depth, added) if len(added) else depth
    return depth


def _notes(runs: list[Run], parts: list[_Samples]) -> list[str]:
    notes = [note for run in runs for note in run.warnings + run.notes]
    if repeats := sum(len(part.index) - len(part.depth) for part in parts):
        notes.append(f"Rows that repeat a depth, averaged: {repeats:,}.")
    if len(names := dict.fromkeys(part.run.source.path.name for part in parts)) > 1:
        notes.append(f"Merged from {', '.join(names)}.")
    if not parts[0].run.source.unit:
        notes.append("No depth unit is stated. Give --data.depth_unit m or ft.")
    return list(dict.fromkeys(notes))
