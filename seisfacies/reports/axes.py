"""A survey's axes, for the plots that zoom."""

from typing import Any

from common.reports.arrays import axis
from seisfacies.io.survey import Geometry


def survey_axes(geometry: Geometry) -> dict[str, dict[str, Any]]:
    """The axis along which each of `inline`, `crossline` and `sample` counts."""
    names = ("Inline", "Crossline") if geometry.is_3d else ("Trace", "Trace")
    return {
        "inline": axis(names[0], geometry.inlines) | {"whole": True},
        "crossline": axis(names[1], geometry.crosslines) | {"whole": True},
        "sample": axis(geometry.vertical_label, geometry.samples),
    }
