from itertools import product

import numpy as np
import pandas as pd
import pytest

from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.wells.reading import read_wells
from seisfacies.well_ties.field import tie_wells
from tests.seisfacies.io.conftest import write_segy  # noqa: F401

INLINES, CROSSLINES, SAMPLES = 12, 40, 256
DIP = 1.5  # In ms a crossline.
KB = 30
# Each well's inline, crossline and inclination. A deviated one runs along its inline.
WELLS = {"A-1": (3, 6, 0), "B-2": (8, 20, 0), "C-3": (5, 8, 30)}


def beds(seed):
    """The tops of some beds, in ms at crossline 0, and their impedances."""
    rng = np.random.default_rng(seed)
    return np.sort(rng.uniform(-100, 1100, 200)), np.exp(rng.normal(0, 0.08, 201))


def earth(polarity, noise):
    """(inline, crossline, sample): a 30 Hz Ricker wavelet at the top of each bed."""
    tops, impedance = beds(0)
    times = 4 * np.arange(SAMPLES)[:, None] - DIP * np.arange(CROSSLINES)[:, None, None]
    lags = (np.pi * 0.03 * (times - tops)) ** 2
    line = (1 - 2 * lags) * np.exp(-lags) @ (np.diff(impedance) / (impedance[1:] + impedance[:-1]))
    random = np.random.default_rng(1).normal(0, noise * line.std(), (INLINES, *line.shape))
    return polarity * line + random


@pytest.fixture
def oil_field(write_segy, tmp_path):  # noqa: F811
    """Write a cube and its wells' files, and return the cube's path and the options that name them.

    Sound travels at 2,000 m/s, so a metre is a millisecond. `errors` are added to the wells'
    time-depth tables, and `strangers` get the logs of another earth.
    """

    def write(errors=(), polarity=1, noise=0.3, strangers=()):
        cells = product(range(INLINES), range(CROSSLINES))
        seismic = write_segy(cells, earth(polarity, noise))
        (tmp_path / "logs").mkdir(exist_ok=True)
        tables = {
            "well_heads": "Well,X,Y,KB (m)\n",
            "time_depth": "Well,TVDSS (m),TWT (ms)\n",
            "deviation": "Well,MD (m),Inclination,Azimuth\n",
            "tops": "Well,Formation,Top MD (m)\n",
        }
        for name, (inline, crossline, inclination) in WELLS.items():
            error, md = dict(errors).get(name, 0), np.arange(150, 950, 0.25)
            down, across = np.cos(np.radians(inclination)), np.sin(np.radians(inclination))
            level = md * down - KB - DIP * (crossline + md * across / 25)
            tops, impedance = beds(7 if name in strangers else 0)
            own = impedance[np.searchsorted(tops, level)]
            logs = {"Depth (m)": md, "DT (us/m)": 500 / own**0.6, "RHOB": 2.2 * own**0.4}
            logs["Lithology"] = np.where(level < 400, "sand", "shale")
            pd.DataFrame(logs).to_csv(tmp_path / "logs" / f"{name}.csv", index=False)
            tables["well_heads"] += f"{name},{600000.5 + 25 * crossline},{6e6 + 25 * inline},{KB}\n"
            tables["time_depth"] += "".join(f"{name},{z},{z + error}\n" for z in (50, 500, 1100))
            tables["deviation"] += f"{name},0,{inclination},90\n{name},1300,{inclination},90\n"
            for top, at in ("Top Shale", 400), ("Top Chalk", 600):
                tables["tops"] += f"{name},{top},{np.interp(at, level, md):.2f}\n"
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text)
        options = {name: tmp_path / f"{name}.csv" for name in tables if name != "tops"}
        return seismic, options | {"well_logs": tmp_path / "logs"}

    return write


@pytest.fixture
def tied():
    def tied(seismic, files, **more):
        options = ReadOptions(**files | more)
        surveys = open_seismic(seismic, options)
        return tie_wells(read_wells(options, surveys[0].geometry.unit).wells, surveys, options)

    return tied
