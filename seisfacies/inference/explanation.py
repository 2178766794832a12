"""Saliency, and the few sections that it is drawn and tested on."""

from collections.abc import Iterator
from typing import NamedTuple

from torch import Tensor
from torch.nn import functional as F

from common.perturbation import ModelUnderTest, saliency
from seisfacies.data.lines import directions_of
from seisfacies.inference.decoding import decode
from seisfacies.io.survey import Line, Survey
from seisfacies.networks.sizes import normalised, resized
from seisfacies.trained import FaciesModel

MAX_SECTIONS = 6
MAX_TRACES = 512
# Saliency flickers with the wavelet's phase, so it is averaged over about one period.
SMOOTHING = 9


class Case(NamedTuple):
    """The middle `share` of a line, as the network takes it: (channel, sample, trace)."""

    survey: Survey
    line: Line
    section: Tensor
    share: float


def under_test(model: FaciesModel) -> ModelUnderTest:
    segmenter = model.segmenter.eval().requires_grad_(False)

    def logits(section: Tensor) -> Tensor:
        return segmenter(section[None])[0].transpose(1, 2)

    def explain(section: Tensor) -> Tensor:
        summed = saliency(logits, section).sum(dim=0, keepdim=True)
        return F.avg_pool2d(summed, SMOOTHING, 1, SMOOTHING // 2)[0]

    return ModelUnderTest(logits, explain, lambda values: decode(values, model.tiers))


def cases_of(model: FaciesModel, surveys: list[Survey]) -> Iterator[Case]:
    """The middle of each survey's middle line, in each direction."""
    for survey in surveys[:: max(1, len(surveys) // MAX_SECTIONS)][:MAX_SECTIONS]:
        model.require_same_sampling(survey)
        for direction in directions_of(survey):
            line = survey.middle_line(direction)
            section = normalised(survey.channels(line), survey.scale)
            if model.resize:
                section = resized(section[None], (model.resize, model.resize))[0]
            traces = section.shape[2]
            first = max(0, traces - MAX_TRACES) // 2
            middle = section[..., first : first + MAX_TRACES]
            yield Case(survey, line, middle, middle.shape[2] / traces)
