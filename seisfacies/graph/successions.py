"""What painted traces say about their classes: which touch, which lie in order, which repeat."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from seisfacies.graph.legend import age_tiers, transitive

# Real labels have a few inverted traces.
MIN_OBEDIENCE = 0.95
# A channel on 4% of the traces would pass the above, and decoding would then erase it.
MIN_OBEDIENCE_OF_A_CLASS = 0.75


class Successions:
    """The beds down each painted trace.

    Args:
        sections: (sample, trace) class indices, negative where there is no label.
        classes: How many classes there are.

    Attributes:
        touching: The pairs of classes that lie directly on one another somewhere.
    """

    def __init__(self, sections: Iterable[np.ndarray], classes: int) -> None:
        counts: Counter[tuple[int, ...]] = Counter()
        self._samples = np.zeros(classes, int)
        for section in sections:
            starts = np.diff(section.T, axis=1, prepend=-1) != 0
            beds = np.split(section.T[starts], np.cumsum(starts.sum(axis=1))[:-1])
            counts.update(tuple(bed.tolist()) for bed in beds)
            self._samples += np.bincount(section[section >= 0], minlength=classes)
        contacts = {pair for beds in counts for pair in pairwise(beds) if min(pair) >= 0}
        self.touching = {(min(pair), max(pair)) for pair in contacts}

        # For each distinct succession: its traces, and each class's first and last bed in it.
        self._traces = np.array([*counts.values()], int)
        self._first, self._last = np.full((2, len(counts), classes), np.nan, np.float32)
        for row, succession in enumerate(counts):
            for place, index in enumerate(succession):
                if index >= 0:
                    self._first[row, index] = np.fmin(self._first[row, index], place)
                    self._last[row, index] = place
        self._holds = ~np.isnan(self._first)

    def younger(self) -> np.ndarray:
        """[a, b] is true where a begins above b on more traces than b begins above a."""
        above = [self._traces @ (first[:, None] < self._first) for first in self._first.T]
        return np.array(above) > np.array(above).T

    def tiers(self, younger: np.ndarray, candidates: Iterable[int]) -> list[list[int]]:
        """The age order of those `candidates` that keep to `younger`. The others are bodies.

        A body lies inside units, which are more widespread than it. So classes are taken from the
        most widespread down, and each is kept if the traces still obey an order with it.
        """
        spread = self._traces @ self._holds
        units: list[int] = []
        for index in sorted(candidates, key=lambda index: (-spread[index], -self._samples[index])):
            trial = sorted([*units, index])
            if self._obey(trial, transitive(younger[np.ix_(trial, trial)])):
                units = trial
        tiers = age_tiers(transitive(younger[np.ix_(units, units)]))
        return [[units[place] for place in tier] for tier in tiers]

    def _obey(self, units: list[int], younger: np.ndarray) -> bool:
        """Whether nearly all traces have no older unit above a younger one."""
        if younger.diagonal().any():
            return False
        first, last = self._first[:, units], self._last[:, units]
        breaks = np.zeros(len(first), bool)
        for unit, older in enumerate(younger):
            breaks |= (first[:, older] < last[:, [unit]]).any(axis=1)
        holds = self._holds[:, units]
        broken = self._traces * breaks
        is_fair = broken @ holds <= (1 - MIN_OBEDIENCE_OF_A_CLASS) * (self._traces @ holds)
        labelled = self._traces @ holds.any(axis=1)
        return bool(is_fair.all() and labelled - broken.sum() >= MIN_OBEDIENCE * labelled)
