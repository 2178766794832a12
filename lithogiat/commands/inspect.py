"""What `lithogiat inspect` prints: each well's curves, and the classes."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rich.cells import cell_len, set_cell_size

from common.errors import InputError
from common.io.headings import METRES
from common.wells.depths import step_of
from common.wells.families import unit_key
from common.wells.formats.files import File, read_files
from common.wells.options import ReadOptions
from common.wells.well import Well
from lithogiat.io.account import shared_notes
from lithogiat.io.reading import WellSet, assemble

LIKELY_LABEL = re.compile(r"(?!.*(conf|flag|prob)).*(lith|facies|rock|岩性|литолог)", re.I)


def inspect_wells(source: Path | pd.DataFrame, options: ReadOptions) -> str:
    """Describe wells as `fit` would read them: coverage and units by curve, classes and notes.

    With no label in `options`, the classes are those of a curve whose name suggests lithology.
    """
    wells, label = _with_a_label(source, list(read_files(source, options)), options)
    account = wells.account
    account.tell("Wells with intervals but no log", wells.unmatched)
    notes = shared_notes(((well.name, note) for well in wells.wells for note in well.notes), 3)
    blocks = [
        _coverage(wells),
        "\n".join(account.lines),
        _classes(wells, str(label)) if label else "",
        _listing("Notes", [line for line in notes if line not in account.warnings]),
        _listing("Warnings", account.warnings),
        _listing("Not read", wells.failures),
    ]
    return "\n\n".join(filter(None, blocks))


def _with_a_label(
    source: Path | pd.DataFrame, files: list[File], options: ReadOptions
) -> tuple[WellSet, Path | str | None]:
    label = options.label or options.labels
    names = (column.name for file in files for log in file.logs[:1] for column in log.columns)
    for name in [] if label else dict.fromkeys(filter(LIKELY_LABEL.match, names)):
        with suppress(InputError):
            wells = assemble(source, files, replace(options, label=name))
            if len(wells.failures) == sum(bool(file.failure) for file in files):
                return wells, name
    return assemble(source, files, options), label


def _coverage(wells: WellSet) -> str:
    rows = [["Well", "Top", "Base", "Step", "Unit", "Rows", *wells.used]]
    for well in wells.wells:
        unit = well.sources[0].unit.replace("0.1in", "m")
        edges = well.depth if well.beds is None else well.beds
        top, base, step = np.array([edges.min(), edges.max(), step_of(well.depth)]) / METRES.get(
            unit, 1
        )
        extent = [f"{top:.1f}", f"{base:.1f}", f"{step:.4g}" if well.beds is None else "beds"]
        extent.append(f"{unit or '?'} {well.reference}".removesuffix(" MD"))
        curves = [_curve(well, name) for name in wells.used]
        rows.append([well.name, *extent, f"{len(well.depth):,}", *curves])
    return "Share of each well's depths that a curve covers, and its unit there\n" + _table(rows)


def _curve(well: Well, name: str) -> str:
    share = (well.zones if name in well.zones else well.curves)[name].notna().mean()
    if not share:
        return "-"
    unit = well.units[name] if unit_key(well.units[name]) else ""
    return f"{max(share, 0.01):.0%} {unit}".strip()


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
