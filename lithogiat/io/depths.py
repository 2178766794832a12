"""Depth units, and the geometry of a sampled log."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from common.errors import InputError
from lithogiat.io.columns import SENTINELS, Column, Log, parse_numbers, tidy, unit_key
from lithogiat.io.well import Source

METRES = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254, "0.1in": 0.00254}
SPELLINGS = {
    "m": "m meter meters metre metres mtr mmd mrkb mkb mbsf mbgl м метр метер 米",
    "ft": "ft f feet foot ftus usft ftmd ftkb",
    "cm": "cm",
    "mm": "mm",
    "in": "in inch inches",
    "0.1in": "01in 1in 01inch 1inch",  # Tenths of an inch, written `.1IN`.
}
DEPTH_UNITS = {spelling: unit for unit, words in SPELLINGS.items() for spelling in words.split()}

MAX_DEPTH = 20_000  # Metres. The longest wells reach 15 km.
MIN_STEP = 0.001  # Metres.
SAME_DEPTH = 1e-4  # Metres. Closer depths differ only by rounding.
COARSEST = 10  # Steps. A log that is sampled more sparsely is a row of lone points.
GAP = 2.5  # Steps. Samples further apart have a gap between them.


def depth_unit(written: str) -> str:
    """Return the usual name of a depth unit, such as `m below KB`; empty if none is written."""
    if unit_key(written) in ("", "none", "unitless", "unknown", "md", "tvd", "kb", "rkb"):
        return ""
    for word in map(unit_key, [written, *written.replace(",", " ").split()]):
        if word in DEPTH_UNITS:
            return DEPTH_UNITS[word]
    raise InputError(f"the depth is in '{written}', which is no depth unit. Use m or ft.")


def read_depths(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Return a column as numbers, and the rows that have a depth. 999.25 is a depth."""
    depth = parse_numbers(column.cells)
    is_null = np.isin(depth, SENTINELS) & (depth < 0)
    lowest = float(np.min(depth, where=~is_null & (depth < 0), initial=0))
    is_depth = np.isfinite(depth) & ~(is_null & (depth < lowest - 1))  # So is -999, beside -998.5.
    others = column.cells[~is_depth & pd.notna(column.cells)]
    if is_depth.sum() < max(1, len(others)):
        example = f", such as '{tidy(str(others[0]))[:40]}'" if len(others) else ""
        raise InputError(f"most cells of {column.name} are no depths{example}. Use plain numbers.")
    return depth, np.flatnonzero(is_depth)


def locate(log: Log, default_unit: str | None) -> tuple[Source, np.ndarray]:
    """Return the rows of a log that have a depth, and their indices."""
    depth, rows = read_depths(log.depth)
    depth = depth[rows]
    unit = depth_unit(log.depth.unit) or default_unit or ""
    scale = METRES.get(unit, 1.0)
    farthest = depth[np.abs(depth).argmax()]
    if abs(farthest) * METRES[unit or "ft"] > MAX_DEPTH:
        raise InputError(
            f"a depth of {farthest:g} is beyond the limit of {MAX_DEPTH:,} m. "
            "Correct that row, or the depth's unit."
        )
    if 0 < (step := step_of(np.unique(depth)) * scale) < 0.99 * MIN_STEP:
        raise InputError(
            f"the depth step of {step:.2g} m is below the limit of {MIN_STEP} m. "
            "Check the depth's unit, or export the log at a coarser step."
        )
    if farthest < 0:
        scale = -scale
    return Source(log.path, depth, unit, scale, log.position[rows], log.header), rows


def step_of(depth: np.ndarray) -> float:
    """Return the usual step of ascending depths; 0 for a single depth."""
    return float(np.median(np.diff(depth))) if len(depth) > 1 else 0.0


def nearest(depth: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the index of the ascending `depth` closest to each target."""
    return np.searchsorted((depth[:-1] + depth[1:]) / 2, targets)


def find_gaps(depth: np.ndarray, step: float) -> np.ndarray:
    """Whether each span between depths is a gap, by the step around it, which may vary."""
    spans = np.diff(depth)
    if not len(spans):
        return np.zeros(0, bool)
    usual = np.median(sliding_window_view(np.pad(spans, 2, "reflect"), 5), axis=1)
    return spans > GAP * usual.clip(step, COARSEST * step)
