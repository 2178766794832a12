"""Painted corrections to the classes that no horizon bounds, such as bodies.

Training on them either fails to hold them or moves the rest of the map, so they act on the logits.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS
from seisfacies.data.lines import LabelledLine
from seisfacies.inference.blocks import Block
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.grids import nearness
from seisfacies.io.labels.strokes import Strokes
from seisfacies.io.survey import Survey
from seisfacies.trained import FaciesModel

# Logits that a stroke adds: on itself, and beside it where it overrules the network. That fades
# over so many traces, so that the network says where the class ends.
ON_STROKE, BESIDE_STROKE, RADIUS = 1e5, 10, 12


def strokes_of(predictor: Predictor, lines: Sequence[LabelledLine]) -> Strokes:
    """The samples that have one class on these lines of one survey."""
    found, geometry = [], lines[0].survey.geometry
    for item in lines:
        amplitudes, classes = item.read([*predictor.model.classes])
        answers = predictor.section(amplitudes, item.survey).classes.cpu().numpy()
        numbers = np.broadcast_arrays(
            geometry.inlines[item.line.slices[0], None], geometry.crosslines[item.line.slices[1]]
        )
        for trace in np.flatnonzero(item.traces):
            kinds = np.stack([classes[:, trace], classes[:, trace] != answers[trace]], axis=1)
            edges = np.flatnonzero(np.r_[True, np.diff(kinds, axis=0).any(axis=1), True])
            place = [each.flat[trace] for each in numbers]
            found += [
                [*place, first, stop, *kinds[first]]
                for first, stop in pairwise(edges)
                if kinds[first, 0] != NO_CLASS
            ]
    return Strokes(lines[0].survey.whole.fingerprint, np.array(found, np.int32).reshape(-1, 6))


def stretches_on(model: FaciesModel, survey: Survey) -> np.ndarray:
    """The model's strokes on the grid of `survey`, if they were painted on it."""
    if model.strokes and model.strokes.survey == survey.whole.fingerprint:
        return model.strokes.on_grid(survey.geometry)
    return np.empty((0, 6), np.int32)


def add_strokes(logits: Tensor, stretches: np.ndarray, part: Block) -> None:
    """Add to the (class, inline, crossline, sample) logits of `part`, in place."""
    starts, stops = np.array([(side.start, side.stop) for side in part]).T
    cells = stretches[:, :2]
    stretches = stretches[((cells > starts - RADIUS) & (cells < stops + RADIUS)).all(axis=1)]
    for index in np.unique(stretches[:, 4]):
        own = stretches[stretches[:, 4] == index]
        low, high = own[:, :2].min(axis=0) - RADIUS, own[:, :2].max(axis=0) + RADIUS + 1
        top, bottom = own[:, 2].min(), own[:, 3].max()
        painted, overruled = marks = torch.zeros(2, bottom - top, *(high - low))
        for row, column, first, stop, _, was_wrong in (own - [*low, top, top, 0, 0]).tolist():
            marks[: 1 + was_wrong, first:stop, row, column] = 1
        added = ON_STROKE * painted + BESIDE_STROKE * nearness(overruled, RADIUS)
        box = Block(*map(range, low, high))
        if shared := box.overlap(part):
            added = added.permute(1, 2, 0)[shared.slices_in(box)]
            logits[index, *shared.slices_in(part), top:bottom] += added.to(logits.device)
