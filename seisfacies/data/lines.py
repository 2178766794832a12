"""The labelled lines of a survey."""

import hashlib
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from seisfacies.io.labels.base import Labels, single_class
from seisfacies.io.labels.opening import Labelled
from seisfacies.io.survey import Direction, Line, Survey

# A line with fewer traces is too short to read structure from.
MIN_LINE_TRACES = 32
HASH_SPACING = 17  # A prime, so that lines numbered in steps have hashes too.


@dataclass(frozen=True, eq=False)
class LabelledLine:
    """A line of a survey, with the labels of the `traces` that are true."""

    survey: Survey
    labels: Labels
    line: Line
    traces: np.ndarray

    @classmethod
    def of(cls, survey: Survey, labels: Labels, line: Line) -> Self:
        """`line` with all of its labels."""
        return cls(survey, labels, line, labels.coverage[line.slices].ravel())

    @property
    def name(self) -> str:
        return line_name(self.survey, self.line)

    @property
    def has_only_tops(self) -> bool:
        """Whether all of its labels lie along wells that have tops."""
        along_wells = self.labels.interpretation.paths.coverage[self.line.slices].ravel()
        return bool(along_wells[self.traces].all())

    def trace_hashes(self) -> set[int]:
        return trace_hashes_of(self.survey, self.line, self.traces)

    def is_among(self, hashes: Collection[int]) -> bool:
        """Whether most of its hashes are known. A line that only crosses known ones has few."""
        own = self.trace_hashes()
        return 2 * sum(each in hashes for each in own) > len(own)

    def read_sets(self, classes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The line's `channels`, NaN where missing, and which of `classes` each sample allows.

        The sets are (class, sample, trace). Missing and muted samples have no label.
        """
        channels, allowed = self.survey.channels(self.line), self.allowed()
        own = [*self.labels.classes]
        if own != list(classes):
            rows = [own.index(value) if value in own else len(own) for value in classes]
            allowed = np.concatenate([allowed, allowed.all(axis=0, keepdims=True)])[rows]
        return channels, allowed | (self.survey.missing_in(channels[0].T).T | ~self.traces)

    def read(self, classes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Channels, and the index in `classes` of each sample that allows only one of them."""
        channels, allowed = self.read_sets(classes)
        return channels, single_class(allowed)

    def allowed(self) -> np.ndarray:
        return self.labels.allowed(self.line)


def trace_hashes_of(survey: Survey, line: Line, traces: np.ndarray | bool = True) -> set[int]:
    """Hashes of some of a line's `traces`, by which a run knows what it has trained on.

    They are picked by line numbers, so a copy or a part of the survey gives the same ones.
    """
    geometry, number = survey.geometry, survey.geometry.number(line)
    across = geometry.crosslines if line.direction == "inline" else geometry.inlines
    stored = survey.read_stored(*line.slices).reshape(len(across), -1)
    picked = survey.oriented(stored[traces & ((across + number) % HASH_SPACING == 0)])
    if geometry.unit and not geometry.is_3d:  # A 2D line is padded to the length of others.
        picked = picked[:, ~np.isnan(stored).all(axis=0)]
    return {zlib.crc32(trace.tobytes()) for trace in picked if not np.isnan(trace).all()}


def line_name(survey: Survey, line: Line) -> str:
    if not survey.geometry.is_3d:
        return survey.name
    return f"{line.direction} {survey.geometry.number(line)}"


def labelled_traces(lines: Sequence[LabelledLine]) -> np.ndarray:
    """The `traces` of some lines of one survey, as an (inline, crossline) mask."""
    traces = np.zeros_like(lines[0].survey.geometry.present)
    for item in lines:
        on_line = traces[item.line.slices]
        on_line |= item.traces.reshape(on_line.shape)
    return traces


def classes_of(labelled: Labelled) -> dict[int, str]:
    return dict(sorted(item for _, labels in labelled for item in labels.classes.items()))


def fingerprint_of(labelled: Labelled) -> str:
    hashes = " ".join(survey.fingerprint + labels.fingerprint for survey, labels in labelled)
    return hashlib.sha256(hashes.encode()).hexdigest()[:16]


def lines_of(labelled: Labelled) -> list[LabelledLine]:
    """Only those with labels: a line along a well has none where its intervals were left out."""
    lines = (
        LabelledLine.of(survey, labels, line)
        for survey, labels in labelled
        for line in covering_lines(labels, directions_of(survey))
    )
    return [item for item in lines if item.traces.any()]


def directions_of(survey: Survey) -> list[Direction]:
    """The directions in which a survey's lines are long enough to predict along."""
    inlines, crosslines, _ = survey.geometry.shape
    lengths: dict[Direction, int] = {"inline": crosslines, "crossline": inlines}
    enough = min(MIN_LINE_TRACES, max(lengths.values()))
    return [direction for direction, traces in lengths.items() if traces >= enough]


def covering_lines(labels: Labels, directions: Sequence[Direction]) -> list[Line]:
    """The labelled lines in `directions` if they hold every label, and otherwise all."""
    lines = [line for line in labels.lines if line.direction in directions]
    left = labels.coverage.copy()
    for line in lines:
        left[line.slices] = False
    return labels.lines if left.any() else lines


def evenly_spread(lines: list[LabelledLine], most: int) -> list[LabelledLine]:
    step = -(-len(lines) // most)
    return lines[step // 2 :: step]
