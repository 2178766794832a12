"""What the picks say of how a horizon was picked: on which phase, of how long a wavelet."""

from typing import get_args

import torch
from torch import Tensor
from torch.nn import functional as F

from seisfacies.inference.surfaces.waveforms import TEMPLATE_REACH, Slab
from seisfacies.io.horizons.ties import Phase, Style

MIN_PICKS = 5
# Picks hold a phase if this share lies within the tolerance of one offset from it. Picks that are
# rounded to whole samples still do.
MIN_SHARE_ON_PHASE = 0.75
TOLERANCE = 0.6
MAX_OFFSET = 1.5
MIN_SAMPLES_A_PERIOD = 8
PERIOD_REACH = 40


def find_style(traces: Tensor, picks: Tensor) -> Style:
    """The style of one pick on each of these normalised (trace, sample) amplitudes."""
    stride = max(1, int(_period(traces, picks) / MIN_SAMPLES_A_PERIOD))
    slab = Slab.cut(traces, picks, stride)
    waveform = F.normalize(slab.around(picks / stride, TEMPLATE_REACH), dim=0).sum(1)
    # A few picks are alike by chance, so their waveform counts for less.
    waveform /= len(picks) + MIN_PICKS
    offset, phase = _phase(slab, picks / stride) if len(picks) >= MIN_PICKS else (0, None)
    return Style(phase, offset, stride, waveform=waveform.double().round(decimals=3).tolist())


def _phase(slab: Slab, picks: Tensor) -> tuple[float, Phase | None]:
    fits = []
    for phase in get_args(Phase):
        offsets = -slab.to_event(picks, phase)
        is_on_phase = (offsets - offsets.median()).abs() <= TOLERANCE
        if is_on_phase.float().mean() >= MIN_SHARE_ON_PHASE:
            fits.append((float(offsets[is_on_phase].mean()), phase))
    # Picks on a peak also keep their distance from the zero crossings beside it.
    offset, phase = min(fits, key=lambda fit: abs(fit[0]), default=(torch.inf, None))
    return (offset, phase) if abs(offset) <= MAX_OFFSET else (0, None)


def _period(traces: Tensor, picks: Tensor) -> float:
    """The mean period near the picks, in samples, from the count of zero crossings."""
    is_near = (torch.arange(traces.shape[1] - 1) - picks[:, None]).abs() <= PERIOD_REACH
    products = (traces[:, :-1] * traces[:, 1:])[is_near]
    crossings = int((products < 0).sum())
    return 2 * int((products != 0).sum()) / crossings if crossings else 0
