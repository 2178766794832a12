"""Readings that say nothing of the rock: a frozen tool, casing, and a washed-out hole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from common.wells.depths import runs_of, step_of
from common.wells.families import shipped_families
from common.wells.well import Well

RESISTIVITIES = ("RDEP", "RMED", "RSHA", "RXO")
DENSITY_PAD = ("RHOB", "PE", "DPHI", "PHIND", "DeltaPHI")
SHALLOW_TOOLS = (*DENSITY_PAD, "NPHI", "RXO")
OPEN_HOLE_TOOLS = (*DENSITY_PAD, *RESISTIVITIES, "NPHI", "DT", "DTS", "SP", "CALI")

FROZEN_METRES = 5
FROZEN_REPEATS = 20  # Times the curve's usual run of equal values: a blocky log is not frozen.
CASING_METRES = 10
STEEL_SLOWNESS = 57  # µs/ft
STEADY_CALIPER = 0.15  # Inches, from the least to the most.
WASHOUT, WIDE_WASHOUT = 2, 6  # Inches over the bit size.
POOR_CONTACT, NO_CONTACT = 0.1, 0.2  # DRHO, in g/cm³.


class Fault(NamedTuple):
    """Some `curves` are wrong at the depths where `rows` is true."""

    cause: str
    curves: list[str]
    rows: np.ndarray

    def __str__(self) -> str:
        return f"{self.cause}: {' '.join(self.curves)}"


def find_faults(well: Well) -> list[Fault]:
    """The faults of a well's curves. Each reading is in one fault at most."""
    # A caliper is rightly steady in a good hole.
    tools = [name for name in well.curves if name in shipped_families() and name != "CALI"]
    frozen = {name: _is_frozen(well, name) for name in tools}
    correction = np.abs(_density_correction(well))
    enlargement = _hole(well, "CALI") - _hole(well, "BS")
    is_washed_out = (enlargement > WASHOUT) & (correction > POOR_CONTACT)
    is_washed_out |= (enlargement > WIDE_WASHOUT) & np.isnan(correction)
    suspects = [
        ("casing", OPEN_HOLE_TOOLS, _is_cased(well, frozen)),
        *(("frozen", (name,), rows) for name, rows in frozen.items()),
        ("washout", SHALLOW_TOOLS, is_washed_out),
        ("large DRHO", DENSITY_PAD, correction > NO_CONTACT),
    ]
    faults, is_sound = [], {name: each.notna().to_numpy() for name, each in well.curves.items()}
    for cause, names, rows in suspects:
        if curves := [name for name in names if name in is_sound and is_sound[name][rows].any()]:
            faults.append(Fault(cause, curves, rows & np.any([is_sound[c] for c in curves], 0)))
            is_sound |= {name: is_sound[name] & ~rows for name in curves}
    return faults


def sound(well: Well, faults: list[Fault] | None = None) -> Well:
    """The well, with its faulty readings missing."""
    curves = well.curves.copy()
    for fault in find_faults(well) if faults is None else faults:
        curves.loc[fault.rows, fault.curves] = np.nan
    return replace(well, curves=curves)


def _is_frozen(well: Well, name: str) -> np.ndarray:
    values = well.curves[name].to_numpy()
    first, last = runs_of(values)
    counts, is_read = last - first + 1, ~np.isnan(values[first])
    usual = np.median(counts[is_read]) if is_read.sum() > 1 else 1
    is_long = well.depth[last] - well.depth[first] >= FROZEN_METRES
    return np.repeat(is_long & (counts >= FROZEN_REPEATS * usual), counts)


def _is_cased(well: Well, frozen: dict[str, np.ndarray]) -> np.ndarray:
    """Where two signs of steel agree, since a tight carbonate can show any one of them."""
    width = int(CASING_METRES / (step_of(well.depth) or np.inf)) | 1
    if not 5 <= width <= len(well.depth):
        return np.zeros(len(well.depth), bool)
    curves = well.curves.reindex(columns=["DT", "RDEP"])
    caliper = _hole(well, "CALI")
    off_steel = np.nan_to_num(np.abs(curves["DT"].to_numpy() - STEEL_SLOWNESS), nan=np.inf)
    off_steel = median_filter(off_steel, width // 5 | 1)
    rings = _throughout(off_steel < 2, width)
    is_dead = frozen.get("RDEP", False) | (curves["RDEP"].to_numpy() < -1.3)  # 0.05 ohm.m
    is_pipe = _is_steady(caliper, width)
    is_narrow = caliper < _hole(well, "BS") - 0.3
    is_cased = is_pipe & (is_dead & (is_narrow | (median_filter(off_steel, width) < 10)) | rings)
    # With no caliper, the sonic must be steadier than any rock.
    is_steel = _throughout(off_steel < 1.2, 2 * width + 1) & np.isnan(caliper)
    return is_cased | (rings & is_dead) | is_steel


def _throughout(is_true: np.ndarray, width: int) -> np.ndarray:
    """`is_true`, without its runs that are shorter than `width`."""
    return maximum_filter1d(minimum_filter1d(is_true, width), width)


def _is_steady(values: np.ndarray, width: int) -> np.ndarray:
    highest = maximum_filter1d(np.nan_to_num(values, nan=np.inf), width)
    lowest = minimum_filter1d(np.nan_to_num(values, nan=-np.inf), width)
    return maximum_filter1d(highest / 2 - lowest / 2 < STEADY_CALIPER / 2, width)


def _density_correction(well: Well) -> np.ndarray:
    """DRHO, without values that no correction has: some files splice the density into it."""
    correction = _hole(well, "DRHO")
    return np.where(np.abs(correction) < 1.5, correction, np.nan)


def _hole(well: Well, name: str) -> np.ndarray:
    return well.survey.get(name, pd.Series(np.nan, range(len(well.depth)))).to_numpy(float)
