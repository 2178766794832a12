"""From a log as written to its inputs and labels, in known units."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import categories, numbers
from common.io.headings import name_key
from common.io.tables import Column
from common.wells.families import Families, UnusableCurve
from common.wells.formats import roles
from common.wells.labels import MAX_NAME, read_labels
from common.wells.options import ReadOptions
from common.wells.well import Log, Source
from lithogiat.io.curves.survey import read_survey

MIN_CONSTANT = 10  # Values. Fewer can be equal by chance.
MAX_ROCK_TYPES = 16
ALSO_OF_CORE = ("density", "gamma", "bulkdensity", "resistivity")
HOLE = "the hole"
UNKNOWN = "no known log"
UNNAMED = "not in --data.curves"
EMPTY = "empty, or spare beside a better curve"


@dataclass(eq=False)
class Run:
    """What one file gives to a well. Its arrays have one value per row of `source`.

    Attributes:
        file: The file's name within the folder, with its sheet.
        has_lithology: Whether it has the label's column, or one that is headed as lithology.
        used: By column as written, what it became.
        left_out: By column as written, why it became nothing.
        warnings: The notes that the user must see.
    """

    file: str
    name: str
    uwi: str
    source: Source
    labels: np.ndarray
    is_named: bool = True
    has_lithology: bool = False
    legend: dict[int, str] = field(default_factory=dict)
    curves: dict[str, np.ndarray] = field(default_factory=dict)
    zones: dict[str, np.ndarray] = field(default_factory=dict)
    survey: dict[str, np.ndarray] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    used: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def leave_out(self, name: str, cause: str) -> None:
        self.used.pop(name, None)
        self.left_out[name] = ""
        self.warnings.append(f"{name} is left out: {cause}.")


def clean(file: str, log: Log, families: Families, options: ReadOptions) -> Run:
    """Take a log's label and inputs. `options.curves` must name families by their own names."""
    if max(len(log.name), len(log.uwi)) > MAX_NAME:
        raise InputError(f"a well's name has over {MAX_NAME} characters. Check the file's columns.")
    source, rows = log.source, log.source.position
    run = Run(file, log.name, log.uwi, source, np.full(len(rows), None), warnings=list(log.notes))
    label = None if options.labels else options.label
    for column in [c for c in log.columns if label and roles.is_called(c, label)]:
        labels, warnings = read_labels(replace(column, cells=column.cells[rows]))
        run.labels = np.where(pd.isna(run.labels), labels, run.labels)
        run.legend |= log.legends.get(column.name, {})
        run.warnings += warnings
        run.used[column.name] = "the label"
    run.has_lithology = bool(run.used or roles.find_named(log.columns, roles.LITHOLOGY))
    columns = [column for column in log.columns if column.name not in run.used]
    run.survey, names = read_survey(replace(log, columns=columns), families)
    run.left_out = {column.name or "(no heading)": UNKNOWN for column in columns}
    _take_families(run, columns, families, options.curves)
    for name in [name for name in options.curves or [] if name not in families.by_name]:
        if called := [column for column in columns if roles.is_called(column, name)]:
            _take_named(run, name, replace(called[0], cells=called[0].cells[rows]))
        elif _means_the_depth(Column(name), source):
            _take_named(run, name, Column(name, source.unit, source.metres))
    run.used = {n: HOLE for n in names if run.left_out.get(n) == UNKNOWN} | run.used
    return run


def _means_the_depth(name: Column, source: Source) -> bool:
    is_depth = bool(roles.depth_columns([name], roles.DEPTH))
    return is_depth and name.heading.reference in ("", source.reference)


def _take_families(
    run: Run, columns: list[Column], families: Families, wanted: list[str] | None
) -> None:
    """Splice each family's curves, the preferred one first."""
    matches = [(*match, column) for column in columns if (match := families.match(column))]
    for family, rank, unit, column in sorted(matches, key=lambda match: match[1]):
        is_wanted = wanted is None or family.name in wanted
        run.left_out[column.name] = EMPTY if is_wanted else UNNAMED
        if not is_wanted:
            continue
        try:
            values, notes = family.convert(replace(column, unit=unit), run.source.position)
            if family.units and rank >= 0:  # The user's own mnemonics are taken at their word.
                _check_is_log(run, column, values)
        except UnusableCurve as cause:
            run.leave_out(column.name, str(cause))
            continue
        fills = ~np.isnan(values)
        if family.name in run.curves:
            fills &= np.isnan(run.curves[family.name])
            values = np.where(fills, values, run.curves[family.name])
            notes.append(f"{column.name} fills the gaps in {family.name}.")
        if fills.any():
            run.curves[family.name], run.used[column.name] = values, family.name
            run.units.setdefault(family.name, unit)
            run.notes += notes


def _check_is_log(run: Run, column: Column, values: np.ndarray) -> None:
    is_given = ~np.isnan(values)
    if is_given.sum() >= MIN_CONSTANT and np.nanmin(values) == np.nanmax(values):
        raise UnusableCurve("it is constant")
    if name_key(str(column)) == "rt" and is_given.sum() >= MIN_CONSTANT:
        codes = 10 ** np.unique(values[is_given])
        if codes[-1] < MAX_ROCK_TYPES and np.allclose(codes, codes.round()):
            raise UnusableCurve("it holds small whole numbers, as rock types do")
    is_labelled = pd.notna(run.labels)
    # Where the whole well is labelled, any log with a gap has values only where there are labels.
    is_sparse = 0 < is_given.mean() < (0.2 if is_labelled.all() else 0.8)
    if name_key(column.name) in ALSO_OF_CORE and is_sparse and is_labelled[is_given].all():
        raise UnusableCurve(
            "it has values only where there are labels, so it may be measured on core. "
            "If it is a log, name it in --data.curves"
        )


def _take_named(run: Run, name: str, column: Column) -> None:
    """Take a column of no family: as zones if it is mostly text, and else as plain numbers."""
    values = numbers(column.cells)
    count = np.count_nonzero(~np.isnan(values))
    run.units[name], run.used[column.name] = column.unit, name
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
