"""The classes of masks that have been through JPEG, which leaves no colour exact."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from seisfacies.io.labels.painted.rgb import (
    NEIGHBOURHOOD,
    TRANSPARENT,
    as_classes,
    channels,
    distances_to,
    packed,
)

# The side and the range of a flat patch, and how far its colour and any other may stray.
PATCH, RANGE, DRIFT, NOISE = 5, 8, 14, 25
SMALL_DRIFT = 300  # The further drift of a patch, times the root of its count of pixels.
TO_YCBCR = np.array([[0.299, -0.169, 0.5], [0.587, -0.331, -0.419], [0.114, 0.5, -0.081]])
MAX_PATCHES = 1000
MIN_NOISY_PIXELS = 10
MAX_LONE_TINT = 0.35


def is_flat(mask: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    planes = np.moveaxis(channels(mask), -1, 0).astype(np.uint8)
    ranges = [ndimage.morphological_gradient(plane, PATCH) for plane in planes]
    return np.max(ranges, axis=0) <= RANGE


def cluster_centres(counts: Counter[int], origin: object) -> list[int]:
    """The commonest colour of each cluster. The fewer its pixels, the further off it must lie."""
    colours, weights = np.array(counts.most_common()).T
    centres, away, is_left = list[int](), np.full(len(colours), np.inf), np.ones(len(colours), bool)
    while (is_left := is_left & (away > DRIFT)).any():
        first = int(is_left.argmax())
        distances = distances_to(colours, [colours[first]])[:, 0]
        is_member = is_left & (distances <= DRIFT / 2)
        if away[first] > DRIFT + SMALL_DRIFT / np.sqrt(weights[is_member].sum()):
            centres = as_classes([*centres, int(colours[first])], origin)
            away = np.minimum(away, distances)
        is_left &= ~is_member
    return centres


def thin_in_noise(masks: Iterable[np.ndarray], solid: list[int]) -> list[int]:
    """The colour of each patch that the classes around it do not explain, the largest first."""
    patches = sorted((patch for mask in masks for patch in _odd_patches(mask, solid)), reverse=True)
    thin: list[int] = []
    for _, colour, hosts in patches[:MAX_PATCHES]:
        # The colour of a thin class is itself tinted, so its other patches may lie further off.
        is_known = any(
            _is_tinted(colour, each, hosts, DRIFT, (0, 1 if each in hosts else MAX_LONE_TINT))
            for each in solid
        )
        if not is_known and not any(
            _is_tinted(colour, each, hosts, 3 * DRIFT, (-1, 1)) for each in thin
        ):
            thin.append(colour)
    return thin


def _is_tinted(
    colour: int, original: int, hosts: list[int], tolerance: float, reach: tuple[float, float]
) -> bool:
    """Whether it is as bright as the `original`, with hue from a class around it."""
    own, start, *ends = channels([colour, original, original, *hosts]) @ TO_YCBCR
    hue, ways = (own - start)[1:], (np.array(ends) - start)[:, 1:]
    shares = (ways @ hue / ((ways**2).sum(axis=1) + 1e-9)).clip(*reach)
    misfit = np.hypot(*(shares[:, None] * ways - hue).T).min()
    return bool(max(abs(own[0] - start[0]), misfit) <= tolerance)


def _odd_patches(mask: np.ndarray, classes: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """The size and colour of each patch that is no damage of the classes around it, and those.

    JPEG blurs hue far more than brightness, so between two classes the hue says nothing.
    """
    from scipy import ndimage

    distinct, where = np.unique(mask, return_inverse=True)
    distances = distances_to(distinct, classes)
    is_near = np.array(
        [
            ndimage.maximum_filter(is_like[where], NEIGHBOURHOOD + 2)
            for is_like in distances.T <= NOISE
        ]
    )
    steps = np.subtract.outer(*(channels(each) @ TO_YCBCR[:, 0] for each in (classes, distinct)))
    is_between = [(is_near & (each <= NOISE)[:, where]).any(axis=0) for each in (steps, -steps)]
    is_stray = (is_near.sum(axis=0) < 2) & (distances.min(axis=1) > 1.5 * NOISE)[where]
    is_odd = (is_stray | ~np.all(is_between, axis=0)) & (mask != TRANSPARENT)
    is_core = ndimage.minimum_filter(is_odd, 3)  # Ringing is speckled, and a class is not.
    numbered = ndimage.label(ndimage.maximum_filter(is_core, NEIGHBOURHOOD))[0]
    for number, box in enumerate(ndimage.find_objects(numbered), 1):
        is_inside = numbered[box] == number
        pixels = mask[box][is_core[box] & is_inside]
        if len(pixels) >= MIN_NOISY_PIXELS:
            colour = packed(np.append(np.median(channels(pixels), axis=0), 1))
            hosts = np.compress(is_near[:, *box][:, is_inside].any(axis=1), classes)
            yield len(pixels), int(colour), hosts.tolist()
