import numpy as np
import pytest

from common.errors import InputError
from seisfacies.graph.knowledge import KnowledgeGraph, read_graph
from seisfacies.io.labels.opening import NO_GRAPH, derive
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations


def derived(*traces_and_counts, graph=NO_GRAPH):
    """The legend and the graph of a section with so many copies of each trace."""
    labels = np.array([trace for trace, count in traces_and_counts for _ in range(count)]).T
    seismic = np.random.default_rng(0).normal(size=labels.shape)
    return derive(open_interpretations(seismic, labels, ReadOptions()), graph)


@pytest.mark.parametrize(("inverted", "tiers"), [(5, [[2], [0], [1]]), (6, [[2], [0]])])
def test_a_class_is_in_order_where_95_percent_of_traces_obey(inverted, tiers):
    legend, graph = derived(([2, 0, 255, 0, 1], 100 - inverted), ([2, 0, 1, 0, 1], inverted))
    assert legend.tiers == tiers
    touching = [(r.subject[-1], r.object[-1]) for r in graph.relations if r.type == "touches"]
    assert touching == [("0", "1"), ("0", "2")]


@pytest.mark.parametrize("traces", [4, 100])
def test_a_class_inside_another_is_a_body_however_rare(traces):
    legend, graph = derived(([0, 0, 0, 2], 100 - traces), ([0, 1, 0, 2], traces))
    assert (legend.tiers, graph.bodies) == ([[0], [2]], [1])
    assert KnowledgeGraph.from_plain(graph.to_plain(), "copy") == graph


def test_classes_that_all_repeat_get_no_order():
    assert derived(([0, 1, 2, 0, 1, 2], 10))[0].tiers == [[0, 1, 2]]


def test_classes_that_never_meet_share_a_tier():
    assert derived(([0, 1], 10), ([0, 2], 10))[0].tiers == [[0], [1, 2]]


@pytest.mark.parametrize("kind", ["facies", "body"])
def test_a_facies_with_no_age_leaves_the_others_in_order(kind):
    entities = {
        "Sand": {"type": "facies", "label": 1, "relations": {"younger_than": "Clay"}},
        "Clay": {"type": "facies", "label": 2},
        "Salt": {"type": kind, "label": 3},
    }
    graph = KnowledgeGraph.from_plain({"entities": entities}, "graph")
    legend, whole = derived(([1, 2, 3], 2), graph=graph)
    assert (legend.tiers, [*legend.classes.values()], whole) == ([[0], [1]], [*entities], graph)


def test_an_age_that_the_labels_break_is_not_imposed(caplog):
    legend, _ = derived(([3, 4, 4, 5], 8), ([3, 5, 4, 5], 2), graph=read_graph("f3"))
    assert legend.tiers == [[0], [1]]
    assert "not imposed on Zechstein" in caplog.text


def test_a_graph_with_no_ages_imposes_none():
    assert derived(([1, 2, 3], 2), graph=read_graph("parihaka"))[0].tiers == [[0, 1, 2]]


def test_every_label_needs_a_facies():
    with pytest.raises(InputError, match="label: 10"):
        derived(([0, 10], 2), graph=read_graph("f3"))
