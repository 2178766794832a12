from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from common.errors import InputError
from seisfacies.graph.datamodule import GraphDataModule
from seisfacies.graph.knowledge import KnowledgeGraph, read_graph
from seisfacies.graph.tensors import graph_tensors


def write(tmp_path, *entities):
    (tmp_path / "graph.yaml").write_text("entities:\n  " + "\n  ".join(entities), "utf-8")
    return tmp_path / "graph.yaml"


def test_f3_has_the_papers_size_and_a_full_age_order():
    graph = read_graph(Path("f3"))
    assert (len(graph.entities), len({relation.type for relation in graph.relations})) == (47, 12)
    assert graph.age_tiers([5, 0, 3]) == [[1], [2], [0]]
    assert KnowledgeGraph.from_plain(graph.to_plain(), "copy") == graph


def test_parihaka_has_no_order_and_shares_f3s_vocabulary():
    graphs = [read_graph(Path(name)) for name in ("parihaka", "f3")]
    assert graphs[0].age_tiers(range(1, 7)) == [[0, 1, 2, 3, 4, 5]]
    chaotic = [graph_tensors(g, [1]).nodes[g.node("chaotic")].tolist() for g in graphs]
    assert chaotic[0] == chaotic[1]


def test_a_graph_may_be_typed_loosely(tmp_path):
    path = write(
        tmp_path,
        "Old Sand: {Type: Facies, label: '1', relations: {\uff2flder than: [mud, SALT]}}",
        "Mud: {type: facies, label: 2}",
        "Salt: {type: facies, label: 3}",
    )
    assert read_graph(path).age_tiers([1, 2, 3]) == [[1, 2], [0]]


@pytest.mark.parametrize(
    ("entity", "cause"),
    [
        ("b: {type: facies, relations: {made_of: snd}}", "'snd', which is no entity.*'sand'"),
        ("b: {type: facies, label: 1}", "both have label 1"),
        ("b: {type: facies, label: one}", "whole number"),
        ("b: {type: facies, label: 2, top: x, base: y}", "only a `type: body`"),
        ("b: {type: body, top: x}", "needs a `label`"),
        ("b: {label: 2}", "needs a `type`"),
        ("b: {type: facies, lable: 2}", "unknown key 'lable'"),
        ("b: {type: facies, relations: {yonger_than: sand}}", "as younger_than"),
        ("b: {type: facies, relations: {is older: sand}}", "or older_than"),
        ("b: {type: facies, relations: {younger_than: }}", "names no entity"),
        ("b: {type: x, relations: {younger_than: sand, older_than: sand}}", "circle"),
        ("Sand: {type: facies}", "differ only in case"),
        pytest.param("\n  ".join(f"e{n}: x" for n in range(1000)), "over 1,000", id="many"),
    ],
)
def test_a_mistake_in_a_graph_is_named(tmp_path, entity, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(write(tmp_path, "sand: {type: facies, label: 1}", entity))


WORDS = ["type", "label", "attributes", "relations", "younger_than", "a", "砂", "1", "1.5", ""]
VALUES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=6,
)


@given(st.sampled_from(WORDS[:4]), VALUES)
def test_any_value_is_kept_or_refused(tmp_path_factory, key, value):
    path = tmp_path_factory.mktemp("graph") / "graph.yaml"
    entities = {"a": {"type": "facies", key: value}, "砂": {"type": "facies", "label": 1}}
    path.write_text(yaml.dump({"entities": entities}, allow_unicode=True), encoding="utf-8")
    try:
        graph = read_graph(path)
    except InputError:
        return
    assert KnowledgeGraph.from_plain(graph.to_plain(), "copy") == graph


def test_words_that_yaml_would_take_for_numbers_stay_names(tmp_path):
    path = write(tmp_path, "NO: {type: facies, label: 010}", "1.10: {type: facies, label: 20}")
    assert read_graph(path).facies == {10: "NO", 20: "1.10"}


def test_a_graph_alone_is_one_batch_for_torch_geometric():
    [batch] = loader = GraphDataModule("f3").train_dataloader()
    assert (len(loader), batch.num_nodes, len(batch.facies)) == (1, 47, 6)
