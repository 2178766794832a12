"""A well's log plot, as the data that a report draws and zooms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.reports.arrays import packed, rounded
from common.reports.rocks import rock_colours
from common.wells.depths import runs_of, sample_edges
from common.wells.families import shipped_families
from common.wells.well import Well
from lithogiat.io.writing import Flag, Prediction
from lithogiat.reports.style import FLAGS, STRIP, grid_of, tracks_of, written_depth

DEPTH_STEP, MIN_THICKNESS = 0.0001, 0.001
TRACK_STEP = 0.0002  # A curve is kept to this share of its track's width.

Plot = dict[str, Any]


def log_plot(prediction: Prediction, true: np.ndarray, names: Sequence[str]) -> Plot:
    """Every depth of a well. It opens on the labelled depths, if `true` holds any class indices."""
    well, labelled = prediction.well, np.flatnonzero(true >= 0)
    (tops, bases, depths), title = written_depth(well, np.array([*sample_edges(well), well.depth]))
    bases = np.maximum(bases, tops + MIN_THICKNESS)  # A lone sample has none.
    step = float(np.median(bases - tops))
    count = float(bases.max() - tops[0]) / step
    zone = well.zone
    first, last = labelled[[0, -1]] if len(labelled) else (0, -1)
    return {
        "kind": "logs",
        "axis": {"title": title, "first": float(tops[0]) + step / 2, "step": step, "count": count},
        "shown": (float(tops[first]), float(bases[last])),
        "tops": rounded(tops, DEPTH_STEP),
        "bases": rounded(bases, DEPTH_STEP),
        "depths": rounded(depths, DEPTH_STEP),
        "tracks": [*_curve_tracks(well), *_strips(prediction, true, names)],
        "markers": [
            (float(tops[row]), str(zone[row])) for row in runs_of(zone)[0] if zone[row] or row
        ],
    }


def _curve_tracks(well: Well) -> list[Plot]:
    tracks = []
    for track, scales in tracks_of(well).items():
        curves = []
        for name, scale in scales:
            family = shipped_families().get(name)
            shares = (well.curves[name].to_numpy() - scale.left) / (scale.right - scale.left)
            about = {
                "name": name,
                "unit": family.unstated[0] if family else "",
                "logarithmic": bool(family and family.logarithmic),
            }
            curves.append(scale._asdict() | about | {"shares": rounded(shares, TRACK_STEP)})
        tracks.append({"width": 1, "grid": grid_of(track).tolist(), "curves": curves})
    return tracks


def _strips(prediction: Prediction, true: np.ndarray, names: Sequence[str]) -> list[Plot]:
    def strip(title: str, classes: np.ndarray, **legend: Any) -> Plot:
        return {"title": title, "width": STRIP, "classes": packed(classes, "int32", True), **legend}

    rocks = {"names": list(names), "colours": rock_colours(names)}
    flags, colours = zip(*(FLAGS.get(flag, ("", None)) for flag in Flag), strict=True)
    return [
        *([strip("Labels", true, **rocks)] if (true >= 0).any() else []),
        strip("Predicted", prediction.class_index, **rocks),
        strip("Flag", prediction.flag, names=flags, colours=colours, width=STRIP / 2),
        {"title": "Confidence", "width": STRIP, "shares": rounded(prediction.confidence, 0.01)},
    ]
