import numpy as np
import pytest
import torch
from sklearn import metrics as sk

from common.metrics import (
    NO_CLASS,
    Confusion,
    class_details,
    classification_scores,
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
