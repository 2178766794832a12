"""The efficient-KAN layer, with cubic B-splines in closed form."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

GRID_SIZE = 5
BASIS_COUNT = GRID_SIZE + 3
KNOT_STEP = 2 / GRID_SIZE


def kan_features(x: Tensor, dtype: torch.dtype) -> Tensor:
    """Expand (..., n) inputs to (..., 9, n): eight B-splines on a grid over [-1, 1], and SiLU.

    On a uniform grid, a cubic B-spline at `d` knot steps from its centre is
    `(relu(2 - d)³ - 4 relu(1 - d)³) / 6`. That is evaluated in at least fp32, since bf16 cannot
    place a value within a knot step, and only the bounded result is rounded to `dtype`.
    """
    x = x.to(torch.promote_types(x.dtype, torch.float32)).unsqueeze(-2)
    centres = torch.arange(BASIS_COUNT, device=x.device, dtype=x.dtype) - (BASIS_COUNT - 1) / 2
    # One spline at a time stays in a CPU's cache. A compiler or a GPU does better with all.
    at_once = 1 if x.is_cpu and not torch.compiler.is_compiling() else BASIS_COUNT
    steps = x * (1 / KNOT_STEP)
    splines = [_cubic_spline(steps - some).to(dtype) for some in centres[:, None].split(at_once)]
    return torch.cat([*splines, F.silu(x).to(dtype)], dim=-2)


def _cubic_spline(offset: Tensor) -> Tensor:
    outer = (2 - offset.abs()).relu_()
    inner = (outer - 1).relu_()
    return (outer**3).sub_(inner**3, alpha=4).mul_(1 / 6)


class KANLinear(nn.Module):
    """A layer whose every edge is a learned function: a scaled spline plus a weighted SiLU.

    All edges share one basis, so the layer is a single matrix product over `kan_features`.
    """

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.expand: Callable[[Tensor, torch.dtype], Tensor] = kan_features
        self.base_weight = nn.Parameter(torch.empty(out_features, in_features))
        self.spline_weight = nn.Parameter(torch.empty(out_features, BASIS_COUNT, in_features))
        self.spline_scale = nn.Parameter(torch.empty(out_features, in_features))
        nn.init.kaiming_uniform_(self.base_weight, a=math.sqrt(5))
        nn.init.kaiming_uniform_(self.spline_scale, a=math.sqrt(5))
        nn.init.uniform_(self.spline_weight, -0.05 / GRID_SIZE, 0.05 / GRID_SIZE)

    def forward(self, x: Tensor) -> Tensor:
        device = x.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else x.dtype
        splines = self.spline_weight * self.spline_scale[:, None]
        weight = torch.cat([splines, self.base_weight[:, None]], dim=1)
        features = self.expand(x.reshape(-1, x.shape[-1]), dtype)
        return F.linear(features.flatten(1), weight.flatten(1)).view(*x.shape[:-1], -1)
