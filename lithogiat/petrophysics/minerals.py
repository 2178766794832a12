"""Rocks whose logs no sandstone or shale has, so that they are known without a label."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from common.wells.depths import step_of
from common.wells.well import Well
from lithogiat.petrophysics.porosity import separation

KNOWN_SHARE = 0.1
SEPARATION = "neutron-density"


class Mineral(NamedTuple):
    """How a rock reads, with room for impurities.

    Attributes:
        limits: The range of each curve, in its family's unit. RHOB and one porosity tool must
            be logged, and every logged curve must be in its range.
        thinnest: Metres. A thinner bed is taken for a spike.
        streak: Metres. A thinner break of the same density belongs to the bed, as potash does
            to salt.
        needs: Further curves that must be logged.
        is_certain: False if a labelled rock may read so too, as sand cemented by calcite does.
    """

    limits: dict[str, tuple[float, float]]
    thinnest: float
    streak: float
    needs: tuple[str, ...] = ()
    is_certain: bool = True


MINERALS = {
    # Sand that is as light as salt is much slower, and reads more neutron porosity even with gas.
    "halite": Mineral({"RHOB": (1.85, 2.25), "NPHI": (-0.15, 0.06), "DT": (61, 80)}, 1, 4),
    "anhydrite": Mineral({"RHOB": (2.86, 3.1), "NPHI": (-0.15, 0.06), "DT": (45, 60)}, 0.5, 1),
    # Ooze and mud are as light, but conduct.
    "coal": Mineral(
        {"RHOB": (1.1, 1.8), "NPHI": (0.35, 1), "DT": (95, 170), "RDEP": (0.4, 6)}, 0.3, 0
    ),
    # Clean sand has no such neutron-density separation, and clay that gives one raises GR.
    "limestone": Mineral(
        {"RHOB": (2.3, 2.86), "GR": (0, 45), SEPARATION: (0.1, 1.5), "DT": (40, 90), "PE": (3, 99)},
        thinnest=0.3,
        streak=1,
        needs=("GR", "NPHI"),
        is_certain=False,
    ),
}
CLASS_NAMES = {
    "halite": r"halit|\bsalt\b",
    "anhydrite": r"anh[yi]drit[ea]?\b",
    "coal": r"\bcoal\b",
    "limestone": r"(lime|wacke|pack|grain)stone|chalk|carbonate|calcarenit|calcilutit",
}
MINERAL_CURVES = ("RHOB", "NPHI", "DT", "RDEP", "GR", "PE")
GAS_NEUTRON = 0.025  # With no sonic, only a lower reading tells salt from a gas sand.


def find_minerals(well: Well) -> dict[str, np.ndarray]:
    """For each mineral, whether each depth reads like it."""
    table = well.curves.reindex(columns=MINERAL_CURVES).to_numpy(float)
    curves = dict(zip(MINERAL_CURVES, table.T, strict=True))
    curves[SEPARATION] = separation(SEPARATION, curves)
    has = {name: ~np.isnan(values) for name, values in curves.items()}
    is_logged = has["RHOB"] & (has["NPHI"] | has["DT"])
    may_be_gas = ~has["DT"] & (curves["NPHI"] > GAS_NEUTRON)
    step, found = step_of(well.depth) or np.inf, {}
    for name, (limits, thinnest, streak, needs, _) in MINERALS.items():
        is_off = {n: (curves[n] < low) | (curves[n] > high) for n, (low, high) in limits.items()}
        fits = np.all([is_logged, *(has[n] for n in needs)], axis=0)
        fits &= ~np.any([*is_off.values()], axis=0)
        if name == "halite":
            fits &= ~may_be_gas
        thin, wide = int(thinnest / step) | 1, int(streak / step) | 1
        beds = maximum_filter1d(minimum_filter1d(fits, thin), thin)
        is_as_dense = has["RHOB"] & ~is_off["RHOB"]
        joined = maximum_filter1d(np.pad(beds, wide), wide)
        found[name] = minimum_filter1d(joined, wide)[wide:-wide] & is_as_dense
    return found


def unlabelled_minerals(wells: list[Well], class_names: list[str]) -> list[str]:
    """The minerals that no class is named for or reads like, so that no network has learned."""
    words = " ".join(class_names).casefold()
    names = [name for name, pattern in CLASS_NAMES.items() if not re.search(pattern, words)]
    found = pd.concat([pd.DataFrame(find_minerals(well)) for well in wells])
    shares = found.groupby(pd.factorize(np.concatenate([w.labels for w in wells]))[0]).mean()
    return [name for name in names if shares[name].drop(-1, errors="ignore").max() < KNOWN_SHARE]
