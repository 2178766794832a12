"""A graph as the GAT takes it."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seisfacies.graph.knowledge import KnowledgeGraph

WORD_FEATURES = 64


class GraphTensors(NamedTuple):
    """A graph: features of `nodes` and `edges`, and the node of each class in `facies`."""

    nodes: Tensor
    edge_index: Tensor
    edges: Tensor
    facies: Tensor

    def shuffled(self) -> "GraphTensors":
        """The same nodes and edges, joined at random but always alike: a control for ablation."""
        generator = torch.Generator().manual_seed(0)
        edge_index = torch.randint(len(self.nodes), self.edge_index.shape, generator=generator)
        return self._replace(edge_index=edge_index)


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
