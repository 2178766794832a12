"""A well's beds at the scale of the seismic, and what they say of the units between its tops."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from common.io.outputs import file_name
from seisfacies.graph.legend import Legend
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.labels.painted.points import code_in
from seisfacies.io.wells.tracks import Track
from seisfacies.io.wells.well import PlacedWell


def sampled_lithology(well: PlacedWell, track: Track) -> tuple[np.ndarray, np.ndarray]:
    """The (sample, 3) cells along a track that one lithology mostly fills, and that lithology.

    Where two beds overlap, neither counts.
    """
    names, count = np.full(len(track.md), "", object), np.zeros(len(track.md), int)
    for bed in well.intervals:
        within = slice(*np.searchsorted(track.md, bed[:2]))
        count[within] += names[within] != bed.lithology
        names[within] = bed.lithology
    points = pd.DataFrame(np.column_stack([track.cells, np.rint(track.samples).astype(int)]))
    shares = pd.Series(np.where(count == 1, names, "")).groupby([points[i] for i in points])
    found = shares.value_counts(normalize=True).loc[lambda share: share > 0.5].index.to_frame()
    found = found[found.iloc[:, 3] != ""]
    return found.iloc[:, :3].to_numpy(int), found.iloc[:, 3].to_numpy(str)


def lithology_codes(wells: Sequence[PlacedWell]) -> dict[int, str]:
    """The name of each code, where the intervals give both, so that the facies keep the codes."""
    beds = [bed for well in wells for bed in well.intervals if code_in(bed.lithology) is None]
    return {
        bed.code: bed.lithology for bed in beds if bed.code is not None and 0 <= bed.code != BLANK
    }


def unit_lithology(wells: Sequence[PlacedWell], legend: Legend) -> dict[int, dict[str, float]]:
    """By class value, the metres of each lithology that the wells have in that unit alone."""
    metres: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for well in wells:
        for value, top, base in _units_in(well, legend) if well.intervals and well.tops else ():
            for bed in well.intervals:
                if (overlap := min(base, bed.base) - max(top, bed.top)) > 0:
                    metres[value][bed.lithology] += overlap
    return metres


def _units_in(well: PlacedWell, legend: Legend) -> Iterator[tuple[int, float, float]]:
    """Each unit's value, top and base. Where a well lacks a top, two units cannot be told apart."""
    ages = {file_name(name): age for age, name in enumerate(legend.horizons.values(), 1)}
    tops = [(ages.get(file_name(top.horizon), 0), top.md) for top in well.tops if top.horizon]
    tops = sorted((age, md) for age, md in tops if age and np.isfinite(md))
    # The first and the last unit end with the time-depth table.
    first, last = well.extent
    for (age, top), (next_age, base) in pairwise([(0, first), *tops, (len(ages) + 1, last)]):
        if next_age == age + 1:
            yield [*legend.classes][legend.tiers[age][0]], top, base
