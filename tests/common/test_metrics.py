import numpy as np
import pytest
import torch
from sklearn import metrics as sk

from common.classes import NO_CLASS
from common.metrics import (
    ClassMetrics,
    Confusion,
    Reliability,
    class_details,
    classification_scores,
    fit_temperature,
    segmentation_scores,
)


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
def test_scores_match_scikit_learn_with_absent_classes_and_unlabelled_samples():
    random = np.random.default_rng(0)
    # Class 2 is only predicted, 3 is never predicted, and 5 occurs nowhere.
    true = random.choice([NO_CLASS, 0, 1, 3, 4], 2000)
    predicted = random.choice([NO_CLASS, 0, 1, 2, 4], 2000)
    predicted = np.where((random.random(2000) < 0.6) & (true != 3), true, predicted)
    confusion = Confusion(6)
    for half in (slice(1000), slice(1000, None)):
        confusion.update(torch.tensor(predicted[half]), torch.tensor(true[half]))
    counts = confusion.compute()

    pair = true[true != NO_CLASS], predicted[true != NO_CLASS]
    macro = {"labels": [0, 1, 3, 4], "average": "macro", "zero_division": 0}
    assert segmentation_scores(counts) == pytest.approx(
        {
            "pa": sk.accuracy_score(*pair),
            "mca": sk.balanced_accuracy_score(*pair),
            "miou": sk.jaccard_score(*pair, **macro),
            "fwiou": sk.jaccard_score(*pair, **macro | {"average": "weighted"}),
        }
    )
    assert classification_scores(counts) == pytest.approx(
        {
            "accuracy": sk.accuracy_score(*pair),
            "precision": sk.precision_score(*pair, **macro),
            "recall": sk.recall_score(*pair, **macro),
            "f1": sk.f1_score(*pair, **macro),
            "kappa": sk.cohen_kappa_score(*pair),
        }
    )
    rows = class_details(counts, "abcdef")["per_class"]
    assert [row["class"] for row in rows] == list("abde")
    recalls = sk.recall_score(*pair, **macro | {"average": None})
    assert [row["recall"] for row in rows] == pytest.approx(recalls)


def test_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    logits = 2 * torch.randn(20_000, 4)
    true = torch.distributions.Categorical(logits=logits).sample()
    assert fit_temperature(3 * logits, true) == pytest.approx(3, rel=0.05)


def test_reliability_of_a_case_to_check_by_eye():
    reliability = Reliability()
    confidence = torch.tensor([0.9] * 5 + [0.5] * 5)
    reliability.update(confidence, torch.tensor([1, 1, 1, 1, 1, 1, 0, 0, 0, 0]).bool())
    expected = {"ece": (0.1 + 0.3) / 2, "accuracy_top50": 1, "accuracy_top80": (5 + 3 / 5) / 8}
    assert reliability.compute() == pytest.approx(expected)


def test_a_labelled_sample_with_no_answer_is_wrong():
    metrics = ClassMetrics("ab", segmentation_scores)
    predicted, true = torch.tensor([[0, 1, NO_CLASS, NO_CLASS], [0, 1, 1, NO_CLASS]])
    metrics.update(predicted, torch.tensor([1.0, 1, 0, 0]), true)
    scores = metrics.compute()
    assert (scores["pa"], scores["unanswered"]) == pytest.approx((2 / 3, 1 / 3))
