"""Windows of samples, which never reach across a depth gap or into another well."""

from collections.abc import Callable

import torch
from torch import Tensor

BATCH_SAMPLES = 2048
STRIDE = 0.75  # Windows.


class WindowedFeatures:
    """(sample, feature) values made of unbroken stretches, laid end to end.

    Only the lengths of `stretches` count, so those of several wells can be given together.
    """

    def __init__(self, features: Tensor, stretches: list[slice]) -> None:
        self.features = features
        self.stretches = stretches
        lengths = torch.tensor([rows.stop - rows.start for rows in stretches])
        self.stops = lengths.cumsum(dim=0)
        self.starts = self.stops - lengths

    def windows(self, centres: Tensor, length: int) -> tuple[Tensor, Tensor, Tensor]:
        """The features around each centre, their rows, and whether each is in the centre's stretch.

        Features outside it are 0, as where every curve is missing.
        """
        stretch = torch.searchsorted(self.stops, centres, right=True)[:, None]
        wanted = centres[:, None] + torch.arange(length) - length // 2
        rows = wanted.clamp(self.starts[stretch], self.stops[stretch] - 1)
        inside = rows == wanted
        return self.features[rows] * inside[..., None], rows, inside

    def tiles(self, stride: int) -> Tensor:
        """The centres of windows that cover every stretch, at most `stride` apart."""
        lengths = self.stops - self.starts
        counts = -(-lengths // stride)
        stretch = torch.repeat_interleave(counts)
        place = torch.arange(len(stretch)) - (counts.cumsum(dim=0) - counts)[stretch]
        return self.starts[stretch] + (2 * place + 1) * lengths[stretch] // (2 * counts[stretch])

    def blend(self, function: Callable[[Tensor], Tensor], length: int) -> Tensor:
        """Apply `function` to overlapping windows, and average its (sample, column) results.

        A window's ends, which see only one side, count least. Time and memory are linear.
        """
        taper = torch.hann_window(length + 2, periodic=False)[1:-1]
        total = torch.empty(0)
        for centres in self.tiles(int(STRIDE * length)).split(BATCH_SAMPLES // length):
            features, rows, inside = self.windows(centres, length)
            results, weights = function(features), (taper * inside)[..., None]
            weighted = torch.cat([results * weights, weights], dim=-1).flatten(0, 1)
            if not len(total):
                total = torch.zeros(len(self.features), weighted.shape[1])
            total.index_add_(0, rows.flatten(), weighted)
        return total[:, :-1] / total[:, -1:]
