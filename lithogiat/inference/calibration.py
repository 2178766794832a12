"""Confidence and ranges that hold in a new well, from the wells that were held out."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import log_expit, logit, softmax

from common.classes import NO_CLASS
from common.wells.labels import Label
from common.wells.well import Well
from lithogiat.data.features.preprocessing import class_indices
from lithogiat.data.splits import Fold, within
from lithogiat.inference.predictor import Predictor, WellLogits
from lithogiat.inference.thickness import fit_thickness_error
from lithogiat.io.writing import Flag, Prediction
from lithogiat.trained import Calibration, suite_of

TEMPERATURE_LIMITS = (0.25, 8.0)
SLOPE_LIMITS = (0.3, 2.0)
LINE_RIDGE = 0.002  # Keeps the line finite where every answer was right.
SAMPLES_PER_WELL = 2000
ARRAYS = ("probabilities", "class_index", "confidence", "flag", "reason")


class HeldOut(NamedTuple):
    """What a model that was trained without a fold makes of it.

    Attributes:
        fold: The rows that were held out.
        wells: The logits of their wells.
        samples: (sample, 4 + class), of some labelled depths as they were logged and also with
            fewer curves: the curve count, the true class, whether the likeliest class was learned
            from one well, the weight, and the logits.
    """

    fold: Fold
    wells: list[WellLogits]
    samples: np.ndarray

    @classmethod
    def of(cls, predictor: Predictor, wells: list[Well], fold: Fold) -> Self:
        answers, samples = [], []
        for well in within(wells, fold):
            answers.append(each := predictor.predict_logits(well))
            true = class_indices(well.labels, predictor.model.classes)
            is_familiar = np.isin(each.doubts.flag, [Flag.FINE, Flag.BAD_CURVE])
            rows = np.flatnonzero((true != NO_CLASS) & is_familiar)
            rows = rows[:: (stride := len(rows) // SAMPLES_PER_WELL + 1)]
            for logits, counts in (each.logits, each.curve_counts), *predictor.sparse_logits(well):
                is_of_one_well = each.is_of_one_well[logits.argmax(axis=1)]
                columns = counts, true, is_of_one_well, np.full(len(true), stride), logits
                samples.append(np.column_stack(columns)[rows[counts[rows] > 0]])
        return cls(fold, answers, np.vstack(samples))


def calibrate(
    folds: list[HeldOut], classes: list[Label], kept: Calibration | None = None
) -> tuple[Calibration, list[Prediction]]:
    """The calibration that fits all folds, and each held-out well's prediction.

    A fold's predictions take the calibration of the other folds, so that their calibration error
    is blind too. A `kept` calibration stands in for all of them.
    """
    by_well: dict[str, Prediction] = {}
    for held_out in folds:
        others = kept or _fit([each for each in folds if each is not held_out])
        for logits in held_out.wells:
            name, prediction = logits.well.name, logits.decide(others)
            by_well[name] = _joined(by_well.get(name, prediction), prediction, held_out.fold[name])
    calibration, predictions = kept or _fit(folds), [by_well[name] for name in sorted(by_well)]
    if predictions and not kept:
        calibration.thickness_error = fit_thickness_error(predictions, classes)
    return calibration, predictions


def _fit(folds: list[HeldOut]) -> Calibration:
    """The temperatures, and then the confidence with those temperatures."""
    samples = np.vstack([each.samples for each in folds]) if folds else np.empty(0)
    if not len(samples):
        return Calibration()
    counts, true, is_of_one_well = samples[:, :3].astype(int).T
    weights, logits, suite = samples[:, 3], samples[:, 4:], suite_of(counts)
    is_right = logits.argmax(axis=1) == true
    # A suite of curves that no well had takes the temperature of the next poorer one.
    found = [1.0]
    for rows in suite == np.arange(3)[:, None]:
        own = logits[rows], is_right[rows], weights[rows]
        found.append(_temperature(*own) if rows.any() else found[-1])
    calibration = Calibration(found[-1], found[1:-1])
    stated = calibration.confidence(calibration.probabilities(logits, counts), is_of_one_well)
    terms = np.column_stack([logit(stated), np.ones(len(stated)), is_of_one_well])
    *line, one_well_odds = _platt_scaling(terms, is_right, weights)
    return replace(calibration, confidence_line=line, one_well_odds=one_well_odds)


def _temperature(logits: np.ndarray, is_right: np.ndarray, weights: np.ndarray) -> float:
    """The divisor of the logits with which the mean of the top probability is the accuracy."""

    def excess(temperature: float) -> float:
        top = softmax(logits / temperature, axis=1).max(axis=1)
        return float(np.average(top - is_right, weights=weights))

    low, high = TEMPERATURE_LIMITS
    if excess(low) <= 0 or excess(high) >= 0:
        return low if excess(low) <= 0 else high
    return float(brentq(excess, low, high, xtol=0.005))


def _platt_scaling(terms: np.ndarray, is_right: np.ndarray, weights: np.ndarray) -> list[float]:
    """The factors of the stated log-odds, of 1, and of a class's being of one well.

    Labels err too, so the surest answers are right less often than stated. And a class of one
    well, such as its basement, is learned with all that is peculiar to that well.
    """
    signs, unchanged = np.where(is_right, 1, -1), np.array([1.0, 0, 0])

    def loss(factors: np.ndarray) -> float:
        surprise = np.average(-log_expit(signs * (terms @ factors)), weights=weights)
        return surprise + LINE_RIDGE * ((factors - unchanged) ** 2).sum()

    bounds = [SLOPE_LIMITS, (None, None), (None, 0)]
    return minimize(loss, unchanged, bounds=bounds, tol=1e-7).x.tolist()


def _joined(so_far: Prediction, new: Prediction, rows: np.ndarray) -> Prediction:
    """One well's prediction, with `rows` and their labels from another fold."""
    arrays = {n: np.where(rows, getattr(new, n).T, getattr(so_far, n).T).T for n in ARRAYS}
    labels = np.where(rows, new.well.labels, so_far.well.labels)
    return Prediction(replace(so_far.well, labels=labels), **arrays)
