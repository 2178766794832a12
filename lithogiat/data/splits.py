"""Blind validation: whole wells held out in turn, or blocks of depth where wells are too few."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.wells.well import Well
from lithogiat.data.identity import Identity, identities

MIN_WELLS = 3
UNLABELLED = np.array(None)
BUFFER = 16  # Samples beside a held-out block whose labels are not trained on.

log = logging.getLogger(__name__)

Fold = dict[str, np.ndarray]
"""For each well that a fold holds out, by name, which of its rows."""


class Split(NamedTuple):
    folds: list[Fold]
    method: str


def trainable(wells: list[Well]) -> list[Well]:
    """The wells with logs at labelled depths, each once: a copy would not be blind."""
    kept: dict[str, Identity] = {}
    by_labels = sorted(labelled(wells), key=lambda well: -pd.notna(well.labels).sum())
    for well, own in zip(by_labels, identities(by_labels), strict=True):
        if well.curves[pd.notna(well.labels)].isna().all(axis=None):
            log.warning("%s is left out: no log matches its labels by name and depth.", well.name)
        elif original := next((each for each in kept.values() if each.is_copy(well, own)), None):
            log.warning("%s is left out: it has the same logs as %s.", well.name, original.name)
        else:
            kept[well.name] = own
    return [well for well in wells if well.name in kept]


def blind_split(wells: list[Well], count: int, whole_wells: bool = False) -> Split:
    """Hold out each of the labelled `wells` once, in up to `count` folds; for 1, one well only.

    Fewer than three wells are cut into blocks, unless `whole_wells` is set.
    """
    if len(wells) < MIN_WELLS and not whole_wells:
        blocks = [_blocks(well, max(count, 2)) for well in wells]
        folds = [
            {well.name: block == index for well, block in zip(wells, blocks, strict=True)}
            for index in np.unique(np.concatenate(blocks))[:count]
        ]
        return Split(folds, "blocks of depth held out; with so few wells, expect less in a new one")
    # Dealt in order of size, so that the folds are about equal.
    by_size = sorted(wells, key=lambda well: pd.notna(well.labels).sum())
    if count == 1:
        groups = [[by_size[len(wells) // 2]]]
        method = "one well held out"
    else:
        groups = [by_size[start::count] for start in range(min(count, len(wells)))]
        method = "each well held out in turn" if count >= len(wells) else f"{count} folds of wells"
    return Split([{w.name: np.ones(len(w.depth), bool) for w in each} for each in groups], method)


def without(wells: list[Well], fold: Fold) -> list[Well]:
    """The wells to train on: with no labels in or beside the fold's rows."""
    kept = []
    for well in wells:
        if well.name in fold:
            rows = np.flatnonzero(fold[well.name])
            buffer = min(BUFFER, pd.notna(well.labels[rows]).sum() // 4)
            hidden = np.convolve(fold[well.name], np.ones(2 * buffer + 1), "same") > 0
            well = replace(well, labels=np.where(hidden, UNLABELLED, well.labels))
        kept.append(well)
    return labelled(kept)


def within(wells: list[Well], fold: Fold) -> list[Well]:
    """The wells to validate on: with labels in the fold's rows only."""
    held = [well for well in wells if well.name in fold]
    return [replace(w, labels=np.where(fold[w.name], w.labels, UNLABELLED)) for w in held]


def labelled(wells: list[Well]) -> list[Well]:
    return [well for well in wells if pd.notna(well.labels).any()]


def _blocks(well: Well, count: int) -> np.ndarray:
    """Each row's block, from the top down. The blocks hold equal numbers of labels."""
    labels_so_far = np.cumsum(pd.notna(well.labels))
    return (labels_so_far - 1).clip(0) * count // labels_so_far[-1]
