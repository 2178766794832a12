"""The separation of two porosity tools, which shows clay, gas and the kind of matrix."""

from collections.abc import Mapping

import numpy as np

SEPARATIONS = {"neutron-density": ("NPHI", "RHOB"), "neutron-sonic": ("NPHI", "DT")}
# What each tool reads in quartz and in water.
END_POINTS = {"NPHI": (0.0, 1.0), "RHOB": (2.65, 1.0), "DT": (55.5, 189.0)}
SEPARATION_SPREAD = 0.1


def apparent_porosity(name: str, values: np.ndarray) -> np.ndarray:
    """The porosity that a clean, wet sandstone with this reading would have."""
    matrix, water = END_POINTS[name]
    return (values - matrix) / (water - matrix)


def separation(name: str, curves: Mapping[str, np.ndarray]) -> np.ndarray:
    """One of `SEPARATIONS`, scaled to be about 1 in size."""
    first, second = (apparent_porosity(tool, curves[tool]) for tool in SEPARATIONS[name])
    return (first - second) / SEPARATION_SPREAD
