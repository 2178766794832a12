"""Depths with their unit and reference, and the geometry of a sampled log."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from common.errors import InputError
from common.io.cells import SENTINELS, parse_numbers, tidy
from common.io.headings import METRES, MILLISECONDS, Heading
from common.io.tables import Column
from common.wells.well import Source, Well

MAX_DEPTH = 20_000  # Metres. The longest wells reach 15 km.
MIN_STEP = 0.001  # Metres.
SAME_DEPTH = 1e-4  # Metres. Closer depths differ only by rounding.
COARSEST = 10  # Steps. A log that is sampled more sparsely is a row of lone points.
GAP = 2.5  # Steps. Samples further apart have a gap between them.


def is_time(heading: Heading) -> bool:
    return heading.unit in MILLISECONDS or heading.reference in ("TWT", "OWT")


def unit_and_reference(columns: Iterable[Column], unsaid: str = "MD") -> tuple[str, str]:
    """Return the one unit, if any, and the one reference that these depths' headings state."""
    units, references = set(), set()
    for column in columns:
        heading = column.heading
        if is_time(heading):
            raise InputError(f"{column} is a time. Export it against depth.")
        is_multiple = column.unit[:1].isdigit() and heading.unknown  # `10 ft` is not feet.
        if is_multiple or (heading.unit not in METRES and (heading.unit or heading.unknown)):
            raise InputError(f"{column} is in no known depth unit. Use m or ft.")
        units.add(heading.unit)
        references.add("TVDSS" if heading.reference == "elevation" else heading.reference)
    for stated in units - {""}, references - {""}:
        if len(stated) > 1:
            raise InputError(f"its depths mix {' and '.join(sorted(stated))}. Use one of them.")
    return max(units), max(references) or unsaid


def read_depths(column: Column) -> np.ndarray:
    """Return a column as numbers, with NaN where a row has no depth. 999.25 is a depth."""
    depth = parse_numbers(column.cells)
    is_null = np.isin(depth, SENTINELS) & (depth < 0)
    lowest = float(np.min(depth, where=~is_null & (depth < 0), initial=0))
    is_depth = np.isfinite(depth) & ~(is_null & (depth < lowest - 1))  # So is -999, beside -998.5.
    others = column.cells[~is_depth & pd.notna(column.cells)]
    if is_depth.sum() < max(1, len(others)):
        example = f", such as '{tidy(str(others[0]))[:40]}'" if len(others) else ""
        raise InputError(f"most cells of {column.name} are no depths{example}. Use plain numbers.")
    return np.where(is_depth, depth, np.nan)


def scaled(source: Source) -> Source:
    """Check a source's depths, and set the scale that makes them metres, positive down."""
    scale = METRES.get(source.unit, 1.0)
    farthest = source.depth[np.abs(source.depth).argmax()]
    if abs(farthest) * METRES[source.unit or "ft"] > MAX_DEPTH:
        raise InputError(
            f"a depth of {farthest:g} is beyond the limit of {MAX_DEPTH:,} m. "
            "Correct that row, or the depth's unit."
        )
    if 0 < (step := step_of(np.unique(source.depth)) * scale) < 0.99 * MIN_STEP:
        raise InputError(
            f"the depth step of {step:.2g} m is below the limit of {MIN_STEP} m. "
            "Check the depth's unit, or export the log at a coarser step."
        )
    scale = -scale if farthest < 0 else scale
    if source.base is not None:
        for row in np.flatnonzero((source.base - source.depth) * scale < 0):
            raise InputError(
                f"a bed runs from {source.depth[row]:g} up to {source.base[row]:g}. "
                "Give each a top and a deeper base."
            )
    return replace(source, scale=scale)


def depths_in(well: Well, reference: str) -> np.ndarray:
    """Return a well's depths as MD, TVD or TVDSS, with NaN where its files do not say."""
    if reference == well.reference:
        return well.depth
    if reference not in well.survey:
        raise InputError(
            f"its depths are {reference}, but the logs of {well.name} are in {well.reference} and "
            f"have no {reference} curve. Give its depths as {well.reference}, or add that curve."
        )
    return well.survey[reference].to_numpy()


def step_of(depth: np.ndarray) -> float:
    """Return the usual step of ascending depths; 0 for a single depth."""
    return float(np.median(np.diff(depth))) if len(depth) > 1 else 0.0


def nearest(depth: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the index of the ascending `depth` closest to each target."""
    return np.searchsorted((depth[:-1] + depth[1:]) / 2, targets)


def find_gaps(depth: np.ndarray, step: float) -> np.ndarray:
    """Whether each span between depths is a gap, by the step around it, which may vary."""
    spans = np.diff(depth)
    is_gap = spans > GAP * step
    if is_gap.any():
        around = sliding_window_view(np.pad(spans, 2, "reflect"), 5)[is_gap]
        is_gap[is_gap] = spans[is_gap] > GAP * np.median(around, axis=1).clip(step, COARSEST * step)
    return is_gap


def runs_of(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and the last row of each run of equal values."""
    first = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return first, np.append(first[1:], len(values)) - 1


def sample_edges(well: Well) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's top and base. A log's samples meet halfway, except across a gap."""
    if well.beds is not None:
        return well.beds[:, 0], well.beds[:, 1]
    depth, step = well.depth, step_of(well.depth)
    reach = np.r_[step, np.where(find_gaps(depth, step), step, np.diff(depth)), step] / 2
    return depth - reach[:-1], depth + reach[1:]


def rows_at(well: Well, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row that holds each depth, and whether that depth is in a gap instead."""
    tops, bases = sample_edges(well)
    rows = (np.searchsorted(tops, depth, "right") - 1).clip(0)
    return rows, (depth > bases[rows] + SAME_DEPTH) & (len(tops) > 1)
