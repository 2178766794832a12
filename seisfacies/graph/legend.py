"""The classes of an interpretation: their names, their age order, and the horizons between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import numpy as np

from common.wording import listed

Label = int | str
"""A class as a file gives it: a code or a name."""


@dataclass(frozen=True)
class Legend:
    """What each output of a network stands for.

    A class has a *value*, which files hold, and an *index*, which is its place in `classes`.

    Attributes:
        classes: The name of each value.
        tiers: Class indices, grouped from youngest to oldest. Classes of one tier may alternate.
        tops: The picked horizon on top of a class, by value.
        bases: The picked horizon at the base of a body, by value.
        parts: For a class that a horizon cuts from a painted one, the painted value.
        colours: The colour in which the masks' palette shows a value, as #rrggbb.
    """

    classes: dict[int, str]
    tiers: list[list[int]]
    tops: dict[int, str] = field(default_factory=dict)
    bases: dict[int, str] = field(default_factory=dict)
    parts: dict[int, int] = field(default_factory=dict)
    colours: dict[int, str] = field(default_factory=dict)

    @classmethod
    def unordered(cls, classes: dict[int, str]) -> Self:
        return cls(classes, [list(range(len(classes)))])

    @classmethod
    def from_plain(cls, saved: Mapping[str, Any]) -> Self:
        classes, *others = (
            {entry["value"]: entry[key] for entry in saved["classes"] if key in entry}
            for key in ("name", "top", "base", "part_of", "colour")
        )
        return cls(classes, saved["tiers"], *others)

    def to_plain(self) -> dict[str, Any]:
        facts: dict[str, Mapping[int, object]]
        facts = {"name": self.classes, "top": self.tops, "base": self.bases, "part_of": self.parts}
        facts["colour"] = self.colours
        classes = [
            {"value": value} | {key: each[value] for key, each in facts.items() if value in each}
            for value in self.classes
        ]
        return {"classes": classes, "tiers": self.tiers}

    @property
    def bodies(self) -> list[int]:
        """The indices of the classes that are in no tier, and so may lie anywhere."""
        dated = {index for tier in self.tiers for index in tier}
        return [index for index in range(len(self.classes)) if index not in dated]

    @property
    def horizons(self) -> dict[int, str]:
        """The name of the top of each tier but the first, by the value beneath, from the top."""
        values = [[*self.classes][tier[0]] for tier in self.tiers[1:]]
        return {value: self.tops.get(value, f"Top {self.classes[value]}") for value in values}

    @property
    def lenses(self) -> dict[int, tuple[str, str]]:
        """The names of the top and the base of each body, by its index."""
        return {
            index: (self.tops.get(value, f"Top {name}"), self.bases.get(value, f"Base {name}"))
            for index, (value, name) in enumerate(self.classes.items())
            if index in self.bodies
        }

    @property
    def summary(self) -> str:
        """`5 classes, in age order, with Channel as a body`."""
        names = [[*self.classes.values()][index] for index in self.bodies]
        order = "in age order" if len(self.tiers) > 1 else "with no age order"
        bodies = f", with {listed(names)} as {'bodies' if names[1:] else 'a body'}" * bool(names)
        return f"{len(self.classes)} classes, {order}{bodies}"

    def index(self, value: int) -> int:
        return [*self.classes].index(value)

    def meaning(self, label: Label) -> list[int]:
        """The indices of the classes that a painted label allows."""
        value = _value_of(label, self.classes)
        return [i for i, v in enumerate(self.classes) if value in (v, self.parts.get(v))]

    def including(self, labels: Iterable[Label]) -> Self:
        """With each of `labels` that it lacks as a further class, which has no age."""
        return replace(self, classes=self.classes | name_classes(labels, self.classes))


def name_classes(labels: Iterable[Label], known: Mapping[int, str]) -> dict[int, str]:
    """The value and name of each label, ascending. A new name takes the lowest free value."""
    labels = list(labels)
    classes = {v: known.get(v, f"Class {v}") for v in labels if isinstance(v, int)}
    for name in sorted(label for label in labels if isinstance(label, str)):
        value = _value_of(name, {**known, **classes})
        if value is None:
            value = free_value([*known, *classes])
        classes.setdefault(value, known.get(value, name))
    return dict(sorted(classes.items()))


def free_value(taken: Sequence[int]) -> int:
    return next(value for value in count() if value not in taken)


def age_tiers(younger: np.ndarray) -> list[list[int]]:
    """Group indices so that each group is younger than all of the next.

    `younger[a, b]` is true where a is younger than b, directly or through others. A full order
    gives one index a tier, and no ages give a single tier. An index with no age among dated ones
    is in no tier.
    """
    order = np.argsort(younger.sum(axis=0), kind="stable")
    if younger.any():
        order = order[(younger | younger.T)[order].any(axis=1)]
    cuts = [at for at in range(1, len(order)) if younger[np.ix_(order[:at], order[at:])].all()]
    return [tier.tolist() for tier in np.split(order, cuts)]


def transitive(younger: np.ndarray) -> np.ndarray:
    """`younger` with all that follows from it. Ages that run in a circle show on the diagonal."""
    younger = younger.copy()
    for via in range(len(younger)):
        younger |= younger[:, [via]] & younger[[via]]
    return younger


def _value_of(label: Label, classes: Mapping[int, str]) -> int | None:
    if isinstance(label, int):
        return label
    return next((v for v, name in classes.items() if name.casefold() == label.casefold()), None)
