"""How unlike the labelled rock a depth is.

A network gives every depth some class, often with confidence: trained on a reservoir's core, it
calls salt a sandstone. So each depth is also measured against samples of the labelled rock.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# These read the hole and the mud as much as the rock, and differ between wells for that reason.
BOREHOLE_CURVES = ("CALI", "SP")
REFERENCES = 1024
MAX_PROBES = 20_000
BLOCKS = 4
FAMILIAR_SHARE = 0.99
# A few wells may understate, or overstate, how much wells differ.
RADIUS_LIMITS = (1.5, 3.0)
RIDGE = 0.1  # Keeps curves that nearly agree, such as two resistivities, from deciding alone.
FAR = 2  # Radii.
RANGE_MARGIN = 1  # Spreads.
OUT_OF_RANGE_SHARE = 0.9
CHUNK = 2048
LEAST_ROOM = 0.25  # Radii.


@dataclass
class Novelty:
    """Samples of the labelled rock. All values are standardised, as in `ResampledWell`.

    Attributes:
        references: (reference, curve), with no missing values.
        measured: Whether each curve counts in the distance.
        radius: The distance to the nearest reference within which the labelled rock of a
            usual other well nearly always lies.
        limits: (2, curve): the range of the labelled values, without their extremes.
        classes: Each reference's class index. A run of format 1 has none.
    """

    references: np.ndarray
    measured: np.ndarray
    radius: np.ndarray
    limits: np.ndarray
    classes: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, true: np.ndarray, well: np.ndarray, curves: list[str]) -> Self:
        """Learn from labelled (sample, curve) values, with each sample's class and well index."""
        has_values = ~np.isnan(values).all(axis=0)
        is_rock = has_values & ~np.isin(curves, BOREHOLE_CURVES)
        limits = np.array([[-np.inf], [np.inf]]).repeat(len(curves), axis=1)
        limits[:, has_values] = np.nanquantile(values[:, has_values], [0.001, 0.999], axis=0)
        rows, references = _references(values, true)
        measured = is_rock if is_rock.any() else has_values
        novelty = cls(references, measured, np.array(1.0), limits, true[rows])

        group = well if len(np.unique(well)) > 2 else np.arange(len(well)) * BLOCKS // len(well)
        probes = evenly(np.arange(len(true)), MAX_PROBES)
        radii = []
        for each in np.unique(group):
            others = group[rows] != each
            # A class that only this well has is rightly far from the others' rock.
            own = probes[(group[probes] == each) & np.isin(true[probes], true[rows][others])]
            if len(own):
                distances = novelty._distance(values[own], references[others])
                radii.append(np.quantile(distances, FAMILIAR_SHARE))
        # The median, so that one odd well does not make everything familiar.
        novelty.radius = np.array(np.clip(np.median(radii or [0]), *RADIUS_LIMITS))
        return novelty

    def joined(self, other: Self, places: list[int]) -> "Novelty":
        """This rock and the `other`'s, in whose classes `places` finds these."""
        limits = np.stack([self.limits, other.limits])
        is_known = np.isfinite(limits) | ~np.isfinite(limits).any(axis=0)
        low, high = np.where(is_known, limits, np.nan).swapaxes(0, 1)
        classes = np.concatenate([np.array(places)[self.classes.astype(int)], other.classes])
        return Novelty(
            np.vstack([self.references, other.references]),
            self.measured,
            np.array(max(self.radius, other.radius)),
            np.array([np.nanmin(low, axis=0), np.nanmax(high, axis=0)]),
            classes if self.is_by_class else self.classes,
        )

    @property
    def is_by_class(self) -> bool:
        return len(self.classes) > 0

    def of_rock(self, values: np.ndarray) -> np.ndarray:
        """`values`, with the curves that do not count as missing."""
        return np.where(self.measured, values, np.nan)

    def radii(self, values: np.ndarray) -> np.ndarray:
        """Each sample's distance from the labelled rock over the curves that it has, in radii."""
        return self._distance(values, self.references) / self.radius

    def radii_from_answer(self, values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """The distance from the labelled rock of each sample's likeliest class.

        A very hot shale is far from all labels, and is still shale. So the radius grows with the
        answer's probability.
        """
        if not self.is_by_class:
            return self.radii(values)
        room = self.radius * (LEAST_ROOM + probabilities.max(axis=1))
        return self._distance_from(values, probabilities.argmax(axis=1)) / room

    def oddest_curve(self, values: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """For each sample, the index of the curve without which it is nearest to its answer."""
        is_counted = ~np.isnan(values) & self.measured
        distances = np.full(values.shape, np.inf)
        for curve in np.flatnonzero(is_counted.any(axis=0)):
            others = np.where(np.arange(values.shape[1]) == curve, np.nan, values)
            rows = is_counted[:, curve]
            distances[rows, curve] = self._distance_from(others[rows], answers[rows])
        return distances.argmin(axis=1)

    def is_far(self, values: np.ndarray, oddest: np.ndarray) -> np.ndarray:
        """Whether each sample is far from every class, even without its `oddest` curve.

        One wild curve is more often a tool's fault, or oil, than another rock.
        """
        is_oddest = (np.arange(values.shape[1]) == oddest[:, None]) & self.is_by_class
        return self.radii(np.where(is_oddest, np.nan, values)) > FAR

    def out_of_range(self, values: np.ndarray) -> np.ndarray:
        """Whether each of a well's curves lies far from the labelled range nearly throughout."""
        low, high = self.limits
        outside = (values < low - RANGE_MARGIN) | (values > high + RANGE_MARGIN)
        return outside.sum(axis=0) > OUT_OF_RANGE_SHARE * (~np.isnan(values)).sum(axis=0)

    def _distance_from(self, values: np.ndarray, answers: np.ndarray) -> np.ndarray:
        distances = np.zeros(len(values))
        for answer in np.unique(answers):
            own = (
                self.references[self.classes == answer]
                if answer in self.classes
                else self.references
            )
            distances[answers == answer] = self._distance(values[answers == answer], own)
        return distances

    def _distance(self, values: np.ndarray, references: np.ndarray) -> np.ndarray:
        """The Mahalanobis distance to the nearest reference.

        Salt's density and its neutron porosity are each ordinary; only together are they not.
        """
        present = ~np.isnan(values) & self.measured
        covariance = np.cov(self.references.T) + RIDGE * np.eye(len(self.measured))
        squares = np.zeros(len(values))
        for rows in _equal_rows(present):
            curves = np.flatnonzero(present[rows[0]])
            whiten = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(curves, curves)])).T
            points, others = values[np.ix_(rows, curves)] @ whiten, references[:, curves] @ whiten
            squares[rows] = _nearest_squares(points, others)
        return np.sqrt(squares.clip(0))


def _equal_rows(flags: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each distinct row."""
    order = np.lexsort(np.packbits(flags, axis=1).T)
    changes = np.flatnonzero(np.diff(flags[order], axis=0).any(axis=1))
    return np.split(order, changes + 1) if len(order) else []


def _nearest_squares(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each point's squared distance to the nearest of `others`, in bounded memory."""
    left = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    right = np.vstack([-2 * others.T, (others**2).sum(axis=1)], dtype=np.float32)
    chunks = np.split(left, range(CHUNK, len(left), CHUNK))
    return (points**2).sum(axis=1) + np.concatenate([(c @ right).min(axis=1) for c in chunks])


def _references(values: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Choose rows, favouring rare classes, and fill their missing values with the class's mean."""
    classes, counts = np.unique(true, return_counts=True)
    shares = np.sqrt(counts) / np.sqrt(counts).sum()
    rows, references = [], []
    for index, share in zip(classes, shares, strict=True):
        own = np.flatnonzero(true == index)
        mean = np.nansum(values[own], axis=0) / np.maximum((~np.isnan(values[own])).sum(axis=0), 1)
        rows.append(chosen := evenly(own, int(np.ceil(share * REFERENCES))))
        references.append(np.where(np.isnan(values[chosen]), mean, values[chosen]))
    return np.concatenate(rows), np.concatenate(references)


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
