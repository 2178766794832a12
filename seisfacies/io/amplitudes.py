"""The levels that a file stores amplitudes at: their zero, their scale, and what fills a mute."""

from typing import NamedTuple

import numpy as np

MUTE_AT_END = 3  # Samples. One or two zeros occur by chance in 8-bit data.
MUTE_INSIDE = 16
FILL_AT_END = 8  # Clipping repeats a value too, but not for so long.
# An offset in RMS amplitudes, or a share of padding, that is too small to change an answer.
SLIGHT = 0.1
ZERO_TRACES = 256
SPIKE = 20  # Times the 90th percentile of the sizes.
WILD = 200  # Times the scale. No reflection is this strong, and it would mislead a network.
DEAD = 1e-3  # Likewise, for the largest size in a trace.


class Levels(NamedTuple):
    """How stored values relate to amplitudes.

    Attributes:
        zero: The stored value of no amplitude, such as 128 in unsigned bytes.
        fill: The stored value of muted samples, where they must be set to 0.
        scale: The RMS amplitude, with the strongest 1% clipped.
        limit: The size above which a value is set to 0, in a file that has such damage. A trace
            that is mostly above it is dead.
    """

    zero: float
    fill: float | None
    scale: float
    limit: float | None = None

    def centred(self, stored: np.ndarray) -> np.ndarray:
        """(..., sample) values as amplitudes about 0, with mutes at exactly 0."""
        amplitudes = stored - np.float32(self.zero) if self.zero else stored
        if self.limit:
            is_wild = np.abs(amplitudes) > self.limit
            amplitudes = np.where(is_wild, np.float32(0), amplitudes)
            amplitudes[is_wild.mean(axis=-1) > 0.5] = np.nan
        if self.fill is None:
            return amplitudes
        return np.where(muted(stored, self.fill), np.float32(0), amplitudes)


def find_levels(traces: np.ndarray, is_picture: bool) -> Levels:
    """The levels of some live (trace, sample) values. Spikes and mutes do not move them.

    A picture's mutes need not be found, so a little padding near 0 stays as it is stored.
    """
    fill = _find_fill(traces)
    few = traces[:: -(-len(traces) // ZERO_TRACES)]
    is_mute = np.zeros(few.shape, bool) if fill is None else muted(few, fill)
    signal = np.where(is_mute, np.nan, few)
    zero = float(np.nanmedian(signal)) if np.isfinite(signal).any() else 0.0
    slight = SLIGHT * clipped_rms(signal - zero)
    if abs(zero) < slight:
        zero = 0.0
        if not fill or (is_picture and abs(fill) < slight and is_mute.mean() < SLIGHT):
            fill = None
    amplitudes = Levels(zero, fill, 1.0).centred(traces)
    scale = clipped_rms(amplitudes)
    return Levels(
        zero, fill, scale, WILD * scale if (abs(amplitudes) > WILD * scale).any() else None
    )


def clipped_rms(traces: np.ndarray) -> float:
    """The RMS without zeros, spikes or nearly dead traces, with the strongest 1% clipped."""
    sizes = np.nan_to_num(np.abs(traces, dtype=np.float64))
    if not sizes.any():
        return 1.0
    strong = np.percentile(sizes[sizes > 0], 90)
    sizes = sizes[sizes.max(axis=1) > DEAD * strong]
    sizes = sizes[(sizes > 0) & (sizes < SPIKE * strong)]
    return float(np.sqrt(np.mean(np.minimum(sizes, np.percentile(sizes, 99)) ** 2)))


def muted(block: np.ndarray, fill: float = 0) -> np.ndarray:
    """True in the runs of `fill` at the ends of (..., sample) traces, and in long runs inside."""
    is_fill = block == fill
    is_mute = np.zeros_like(is_fill)
    some = np.count_nonzero(is_fill, axis=-1) >= MUTE_AT_END
    # With this much fill beyond each end, a short run there is as long as one inside must be.
    margin = MUTE_INSIDE - MUTE_AT_END
    padded = np.pad(is_fill[some], ((0, 0), (margin, margin)), constant_values=True)
    starts, length = padded, 1
    while length < MUTE_INSIDE:  # Doubling finds where runs start in four passes.
        starts, length = starts[:, :-length] & starts[:, length:], 2 * length
    runs, length = np.pad(starts, ((0, 0), (MUTE_INSIDE - 1, MUTE_INSIDE - 1))), 1
    while length < MUTE_INSIDE:
        runs, length = runs[:, :-length] | runs[:, length:], 2 * length
    is_mute[some] = runs[:, margin:-margin]
    return is_mute


def _find_fill(traces: np.ndarray) -> float | None:
    """The value that most often pads the top or the bottom of a trace."""
    ends = np.concatenate([traces[:, :FILL_AT_END], traces[:, -FILL_AT_END:]])
    values, counts = np.unique_counts(ends[np.ptp(ends, axis=1) == 0, 0])
    return float(values[counts.argmax()]) if len(values) else None
