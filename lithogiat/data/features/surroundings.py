"""Whether a depth lies in the part of the succession that was labelled.

One depth of an overburden may read like the cored reservoir, and lie as deep as another well's
core. But the rock above and below it is that of the training wells' unlabelled parts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from lithogiat.data.features.novelty import evenly

BLOCK = 16  # Samples.
REACH = 25  # Blocks above, and below: about a formation.
REFERENCES = 256
MOSTLY_LABELLED = 0.5
# A depth is outside where the labelled surroundings are this many times further than the others.
RATIO = 1.5
NEAR = 0.05  # Spreads. Smaller distances are all alike.


@dataclass
class Surroundings:
    """What lies around the training wells' depths.

    Attributes:
        labelled: (reference, part, curve), as `_described`, around labelled depths.
        unlabelled: The same, around depths with no label near them.
    """

    labelled: np.ndarray
    unlabelled: np.ndarray

    @classmethod
    def fit(cls, wells: list[np.ndarray], has_label: list[np.ndarray]) -> Self | None:
        """Learn from each well's (sample, curve) values, and which of its samples have a label.

        Where most of the logs are labelled, the rest is gaps, and no other part of the succession.
        """
        blocks = np.concatenate([_described(values) for values in wells])
        is_labelled = np.concatenate(
            [_blocks(each[:, None]).max(1)[:, 0] > 0 for each in has_label]
        )
        present = ~np.isnan(blocks)
        means = np.nansum(blocks, axis=0) / present.sum(axis=0).clip(1)
        filled, has_logs = np.where(present, blocks, means), present.any(axis=(1, 2))
        groups = [np.flatnonzero(rows & has_logs) for rows in (is_labelled, ~is_labelled)]
        if not 0 < len(groups[0]) < MOSTLY_LABELLED * has_logs.sum():
            return None
        return cls(*(filled[evenly(rows, REFERENCES)] for rows in groups))

    def joined(self, other: Self) -> "Surroundings":
        return Surroundings(*(np.concatenate([a, vars(other)[n]]) for n, a in vars(self).items()))

    def is_outside(self, values: np.ndarray) -> np.ndarray:
        """Whether each sample's surroundings are much more like unlabelled ones than labelled."""
        blocks = _described(values)
        to_labelled, to_unlabelled = (_distance(blocks, each) for each in vars(self).values())
        return (to_labelled > RATIO * np.hypot(to_unlabelled, NEAR)).repeat(BLOCK)[: len(values)]


def _blocks(values: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((0, -len(values) % BLOCK), (0, 0)), "edge")
    return padded.reshape(-1, BLOCK, values.shape[1])


def _described(values: np.ndarray) -> np.ndarray:
    """(block, 3, curve): the mean above, the mean below and the roughness; NaN if not logged."""
    blocks = _blocks(2 * np.arcsinh(values.astype(np.float32) / 2))
    mean, variance = blocks.mean(axis=1), blocks.var(axis=1)
    is_logged = ~np.isnan(mean)

    def average(series: np.ndarray, origin: int) -> np.ndarray:
        both = np.stack([np.nan_to_num(series), is_logged])
        total, weight = uniform_filter1d(both, REACH, axis=1, origin=origin)
        return np.where(is_logged, total / weight.clip(1e-6), np.nan)

    roughness = 0.7 * np.log(np.sqrt(average(variance, 0).clip(0)) + 0.02)
    return np.stack([average(mean, REACH // 2), average(mean, -(REACH // 2)), roughness], axis=1)


def _distance(blocks: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The root mean square difference from the nearest reference, over what each block has."""
    points, others = (each.reshape(len(each), -1) for each in (blocks, references))
    present, points = ~np.isnan(points), np.nan_to_num(points)
    nearest = (present @ (others**2).T - 2 * points @ others.T).min(axis=1)
    return np.sqrt((nearest + (points**2).sum(axis=1)).clip(0) / present.sum(axis=1).clip(1))
