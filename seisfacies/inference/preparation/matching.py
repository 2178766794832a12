"""Give a survey the polarity and the offset that a run was trained on.

A network that is shown its own survey upside down is unsure of its answers. So a few lines are
predicted with each polarity, and the entropies are compared. 2D lines that tie to each other are
settled together.
"""

import copy
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch

from common.classes import NO_CLASS
from common.errors import InputError
from common.settings import Hardware
from common.wording import listed
from seisfacies.data.lines import directions_of, trace_hashes_of
from seisfacies.inference.predictor import Predictor
from seisfacies.io.attributes.matching import match_attributes
from seisfacies.io.lines.polarity import (
    Group,
    polarity_groups,
    recall_polarities,
    sign_of_settled,
    turn,
)
from seisfacies.io.survey import Line, Survey
from seisfacies.networks.blocks import ConvNormReLU
from seisfacies.trained import FaciesModel

ANY_MACHINE = Hardware(accelerator="cpu", precision="32-true")
PROBED_TRACES, PROBED_LINES = 256, 8
# Ratios of the entropy with the polarity reversed to that with the stored one.
REVERSED_BELOW, DOUBTFUL_BELOW = 0.6, 0.9
MIN_TRAINED_OFFSET = 0.05  # In RMS amplitudes.
SETTLE = "Give --data.polarity reversed if a peak here is a trough there, or else normal."

log = logging.getLogger(__name__)


def match_amplitudes(model: FaciesModel, surveys: Sequence[Survey], refuse: bool = True) -> None:
    """Set how each survey is read, in place. A polarity that the user has given stands.

    Args:
        refuse: Whether a doubtful polarity is an error. Otherwise it is a warning.
    """
    match_attributes(model.attributes, surveys)
    for survey in surveys:
        if _was_trained_with_offset(model, survey):
            survey.keep_offset()
    recall_polarities(surveys, model.polarities)
    groups = polarity_groups([survey for survey in surveys if survey.polarity is None])
    signs = [*map(sign_of_settled, groups)]
    if unsettled := [group for group, sign in zip(groups, signs, strict=True) if not sign]:
        found = iter(_signs_by_entropy(model, unsettled, refuse))
        signs = [sign or next(found) for sign in signs]
    if names := [line.name for pair in zip(groups, signs, strict=True) for line in turn(*pair)]:
        log.warning(
            "%s: the polarity is the reverse of the run's, and is turned round. To keep it, give "
            "--data.polarity normal.",
            listed(names, 3),
        )


def _signs_by_entropy(model: FaciesModel, groups: list[Group], refuse: bool) -> list[int]:
    """-1 for each group whose polarity is the reverse of the run's, and else 1."""
    twin = replace(model, segmenter=copy.deepcopy(model.segmenter))
    predictor = Predictor(twin, ANY_MACHINE, torch.device("cpu"), flip_averaging=False)
    entropies = np.full((len(groups), 2), 1e-9)
    for own, group in zip(entropies, groups, strict=True):
        for survey, sign in islice(group.items(), PROBED_LINES):
            own += _entropies(predictor, survey)[::sign]
    signs, doubtful = [], []
    for own, group in zip(entropies, groups, strict=True):
        # A section that is not clear by itself goes with the others.
        stored, turned = own if own.min() < REVERSED_BELOW * own.max() else entropies.sum(axis=0)
        ratio = turned / stored
        if known := ratio < DOUBTFUL_BELOW and _recognised_sign(model, group):
            signs.append(known)
            continue
        signs.append(-1 if ratio < REVERSED_BELOW else 1)
        if REVERSED_BELOW <= ratio < DOUBTFUL_BELOW:
            doubtful += [survey.name for survey in group]
    if doubtful:
        message = f"{listed(doubtful, 3)}: the polarity may be the reverse of the run's."
        if refuse:
            raise InputError(f"{message} {SETTLE}")
        log.warning("%s %s", message, SETTLE)
    return signs


def _entropies(predictor: Predictor, survey: Survey) -> np.ndarray:
    """The mean entropy of the answers, with the stored polarity and with the other."""
    whole, total = survey.whole, np.zeros(2)
    for direction in directions_of(whole):
        section = whole.channels(whole.middle_line(direction))
        live = np.flatnonzero(np.nan_to_num(section[0]).any(axis=0))
        if len(live) and not predictor.model.resize:
            first = max(live[0], live[len(live) // 2] - PROBED_TRACES // 2)
            section = section[..., first : first + PROBED_TRACES]
        for index, sign in enumerate((1, -1)):
            signs = np.where(whole.wiggles, sign, 1).astype(np.float32)
            answer = predictor.section(signs[:, None, None] * section, whole)
            logs = answer.logits[:, ::4].log_softmax(dim=0)[:, answer.classes[::4] != NO_CLASS]
            total[index] -= float((logs.exp() * logs).nansum()) / max(1, logs.shape[1])
    return total


def _recognised_sign(model: FaciesModel, group: Group) -> int:
    """The sign with which the run has trained on traces of the group, or 0 if it has not."""
    for survey, own in group.items():
        whole = survey.whole
        for position in range(whole.geometry.shape[0]):
            for sign in 1, -1:
                whole.polarity = "normal" if sign == own else "reversed"
                if trace_hashes_of(whole, Line("inline", position)) & model.trace_hashes:
                    return sign
    return 0


def _was_trained_with_offset(model: FaciesModel, survey: Survey) -> bool:
    """Whether a format 1 run, which removed no offset, was trained on one like the survey's.

    Its first batch norm remembers the mean input, though diluted by padding and blanking.
    """
    if not (zero := survey.levels.zero) or model.centred:
        return False
    first = next((m for m in model.segmenter.modules() if isinstance(m, ConvNormReLU)), None)
    if first is None:
        return True
    state = first.state_dict()
    gains = state["0.weight"].sum(dim=(1, 2, 3))
    trained = float(gains @ state["1.running_mean"] / (gains @ gains))
    offset = zero / np.hypot(zero, survey.scale)
    return abs(trained) > MIN_TRAINED_OFFSET and 0.5 < offset / trained < 3
