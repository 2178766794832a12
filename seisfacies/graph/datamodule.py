"""The knowledge-graph DataModule."""

from pathlib import Path

import lightning as L
from torch.utils.data import DataLoader

from common.errors import InputError
from seisfacies.graph.knowledge import KnowledgeGraph, read_graph
from seisfacies.graph.legend import Legend
from seisfacies.graph.tensors import graph_tensors


class GraphDataModule(L.LightningDataModule):
    """A knowledge graph: read from `source`, and completed by a `SeismicDataModule`.

    The graph is the same for every batch, so a `FaciesModule` keeps its own copy. The loader is
    for a graph network of your own: its one batch is a torch-geometric `Data`, whose `facies`
    holds the node of each class.

    Args:
        source: A YAML file, or f3 or parihaka.

    Attributes:
        knowledge: The graph.
        legend: The classes, with the graph's names for them, and their age order.
    """

    def __init__(self, source: Path | str | None = None) -> None:
        super().__init__()
        self.source = source
        self.knowledge = KnowledgeGraph([], [])
        self.legend = Legend({}, [])

    @property
    def classes(self) -> dict[int, str]:
        return self.legend.classes

    def setup(self, stage: str | None = None) -> None:
        """With no labels, every facies of the graph is a class."""
        if self.classes:
            return
        if not self.source:
            raise InputError("Name a graph, or take `data.graph` after `data.setup()`.")
        self.knowledge = read_graph(self.source)
        classes = dict(sorted(self.knowledge.facies.items()))
        self.legend = Legend(classes, self.knowledge.age_tiers([*classes]))

    def train_dataloader(self) -> DataLoader:
        from torch_geometric import data, loader  # It takes seconds to import.

        self.setup()
        nodes, edge_index, edges, facies = graph_tensors(self.knowledge, [*self.classes])
        return loader.DataLoader([data.Data(nodes, edge_index, edges, facies=facies)])
