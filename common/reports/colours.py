"""The colours of classes, as `#rrggbb`."""

import re
from collections.abc import Sequence

import numpy as np

# Matplotlib's tab20: twenty distinct colours, the strong ones first.
PALETTE = (
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd"),
    *("#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf"),
    *("#aec7e8", "#ffbb78", "#98df8a", "#ff9896", "#c5b0d5"),
    *("#c49c94", "#f7b6d2", "#c7c7c7", "#dbdb8d", "#9edae5"),
)


def class_colours(count: int) -> list[str]:
    """A class has one colour, by its index, in every figure."""
    if count <= len(PALETTE):
        return list(PALETTE[:count])
    from matplotlib import colormaps, colors  # Slow to import.

    return [*map(colors.to_hex, colormaps["turbo"](np.linspace(0, 1, count)))]


def colours_of(names: Sequence[str]) -> list[str]:
    """As `class_colours`, but classes that are named by their colours keep them."""
    is_named = all(re.fullmatch("#[0-9a-f]{6}", name) for name in names)
    return [*names] if is_named else class_colours(len(names))
