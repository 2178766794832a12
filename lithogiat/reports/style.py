"""How logs are customarily drawn: tracks, scales and colours."""

from typing import NamedTuple

import numpy as np

from common.reports.charts import round_step
from common.wells.depths import METRES, sample_edges
from common.wells.well import Well
from lithogiat.io.writing import Flag

STRIP = 0.45  # The width of a lithology column, in tracks.
FLAGS = {
    Flag.UNLIKE: ("Unlike the labels", "#f5a623"),
    Flag.FAR_OUTSIDE: ("Far outside", "#d0021b"),
    Flag.BAD_CURVE: ("Bad curve left out", "#7f9cf5"),
}


class Scale(NamedTuple):
    """Where a curve is drawn. The limits are in the family's unit; resistivity's are log10."""

    track: str
    left: float
    right: float
    colour: str


SCALES = {
    "GR": Scale("gamma", 0, 200, "#2a8a2a"),
    "CALI": Scale("gamma", 6, 26, "#777777"),
    "RDEP": Scale("resistivity", -0.699, 3.301, "#c0392b"),
    "RMED": Scale("resistivity", -0.699, 3.301, "#2471a3"),
    "RSHA": Scale("resistivity", -0.699, 3.301, "#2a8a2a"),
    "RXO": Scale("resistivity", -0.699, 3.301, "#777777"),
    "RHOB": Scale("porosity", 1.95, 2.95, "#c0392b"),
    "NPHI": Scale("porosity", 0.45, -0.15, "#2471a3"),
    "DPHI": Scale("porosity", 0.45, -0.15, "#d68910"),
    "PHIND": Scale("porosity", 0.45, -0.15, "#222222"),
    "PE": Scale("photoelectric", 0, 10, "#8e44ad"),
    "DT": Scale("sonic", 190, 40, "#222222"),
    "DTS": Scale("sonic", 540, 40, "#d68910"),
}
# Where 0.5, 1, 2, 5 ... 1000 ohm.m lie in the resistivity track.
DECADES = np.log10(np.outer([1, 10, 100, 1000], [0.2, 0.5, 1]).ravel()[1:] / 0.2) / 4


def depth_range(well: Well, first: int = 0, last: int = -1) -> tuple[float, float]:
    """From the top of one row to the base of another. A lone sample is drawn a metre thick."""
    tops, bases = sample_edges(well)
    return tops[first], bases[last] if bases[last] > tops[first] else tops[first] + 1


def written_depth(well: Well, depth: np.ndarray) -> tuple[np.ndarray, str]:
    """`depth` in the unit of the well's file, and the axis label for it."""
    unit = well.sources[0].unit
    return depth / METRES.get(unit, 1), f"Depth ({unit})" if unit else "Depth"


def tracks_of(well: Well) -> dict[str, list[tuple[str, Scale]]]:
    """The curves of each track, with their scales."""
    tracks: dict[str, list[tuple[str, Scale]]] = {}
    for name in [*SCALES, *(name for name in well.curves if name not in SCALES)]:
        if name in well.curves and well.curves[name].notna().any():
            scale = SCALES.get(name) or _own_scale(name, well)
            tracks.setdefault(scale.track, []).append((name, scale))
    return tracks


def grid_of(track: str) -> np.ndarray:
    """Where a track's grid lines lie, as shares of its width."""
    return DECADES if track == "resistivity" else np.arange(1, 4) / 4


def _own_scale(name: str, well: Well) -> Scale:
    """Round limits around a curve that has no customary ones."""
    low, high = well.curves[name].quantile([0.005, 0.995])
    margin = 0.02 * (high - low) or 1
    step = round_step(high - low + 2 * margin, 6)
    left, right = np.floor((low - margin) / step), np.ceil((high + margin) / step)
    return Scale(name, step * left, step * right, "#222222")
