"""`perturb`: how a model's answers and maps stand up to noise, and whether the maps are true."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.colors import to_rgba_array
from pandas import DataFrame
from torch import Tensor

from common.errors import InputError
from common.io.outputs import require_empty
from common.perturbation import (
    NOISE_LEVELS,
    SSIM_KERNEL,
    ModelUnderTest,
    masking_check,
    publish_perturbation,
    saliency,
    stability,
    with_noise,
)
from common.reports.figures import Figure
from common.reports.page import Report
from common.reports.rocks import rock_colours
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.wells.options import ReadOptions
from common.wells.well import Well
from common.wording import listed
from lithogiat.data.features.preprocessing import ResampledWell, class_indices
from lithogiat.inference.explanation import coverage, explanation_maps
from lithogiat.inference.inputs import find_test_wells, read_for, relabelled_for, require_all_read
from lithogiat.inference.predictor import Predictor
from lithogiat.reports.figures import legend_keys
from lithogiat.reports.style import written_depth
from lithogiat.settings import Inputs
from lithogiat.trained import LithologyModel

MAX_WELLS = 10
MAX_WINDOWS = 64  # Maps are compared in this many, evenly spread.
MASKED_DEPTHS = 512
DRAWN_SAMPLES = 500


@keeping_warnings()
def perturb(
    run: Run, model: LithologyModel, source: Path | DataFrame | None, data: ReadOptions, out: Path
) -> dict[str, Any]:
    model.require_gradients("be explained")
    require_empty(out)
    if source is None:
        found = find_test_wells(run, model, Inputs(**vars(data)))
    else:
        found = read_for(model, source, data)
    wells = relabelled_for(model, found)
    predictor, wells = Predictor(model), wells[:: -(-len(wells) // MAX_WELLS)]
    logs = [predictor.checked_logs(well) for well in wells]
    values = torch.from_numpy(np.vstack([each.values for each in logs]))
    if len(values) < model.window:
        raise InputError(f"These wells hold under {model.window} samples. Give longer logs.")
    # An odd length has a middle sample to mirror about.
    windows, _ = _windows(predictor, logs, MASKED_DEPTHS, model.window - 1 | 1)
    results = {
        "noise": stability(_whole_wells(predictor, logs), [values]),
        "masking": masking_check(_middle_depths(model), [windows], mirror_axis=1),
    }
    report = Report("Perturbation test")
    kind = "attention" if model.has_attention else "saliency"
    report.text(f"Over {listed([well.name for well in wells])}. The map is {kind}.")
    if left_out := coverage(model):
        report.text(f"The answers are those of the whole model. {left_out}")
    figure = _noise_figure(predictor, wells[0], logs[0])
    report.figure(figure, f"{wells[0].name}: the prediction at each level of noise.")
    publish_perturbation(report, out, results)
    require_all_read(found)
    return results


def _whole_wells(predictor: Predictor, logs: list[ResampledWell]) -> ModelUnderTest:
    """The model as a function of the wells' values end to end, so noise reaches every feature."""
    model = predictor.model

    def by_well(values: Tensor) -> list[ResampledWell]:
        parts = values.split([len(each.values) for each in logs])
        return [replace(each, values=part.numpy()) for each, part in zip(logs, parts, strict=True)]

    def logits(values: Tensor) -> Tensor:
        probabilities = np.vstack([predictor.probabilities(each) for each in by_well(values)])
        return torch.from_numpy(probabilities).log().T

    def explain(values: Tensor) -> Tensor:
        count = min(MAX_WINDOWS, len(values) // model.window)
        windows, inside = _windows(predictor, by_well(values), count, model.window)
        picture = explanation_maps(model, windows)[inside]
        # Saliency over a few curves would be narrower than SSIM's kernel.
        return picture.repeat_interleave(-(-SSIM_KERNEL // picture.shape[1]), dim=1)

    return ModelUnderTest(logits, explain)


def _middle_depths(model: LithologyModel) -> ModelUnderTest:
    """The answer in the middle of each window, and how much it makes of each other depth."""

    def logits(windows: Tensor) -> Tensor:
        return model.ensemble(windows)[:, windows.shape[1] // 2].T

    def explain(windows: Tensor) -> Tensor:
        if model.has_attention:
            return explanation_maps(model, windows)[:, windows.shape[1] // 2, :, None]
        return saliency(logits, windows).sum(dim=2, keepdim=True)

    return ModelUnderTest(logits, explain)


def _windows(
    predictor: Predictor, logs: list[ResampledWell], count: int, length: int
) -> list[Tensor]:
    """About `count` windows spread over the wells, and which of their samples lie in a well."""
    stride = max(1, sum(len(each.values) for each in logs) // count)
    parts = [track.windows(track.tiles(stride), length) for track in map(predictor.track, logs)]
    features, _, inside = map(torch.cat, zip(*parts, strict=True))
    return [features, inside]


def _noise_figure(predictor: Predictor, well: Well, logs: ResampledWell) -> Figure:
    """The paper's Fig. 3, over the middle of the labelled depths, or else of the well."""
    model, generator = predictor.model, torch.Generator().manual_seed(0)
    true = logs.grid.classes(class_indices(well.labels, model.classes))
    columns = {"Labels": true} if (true >= 0).any() else {}
    for level in 0, *NOISE_LEVELS:
        noisy = with_noise(torch.from_numpy(logs.values), level, generator).numpy()
        answers = predictor.probabilities(replace(logs, values=noisy)).argmax(axis=1)
        columns[f"{level:.0%}"] = answers
    middle = int(np.median(np.flatnonzero(next(iter(columns.values())) >= 0)))
    rows = slice(max(0, middle - DRAWN_SAMPLES // 2), middle + DRAWN_SAMPLES // 2)
    depth, label = written_depth(well, logs.grid.depth[rows])

    names = [*map(model.name_of, model.classes)]
    colours = to_rgba_array([*rock_colours(names), "white"])
    figure = Figure((9, 7), layout="constrained")
    axes = figure.add_subplot(ylabel=label, xlabel="Noise")
    strips = colours[np.column_stack([*columns.values()])[rows]]
    axes.pcolormesh(range(len(columns)), depth, strips, shading="nearest")
    axes.vlines(np.arange(1, len(columns)) - 0.5, depth[0], depth[-1], color="white", linewidth=6)
    axes.set_xticks(range(len(columns)), [*columns])
    axes.invert_yaxis()
    keys = legend_keys(zip(names, colours, strict=False))
    figure.legend(handles=keys, loc="outside right upper", fontsize=8)
    return figure
