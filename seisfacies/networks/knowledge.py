"""GAT-UKAN's graph branch: facies embeddings, and the ways to fuse them with the image."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from seisfacies.graph.tensors import WORD_FEATURES, GraphTensors
from seisfacies.networks.blocks import to_map, to_tokens

EMBEDDING = 64
HEADS = 4
# A facies counts as seen on a trace once about this many cells have attended to it.
SEEN_CELLS = 4
VALUE_GAIN = 0.3


class FaciesGAT(nn.Module):
    """Two layers of graph attention (Eq. 2–4), returning one embedding per class.

    The graph is not among the weights, and no weight depends on its size, so a trained GAT
    takes another survey's graph as it is.
    """

    nodes: Tensor
    edge_index: Tensor
    edges: Tensor
    facies: Tensor

    def __init__(self, graph: GraphTensors) -> None:
        from common.gat import GATConv  # It takes seconds to import.

        super().__init__()
        for name, tensor in graph._asdict().items():
            self.register_buffer(name, tensor, persistent=False)
        self.embed = nn.Linear(WORD_FEATURES, EMBEDDING)
        self.layers = nn.ModuleList(
            GATConv(
                EMBEDDING, EMBEDDING // HEADS, HEADS, edge_dim=WORD_FEATURES, add_self_loops=False
            )
            for _ in range(2)
        )
        self.norm = nn.LayerNorm(EMBEDDING)

    def forward(self) -> Tensor:
        return self.attend()[0]

    def attend(self) -> tuple[Tensor, Tensor]:
        """The embeddings, and each edge's attention averaged over heads and layers."""
        attention = []
        with torch.autocast(self.nodes.device.type, enabled=False):
            x = self.embed(self.nodes)
            for layer in self.layers:
                # The residual stands in for self-loops, whose removal would wait for the GPU.
                message, (_, weights) = layer(
                    x, self.edge_index, self.edges, return_attention_weights=True
                )
                x = x + F.elu(message)
                attention.append(weights.mean(dim=1))
            return self.norm(x[self.facies]), torch.stack(attention).mean(dim=0)


class FreeVectors(nn.Module):
    """A learned vector per class, with no graph: a control for ablation."""

    def __init__(self, num_classes: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(num_classes, EMBEDDING))

    def forward(self) -> Tensor:
        return self.vectors


class ConcatFusion(nn.Module):
    """The paper's fusion: every pixel is concatenated with all embeddings, then projected.

    The projection is split in two, so that the embeddings' share is computed once, not per pixel.
    """

    def __init__(self, channels: int, num_classes: int) -> None:
        super().__init__()
        self.pixels = nn.Linear(channels, channels)
        self.embeddings = nn.Linear(num_classes * EMBEDDING, channels, bias=False)

    def forward(self, x: Tensor, embeddings: Tensor) -> Tensor:
        return to_map(self.pixels(to_tokens(x)) + self.embeddings(embeddings.flatten()))


class AttentionFusion(nn.Module):
    """In the paper's layout, each pixel attends to the embeddings and adds what it finds."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.keys = nn.Linear(EMBEDDING, channels)
        self.values = nn.Linear(EMBEDDING, channels)

    def forward(self, x: Tensor, embeddings: Tensor) -> Tensor:
        pixels = to_tokens(x)
        affinity = F.linear(pixels, self.keys(embeddings)) * pixels.shape[-1] ** -0.5
        return to_map(pixels + affinity.softmax(dim=-1) @ self.values(embeddings))


class EmbeddingHead(nn.Module):
    """A classifier whose weights come from the embeddings, so a new graph gives a new head."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weights = nn.Linear(EMBEDDING, channels)
        self.biases = nn.Linear(EMBEDDING, 1)

    def forward(self, features: Tensor, embeddings: Tensor) -> Tensor:
        weights = self.weights(embeddings) * features.shape[1] ** -0.5
        return F.conv2d(features, weights[..., None, None], self.biases(embeddings)[:, 0])


class SuccessionFusion(nn.Module):
    """Each cell attends to the facies, and learns which of them lie above and below on its trace.

    The attention's logits are returned as a first vote on the classes. The network adds them to
    its own, so the labels teach each facies' embedding where to draw attention.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.keys = EmbeddingHead(channels)
        self.values = nn.Linear(EMBEDDING, 3 * channels)

    def forward(self, x: Tensor, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        vote = self.keys(x, embeddings)
        here = to_tokens(vote).float().softmax(dim=-1)
        above = here.cumsum(dim=1)
        below = above[:, -1:] - above
        weights = [here, (above / -SEEN_CELLS).exp(), (below / -SEEN_CELLS).exp()]
        values = self.values(embeddings).view(-1, x.shape[1]) * VALUE_GAIN
        return x + to_map(torch.stack(weights, dim=-1).flatten(3) @ values), vote
