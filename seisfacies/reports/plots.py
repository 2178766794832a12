"""The reports' sections and maps, as the data that a page draws and zooms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.reports.arrays import packed, pooled, rounded, thinned
from common.reports.charts import round_step
from common.reports.colours import colours_of
from seisfacies.inference.evaluation.results import Picture
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.survey import Geometry
from seisfacies.reports.axes import survey_axes

MAX_SECTION_SIDE, MAX_MAP_SIDE, MAX_PICKS_SIDE = 1500, 500, 250
AMPLITUDE_STEP = 0.05  # In RMS amplitudes.
CONTOURS = 12

Plot = dict[str, Any]


def section_plot(picture: Picture, names: Sequence[str], wells: Plot | None = None) -> Plot:
    """The prediction and its confidence over the seismic, beside the labels if there are any."""

    def small(values: np.ndarray, kind: str) -> Plot:
        return packed(thinned(values, MAX_SECTION_SIDE), kind, compress=True)

    survey, axes = picture.survey, survey_axes(picture.survey.geometry)
    amplitudes = thinned(survey.section(picture.line), MAX_SECTION_SIDE) / survey.scale
    return {
        "kind": "section",
        "x": axes["crossline" if picture.line.direction == "inline" else "inline"],
        "y": axes["sample"],
        "amplitudes": rounded(amplitudes, AMPLITUDE_STEP),
        "scale": float(survey.scale),
        "labels": None if picture.true is None else small(picture.true, "int8"),
        "classes": small(picture.predicted, "int8"),
        "confidence": small(np.round(100 * picture.confidence * (picture.predicted >= 0)), "uint8"),
        "names": list(names),
        "colours": colours_of(names),
        "wells": wells if wells and wells["wells"] else None,
    }


def structure_plot(geometry: Geometry, name: str, horizon: HorizonMap) -> Plot:
    """A horizon with its contours and picks, beside its confidence."""
    z = geometry.samples[0] + geometry.interval * horizon.positions
    structure = _panel(name, geometry.vertical_label, z, "depth", geometry.interval / 20)
    structure["interval"] = round_step(np.ptp(structure["range"]), CONTOURS)
    if (is_picked := horizon.is_picked & np.isfinite(z)).mean() < 0.5:  # More would hide the map.
        structure["picked"] = packed(pooled(is_picked, MAX_PICKS_SIDE), compress=True)
    confidence = np.where(np.isfinite(z), horizon.confidence, np.nan)
    sureness = _panel("Confidence", "Confidence", confidence, "confidence", 0.01)
    return _maps(geometry, [structure, sureness | {"range": (0, 1)}])


def thickness_plot(geometry: Geometry, thickness: dict[str, np.ndarray]) -> Plot:
    label, step = f"Thickness ({geometry.unit or 'samples'})", geometry.interval / 10
    panels = [_panel(name, label, each, "thickness", step) for name, each in thickness.items()]
    return _maps(geometry, panels)


def confidence_plot(geometry: Geometry, confidence: np.ndarray) -> Plot:
    return _maps(
        geometry, [_panel("Mean confidence", "Confidence", confidence, "confidence", 0.001)]
    )


def _maps(geometry: Geometry, panels: list[Plot]) -> Plot:
    axes = survey_axes(geometry)
    return {
        "kind": "map",
        "x": axes["crossline"],
        "y": axes["inline"] | {"up": True},
        "panels": panels,
    }


def _panel(title: str, label: str, values: np.ndarray, ramp: str, step: float) -> Plot:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    grid, limits = rounded(thinned(values, MAX_MAP_SIDE), step), (low, max(high, low + step))
    return {"title": title, "label": label, "values": grid, "ramp": ramp, "range": limits}
