"""The sonic, density and lithology logs of placed wells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wells.depths import find_gaps, runs_of, step_of
from common.wells.families import Families, UnusableCurve
from common.wells.field.names import match_wells
from common.wells.formats import roles
from common.wells.formats.files import read_files
from common.wells.formats.identifiers import well_key
from common.wells.labels import read_labels, remove_unlabelled, unify_classes
from common.wells.options import ReadOptions as LogOptions
from common.wells.well import Log
from common.wording import listed
from seisfacies.io.options import ReadOptions
from seisfacies.io.wells.well import Interval, PlacedWell, first_reaching

CURVES = ("DT", "RHOB")


@dataclass
class WellLogs:
    """What all files hold of one well.

    Attributes:
        curves: Each run of the sonic (DT) and the density (RHOB), the preferred one first, as
            ascending measured depths and their values. A value is NaN in a gap.
    """

    curves: dict[str, list[tuple[np.ndarray, np.ndarray]]] = field(
        default_factory=lambda: {name: [] for name in CURVES}
    )
    intervals: list[Interval] = field(default_factory=list)


def read_logs(
    source: Path, wells: Sequence[PlacedWell], options: ReadOptions
) -> tuple[dict[PlacedWell, WellLogs], list[str]]:
    """Return the logs of each well that has some, and a line for whatever is left out."""
    unit = next((word for word in options.well_units or [] if word == "m" or word == "ft"), None)
    reading = LogOptions(depth_unit=unit, encoding=options.encoding)
    logs, problems, skipped = [], [], options.skip_wells or []
    for file in read_files(source, reading):
        logs += file.logs
        problems += [_without_foreign_option(file.failure)] * bool(file.failure)
        problems += [f"{file.name} is left out, as {file.left_out}."] * bool(file.left_out)
    if not logs:
        raise InputError(" ".join([f"--data.well_logs: {source} holds no logs.", *problems[:1]]))
    found, others = defaultdict[PlacedWell, WellLogs](WellLogs), set()
    for log, index in zip(logs, _match(logs, wells), strict=True):
        if index < 0:
            others.add(_name(log))
        else:
            causes = _add(log, wells[index], found[wells[index]])
            problems += [f"{log.source.path.name}: {cause}" for cause in causes]
    if others := {name for name in others if well_key(name) not in map(well_key, skipped)}:
        problems.append(f"Logs of no placed well are left out: {listed(sorted(others), 10)}.")
    return dict(found), list(dict.fromkeys(problems))


def _match(logs: list[Log], wells: Sequence[PlacedWell]) -> list[int]:
    """Each file is matched alone, since each may spell a well in its own way."""
    by_key = defaultdict(set)
    for index, well in enumerate(wells):
        for identity in filter(None, (well.name, well.uwi)):
            by_key[well_key(identity)].add(index)
    matches = []
    for _, of_file in groupby(logs, lambda log: log.source.path):
        names, uwis = zip(*((_name(log), log.uwi) for log in of_file), strict=True)
        alike = sorted({index for each in {*names, *uwis} for index in by_key[well_key(each)]})
        found = match_wells(names, uwis, [wells[index] for index in alike])
        matches += [[*alike, -1][index] for index in found]
    return matches


def _name(log: Log) -> str:
    return log.name or log.uwi or log.source.path.stem


def _without_foreign_option(failure: str) -> str:
    """The readers name the options of `lithogiat`."""
    failure = failure.replace("--data.depth_unit", "--data.well_units")
    return re.sub(r"Name [\w ]+ --data.depth_column", "Keep one column headed Depth", failure)


def _add(log: Log, well: PlacedWell, logs: WellLogs) -> list[str]:
    """Add one file's curves and lithology to `logs`. Return why any is left out."""
    source = log.source
    if not source.unit:
        return ["left out, as its depths have no unit. Give --data.well_units m or ft."]
    if source.reference == "TVD" or (source.reference == "MD" and not well.has_md):
        wanted = "MD or TVDSS" if well.has_md else f"TVDSS, or give {well.name} a KB"
        return [f"left out, as its depths are {source.reference}. Export it in {wanted}."]

    def along_well(metres: np.ndarray) -> np.ndarray:
        return metres if source.reference == "MD" else first_reaching(metres, well.tvdss, well.md)

    md, order = np.unique(along_well(source.metres), return_index=True)
    md, order = md[np.isfinite(md)], order[np.isfinite(md)]
    if not len(md):
        return [f"left out, as its depths are TVDSS and miss {well.name}. Check the well's KB."]
    gaps, rows = find_gaps(md, step_of(md)), source.position[order]
    causes = _add_curves(log, md, rows, gaps, logs)
    if source.base is None:
        middles, half = (md[:-1] + md[1:]) / 2, step_of(md) / 2
        tops = np.append(md[0], np.where(gaps, md[1:] - half, middles))
        bases = np.append(np.where(gaps, md[:-1] + half, middles), md[-1])
    else:
        tops, bases = (along_well(z[order] * source.scale) for z in (source.depth, source.base))
    try:
        logs.intervals += _intervals(log, rows, tops, bases)
    except InputError:
        causes.append("its lithology is left out, as it holds no short list of names or codes.")
    return causes


def _add_curves(
    log: Log, md: np.ndarray, rows: np.ndarray, gaps: np.ndarray, logs: WellLogs
) -> list[str]:
    families, causes = Families({}), []
    matches = [(*match, column) for column in log.columns if (match := families.match(column))]
    after = np.flatnonzero(gaps) + 1
    for family, _, unit, column in sorted(matches, key=lambda match: match[1]):
        if family.name not in CURVES:
            continue
        try:
            values, _ = family.convert(replace(column, unit=unit), rows)
        except UnusableCurve as cause:
            causes.append(f"{column.name} is left out: {cause}.")
            continue
        if np.isfinite(values).any():
            run = np.insert(md, after, md[after]), np.insert(values, after, np.nan)
            logs.curves[family.name].append(run)
    return causes


def _intervals(log: Log, rows: np.ndarray, tops: np.ndarray, bases: np.ndarray) -> list[Interval]:
    if not (column := roles.find_named(log.columns, roles.LITHOLOGY)):
        return []
    labels, _ = read_labels(replace(column, cells=column.cells[rows]))
    legends = [log.legends.get(column.name, {})]
    remove_unlabelled([labels], legends, None)
    legend = unify_classes([labels], legends, column.name)
    is_new = np.append(True, (labels[1:] != labels[:-1]) | (tops[1:] > bases[:-1]))
    return [
        Interval(float(tops[first]), float(bases[last]), str(legend.get(label, label)))
        for first, last in zip(*runs_of(is_new.cumsum()), strict=True)
        if (label := labels[first]) is not None and np.isfinite(tops[first] + bases[last])
    ]
