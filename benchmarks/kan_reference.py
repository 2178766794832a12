"""The KAN layer as published, by the Cox–de Boor recursion: the yardstick of tests and timings."""

import torch
from torch import Tensor
from torch.nn import functional as F

from common.kan import GRID_SIZE, KNOT_STEP, KANLinear

DEGREE = 3


def cox_de_boor(x: Tensor) -> Tensor:
    """The cubic B-splines at `x`, on a new last axis."""
    steps = torch.arange(-DEGREE, GRID_SIZE + DEGREE + 1, device=x.device, dtype=x.dtype)
    knots = steps * KNOT_STEP - 1
    x = x.unsqueeze(-1)
    basis = ((x >= knots[:-1]) & (x < knots[1:])).to(x.dtype)
    for k in range(1, DEGREE + 1):
        rising = (x - knots[: -k - 1]) / (knots[k:-1] - knots[: -k - 1])
        falling = (knots[k + 1 :] - x) / (knots[k + 1 :] - knots[1:-k])
        basis = rising * basis[..., :-1] + falling * basis[..., 1:]
    return basis


class ReferenceKANLinear(KANLinear):
    """The same parameters and function as `KANLinear`."""

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.base_weight.dtype)
        weight = (self.spline_weight * self.spline_scale[:, None]).transpose(1, 2)
        splines = F.linear(cox_de_boor(x).flatten(-2), weight.flatten(1))
        return F.linear(F.silu(x), self.base_weight) + splines
