"""What a run keeps of its horizons' picks, so that its surfaces pass through them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np

from seisfacies.io.lines.survey import lines_with
from seisfacies.io.survey import ALL, Geometry, Survey

Phase = Literal["peak", "trough", "falling zero crossing", "rising zero crossing"]

# Where amplitudes are kept, in samples from each pick, and their clip in RMS amplitudes.
WITNESS_OFFSETS = np.array([-3, 0, 3])
WITNESS_CLIP = 6
MAX_WITNESSES = 200
MIN_WITNESSES = 4  # Lines share their numbers, and fewer picks may fit another by chance.
MAX_SKIPPED_TRACES = 64
MIN_CORRELATION = 0.98
# Among more sections than this, a section's picks are looked for under its own name only.
MAX_UNNAMED_SURVEYS = 20


@dataclass(frozen=True)
class Style:
    """How a horizon was picked. It holds for any survey.

    Attributes:
        phase: The event that the picks sit on, if any.
        offset: How far beneath that event they sit, in strides.
        stride: The step in samples at which its wavelet has about ten samples a period.
        erodes: Where it meets the horizon beneath, it is the one that goes on.
        waveform: The mean of the unit waveforms around the picks, a stride apart.
    """

    phase: Phase | None = None
    offset: float = 0.0
    stride: int = 1
    erodes: bool = False
    waveform: Sequence[float] = ()


@dataclass(frozen=True)
class SurveyPicks:
    """The picks on one survey, by line number and Z, so that they fit any part of it.

    Attributes:
        lines: (trace, 2) inline and crossline numbers.
        z: (horizon, trace) times or depths; NaN where unpicked, and infinite where absent.
        amplitudes: (horizon, trace, 3) amplitudes around each pick, which identify the survey.
    """

    lines: np.ndarray
    z: np.ndarray
    amplitudes: np.ndarray

    @classmethod
    def on(cls, survey: Survey, positions: np.ndarray) -> Self:
        """Keep (horizon, inline, crossline) sample `positions` of `survey`."""
        geometry = survey.geometry
        rows, columns = np.nonzero(~np.isnan(positions).all(axis=0))
        positions = positions[:, rows, columns].astype(float)
        return cls(
            np.stack([geometry.inlines[rows], geometry.crosslines[columns]], 1).astype(np.int32),
            (geometry.samples[0] + geometry.interval * positions).astype(np.float32),
            _amplitudes_at(survey, rows, columns, positions),
        )

    def positions(
        self, geometry: Geometry, inlines: slice = ALL, crosslines: slice = ALL
    ) -> np.ndarray:
        """The picks in a block of `geometry`, as (horizon, inline, crossline) sample positions."""
        numbers = geometry.inlines[inlines], geometry.crosslines[crosslines]
        kept, rows, columns = self._cells(*numbers)
        positions = np.full((len(self.z), *map(len, numbers)), np.nan, np.float32)
        positions[:, rows, columns] = self._samples(geometry, kept)
        return positions

    def belong_to(self, survey: Survey, fewest: int = 1) -> bool:
        """Whether `survey` has the same amplitudes at the picks, but for its gain and mutes."""
        geometry = survey.geometry
        cells = self._cells(geometry.inlines, geometry.crosslines)
        kept, rows, columns = (each[:: len(each) // MAX_WITNESSES + 1] for each in cells)
        theirs = _amplitudes_at(survey, rows, columns, self._samples(geometry, kept))
        pairs = np.stack([self.amplitudes[:, kept].ravel(), theirs.ravel()]).astype(float)
        pairs = pairs[:, (pairs != 0).all(axis=0)]
        if pairs.shape[1] < fewest * len(WITNESS_OFFSETS) or not np.ptp(pairs, axis=1).all():
            return False
        return bool(np.corrcoef(pairs)[0, 1] >= MIN_CORRELATION)

    def _cells(self, inlines: np.ndarray, crosslines: np.ndarray) -> tuple[np.ndarray, ...]:
        """The indices of the picked traces among these line numbers, and their grid positions."""
        axes = list(zip((inlines, crosslines), self.lines.T, strict=True))
        kept = np.flatnonzero(np.logical_and(*(np.isin(own, axis) for axis, own in axes)))
        return kept, *(np.searchsorted(axis, own[kept]) for axis, own in axes)

    def _samples(self, geometry: Geometry, kept: np.ndarray) -> np.ndarray:
        # Rounding keeps a pick that is on a sample's own time on that sample.
        return ((self.z[:, kept].astype(float) - geometry.samples[0]) / geometry.interval).round(3)


@dataclass(frozen=True, eq=False)
class Ties:
    """A run's horizons, from the top.

    Attributes:
        styles: How each was picked.
        surveys: The picks on each survey, by its name.
        limits: Where paint has no pick: the shallowest Z that it allows each, and then the deepest.
    """

    styles: list[Style]
    surveys: dict[str, SurveyPicks]
    limits: dict[str, SurveyPicks] = field(default_factory=dict)

    def picks_on(self, survey: Survey) -> SurveyPicks | None:
        """The picks that were made on `survey`, or on a copy or a part of it."""
        return _made_on(survey, self.surveys)

    def limits_on(self, survey: Survey) -> SurveyPicks | None:
        return _made_on(survey, self.limits)

    def other_lines(self, labelled: Sequence[Survey]) -> list[Survey]:
        """The 2D lines that have its picks and no new labels, unless most are `labelled` again."""
        picked = [line for line in lines_with(labelled[0]) if self.picks_on(line)]
        others = [line for line in picked if line not in labelled]
        return others if 2 * len(others) >= len(picked) else []

    def to_plain(self) -> dict[str, Any]:
        styles = [asdict(style) for style in self.styles]
        return {"styles": styles, "surveys": [*self.surveys], "limits": [*self.limits]}

    def arrays(self) -> dict[str, np.ndarray]:
        """What is too large for `to_plain`."""
        return {
            f"{kind}.{index}.{name}": array
            for kind, surveys in (("picks", self.surveys), ("limits", self.limits))
            for index, picks in enumerate(surveys.values())
            for name, array in vars(picks).items()
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any], array: Callable[[str], np.ndarray]) -> Self:
        surveys, limits = (
            {
                name: SurveyPicks(*(array(f"{kind}.{index}.{f.name}") for f in fields(SurveyPicks)))
                for index, name in enumerate(names)
            }
            for kind, names in (("picks", plain["surveys"]), ("limits", plain.get("limits", [])))
        )
        return cls([Style(**style) for style in plain["styles"]], surveys, limits)


def is_repeated(earlier: np.ndarray, is_given: np.ndarray) -> bool:
    """Whether labels on these traces are a horizon's whole edited set, and not additions to it.

    Then those of its `earlier` picks that they lack were deleted.
    """
    is_known = is_given[~np.isnan(earlier)]
    return bool(2 * is_known.sum() > is_known.size or not is_known.size)


def _made_on(survey: Survey, by_name: dict[str, SurveyPicks]) -> SurveyPicks | None:
    if (own := by_name.get(survey.name)) and own.belong_to(survey):
        return own
    names = {line.name for line in lines_with(survey)}
    others = [picks for name, picks in by_name.items() if name not in names]
    others = others if len(others) <= MAX_UNNAMED_SURVEYS else []
    fewest = MIN_WITNESSES if len(by_name) + len(names) > 2 else 1
    return next((picks for picks in others if picks.belong_to(survey, fewest)), None)


def read_traces(
    survey: Survey, rows: np.ndarray, columns: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Scattered traces, sorted by row and then by column, read a run of near ones at a time."""
    cuts = np.flatnonzero((np.diff(rows) != 0) | (np.diff(columns) > MAX_SKIPPED_TRACES)) + 1
    for start, stop in pairwise([0, *cuts, len(rows)] if len(rows) else []):
        row, own = rows[start], columns[start:stop]
        block = survey.read(slice(row, row + 1), slice(own[0], own[-1] + 1))
        yield slice(start, stop), block[0, own - own[0]]


def _amplitudes_at(
    survey: Survey, rows: np.ndarray, columns: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """Scaled amplitudes around (horizon, trace) `positions`; 0 where there is no pick or data."""
    at = np.floor(positions.round(3))[..., None] + WITNESS_OFFSETS
    is_inside = (at >= 0) & (at < len(survey.geometry.samples))
    at, found = np.where(is_inside, at, 0).astype(int), np.zeros(at.shape, np.float16)
    for run, traces in read_traces(survey, rows, columns):
        values = traces[np.arange(len(traces))[:, None], at[:, run]] / survey.scale
        found[:, run] = np.nan_to_num(values).clip(-WITNESS_CLIP, WITNESS_CLIP)
    return found * is_inside
