"""Synthetic wells with plausible petrophysics, for the demo and the tests."""

from pathlib import Path

import numpy as np
import pandas as pd

from common.wells.formats.formatting import write_las
from common.wells.well import HeaderItem

STEP = 0.1524  # Metres: half a foot.
TEST_WELLS = 2

# Unit, the tool's vertical resolution in samples, and the spread from bed to bed. Resistivity
# is modelled as log10.
CURVES = {
    "GR": ("GAPI", 3, 13.0),
    "RHOB": ("G/C3", 3, 0.05),
    "NPHI": ("V/V", 4, 0.03),
    "DT": ("US/F", 4, 5.0),
    "PE": ("B/E", 2, 0.3),
    "RDEP": ("OHMM", 7, 0.22),
}
# Each rock's share of the beds, its mean thickness in samples, and its reading on each curve.
ROCKS = {
    "Sandstone": (0.26, 26, [42, 2.32, 0.18, 82, 2.0, 0.9]),
    "Siltstone": (0.20, 16, [76, 2.42, 0.23, 86, 2.6, 0.65]),
    "Shale": (0.26, 30, [115, 2.47, 0.33, 98, 3.3, 0.35]),
    "Limestone": (0.16, 22, [26, 2.59, 0.08, 59, 4.8, 1.6]),
    "Dolomite": (0.12, 18, [30, 2.72, 0.11, 54, 3.3, 1.8]),
}
# How one spread of extra porosity moves each curve, in its own spreads.
POROSITY_EFFECT = np.array([0, -0.8, 0.7, 0.7, -0.2, -0.6])


def write_synthetic_wells(folder: Path, seed: int = 0, wells: int = 8, samples: int = 1200) -> None:
    """Write LAS wells labelled by the curve LITH: the last two in `test/`, the rest in `train/`.

    Every third well lacks one curve.
    """
    rng = np.random.default_rng(seed)
    for number in range(1, wells + 1):
        table = _simulate(rng, samples)
        if number % 3 == 2:
            table = table.drop(columns=rng.choice(["PE", "DT", "NPHI"]))
        split = folder / ("test" if number > wells - TEST_WELLS else "train")
        split.mkdir(parents=True, exist_ok=True)
        write_well(split / f"SYNTHETIC-{number:02}.las", table)


def _simulate(rng: np.random.Generator, samples: int) -> pd.DataFrame:
    share, thickness, _ = map(np.array, zip(*ROCKS.values(), strict=True))
    # Every rock comes early on, so that even a short well has several.
    beds = np.append(rng.permutation(len(ROCKS)), rng.choice(len(ROCKS), samples, p=share))
    bed = np.repeat(np.arange(len(beds)), 3 + rng.gamma(2, thickness[beds] / 2).astype(int))
    return simulate_logs(rng, beds, bed[:samples])


def simulate_logs(rng: np.random.Generator, beds: np.ndarray, bed: np.ndarray) -> pd.DataFrame:
    """Return the logs and LITH of `beds`, which are indices into ROCKS, at each sample's `bed`."""
    readings, samples = np.array([reading for *_, reading in ROCKS.values()]), len(bed)
    spread = np.array([spread for _, _, spread in CURVES.values()])
    variation = rng.normal(size=(len(beds), 1)) * POROSITY_EFFECT
    variation += 0.6 * rng.normal(size=variation.shape)
    calibration = 0.4 * rng.normal(size=len(CURVES))
    texture = 0.7 * rng.normal(size=(samples, len(CURVES)))
    rock = readings[beds[bed]] + spread * (variation[bed] + calibration + texture)

    table = pd.DataFrame({"DEPT": (rng.integers(2000, 2060) + STEP * np.arange(samples)).round(4)})
    for i, (name, (_, resolution, _)) in enumerate(CURVES.items()):
        smooth = pd.Series(rock[:, i]).rolling(resolution, center=True, min_periods=1).mean()
        table[name] = smooth + 0.25 * spread[i] * rng.normal(size=samples)
    table["GR"] = table["GR"].clip(lower=3)
    table["RDEP"] = 10 ** table["RDEP"]
    return table.round(4).assign(LITH=beds[bed] + 1)


def write_well(path: Path, table: pd.DataFrame) -> None:
    well = [
        HeaderItem("WELL", "", path.stem, "Well"),
        HeaderItem("FLD", "", "SYNTHETIC", "Generated logs, from no real well"),
    ]
    units = {"DEPT": "M", "LITH": ""} | {name: unit for name, (unit, _, _) in CURVES.items()}
    curves = [HeaderItem(name, units[name], "", f"SYNTHETIC {name}") for name in table.columns]
    legend = [
        HeaderItem(f"LITH_{code}", "", rock, f"LITH code {code}")
        for code, rock in enumerate(ROCKS, 1)
    ]
    write_las(path, well, curves, legend, table)
