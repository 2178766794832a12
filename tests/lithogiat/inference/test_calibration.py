import numpy as np
import pytest

from lithogiat.inference.calibration import HeldOut, calibrate
from lithogiat.inference.doubts import Doubts
from lithogiat.inference.predictor import WellLogits


def held_out(well, wrong_with_one_curve):
    """Logits of 3 and 0 at 100 depths with five curves, and again with one."""
    logits, ones = np.tile([3.0, 0], (100, 1)), np.ones(100)
    doubts = Doubts(np.zeros(100, int), ones, ones, np.full(100, "", object))
    full = np.column_stack([5 * ones, well.labels == 2, 0 * ones, ones, logits])
    lone = np.column_stack([ones, np.arange(100) < wrong_with_one_curve, 0 * ones, ones, logits])
    answers = [WellLogits(well, logits, 5 * ones, doubts, np.zeros(2, bool))]
    return HeldOut({well.name: ones > 0}, answers, np.vstack([full, lone]))


@pytest.fixture
def folds(make_well):
    wells = [make_well(n, labels=[1] * k + [2] * (100 - k)) for n, k in [("A", 90), ("B", 70)]]
    return [held_out(well, 40) for well in wells]


def test_a_fold_is_calibrated_by_the_other_folds(folds):
    _, (a, b) = calibrate(folds, [1, 2])
    assert [a.confidence[0], b.confidence[0]] == pytest.approx([0.7, 0.9], abs=0.005)


def test_a_lone_curve_has_a_temperature_of_its_own(folds):
    calibration, _ = calibrate(folds, [1, 2])
    confidence = 1 / (1 + np.exp(-3 / calibration.temperatures(np.array([1, 5]))))
    assert confidence == pytest.approx([0.6, 0.8], abs=0.005)


def test_the_surest_answers_are_no_surer_than_the_labels():
    depths = {(0.9999, 0): 800, (0.9999, 1): 200, (0.8, 0): 700, (0.8, 1): 300}
    samples = [[5, true, 0, count, *np.log([p, 1 - p])] for (p, true), count in depths.items()]
    calibration, _ = calibrate([HeldOut({}, [], np.array(samples))], [1, 2])
    probabilities = calibration.probabilities(
        np.log([[0.9999, 1e-4], [0.8, 0.2]]), np.array([5, 5])
    )
    assert probabilities[0, 0] > 0.88
    assert calibration.confidence(probabilities, 0) == pytest.approx([0.8, 0.7], abs=0.02)


def test_a_class_of_one_well_that_fails_elsewhere_costs_the_others_no_confidence():
    depths = {(0, 0): 720, (1, 0): 80, (0, 1): 40, (1, 1): 160}
    samples = [[5, *kind, count, 3, 0] for kind, count in depths.items()]
    calibration, _ = calibrate([HeldOut({}, [], np.array(samples))], [1, 2])
    probabilities = calibration.probabilities(np.tile([3, 0], (2, 1)), np.array([5, 5]))
    confidence = calibration.confidence(probabilities, np.array([False, True]))
    assert confidence == pytest.approx([0.9, 0.2], abs=0.07)
