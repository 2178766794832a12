"""GIAT: a transformer whose attention is biased toward geologically similar depths."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithogiat.networks import csc

WIDTH = 64
# Each head's attention falls with distance at its own rate, which is all it knows of position.
SLOPES = (0.5, 0.05)
BIAS_SCALE = 4.0


class Embedding(nn.Module):
    """Each sample's features as a token, mixed with its two neighbours'."""

    def __init__(self, in_features: int) -> None:
        super().__init__()
        self.linear = nn.Linear(in_features, WIDTH)
        self.taps = nn.Parameter(torch.empty(3, WIDTH).uniform_(-0.5, 0.5))

    def forward(self, features: Tensor) -> Tensor:
        tokens = F.gelu(self.linear(features))
        # A depthwise convolution, written out: torch's own is several times slower on a CPU.
        padded = F.pad(tokens, (0, 0, 1, 1))
        above, here, below = self.taps
        return tokens + above * padded[:, :-2] + here * tokens + below * padded[:, 2:]


class Block(nn.Module):
    """A pre-norm transformer layer, whose attention takes a bias."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self._project(tokens)
        attended = F.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))  # Eq. 2
        tokens = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(tokens)

    def attention(self, tokens: Tensor, bias: Tensor) -> Tensor:
        """The (batch, head, sample, sample) weights that `forward` applies."""
        query, key, _ = self._project(tokens)
        return (query @ key.mT / query.shape[-1] ** 0.5 + bias).softmax(dim=-1)

    def _project(self, tokens: Tensor) -> tuple[Tensor, ...]:
        return self.qkv(tokens).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()


class Transformer(nn.Module):
    """GIAT without M: the paper's baseline, and its ablation. A second layer validated worse."""

    slopes: Tensor

    def __init__(self, in_features: int, num_classes: int) -> None:
        super().__init__()
        self.embedding = Embedding(in_features)
        self.block = Block(len(SLOPES))
        self.head = classifier(num_classes)
        self.register_buffer("slopes", torch.tensor(SLOPES)[:, None, None], persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.block(self.embed(features), self.bias(features)))

    def embed(self, features: Tensor) -> Tensor:
        return self.embedding(features)

    def bias(self, features: Tensor) -> Tensor:
        """What is added to the attention scores, to broadcast to (batch, head, sample, sample)."""
        return -self.slopes * distances(features)[None]

    def attention(self, features: Tensor) -> Tensor:
        """(batch, sample, sample) attention, averaged over the heads."""
        return self.block.attention(self.embed(features), self.bias(features)).mean(dim=1)


class GIAT(Transformer):
    """The transformer with M, which favours depths of similar logs and in a similar setting.

    The first of its features are the curves that `filters` match. The last `setting` of them tell
    of the zone, the depth, the place and the rocks that the other wells have there.
    """

    filters: Tensor

    def __init__(
        self, in_features: int, num_classes: int, filters: Tensor, setting: int = 0
    ) -> None:
        super().__init__(in_features, num_classes)
        self.register_buffer("filters", filters)
        self.setting = setting

    def similarity(self, features: Tensor) -> Tensor:
        return csc.similarity(features[..., : len(self.filters)], self.filters)

    def bias(self, features: Tensor) -> Tensor:
        geological = BIAS_SCALE * self.similarity(features)
        if self.setting:
            geological = geological - _squared_distances(features[..., -self.setting :])
        return super().bias(features) + geological[:, None]


def _squared_distances(points: Tensor) -> Tensor:
    """(batch, sample, sample), between (batch, sample, coordinate) points."""
    products = points @ points.mT
    squares = (points * points).sum(dim=-1)
    return squares[:, :, None] + squares[:, None] - 2 * products


def classifier(num_classes: int) -> nn.Sequential:
    return nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, num_classes))


def start_at_shares(head: nn.Sequential, counts: Tensor) -> None:
    """Start a `classifier` at the classes' shares: a short fit would spend many steps on them."""
    head[-1].bias.data.copy_(((counts + 1) / (counts + 1.0).mean()).log())  # type: ignore[operator]


def distances(features: Tensor) -> Tensor:
    """(sample, sample): how many samples apart any two of a window are."""
    positions = torch.arange(features.shape[1], device=features.device)
    return (positions[:, None] - positions).abs()
