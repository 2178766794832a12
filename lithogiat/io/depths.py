"""Depth units, and the geometry of a sampled log."""

import numpy as np

from common.errors import InputError
from lithogiat.io.columns import SENTINELS, Log, parse_numbers, unit_key
from lithogiat.io.well import Source

METRES = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254, "0.1in": 0.00254}
SPELLINGS = {
    "m": "m meter meters metre metres mtr mmd mrkb mkb м 米",
    "ft": "ft f feet foot ftus usft ftmd ftkb",
    "cm": "cm",
    "mm": "mm",
    "in": "in inch inches",
    "0.1in": "01in 1in",  # Tenths of an inch, which LAS headers write as `.1IN`.
}
DEPTH_UNITS = {spelling: unit for unit, words in SPELLINGS.items() for spelling in words.split()}

MAX_DEPTH = 20_000  # Metres. The longest wells reach 15 km.
MIN_STEP = 0.001  # Metres.
SAME_DEPTH = 1e-4  # Metres. Closer depths differ only by rounding.
GAP = 2.5  # Steps. Samples further apart have a gap between them.


def depth_unit(written: str) -> str:
    """Return a depth unit's usual name, or an empty one if none is written."""
    key = unit_key(written)
    if key in ("", "none", "unitless", "unknown"):
        return ""
    if key not in DEPTH_UNITS:
        raise InputError(f"the depth is in '{written}', which is no depth unit. Use m or ft.")
    return DEPTH_UNITS[key]


def locate(log: Log, default_unit: str | None) -> tuple[Source, np.ndarray]:
    """Return the rows of a log that have a depth, and their indices."""
    depth = parse_numbers(log.depth.cells)
    is_null = np.isin(depth, SENTINELS) & (depth < 0)
    negative = depth[~is_null & (depth < 0)]
    if len(negative):  # Among other negative depths, -999 is one too.
        is_null &= depth < negative.min() - 1
    rows = np.flatnonzero(np.isfinite(depth) & ~is_null)
    if 2 * len(rows) < max(1, np.count_nonzero(log.depth.cells == log.depth.cells)):
        raise InputError(f"most of {log.depth.name} is not depths. Check the file's columns.")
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
