"""How far each core is off the logs' depths.

Core is measured along the drill string and logs along a cable, so they often differ by metres.
At the right shift, the described beds explain the most of the logs' variance. That needs no
model, so it also works where every core is off, or there is only one.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from common.wells.depths import nearest, step_of
from common.wells.well import Well

REACH = 6.0  # Metres, each way.
CORE_GAP = 3.0  # Metres with no label that part two cores.
MIN_BOUNDARIES = 4
MAX_SAMPLES = 1500
# A shift is clear if it is this many metres, and adds this share of the variance.
CLEAR_SHIFT, CLEAR_GAIN = 0.6, 0.08


class CoreShift(NamedTuple):
    """The metres to add to a core's depths, and the variance explained before and after."""

    well: Well
    top: float
    base: float
    shift: float
    fit_as_given: float
    fit_shifted: float

    @property
    def is_clear(self) -> bool:
        return abs(self.shift) >= CLEAR_SHIFT and self.fit_shifted > self.fit_as_given + CLEAR_GAIN


def core_shifts(well: Well) -> list[CoreShift]:
    """An estimate for each labelled stretch that has enough bed boundaries."""
    labelled = np.flatnonzero(pd.notna(well.labels))
    # Ranks, so that no spike decides.
    ranks = well.curves.drop(columns=["CALI", "SP"], errors="ignore").rank(pct=True).to_numpy()
    step = max(step_of(well.depth), 0.1)
    offsets = step * np.arange(-int(REACH / step), int(REACH / step) + 1)
    offsets = offsets[np.abs(offsets).argsort(kind="stable")]
    found = []
    gaps = np.diff(well.depth[labelled]) > max(CORE_GAP, 3 * step)
    for rows in np.split(labelled, np.flatnonzero(gaps) + 1):
        classes = pd.factorize(well.labels[rows])[0]
        if np.count_nonzero(np.diff(classes)) < MIN_BOUNDARIES:
            continue
        some = slice(None, None, len(rows) // MAX_SAMPLES + 1)
        depth, members = well.depth[rows][some], np.eye(classes.max() + 1)[classes[some]]
        fits = [_explained(ranks[nearest(well.depth, depth + each)], members) for each in offsets]
        best, (top, base) = np.argmax(fits), well.depth[rows[[0, -1]]]
        found.append(CoreShift(well, top, base, offsets[best], fits[0], fits[best]))
    return found


def _explained(values: np.ndarray, members: np.ndarray) -> float:
    """The share of the (sample, curve) variance that lies between the (sample, class) classes."""
    is_given = ~np.isnan(values)
    mean = np.nansum(values, axis=0) / is_given.sum(axis=0).clip(1)
    centred = np.where(is_given, values - mean, 0)
    between = ((members.T @ centred) ** 2 / (members.T @ is_given).clip(1)).sum()
    return float(between / max((centred**2).sum(), 1e-12))
