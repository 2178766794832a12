import numpy as np
import pytest

from seisfacies.data.patches import hold_out

PRESENT = np.ones((200, 300), bool)


def lines(inlines=(), crosslines=(), step=1):
    labelled = np.zeros_like(PRESENT)
    labelled[list(inlines), ::step] = labelled[::step, list(crosslines)] = True
    return labelled


@pytest.mark.parametrize(
    "kinds",
    [
        [lines([20, 120], [100, 220])],
        [lines([20], [220]), lines([120], [100], step=15), lines([20, 120])],
        [lines(range(0, 200, 40), range(0, 300, 40))],
        [lines([30, 100, 170], step=110)],
    ],
    ids=["four lines", "own lines", "a grid", "lone traces"],
)
def test_held_out_labels_are_as_far_from_the_rest_as_the_survey_is(kinds):
    patches = hold_out(kinds, PRESENT, PRESENT)
    assert 0.8 < patches.distance / patches.survey_distance < (1.5 if kinds[0].sum() > 9 else 2)
    assert all(0 < patches.traces[kind].mean() <= 0.3 for kind in kinds)


def test_only_eligible_traces_are_held_out():
    new = lines([120])
    held = hold_out([lines([20, 120], [100])], PRESENT, new).traces
    assert held.any()
    assert not (held & ~new).any()
