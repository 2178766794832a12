"""The intervals whose description would teach the model the most."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from common.wells.depths import sample_edges
from common.wells.well import Well
from lithogiat.data.identity import Identity, learned_rows
from lithogiat.io.writing import Flag, Prediction

INTERVAL = 18  # Metres: a usual core barrel.
PER_WELL = 2
MOST = 10
LEAST_WORTH = 0.1  # Metres.


class Interval(NamedTuple):
    """Depths in metres, the commonest reason for doubt in them, and what they are `worth`."""

    well: Well
    top: float
    base: float
    confidence: float
    reason: str
    worth: float


def doubtful_metres(prediction: Prediction, seen: list[Identity]) -> np.ndarray:
    """At each depth, the metres that are expected to be wrong and that a label could mend.

    A label teaches little beside few curves, and nothing beside bad ones or where there is one:
    in the well itself, or in those that the run has `seen`.
    """
    well = prediction.well
    tops, bases = sample_edges(well)
    is_open = (
        pd.isna(well.labels) & ~learned_rows(well, seen) & (prediction.flag <= Flag.FAR_OUTSIDE)
    )
    logged = well.curves.notna().mean(axis=1).to_numpy()
    return (bases - tops) * (1 - prediction.confidence) * logged * is_open


def intervals_to_describe(
    predictions: list[Prediction], doubts: list[np.ndarray]
) -> list[Interval]:
    """The best intervals, by each prediction's `doubtful_metres`."""
    found = []
    for each, own in zip(predictions, doubts, strict=True):
        depth, worth = each.well.depth, own.copy()
        ends = np.searchsorted(depth, depth + INTERVAL)
        for _ in range(PER_WELL):
            running = np.append(0, worth.cumsum())
            # Starting on a doubtful depth keeps an interval clear of those already taken.
            sums = (running[ends] - running[:-1]) * (worth > 0)
            if sums.max() < LEAST_WORTH:
                break
            rows = (first := sums.argmax()) + np.flatnonzero(worth[first : ends[first]])
            reason = pd.Series(each.reason[rows]).mode()[0]
            span = depth[rows[0]], depth[rows[-1]], float(each.confidence[rows].mean())
            found.append(Interval(each.well, *span, reason, sums[first]))
            worth[rows] = 0
    return sorted(found, key=lambda interval: -interval.worth)[:MOST]
