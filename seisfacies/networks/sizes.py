"""A section's way into a network, and its logits' way back."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

# Five halvings, after a first convolution that may merge up to `trace_stride` traces.
SIZE_MULTIPLE = 32
MAX_AMPLITUDE = 6


def normalised(amplitudes: np.ndarray, scale: float) -> Tensor:
    """Amplitudes in units of the survey's RMS, with spikes clipped and missing samples at 0."""
    scaled = torch.from_numpy(amplitudes) / scale
    return scaled.nan_to_num_(0).clamp_(-MAX_AMPLITUDE, MAX_AMPLITUDE)


def round_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple


def resized(sections: Tensor, size: tuple[int, int]) -> Tensor:
    """Resample the last two axes of (batch, channel, sample, trace), linearly."""
    return F.interpolate(sections, size, mode="bilinear")
