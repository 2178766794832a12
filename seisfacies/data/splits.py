"""The split of labelled lines into training and validation."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.data.lines import LabelledLine, labelled_traces
from seisfacies.data.patches import hold_out

HELD_OUT = 0.1
MIN_LINES_TO_SPARE_ONE = 4
MIN_GAP_TRACES = 4
WELL_STEP = 5  # One well in so many is held out.
# A survey with more of its traces labelled leaves nothing to predict, so a run is for another.
MAX_SHARE_FOR_PATCHES = 0.9


class Split(NamedTuple):
    """`is_unseen` is false where this run, or the one to fine-tune, trains on the validation."""

    training: list[LabelledLine]
    validation: list[LabelledLine]
    method: str
    is_unseen: bool = True


def split_lines(
    lines: list[LabelledLine], new: list[LabelledLine], is_blind: bool, seed: int
) -> Split:
    """Hold out only labels that are `new` to the run to fine-tune, if there are any."""
    split = (
        _well_split(lines, new or lines) or _patch_split(lines, new or lines) if is_blind else None
    )
    if not split:
        split = blind_split(new or lines) if is_blind else random_split(new or lines, seed)
        fresh = {(item.survey, item.line): item.traces for item in new or lines}
        old = [
            replace(i, traces=i.traces & ~fresh.get((i.survey, i.line), np.False_)) for i in lines
        ]
        split = split._replace(training=split.training + _labelled(old))
    if new:
        return split
    method = f"{split.method} but NOT BLIND, as --from_run trained on it"
    return split._replace(method=method, is_unseen=False)


def correction_split(lines: list[LabelledLine], corrected: list[LabelledLine]) -> Split:
    """The corrected labels are blind to the run that they correct."""
    training, count = [], 0
    for survey in dict.fromkeys(item.survey for item in lines):
        own = [item for item in corrected if item.survey is survey]
        held = labelled_traces(own) if own else np.zeros_like(survey.geometry.present)
        training += _within([item for item in lines if item.survey is survey], ~held)
        count += int(held.sum())
    method = f"{counted(count, 'corrected trace')}, before training on them"
    return Split(training, corrected, method)


def wells_of(lines: list[LabelledLine]) -> list[str]:
    """The wells that label a trace of these lines."""
    return sorted({name for item in lines for name in item.labels.interpretation.paths.traces})


def split_wells(lines: list[LabelledLine], names: Collection[str]) -> Split:
    """Hold out every trace that these wells pass through, on every line."""
    masks = {
        labels: labels.interpretation.paths.mask(names) for labels in {i.labels for i in lines}
    }
    training, validation = (
        [part for i in lines for part in _within([i], masks[i.labels] == is_held)]
        for is_held in (False, True)
    )
    return Split(training, validation, f"{listed(sorted(names), 5)} held out")


def _well_split(lines: list[LabelledLine], eligible: list[LabelledLine]) -> Split | None:
    """Where wells are the only labels, whole wells are held out."""
    if not (names := wells_of(lines)) or split_wells(lines, names).training:
        return None
    if eligible is not lines:
        names = [name for name in names if split_wells(eligible, [name]).validation]
    split = split_wells(lines, names[min(len(names), WELL_STEP) // 2 :: WELL_STEP])
    if split.training and split.validation:
        return split
    return Split(lines, lines, "NOT BLIND, as no well can be spared", is_unseen=False)


def _patch_split(lines: list[LabelledLine], eligible: list[LabelledLine]) -> Split | None:
    """For one partly labelled survey: hold out patches that are as hard as the rest of it."""
    survey, labels = lines[0].survey, lines[0].labels
    if any(item.survey is not survey for item in lines):
        return None
    labelled, present = labelled_traces(lines), survey.geometry.present
    kinds = [kind & labelled for kind in labels.interpretation.kinds]
    if all(kind.sum() > MAX_SHARE_FOR_PATCHES * present.sum() for kind in kinds):
        return None
    held, distance, survey_distance = hold_out(kinds, present, labelled_traces(eligible))
    training, validation = _within(lines, ~held), _within(lines, held)
    method = (
        f"{counted(int((held & labelled).sum()), 'trace')} held out, on average {distance:.0f} "
        f"traces from the nearest label, against {survey_distance:.0f} for the whole survey"
    )
    return Split(training, validation, method) if training and validation else None


def _within(lines: list[LabelledLine], mask: np.ndarray) -> list[LabelledLine]:
    return _labelled([replace(i, traces=i.traces & mask[i.line.slices].ravel()) for i in lines])


def _labelled(lines: list[LabelledLine]) -> list[LabelledLine]:
    return [item for item in lines if item.traces.any()]


def blind_split(lines: list[LabelledLine]) -> Split:
    """Hold out a tenth of the lines, side by side, or with few lines a tenth of each."""
    if len(lines) < MIN_LINES_TO_SPARE_ONE:
        return _split_each_line(lines)
    direction = Counter(item.line.direction for item in lines).most_common(1)[0][0]
    parallel = [item for item in lines if item.line.direction == direction]
    count = max(1, round(HELD_OUT * len(parallel)))
    first = (len(parallel) - count) // 2
    validation = parallel[first : first + count]

    # Neighbours and crossing lines see the same rock, so their labels near the block go too.
    survey, gap = validation[0].survey, max(MIN_GAP_TRACES, count // 2)
    low, high = validation[0].line.position - gap, validation[-1].line.position + gap
    neighbours = parallel[max(0, first - count // 2) : first + count + count // 2]
    training = []
    for item in lines:
        if item.survey is survey and item.line.direction != direction:
            positions = np.arange(len(item.traces))
            item = replace(item, traces=item.traces & ((positions < low) | (positions > high)))
        elif item in neighbours or (item.survey is survey and low <= item.line.position <= high):
            continue
        if item.traces.any():
            training.append(item)
    if not training:
        return _split_each_line(lines)
    names = " to ".join(dict.fromkeys([validation[0].name, validation[-1].name]))
    return Split(training, validation, f"{names}, held out whole")


def random_split(lines: list[LabelledLine], seed: int) -> Split:
    """The paper's split. In a fully labelled cube it is not blind: neighbours are near copies."""
    if len(lines) < 2:
        raise InputError("--data.validation random needs two labelled lines. Use blind.")
    shuffled = [lines[index] for index in np.random.default_rng(seed).permutation(len(lines))]
    count = max(1, round(HELD_OUT * len(lines)))
    return Split(shuffled[count:], shuffled[:count], "a random tenth of the lines, so not blind")


def _split_each_line(lines: list[LabelledLine]) -> Split:
    training, validation = [], []
    for item in lines:
        # Each labelled trace's place among the labelled, from 0 to 1.
        place = (np.cumsum(item.traces) - 1) / max(1, item.traces.sum() - 1)
        training.append(replace(item, traces=item.traces & (place < 1 - 1.5 * HELD_OUT)))
        validation.append(replace(item, traces=item.traces & (place > 1 - HELD_OUT)))
    training, validation = _labelled(training), _labelled(validation)
    if not (training and validation):
        raise InputError("Too few traces are labelled to hold any out. Label a whole line.")
    return Split(training, validation, "the last tenth of each labelled line, held out")
