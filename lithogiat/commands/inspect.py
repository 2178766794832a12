"""What `lithogiat inspect` prints: each well's curves, and the classes."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rich.cells import cell_len, set_cell_size

from common.errors import InputError
from common.wording import listed
from lithogiat.io.columns import unit_key
from lithogiat.io.depths import METRES, step_of
from lithogiat.io.options import ReadOptions
from lithogiat.io.reading import WellSet, read_wells
from lithogiat.io.well import Well
from lithogiat.reports.notes import shared_notes

LIKELY_LABEL = re.compile(r"(?!.*(conf|flag|prob)).*(lith|facies|rock)", re.I)


def inspect_wells(source: Path | pd.DataFrame, options: ReadOptions) -> str:
    """Describe wells as `fit` would read them: coverage and units by curve, classes and notes.

    With no label in `options`, the classes are those of a curve whose name suggests lithology.
    """
    with _muted("lithogiat.io.curves.cleaning"):  # Its warnings are among the notes.
        wells = read_wells(source, options)
    label = options.label or options.labels
    if label is None:
        wells, label = _with_likely_label(source, options, wells)
    blocks = [_coverage(wells), _inputs(wells)]
    blocks += [_classes(wells, str(label))] if label else []
    blocks += [
        _listing("Notes", shared_notes(wells.wells, 3)),
        _listing("Not read", wells.failures),
    ]
    return "\n\n".join(filter(None, blocks))


@contextmanager
def _muted(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _with_likely_label(
    source: Path | pd.DataFrame, options: ReadOptions, wells: WellSet
) -> tuple[WellSet, str | None]:
    for name in filter(LIKELY_LABEL.match, wells.left_out):
        try:
            with _muted("lithogiat.io"), _muted("common"):  # The first reading has said it all.
                labelled = read_wells(source, replace(options, label=name))
        except InputError:
            continue
        if labelled.failures == wells.failures:
            return labelled, name
    return wells, None


def _coverage(wells: WellSet) -> str:
    rows = [["Well", "Top", "Base", "Step", "Unit", "Rows", *wells.used]]
    for well in wells.wells:
        unit = well.sources[0].unit
        depths = np.array([*well.depth[[0, -1]], step_of(well.depth)]) / METRES.get(unit, 1)
        extent = [f"{depths[0]:.1f}", f"{depths[1]:.1f}", f"{depths[2]:.4g}", unit or "?"]
        curves = [_curve(well, name) for name in wells.used]
        rows.append([well.name, *extent, f"{len(well.depth):,}", *curves])
    return "Share of each well's depths that a curve covers, and its unit there\n" + _table(rows)


def _curve(well: Well, name: str) -> str:
    share = (well.zones if name in well.zones else well.curves)[name].notna().mean()
    if not share:
        return "-"
    unit = well.units[name] if unit_key(well.units[name]) else ""
    return f"{max(share, 0.01):.0%} {unit}".strip()


def _inputs(wells: WellSet) -> str:
    groups = {"Inputs": wells.used, "Left out": wells.left_out, "In no well": wells.missing}
    groups["Wells with intervals but no log"] = wells.unmatched
    return "\n".join(f"{title}: {listed(names, 60)}" for title, names in groups.items() if names)


def _classes(wells: WellSet, label: str) -> str:
    per_well = [Counter(well.labels[pd.notna(well.labels)]) for well in wells.wells]
    counts = sum(per_well, Counter())
    rows = [["Class", "Samples", "Share", "Wells"]]
    for value, count in counts.most_common():
        name = f"{value} {wells.label_names.get(value, '')}".strip()
        present = sum(value in each for each in per_well)
        rows.append([name, f"{count:,}", f"{count / counts.total():.1%}", str(present)])
    share = counts.total() / sum(len(well.depth) for well in wells.wells)
    return f"Classes in {label}, which labels {share:.0%} of the depths\n" + _table(rows)


def _listing(title: str, lines: list[str]) -> str:
    return "\n  ".join([title, *lines]) if lines else ""


def _table(rows: list[list[str]]) -> str:
    """Align cells by their width on a terminal, where a Chinese character takes two places."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(["", *map(set_cell_size, row, widths)]).rstrip() for row in rows)
