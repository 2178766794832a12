"""What is kept of a survey's prediction as it streams past: maps, and a section each way."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from common.classes import NO_CLASS
from seisfacies.data.lines import directions_of, trace_hashes_of
from seisfacies.inference.blocks import Block
from seisfacies.inference.evaluation.results import Picture
from seisfacies.inference.interpretation import Interpreted
from seisfacies.inference.surfaces.names import boundary_names, horizons_of
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.labels.lines import interpreted_lines
from seisfacies.io.survey import Line, Survey
from seisfacies.io.wells.tracks import lines_through
from seisfacies.trained import FaciesModel

NEXT_LINES = 3


class Maps:
    """Maps are (..., inline, crossline). All start at zero, so that those of processes add up.

    Attributes:
        surfaces: The four maps of `Interpreted`, from `boundaries` to `is_picked`.
        counts: Each class's count of samples.
        confidence: Each trace's mean confidence; NaN where it has no data.
    """

    def __init__(self, survey: Survey, model: FaciesModel, is_drawn: bool = True) -> None:
        self.survey, self.model = survey, model
        inlines, crosslines, samples = survey.geometry.shape
        self.names = [horizon.name for horizon in horizons_of(model)]
        self.surfaces = [
            torch.zeros(count, inlines, crosslines)
            for count in (len(boundary_names(model)), *[len(self.names)] * 3)
        ]
        self.counts = torch.zeros(len(model.classes), inlines, crosslines)
        self.confidence = torch.zeros(inlines, crosslines)
        traces = {"inline": crosslines, "crossline": inlines}
        lines = [survey.middle_line(direction) for direction in directions_of(survey) if is_drawn]
        lines += lines_through(model.wells, survey.geometry)
        self.sections = {line: torch.zeros(2, traces[line.direction], samples) for line in lines}

    @property
    def states(self) -> list[Tensor]:
        return [*self.surfaces, self.counts, self.confidence, *self.sections.values()]

    def add(self, part: Block, found: Interpreted) -> None:
        for whole, piece in zip(self.surfaces, found[2:], strict=True):
            whole[:, *part.slices] = piece
        counts = found.classes.new_zeros(*found.classes.shape[:2], len(self.counts) + 1)
        counts.scatter_add_(
            2, found.classes - NO_CLASS, counts.new_ones(1).expand_as(found.classes)
        )
        self.counts[:, *part.slices] = counts[..., 1:].permute(2, 0, 1)
        self.confidence[part.slices] = found.confidence.sum(dim=2) / counts[..., 1:].sum(dim=2)
        for line, section in self.sections.items():
            if met := part.meets(line):
                traces, at = met
                section[0, traces], section[1, traces] = found.classes[at], found.confidence[at]

    def horizons(self) -> dict[str, HorizonMap]:
        """The horizons that have a point, in the model's order."""
        maps = zip(self.names, *(each.numpy() for each in self.surfaces[1:]), strict=True)
        return {
            name: HorizonMap(positions, confidence, is_picked > 0)
            for name, positions, confidence, is_picked in maps
            if np.isfinite(positions).any()
        }

    def thickness(self) -> dict[str, np.ndarray]:
        """Vertical thickness by class name, in the survey's unit.

        A unit is measured between its two horizons, where both lie in the data. For any other
        class, its samples are counted.
        """
        tiers, boundaries = self.model.tiers, self.surfaces[0].numpy()
        found = dict(enumerate(np.where(self.confidence.isnan(), np.nan, self.counts.numpy())))
        for age, (index, *others) in enumerate(tiers):
            if others:
                continue
            if 0 < age < len(tiers) - 1:
                found[index] = boundaries[age] - boundaries[age - 1]
            else:  # It begins or ends with the record.
                del found[index]
        names, interval = [*self.model.classes.values()], self.survey.geometry.interval
        return {names[i]: each * interval for i, each in found.items() if np.isfinite(each).any()}

    def volumes(self) -> list[dict[str, float | str]]:
        """The size of each body. Areas are in the square of the coordinates' unit."""
        geometry, rows = self.survey.geometry, []
        area, unit = _bin_area(geometry.xy), geometry.unit or "samples"
        for index in self.model.bodies:
            counts = self.counts[index].double()
            row: dict[str, float | str] = {
                "body": [*self.model.classes.values()][index],
                "traces": int(counts.count_nonzero()),
                "samples": int(counts.sum()),
                f"greatest thickness ({unit})": float(counts.max()) * geometry.interval,
            }
            if area:
                row["area"] = round(int(counts.count_nonzero()) * area)
                row[f"volume (area × {unit})"] = round(int(counts.sum()) * area * geometry.interval)
            rows.append(row)
        return rows

    def pictures(self) -> list[Picture]:
        return [
            Picture(self.survey, line, classes.T.long().numpy(), confidence.T.numpy())
            for line, (classes, confidence) in self.sections.items()
        ]

    def doubtful_lines(self) -> list[tuple[Line, float]]:
        """The lines of most doubt, apart from each other and from those already picked."""
        doubt = 1 - self.confidence.numpy()
        found: list[tuple[Line, float]] = []
        picked = set(interpreted_lines(self.surfaces[3].any(0).numpy(), self.survey.geometry))

        @cache
        def is_picked(line: Line) -> bool:
            if self.model.ties:
                return line in picked
            hashes = trace_hashes_of(self.survey, line)
            return 4 * len(hashes & self.model.trace_hashes) > len(hashes)

        for direction in directions_of(self.survey):
            by_line = doubt if direction == "inline" else doubt.T
            totals, spacing = np.nansum(by_line, axis=1), max(1, len(by_line) // 10)
            # The network is least sure at a survey's edge, whatever the geology there.
            totals[: spacing // 2] = totals[len(totals) - spacing // 2 :] = 0
            wanted = len(found) + NEXT_LINES
            while len(found) < wanted and totals[worst := int(totals.argmax())] > 0:
                near = range(worst - spacing // 2, worst + spacing // 2 + 1)
                taken = next((at for at in near if is_picked(Line(direction, at))), None)
                if taken is None:
                    found.append((Line(direction, worst), 1 - float(np.nanmean(by_line[worst]))))
                centre, reach = (worst, spacing) if taken is None else (taken, spacing // 2)
                totals[max(0, centre - reach) : centre + reach + 1] = 0
        return found


def _bin_area(xy: np.ndarray | None) -> float | None:
    if xy is None:
        return None
    down, across = xy[1:, :-1] - xy[:-1, :-1], xy[:-1, 1:] - xy[:-1, :-1]
    areas = down[..., 0] * across[..., 1] - down[..., 1] * across[..., 0]
    return float(abs(np.nanmean(areas))) if np.isfinite(areas).any() else None
