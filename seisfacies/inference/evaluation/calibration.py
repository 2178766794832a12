"""Calibration: on held-out labels, and then for the network that has trained on those too."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS
from common.metrics import fit_temperature
from seisfacies.data.lines import LabelledLine, directions_of, evenly_spread
from seisfacies.data.sets import set_loss
from seisfacies.inference.predictor import Predictor
from seisfacies.io.survey import Line, Survey

SAMPLES_PER_LINE = 50_000
# Shares of a cube's sides.
PROBE_PLACES = (0.12, 0.4, 0.64, 0.88)
# With more of its traces labelled, a cube has no part that is far from a label.
MAX_SPARSE_SHARE = 0.03


def calibrate(predictor: Predictor, lines: Sequence[LabelledLine]) -> float:
    """The temperature that fits these blind lines."""
    logits, sets = [], []
    random = np.random.default_rng(0)
    for item in lines:
        amplitudes, allowed = item.read_sets([*predictor.model.classes])
        chosen = random.permutation(np.argwhere(~allowed.all(axis=0)))
        samples, traces = chosen[:SAMPLES_PER_LINE].T
        answer = predictor.section(amplitudes, item.survey)
        logits.append(answer.logits.cpu()[:, traces, samples].T)
        sets.append(torch.from_numpy(allowed[:, samples, traces].T))
    raw = torch.cat(logits) * predictor.model.temperature
    return fit_temperature(raw, torch.cat(sets), set_loss)


def probe_logits(predictor: Predictor, lines: list[LabelledLine]) -> Tensor:
    """(class, sample) calibrated logits, from a few places in the surveys of `lines`."""
    found = []
    for survey, line in _probed(lines):
        answer = predictor.section(survey.channels(line), survey)
        found.append(answer.logits[:, answer.classes != NO_CLASS][:, ::7].cpu())
    return torch.cat(found, dim=1)


def sharpening(before: Tensor, after: Tensor) -> float:
    """The divisor that gives the logits `after` the mean confidence of those `before`.

    More training makes a network surer than it makes it right.
    """
    from scipy.optimize import minimize_scalar

    def confidence(logits: Tensor) -> float:
        return logits.softmax(0).amax(0).mean().item()

    if not before.numel():
        return 1.0
    wanted = confidence(before)
    found = minimize_scalar(lambda by: abs(confidence(after / by) - wanted), bounds=(1, 3))
    return float(found.x)


def is_sparse_cube(lines: list[LabelledLine]) -> bool:
    """Whether `lines` label only a small part of a cube."""
    survey, labelled = lines[0].survey, sum(item.traces.sum() for item in lines)
    is_few = labelled <= MAX_SPARSE_SHARE * survey.geometry.present.sum()
    return len(directions_of(survey)) == 2 and bool(is_few)


def _probed(lines: list[LabelledLine]) -> list[tuple[Survey, Line]]:
    survey = lines[0].survey
    if not survey.geometry.is_3d:
        return [(item.survey, item.line) for item in evenly_spread(lines, len(PROBE_PLACES))]
    return [
        (survey, Line(direction, int(share * survey.geometry.shape[direction == "crossline"])))
        for direction in directions_of(survey)
        for share in PROBE_PLACES
    ]
