"""Wells differ by their tools, fluids and burial. These changes stand in for the absent ones."""

import numpy as np
import torch
from torch import Tensor

from lithogiat.data.features.preprocessing import PLAIN_VIEWS, Preprocessing
from lithogiat.petrophysics.porosity import SEPARATIONS

SHIFT = 0.4
# Each window has its own rate up to a limit, so that full suites and lone curves both occur. Many
# curves stand in for each other, so the limit grows with their number.
CURVE_COUNTS, CURVE_DROPOUTS = (7, 12), (0.5, 0.8)
# In a well of one rock nothing stands out from its surroundings, and the values must decide.
CONTEXT_DROPOUT = 0.2
SETTING_SHIFT = 0.2
SETTING_DROPOUT = 0.5


def augment(
    features: Tensor, preprocessing: Preprocessing, rng: np.random.Generator, strength: float = 1
) -> None:
    """Shift and drop the curves and the setting of (batch, sample, feature) windows, in place.

    `strength` scales the size of the curves' shifts, and how often anything is dropped. Only a few
    random numbers for each window are made on the host.
    """

    def sent(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(features.device, non_blocking=True)

    batch, samples, _ = features.shape
    views, channels = preprocessing.views, preprocessing.channels
    start = len(views) * len(channels)
    by_view = features[..., :start].view(batch, samples, len(views), len(channels))
    has_context = rng.random((batch, 1, 1, 1)) >= strength * CONTEXT_DROPOUT
    by_view[:, :, len(PLAIN_VIEWS) :] *= sent(has_context)
    shifts = SHIFT * rng.standard_normal((batch, 1, len(views), len(channels)), np.float32)
    shifts[:, :, views.index("present")] = 0
    by_view += sent(strength * shifts) * by_view[:, :, views.index("present"), None]

    limit = np.interp(len(preprocessing.curves), CURVE_COUNTS, CURVE_DROPOUTS)
    is_kept = rng.random((len(channels), batch)) > strength * limit * rng.random(batch)
    for name in preprocessing.separations:
        tools = [*map(channels.index, SEPARATIONS[name])]
        is_kept[channels.index(name)] = is_kept[tools].all(axis=0)
    by_view *= sent(is_kept.T[:, None, None])

    for names in preprocessing.setting_groups:
        group = features[..., start : start + len(names)]
        group += sent(SETTING_SHIFT * rng.standard_normal((batch, 1, len(names)), np.float32))
        group *= sent(rng.random((batch, 1, 1)) > strength * SETTING_DROPOUT)
        start += len(names)
