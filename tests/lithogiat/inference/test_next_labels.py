import numpy as np

from lithogiat.inference.next_labels import intervals_to_describe
from lithogiat.io.writing import Flag, Prediction


def test_the_most_doubtful_well_logged_rock_with_no_label_comes_first(make_well):
    well = make_well(depth=range(108), labels=[1] * 18 + [None] * 90)
    confidence = np.repeat([0.1, 0.1, 1, 0.6, 1, 0.3], 18)
    flag = np.repeat([0, Flag.BAD_CURVE, 0, 0, 0, 0], 18)
    prediction = Prediction(well, None, None, confidence, flag, np.full(108, ""))
    found = intervals_to_describe([prediction])
    assert [(each.top, each.base) for each in found] == [(90, 107), (54, 71)]
