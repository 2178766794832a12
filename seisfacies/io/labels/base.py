"""A survey's interpretation, whatever files it came from.

A label is a set of allowed classes. A painted sample allows one. A pick on a horizon allows the
younger units above it and the older ones below. A sample that allows every class has no label.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from common.classes import NO_CLASS
from seisfacies.graph.legend import Label, Legend
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.lines import interpreted_lines, places
from seisfacies.io.labels.painted.base import Painted
from seisfacies.io.labels.painted.points import ClassifiedPoints
from seisfacies.io.labels.picks import Picks
from seisfacies.io.sources import Horizon
from seisfacies.io.survey import Line, digest
from seisfacies.io.wells.labels.bounds import WellBounds, WellPaths
from seisfacies.io.wells.well import PlacedWell

# In samples of a trace: a mask and a horizon never agree to the sample.
MAX_DISAGREEMENT = 5
CHECKED_LINES = 200


@dataclass(frozen=True, eq=False)
class Interpretation:
    """What a user's files hold, before it is known which classes they stand for.

    Attributes:
        origin: What to call the files in a message.
        horizons: By name, on the whole grid of the survey's file.
        order: Horizons from the top down, as the user gave them.
        account: A line for each file: what was used, and what was left out and why.
        is_prediction: Whether a label cube is a run's own output.
        wells: The field's wells, with those that miss this survey.
        well_order: The horizons that the wells have, from the top down.
        line_names: What the picks call each 2D line, by the name of its file.
    """

    origin: object
    survey: CubeSurvey
    painted: list[Painted]
    horizons: dict[str, Horizon] = field(default_factory=dict)
    order: Sequence[str] = ()
    account: list[str] = field(default_factory=list)
    is_prediction: bool = False
    wells: Sequence[PlacedWell] = ()
    well_order: Sequence[str] = ()
    line_names: dict[str, str] = field(default_factory=dict)

    @property
    def labels(self) -> list[Label]:
        return [label for layer in self.painted for label in layer.labels]

    @cached_property
    def windowed(self) -> dict[str, Horizon]:
        """The horizons on the survey's window, in its own samples."""
        *traces, samples = self.survey.window
        cut, present = tuple(traces), self.survey.geometry.present
        return {
            name: Horizon(
                horizon.name,
                np.where(present, horizon.positions[cut] - samples.start, np.nan).astype("f4"),
                horizon.absent[cut] & present,
                horizon.predicted[cut],
            )
            for name, horizon in self.horizons.items()
        }

    @cached_property
    def paths(self) -> WellPaths:
        return WellPaths(self.wells, self.survey.geometry)

    @property
    def kinds(self) -> list[np.ndarray]:
        """An (inline, crossline) mask of the traces of each painted file and of each horizon."""
        horizons = [np.isfinite(h.positions) | h.absent for h in self.windowed.values()]
        return [layer.coverage for layer in self.painted] + horizons

    @cached_property
    def coverage(self) -> np.ndarray:
        return np.any([self.paths.coverage, *self.kinds], axis=0)

    def painted_section(self, line: Line, legend: Legend) -> np.ndarray:
        """(sample, trace) indices of the painted classes, with the horizons left aside."""
        sections = []
        for layer in self.painted:
            indices = [legend.meaning(label)[0] for label in layer.labels]
            sections.append(np.array([*indices, NO_CLASS], np.int8)[layer.section(line)])
        return np.max(sections, axis=0)

    def without_predictions(self) -> Self:
        """Without the points that a run wrote and the user has not edited."""
        horizons = {
            name: replace(h, positions=np.where(h.predicted, np.nan, h.positions))
            for name, h in self.horizons.items()
        }
        return replace(self, horizons=horizons)


class Labels:
    """An interpretation in the classes of a legend.

    Attributes:
        coverage: (inline, crossline), true where a trace has a label.
        lines: The lines to train and score on. Between them they hold every label.
        picks: The user's own picks of each horizon, by the legend's name, as (inline, crossline)
            fractional samples: NaN where there is none, and infinite where the horizon is absent.
    """

    def __init__(self, interpretation: Interpretation, legend: Legend) -> None:
        self.interpretation, self.legend = interpretation, legend
        self.classes, self.tops, self.account = legend.classes, legend.tops, interpretation.account
        self._geometry = interpretation.survey.geometry
        self._picks = Picks(interpretation.windowed, legend, self._geometry)
        self.picks = self._picks.own
        self.coverage = interpretation.coverage | self._picks.implied
        self.lines = interpreted_lines(self.coverage, self._geometry)
        self._wells = WellBounds(interpretation.paths.bounds, legend)
        self.lines = sorted({*self.lines, *interpretation.paths.lines}, key=_inlines_first)
        for layer in interpretation.painted:
            for line in layer.lines if self._draws_only_bodies(layer) else []:
                self.coverage[line.slices] = self._geometry.present[line.slices]

    def allowed(self, line: Line) -> np.ndarray:
        """(class, sample, trace), true where a sample may be of a class."""
        allowed = self._intersection(line)
        allowed |= ~allowed.any(axis=0)  # Labels that contradict each other say nothing.
        return allowed

    def section(self, line: Line) -> np.ndarray:
        """(sample, trace) class indices where only one class is allowed, else `NO_CLASS`."""
        if len(self.classes) == 1:  # Then no set can tell a label from none.
            return self.interpretation.painted_section(line, self.legend)
        return single_class(self.allowed(line))

    @cached_property
    def predicted(self) -> np.ndarray:
        """(inline, crossline), true where a label is a run's own output, unedited."""
        source = self.interpretation
        masks = [h.predicted & np.isfinite(h.positions) for h in source.windowed.values()]
        return np.any([source.coverage & source.is_prediction, *masks], axis=0)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the labels, whatever their files are called."""
        source = self.interpretation
        hashes = [layer.fingerprint for layer in source.painted] + [
            digest(np.nan_to_num(h.positions, nan=0.123), h.absent)
            for h in source.windowed.values()
        ]
        return digest(np.array(sorted(hashes + source.paths.fingerprints)))

    @cached_property
    def warnings(self) -> list[str]:
        """Where labels contradict each other, and are therefore left out."""
        source, disputed = self.interpretation, np.zeros_like(self.coverage)
        for layer in source.painted:
            if isinstance(layer, ClassifiedPoints):
                disputed |= layer.disputed
        if len(source.painted) + bool(source.horizons) > 1:
            for line in self.lines[:: -(-len(self.lines) // CHECKED_LINES)]:
                samples = (~self._intersection(line).any(axis=0)).sum(axis=0)
                painted = sum((layer.section(line) != NO_CLASS).sum(0) for layer in source.painted)
                traces = disputed[line.slices]
                is_wrong = (samples > MAX_DISAGREEMENT) | (2 * samples > painted)
                traces |= is_wrong.reshape(traces.shape)
        found = list(self._picks.warnings)
        if disputed.any():
            where = places(disputed, self._geometry)
            found.append(f"labels contradict each other, so those samples are left out on {where}.")
        return [f"{source.origin}: {warning}" for warning in found]

    def _intersection(self, line: Line) -> np.ndarray:
        shape = len(self.classes), len(self._geometry.samples), self.coverage[line.slices].size
        allowed = np.ones(shape, bool)
        for layer in self.interpretation.painted:
            section = layer.section(line)
            # The last column serves NO_CLASS.
            sets = np.zeros((len(self.classes), len(layer.labels) + 1), bool)
            sets[:, NO_CLASS] = True
            for column, label in enumerate(layer.labels):
                sets[self.legend.meaning(label), column] = True
            if self._draws_only_bodies(layer) and line in layer.lines:
                sets[sets[:, :NO_CLASS].any(axis=1), NO_CLASS] = False
            allowed &= sets.take(section, axis=1)
        if self.interpretation.horizons:
            self._picks.restrict(allowed, line)
        self._wells.restrict(allowed, line)
        return allowed

    def _draws_only_bodies(self, layer: Painted) -> bool:
        """Whether blank means "not these bodies". Nothing else would say where they end."""
        painted = {index for label in layer.labels for index in self.legend.meaning(label)}
        is_drawn = layer.is_drawn and bool(self.interpretation.horizons)
        return is_drawn and painted <= set(self.legend.bodies)


def _inlines_first(line: Line) -> tuple[bool, int]:
    return line.direction == "crossline", line.position


def single_class(allowed: np.ndarray) -> np.ndarray:
    """The int8 index of each (class, ...) set that has one member, and `NO_CLASS` for the rest."""
    members = allowed.view(np.int8)
    indices = np.einsum("c,c...->...", np.arange(len(allowed), dtype=np.int8), members)
    return np.where(members.sum(axis=0, dtype=np.int8) == 1, indices, np.int8(NO_CLASS))
