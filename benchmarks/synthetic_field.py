"""A synthetic survey with wells drilled through it, for the examples and the tests.

Each of the survey's five units is of one rock. The wells' logs, tops, deviation surveys and
time-depth tables all come from that one earth.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from lithogiat.data.synthetic import ROCKS, STEP, simulate_logs, write_well
from seisfacies.data.synthetic import BIN_M, INTERVAL_MS, ORIGIN, write_synthetic_survey

KB = 25.0
# The velocity is this at sea level, in m/s, and grows by so much in each metre.
VELOCITY, GRADIENT = 1800, 1.5
KICK_OFF, BUILD = 40.0, 250.0  # In metres: a deviated well turns evenly, and then goes straight.
# Each well's head as shares of the inlines and crosslines, its last inclination, and its azimuth.
WELLS = {
    "SYN-1": (0.2, 0.12, 0, 0),
    "SYN-2": (0.8, 0.2, 45, 120),
    "SYN-3": (0.5, 0.35, 0, 0),
    "SYN-4": (0.15, 0.45, 55, 60),
    "SYN-5": (0.85, 0.65, 0, 0),
    "SYN-6": (0.5, 0.9, 50, 270),
    "SYN-7": (0.12, 0.85, 0, 0),
    "SYN-8": (0.6, 0.8, 35, 30),
}
CORED = ("SYN-1", "SYN-3", "SYN-5")
# The units from the top, as indices into ROCKS, and the names of their tops.
UNIT_ROCKS = np.array([1, 2, 0, 3, 4])
TOPS = [f"Top {[*ROCKS][rock]}" for rock in UNIT_ROCKS[1:]]
BED_SAMPLES = 30


def write_synthetic_field(
    folder: Path, seed: int = 0, shape: tuple[int, int, int] = (48, 96, 96)
) -> np.ndarray:
    """Write survey.sgy, four tables of the wells, and their logs in `logs/` and `cored/`.

    Returns:
        The exact horizons, as (horizon, inline, crossline) sample positions.
    """
    horizons, rng = write_synthetic_survey(folder, seed, shape), np.random.default_rng(seed)
    tables: dict[str, list[pd.DataFrame]] = {}
    for name, plan in WELLS.items():
        path = drill(horizons, shape[2], *plan)
        _write_logs(folder, name, path, rng)
        tops = path[path["unit"].cummax().diff() > 0]
        parts = {
            "well_heads": path[["X", "Y"]][:1].assign(**{"KB (m)": KB}),
            "time_depth": path[["MD (m)", "TWT (ms)"]].iloc[[*range(0, len(path) - 1, 100), -1]],
            "tops": tops[["MD (m)"]].assign(Formation=[TOPS[unit - 1] for unit in tops["unit"]]),
        }
        if plan[2]:
            stations = path.iloc[[*range(0, len(path) - 1, 131), -1]]
            parts["deviation"] = stations[["MD (m)", "Inclination"]].assign(Azimuth=plan[3])
        for table, rows in parts.items():
            tables.setdefault(table, []).append(rows.assign(Well=name).set_index("Well"))
    for table, found in tables.items():
        pd.concat(found).round(2).to_csv(folder / f"{table}.csv")
    return horizons


def drill(
    horizons: np.ndarray,
    samples: int,
    down: float,
    across: float,
    inclination: float,
    azimuth: float,
) -> pd.DataFrame:
    """A row for each step of a log, until the well leaves the survey: its place, time and unit."""
    md = np.arange(0, 2000, STEP)
    angles = inclination * np.clip((md - KICK_OFF) / BUILD, 0, 1)
    tvd, away = (
        STEP * (np.cumsum(each(np.radians(angles))) - each(0)) for each in (np.cos, np.sin)
    )
    twt = 2000 / GRADIENT * np.log1p(GRADIENT * (tvd - KB) / VELOCITY)
    heading = np.array([np.cos(np.radians(azimuth)), np.sin(np.radians(azimuth))])
    head = np.rint(np.multiply([down, across], horizons.shape[1:]))
    places = head + away[:, None] * heading / BIN_M
    cells = np.rint(places).astype(int)
    is_inside = ((cells >= 0) & (cells < horizons.shape[1:])).all(axis=1)
    kept = is_inside & (twt < samples * INTERVAL_MS)
    unit = (twt[kept] >= INTERVAL_MS * horizons[:, *cells[kept].T]).sum(axis=0)
    x, y = (ORIGIN + BIN_M * places[:, ::-1]).T
    columns = {"MD (m)": md, "Inclination": angles, "TWT (ms)": twt, "X": x, "Y": y}
    return pd.DataFrame(columns)[kept].assign(unit=unit)


def _write_logs(folder: Path, name: str, path: pd.DataFrame, rng: np.random.Generator) -> None:
    path = path[path["MD (m)"] > KB]
    unit = path["unit"].to_numpy()
    is_new = (np.diff(unit, prepend=-1) != 0) | (rng.random(len(unit)) < 1 / BED_SAMPLES)
    logs = simulate_logs(rng, UNIT_ROCKS[unit[is_new]], np.cumsum(is_new) - 1)
    logs["DEPT"] = path["MD (m)"].to_numpy().round(4)
    for kind in "logs", "cored":
        (folder / kind).mkdir(exist_ok=True)
    write_well(folder / "logs" / f"{name}.las", logs.drop(columns="LITH"))
    if name in CORED:
        write_well(folder / "cored" / f"{name}.las", logs)
