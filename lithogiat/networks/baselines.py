"""The networks that the GIAT paper compares with, as we read its short descriptions of them.

All have GIAT's width, and take the same features.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithogiat.networks.giat import WIDTH, Embedding, Transformer, classifier, distances

LAYERS = 2


class ExportableLSTM(nn.LSTM):
    """One bidirectional layer. torch would export its own for the example's length alone."""

    def __init__(self) -> None:
        super().__init__(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)

    def forward(self, tokens: Tensor) -> Tensor:  # type: ignore[override]
        if not torch.onnx.is_in_onnx_export():
            return super().forward(tokens)[0]

        def weights(name: str) -> Tensor:
            both = torch.stack([getattr(self, f"{name}_l0{way}") for way in ("", "_reverse")])
            enter, forget, cell, leave = both.chunk(4, dim=1)
            return torch.cat([enter, leave, forget, cell], dim=1)  # ONNX's order of the gates.

        biases = torch.cat([weights("bias_ih"), weights("bias_hh")], dim=1)
        states = torch.onnx.ops.symbolic(
            "LSTM",
            [tokens.transpose(0, 1), weights("weight_ih"), weights("weight_hh"), biases],
            {"direction": "bidirectional", "hidden_size": self.hidden_size},
            dtype=tokens.dtype,
            shape=(tokens.shape[1], 2, tokens.shape[0], self.hidden_size),
        )
        return states.permute(2, 0, 1, 3).flatten(2)


class BiLSTM(nn.Module):
    def __init__(self, in_features: int, num_classes: int) -> None:
        super().__init__()
        self.embedding = Embedding(in_features)
        self.lstm = ExportableLSTM()
        self.head = classifier(num_classes)

    def forward(self, features: Tensor) -> Tensor:
        return self.head(self.lstm(self.embedding(features)))


class ResGAT(nn.Module):
    """Residual graph attention. Each sample is a node, joined to some of those around it."""

    HOPS = (1, 2, 4, 8)

    def __init__(self, in_features: int, num_classes: int) -> None:
        from common.gat import GATConv  # It takes seconds to import.

        super().__init__()
        self.embedding = Embedding(in_features)
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(LAYERS))
        self.layers = nn.ModuleList(
            GATConv(WIDTH, WIDTH // 2, heads=2, add_self_loops=False) for _ in range(LAYERS)
        )
        self.head = classifier(num_classes)

    def forward(self, features: Tensor) -> Tensor:
        batch, samples, _ = features.shape
        index = torch.arange(batch * samples, device=features.device).view(batch, samples)
        pairs = [torch.stack([index[:, :-hop], index[:, hop:]]).flatten(1) for hop in self.HOPS]
        downward, loops = torch.cat(pairs, dim=1), index.flatten().expand(2, -1)
        edges = torch.cat([downward, downward.flip(0), loops], dim=1)
        nodes = self.embedding(features).flatten(0, 1)
        for norm, layer in zip(self.norms, self.layers, strict=True):
            nodes = nodes + F.elu(layer(norm(nodes), edges))
        return self.head(nodes.view(batch, samples, -1))


class ReFormer(Transformer):
    """A recurrent layer, then attention whose heads each see their own scale."""

    REACHES = (4, 32)

    def __init__(self, in_features: int, num_classes: int) -> None:
        super().__init__(in_features, num_classes)
        self.lstm = ExportableLSTM()

    def embed(self, features: Tensor) -> Tensor:
        tokens = self.embedding(features)
        return tokens + self.lstm(tokens)

    def bias(self, features: Tensor) -> Tensor:
        beyond = torch.stack([distances(features) > reach for reach in self.REACHES])
        return torch.where(beyond, -torch.inf, 0.0)[None]


class DRSNGAF(nn.Module):
    """A Gramian angular field of each sample's features, read by a residual shrinkage network.

    A field of all the features would have thousands of pixels for each sample, so they are
    first projected onto `SIDE` values.
    """

    SIDE = 8
    CHANNELS = 16

    def __init__(self, in_features: int, num_classes: int) -> None:
        super().__init__()
        self.project = nn.Sequential(Embedding(in_features), nn.Linear(WIDTH, self.SIDE), nn.Tanh())
        self.image = nn.Sequential(
            nn.Conv2d(1, self.CHANNELS, 2, stride=2),
            *(Shrinkage(self.CHANNELS) for _ in range(LAYERS)),
            nn.Flatten(),
            nn.Linear(self.CHANNELS * (self.SIDE // 2) ** 2, WIDTH),
        )
        self.head = classifier(num_classes)

    def forward(self, features: Tensor) -> Tensor:
        field = angular_field(self.project(features).flatten(0, 1))[:, None]
        return self.head(self.image(field)).unflatten(0, features.shape[:2])


class Shrinkage(nn.Module):
    """A residual block that shrinks each channel toward zero by a learned soft threshold."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Sequential(
            nn.BatchNorm2d(channels), nn.ReLU(), nn.Conv2d(channels, channels, 3, padding=1)
        )
        self.share = nn.Sequential(
            nn.Linear(channels, channels), nn.ReLU(), nn.Linear(channels, channels), nn.Sigmoid()
        )

    def forward(self, image: Tensor) -> Tensor:
        residual = self.convolution(image)
        size = residual.abs().mean(dim=(2, 3))
        threshold = (size * self.share(size))[..., None, None]
        return image + residual.sign() * F.relu(residual.abs() - threshold)


def angular_field(cosines: Tensor) -> Tensor:
    """cos(φi + φj) for (batch, n) values cos φ."""
    cosines = cosines.float()
    sines = (1 - cosines**2).clamp_min(1e-6).sqrt()
    return cosines[:, :, None] * cosines[:, None] - sines[:, :, None] * sines[:, None]
