"""Which files are one well, and how their rows become one set of depths."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from common.errors import InputError
from lithogiat.io.columns import NULL_TEXT, tidy
from lithogiat.io.curves.cleaning import Run
from lithogiat.io.depths import GAP, SAME_DEPTH, nearest, step_of
from lithogiat.io.well import Well

PLACEHOLDER = re.compile(r"unknown|unk|well|well name|uwi|unique well id|[0x\s-]+|-999\S*", re.I)
MIN_OVERLAP = 100  # Samples.
MIN_CORRELATION = 0.5
MAX_LABEL_REACH = 0.5  # Metres. A lone core sample says nothing of the rock further away.


def well_key(name: str) -> str:
    """Fold a well's spellings together: `15/9-F1` and `15_9-f 1` are one well, `1/59-F1` not."""
    text = unicodedata.normalize("NFKC", name).casefold()
    parts = re.findall(r"\d+|[^\d\s_/\\.,#-]+", text)
    is_api_number = len("".join(parts)) >= 10 and "".join(parts).isdigit()
    return ("" if is_api_number else " ").join(parts)


def _stated(identity: str) -> str:
    return "" if NULL_TEXT.fullmatch(identity) or PLACEHOLDER.fullmatch(identity) else identity


def group_runs(runs: list[Run]) -> list[list[Run]]:
    """Group runs by UWI, then by name. A run with neither is named after its file."""
    known: dict[str, set[str]] = defaultdict(set)
    folders: dict[str, set[Path]] = defaultdict(set)
    for run in runs:
        folders[well_key(run.source.path.stem)].add(run.source.path.parent)
    for run in runs:
        run.uwi = _stated(run.uwi)
        # In a table's column, even X or 0 is a well's name.
        name = run.name if run.source.header is None else _stated(run.name)
        run.is_named = bool(name or run.uwi)
        run.name = name or run.uwi or _name_from_path(run.source.path, folders)
        if run.uwi:
            known[well_key(run.name)].add(well_key(run.uwi))
    groups = defaultdict(list)
    for run in runs:
        key = well_key(run.uwi or run.name)
        if not run.uwi and len(known[key]) == 1:
            [key] = known[key]
        groups[key].append(run)
    for group in groups.values():
        group.sort(key=_is_side_table)  # The first run names the well.
    _make_names_unique(list(groups.values()))
    return sorted(groups.values(), key=lambda group: group[0].name)


def _name_from_path(path: Path, folders: dict[str, set[Path]]) -> str:
    """Return the file's stem, with its folders if need be: `A/logs.csv` is not `B/logs.csv`."""
    namesakes = folders[well_key(path.stem)]
    shared = min(len(parent.parts) for parent in namesakes)
    while len({parent.parts[:shared] for parent in namesakes}) > 1:
        shared -= 1
    return tidy("/".join([*path.parent.parts[shared:], path.stem]))


def _make_names_unique(groups: list[list[Run]]) -> None:
    counts = Counter(group[0].name for group in groups)
    for first, *_ in groups:
        if counts[first.name] > 1 and first.uwi:
            first.name = f"{first.name} ({first.uwi})"


class _Samples:
    """A run's distinct depths in metres, and the way from its rows to other depths."""

    def __init__(self, run: Run) -> None:
        self.run = run
        metres = run.source.depth * run.source.scale
        distinct, index = np.unique(metres, return_inverse=True)
        is_new = np.diff(distinct, prepend=-np.inf) > SAME_DEPTH
        self.depth = distinct[is_new]
        self.index = (np.cumsum(is_new) - 1)[index]
        self.step = step_of(self.depth)

    def distance(self, depth: np.ndarray) -> np.ndarray:
        return np.abs(self.depth[nearest(self.depth, depth)] - depth)

    def curve_at(self, values: np.ndarray, depth: np.ndarray) -> np.ndarray:
        """Average repeated rows, and interpolate between samples but never across a gap."""
        is_given = ~np.isnan(values)
        count = np.bincount(self.index, is_given)
        mean = np.bincount(self.index, np.where(is_given, values, 0)) / np.where(
            count, count, np.nan
        )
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
    runs = [run for run in runs if not _is_side_table(run)] or runs[:1]
    _check_depth_units(runs)
    parts = sorted(
        map(_Samples, runs),
        key=lambda p: (not p.run.curves, round(p.step, 3) or np.inf, -len(p.depth)),
    )
    _check_runs_agree(parts)
    depth = _merged_depth(parts)
    values = np.full((len(curves), len(depth)), np.nan)
    texts = np.full((len(zones), len(depth)), None)
    labels = np.full(len(depth), None)
    for part in parts:
        for name, row in zip(curves, values, strict=True):
            if name in part.run.curves:
                np.copyto(row, part.curve_at(part.run.curves[name], depth), where=np.isnan(row))
        for name, row in zip(zones, texts, strict=True):
            if name in part.run.zones:
                np.copyto(row, part.classes_at(part.run.zones[name], depth), where=pd.isna(row))
        np.copyto(labels, part.classes_at(part.run.labels, depth), where=pd.isna(labels))
    return Well(
        name=runs[0].name,
        depth=depth,
        curves=pd.DataFrame(values.T, columns=curves),
        labels=labels,
        notes=_notes(parts),
        zones=pd.DataFrame(texts.T, columns=zones, dtype=object),
        uwi=next((run.uwi for run in runs if run.uwi), ""),
        is_named=any(run.is_named for run in runs),
        depth_unit_known=bool(runs[0].source.unit),
        units={name: unit for part in reversed(parts) for name, unit in part.run.units.items()},
        sources=[run.source for run in runs],
    )


def _is_side_table(run: Run) -> bool:
    """Whether this is a table of something else by depth, such as tops or a deviation survey."""
    is_empty = not run.curves and not run.zones and pd.isna(run.labels).all()
    return bool(is_empty) and run.source.header is None


def _check_depth_units(runs: list[Run]) -> None:
    paths = {bool(run.source.unit): run.source.path for run in runs}
    if len(paths) > 1:
        raise InputError(
            f"{paths[False]}: states no depth unit, so it cannot be joined to {paths[True].name} "
            "of the same well. Give --data.depth_unit m or ft."
        )


def _check_runs_agree(parts: list[_Samples]) -> None:
    """Refuse files that share only a name, and whose common logs are plainly of other rock."""
    for one, other in combinations(parts, 2):
        if (one.run.uwi and other.run.uwi) or one.run.source.path == other.run.source.path:
            continue
        correlations = []
        for name in one.run.curves.keys() & other.run.curves.keys():
            pair = np.array(
                [part.curve_at(part.run.curves[name], one.depth) for part in (one, other)]
            )
            pair = pair[:, ~np.isnan(pair).any(axis=0)]
            if pair.shape[1] >= MIN_OVERLAP and np.ptp(pair, axis=1).all():
                correlations.append(np.corrcoef(pair)[0, 1])
        if correlations and max(correlations) < MIN_CORRELATION:
            raise InputError(
                f"{one.run.source.path} and {other.run.source.path.name} both name {one.run.name}, "
                "but their logs disagree. Give each well its own name or UWI."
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


def _notes(parts: list[_Samples]) -> list[str]:
    notes = [note for part in parts for note in part.run.notes]
    if repeats := sum(len(part.index) - len(part.depth) for part in parts):
        notes.append(f"Rows that repeat a depth, averaged: {repeats:,}.")
    if len(names := dict.fromkeys(part.run.source.path.name for part in parts)) > 1:
        notes.append(f"Merged from {', '.join(names)}.")
    if not parts[0].run.source.unit:
        notes.append("No depth unit is stated. Give --data.depth_unit m or ft.")
    return list(dict.fromkeys(notes))
