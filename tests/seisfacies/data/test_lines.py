import numpy as np
import pytest

from seisfacies.data.lines import lines_of
from seisfacies.data.splits import blind_split
from seisfacies.io.options import ReadOptions
from tests.seisfacies.io.conftest import open_labelled

SHAPE = (60, 50, 8)


def lines(inlines, crosslines):
    labels = np.full(SHAPE, 255, np.uint8)
    labels[inlines] = labels[:, crosslines] = 7
    labels[..., :2][labels[..., :2] == 7] = 6
    seismic = np.random.default_rng(0).normal(size=SHAPE)
    seismic[5, 3] = 0
    return lines_of(open_labelled(seismic, labels, ReadOptions()))


def traces(chosen):
    found = np.zeros(SHAPE[:2], bool)
    for item in chosen:
        found[item.line.slices] |= item.traces.reshape(found[item.line.slices].shape)
    return np.argwhere(found)


@pytest.mark.parametrize(
    ("inlines", "crosslines"),
    [([5], []), ([5], [9]), ([55], [48]), ([5, 30, 50], [9, 40]), ([*range(60)], [])],
)
def test_no_training_trace_is_at_or_beside_a_validation_trace(inlines, crosslines):
    split = blind_split(lines(inlines, crosslines))
    training, validation = traces(split.training), traces(split.validation)
    assert np.abs(training[:, None] - validation).sum(axis=2).min() > 1
    assert len(training) > 2 * len(validation) > 0


def test_labels_on_a_dead_trace_are_ignored():
    _, classes = lines([5], [])[0].read([6, 7])
    assert np.flatnonzero((classes < 0).any(axis=0)).tolist() == [3]


def test_a_thin_volume_is_read_along_its_long_lines_only():
    seismic = np.random.default_rng(0).normal(size=(2, 90, 8))
    found = lines_of(open_labelled(seismic, np.ones(seismic.shape), ReadOptions()))
    assert [item.name for item in found] == ["inline 0", "inline 1"]


def test_a_run_knows_its_own_lines_but_not_those_that_cross_them():
    hashes = set().union(*(item.trace_hashes() for item in lines([5, 30], [])))
    assert [item.is_among(hashes) for item in lines([5, 6], [12])] == [True, False, False]
