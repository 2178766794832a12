import numpy as np
import pytest

from common.errors import InputError
from seisfacies.data.history import Parent, find_news, label_hashes, require_earlier_paint
from seisfacies.data.lines import labelled_traces, lines_of
from seisfacies.data.splits import split_lines
from seisfacies.io.labels.opening import NO_GRAPH
from seisfacies.io.options import ReadOptions
from tests.seisfacies.io.conftest import open_labelled

SEISMIC = np.random.default_rng(0).normal(size=(80, 100, 8))
ALL = slice(None)


def lines(*edits):
    """Two labelled inlines, with the boundary moved or added at each (inline, crosslines)."""
    labels = np.full(SEISMIC.shape, 255)
    labels[[10, 60]] = np.arange(8) >= 3
    for cells in edits:
        labels[cells] = np.arange(8) >= 5
    return lines_of(open_labelled(SEISMIC, labels, ReadOptions()))


@pytest.fixture(scope="module")
def parent():
    old = lines()
    return Parent(old[0].labels.legend, NO_GRAPH, set(), label_hashes(old))


@pytest.mark.parametrize(
    ("edits", "traces", "is_correction"),
    [
        ([], 0, False),
        ([(10, slice(40, 50))], 10, True),
        ([(35, slice(40, 50))], 10, True),
        ([(35, ALL)], 100, False),
        ([(10, ALL), (60, ALL)], 200, False),
    ],
    ids=["nothing", "moved picks", "a few more picks", "a new line", "all picked again"],
)
def test_a_run_knows_new_labels_trace_by_trace(parent, edits, traces, is_correction):
    news = find_news(lines(*edits), parent)
    assert (sum(i.traces.sum() for i in news.lines), news.is_correction) == (traces, is_correction)


def test_a_correction_that_is_taken_back_is_new_again(parent):
    hashes = label_hashes(lines((10, slice(40, 50))), parent.label_hashes)
    assert find_news(lines(), parent._replace(label_hashes=hashes)).is_correction


def test_only_new_labels_are_held_out(parent):
    every = lines((35, ALL))
    split = split_lines(every, find_news(every, parent).lines, True, 0)
    assert [item.name for item in split.validation] == ["inline 35"]
    assert not (labelled_traces(split.training) & labelled_traces(split.validation)).any()


def test_new_paint_alone_is_refused_as_the_old_would_be_forgotten(parent):
    every, painted = lines((35, ALL)), parent._replace(has_paint=True)
    require_earlier_paint(every, painted)
    with pytest.raises(InputError, match="the old ones too"):
        require_earlier_paint(find_news(every, parent).lines, painted)
