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
    example = torch.zeros(2, 100, 300), {0: "batch", 1: "sample", 2: "trace"}
    description = {"input": INPUT, "output": OUTPUT} | model.to_plain()
    export_onnx(_WithoutChannelAxis(model.segmenter), "amplitudes", *example, description, out)
