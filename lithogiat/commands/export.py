"""`export`: a model as ONNX."""

from pathlib import Path

import torch

from common.runs.onnx import export_onnx
from lithogiat.trained import LithologyModel

INPUT = (
    "(batch, sample, feature) float32, in the order of `features`, in windows of about `window` "
    "samples at the step of `logs.sampling`. A curve's value is 2·asinh(z / 2), with "
    "z = (x − centre) / spread and x in its family's unit (resistivity as log10). Every view of "
    "a missing value is 0. lithogiat.data.features.preprocessing.Preprocessing.features defines "
    "the views, and the features of zone, depth and place that follow them."
)
OUTPUT = (
    "(batch, sample, class) logits of the networks and the trees together, in the order of "
    "`classes`. Divide by `temperature` before the softmax, or by one of "
    "`sparse_temperatures` at a depth with one curve, or two or three. `confidence_line` holds the "
    "slope and the intercept from the top probability's log-odds to those of being right. Add "
    "`one_well_odds` where the class has 1 in `class_wells`. "
    "Bad curves are not left out, and depths unlike the labelled rock are not flagged."
)


def export(model: LithologyModel, out: Path) -> None:
    model.require_gradients("be exported")
    features = model.preprocessing.feature_names
    example = torch.zeros(2, model.window, len(features)), {0: "batch", 1: "sample"}
    description = {"input": INPUT, "output": OUTPUT, "features": features} | model.to_plain()
    del description["wells"]
    export_onnx(model.ensemble, "features", *example, description, out)
