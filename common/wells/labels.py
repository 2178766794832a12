"""Lithology labels: codes or names, each class in one spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import categories, numbers
from common.io.tables import Column
from common.wells.well import Well

MAX_CLASSES = 100
MAX_NAME = 200
MAX_FRACTIONAL = 0.05  # Resampling a curve of codes leaves a few fractions at bed boundaries.
SAME_CODE = 1e-4  # Exports turn 3 into 2.9999998.
# What people write where the rock is not known, as `class_key` folds it.
NO_CLASS = re.compile(
    r"un(known|labell?ed|classified|defined|determined|assigned|described)|unk|undef|missing|n\.?d"
    r"|no(data|label|value|core|sample|recovery|returns?)|not(cored|logged|described|recovered)"
    r"|coreloss|lostcore|tbd|null|none|未知|未取心"
)
NULL_CODES = {"-1", "-9", "-99"}

Label = int | str


def class_key(label: Label) -> str:
    """Fold a class's case and spacing. Labels with equal keys are one class."""
    text = unicodedata.normalize("NFKC", str(label)).casefold().rstrip(". ")
    return re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", "", text)


def read_labels(column: Column) -> tuple[np.ndarray, list[str]]:
    """Return a column's codes and names, with None where it is unlabelled, and any warning."""
    index, cells = pd.factorize(column.cells, use_na_sentinel=False)
    values, counts = numbers(cells), np.bincount(index)
    is_fraction = np.abs(values - values.round()) > SAME_CODE
    if counts[is_fraction].sum() > MAX_FRACTIONAL * counts[~np.isnan(values)].sum():
        raise InputError(
            f"{column.name} holds values such as {values[is_fraction][0]:g}, so it is a continuous "
            "curve. Give --data.label a curve of whole-number codes or of names."
        )
    codes = np.where(is_fraction, np.nan, values.round())
    labels = categories(np.where(np.isnan(values), cells, codes))
    if any(len(str(label)) > MAX_NAME for label in labels):
        raise InputError(f"{column.name} holds a class name of over {MAX_NAME} characters.")
    return labels[index], [
        f"{column.name} has codes that are not whole, such as {example:g}, "
        f"left unlabelled: {counts[is_fraction].sum():,}."
        for example in values[is_fraction][:1]
    ]


def remove_unlabelled(
    labels: list[np.ndarray], legends: list[dict[int, str]], stated: Label | list[Label] | None
) -> list[str]:
    """Blank, in place, the codes and names that mean no label, and return those that occur."""
    found = [pd.factorize(array) for array in labels]
    keys = {class_key(label) for _, distinct in found for label in distinct}
    nulls = {class_key(c) for c in categories(np.array(stated, object, ndmin=1)) if c is not None}
    others = keys - NULL_CODES
    if stated is None and len(others) > 1 and not any(key.startswith("-") for key in others):
        nulls = NULL_CODES - {str(code) for legend in legends for code in legend}
    removed = set()
    for array, (index, distinct), legend in zip(labels, found, legends, strict=True):
        for code, label in enumerate(distinct):
            name = class_key(legend.get(label, label))
            if name in nulls or class_key(label) in nulls or NO_CLASS.fullmatch(name):
                array[index == code] = None
                removed.add(str(label))
    return sorted(removed)


def unify_classes(
    labels: list[np.ndarray], legends: list[dict[int, str]], origin: str
) -> dict[Label, str]:
    """Give each class one spelling in all the arrays, in place, and return the codes' names.

    Codes stay codes, unless other labels are names or the legends disagree. Then each file's own
    legend turns them into names.
    """
    factorized = [pd.factorize(array) for array in labels]
    legend: dict[Label, str] = {code: name for each in legends for code, name in each.items()}
    as_names = any(isinstance(label, str) for _, found in factorized for label in found) or any(
        class_key(name) != class_key(legend[code])
        for each in legends
        for code, name in each.items()
    )
    classes = [
        [own.get(label, str(label)) if as_names else label for label in found]
        for (_, found), own in zip(factorized, legends, strict=True)
    ]
    counts: Counter[Label] = Counter()
    for (index, _), found in zip(factorized, classes, strict=True):
        for label, count in zip(found, np.bincount(index[index >= 0]), strict=True):
            counts[label] += count
    # The commonest spelling names a class, or else the plainest.
    ranked = sorted(counts, key=lambda c: (counts[c], -len(str(c).encode()), str(c)))
    spelling = {class_key(c): c for c in ranked}
    if len(spelling) > MAX_CLASSES:
        raise InputError(
            f"{origin} has {len(spelling):,} different values, so it is a continuous curve or free "
            f"text. Give --data.label a column of at most {MAX_CLASSES} classes."
        )
    for array, (index, _), found in zip(labels, factorized, classes, strict=True):
        array[:] = np.array([*(spelling[class_key(c)] for c in found), None], dtype=object)[index]
    return {} if as_names else legend


def check_no_input_is_the_label(wells: list[Well], names: Iterable[str]) -> None:
    """Refuse an input that has one value for each class, as the label's codes or names would."""
    labels = np.concatenate([well.labels for well in wells])
    for name in names:
        tables = (well.zones if name in well.zones else well.curves for well in wells)
        values = np.concatenate([table[name].to_numpy(object) for table in tables])
        pairs = pd.DataFrame({"label": labels, "value": values}).dropna().drop_duplicates()
        if len(pairs) > 1 and (pairs.nunique() == len(pairs)).all():
            raise InputError(f"{name} is the label in other words. Take it out of --data.curves.")
