import numpy as np
import pytest

from lithogiat.data.identity import Identity
from lithogiat.inference.next_labels import doubtful_metres, intervals_to_describe
from lithogiat.io.writing import Flag, Prediction

CORE = [1] * 18 + [None] * 90


def spans(well, seen=()):
    confidence = np.repeat([0.1, 0.1, 1, 0.6, 1, 0.3], 18)
    flag = np.repeat([0, Flag.BAD_CURVE, 0, 0, 0, 0], 18)
    prediction = Prediction(well, None, None, confidence, flag, np.full(108, ""))
    found = intervals_to_describe([prediction], [doubtful_metres(prediction, seen)])
    return [(each.top, each.base) for each in found]


def test_the_most_doubtful_well_logged_rock_with_no_label_comes_first(make_well):
    assert spans(make_well(depth=range(108), labels=CORE)) == [(90, 107), (54, 71)]


@pytest.mark.parametrize(("name", "first"), [("A", (90, 107)), ("B", (0, 17))])
def test_core_that_was_trained_on_is_not_asked_for_again(make_well, name, first):
    seen = [Identity.of(make_well("A", range(108), CORE))]
    assert spans(make_well(name, range(108), [None] * 108), seen)[0] == first


def test_a_run_that_kept_no_cores_asks_for_nothing_in_its_own_wells(make_well):
    assert spans(make_well("A", range(108), [None] * 108), [Identity("A", "")]) == []
