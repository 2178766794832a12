"""What is kept of a survey's prediction as it streams past: maps, and a section each way."""

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS
from seisfacies.data.lines import directions_of
from seisfacies.inference.decoding import unit_tops
from seisfacies.inference.predictor import Answer, Block
from seisfacies.inference.results import Picture
from seisfacies.io.survey import Line, Survey

NEXT_LINES = 3


class Maps:
    """Maps are (..., inline, crossline). All start at zero, so that those of processes add up.

    Attributes:
        tops: Each class's top, as `unit_tops` gives it.
        thickness: Each class's count of samples.
        confidence: Each trace's mean confidence; NaN where it has no data.
    """

    def __init__(self, survey: Survey, num_classes: int) -> None:
        self.survey = survey
        inlines, crosslines, samples = survey.geometry.shape
        self.tops = torch.zeros(num_classes, inlines, crosslines)
        self.thickness = torch.zeros(num_classes, inlines, crosslines)
        self.confidence = torch.zeros(inlines, crosslines)
        traces = {"inline": crosslines, "crossline": inlines}
        self.sections = {
            survey.middle_line(direction): torch.zeros(2, traces[direction], samples)
            for direction in directions_of(survey)
        }

    @property
    def states(self) -> list[Tensor]:
        return [self.tops, self.thickness, self.confidence, *self.sections.values()]

    def add(self, part: Block, answer: Answer) -> None:
        self.tops[:, *part.slices] = unit_tops(answer.logits, answer.classes)
        counts = answer.classes.new_zeros(*answer.classes.shape[:2], len(self.tops) + 1)
        counts.scatter_add_(
            2, answer.classes - NO_CLASS, counts.new_ones(1).expand_as(answer.classes)
        )
        self.thickness[:, *part.slices] = counts[..., 1:].permute(2, 0, 1)
        self.confidence[part.slices] = answer.confidence.sum(dim=2) / counts[..., 1:].sum(dim=2)
        for line, section in self.sections.items():
            if found := answer.on_line(part, line):
                traces, classes, confidence = found
                section[0, traces], section[1, traces] = classes, confidence

    def pictures(self) -> list[Picture]:
        return [
            Picture(self.survey, line, classes.T.long().numpy(), confidence.T.numpy())
            for line, (classes, confidence) in self.sections.items()
        ]

    def doubtful_lines(self) -> list[tuple[Line, float]]:
        """The lines that hold the most doubt, kept well apart, each with its mean confidence."""
        doubt, found = 1 - self.confidence.numpy(), []
        for direction in directions_of(self.survey):
            by_line = doubt if direction == "inline" else doubt.T
            totals, spacing = np.nansum(by_line, axis=1), max(1, len(by_line) // 10)
            # The network is least sure at a survey's edge, whatever the geology there.
            totals[: spacing // 2] = totals[len(totals) - spacing // 2 :] = 0
            for _ in range(NEXT_LINES):
                if totals[worst := int(totals.argmax())] > 0:
                    found.append((Line(direction, worst), 1 - float(np.nanmean(by_line[worst]))))
                totals[max(0, worst - spacing) : worst + spacing + 1] = 0
        return found
