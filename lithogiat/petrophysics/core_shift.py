"""How far each core is off the logs' depths, and its labels moved back.

Core is measured along the drill string and logs along a cable, so they often differ by metres.
At the right shift, the described beds explain the most of the logs' variance. That needs no
model, so it also works where every core is off, or there is only one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.ndimage import uniform_filter1d

from common.wells.depths import nearest, step_of
from common.wells.well import Well
from lithogiat.petrophysics.quality import sound

# In metres.
REACH = 6.0  # Each way.
RIVAL_REACH = 18.0  # A short core fits somewhere by chance. The fits this far off show how well.
PEAK_WIDTH = 1.5
LEAST_SHIFT = 0.6
TREND = 12.0  # Slower changes say little of a shift, and would hide what the beds say.
CORE_GAP = 3.0  # With no label, between two cores.

MIN_BOUNDARIES = 4
MAX_SAMPLES = 1500
# How many times better a clear shift fits than any rival, and than the depths as given.
RIVAL_LEAD = 1.5
OWN_LEAD, USUAL_LEAD = 2, 4


class CoreShift(NamedTuple):
    """The metres to add to the depths of a well's `rows`, and the variance that they explain."""

    well: Well
    rows: np.ndarray
    shift: float
    fit_as_given: float
    fit_shifted: float
    is_clear: bool


def cores(well: Well) -> list[np.ndarray]:
    """The labelled rows, parted where the labels have a gap."""
    rows = np.flatnonzero(pd.notna(well.labels))
    gaps = np.diff(well.depth[rows]) > max(CORE_GAP, 3 * step_of(well.depth))
    return np.split(rows, np.flatnonzero(gaps) + 1) if len(rows) else []


def core_shifts(wells: list[Well]) -> list[CoreShift]:
    """An estimate for each core that has enough bed boundaries. A table of beds gets none."""
    wells = [well for well in wells if well.beds is None and pd.notna(well.labels).any()]
    if not wells:
        return []
    # Ranks, so that no spike decides.
    ranks = [
        sound(well).curves.drop(columns=["CALI", "SP"], errors="ignore").rank(pct=True)
        for well in wells
    ]
    usual = pd.concat(ranks).groupby(np.concatenate([w.labels for w in wells]), sort=False).mean()
    found = []
    for well, own in zip(wells, ranks, strict=True):
        width = max(int(TREND / (step_of(well.depth) or TREND)), 3)
        detail = own - own.rolling(width, center=True, min_periods=1).mean()
        found += [
            _estimate(well, rows, detail.to_numpy(), usual[own.columns].fillna(0.5), width)
            for rows in cores(well)
            if np.count_nonzero(np.diff(pd.factorize(well.labels[rows])[0])) >= MIN_BOUNDARIES
        ]
    return found


def shifted(well: Well, shifts: list[CoreShift]) -> Well:
    """`well`, with those of its cores moved whose shift is clear. None covers another."""
    own = [each for each in shifts if each.well is well and each.is_clear]
    labels = well.labels.copy()
    for each in own:
        labels[each.rows] = None
    for each in own:
        depth = well.depth[each.rows] + each.shift
        source = nearest(depth, well.depth)
        is_covered = np.abs(depth[source] - well.depth) < 0.51 * step_of(well.depth)
        rows = is_covered & pd.isna(labels)
        labels[rows] = well.labels[each.rows][source[rows]]
    return replace(well, labels=labels)


def _estimate(
    well: Well, rows: np.ndarray, detail: np.ndarray, usual: pd.DataFrame, width: int
) -> CoreShift:
    """Slide a core along the (depth, curve) `detail` of its logs.

    It is fitted twice: with whatever readings suit its classes best, and with their `usual` ones
    in all the wells. The second tells more of a short core, unless most labels are off depth.
    """
    classes, names = pd.factorize(well.labels[rows])
    members, some = np.eye(len(names))[classes], slice(None, None, len(rows) // MAX_SAMPLES + 1)
    beds = (members - uniform_filter1d(members, width, axis=0))[some]
    beds, rows_used = beds - beds.mean(axis=0), rows[some]
    expected = beds @ usual.loc[names].to_numpy() * ~np.isnan(detail[rows_used])

    step = step_of(well.depth) * np.ceil(0.09 / step_of(well.depth))
    offsets = step * np.arange(-int(RIVAL_REACH / step), int(RIVAL_REACH / step) + 1)
    logs = np.nan_to_num(detail[nearest(well.depth, well.depth[rows_used] + offsets[:, None])])
    logs -= logs.mean(axis=1, keepdims=True)
    variance = (logs**2).sum(axis=(1, 2)) + 1e-12
    own_fits = ((orth(beds).T @ logs) ** 2).sum(axis=(1, 2)) / variance
    usual_fits = np.tensordot(logs, expected).clip(0) ** 2 / variance

    best, is_clear = _peak(offsets, own_fits, OWN_LEAD)
    if not is_clear and (second := _peak(offsets, usual_fits, USUAL_LEAD))[1]:
        best, is_clear = second
    as_given = own_fits[len(offsets) // 2]
    return CoreShift(well, rows, offsets[best], as_given, own_fits[best], is_clear)


def _peak(offsets: np.ndarray, fits: np.ndarray, lead: float) -> tuple[int, bool]:
    """The index of the best fit within reach, and whether it is clearly the right place."""
    best = int(np.where(np.abs(offsets) <= REACH, fits, -1).argmax())
    rival = fits[np.abs(offsets - offsets[best]) > PEAK_WIDTH].max(initial=0)
    stands_out = fits[best] > max(RIVAL_LEAD * rival, lead * fits[len(fits) // 2])
    return best, bool(stands_out and abs(offsets[best]) >= LEAST_SHIFT)
