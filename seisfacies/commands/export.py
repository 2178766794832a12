"""`export`: a model as ONNX."""

from pathlib import Path

import torch
from torch import Tensor, nn

from common.runs.folder import Run
from common.runs.onnx import export_onnx
from seisfacies.networks.sizes import MAX_AMPLITUDE
from seisfacies.trained import FaciesModel

INPUT = (
    "(batch, sample, trace) float32 of any size. Dead and constant traces count as missing. Use "
    "the training survey's polarity. If `centred` is set, subtract the whole survey's median. "
    "Divide by the whole survey's RMS, taken without mutes, spikes and missing samples, and with "
    f"absolute values clipped at their 99th percentile. Limit the result to ±{MAX_AMPLITUDE}, and "
    "put 0 where missing. If `resize` is set, then resample each section to that many samples and "
    "traces."
)
WITH_ATTRIBUTES = (
    " The amplitudes are channel 0 of a (batch, channel, sample, trace) input, and `attributes` "
    "follow in order. Treat one whose `is_wiggle` is set as the amplitudes, with its own RMS. From "
    "any other, subtract its `median` and divide by its `spread`, then limit it and put 0 where it "
    "is missing or muted."
)
OUTPUT = (
    "(batch, class, sample, trace) logits, in the order of `classes`. Divide by `temperature` "
    "before the softmax. `seisfacies predict` goes further: it averages in the mirrored section "
    "and the crossing lines, and keeps each trace in the order of `tiers`, which lists class "
    "indices from youngest to oldest."
)


class _WithoutChannelAxis(nn.Sequential):
    def forward(self, amplitudes: Tensor) -> Tensor:
        return super().forward(amplitudes[:, None])


def export(run: Run, network: str | None, out: Path) -> None:
    model = FaciesModel.load(run, network)
    model.segmenter.freeze_graph()
    description = {"input": INPUT, "output": OUTPUT} | model.to_plain()
    module: nn.Module = _WithoutChannelAxis(model.segmenter)
    example = torch.zeros(2, 100, 300)
    if model.attributes:
        module, example = model.segmenter, torch.zeros(2, model.segmenter.channels, 100, 300)
        description["input"] += WITH_ATTRIBUTES
    axes = {0: "batch", example.ndim - 2: "sample", example.ndim - 1: "trace"}
    export_onnx(module, "amplitudes", example, axes, description, out)
