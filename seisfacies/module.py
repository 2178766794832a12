"""The LightningModule that trains every seismic network."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from common.kan import KANLinear, kan_features
from common.metrics import NO_CLASS, segmentation_scores
from common.training.compiling import compiled
from common.training.module import Classifier
from common.training.muon import Muon
from common.training.networks import import_network
from seisfacies.networks.blocks import ConvNormReLU
from seisfacies.networks.knowledge import FaciesGAT, FreeVectors, GraphTensors
from seisfacies.networks.sizes import SIZE_MULTIPLE, resized, round_up
from seisfacies.networks.ukan import UKAN
from seisfacies.networks.unet import UNet
from seisfacies.settings import NETWORKS, ModelSettings

DICE_WEIGHT = 0.5
WEIGHT_DECAY = 0.05
PAPER_DECAY_PER_EPOCH = 0.96


class FaciesModule(Classifier):
    """GAT-UKAN, or another `network` in its place.

    A network of your own is built as `Net(in_channels=1, num_classes=n)`. It is given
    (batch, 1, sample, trace) amplitudes, both sizes multiples of 32, and returns
    (batch, n, sample, trace) logits, which may be coarser.
    """

    def __init__(self, settings: ModelSettings, graph: GraphTensors) -> None:
        super().__init__(len(graph.facies), segmentation_scores)
        self.settings = settings
        self.trace_multiple = SIZE_MULTIPLE * settings.trace_stride
        self.network = _build_network(settings, len(graph.facies))
        self.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.embedder = _build_embedder(settings, graph)
        self.training_network: Callable[..., Tensor] = self.network.forward

    def compile_training(self) -> None:
        """Compile for the crops, which all have one size. Whole lines still run uncompiled."""
        self.training_network = compiled(self.network.forward, dynamic=False)

    def encode_graph(self) -> tuple[Tensor, ...]:
        """What the network takes after the amplitudes: the facies embeddings, if it has a graph."""
        return () if self.embedder is None else (self.embedder(),)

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

    def freeze_graph(self) -> None:
        """Replace the GAT with the embeddings that it gives, which no input changes."""
        if self.embedder is not None:
            frozen = FreeVectors(len(self.confusion.counts))
            frozen.vectors.data = self.embedder().detach()
            self.embedder = frozen

    def padded(self, sections: Tensor) -> Tensor:
        """(batch, sample, trace) sections of any size, as the network's input."""
        _, samples, traces = sections.shape
        right = round_up(traces, self.trace_multiple) - traces
        return F.pad(sections[:, None], (0, right, 0, round_up(samples, SIZE_MULTIPLE) - samples))

    def forward(self, sections: Tensor) -> Tensor:
        """(batch, class, sample, trace) logits for normalised (batch, sample, trace) sections."""
        inputs = self.padded(sections)
        logits = self.network(inputs, *self.encode_graph()).float()
        logits = resized(logits, (inputs.shape[2], inputs.shape[3]))
        return logits[..., : sections.shape[1], : sections.shape[2]]

    def classify(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        sections, true = batch
        if not self.training:
            return self(sections), true
        # Neighbouring traces have nearly the same labels, so learn at the logits' own traces.
        logits = self.training_network(sections[:, None], *self.encode_graph()).float()
        step = true.shape[2] // logits.shape[3]
        true = true[..., step // 2 :: step][..., : logits.shape[3]]
        return resized(logits.contiguous(), (true.shape[1], true.shape[2])), true

    def loss(self, logits: Tensor, true: Tensor) -> Tensor:
        labelled = (true != NO_CLASS)[:, None]
        indices = torch.arange(logits.shape[1], device=true.device)
        one_hot = (true[:, None] == indices[:, None, None]).float()
        if self.settings.loss == "bce":
            losses = F.binary_cross_entropy_with_logits(
                logits, one_hot, labelled.float(), reduction="sum"
            )
            return losses / (labelled.sum().clamp_min(1) * len(indices))
        return super().loss(logits, true) + DICE_WEIGHT * _dice_loss(
            logits.softmax(1) * labelled, one_hot
        )

    def configure_optimizers(self) -> Any:
        rate = self.settings.learning_rate
        if self.settings.optimizer == "muon":
            is_bf16 = self.trainer.precision == "bf16-mixed"
            dtype = torch.bfloat16 if is_bf16 else torch.float32
            return self.scheduled(Muon(self, rate, WEIGHT_DECAY, dtype))
        epoch = self.trainer.datamodule.steps_per_epoch  # type: ignore[attr-defined]
        adam = torch.optim.Adam(self.parameters(), rate, fused=True)
        return self.scheduled(adam, lambda step: PAPER_DECAY_PER_EPOCH ** (step // epoch))


def _dice_loss(probabilities: Tensor, one_hot: Tensor) -> Tensor:
    """One less the mean overlap of the classes in a batch, so that a thin unit counts as much."""
    overlap, predicted, true = (
        each.sum(dim=(0, 2, 3)) for each in (probabilities * one_hot, probabilities, one_hot)
    )
    present = true > 0
    return ((1 - 2 * overlap / (predicted + true + 1)) * present).sum() / present.sum().clamp_min(1)


def _build_network(settings: ModelSettings, num_classes: int) -> nn.Module:
    shape = settings.trace_stride, settings.trace_context
    if settings.network == "unet":
        return UNet(num_classes, settings.widths, *shape)
    if settings.network in NETWORKS:
        fusion = settings.fusion if settings.network == "gat_ukan" else None
        return UKAN(num_classes, settings.widths, settings.kan_rounds, *shape, fusion)
    own = import_network(settings.network, NETWORKS, ["in_channels", "num_classes"])
    return own(in_channels=1, num_classes=num_classes)


def _build_embedder(settings: ModelSettings, graph: GraphTensors) -> nn.Module | None:
    if settings.network != "gat_ukan":
        return None
    if settings.embeddings == "free":
        return FreeVectors(len(graph.facies))
    return FaciesGAT(graph.shuffled() if settings.embeddings == "shuffled" else graph)
