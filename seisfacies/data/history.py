"""Which labels a run has not learned from yet, and whether they only correct it."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from common.errors import InputError
from seisfacies.data.lines import LabelledLine, labelled_traces
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.graph.legend import Legend
from seisfacies.io.horizons.ties import Ties
from seisfacies.io.lines.survey import lines_with
from seisfacies.io.survey import Survey

# With more labelled traces than this, it is the labels that hold a map still.
MAX_HASHED_TRACES = 100_000
LABEL_BITS = 31  # With 32 for the place, a hash fits a signed 64-bit tensor.
# A label bears on the traces within this share of the survey's longer side.
REACH = 0.05
# A correction changes no more of the labels, and its further traces reach no more of the survey.
MAX_CHANGED_SHARE, MAX_REACHED_SHARE = 0.5, 0.08


class Parent(NamedTuple):
    """What a run to fine-tune knows, as its `FaciesModel` has it.

    Attributes:
        boundaries: The names of the rows of its `ties`.
        has_paint: Whether it has classes that those picks do not outline.
    """

    legend: Legend
    graph: KnowledgeGraph
    trace_hashes: Collection[int]
    label_hashes: Collection[int]
    has_same_attributes: bool = True
    ties: Ties | None = None
    boundaries: Sequence[str] = ()
    has_paint: bool = False

    def knows(self, survey: Survey) -> bool:
        return any(_survey_hash(each) in self.label_hashes for each in lines_with(survey))


class News(NamedTuple):
    """The lines that hold new or changed labels, each with only those traces."""

    lines: list[LabelledLine]
    is_correction: bool

    @property
    def is_painted(self) -> bool:
        """Whether any of them lies on a trace with a mask, a label cube or a point."""
        return any(
            (layer.coverage[item.line.slices].ravel() & item.traces).any()
            for item in self.lines
            for layer in item.labels.interpretation.painted
        )


def label_hashes(lines: list[LabelledLine], earlier: Collection[int] = ()) -> set[int]:
    """A number for each survey, and for each labelled trace one of its place and its labels.

    The `earlier` ones of a parent run stay, except where a trace has been labelled again.
    """
    if _count(lines) > MAX_HASHED_TRACES:
        return set()
    hashes = {each for item in lines for each in _hashes(item)}
    places = {each >> LABEL_BITS for each in hashes}
    kept = {each for each in earlier if each >> LABEL_BITS not in places}
    return hashes | kept | {_survey_hash(item.survey) for item in lines}


def find_news(lines: list[LabelledLine], parent: Parent) -> News:
    """Compare `lines` with a run's labels: trace by trace on its own survey, else line by line."""
    if not any(parent.knows(item.survey) for item in lines) or _count(lines) > MAX_HASHED_TRACES:
        return News([item for item in lines if not item.is_among(parent.trace_hashes)], False)
    places = {each >> LABEL_BITS for each in parent.label_hashes}
    changed, added = [], []
    for item in lines:
        hashes, is_new = _hashes(item), np.zeros((2, len(item.traces)), bool)
        is_new[0, item.traces] = [each not in parent.label_hashes for each in hashes]
        is_new[1, item.traces] = [each >> LABEL_BITS not in places for each in hashes]
        changed += [replace(item, traces=is_new[0])] if is_new[0].any() else []
        added.append(replace(item, traces=is_new[1]))
    is_correction = (
        0 < _count(changed) <= MAX_CHANGED_SHARE * len(places)
        and parent.has_same_attributes
        and all(item.survey in lines_with(lines[0].survey) for item in lines)
        and lines[0].labels.legend == parent.legend
        and _is_local(added, News(changed, False).is_painted)
    )
    return News(changed, bool(is_correction))


def require_earlier_paint(lines: list[LabelledLine], parent: Parent) -> None:
    """A run keeps no paint, so training on new paint alone would make it forget the old."""
    if not (parent.has_paint and parent.knows(lines[0].survey)):
        return
    old, new = (
        {h >> LABEL_BITS for h in each} for each in (parent.label_hashes, label_hashes(lines))
    )
    if new and lines[0].labels.legend == parent.legend and 2 * len(old & new) < len(old):
        raise InputError(
            f"{lines[0].labels.interpretation.origin}: lacks most of the painted labels of "
            "--from_run, which it would forget. Give --data.labels a folder with the old ones too."
        )


def _is_local(added: list[LabelledLine], is_painted: bool) -> bool:
    """Whether labels on further traces reach little of their survey, and of each 2D line."""
    lines = lines_with(added[0].survey)
    if len(lines) == 1:
        return bool(_reached(added).mean() <= MAX_REACHED_SHARE)
    reached = [_reached([item]) for item in added]
    share = sum(map(np.sum, reached)) / sum(line.geometry.present.size for line in lines)
    is_part_of_each = all(each.mean() <= MAX_CHANGED_SHARE for each in reached)
    return not is_painted and bool(share <= MAX_REACHED_SHARE) and is_part_of_each


def _reached(lines: list[LabelledLine]) -> np.ndarray:
    traces = labelled_traces(lines)
    if not traces.any():
        return traces
    return ndimage.distance_transform_edt(~traces) <= REACH * max(traces.shape)


def _survey_hash(survey: Survey) -> int:
    return zlib.crc32(survey.fingerprint.encode())


def _count(lines: list[LabelledLine]) -> int:
    return sum(int(item.traces.sum()) for item in lines)


def _hashes(item: LabelledLine) -> list[int]:
    allowed, survey = item.allowed()[:, :, item.traces], _survey_hash(item.survey)
    packed = np.packbits(np.moveaxis(allowed, 2, 0).reshape(allowed.shape[2], -1), axis=1)
    order = 1 if item.line.direction == "inline" else -1
    cells = [(item.line.position, trace)[::order] for trace in np.flatnonzero(item.traces).tolist()]
    return [
        zlib.crc32(f"{cell}".encode(), survey) << LABEL_BITS | zlib.crc32(sets.tobytes()) >> 1
        for cell, sets in zip(cells, packed, strict=True)
    ]
