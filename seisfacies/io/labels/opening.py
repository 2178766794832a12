"""From a user's files to labels: in classes derived from them, or in those of a trained run."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.classes import NO_CLASS
from common.errors import InputError
from common.io.outputs import file_name
from common.wording import counted, listed
from seisfacies.graph.derivation import Evidence, complete_graph, derive_legend
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.graph.legend import Legend, name_classes
from seisfacies.graph.ordering import Surface
from seisfacies.graph.successions import Successions
from seisfacies.graph.units import PaintedTraces
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.horizons.spellings import spelling_key
from seisfacies.io.labels.base import Interpretation, Labels
from seisfacies.io.labels.lenses import find_lenses
from seisfacies.io.labels.painted.base import MAX_CLASSES, Codes, Painted
from seisfacies.io.labels.painted.cube import LabelCube
from seisfacies.io.labels.painted.masks import open_masks
from seisfacies.io.labels.painted.pictures import MaskFiles, as_known_colours
from seisfacies.io.labels.painted.points import ClassifiedPoints
from seisfacies.io.lines.crossings import on_a_map
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import LabelSources
from seisfacies.io.survey import Line, Survey
from seisfacies.io.wells.labels.lithology import lithology_codes, unit_lithology

Labelled = list[tuple[Survey, Labels]]

NO_GRAPH = KnowledgeGraph([], [])
MAX_STUDIED_LINES = 100
MAX_WARNINGS = 20

log = logging.getLogger(__name__)


def open_labels(
    sources: LabelSources, survey: CubeSurvey, options: ReadOptions, masks: MaskFiles | None = None
) -> Interpretation:
    """Put every kind of label in `sources` on the survey's window."""
    painted = _open_painted(sources, survey, options.unlabelled, masks)
    horizons = {horizon.name: horizon for horizon in sources.horizons}
    order = options.horizon_order or []
    is_prediction = any(cube.is_prediction for cube in sources.cubes)
    return Interpretation(
        *(sources.origin, survey, painted, horizons, order, sources.account, is_prediction),
        wells=sources.wells,
        well_order=sources.well_order,
        line_names=sources.line_names,
    )


def derive(
    interpretations: Sequence[Interpretation],
    graph: KnowledgeGraph = NO_GRAPH,
    earlier: Legend | None = None,
) -> tuple[Legend, KnowledgeGraph]:
    """The legend of some labels, and `graph` with whatever the labels add to it.

    A class that is given by name keeps its value in an `earlier` legend, and takes no other's.
    """
    _check_order(interpretations)
    evidence = _evidence(interpretations, graph, earlier)
    missing = [value for value in evidence.painted if value not in graph.facies]
    if graph.entities and missing:
        raise InputError(
            f"--data.graph: no entity has `label: {missing[0]}`. The labels hold "
            f"{listed([*evidence.painted.values()])}; give each a facies."
        )
    colours = {v: c for each in interpretations for p in each.painted for v, c in p.colours.items()}
    legend = derive_legend(evidence, graph)
    legend = replace(legend, colours={v: c for v, c in colours.items() if v in legend.classes})
    if len(legend.classes) > MAX_CLASSES:
        raise InputError(f"{evidence.origin}: gives over {MAX_CLASSES} classes. Give fewer.")
    values = [*evidence.painted]
    touching = [(values[a], values[b]) for a, b in evidence.successions.touching]
    lithology = unit_lithology(interpretations[0].wells, legend)
    return legend, complete_graph(graph, legend, touching, lithology)


def interpret(interpretations: Sequence[Interpretation], legend: Legend | None = None) -> Labelled:
    """Labels in the classes of `legend`, and any others that are painted. Warns of their faults."""
    legend = legend or derive(interpretations)[0]
    _take_colours(interpretations, legend)
    legend = legend.including(label for each in interpretations for label in each.labels)
    labelled: Labelled = [
        (each.survey, Labels(_renamed(each, legend), legend)) for each in interpretations
    ]
    for _, labels in labelled:
        for warning in labels.warnings[:MAX_WARNINGS]:
            log.warning("%s", warning)
        if more := labels.warnings[MAX_WARNINGS:]:
            log.warning("The labels have %s of this kind.", counted(len(more), "more fault"))
    return labelled


def fits_into(interpretations: Sequence[Interpretation], legend: Legend) -> bool:
    """Whether `legend` has every class and horizon of these labels, in any order that is given."""
    _take_colours(interpretations, legend)
    order = [*legend.horizons.values()]
    return all(
        legend.including(each.labels) == legend
        and list(each.order) == [name for name in order if name in each.order]
        and None not in _names_in(legend, each.horizons).values()
        for each in interpretations
    )


def _check_order(opened: Sequence[Interpretation]) -> None:
    """Refuse a given order that does not name the horizons of these labels."""
    order, names = opened[0].order, dict.fromkeys(name for each in opened for name in each.horizons)
    if names and (len(set(order)) < len(order) or set(order) - names.keys()):
        raise InputError(
            f"--data.horizon_order gives {listed(order)}, but {opened[0].origin} holds "
            f"{listed([*names])}. Give each name once, as it is spelt there."
        )


def _take_colours(interpretations: Sequence[Interpretation], legend: Legend) -> None:
    """Give masks the legend's colours, in place, where they differ only by JPEG's noise."""
    for layer in (layer for each in interpretations for layer in each.painted):
        known = as_known_colours(layer.labels, [*legend.classes.values()])
        layer.labels = [known.get(label, label) for label in layer.labels]


def _open_painted(
    sources: LabelSources, survey: CubeSurvey, null: float | None, masks: MaskFiles | None
) -> list[Painted]:
    painted: list[Painted] = [
        LabelCube(cube, survey, Codes(cube.origin, null)) for cube in sources.cubes
    ]
    if sources.masks:
        painted.append(open_masks(sources.masks, survey, Codes(sources.origin, null), masks))
    painted += [ClassifiedPoints(each, survey, Codes(each.path, null)) for each in sources.points]
    for codes in (layer.codes for layer in painted if layer.codes.nulls):
        nulls = listed([f"{value:g}" for value in sorted(codes.nulls)], 4)
        sources.account.append(f"{Path(str(codes.origin)).name}: {nulls} read as no label.")
    return painted


def _evidence(
    interpretations: Sequence[Interpretation], graph: KnowledgeGraph, earlier: Legend | None = None
) -> Evidence:
    """Horizons are studied on the whole of their survey, so that every part of it agrees."""
    labels = [label for each in interpretations for label in each.labels]
    known = earlier.classes if earlier else lithology_codes(interpretations[0].wells)
    known = {} if graph.entities else known
    known = {value: name for value, name in known.items() if value not in labels}
    painted = Legend.unordered(name_classes(labels, known | graph.facies))
    lines = [(each, line) for each in interpretations for p in each.painted for line in p.lines]
    lines = lines[:: max(1, -(-len(lines) // MAX_STUDIED_LINES))]
    sections = [(line, each.painted_section(line, painted)) for each, line in lines]
    successions = Successions((section for _, section in sections), len(painted.classes))

    first, is_lone = interpretations[0], len(interpretations) == 1
    positions = _joined(interpretations)
    if unpicked := [name for name, each in positions.items() if np.isnan(each).all()]:
        raise InputError(f"{first.origin}: '{unpicked[0]}' has no pick. Pick it, or remove it.")
    lenses = graph.lenses(positions)
    stated = {*first.order, *first.well_order, *(name for lens in lenses for name in lens)}
    stated |= {name for name in positions if graph.class_beneath(name) is not None}
    unstated = {name: each for name, each in positions.items() if name not in stated}
    lenses += _lenses(interpretations, [*unstated])
    horizons = {
        name: Surface(each)
        for name, each in positions.items()
        if all(name not in lens for lens in lenses)
    }
    traces = _painted_traces(sections, first.survey) if horizons and sections and is_lone else None
    orders = ([n for n in order if n in horizons] for order in (first.order, first.well_order))
    return Evidence(first.origin, painted.classes, successions, traces, horizons, lenses, *orders)


def _lenses(interpretations: Sequence[Interpretation], names: list[str]) -> list[tuple[str, str]]:
    """The pairs of `names` that enclose a body on at least half of the sections that have both."""
    found = Counter[tuple[str, str]]()
    for each in interpretations:
        horizons = {name: each.horizons[name] for name in names if name in each.horizons}
        found.update(find_lenses(horizons, each.survey.cube.geometry))
    lenses: list[tuple[str, str]] = []
    for lens, count in found.most_common():
        is_free = not any({*lens} & {*other} for other in lenses)
        if is_free and 2 * count >= sum(
            {*lens} <= each.horizons.keys() for each in interpretations
        ):
            lenses.append(lens)
    return lenses


def _joined(interpretations: Sequence[Interpretation]) -> dict[str, np.ndarray]:
    """Each horizon's positions on one grid: a map of 2D lines, or else sections end to end."""
    names = dict.fromkeys(name for each in interpretations for name in each.horizons)
    grids = [each.survey.cube.geometry for each in interpretations]
    joined = {
        name: np.hstack(
            [
                each.horizons[name].positions
                if name in each.horizons
                else np.full(grid.present.shape, np.nan)
                for each, grid in zip(interpretations, grids, strict=True)
            ]
        )
        for name in names
    }
    located = [grid.xy for grid in grids if grid.xy is not None]
    if len(located) < max(2, len(grids)):
        return joined
    return {
        name: on_a_map(positions.ravel(), np.hstack(located)[0])
        for name, positions in joined.items()
    }


def _painted_traces(sections: list[tuple[Line, np.ndarray]], survey: CubeSurvey) -> PaintedTraces:
    grid = np.moveaxis(np.mgrid[survey.window[:2]], 0, -1)
    cells = np.concatenate([grid[line.slices].reshape(-1, 2) for line, _ in sections])
    indices = np.concatenate([section.T for _, section in sections])
    is_painted = (indices != NO_CLASS).any(axis=1)
    return PaintedTraces(cells[is_painted], indices[is_painted], survey.window[2].start)


def _renamed(interpretation: Interpretation, legend: Legend) -> Interpretation:
    """With its horizons under the legend's names.

    Other names may be other picks of the same horizons, if there are as many and each shared
    name is in its place.
    """
    horizons = interpretation.horizons
    exact = {*legend.tops.values(), *legend.bases.values()} & horizons.keys()
    names = _names_in(legend, horizons) | {name: name for name in exact}
    if None in names.values():
        evidence = _evidence([replace(interpretation, painted=[])], NO_GRAPH)
        given = [*derive_legend(evidence, NO_GRAPH).horizons.values()]
        wanted = [*legend.horizons.values()]
        pairs = names | dict(zip(given, wanted, strict=False))
        is_in_place = all(pairs[name] and names[name] in (None, pairs[name]) for name in names)
        if len(given) != len(wanted) or not is_in_place:
            raise InputError(
                f"{interpretation.origin}: the run's horizons are {listed(wanted) or 'none'}, and "
                f"these are {listed([*horizons])}. Name them as the run does, or give masks."
            )
        names = pairs
    return replace(interpretation, horizons={str(names[n]): h for n, h in horizons.items()})


def _names_in(legend: Legend, names: Collection[str]) -> dict[str, str | None]:
    """The legend's name for each horizon, which may be spelt otherwise, as its file is."""
    own = [*legend.horizons.values(), *(name for pair in legend.lenses.values() for name in pair)]
    free = {spelling_key(file_name(name)): name for name in own if name not in names}
    return {n: n if n in own else free.pop(spelling_key(file_name(n)), None) for n in names}
