"""`explain`: what a model attends to."""

import logging
from pathlib import Path

import numpy as np
import torch
from pandas import DataFrame
from torch import Tensor

from common.errors import InputError
from common.reports.figures import Figure
from common.reports.page import Report, publish
from common.reports.rocks import rock_colours
from common.reports.warnings import keeping_warnings
from common.wells.field.names import match_wells
from common.wells.options import ReadOptions
from common.wells.well import Well
from common.wording import listed
from lithogiat.inference.explanation import coverage, explanation_maps
from lithogiat.inference.inputs import read_for
from lithogiat.inference.predictor import Predictor
from lithogiat.networks.giat import GIAT
from lithogiat.reports.style import written_depth
from lithogiat.trained import LithologyModel

log = logging.getLogger(__name__)


@keeping_warnings()
def explain(
    model: LithologyModel,
    source: Path | DataFrame | None,
    options: ReadOptions,
    name: str | None,
    depth: float | None,
    out: Path,
) -> None:
    model.require_gradients("be explained")
    found = None if source is None else read_for(model, source, options)
    for failure in found.failures if found else []:
        log.warning("Not read: %s", failure)
    report = Report("What the model attends to")
    if left_out := coverage(model):
        report.text(left_out)
    first = model.ensemble.members[0]
    if isinstance(first, GIAT):
        caption = "The mean shape of each curve around each class, in the training wells."
        report.figure(_filters_figure(model, first.filters), f"CSC filters. {caption}")
    elif not found:
        raise InputError("This run has no CSC filters. Name some wells, to explain an interval.")
    if found:
        well = _named(found.wells, name)
        caption = "Each row shows how much that depth makes of each column."
        report.figure(_interval_figure(model, well, depth), f"{well.name}. {caption}")
    publish(report, out)


def _named(wells: list[Well], name: str | None) -> Well:
    [index] = [0] if name is None else match_wells([name], [""], wells)
    if index >= 0:
        return wells[index]
    raise InputError(
        f"No well is named {name}. Give --well one of: {listed([w.name for w in wells])}."
    )


def _filters_figure(model: LithologyModel, filters: Tensor) -> Figure:
    names, curves = [*map(model.name_of, model.classes)], model.preprocessing.curves
    figure = Figure((3 + 1.1 * len(curves), 2 + 0.25 * len(names)), layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    offsets = np.arange(filters.shape[2]) - filters.shape[2] // 2
    for axes, curve, templates in zip(panels, curves, filters.numpy(), strict=True):
        for name, colour, template in zip(names, rock_colours(names), templates, strict=True):
            axes.plot(template, offsets, color=colour, label=f" {name}")
        axes.set(title=curve, xlim=(-0.7, 0.7), xticks=[0], ylim=(offsets[-1], offsets[0]))
    panels[0].set_ylabel("Samples from the centre")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", fontsize=8)
    return figure


def _interval_figure(model: LithologyModel, well: Well, centre: float | None) -> Figure:
    """The window around `centre`, which is in the unit of the well's file."""
    predictor = Predictor(model)
    logs = predictor.checked_logs(well)
    depth, label = written_depth(well, logs.grid.depth)
    if centre is not None and not depth[0] <= centre <= depth[-1]:
        raise InputError(f"--depth must lie within {well.name}: {depth[0]:g} to {depth[-1]:g}.")
    row = len(depth) // 2 if centre is None else np.abs(depth - centre).argmin()
    window, [rows], [inside] = predictor.track(logs).windows(torch.tensor([row]), model.window)
    top, base = depth[rows[0]] - 1e-3, depth[rows[-1]] + 1e-3
    first, curves = model.ensemble.members[0], model.preprocessing.curves
    values, explained = (
        logs.values[rows[inside].numpy()],
        explanation_maps(model, window)[0, inside],
    )
    squares = {"S": first.similarity(window)[0, inside]} if isinstance(first, GIAT) else {}
    by_curve = {"Curves, standardised": (values, "RdBu_r")}
    if model.has_attention:
        squares["Attention"] = explained
    else:
        by_curve["Saliency"] = (explained[:, : len(curves)].numpy(), "magma")

    figure = Figure((12, 4.8), layout="constrained")
    widths = [1] * len(by_curve) + [2] * len(squares)
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths)
    for axes, (title, (image, colours)) in zip(panels, by_curve.items(), strict=False):
        limits = (-3, 3) if image is values else None
        extent = (-0.5, len(curves) - 0.5, base, top)
        figure.colorbar(axes.imshow(image, colours, clim=limits, extent=extent, aspect="auto"))
        axes.set_xticks(range(len(curves)), curves, rotation=90)
        axes.set_title(title)
    for axes, (title, square) in zip(panels[len(by_curve) :], squares.items(), strict=True):
        extent = (top, base, base, top)
        figure.colorbar(
            axes.imshow(square[:, inside].numpy(), "magma", extent=extent, aspect="auto")
        )
        axes.set(title=title, xlabel=label)
    panels[0].set_ylabel(label)
    return figure
