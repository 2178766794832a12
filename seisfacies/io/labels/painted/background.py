"""Whether the white, the black or the 255 of a mask is a class, or what was left unpainted."""

from collections.abc import Collection, Iterable

import numpy as np

from seisfacies.io.labels.painted.base import BLANK

MIN_FILLED_TRACES = 0.05
MAX_SPREAD_CLASSES = 9


def may_be_unpainted(value: int, masks: Iterable[np.ndarray]) -> bool:
    """Whether it fills whole traces, or lies against every other class, as no layer does.

    Beside a single class it is that class's surroundings. So it is beside `BLANK`, which shows
    that the unpainted has another code.
    """
    others, neighbours, filled = set[int](), set[int](), []
    for mask in masks:
        is_own = mask == value
        others.update(np.unique(mask[~is_own]).tolist())
        neighbours.update(mask[1:][is_own[:-1] & ~is_own[1:]].tolist())
        neighbours.update(mask[:-1][is_own[1:] & ~is_own[:-1]].tolist())
        filled.append(is_own.all(axis=0).mean())
    if len(others) < 2 or BLANK in others:
        return False
    return bool(np.mean(filled) > MIN_FILLED_TRACES) or (len(others) > 2 and neighbours == others)


def are_spread_greys(values: Collection[int]) -> bool:
    """Whether classes were spread from black to white to be seen, as 0, 85, 170 and 255 are."""
    spread = np.linspace(0, BLANK, len(values))
    return 1 < len(values) <= MAX_SPREAD_CLASSES and np.allclose(sorted(values), spread, atol=1)
