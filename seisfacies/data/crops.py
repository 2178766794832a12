"""Lines as a network takes them, and where to crop them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from common.classes import NO_CLASS
from seisfacies.data.carrying import carried
from seisfacies.data.lines import LabelledLine
from seisfacies.data.sets import pack
from seisfacies.io.labels.base import single_class
from seisfacies.networks.sizes import normalised, resized

# The side, in traces, of the map's cells. Labels in one cell say much the same.
CELL_TRACES = 32


class Section:
    """A line's normalised (channel, sample, trace) amplitudes and packed label sets.

    Args:
        item: The line.
        classes: The label values, in the order of the network's outputs.
        size: The size to resample both to, if any.
        tiers: The classes by age. With them, tops are carried to the traces that have no labels.
    """

    def __init__(
        self,
        item: LabelledLine,
        classes: Sequence[int],
        size: int | None,
        tiers: Sequence[Sequence[int]] = (),
    ) -> None:
        values, allowed = item.read_sets(classes)
        self.amplitudes = normalised(values, item.survey.scale).contiguous()
        if len(tiers) > 1:
            is_missing = item.survey.missing_in(values[0].T).T
            allowed = carried(self.amplitudes[0].numpy(), allowed, tiers) | is_missing
        self._chances = _trace_chances(allowed)
        self.bits = pack(allowed)
        if size:
            self.amplitudes = resized(self.amplitudes[None], (size, size))[0]
            self.bits = F.interpolate(self.bits[None], size, mode="nearest-exact")[0]

    def centre(self, width: int, random: np.random.Generator) -> int:
        """The middle of a crop that holds a random labelled trace."""
        traces = len(self._chances)
        trace = random.choice(traces, p=self._chances)
        # Crops may hang a little over a line's ends, as the padding at prediction does.
        margin = min(width * 3 // 8, traces // 2)
        return int(np.clip(trace + random.integers(-margin, margin + 1), margin, traces - margin))

    def crop(self, centre: int, samples: int, traces: int) -> tuple[Tensor, Tensor]:
        _, height, width = self.bits.shape
        left = centre - traces // 2
        # Negative padding cuts.
        sides = [-left, left + traces - width, 0, samples - height]
        return F.pad(self.amplitudes, sides), F.pad(self.bits, sides)


def line_chances(lines: Sequence[LabelledLine]) -> np.ndarray:
    """Each line's chance of being drawn: the map cells that it labels, shared with other lines.

    A line of sparse clicks thus counts as much as a full one, and a diagonal traverse as one line.
    """
    cells = [
        {
            (item.survey, item.line.direction, item.line.position // CELL_TRACES, cell)
            for cell in np.unique(np.flatnonzero(item.traces) // CELL_TRACES).tolist()
        }
        for item in lines
    ]
    sharing = Counter(cell for own in cells for cell in own)
    weights = np.array(
        [sum(1 / sharing[cell] for cell in sorted(own, key=lambda c: c[3])) for own in cells]
    )
    return weights / weights.sum()


def _trace_chances(allowed: np.ndarray) -> np.ndarray:
    """Weigh traces so that each class of a line, however rare, draws crops equally often.

    The samples that allow several classes count as one more.
    """
    kinds = single_class(allowed).astype(np.intp) - NO_CLASS
    kinds[allowed.all(axis=0)] = len(allowed) + 1
    weights = 1 / np.bincount(kinds.ravel(), minlength=len(allowed) + 2).clip(1)
    weights[-1] = 1e-12  # No label; not zero, as every label of a line may lie on dead traces.
    by_trace = weights[kinds].sum(axis=0)
    return by_trace / by_trace.sum()
