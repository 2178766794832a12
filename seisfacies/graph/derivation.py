"""From what is painted and picked, and what a graph states, to a legend and a whole graph."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from common.errors import InputError
from seisfacies.graph.knowledge import BODY, YOUNGER, Entity, KnowledgeGraph, Relation
from seisfacies.graph.legend import Legend, free_value
from seisfacies.graph.ordering import Surface, order_horizons
from seisfacies.graph.successions import Successions
from seisfacies.graph.units import PaintedTraces, Unit, fill_units, interleave, place_among

MIN_ROCK_SHARE = 0.1  # Of a unit's thickness. A rock with less does not describe it.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evidence:
    """What an interpretation shows of its classes.

    Attributes:
        origin: What to call it in a message.
        painted: The classes of masks, cubes and points. The next two hold indices into these.
        successions: The beds down the painted traces.
        traces: Some painted traces, where there are horizons too.
        horizons: The horizons that part one unit from the next.
        lenses: The (top, base) horizons that enclose a body.
        order: Horizons from the top down, as the user gave them.
        well_order: Those that the wells have, from the top down.
    """

    origin: object
    painted: dict[int, str]
    successions: Successions
    traces: PaintedTraces | None
    horizons: dict[str, Surface]
    lenses: list[tuple[str, str]]
    order: Sequence[str]
    well_order: Sequence[str] = ()


def derive_legend(evidence: Evidence, graph: KnowledgeGraph) -> Legend:
    """The classes and their order. What `graph` states stands, and the labels settle the rest."""
    tiers = _painted_tiers(evidence, graph)
    if evidence.horizons or evidence.lenses:
        return _with_horizons(evidence, graph, tiers)
    # With more bodies than units, what order is left says little.
    if 2 * sum(map(len, tiers)) < len(evidence.painted) and not (graph.has_ages or graph.bodies):
        return Legend.unordered(evidence.painted)
    return Legend(evidence.painted, tiers) if tiers[0] else Legend.unordered(evidence.painted)


def complete_graph(
    graph: KnowledgeGraph,
    legend: Legend,
    touching: Iterable[tuple[int, int]],
    lithology: Mapping[int, Mapping[str, float]],
) -> KnowledgeGraph:
    """`graph` with the classes that it lacks, their ages, which of them touch, and their rocks.

    Args:
        lithology: By class value, the thickness of each rock that wells have found in it.
    """
    new = [value for value in legend.classes if value not in graph.facies]
    values, names = [*legend.classes], legend.classes
    bodies = [values[index] for index in legend.bodies]
    entities = [
        Entity(names[v], BODY if v in bodies else "facies", v, (), *_bounds(legend, v)) for v in new
    ]
    ages = [pair for a, b in combinations(legend.tiers, 2) for pair in product(a, b)]
    contacts = {*touching, *_picked_contacts(legend)}
    links = [(values[a], YOUNGER, values[b]) for a, b in sorted(ages)]
    links += [(a, "touches", b) for a, b in sorted({(min(p), max(p)) for p in contacts})]
    relations = [Relation(names[a], kind, names[b]) for a, kind, b in links if a in new or b in new]
    whole = KnowledgeGraph(graph.entities + entities, graph.relations + relations)
    return _with_rocks(whole, {names[v]: lithology[v] for v in new if v in lithology})


def _with_rocks(graph: KnowledgeGraph, units: Mapping[str, Mapping[str, float]]) -> KnowledgeGraph:
    entities, relations = list(graph.entities), list(graph.relations)
    for unit, rocks in units.items():
        for rock, thickness in sorted(rocks.items()):
            if (share := thickness / sum(rocks.values())) >= MIN_ROCK_SHARE:
                name = KnowledgeGraph(entities, []).spelling(rock)
                if name is None:
                    entities.append(Entity(name := rock, "lithology"))
                relations.append(Relation(unit, "made_of" if share > 0.5 else "contains", name))
    return KnowledgeGraph(entities, relations)


def _bounds(legend: Legend, value: int) -> tuple[str | None, str | None]:
    return legend.tops.get(value), legend.bases.get(value)


def _picked_contacts(legend: Legend) -> list[tuple[int, int]]:
    values = [[*legend.classes][tier[0]] for tier in legend.tiers]
    return [(upper, lower) for upper, lower in pairwise(values) if lower in legend.tops]


def _painted_tiers(evidence: Evidence, graph: KnowledgeGraph) -> list[list[int]]:
    """The age order of the painted classes that are no bodies."""
    values, successions = [*evidence.painted], evidence.successions
    candidates = [index for index, value in enumerate(values) if value not in graph.bodies]
    if not graph.has_ages:
        is_stated = graph.entities and not (graph.bodies or evidence.horizons)
        if is_stated or not candidates:
            return [candidates]
        return successions.tiers(successions.younger(), candidates)
    dated = [index for index in candidates if values[index] in graph.dated]
    tiers = successions.tiers(graph.younger(values), dated)
    kept = [index for tier in tiers for index in tier]
    if broken := [evidence.painted[values[index]] for index in dated if index not in kept]:
        log.warning(
            "%s: the graph's age is not imposed on %s, as the labels often break it.",
            *(evidence.origin, ", ".join(broken)),
        )
    return tiers


def _with_horizons(evidence: Evidence, graph: KnowledgeGraph, tiers: list[list[int]]) -> Legend:
    classes = dict(evidence.painted)
    units, values = _units(evidence, graph, tiers)
    taken = [*classes, *graph.facies]
    if all(unit.painted is None for unit in units) and graph.entities and evidence.horizons:
        values = _graphs_units(graph, len(units), evidence.origin)
        units = [unit._replace(painted=index) for index, unit in enumerate(units)]
    order: list[int] = []
    tops: dict[int, str] = {}
    bases, parts = {}, {}
    for (index, top), base in zip(units, [*(unit.top for unit in units[1:]), None], strict=True):
        if index is None or values[index] in order:
            value = free_value([*taken, *classes])
            classes[value] = _unit_name(top, base)
            if index is not None:
                parts[value] = values[index]
                classes[value] = f"{classes[values[index]]} below {top}"
        else:
            value = values[index]
            classes[value] = graph.facies.get(value) or classes[value]
        order.append(value)
        tops |= {value: top} if top else {}
    for top, base in evidence.lenses:
        stated = graph.class_beneath(top)
        value = free_value([*taken, *classes]) if stated is None else stated
        classes[value] = graph.facies.get(value) or _body_name(top, base, [*classes.values()])
        tops[value], bases[value] = top, base
    classes = dict(sorted(classes.items()))
    return Legend(classes, [[[*classes].index(value)] for value in order], tops, bases, parts)


def _units(
    evidence: Evidence, graph: KnowledgeGraph, tiers: list[list[int]]
) -> tuple[list[Unit], list[int]]:
    """The units from the top down, and the class values that their indices stand for."""
    values, traces = [*evidence.painted], evidence.traces
    touching = {index for pair in evidence.successions.touching for index in pair}
    is_known = [index in touching or value in graph.dated for index, value in enumerate(values)]
    chain = [tier[0] for tier in tiers if tier and is_known[tier[0]]]
    painted_chain = list(chain)
    stated = {n: v for n in evidence.horizons if (v := graph.class_beneath(n)) is not None}
    if stated:
        beneath = [*stated.values()]
        wanted = graph.column([*(values[index] for index in chain), *beneath], beneath)
        values += [value for value in wanted if value not in values]
        chain = [values.index(value) for value in wanted]
    places: dict[str, float] = {n: chain.index(values.index(v)) for n, v in stated.items()}
    known_order = evidence.order or (sorted(places, key=places.__getitem__) * graph.has_ages)
    names = order_horizons(evidence.horizons, known_order, evidence.origin, evidence.well_order)

    limit: float = len(chain)
    for name in reversed(names):
        if name not in places and traces and painted_chain == chain and chain:
            places[name] = place_among(evidence.horizons[name], chain, traces)
        limit = places[name] = min(limit, places.get(name, limit))
    units = interleave(chain, {name: places[name] for name in names})
    loose = [i for i in range(len(is_known)) if i not in chain and values[i] not in graph.bodies]
    loose = [index for index in loose if index not in touching]
    if traces and evidence.horizons:
        units = fill_units(units, loose, evidence.horizons, traces)
    return units, values


def _graphs_units(graph: KnowledgeGraph, count: int, origin: object) -> list[int]:
    """The facies of `count` units, where the graph names none of the horizons between them."""
    if len(graph.dated) == count:
        return graph.column(graph.dated)
    if any(value not in graph.facies for value in range(count)):
        raise InputError(
            f"{origin}: the graph does not say which of its facies these horizons part. Give each "
            "facies its horizon, as `top: NAME`."
        )
    return list(range(count))


def _unit_name(top: str | None, base: str | None) -> str:
    if top and base:
        return f"{top} to {base}"
    return f"Below {top}" if top else f"Above {base}" if base else "Background"


def _body_name(top: str, base: str, taken: list[str]) -> str:
    stem = named_body(top, base)
    return stem if stem and stem not in taken else _unit_name(top, base)


def named_body(top: str, base: str) -> str | None:
    """`Channel`, for `Top Channel` and `Channel_base`."""
    stems = [
        re.sub(rf"(?i)^({word})[\s_.-]*|[\s_.-]*({word})$", "", name)
        for name, word in ((top, "top"), (base, "base|bottom"))
    ]
    is_pair = stems[0] != top and stems[1] != base and stems[0].casefold() == stems[1].casefold()
    return (stems[0] or "Body") if is_pair else None
