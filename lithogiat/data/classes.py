"""The classes of some wells, and the same classes under another legend."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from common.errors import InputError
from common.wells.labels import Label, class_key
from common.wells.well import Well
from common.wording import listed
from lithogiat.io.reading import WellSet


def in_terms_of(classes: list[Label], names: dict[Label, str], found: WellSet) -> list[Well]:
    """The wells, `translated`. They must have one of `classes`."""
    wells = translated(found.wells, found.label_names, classes, names)
    if set(own := classes_of(wells)).isdisjoint(classes):
        given, known = (listed([*map(str, each)]) for each in (own, classes))
        raise InputError(f"These wells' classes ({given}) are not the run's ({known}).")
    return wells


def translated(
    wells: list[Well], own_names: dict[Label, str], classes: list[Label], names: dict[Label, str]
) -> list[Well]:
    """The wells, with each class as in `classes`: matched by its name, or else its code."""
    by_name = {class_key(names.get(label, label)): label for label in classes}
    by_code = {class_key(label): label for label in classes}

    def matched(label: Label) -> Label:
        name = own_names.get(label)
        if name is None:
            return (by_name | by_code).get(class_key(label), label)
        # A code that the two legends name differently is another class.
        return by_name.get(class_key(name), name if label in names else label)

    def relabelled(well: Well) -> Well:
        codes, labels = pd.factorize(well.labels)
        return replace(well, labels=np.array([*map(matched, labels), None], object)[codes])

    return [*map(relabelled, wells)]


def classes_of(wells: list[Well], others: Iterable[Label] = ()) -> list[Label]:
    """The wells' labels and any `others`: codes in ascending order, then names."""
    found = {label for well in wells for label in pd.factorize(well.labels)[1]} | {*others}
    return sorted(found, key=lambda label: (isinstance(label, str), label))


def with_others(classes: list[Label], wells: list[Well]) -> list[Label]:
    """A model's `classes`, then any others among the wells' labels, which it can only get wrong."""
    return classes + [label for label in classes_of(wells) if label not in classes]
