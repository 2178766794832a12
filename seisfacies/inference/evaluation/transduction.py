"""A run of format 1 may have learned from its own answers in a cube, and its scores must say so."""

from collections.abc import Iterable

import numpy as np

from seisfacies.data.lines import directions_of, trace_hashes_of
from seisfacies.io.survey import Line, Survey
from seisfacies.trained import FaciesModel

# Where those lines lay, as shares of the cube's sides.
PLACES = (np.arange(25) + 0.5) / 25


def caveat(model: FaciesModel, surveys: Iterable[Survey]) -> str:
    """What a score on `surveys` must say, if the model has self-trained on one of them."""
    if model.pseudo_labelled_hashes and any(
        trace_hashes_of(cube, Line(direction, int(place))) & model.pseudo_labelled_hashes
        for cube in surveys
        if cube.geometry.is_3d
        for direction in directions_of(cube)
        for place in PLACES * cube.geometry.shape[direction == "crossline"]
    ):
        return "; transductive, as the run has learned from this cube's unlabelled amplitudes"
    return ""
