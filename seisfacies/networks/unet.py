"""U-Net, the paper's baseline, and the default GAT-UKAN, which is built on its layout."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from seisfacies.networks.blocks import (
    KANBranch,
    TraceContext,
    conv_block,
    down_block,
    upsample,
)
from seisfacies.networks.knowledge import ConcatFusion, EmbeddingHead, SuccessionFusion


class UNet(nn.Module):
    """Five convolutional blocks down and four up, with the arguments and logits of `UKAN`.

    The two deepest blocks each way end in `kan_rounds` KAN branches, and the graph joins after
    them. With neither, it is a plain U-Net.
    """

    def __init__(
        self,
        num_classes: int,
        widths: Sequence[int],
        kan_rounds: int,
        stride: tuple[int, int],
        trace_context: bool,
        fusion: Literal["attention", "concat"] | None,
        in_channels: int = 1,
    ) -> None:
        super().__init__()
        levels = list(pairwise(widths))
        self.down = nn.ModuleList([down_block(in_channels, widths[0], stride)])
        self.down.extend(down_block(narrow, wide) for narrow, wide in levels)
        self.contexts = nn.ModuleList(
            TraceContext(width) if trace_context and level < 3 else nn.Identity()
            for level, width in enumerate(widths[:0:-1])
        )
        self.up = nn.ModuleList(conv_block(wide + narrow, narrow) for narrow, wide in levels[::-1])
        deepest = [*self.down[3:], *self.up[:2]]
        for block, level in zip(deepest, (3, 4, 3, 2), strict=True):
            block.extend(KANBranch(widths[level]) for _ in range(kan_rounds))
        self.fusion: nn.Module | None = None
        self.head: nn.Module = nn.Conv2d(widths[0], num_classes, 1)
        if fusion == "concat":
            self.fusion = ConcatFusion(widths[2], num_classes)
        elif fusion == "attention":
            self.fusion, self.head = SuccessionFusion(widths[2]), EmbeddingHead(widths[0])

    def forward(self, x: Tensor, embeddings: Tensor | None = None) -> Tensor:
        skips = []
        for block in self.down:
            skips.append(x := block(x))
        skips.pop()
        for level, (context, block) in enumerate(zip(self.contexts, self.up, strict=True)):
            x = block(torch.cat([upsample(context(x)), skips.pop()], dim=1))
            if level == 1 and isinstance(self.fusion, SuccessionFusion):
                x, vote = self.fusion(x, embeddings)
            elif level == 1 and self.fusion:
                x = self.fusion(x, embeddings)
        if isinstance(self.head, EmbeddingHead):
            return self.head(x, embeddings) + upsample(vote, 4)
        return self.head(x)
