"""Colours as single numbers, 0xRRGGBB. Distances are in RGB, where a channel runs to 255."""

import re

import numpy as np

from common.errors import InputError
from seisfacies.io.labels.painted.base import MAX_CLASSES

TRANSPARENT = -1
NEIGHBOURHOOD = 9  # In pixels: the side of the square in which classes mix.


def colour_name(colour: int) -> str:
    """`#1446f5`, which is also the name of a class that is given as a colour."""
    return f"#{colour:06x}"


def named_colour(name: object) -> int | None:
    return (
        int(name[1:], 16) if isinstance(name, str) and re.fullmatch("#[0-9a-f]{6}", name) else None
    )


def packed(pixels: np.ndarray) -> np.ndarray:
    """(..., 4) RGBA as one number each."""
    red, green, blue, opacity = np.moveaxis(pixels.astype(np.int32), -1, 0)
    return np.where(opacity > 0, red << 16 | green << 8 | blue, TRANSPARENT)


def channels(colours: np.ndarray | list[int]) -> np.ndarray:
    """Packed colours as (..., 3) RGB."""
    return np.asarray(colours, np.int32)[..., None] >> np.array([16, 8, 0], np.int32) & 0xFF


def count_colours(colours: np.ndarray) -> dict[int, int]:
    distinct, counts = np.unique_counts(colours[colours != TRANSPARENT])
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def distances_to(colours: np.ndarray, others: list[int]) -> np.ndarray:
    ours, theirs = channels(colours).astype(np.float32), channels(others).astype(np.float32)
    return np.stack([np.linalg.norm(ours - each, axis=-1) for each in theirs], axis=-1)


def as_classes(colours: list[int], origin: object) -> list[int]:
    if len(colours) > MAX_CLASSES:
        raise InputError(
            f"{origin}: holds over {MAX_CLASSES} colours that are no blends of others, as seismic "
            "would. Give masks with one flat colour for each class."
        )
    return colours
