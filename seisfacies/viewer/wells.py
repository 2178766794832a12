"""The wells of a viewer. It cannot edit them, so it reads the user's files at each start."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.runs.folder import Run
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources
from seisfacies.io.wells.labels.sources import add_wells
from seisfacies.io.wells.reading import read_wells
from seisfacies.io.wells.tables.markers import files_of_wells
from seisfacies.io.wells.well import wells_from_plain
from seisfacies.viewer.picking.picks import Picks
from seisfacies.well_ties.field import TiedWells, tie_wells

log = logging.getLogger(__name__)


class Wells(NamedTuple):
    """The wells, the `tables` of their tops and beds, and the `horizons` that those tops pick."""

    tied: TiedWells
    tables: list[Path]
    horizons: list[str]


def open_wells(
    surveys: Sequence[CubeSurvey],
    picks: Sequence[Picks],
    labels: Path | None,
    options: ReadOptions,
    run: Run | None,
) -> Wells:
    """Place the wells as an update with these `picks` will. If none is given, show the run's."""
    if tables := files_of_wells(labels, options)[0]:
        sources = [LabelSources(tables[0], horizons=_horizons(each)) for each in picks]
        add_wells([*zip(surveys, sources, strict=True)], tables, options)
        wells, horizons, account = sources[0].wells, sources[0].well_order, sources[0].account
    else:
        (wells, account), horizons = read_wells(options, surveys[0].geometry.unit), []
    for line in account:
        log.info("%s", line)
    if run and not options.well_heads and (saved := run.preprocessing.get("wells")):
        weights = run.weights()
        wells = wells_from_plain(saved, lambda key: weights[key].numpy())
    return Wells(tie_wells(wells, surveys, options).tell(), tables, horizons)


def _horizons(picks: Picks) -> list[Horizon]:
    maps = {n: each.reshape(picks.geometry.present.shape) for n, each in picks.horizons.items()}
    return [
        Horizon(name, np.where(np.isinf(z), np.nan, z), np.isinf(z), np.zeros(z.shape, bool))
        for name, z in maps.items()
    ]
