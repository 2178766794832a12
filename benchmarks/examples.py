"""Write the synthetic files that the manual's walk-throughs use.

    python -m benchmarks.examples DIR

DIR/seismic is a survey with picks, masks and wells. DIR/wells is six wells with logs and tops,
and core in three. They have three faults for the reader to find: a core off depth, a frozen tool,
and salt that no core has.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.synthetic_field import TOPS, write_synthetic_field
from lithogiat.data.synthetic import ROCKS, STEP, simulate_logs, write_well
from seisfacies.data.synthetic import FIRST_CROSSLINE, FIRST_INLINE, INTERVAL_MS

# Each formation's shares of sandstone, siltstone, shale, limestone and dolomite beds.
FORMATIONS = {
    "Upper Shale": (0.1, 0.3, 0.6, 0, 0),
    "Main Sand": (0.55, 0.25, 0.2, 0, 0),
    "Lower Carbonate": (0, 0, 0.2, 0.45, 0.35),
}
BEDS = 16  # In each formation.
CORE_ERRORS = {"A-1": 0.0, "A-2": 1.5, "A-3": 0.0}  # In metres, down.
UNCORED = ("A-4", "A-5", "A-6")
SALT = {"GR": 10, "RHOB": 2.05, "NPHI": 0.0, "DT": 67, "PE": 4.6, "RDEP": 2000}


def write_examples(folder: Path) -> None:
    _write_survey(folder / "seismic")
    _write_wells(folder / "wells")


def _write_survey(folder: Path) -> None:
    """The synthetic field, with each horizon picked on two lines of its own and on a third."""
    horizons = write_synthetic_field(folder)
    shape = horizons.shape[1:]
    inline, crossline = np.meshgrid(*map(np.arange, shape), indexing="ij")
    for number, (name, samples) in enumerate(zip(TOPS, horizons, strict=True)):
        share = 0.2 + 0.1 * number
        own = (inline == int(share * shape[0])) | (crossline == int(share * shape[1]))
        other = inline == int(0.8 * shape[0])
        columns = inline + FIRST_INLINE, crossline + FIRST_CROSSLINE, samples * INTERVAL_MS
        for kind, is_picked in {
            "picks": own,
            "more_picks": other,
            "all_picks": own | other,
        }.items():
            (folder / kind).mkdir(exist_ok=True)
            rows = np.column_stack([column[is_picked] for column in columns])
            path = folder / kind / f"{name.replace(' ', '_')}.txt"
            np.savetxt(path, rows, "%d %d %.1f", header="Inline Crossline TWT(ms)", comments="")


def _write_wells(folder: Path) -> None:
    """Write `logs/`, the tops, and the core."""
    rng, tops, cores = np.random.default_rng(0), [], []
    (folder / "logs").mkdir(parents=True)
    for name in *CORE_ERRORS, *UNCORED:
        rocks = np.concatenate([rng.choice(len(ROCKS), BEDS, p=p) for p in FORMATIONS.values()])
        counts = 4 + rng.gamma(2, 9, len(rocks)).astype(int)
        logs = simulate_logs(rng, rocks, np.repeat(np.arange(len(rocks)), counts))
        edges = (logs["DEPT"][0] + STEP * (np.append(0, counts.cumsum()) - 0.5)).round(2)
        tops.append({"well": name, "top (m)": edges[:-1:BEDS], "formation": [*FORMATIONS]})
        if name in CORE_ERRORS:
            edges = (edges + CORE_ERRORS[name]).round(2)
            depths = {"top (m)": edges[:-1], "base (m)": edges[1:]}
            cores.append({"well": name, **depths, "lithology": np.array([*ROCKS])[rocks]})
        if name == "A-5":
            _add_frozen_tool_and_salt(logs, rng)
        write_well(folder / "logs" / f"{name}.las", logs.drop(columns="LITH").round(4))
    pd.concat(map(pd.DataFrame, tops)).to_csv(folder / "tops.csv", index=False)
    pd.concat(map(pd.DataFrame, cores)).to_csv(folder / "core.csv", index=False)


def _add_frozen_tool_and_salt(logs: pd.DataFrame, rng: np.random.Generator) -> None:
    logs.loc[100:160, "RDEP"] = logs["RDEP"][100]
    salt = logs.index[-120:-60]
    noise = rng.normal(size=(len(salt), len(SALT))) * [1, 0.02, 0.005, 1, 0.1, 100]
    logs.loc[salt, [*SALT]] = noise + np.array([*SALT.values()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    if (folder := parser.parse_args().folder).exists():
        parser.error(f"{folder} exists. Use it as it is, or name a new folder.")
    write_examples(folder)
