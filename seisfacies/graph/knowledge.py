"""The knowledge graph: a geologist's YAML file, checked, and the age order that it implies."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from common.errors import InputError
from common.io.text import read_yaml
from seisfacies.graph.legend import age_tiers, transitive

YOUNGER, OLDER = "younger_than", "older_than"
BODY = "body"
KEYS = ["type", "label", "top", "base", "attributes", "relations"]
MAX_ENTITIES = 1000
SHIPPED = Path(__file__).parent


@dataclass(frozen=True)
class Entity:
    """A node. A facies has the `label` value that stands for it, and may name its horizons."""

    name: str
    type: str
    label: int | None = None
    attributes: tuple[str, ...] = ()
    top: str | None = None
    base: str | None = None


class Relation(NamedTuple):
    subject: str
    type: str
    object: str


@dataclass(frozen=True)
class KnowledgeGraph:
    entities: list[Entity]
    relations: list[Relation]

    @property
    def facies(self) -> dict[int, str]:
        """The name of each label value."""
        return {entity.label: entity.name for entity in self.entities if entity.label is not None}

    @property
    def bodies(self) -> list[int]:
        """The label values of the facies that may lie inside any unit."""
        return [e.label for e in self.entities if e.type == BODY and e.label is not None]

    @cached_property
    def dated(self) -> list[int]:
        """The label values of the other facies that are younger or older than another."""
        values = [value for value in self.facies if value not in self.bodies]
        younger = self.younger(values)
        return [values[index] for index in np.flatnonzero((younger | younger.T).any(axis=1))]

    @property
    def has_ages(self) -> bool:
        return bool(self.dated)

    def node(self, name: str) -> int:
        return [entity.name for entity in self.entities].index(name)

    def spelling(self, name: str) -> str | None:
        """The name of the entity that differs from `name` in case or spacing at most."""
        return next((e.name for e in self.entities if _word(e.name) == _word(name)), None)

    def younger(self, classes: Sequence[int]) -> np.ndarray:
        """[a, b] is true where the facies `classes[a]` is younger than `classes[b]`."""
        nodes = [self.node(self.facies[value]) for value in classes]
        return self._younger[np.ix_(nodes, nodes)]

    def age_tiers(self, classes: Sequence[int]) -> list[list[int]]:
        """Indices into `classes`, grouped so that each group is younger than all of the next."""
        return age_tiers(self.younger(classes))

    def column(self, classes: Collection[int], with_tops: Collection[int] = ()) -> list[int]:
        """`classes` from youngest to oldest, under the facies above if the first has a top."""
        values = [*self.facies]
        ages = dict(zip(values, self.younger(values).sum(axis=0), strict=True))
        column = sorted(dict.fromkeys(classes), key=ages.__getitem__)
        above = [value for value in self.dated if self.younger([value, column[0]])[0, 1]]
        if above and column[0] in with_tops:
            return [max(above, key=ages.__getitem__), *column]
        return column

    def class_beneath(self, horizon: str) -> int | None:
        """The facies that has `horizon` as its `top`, or else as `Top NAME` or as its name."""
        facies = [entity for entity in self.entities if entity.label is not None]
        stated = [entity for entity in facies if entity.top == horizon]
        named = [entity for entity in facies if _word(horizon) in map(_word, _top_names(entity))]
        return next((entity.label for entity in stated + named), None)

    def lenses(self, horizons: Collection[str]) -> list[tuple[str, str]]:
        """The (top, base) pairs of `horizons` that the graph gives to a body."""
        spelt = {_word(name): name for name in horizons}
        pairs = [(e.top, e.base) for e in self.entities if e.top and e.base]
        return [
            (spelt[_word(top)], spelt[_word(base)])
            for top, base in pairs
            if {_word(top), _word(base)} <= spelt.keys()
        ]

    def to_plain(self) -> dict[str, Any]:
        """The graph as its YAML file holds it."""
        entities: dict[str, dict[str, Any]] = {
            entity.name: {
                "type": entity.type,
                "label": entity.label,
                "top": entity.top,
                "base": entity.base,
                "attributes": list(entity.attributes),
                "relations": {},
            }
            for entity in self.entities
        }
        for subject, kind, target in self.relations:
            entities[subject]["relations"].setdefault(kind, []).append(target)
        filled = {
            name: {key: value for key, value in fields.items() if value not in (None, [], {})}
            for name, fields in entities.items()
        }
        return {"entities": filled}

    @classmethod
    def from_plain(cls, content: Any, origin: object) -> Self:
        """Build a graph from its YAML content, or say what is wrong in `origin`."""
        entries = _fields(content, ["entities"], f"{origin}").get("entities")
        if not isinstance(entries, dict):
            raise InputError(f"{origin}: needs `entities:`, with each entity's name as a key.")
        if len(entries) > MAX_ENTITIES:
            raise InputError(
                f"{origin}: has over {MAX_ENTITIES:,} entities. Keep those that bear on the facies."
            )
        names = {_word(name): str(name) for name in entries}
        if len(names) < len(entries):
            raise InputError(f"{origin}: two entities differ only in case or spacing. Merge them.")
        entities, relations = [], []
        for name, entry in entries.items():
            where = f"{origin}, entity '{name}'"
            fields = _fields(entry, KEYS, where)
            entities.append(_entity(str(name), fields, where))
            relations += _relations(str(name), fields.get("relations") or {}, names, where)
        graph = cls(entities, relations)
        graph._check(origin)
        return graph

    def _check(self, origin: object) -> None:
        for entity in self.entities:
            if entity.label is not None and (other := self.facies[entity.label]) != entity.name:
                raise InputError(
                    f"{origin}: '{entity.name}' and '{other}' both have label {entity.label}."
                )
        circle = [self.entities[node].name for node in np.flatnonzero(self._younger.diagonal())]
        if circle:
            raise InputError(f"{origin}: the ages of {', '.join(circle)} run in a circle.")

    @cached_property
    def _younger(self) -> np.ndarray:
        """[a, b] is true where node a is younger than node b, directly or through others."""
        younger = np.zeros((len(self.entities),) * 2, dtype=bool)
        for subject, kind, target in self.relations:
            if kind in (YOUNGER, OLDER):
                pair = self.node(subject), self.node(target)
                younger[pair if kind == YOUNGER else pair[::-1]] = True
        return transitive(younger)


def read_graph(source: Path | str) -> KnowledgeGraph:
    """Read a graph file. `f3` and `parihaka` name the shipped ones."""
    shipped = {Path(path.stem): path for path in sorted(SHIPPED.glob("*.yaml"))}
    path = shipped.get(Path(source), Path(source))
    if not path.is_file():
        names = " or ".join(map(str, shipped))
        raise InputError(f"{source}: no such graph. Give a YAML file, or {names}.")
    return KnowledgeGraph.from_plain(read_yaml(path, as_text=True), path)


def _entity(name: str, fields: dict[str, Any], where: str) -> Entity:
    kind, label = fields.get("type"), fields.get("label")
    if not isinstance(kind, str):
        raise InputError(f"{where}: needs a `type`, such as facies or lithology.")
    if label is not None and not re.fullmatch(r"-?\d{1,8}", str(label)):
        raise InputError(
            f"{where}: its label must be a whole number of up to 8 digits, not '{label}'."
        )
    attributes = tuple(map(_word, _as_list(fields.get("attributes"), where)))
    top, base = fields.get("top"), fields.get("base")
    if not all(isinstance(horizon, str | None) for horizon in (top, base)):
        raise InputError(f"{where}: `top` and `base` each name one horizon.")
    if base and not (top and _word(kind) == BODY):
        raise InputError(
            f"{where}: only a `type: {BODY}` with a `top` has a `base`. The base of a unit is the "
            "`top` of the next."
        )
    if top and label is None:
        raise InputError(f"{where}: has a `top`, so it needs a `label` too: any whole number.")
    return Entity(name, _word(kind), None if label is None else int(label), attributes, top, base)


def _top_names(entity: Entity) -> list[str]:
    """The names by which a horizon is taken for the top of a facies."""
    if entity.top or entity.type == BODY:
        return [entity.top] if entity.top else []
    return [entity.name, f"Top {entity.name}", f"{entity.name} top"]


def _relations(name: str, entry: Any, names: dict[str, str], where: str) -> list[Relation]:
    if not isinstance(entry, dict):
        raise InputError(f"{where}: write each relation as `made_of: [clay, sand]`.")
    relations = []
    for written, targets in entry.items():
        kind = _word(written)
        # Any relation type is allowed, so a misspelt age would otherwise be ignored.
        if kind not in (YOUNGER, OLDER) and re.search(r"yo?u?nger|(^|_)olde?r", kind):
            raise InputError(f"{where}: write '{written}' as {YOUNGER} or {OLDER}.")
        if not targets:
            raise InputError(f"{where}: {kind} names no entity.")
        for target in _as_list(targets, where):
            if _word(target) not in names:
                raise InputError(
                    f"{where}: {kind} names '{target}', which is no entity."
                    + _suggestion(str(target), names.values())
                )
            relations.append(Relation(name, kind, names[_word(target)]))
    return relations


def _fields(entry: Any, allowed: list[str], where: str) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise InputError(f"{where}: expected `key: value` lines, with keys {', '.join(allowed)}.")
    fields = {_word(key): value for key, value in entry.items() if value != ""}
    for key in fields.keys() - set(allowed):
        raise InputError(f"{where}: unknown key '{key}'. The keys are {', '.join(allowed)}.")
    return fields


def _as_list(value: Any, where: str) -> list[Any]:
    items = value if isinstance(value, list) else [] if value is None else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise InputError(f"{where}: expected a name or a list of names, not {value}.")
    return items


def _word(text: Any) -> str:
    """One spelling for `Younger than`, `younger-than` and `younger_than`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", str(text)).strip().casefold())


def _suggestion(name: str, names: Collection[str]) -> str:
    close = difflib.get_close_matches(name, names, n=1)
    return f" Did you mean '{close[0]}'?" if close else " Add it under `entities:`."
