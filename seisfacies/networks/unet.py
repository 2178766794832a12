"""U-Net, the paper's baseline: U-KAN's levels and widths, with convolutions throughout."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from seisfacies.networks.blocks import TraceContext, conv_block, upsample


class UNet(nn.Module):
    """Takes `UKAN`'s arguments, and gives logits at the same resolution."""

    def __init__(
        self,
        num_classes: int,
        widths: Sequence[int],
        trace_stride: int,
        trace_context: bool,
        in_channels: int = 1,
    ) -> None:
        super().__init__()
        levels = list(pairwise(widths))
        self.down = nn.ModuleList([conv_block(in_channels, widths[0], trace_stride)])
        self.down.extend(conv_block(narrow, wide) for narrow, wide in levels)
        self.contexts = nn.ModuleList(
            TraceContext(width) if trace_context and level < 3 else nn.Identity()
            for level, width in enumerate(widths[:0:-1])
        )
        self.up = nn.ModuleList(conv_block(wide + narrow, narrow) for narrow, wide in levels[::-1])
        self.head = nn.Conv2d(widths[0], num_classes, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for block in self.down:
            x = F.max_pool2d(block(x), 2)
            skips.append(x)
        for context, block, skip in zip(self.contexts, self.up, skips[-2::-1], strict=True):
            x = block(torch.cat([upsample(context(x)), skip], dim=1))
        return self.head(x)
