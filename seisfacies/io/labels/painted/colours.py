"""The classes of masks in colour, told apart from the blends at their edges.

A class fills areas. Resizing leaves mixtures of the classes between them, and JPEG leaves noise
around them too. A colour that fills no area is still a class if no such damage explains it.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from common.classes import NO_CLASS
from seisfacies.io.labels.painted.base import MAX_CLASSES
from seisfacies.io.labels.painted.jpeg import cluster_centres, is_flat, thin_in_noise
from seisfacies.io.labels.painted.rgb import (
    NEIGHBOURHOOD,
    TRANSPARENT,
    as_classes,
    channels,
    count_colours,
    distances_to,
)

# How far a mixture of two classes lies from their line: usually, and at most.
ROUNDING, BLEND = 4, 12
OVERSHOOT = 0.35  # How far a sharp filter rings beyond the two colours of an edge.
FRINGES = (-OVERSHOOT, 0.1), (0.9, 1 + OVERSHOOT)  # Shares of the way from one class to another.
MIN_FILLED_SHARE = 0.2
MIN_THIN_PIXELS = 12


class Palette(NamedTuple):
    """Colours are packed as 0xRRGGBB.

    Attributes:
        thin: Those of the `colours` that fill no area.
        blends: How many other colours the masks hold.
        is_noisy: Whether they have been through JPEG.
    """

    colours: list[int]
    thin: list[int]
    blends: int
    is_noisy: bool

    def classes_of(self, mask: np.ndarray) -> np.ndarray:
        """Indices into `colours`. A blend takes the likest of the classes around it."""
        distinct, where = np.unique(mask, return_inverse=True)
        distances = distances_to(distinct, self.colours)
        classes = distances.argmin(axis=1).astype(np.int8)[where]
        if self.blends:
            classes = self._with_blends(classes, distances, where)
        return np.where(mask == TRANSPARENT, np.int8(NO_CLASS), classes)

    def _with_blends(
        self, likest: np.ndarray, distances: np.ndarray, where: np.ndarray
    ) -> np.ndarray:
        from scipy import ndimage  # Slow to import, and clean masks do not need it.

        apart = distances_to(np.array(self.colours), self.colours)
        is_thin = np.isin(self.colours, self.thin)
        margins = np.where(is_thin | self.is_noisy, np.sort(apart)[:, 1 % len(apart)] / 3, 0)
        cores = [(distances[:, k] <= margin)[where] for k, margin in enumerate(margins)]
        if self.is_noisy:  # Ringing passes through the colours of other classes.
            sides = np.where(is_thin, 2, 3)
            cores = [
                ndimage.grey_opening(core, side) for core, side in zip(cores, sides, strict=True)
            ]
        is_blend = ~np.any(cores, axis=0)
        is_near = np.array(
            [ndimage.maximum_filter(core, NEIGHBOURHOOD)[is_blend] for core in cores]
        )
        likest[is_blend] = (distances[where[is_blend]] + 1000 * ~is_near.T).argmin(axis=1)
        return likest


def find_palette(
    masks: Callable[[], Iterable[np.ndarray]], is_jpeg: bool, origin: object
) -> Palette:
    """The classes that some masks share. `masks` reads them, as packed colours."""
    pixels, filled, wide, flat = (Counter[int]() for _ in range(4))
    for mask in masks():
        pixels.update(count_colours(mask))
        filled.update(count_colours(corners := _filled(mask)))
        wide.update(count_colours(_filled(corners)))
        if is_jpeg or len(pixels) > MAX_CLASSES:
            flat.update(count_colours(mask[is_flat(mask)]))
    # A JPEG may have been saved again as PNG. Its flat patches then come in many near shades.
    if is_jpeg or len(flat) > MAX_CLASSES:
        solid = cluster_centres(flat or pixels, origin)
        thin = thin_in_noise(masks(), solid)
        return Palette(sorted(as_classes(solid + thin, origin)), thin, len(pixels), True)
    solid = [c for c, count in filled.most_common() if count >= MIN_FILLED_SHARE * pixels[c]]
    others = np.array([*pixels.keys() - {*solid}], int)
    # Blending leaves several shades at each edge. A few in-between colours are classes.
    mixtures = np.sum(_off_the_edges(others, solid[:MAX_CLASSES]) <= ROUNDING) if solid else 0
    if mixtures < max(3, len(solid) / 2):
        return Palette(sorted(as_classes([*pixels], origin)), [], 0, False)
    solid = solid[:1] + [colour for colour in solid[1:] if pixels[colour] >= MIN_THIN_PIXELS]
    solid = _without_fringes(solid, {c for c in solid if 2 * wide[c] > pixels[c]}, origin)
    others = np.array(sorted(pixels.keys() - {*solid}), int)
    thin = _thin_among_blends(others, np.array([pixels[c] for c in others.tolist()]), solid)
    colours = sorted(as_classes(solid + thin, origin))
    return Palette(colours, thin, len(pixels) - len(colours), False)


def _filled(mask: np.ndarray) -> np.ndarray:
    """The colour of each square of four pixels that has only one."""
    corner = mask[1:, 1:]
    is_filled = (corner == mask[1:, :-1]) & (corner == mask[:-1, 1:]) & (corner == mask[:-1, :-1])
    return np.where(is_filled, corner, TRANSPARENT)


def _without_fringes(colours: list[int], wide: set[int], origin: object) -> list[int]:
    """The tail or the overshoot of a wide blend fills narrow areas too, next to its class."""
    kept = colours[:1]
    for colour in colours[1:]:
        own = np.array([colour])
        misfits = [_off_the_edges(own, kept, shares)[0] for shares in FRINGES]
        if distances_to(own, kept).min() > ROUNDING and (colour in wide or min(misfits) > ROUNDING):
            kept = as_classes([*kept, colour], origin)
    return kept


def _thin_among_blends(others: np.ndarray, counts: np.ndarray, solid: list[int]) -> list[int]:
    """The commonest and purest of the colours that are no mixture of the classes found so far."""
    thin, misfits = list[int](), _off_the_edges(others, solid)
    while counts[is_odd := misfits > BLEND].sum() >= MIN_THIN_PIXELS and len(thin) <= MAX_CLASSES:
        best = int(others[(is_odd * counts * misfits**2).argmax()])
        is_alike = is_odd & (distances_to(others, [best])[:, 0] <= BLEND)
        if counts[is_alike].sum() >= MIN_THIN_PIXELS and not _is_at_a_corner(best, solid + thin):
            thin.append(best)
            misfits = np.minimum(misfits, _off_the_edges(others, solid + thin))
        misfits[is_alike] = 0
    return thin


def _off_the_edges(
    colours: np.ndarray,
    classes: list[int],
    reach: tuple[float, float] = (-OVERSHOOT, 1 + OVERSHOOT),
) -> np.ndarray:
    """How far each colour lies from the nearest mixture of two classes."""
    points = channels(colours).astype(np.float32)
    misfits = distances_to(colours, classes).min(axis=1)
    for start, end in combinations(channels(classes).astype(np.float32), 2):
        shares = (points - start) @ (end - start) / np.sum((end - start) ** 2)
        mixtures = start + shares.clip(*reach)[:, None] * (end - start)
        misfits = np.minimum(misfits, np.linalg.norm(points - mixtures.clip(0, 255), axis=1))
    return misfits


def _is_at_a_corner(colour: int, classes: list[int]) -> bool:
    """Whether it is a mixture of three classes, as where a unit pinches out."""
    if len(classes) < 3:
        return False
    corners = channels(np.array([*combinations(classes, 3)])).astype(float)
    sides, offset = corners[:, 1:] - corners[:, :1], channels(np.array(colour)) - corners[:, :1]
    shares = offset @ np.linalg.pinv(sides)
    misfits = np.linalg.norm(
        (corners[:, :1] + shares @ sides).clip(0, 255) - corners[:, :1] - offset, axis=2
    )
    is_inside = (shares.min(axis=2) > -OVERSHOOT) & (shares.sum(axis=2) < 1 + OVERSHOOT)
    return bool((is_inside & (misfits <= 2 * ROUNDING)).any())
