import numpy as np

from seisfacies.data.carrying import carried

SAMPLES, TRACES = np.arange(120)[:, None], np.arange(100)
FOLD = 50 + 20 * np.sin(TRACES / 25)
SECTION = np.sin((SAMPLES - FOLD) / 1.6)


def carry(tops, classes=2):
    """The sets that wells give, from the position of one top on each of their traces."""
    allowed = np.ones((classes, *SECTION.shape), bool)
    for trace, top in tops.items():
        allowed[:2, :, trace] = [SAMPLES[:, 0] < top, SAMPLES[:, 0] >= top]
    return carried(SECTION, allowed, [[0], [1]])


def test_a_top_follows_its_reflector_in_a_band_that_widens():
    above, below = carry({10: FOLD[10]})
    assert above[SAMPLES < FOLD - 1].all()
    assert below[SAMPLES > FOLD + 1].all()
    widths = (above & below).sum(axis=0)
    assert widths[10] == 0 < widths[30] < widths[99] < 20


def test_between_wells_that_disagree_either_may_be_right():
    is_open = carry({10: FOLD[10], 90: FOLD[90] + 30}).all(axis=0)
    assert is_open[round(FOLD[50]) + 5 : round(FOLD[50]) + 25, 50].all()


def test_a_top_below_the_record_may_stay_there():
    above, _ = carry({39: 200})
    assert above.all()


def test_a_body_may_lie_anywhere():
    assert carry({10: FOLD[10]}, classes=3)[2].all()
