"""The efficient-KAN layer, with cubic B-splines in closed form, or in bf16 from a table."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

GRID_SIZE = 5
BASIS_COUNT = GRID_SIZE + 3
KNOT_STEP = 2 / GRID_SIZE
TOKENS_AT_ONCE = 1024


def kan_features(x: Tensor, dtype: torch.dtype) -> Tensor:
    """Expand (..., n) inputs to (..., 9, n): eight B-splines on a grid over [-1, 1], and SiLU.

    On a uniform grid, a cubic B-spline at `d` knot steps from its centre is
    `(relu(2 - d)³ - 4 relu(1 - d)³) / 6`. That is evaluated in at least fp32, since bf16 cannot
    place a value within a knot step, and only the bounded result is rounded to `dtype`.
    """
    x = x.to(torch.promote_types(x.dtype, torch.float32)).unsqueeze(-2)
    # One spline at a time stays in a CPU's cache. A compiler or a GPU does better with all.
    at_once = 1 if x.is_cpu and not torch.compiler.is_compiling() else BASIS_COUNT
    steps = x * (1 / KNOT_STEP)
    splines = [
        _cubic_spline(steps - some).to(dtype) for some in _centres(x)[:, None].split(at_once)
    ]
    return torch.cat([*splines, F.silu(x).to(dtype)], dim=-2)


def _centres(like: Tensor) -> Tensor:
    """In knot steps."""
    return torch.arange(BASIS_COUNT, device=like.device, dtype=like.dtype) - (BASIS_COUNT - 1) / 2


def _cubic_spline(offset: Tensor) -> Tensor:
    outer = (2 - offset.abs()).relu_()
    inner = (outer - 1).relu_()
    return (outer**3).sub_(inner**3, alpha=4).mul_(1 / 6)


class _TabulatedSplines(torch.autograd.Function):
    """The splines of (token, n) bf16 inputs, times an (outputs, n × 8) weight.

    There are only 65,536 such numbers, so their splines are looked up, exactly. A few tokens are
    expanded at a time, and again for the gradient, so that they never leave the CPU's cache.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        parts = x.split(TOKENS_AT_ONCE)
        return torch.cat([_look_up(some, slopes=False) @ weight.T for some in parts])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        of_x, of_weight = [], torch.zeros_like(weight, dtype=torch.float32)
        parts = x.split(TOKENS_AT_ONCE), gradient.split(TOKENS_AT_ONCE)
        for some, onward in zip(*parts, strict=True):
            of_weight += onward.T @ _look_up(some, slopes=False)
            products = _look_up(some, slopes=True).mul_(onward @ weight).view(-1, BASIS_COUNT)
            # As a product, since `sum` is slow over so short an axis.
            of_x.append(products @ products.new_ones(BASIS_COUNT))
        return torch.cat(of_x).view_as(x), of_weight.to(weight.dtype)


def _look_up(x: Tensor, slopes: bool) -> Tensor:
    """A table's row is 16 bytes, which torch copies fastest as one number of its widest type."""
    rows = _spline_table(slopes).view(torch.complex128)[:, 0]
    return rows.index_select(0, x.view(torch.uint16).int().ravel()).view(x.dtype).view(len(x), -1)


@cache
@torch.inference_mode(False)
@torch.enable_grad()
def _spline_table(slopes: bool) -> Tensor:
    """(bit pattern, spline): the splines, or their slopes, at every bf16 number."""
    numbers = torch.arange(2**16).to(torch.uint16).view(torch.bfloat16).float()
    x = numbers[:, None].repeat(1, BASIS_COUNT).requires_grad_(slopes)
    splines = _cubic_spline(x * (1 / KNOT_STEP) - _centres(x))
    return (torch.autograd.grad(splines.sum(), x)[0] if slopes else splines).bfloat16()


class KANLinear(nn.Module):
    """A layer whose every edge is a learned function: a scaled spline plus a weighted SiLU.

    All edges share one basis, so the layer is a matrix product over `kan_features`.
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
        tokens = x.reshape(-1, x.shape[-1])
        if x.is_cpu and dtype == torch.bfloat16 and not torch.compiler.is_compiling():
            tokens, weight = tokens.to(dtype), splines.to(dtype).mT.flatten(1)
            base = F.linear(F.silu(tokens), self.base_weight)
            outputs = base + _TabulatedSplines.apply(tokens, weight)
        else:
            weight = torch.cat([splines, self.base_weight[:, None]], dim=1).flatten(1)
            outputs = F.linear(self.expand(tokens, dtype).flatten(1), weight)
        return outputs.view(*x.shape[:-1], -1)
