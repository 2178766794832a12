"""Which horizons a model gives, and under what names."""

from itertools import count
from typing import NamedTuple

from seisfacies.trained import FaciesModel


class NamedHorizon(NamedTuple):
    """A horizon that is written.

    Attributes:
        members: The indices of the classes beneath it, or for a base of the class above.
        boundary: Its place in `boundary_names`. None for the top of a class that shares its tier.
        is_fitted: Whether it is the surface between two tiers.
    """

    name: str
    members: list[int]
    boundary: int | None = None
    is_fitted: bool = False
    is_base: bool = False


def horizons_of(model: FaciesModel) -> list[NamedHorizon]:
    """The tops of the ordered units from the top down, and then each body's top and base."""
    values, legend = [*model.classes], model.legend
    tops = [legend.tops.get(value, f"Top {name}") for value, name in model.classes.items()]
    found = []
    for age, tier in enumerate(model.tiers if len(model.tiers) > 1 else []):
        beneath = [index for older in model.tiers[age:] for index in older]
        for index in tier:
            if age and index == tier[0] and (len(tier) == 1 or values[index] in legend.tops):
                found.append(NamedHorizon(tops[index], beneath, age - 1, is_fitted=True))
            elif len(tier) > 1:
                found.append(NamedHorizon(tops[index], [index]))
    for row, index in zip(count(len(model.tiers) - 1, 2), model.bodies):
        top, base = legend.lenses[index]
        found += [
            NamedHorizon(top, [index], row),
            NamedHorizon(base, [index], row + 1, False, True),
        ]
    return found


def boundary_names(model: FaciesModel) -> list[str]:
    """What can be picked: the top of each tier but the first, then each body's top and base."""
    tops = [*model.legend.horizons.values()][: len(model.tiers) - 1]
    return tops + [name for index in model.bodies for name in model.legend.lenses[index]]


def picked_bodies(model: FaciesModel) -> dict[int, tuple[int, int]]:
    """The bodies that have a picked top and base, by class index: their `boundary_names`' places.

    A painted body may repeat down a trace, so it has no one top to fit.
    """
    styles = model.ties.styles if model.ties else []
    rows = zip(model.bodies, range(len(model.tiers) - 1, len(styles), 2), strict=False)
    return {i: (k, k + 1) for i, k in rows if styles[k].waveform and styles[k + 1].waveform}
