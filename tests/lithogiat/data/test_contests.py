import numpy as np
import pytest

from lithogiat.data.contests import FORCE_LABEL, contest_of
from lithogiat.settings import DataSettings

FORCE = contest_of(DataSettings(label=FORCE_LABEL))


def test_the_penalty_score_charges_the_most_for_no_answer():
    counts = np.array([[2, 1, 0], [0, 0, 1]])
    assert FORCE.scores(counts, [30000, 65000]) == {"penalty_score": -(3.5 + 4) / 4}


def test_the_penalties_are_the_contests(samples):
    assert (-FORCE.points == np.load(samples / "force" / "penalty_matrix.npy")).all()


def test_adjacent_facies_are_accepted():
    counts = np.array([[1, 2, 4, 8], [0, 0, 16, 0], [32, 0, 0, 0]])
    scores = contest_of(DataSettings(dataset="kansas")).scores(counts, [1, 2, 3])
    assert scores == {"adjacent_facies_accuracy": pytest.approx(19 / 63)}
