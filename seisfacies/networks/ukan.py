"""GAT-UKAN as the paper lays it out, and U-KAN, which is the same network with no graph."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from seisfacies.networks.blocks import (
    KANBlock,
    TraceContext,
    conv_block,
    down_block,
    upsample,
)
from seisfacies.networks.knowledge import AttentionFusion, ConcatFusion, EmbeddingHead


class UKAN(nn.Module):
    """Three convolutional blocks and two KAN blocks down, and their mirror image up.

    Logits come at half the input's samples and `1 / (2 * stride[1])` of its traces.

    Args:
        num_classes: The number of classes.
        widths: Channels of the three convolutional levels and the two KAN levels.
        kan_rounds: KAN layers in each KAN block.
        stride: How many samples and traces the first convolution merges.
        trace_context: Whether the three deepest levels have a `TraceContext`.
        fusion: How `forward`'s facies embeddings join the image; None for U-KAN.
        in_channels: The amplitudes, and one for each attribute.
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
        w1, w2, w3, w4, w5 = widths
        context = TraceContext if trace_context else nn.Identity

        def halve(inputs: int, width: int) -> nn.Module:
            return KANBlock(nn.Conv2d(inputs, width, 3, stride=2, padding=1), kan_rounds)

        def merge(width: int) -> nn.Module:
            return KANBlock(nn.Conv2d(2 * width, width, 1), kan_rounds)

        self.down1 = down_block(in_channels, w1, stride)
        self.down2 = down_block(w1, w2)
        self.down3 = down_block(w2, w3)
        self.down4 = halve(w3, w4)
        self.down5 = halve(w4, w5)
        self.up5 = nn.Sequential(context(w5), conv_block(w5, w4))
        self.up4 = nn.Sequential(merge(w4), context(w4), conv_block(w4, w3))
        self.up3 = nn.Sequential(merge(w3), context(w3), conv_block(w3, w2))
        self.up2 = conv_block(2 * w2, w1)
        self.up1 = conv_block(2 * w1, w1)
        self.fusion: nn.Module | None = None
        self.head: nn.Module = nn.Conv2d(w1, num_classes, 1)
        if fusion == "concat":
            self.fusion = ConcatFusion(w3, num_classes)
        elif fusion == "attention":
            self.fusion, self.head = AttentionFusion(w3), EmbeddingHead(w1)

    def forward(self, x: Tensor, embeddings: Tensor | None = None) -> Tensor:
        x1 = self.down1(x)
        x2 = self.down2(x1)
        x3 = self.down3(x2)
        if self.fusion is not None:
            x3 = self.fusion(x3, embeddings)
        x4 = self.down4(x3)
        x = self.up5(self.down5(x4))
        for block, skip in (self.up4, x4), (self.up3, x3), (self.up2, x2), (self.up1, x1):
            x = block(torch.cat([upsample(x), skip], dim=1))  # Eq. 7
        return self.head(x, embeddings) if isinstance(self.head, EmbeddingHead) else self.head(x)
