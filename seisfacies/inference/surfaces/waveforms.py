"""The amplitudes around a horizon, and the peaks, troughs and zero crossings among them."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F

from seisfacies.io.horizons.ties import Phase

# Samples kept on each side of the horizon, and how far an event is looked for.
SLAB_REACH = 20
EVENT_REACH = 6
# Samples on each side of the picks in their mean waveform.
TEMPLATE_REACH = 8


@dataclass(frozen=True)
class Slab:
    """A window of each trace. Missing samples, and those beyond the window, are 0.

    Attributes:
        amplitudes: (..., sample), in half precision.
        first: (...), the position of each window's first sample.
    """

    amplitudes: Tensor
    first: Tensor

    @classmethod
    def cut(cls, traces: Tensor, centres: Tensor, stride: int) -> Self:
        """Keep every `stride`-th sample near `centres`. Positions then count in strides."""
        first = (centres / stride).round() - SLAB_REACH
        return cls(_windows(traces[..., ::stride], first, 2 * SLAB_REACH + 1).half(), first)

    def __getitem__(self, inlines: slice) -> "Slab":
        return Slab(self.amplitudes[inlines], self.first[inlines])

    def around(self, positions: Tensor, reach: int) -> Tensor:
        """(2 * reach + 1, ...) amplitudes, centred on the fractional `positions`."""
        start = positions - self.first - reach
        windows = _windows(self.amplitudes, start.floor(), 2 * reach + 2)
        windows = windows.movedim(-1, 0).contiguous().float()
        return windows[:-1].lerp(windows[1:], start - start.floor())

    def to_event(self, positions: Tensor, phase: Phase) -> Tensor:
        """The signed distance to the nearest event of this `phase`; infinite if none is near."""
        nearest = positions.round()
        signal, top = self.around(nearest, EVENT_REACH), -float(EVENT_REACH)
        if phase in ("peak", "trough"):  # These are the zero crossings of the slope.
            signal, top = signal.diff(dim=0), top + 0.5
        if phase in ("trough", "rising zero crossing"):
            signal = -signal
        above, below = signal[:-1], signal[1:]
        offsets = top + torch.arange(len(above)).view(-1, *[1] * positions.ndim)
        distances = offsets + above / (above - below) + (nearest - positions)
        distances = distances.where((above > 0) & (below <= 0), torch.inf)
        return distances.gather(0, distances.abs().min(0, keepdim=True).indices)[0]


def _windows(traces: Tensor, first: Tensor, length: int) -> Tensor:
    """`length` samples of each trace, from its own `first`."""
    rows = F.pad(traces, (length, length)).flatten(0, -2).unfold(1, length, 1)
    starts = (first.long().ravel() + length).clamp(0, rows.shape[1] - 1)
    return rows[torch.arange(len(rows)), starts].view(*first.shape, length)
