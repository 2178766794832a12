"""From a log as written to its inputs and labels, in known units at ascending depths."""

import logging
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from common.errors import InputError
from lithogiat.io.columns import Column, Log, categories, find_column, numbers
from lithogiat.io.curves.families import Families, UnusableCurve
from lithogiat.io.depths import locate
from lithogiat.io.labels import MAX_NAME, read_labels
from lithogiat.io.options import ReadOptions
from lithogiat.io.well import Source

logger = logging.getLogger(__name__)


@dataclass
class Run:
    """What one file gives to a well. Its arrays have one value per row of `source`."""

    name: str
    uwi: str
    source: Source
    labels: np.ndarray
    is_named: bool = True
    legend: dict[int, str] = field(default_factory=dict)
    curves: dict[str, np.ndarray] = field(default_factory=dict)
    zones: dict[str, np.ndarray] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    is_used: dict[str, bool] = field(default_factory=dict)  # By column, as written.
    notes: list[str] = field(default_factory=list)

    def warn(self, note: str) -> None:
        self.notes.append(note)
        logger.warning("%s: %s", f"{self.source.path} {self.name}".strip(), note)


def clean(log: Log, families: Families, options: ReadOptions) -> Run:
    """Take a log's label and inputs. `options.curves` must name families by their own names."""
    if max(len(log.name), len(log.uwi)) > MAX_NAME:
        raise InputError(f"a well's name has over {MAX_NAME} characters. Check the file's columns.")
    source, rows = locate(log, options.depth_unit)
    run = Run(log.name, log.uwi, source, np.full(len(rows), None))
    if len(rows) < len(log.position):
        run.notes.append(f"Rows with no depth, left out: {len(log.position) - len(rows):,}.")
    columns = [replace(c, cells=c.cells[rows]) for c in log.columns]
    if options.label and not options.labels:
        for label in [c for c in columns if find_column([c], options.label)]:
            labels, warnings = read_labels(label)
            run.labels = np.where(pd.isna(run.labels), labels, run.labels)
            run.legend |= label.legend
            for warning in warnings:
                run.warn(warning)
        columns = [c for c in columns if not find_column([c], options.label)]
    taken = _take_families(run, columns, families, options.curves)
    depth = Column(log.depth.name, source.unit, source.depth * source.scale)
    for name in options.curves or []:
        if name not in families.by_name and (column := find_column([*columns, depth], name)):
            _take_named(run, name, column)
            taken.add(column.name)
    run.is_used = {column.name: column.name in taken for column in columns}
    return run


def _take_families(
    run: Run, columns: list[Column], families: Families, wanted: list[str] | None
) -> set[str]:
    """Splice each family's curves, the preferred one first. Return the names of those used."""
    taken = set()
    matches = filter(None, map(families.match, columns))
    for family, _, column in sorted(matches, key=lambda match: match[1]):
        if wanted is not None and family.name not in wanted:
            continue
        try:
            values, notes = family.convert(column)
        except UnusableCurve as cause:
            run.warn(f"{column.name} is left out: {cause}.")
            continue
        so_far = run.curves.get(family.name, np.full(len(values), np.nan))
        fills = np.isnan(so_far) & ~np.isnan(values)
        if not fills.any():
            continue
        if family.name in run.curves:
            notes.append(f"{column.name} fills the gaps in {family.name}.")
        run.curves[family.name] = np.where(fills, values, so_far)
        run.units.setdefault(family.name, column.unit)
        run.notes += notes
        taken.add(column.name)
    return taken


def _take_named(run: Run, name: str, column: Column) -> None:
    """Take a column of no family: as zones if it is mostly text, and else as plain numbers."""
    values = numbers(column.cells)
    count = np.count_nonzero(~np.isnan(values))
    run.units[name] = column.unit
    if (
        column.cells.dtype == object
        and pd.notna(zones := categories(column.cells)).sum() > 2 * count
    ):
        run.zones[name] = as_text(zones)
    elif count:
        run.curves[name] = values


def as_text(values: np.ndarray) -> np.ndarray:
    """Return zones as strings, with None where there is none."""
    index, distinct = pd.factorize(values)
    return np.array([*map(str, distinct), None], dtype=object)[index]
