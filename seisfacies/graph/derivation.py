"""What labelled traces say about their classes: which touch, and which lie above which."""

from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise

import numpy as np

from seisfacies.graph.knowledge import YOUNGER, Entity, KnowledgeGraph, Relation

# Real labels have a few inverted traces.
MIN_OBEDIENCE = 0.95
# A channel on 4% of the traces would pass the above, and decoding would then erase it.
MIN_OBEDIENCE_OF_A_CLASS = 0.75


class Successions:
    """How often each sequence of class indices occurs down a labelled trace.

    Args:
        sections: (sample, trace) class indices, negative where unlabelled.
    """

    def __init__(self, sections: Iterable[np.ndarray]) -> None:
        self.counts: Counter[tuple[int, ...]] = Counter()
        self.touching: set[tuple[int, int]] = set()
        for section in sections:
            self._add(section.T)

    def obey(self, tiers: Sequence[Sequence[int]]) -> bool:
        """Whether nearly all traces have no older tier above a younger one."""
        age = {index: age for age, tier in enumerate(tiers) for index in tier}

        def share(counts: dict[tuple[int, ...], int]) -> float:
            ages = {beds: [age[index] for index in beds if index in age] for beds in counts}
            obeying = sum(n for beds, n in counts.items() if ages[beds] == sorted(ages[beds]))
            return obeying / sum(counts.values())

        by_class = [
            {beds: n for beds, n in self.counts.items() if index in beds}
            for index in set().union(*self.counts)
        ]
        is_fair = min(map(share, by_class)) >= MIN_OBEDIENCE_OF_A_CLASS
        return is_fair and share(self.counts) >= MIN_OBEDIENCE

    def age_pairs(self) -> list[tuple[int, int]]:
        """(younger, older) pairs, or none unless nearly all traces obey them together."""
        above: Counter[tuple[int, int]] = Counter()
        for succession, count in self.counts.items():
            above.update(dict.fromkeys(combinations(dict.fromkeys(succession), 2), count))
        pairs = sorted(pair for pair, count in above.items() if count > above[pair[::-1]])
        classes = {index for succession in self.counts for index in succession}
        younger = {index: [a for a, b in pairs if b == index] for index in sorted(classes)}
        try:
            order = list(TopologicalSorter(younger).static_order())
        except CycleError:
            return []
        return pairs if self.obey([[index] for index in order]) else []

    def _add(self, traces: np.ndarray) -> None:
        starts = np.diff(traces, axis=1, prepend=-1) != 0
        beds = np.split(traces[starts], np.cumsum(starts.sum(axis=1))[:-1])
        for trace, count in Counter(tuple(bed.tolist()) for bed in beds).items():
            self.touching |= {(min(pair), max(pair)) for pair in pairwise(trace) if min(pair) >= 0}
            if succession := tuple(index for index in trace if index >= 0):
                self.counts[succession] += count


def derive_graph(classes: dict[int, str], successions: Successions) -> KnowledgeGraph:
    """The graph that the labels alone give: the classes, which touch, and their age order."""
    names = list(classes.values())
    entities = [Entity(name, "facies", value) for value, name in classes.items()]
    ages = [Relation(names[a], YOUNGER, names[b]) for a, b in successions.age_pairs()]
    contacts = [Relation(names[a], "touches", names[b]) for a, b in sorted(successions.touching)]
    return KnowledgeGraph(entities, ages + contacts)
