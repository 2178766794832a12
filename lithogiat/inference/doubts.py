"""Why an answer may be wrong: the flags, and their reasons in words."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from common.wells.depths import nearest
from common.wells.well import Well
from lithogiat.data.features.novelty import FAR
from lithogiat.data.features.preprocessing import ResampledWell
from lithogiat.io.writing import Flag
from lithogiat.petrophysics.minerals import MINERALS, find_minerals
from lithogiat.petrophysics.quality import Fault
from lithogiat.trained import LithologyModel

JUST_UNLIKE = 1.01  # Radii.
UNLIKE_CONFIDENCE = 1 - JUST_UNLIKE / FAR
NO_CURVE = "no usable curve"
UNANSWERED = (Flag.FAR_OUTSIDE, Flag.NO_CURVE)


class Doubts(NamedTuple):
    """For each depth: its `Flag`, the share of confidence that it keeps, its limit, and why."""

    flag: np.ndarray
    trust: np.ndarray
    ceiling: np.ndarray
    reason: np.ndarray


def find_doubts(
    model: LithologyModel,
    well: Well,
    logs: ResampledWell,
    probabilities: np.ndarray,
    faults: list[Fault],
) -> Doubts:
    """Judge a well whose `faults` have been taken out. A depth is told its gravest doubt."""
    rows = nearest(logs.grid.depth, well.depth)
    radii, is_far, odd_curve = (each[rows] for each in _novelty(model, logs.values, probabilities))
    possible, certain = _minerals(model, well)
    unchecked = _unchecked(model, well, logs)
    has_no_curve = ~_is_usable(model, well, logs)
    doubts: list[tuple[Flag, np.ndarray, str | np.ndarray]] = [
        *((Flag.BAD_CURVE, fault.rows, str(fault)) for fault in reversed(faults)),
        *((Flag.UNLIKE, where, why) for why, where in _outside_labels(model, well, logs).items()),
        *((Flag.UNLIKE, where, why) for why, where in unchecked.items()),
        (Flag.UNLIKE, radii > 1, odd_curve),
        *((Flag.UNLIKE, where, why) for why, where in possible.items()),
        (Flag.FAR_OUTSIDE, is_far, odd_curve),
        *((Flag.FAR_OUTSIDE, where, why) for why, where in certain.items()),
        (Flag.NO_CURVE, has_no_curve, NO_CURVE),
        *(
            (Flag.NO_CURVE, has_no_curve & each.rows, f"{NO_CURVE} ({each.cause})")
            for each in faults
        ),
    ]
    flag, reason = np.full(len(rows), Flag.FINE), np.full(len(rows), "", object)
    for level, where, why in doubts:
        flag[where], reason[where] = level, why if isinstance(why, str) else why[where]
    trust = np.ones(len(rows))
    if not model.novelty.is_by_class:  # Format 1: confidence falls with distance.
        radii = np.where(np.any([*unchecked.values()], axis=0), radii.clip(JUST_UNLIKE), radii)
        trust = np.where(radii > 1, 1 - radii / FAR, 1).clip(0)
    ceiling = np.select([flag == Flag.UNLIKE, np.isin(flag, UNANSWERED)], [UNLIKE_CONFIDENCE, 0], 1)
    return Doubts(flag, trust, ceiling, reason)


def _novelty(
    model: LithologyModel, values: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's radii from its answer, whether it is far from all classes, and by what."""
    radii = model.novelty.radii_from_answer(values, probabilities)
    # Nothing is further from all classes than from one, so only these can be far.
    odd = radii > 1
    is_far, reasons = np.zeros(len(values), bool), np.full(len(values), "", object)
    oddest = model.novelty.oddest_curve(values[odd], probabilities[odd].argmax(axis=1))
    is_far[odd] = model.novelty.is_far(values[odd], oddest)
    words = [f"{curve} is unlike the labelled rock" for curve in model.preprocessing.curves]
    reasons[odd] = np.array(words, object)[oddest]
    return radii, is_far, reasons


def _minerals(model: LithologyModel, well: Well) -> list[dict[str, np.ndarray]]:
    """Where the logs may be those of an unlabelled mineral, and where they surely are."""
    names = model.unlabelled_minerals
    found = find_minerals(well) if names else {}
    return [
        {f"unlabelled, like {n}": found[n] for n in names if MINERALS[n].is_certain == is_certain}
        for is_certain in (False, True)
    ]


def _outside_labels(
    model: LithologyModel, well: Well, logs: ResampledWell
) -> dict[str, np.ndarray]:
    """An overburden may read like the cored reservoir below it, and still be other rock."""
    preprocessing = model.preprocessing
    if preprocessing.geology is None:
        return {}
    outside = {"outside the labelled depths": preprocessing.geology.is_beyond(logs.place.depth)}
    if model.surroundings:
        is_elsewhere = model.surroundings.is_outside(model.novelty.of_rock(logs.values))
        outside = {"like the unlabelled parts of the wells": is_elsewhere} | outside
    rows, has_no_zone = nearest(logs.grid.depth, well.depth), pd.isna(preprocessing.zone(well))
    return {why: where[rows] & has_no_zone for why, where in outside.items()} | {
        "in a zone that has no labels": preprocessing.is_in_new_zone(well)
    }


def _unchecked(model: LithologyModel, well: Well, logs: ResampledWell) -> dict[str, np.ndarray]:
    """Where the distance from the labelled rock says too little to trust a depth.

    A curve that was left out may have been right, as anhydrite's density is. And SP alone has no
    distance at all.
    """
    names = model.preprocessing.curves
    is_given = well.curves.reindex(columns=names).notna().to_numpy() & model.novelty.measured
    left_out = np.flatnonzero(np.isnan(logs.values).all(axis=0))
    return {"only SP or a caliper": ~is_given.any(axis=1)} | {
        f"{names[index]} is far from the training range": is_given[:, index] for index in left_out
    }


def _is_usable(model: LithologyModel, well: Well, logs: ResampledWell) -> np.ndarray:
    """Whether each depth has a curve that was used. A caliper alone says nothing of rock."""
    names = model.preprocessing.curves
    is_used = ~np.isnan(logs.values).all(axis=0)
    used = [name for name, keep in zip(names, is_used, strict=True) if keep]
    curves = well.curves[[name for name in used if name != "CALI" or len(names) == 1]]
    return curves.notna().any(axis=1).to_numpy()
