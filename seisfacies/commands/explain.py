"""`explain`: what a model attends to."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from torch import Tensor
from torch.nn import functional as F

from common.errors import InputError
from common.perturbation import ModelUnderTest, saliency
from common.reports.page import Report, publish
from seisfacies.data.lines import directions_of, line_name
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.inference.decoding import decode
from seisfacies.io.survey import Line, Survey
from seisfacies.networks.knowledge import FaciesGAT
from seisfacies.networks.sizes import normalised, resized
from seisfacies.reports.figures import saliency_figure
from seisfacies.trained import FaciesModel

MAX_SECTIONS = 6
MAX_TRACES = 512
# Saliency flickers with the wavelet's phase, so it is averaged over about one period.
SMOOTHING = 9


class Case(NamedTuple):
    """The middle `share` of a line, as the network takes it."""

    survey: Survey
    line: Line
    section: Tensor
    share: float


def explain_model(model: FaciesModel, surveys: list[Survey], out: Path) -> None:
    report = Report("What the model attends to")
    embedder = model.module.embedder
    if isinstance(embedder, FaciesGAT) and model.module.settings.embeddings == "graph":
        _add_graph(report, model.graph, embedder)
    elif not surveys:
        raise InputError("This run uses no graph. Name a survey, to draw its saliency instead.")
    subject = subject_of(model)
    if surveys:
        report.heading("Saliency")
        report.text("Bright where the answers depend most on the amplitudes.")
    for survey, line, section, share in cases_of(model, surveys):
        figure = saliency_figure(survey, line, subject.explain(section).numpy(), share)
        report.figure(figure, line_name(survey, line))
    publish(report, out)


def subject_of(model: FaciesModel) -> ModelUnderTest:
    module = model.module.eval().requires_grad_(False)

    def logits(section: Tensor) -> Tensor:
        return module(section[None])[0].transpose(1, 2)

    def explain(section: Tensor) -> Tensor:
        return F.avg_pool2d(saliency(logits, section)[None], SMOOTHING, 1, SMOOTHING // 2)[0]

    return ModelUnderTest(logits, explain, lambda values: decode(values, model.tiers))


def cases_of(model: FaciesModel, surveys: list[Survey]) -> Iterator[Case]:
    """The middle of each survey's middle line, in each direction."""
    for survey in surveys[:: max(1, len(surveys) // MAX_SECTIONS)][:MAX_SECTIONS]:
        model.require_same_sampling(survey)
        for direction in directions_of(survey):
            line = survey.middle_line(direction)
            section = normalised(survey.section(line), survey.scale)
            if model.resize:
                section = resized(section[None, None], (model.resize, model.resize))[0, 0]
            traces = section.shape[1]
            first = max(0, traces - MAX_TRACES) // 2
            middle = section[:, first : first + MAX_TRACES]
            yield Case(survey, line, middle, middle.shape[1] / traces)


def _add_graph(report: Report, graph: KnowledgeGraph, gat: FaciesGAT) -> None:
    with torch.no_grad():
        # The second half of the edges run from each relation's object to its subject.
        attention = gat.attend()[1][len(graph.relations) :].numpy()
    report.heading("Knowledge graph")
    caption = "The darker and wider an arrow from a facies, the more it attends to that entity."
    report.figure(_graph_figure(graph, attention), caption)
    report.table(
        {**relation._asdict(), "attention": float(weight)}
        for relation, weight in zip(graph.relations, attention, strict=True)
    )


def _graph_figure(graph: KnowledgeGraph, attention: np.ndarray) -> Figure:
    """Facies down the middle, and the other entities on both sides, grouped by type."""
    facies = list(graph.facies.values())
    others = [entity for entity in graph.entities if entity.label is None]
    types = list(dict.fromkeys(entity.type for entity in graph.entities))
    names = [entity.name for entity in sorted(others, key=lambda entity: types.index(entity.type))]
    columns = {-1: names[: len(names) // 2], 0: facies, 1: names[len(names) // 2 :]}
    places = {
        name: (x, -(row + 0.5) / len(column))
        for x, column in columns.items()
        for row, name in enumerate(column)
    }
    figure = Figure((11, 2 + 0.35 * max(map(len, columns.values()))), layout="constrained")
    axes = figure.add_subplot(xlim=(-1.4, 1.4), ylim=(-1, 0))
    axes.set_axis_off()
    colours = {kind: f"C{index % 10}" for index, kind in enumerate(types)}
    boxes = {}
    for entity in graph.entities:
        box = {"boxstyle": "round", "fc": "white", "ec": colours[entity.type]}
        boxes[entity.name] = axes.text(
            *places[entity.name], entity.name, ha="center", va="center", size=9, bbox=box
        ).get_bbox_patch()
    # Relations of one pair share an arrow. Those of other entities stay faint: each has so few
    # that their weights would drown the facies'.
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for (subject, _, target), weight in zip(graph.relations, attention.tolist(), strict=True):
        totals[subject, target] += weight * (subject in facies)
    for (subject, target), weight in totals.items():
        bend = 0.5 if places[subject][0] == places[target][0] else 0
        style = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "lw": 0.5 + 4 * weight}
        style |= {"alpha": min(1, 0.15 + 2 * weight), "color": "#30475e", "patchB": boxes[target]}
        axes.annotate("", places[target], places[subject], arrowprops=style, zorder=2)
    patches = [Patch(fc="white", ec=colour) for colour in colours.values()]
    figure.legend(patches, types, loc="outside lower center", ncols=6, frameon=False)
    return figure
