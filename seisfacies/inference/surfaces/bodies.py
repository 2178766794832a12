"""The top and the base of a picked body: two surfaces with one outline.

Maps are (2 * body, inline, crossline) sample positions: each body's top, and then its base.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from seisfacies.inference.decoding import boundaries
from seisfacies.inference.surfaces.fitting import Smoothing
from seisfacies.inference.surfaces.grids import local_mean, nearness, tied
from seisfacies.inference.surfaces.stacking import Amplitudes, Guesses, fit_each
from seisfacies.io.horizons.ties import Style

# In traces. The network misses a body's thin rim, and gives the rest blunt ends.
OUTLINE_RADIUS, TAPER_RADIUS = 4, 10
MIN_THICKNESS = 0.5
# A body is narrow, and so thin that a long waveform would hold both its top and its base.
SMOOTHING = Smoothing(start=3, trend=3, reach=2)


def guess_lens(chances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The likeliest stretch of each trace, from a body's (..., sample) probabilities.

    Returns its top and base, their spread, and whether the body is there at all.
    """
    best = chances.amax(-1, keepdim=True)
    outside = (best / 2).expand_as(chances)
    positions = boundaries(torch.stack([outside, chances, outside]), [[0], [1], [2]])
    spread = (chances * (1 - chances)).sum(-1) / 2
    return positions, spread.expand_as(positions), (best[..., 0] > 0.5).expand_as(positions)


def fit_lenses(
    amplitudes: Amplitudes, guesses: Guesses, picks: Tensor, styles: Sequence[Style]
) -> Tensor:
    """Tops and bases through their `picks`, as `fit_surfaces` takes them. Infinite outside."""
    outlines = torch.stack([*map(_outline, guesses.is_seen[::2], picks.split(2))])
    tapered = torch.cat([*map(_tapered, guesses.positions.split(2), outlines)])
    guesses = guesses._replace(positions=tapered, is_seen=outlines.repeat_interleave(2, dim=0))
    positions = fit_each(amplitudes, guesses, picks, styles, SMOOTHING)
    tops, bases, is_picked = positions[::2], positions[1::2], picks.isfinite()
    # Of a top and a base that meet, a picked one stays.
    tops.copy_(tops.where(is_picked[::2], tops.minimum(bases)))
    bases.copy_(bases.maximum(tops))
    is_inside = outlines & (bases - tops >= MIN_THICKNESS) | is_picked[::2] | is_picked[1::2]
    return positions.where(is_inside.repeat_interleave(2, dim=0), torch.inf)


def _outline(is_seen: Tensor, picks: Tensor) -> Tensor:
    """The network's outline, less its specks and with its rim, bent to end where the picks do."""
    known = picks.isfinite().any(0).float().where(~picks.isnan().all(0), torch.nan)
    is_inside = _share(is_seen, OUTLINE_RADIUS) > 0.5
    with_rim = nearness(is_inside.float(), OUTLINE_RADIUS) > 0.4
    share = tied(_share(with_rim, OUTLINE_RADIUS), known, [2 * OUTLINE_RADIUS])
    return share.where(known.isnan(), known) > 0.5


def _tapered(lens: Tensor, outline: Tensor) -> Tensor:
    """A top and a base that close at the `outline`."""
    return lens.mean(0).lerp(lens, (2 * _share(outline, TAPER_RADIUS) - 1).clamp_min(0).sqrt())


def _share(is_true: Tensor, radius: int) -> Tensor:
    return local_mean(is_true.float(), torch.ones(is_true.shape), radius)
