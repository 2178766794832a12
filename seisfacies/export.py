"""`export`: a model as ONNX."""

from pathlib import Path

import torch

from common.export import export_onnx
from seisfacies.model import FaciesModel
from seisfacies.sections import MAX_AMPLITUDE

INPUT = (
    "(batch, sample, trace) float32 of any size: amplitudes divided by their RMS (taken without "
    f"zeros, and clipped at the 99th percentile), limited to ±{MAX_AMPLITUDE}, 0 where missing. "
    "If `resize` is set, resample each section to that many samples and traces first."
)
OUTPUT = (
    "(batch, class, sample, trace) logits, in the order of `classes`. Divide by `temperature` "
    "before the softmax. `tiers` lists class indices from youngest to oldest."
)


def export_model(model: FaciesModel, out: Path) -> None:
    model.module.freeze_graph()
    example = torch.zeros(2, 100, 300), {0: "batch", 1: "sample", 2: "trace"}
    description = {"input": INPUT, "output": OUTPUT} | model.preprocessing()
    export_onnx(model.module, {"amplitudes": example}, description, out)
