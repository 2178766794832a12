"""Where a sample lies, and which rocks the other wells found there."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from common.classes import NO_CLASS
from common.wells.depths import runs_of
from common.wells.well import Well

# Fixed scales, in metres: over a small field or a thin reservoir, depth and place then count for
# little, and cannot serve to tell the training wells apart.
DEPTH_SCALE = 500
MAP_SCALE = 70_000
MAP_REACH = 150_000  # A well further than this from all others is in another basin or projection.
DEPTH_BIN = 10
DEPTH_BLUR = 3  # Bins.
ZONE_BINS = 20
ZONE_BLUR = 2  # Bins.
DEPTH_MARGIN = 100  # Metres.


class Place(NamedTuple):
    """Where a well's samples lie.

    Attributes:
        well: A hash of the well's name.
        position: Its X and Y; NaN if they are not known.
        depth: Each sample's vertical depth.
        zone: Each sample's zone index; `NO_CLASS` if it has none.
    """

    well: int
    position: np.ndarray
    depth: np.ndarray
    zone: np.ndarray

    @classmethod
    def of(cls, well: Well, depth: np.ndarray, zone: np.ndarray, scale: float) -> Self:
        """The place of some depths along a well. `scale` brings them to the model's unit.

        A well that states no vertical depth is taken to be vertical.
        """
        survey = well.survey.dropna(axis=1, how="all")
        name = next((name for name in ("TVDSS", "TVD") if name in survey), None)
        if name and well.reference != "TVDSS":
            rows = survey[name].notna().to_numpy()
            offsets = (survey[name].to_numpy() - well.depth)[rows]
            depth = depth + np.interp(depth, well.depth[rows], offsets)
        if "KB" in survey and "TVDSS" not in (name, well.reference):
            depth = depth - survey["KB"].iloc[0]
        position = survey[["X", "Y"]].median() if {"X", "Y"} <= {*survey} else [np.nan] * 2
        return cls(
            crc32(well.name.encode(errors="replace")), np.array(position), depth * scale, zone
        )

    @property
    def share_of_zone(self) -> np.ndarray:
        """From 0 at the top of each sample's zone to 1 at its base."""
        first, last = runs_of(self.zone)
        counts = last - first + 1
        return (np.arange(len(self.zone)) + 0.5 - first.repeat(counts)) / counts.repeat(counts)


@dataclass
class Geology:
    """The labelled wells, as offset wells for any other.

    Attributes:
        wells: Hashes of their names.
        is_placed: Whether each one's position is known.
        positions: X and Y of those.
        ranges: (well, 2) the least and the greatest labelled vertical depth.
        by_depth: (well, depth bin, class) shares of the bin, from the least labelled depth down.
        by_zone: (well, zone, bin of position in the zone, class) shares of the bin.
        origin: The X, Y and depth that the features count from; by default the wells' mean.
    """

    wells: np.ndarray
    is_placed: np.ndarray
    positions: np.ndarray
    ranges: np.ndarray
    by_depth: np.ndarray
    by_zone: np.ndarray
    origin: np.ndarray = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        if not len(self.origin):
            centre = self.positions.mean(axis=0) if len(self.positions) else [0, 0]
            self.origin = np.array([*centre, self.ranges.mean()])

    @classmethod
    def fit(cls, places: list[Place], labels: list[np.ndarray], zones: int, classes: int) -> Self:
        """Learn from each well's class indices, where `classes` stands for any other class."""
        depths = [place.depth[true != NO_CLASS] for place, true in zip(places, labels, strict=True)]
        ranges = np.array([[each.min(), each.max()] for each in depths])
        bins = int(np.ptp(ranges) / DEPTH_BIN) + 1
        by_depth = np.zeros((len(places), bins, classes + 1), np.float32)
        by_zone = np.zeros((len(places), zones, ZONE_BINS, classes + 1), np.float32)
        for well, (place, true) in enumerate(zip(places, labels, strict=True)):
            depth_bin = ((depths[well] - ranges.min()) / DEPTH_BIN).astype(int)
            np.add.at(by_depth[well], (depth_bin, true[true != NO_CLASS]), 1)
            rows = (true != NO_CLASS) & (place.zone != NO_CLASS)
            np.add.at(by_zone[well], (place.zone[rows], _zone_bin(place)[rows], true[rows]), 1)
        shares = [(c / c.sum(-1, keepdims=True).clip(1))[..., :-1] for c in (by_depth, by_zone)]
        positions = np.array([place.position for place in places])
        is_placed = ~np.isnan(positions).any(axis=1)
        wells = np.array([place.well for place in places])
        return cls(wells, is_placed, positions[is_placed], ranges, *shares)

    def joined(self, other: Self) -> "Geology":
        """These wells and the `other`'s. The origin stays, so that features keep their meaning."""
        both, ranges = (self, other), np.vstack([self.ranges, other.ranges])
        firsts = np.array([(each.ranges.min() - ranges.min()) // DEPTH_BIN for each in both], int)
        ends = firsts + [each.by_depth.shape[1] for each in both]
        by_depth = np.concatenate(
            [
                np.pad(each.by_depth, ((0, 0), (first, ends.max() - end), (0, 0)))
                for each, first, end in zip(both, firsts, ends, strict=True)
            ]
        )
        names = "wells", "is_placed", "positions", "by_zone"
        stacked = {name: np.concatenate([getattr(each, name) for each in both]) for name in names}
        centre = (self if len(self.positions) else other).origin[:2]
        origin = np.array([*centre, self.origin[2]])
        return Geology(**stacked, ranges=ranges, by_depth=by_depth, origin=origin)

    @staticmethod
    def feature_groups(classes: list[str], has_zones: bool) -> list[list[str]]:
        """The names of the features, in the groups that a well has or lacks together."""
        in_zone = ["position in zone", *(f"{name} at this position nearby" for name in classes)]
        return [
            in_zone if has_zones else [],
            ["vertical depth", "vertical depth present"],
            ["X", "Y"],
            [f"{name} at this depth nearby" for name in classes],
        ]

    def features(self, place: Place) -> np.ndarray:
        """(sample, feature). A well's own labels are never among its features."""
        distances = np.full(len(self.wells), np.nan)
        distances[self.is_placed] = np.hypot(*(self.positions - place.position).T)
        is_near = distances < MAP_REACH
        weights = self._weights(distances, is_near) * (self.wells != place.well)
        weights /= weights.max() or 1
        top, base = self.ranges.min(), self.ranges.max()
        depth = (place.depth.clip(top, base) - self.origin[2]) / DEPTH_SCALE
        on_map = np.zeros(2)
        if is_near.any():
            on_map = (place.position - self.origin[:2]) / MAP_SCALE
        columns = [
            self._in_zone(place, weights),
            depth,
            np.tile([0.3, *on_map.clip(-3, 3)], (len(depth), 1)),
            self._at_depth(place, weights * is_near),
        ]
        return np.column_stack(columns).astype(np.float32)

    def is_beyond(self, depth: np.ndarray) -> np.ndarray:
        """Whether each vertical depth is well above or below all that was labelled.

        The more the labelled intervals differ in depth, the less a new depth says of the rock.
        """
        margin = max(DEPTH_MARGIN, np.ptp(self.ranges.mean(axis=1)) / 2)
        return (depth < self.ranges.min() - margin) | (depth > self.ranges.max() + margin)

    def _weights(self, distances: np.ndarray, is_near: np.ndarray) -> np.ndarray:
        """Inverse squared distance, softened by the wells' spacing; all equal with no position."""
        if not is_near.any() or len(self.positions) < 2:
            return np.ones(len(distances))
        spacing = np.median(KDTree(self.positions).query(self.positions, [2])[0])
        return 1 / (np.where(is_near, distances, MAP_REACH) + spacing / 2 + 1e-6) ** 2

    def _at_depth(self, place: Place, weights: np.ndarray) -> np.ndarray:
        reach = 4 * DEPTH_BLUR
        pooled = np.pad(np.tensordot(weights, self.by_depth, 1), ((reach + 1, reach + 1), (0, 0)))
        shares = _as_features(gaussian_filter1d(pooled, DEPTH_BLUR, axis=0, mode="constant"))
        bins = (place.depth - self.ranges.min()) / DEPTH_BIN + reach + 0.5
        return np.column_stack([np.interp(bins, range(len(shares)), each) for each in shares.T])

    def _in_zone(self, place: Place, weights: np.ndarray) -> np.ndarray:
        if not self.by_zone.size:
            return np.empty((len(place.depth), 0))
        pooled = gaussian_filter1d(np.tensordot(weights, self.by_zone, 1), ZONE_BLUR, axis=1)
        shares = _as_features(pooled)[place.zone, _zone_bin(place)]
        features = np.column_stack([2 * place.share_of_zone - 1, shares])
        return features * (place.zone != NO_CLASS)[:, None]


def _zone_bin(place: Place) -> np.ndarray:
    return (place.share_of_zone * ZONE_BINS).astype(int)


def _as_features(weights: np.ndarray) -> np.ndarray:
    """Roots of the classes' shares, so that a rare one shows. They fade where labels are few."""
    return 2 * np.sqrt(weights / (weights.sum(axis=-1, keepdims=True) + 0.05))
