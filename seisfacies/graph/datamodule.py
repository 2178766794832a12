"""The knowledge-graph DataModule."""

import logging
from pathlib import Path

import lightning as L
from torch.utils.data import DataLoader

from common.errors import InputError
from seisfacies.graph.derivation import Successions, derive_graph
from seisfacies.graph.knowledge import read_graph
from seisfacies.graph.tensors import graph_tensors

log = logging.getLogger(__name__)


class GraphDataModule(L.LightningDataModule):
    """A knowledge graph: read from `source`, or else derived from the labels that `fit` is given.

    The graph is the same for every batch, so a `FaciesModule` keeps its own copy. The loader is
    for a graph network of your own: its one batch is a torch-geometric `Data`, whose `facies`
    holds the node of each class.

    Args:
        source: A YAML file, or f3 or parihaka.

    Attributes:
        knowledge: The graph.
        classes: The label values, with the graph's names for them.
        tiers: The age order to decode under, as `KnowledgeGraph.age_tiers` gives it.
    """

    def __init__(self, source: Path | str | None = None) -> None:
        super().__init__()
        self.source = source
        self.classes: dict[int, str] = {}

    def setup(self, stage: str | None = None) -> None:
        """With no labels, every facies of the graph is a class."""
        if self.classes:
            return
        if not self.source:
            raise InputError("Name a graph, or take `data.graph` after `data.setup()`.")
        self.knowledge = read_graph(self.source)
        self.classes = dict(sorted(self.knowledge.facies.items()))
        self.tiers = self.knowledge.age_tiers([*self.classes])

    def fit(self, classes: dict[int, str], successions: Successions) -> None:
        """Keep the `classes` that the labels hold, and the order that their traces obey."""
        source = self.source
        self.knowledge = read_graph(source) if source else derive_graph(classes, successions)
        if missing := [str(value) for value in classes if value not in self.knowledge.facies]:
            raise InputError(
                f"{source}: no entity has `label: {missing[0]}`. The labels hold "
                f"{', '.join(map(str, classes))}; give each a facies."
            )
        self.classes = {value: self.knowledge.facies[value] for value in classes}
        self.tiers = self.knowledge.age_tiers(list(classes))
        if not successions.obey(self.tiers):
            log.warning("The labels often break the age order of %s, so it is not imposed.", source)
            self.tiers = [list(range(len(classes)))]

    def train_dataloader(self) -> DataLoader:
        from torch_geometric import data, loader  # It takes seconds to import.

        self.setup()
        nodes, edge_index, edges, facies = graph_tensors(self.knowledge, [*self.classes])
        return loader.DataLoader([data.Data(nodes, edge_index, edges, facies=facies)])
