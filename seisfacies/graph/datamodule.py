"""The knowledge-graph DataModule, and a graph's tensors."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import lightning as L
import numpy as np
import torch

from common.errors import InputError
from seisfacies.graph.derivation import Successions, derive_graph
from seisfacies.graph.knowledge import KnowledgeGraph, read_graph
from seisfacies.networks.knowledge import WORD_FEATURES, GraphTensors

log = logging.getLogger(__name__)


class GraphDataModule(L.LightningDataModule):
    """The graph of a training set: read from `source`, or else derived from the labels.

    The graph is the same for every batch, so the network holds it and no loader repeats it.

    Attributes:
        graph: The graph.
        classes: The label values, with the graph's names for them.
        tiers: The age order to decode under, as `KnowledgeGraph.age_tiers` gives it.
    """

    def __init__(
        self, source: Path | str | None, classes: dict[int, str], successions: Successions
    ) -> None:
        super().__init__()
        self.graph = read_graph(source) if source else derive_graph(classes, successions)
        if missing := [str(value) for value in classes if value not in self.graph.facies]:
            raise InputError(
                f"{source}: no entity has `label: {missing[0]}`. The labels hold "
                f"{', '.join(map(str, classes))}; give each a facies."
            )
        self.classes = {value: self.graph.facies[value] for value in classes}
        self.tiers = self.graph.age_tiers(list(classes))
        if not successions.obey(self.tiers):
            log.warning("The labels often break the age order of %s, so it is not imposed.", source)
            self.tiers = [list(range(len(classes)))]


def graph_tensors(graph: KnowledgeGraph, classes: Sequence[int]) -> GraphTensors:
    """Describe nodes and edges by their words, which mean the same in every graph.

    Each relation runs both ways, with a different word for its reverse.
    """
    nodes = [
        _describe([f"type:{e.type}", e.name.casefold(), *e.attributes]) for e in graph.entities
    ]
    ends = [(graph.node(subject), graph.node(target)) for subject, _, target in graph.relations]
    kinds = [relation.type for relation in graph.relations]
    edges = [_describe([word]) for word in [f"reverse:{kind}" for kind in kinds] + kinds]
    forward = torch.tensor(ends, dtype=torch.long).view(-1, 2).T
    return GraphTensors(
        nodes=torch.from_numpy(np.array(nodes)),
        edge_index=torch.cat([forward, forward.flip(0)], dim=1),
        edges=torch.from_numpy(np.array(edges, dtype=np.float32).reshape(-1, WORD_FEATURES)),
        facies=torch.tensor([graph.node(graph.facies[value]) for value in classes]),
    )


def _describe(words: Iterable[str]) -> np.ndarray:
    """A sum of fixed, nearly orthogonal vectors: an open vocabulary, with no table to ship."""
    bits = [np.frombuffer(hashlib.sha512(word.encode()).digest(), np.uint8) for word in words]
    signs = np.array(bits)[:, :WORD_FEATURES] % 2 * np.float32(2) - 1
    return signs.sum(axis=0) / np.float32(len(signs) ** 0.5)
