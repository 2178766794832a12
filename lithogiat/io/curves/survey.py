"""Where the hole is, and what state it is in. None of this is an input."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from common.io.cells import numbers
from common.io.headings import METRES
from common.io.tables import Column
from common.wells.families import Families, UnusableCurve
from common.wells.formats import roles
from common.wells.well import Log

RIG_FLOOR = "ekb kb edf eref"
MAX_SLOPE = 1.05  # No hole goes down faster than it goes along.


def read_survey(log: Log, families: Families) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Return the columns of `Well.survey` that a log states, and what each was called there."""
    survey, names, rows = {}, {}, log.source.position
    stated = [(c, rows) for c in log.columns] + [(c, np.zeros(1, int)) for c in log.constants]
    for column, at in stated:
        match = _hole().match(column) or (families.match(column) if at is rows else None)
        if match and match[0].name in (*_hole().by_name, "CALI") and match[0].name not in survey:
            with suppress(UnusableCurve):
                values, _ = match[0].convert(replace(column, unit=match[2]), at)
                if not np.isnan(values).all():
                    survey[match[0].name] = np.resize(values, len(rows))
                    names[column.name] = match[0].name
    for column in log.columns:
        reference = _vertical_reference(column)
        if reference and reference not in survey and (depth := _downward(column, log)) is not None:
            survey[reference], names[column.name] = depth, reference
    floor = roles.find_named(log.constants, RIG_FLOOR)
    if floor and "TVD" in survey and floor.heading.unit in METRES:
        height = numbers(floor.cells) * METRES[floor.heading.unit]
        survey |= {"TVDSS": survey["TVD"] - height} if "TVDSS" not in survey and height > 0 else {}
    return survey, names


@cache
def _hole() -> Families:
    return Families({}, "hole.yaml")


def _vertical_reference(column: Column) -> str:
    stem, _, reference, _ = column.heading
    if stem in ("z", "zloc") or (stem in ("", "depth") and reference == "elevation"):
        return "TVD" if reference == "TVD" else "TVDSS"
    return reference if stem in ("", "depth") and reference.startswith("TVD") else ""


def _downward(column: Column, log: Log) -> np.ndarray | None:
    """Return a vertical depth in metres, signed to grow down the hole. It may not be one."""
    source = log.source
    values = numbers(column.cells[source.position], keep=(999.25,))
    values *= METRES.get(column.heading.unit, abs(source.scale))
    given = np.flatnonzero(~np.isnan(values))
    along = source.metres[given]
    if not len(given) or not np.ptp(along):
        return None
    slope = (values[given[along.argmax()]] - values[given[along.argmin()]]) / np.ptp(along)
    # A horizontal hole may rise, so where it is far from sea level its sign is the surer guide.
    middle = np.median(values[given])
    sign = np.sign(middle if abs(slope) < 0.3 else slope)
    return values * sign if 0 < abs(slope) <= MAX_SLOPE else None
