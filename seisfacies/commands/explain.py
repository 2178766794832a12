"""`explain`: what a model attends to."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from matplotlib.patches import Patch

from common.errors import InputError
from common.perturbation import saliency
from common.reports.figures import Figure
from common.reports.page import Report, publish
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from seisfacies.data.lines import line_name
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.inference.explanation import cases_of, under_test
from seisfacies.inference.preparation.inputs import open_for
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.io.options import ReadOptions
from seisfacies.networks.knowledge import FaciesGAT
from seisfacies.reports.figures import saliency_figure
from seisfacies.trained import FaciesModel


@keeping_warnings()
def explain(
    run: Run,
    seismic: Path | np.ndarray | None,
    options: ReadOptions,
    network: str | None,
    out: Path,
) -> None:
    surveys = [] if seismic is None else open_for(run, seismic, options)
    model = FaciesModel.load(run, network, with_gat=True)
    match_amplitudes(model, surveys)
    report = Report("What the model attends to")
    embedder = model.segmenter.embedder
    if isinstance(embedder, FaciesGAT) and model.segmenter.settings.embeddings == "graph":
        _add_graph(report, model.graph, embedder)
    elif not surveys:
        raise InputError("This run uses no graph. Name a survey, to draw its saliency instead.")
    subject = under_test(model)
    if surveys:
        report.heading("Saliency")
        report.text("Bright where the answers depend most on the amplitudes.")
    for survey, line, section, share in cases_of(model, surveys):
        figure = saliency_figure(survey, line, subject.explain(section).numpy(), share)
        report.figure(figure, line_name(survey, line))
        if model.attributes:
            names = ["amplitudes", *(each.name for each in survey.attributes)]
            sums = saliency(subject.logits, section).sum(dim=(1, 2))
            shares = zip(names, (sums / sums.sum().clamp_min(1e-12)).tolist(), strict=True)
            report.table({"channel": name, "share of saliency": part} for name, part in shares)
    publish(report, out)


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
