"""The layers that U-Net and U-KAN are built from. Maps are (batch, channel, sample, trace)."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from common.kan import KANLinear

BRANCH_GAIN = 0.2


class ConvNormReLU(nn.Sequential):
    """Eq. 1. With a (sample, trace) `stride`, the kernel grows so that nothing is skipped."""

    def __init__(
        self, inputs: int, outputs: int, groups: int = 1, stride: tuple[int, int] = (1, 1)
    ) -> None:
        kernel, padding = (3 * stride[0], 2 + stride[1]), (stride[0], 1)
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
        )

    def fold_norm(self) -> None:
        """Merge the batch norm into the convolution, for inference."""
        convolution, norm = cast(nn.Conv2d, self[0]), cast(nn.BatchNorm2d, self[1])
        self[0], self[1] = nn.utils.fuse_conv_bn_eval(convolution, norm), nn.Identity()


def conv_block(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    """The paper's convolutional block: two rounds of Eq. 1."""
    first = ConvNormReLU(inputs, outputs, stride=stride)
    return nn.Sequential(first, ConvNormReLU(outputs, outputs))


def down_block(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    """A `conv_block` that halves both sides. A stride down the trace does that side's halving."""
    return conv_block(inputs, outputs, stride).append(MaxPool((2 // stride[0], 2)))


class MaxPool(nn.MaxPool2d):
    """Over two traces, and one sample or two. torch's own records indices, even to predict."""

    def forward(self, x: Tensor) -> Tensor:
        if x.requires_grad or torch.compiler.is_compiling():
            return super().forward(x)
        if self.kernel_size == (2, 2):
            x = torch.maximum(x[:, :, ::2], x[:, :, 1::2])
        return torch.maximum(x[..., ::2], x[..., 1::2])


class KANBlock(nn.Module):
    """The tokenised KAN block (Eq. 5), after the convolution that makes its tokens."""

    def __init__(self, tokenise: nn.Conv2d, rounds: int) -> None:
        super().__init__()
        width = tokenise.out_channels
        self.tokenise = tokenise
        self.token_norm = nn.LayerNorm(width)
        self.kans = nn.ModuleList(KANLinear(width, width) for _ in range(rounds))
        self.depthwise = nn.ModuleList(ConvNormReLU(width, width, groups=width) for _ in self.kans)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        tokens = mixed = self.token_norm(to_tokens(self.tokenise(x)))
        for kan, depthwise in zip(self.kans, self.depthwise, strict=True):
            mixed = to_tokens(depthwise(to_map(kan(mixed))))
        return to_map(self.norm(tokens + mixed))


class KANBranch(nn.Module):
    """Eq. 5 as a side branch that starts small, so that it refines the convolutions' work."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.kan = KANLinear(width, width)
        self.depthwise = ConvNormReLU(width, width, groups=width)
        self.gain = nn.Parameter(torch.full((width, 1, 1), BRANCH_GAIN))

    def forward(self, x: Tensor) -> Tensor:
        branch = self.depthwise(to_map(self.kan(self.norm(to_tokens(x)))))
        return x + self.gain.to(x.dtype) * branch


class TraceContext(nn.Module):
    """Tells each sample which learned markers lie anywhere above it, and which below.

    Units that look alike are told apart by their place in the succession, which is often beyond
    the convolutions' reach. Running sums do that with no recurrence, so they compile and export.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.markers = nn.Linear(width, width // 2 * 2)
        self.mix = nn.Linear(width // 2 * 2, width)
        nn.init.constant_(self.markers.bias, -3)  # Markers start rare, or every sum saturates.

    def forward(self, x: Tensor) -> Tensor:
        tokens = to_tokens(x)
        above, down = F.softplus(self.markers(tokens).float()).cumsum(dim=1).chunk(2, dim=-1)
        below = down[:, -1:] - down
        unseen = torch.cat([above, below], dim=-1).neg().exp()
        return to_map(tokens + self.mix(2 * unseen - 1))


def to_tokens(x: Tensor) -> Tensor:
    """Channels last. Maps are stored that way, so nothing is copied."""
    return x.permute(0, 2, 3, 1)


def to_map(tokens: Tensor) -> Tensor:
    return tokens.permute(0, 3, 1, 2)


def upsample(x: Tensor, factor: int = 2) -> Tensor:
    return F.interpolate(x, scale_factor=float(factor), mode="bilinear")
