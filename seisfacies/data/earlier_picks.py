"""The picks that a run keeps, as labels for a run that goes on from it.

Without them, a network that trains on a few new picks forgets the rest of the survey.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seisfacies.io.cube import CubeSurvey
from seisfacies.io.horizons.ties import Ties, is_repeated
from seisfacies.io.labels.base import Interpretation, Labels
from seisfacies.io.labels.opening import Labelled
from seisfacies.io.sources import Horizon


def with_earlier_picks(given: Labelled, ties: Ties, names: Sequence[str]) -> Labelled:
    """`given`, with those picks of a run's boundaries `names` that the new surfaces will keep."""
    legend, origin = given[0][1].legend, given[0][1].interpretation.origin
    wanted = {*legend.horizons.values(), *(n for pair in legend.lenses.values() for n in pair)}
    rows = {name: row for row, name in enumerate(names) if name in wanted}
    others = ties.other_lines([survey for survey, _ in given])
    opened = [labels.interpretation for _, labels in given]
    opened += [Interpretation(origin, line, []) for line in others if isinstance(line, CubeSurvey)]
    opened = [_extended(each, ties, rows) for each in opened]
    return [(each.survey, Labels(each, legend)) for each in opened if each.coverage.any()]


def _extended(given: Interpretation, ties: Ties, rows: dict[str, int]) -> Interpretation:
    """They are marked as a run's own points, so that a new pick wins where the two cross."""
    if not (kept := ties.picks_on(given.survey)):
        return given
    maps, horizons = kept.positions(given.survey.cube.geometry), dict(given.horizons)
    is_painted = np.zeros(maps.shape[1:], bool)
    for layer in given.painted:
        is_painted[given.survey.window[:2]] |= layer.coverage
    for name, row in rows.items():
        own = horizons.get(name)
        is_given = is_painted | (np.isfinite(own.positions) | own.absent if own else False)
        if not is_repeated(maps[row], is_given):
            old = np.where(is_given, np.nan, maps[row])
            is_absent = np.isinf(old)
            earlier = Horizon(name, np.where(is_absent, np.nan, old), is_absent, ~np.isnan(old))
            horizons[name] = own.over(earlier) if own else earlier
    return replace(given, horizons=horizons)
