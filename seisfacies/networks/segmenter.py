"""Any seismic network with its graph branch, for sections of any size."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from common.kan import KANLinear, kan_features
from common.training.devices.compiling import compiled
from common.training.networks import import_network
from seisfacies.graph.tensors import GraphTensors
from seisfacies.networks.blocks import ConvNormReLU
from seisfacies.networks.knowledge import FaciesGAT, FreeVectors
from seisfacies.networks.sizes import SIZE_MULTIPLE, resized, round_up
from seisfacies.networks.ukan import UKAN
from seisfacies.networks.unet import UNet
from seisfacies.settings import NETWORKS, ModelSettings


class Segmenter(nn.Module):
    """The `network` that `settings` name and, for GAT-UKAN, the `embedder` of its facies.

    A network of your own is built as `Net(in_channels=c, num_classes=n)`. It is given
    (batch, c, sample, trace) sections, both sizes multiples of 32, and returns
    (batch, n, sample, trace) logits, which may be coarser.
    """

    def __init__(self, settings: ModelSettings, graph: GraphTensors, channels: int = 1) -> None:
        super().__init__()
        self.settings = settings
        self.channels = channels
        self.trace_multiple = SIZE_MULTIPLE * settings.trace_stride
        self.network = _build_network(settings, len(graph.facies), channels)
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.embedder = _build_embedder(settings, graph)

    def forward(self, amplitudes: Tensor) -> Tensor:
        """(batch, class, sample, trace) logits for (batch, channel, sample, trace) input."""
        inputs = self.padded(amplitudes)
        logits = self.network(inputs, *self.encode_graph()).float()
        logits = resized(logits, (inputs.shape[2], inputs.shape[3]))
        return logits[..., : amplitudes.shape[2], : amplitudes.shape[3]]

    def padded(self, amplitudes: Tensor) -> Tensor:
        *_, samples, traces = amplitudes.shape
        right = round_up(traces, self.trace_multiple) - traces
        return F.pad(amplitudes, (0, right, 0, round_up(samples, SIZE_MULTIPLE) - samples))

    def encode_graph(self) -> tuple[Tensor, ...]:
        """What the network takes after the amplitudes: the facies embeddings, if it has a graph."""
        return () if self.embedder is None else (self.embedder(),)

    def freeze_graph(self) -> None:
        """Replace the GAT with the embeddings that it gives, which no input changes."""
        for embeddings in self.encode_graph():
            frozen = FreeVectors(len(embeddings))
            frozen.vectors.data = embeddings.detach()
            self.embedder = frozen

    def network_for_inference(self, compile: bool) -> nn.Module:
        """A copy of the network with its batch norms folded away.

        Only the KAN basis is compiled. It is most of the gain, takes seconds, and serves any size.
        """
        network = copy.deepcopy(self.network).eval().requires_grad_(False)
        expand = compiled(kan_features, dynamic=True) if compile else kan_features
        for layer in list(network.modules()):
            if isinstance(layer, ConvNormReLU):
                layer.fold_norm()
            elif isinstance(layer, KANLinear):
                layer.expand = expand
        return network


def _build_network(settings: ModelSettings, num_classes: int, channels: int) -> nn.Module:
    if settings.network in NETWORKS:
        rounds = 0 if settings.network == "unet" else settings.kan_rounds
        fusion = settings.fusion if settings.network == "gat_ukan" else None
        stride = settings.sample_stride, settings.trace_stride
        layout = UKAN if rounds and settings.layout == "paper" else UNet
        return layout(
            num_classes, settings.widths, rounds, stride, settings.trace_context, fusion, channels
        )
    own = import_network(settings.network, NETWORKS, ["in_channels", "num_classes"])
    return own(in_channels=channels, num_classes=num_classes)


def _build_embedder(settings: ModelSettings, graph: GraphTensors) -> nn.Module | None:
    if settings.network != "gat_ukan":
        return None
    if settings.embeddings == "free":
        return FreeVectors(len(graph.facies))
    return FaciesGAT(graph.shuffled() if settings.embeddings == "shuffled" else graph)
