"""How often a well in the wrong place is said to tie.

python -m benchmarks.well_ties f3_wells
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.wells.logs import read_logs
from seisfacies.io.wells.reading import read_wells
from seisfacies.io.wells.tracks import Locator
from seisfacies.well_ties.field import in_one_polarity
from seisfacies.well_ties.tie import tie_well

TRIALS = 100  # For each well.
WRONG_MS = 200, 500


def main(folder: Path) -> None:
    """Move each well to a random trace and far up or down, and tie it alone."""
    options = ReadOptions(
        well_heads=folder / "well_heads.csv", time_depth=folder / "time_depth.csv"
    )
    [line] = open_seismic(folder / "arbitrary_line.sgy", options)
    logs, _ = read_logs(folder / "logs", read_wells(options, "ms").wells, options)
    locator, rng = Locator(line.geometry), np.random.default_rng(0)
    places = np.reshape(line.geometry.xy, (-1, 2))  # type: ignore[arg-type]
    for well, own in logs.items():
        verdicts = Counter[str]()
        for _ in range(TRIALS):
            xy = np.broadcast_to(rng.choice(places), well.xy.shape)
            moved = replace(well, xy=xy, z=well.z + rng.choice([-1, 1]) * rng.uniform(*WRONG_MS))
            [tie] = in_one_polarity([tie_well(moved, own, line, locator.track(moved))])
            verdicts[tie.verdict] += 1
        print(well.name, dict(verdicts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
