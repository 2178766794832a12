"""A survey, whatever file it came from.

Cubes are (inline, crossline, sample) and sections are (sample, trace), everywhere.
"""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from common.errors import InputError
from seisfacies.io.amplitudes import Levels, clipped_rms, find_levels, muted
from seisfacies.io.options import Polarity

Direction = Literal["inline", "crossline"]
ALL = slice(None)
PROBE_INLINES = 16
PROBE_TRACES = 4096


class Line(NamedTuple):
    """One line of a survey, by its position in `Geometry.inlines` or `Geometry.crosslines`."""

    direction: Direction
    position: int

    @property
    def slices(self) -> tuple[slice, slice]:
        """The line as a block of the grid."""
        one = slice(self.position, self.position + 1)
        return (one, ALL) if self.direction == "inline" else (ALL, one)


@dataclass(frozen=True)
class Geometry:
    """Where a survey's samples are. A 2D line or a lone section is a grid of one inline.

    Attributes:
        inlines: Evenly stepped, ascending line numbers.
        crosslines: The same for crosslines.
        samples: The time or depth of each sample, or its index where the file does not say.
        unit: The unit of `samples`; None where they are indices.
        present: (inline, crossline), true where the file holds a trace.
        xy: (inline, crossline, 2) map coordinates, NaN where absent; None where unknown.
    """

    inlines: np.ndarray
    crosslines: np.ndarray
    samples: np.ndarray
    unit: Literal["ms", "m", "ft"] | None
    present: np.ndarray
    xy: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.inlines), len(self.crosslines), len(self.samples)

    @property
    def is_3d(self) -> bool:
        return min(self.shape[:2]) > 1

    def number(self, line: Line) -> int:
        """The number that the interpreter knows a line by."""
        return int((self.inlines if line.direction == "inline" else self.crosslines)[line.position])

    @property
    def interval(self) -> float:
        """The step between samples, in `unit`."""
        return round(float(self.samples[1] - self.samples[0]), 6)

    @property
    def vertical_label(self) -> str:
        """`Time (ms)`."""
        if self.unit is None:
            return "Sample"
        return f"{'Time' if self.unit == 'ms' else 'Depth'} ({self.unit})"

    @property
    def extent(self) -> str:
        """The three ranges, in words for a message."""
        return (
            f"inlines {span(self.inlines)}, crosslines {span(self.crosslines)}, "
            f"{span(self.samples)} {self.unit or 'samples'}"
        )


class Survey(ABC):
    """Amplitudes on a grid, read from disk as they are asked for.

    Attributes:
        polarity: Whether reading reverses it; None until the user or a run has settled that.
        is_picture: Whether it is an image, whose masks cover every pixel, the mutes too.
        attributes: Further cubes on its grid, which the network takes as channels.
        is_wiggle: False for an attribute such as impedance, which has no gain and no polarity.
    """

    name: str
    geometry: Geometry
    polarity: Polarity | None = None
    is_picture = False
    attributes: tuple["Survey", ...] = ()
    is_wiggle = True

    @abstractmethod
    def read_stored(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        """A new float32 block of the file's values, NaN where they are missing or dead."""

    @cached_property
    def project_name(self) -> str:
        """What results call it. A 2D line is given the name that it has in the user's picks."""
        return self.name

    @property
    def whole(self) -> "Survey":
        """The survey on all the lines of its file."""
        return self

    def read(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        """Amplitudes about 0, by grid positions. Missing ones are NaN, and muted ones 0."""
        return self.oriented(self.levels.centred(self.read_stored(inlines, crosslines)))

    def read_channels(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        """(channel, inline, crossline, sample): `read`, then each attribute at the same scale."""
        channels = [self.read(inlines, crosslines)]
        for each in self.attributes:
            values = each.read(inlines, crosslines) * np.float32(self.scale / each.scale)
            channels.append(self.oriented(values) if each.is_wiggle else values)
        return np.stack(channels) if self.attributes else channels[0][None]

    def channels(self, line: Line) -> np.ndarray:
        """One line as a network takes it: (channel, sample, trace)."""
        block = self.read_channels(*line.slices)
        return block.reshape(len(block), -1, block.shape[-1]).mT

    @property
    def wiggles(self) -> tuple[bool, ...]:
        """Which channels follow the gain and the polarity of the amplitudes."""
        return tuple(each.is_wiggle for each in (self, *self.attributes))

    def missing_in(self, traces: np.ndarray) -> np.ndarray:
        """Where (..., sample) amplitudes from `read` get no answer: absent, dead or muted."""
        return np.isnan(traces) if self.is_picture else np.isnan(traces) | muted(traces)

    def oriented(self, values: np.ndarray) -> np.ndarray:
        """`values` with the survey's polarity applied. Zeros keep their sign."""
        return 0 - values if self.polarity == "reversed" else values

    def keep_offset(self) -> None:
        """From now on, read the values as they are stored."""
        self.levels = Levels(0, None, clipped_rms(self.whole.probe))

    def section(self, line: Line) -> np.ndarray:
        """One line as (sample, trace)."""
        return self.read(*line.slices).reshape(-1, len(self.geometry.samples)).T

    def middle_line(self, direction: Direction) -> Line:
        """The line nearest the middle that is mostly live, or else the most live of those tried."""
        count, shares = self.geometry.shape[direction == "crossline"], {}
        step = -(-count // PROBE_INLINES)
        spread = range(count // 2 % step, count, step)
        for position in sorted(spread, key=lambda position: abs(position - count // 2)):
            line = Line(direction, position)
            shares[line] = np.isfinite(self.section(line)).any(axis=0).mean()
            if shares[line] > 0.5:
                break
        return max(shares, key=shares.__getitem__)

    @cached_property
    def levels(self) -> Levels:
        """Those of the whole file, so that a part of a survey is read as the whole is."""
        return find_levels(self.whole.probe, self.is_picture)

    @property
    def scale(self) -> float:
        """The RMS of the amplitudes that `read` gives."""
        return self.levels.scale

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the grid and of the probe's amplitudes."""
        grid = self.geometry
        return digest(grid.inlines, grid.crosslines, grid.samples, grid.present, self.probe)

    @property
    def probe(self) -> np.ndarray:
        """A few thousand live traces as stored, evenly spread and always the same."""
        inlines, crosslines, samples = self.geometry.shape
        inline_step = -(-inlines // max(PROBE_INLINES, PROBE_TRACES // crosslines))
        crossline_step = -(-crosslines * min(inlines, PROBE_INLINES) // PROBE_TRACES)
        spread = [(slice(inline_step // 2, None, inline_step), slice(None, None, crossline_step))]
        # The spread can miss every live trace of a survey that is nearly all padding.
        for block in spread + [Line("inline", position).slices for position in range(inlines)]:
            traces = self.read_stored(*block).reshape(-1, samples)
            live = ~np.isnan(traces).all(axis=1)
            if live.any():
                return traces[live]
        raise InputError(f"{self.name}: every trace is dead or constant ({self.geometry.extent}).")


def span(values: np.ndarray) -> str:
    """`300 to 700`."""
    return f"{np.nanmin(values):.10g} to {np.nanmax(values):.10g}"


def digest(*arrays: np.ndarray) -> str:
    """A short hash of some arrays' shapes and values."""
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(str(array.shape).encode() + array.tobytes())
    return hashed.hexdigest()[:16]
