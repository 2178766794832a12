import numpy as np
import pytest

from seisfacies.io.horizons.ties import SurveyPicks

CUBE = np.random.default_rng(0).normal(size=(10, 12, 40)).astype(np.float32)


@pytest.fixture
def picks(survey_of):
    positions = np.full((1, 10, 12), np.nan, np.float32)
    positions[0, 4], positions[0, 7, 3] = 20.25, np.inf
    return SurveyPicks.on(survey_of(CUBE), positions)


def test_picks_keep_their_place_in_a_part_of_the_survey(picks, survey_of):
    part = survey_of(CUBE, inlines=(3, 8), crosslines=(2, 9), samples=(10, 30))
    assert picks.belong_to(part)
    (positions,) = picks.positions(part.geometry)
    assert positions[1].tolist() == [10.25] * 8
    assert np.argwhere(np.isinf(positions)).tolist() == [[4, 1]]


def test_picks_belong_to_a_louder_or_muted_copy(picks, survey_of):
    copy = 1000 * CUBE
    copy[:, :5, :30] = 0
    assert picks.belong_to(survey_of(copy))


def test_picks_do_not_belong_to_another_survey_with_the_same_grid(picks, survey_of):
    assert not picks.belong_to(survey_of(CUBE[::-1].copy()))
    assert not picks.belong_to(survey_of(CUBE[:3]))
