"""Which horizons a model gives, and under what names."""

from typing import NamedTuple

from seisfacies.trained import FaciesModel


class NamedHorizon(NamedTuple):
    """A horizon that is written.

    Attributes:
        members: The indices of the classes beneath it, or for a base of the class above.
        boundary: Its place among the boundaries between tiers. None for the top or base of one
            class, which is read from the facies.
    """

    name: str
    members: list[int]
    boundary: int | None = None
    is_base: bool = False


def horizons_of(model: FaciesModel) -> list[NamedHorizon]:
    """The tops of the ordered units from the top down, and then each body's top and base."""
    values, names = [*model.classes], [*model.classes.values()]
    tops = [model.legend.tops.get(value, f"Top {name}") for value, name in model.classes.items()]
    found = []
    for age, tier in enumerate(model.tiers if len(model.tiers) > 1 else []):
        beneath = [index for older in model.tiers[age:] for index in older]
        for index in tier:
            if age and index == tier[0] and (len(tier) == 1 or values[index] in model.legend.tops):
                found.append(NamedHorizon(tops[index], beneath, age - 1))
            elif len(tier) > 1:
                found.append(NamedHorizon(tops[index], [index]))
    for index in model.bodies:
        base = model.legend.bases.get(values[index], f"Base {names[index]}")
        found += [NamedHorizon(tops[index], [index]), NamedHorizon(base, [index], is_base=True)]
    return found


def boundary_names(model: FaciesModel) -> list[str]:
    """The name of the top of each tier but the first."""
    values, names = [*model.classes], [*model.classes.values()]
    return [
        model.legend.tops.get(values[tier[0]], f"Top {' or '.join(names[index] for index in tier)}")
        for tier in model.tiers[1:]
    ]
