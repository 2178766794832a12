"""Where horizons cross the wells, as a table of tops."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common.wells.formats.formatting import write_csv
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.survey import Geometry
from seisfacies.io.wells.tracks import Track, tracks_on
from seisfacies.io.wells.well import PlacedWell

Mapped = tuple[Geometry, Mapping[str, HorizonMap]]


def write_tops(path: Path, wells: Sequence[PlacedWell], surveys: Iterable[Mapped]) -> None:
    """Write each horizon's depth at each well, if there is any.

    Of several 2D lines near a well, the nearest gives the depth.
    """
    if not (rows := [row for survey in surveys for row in _tops_on(wells, *survey)]):
        return
    table = pd.DataFrame(rows).sort_values("distance", kind="stable")
    table = table.drop_duplicates(["Well", "Formation"]).sort_values(["Well", "along"])
    table = table.drop(columns=["distance", "along"]).dropna(axis="columns", how="all").round(2)
    names = [*table["Well"], *table["Formation"]]
    write_csv(path, [table], all(name.isascii() for name in names))


def crossing(track: Track, positions: np.ndarray) -> float | None:
    """The point, as a fractional index, at which a track first goes down through a horizon."""
    beneath = track.samples - positions[*track.cells.T]
    for index in np.flatnonzero((beneath[:-1] < 0) & (beneath[1:] >= 0)):
        return index + beneath[index] / (beneath[index] - beneath[index + 1])
    return None


def _tops_on(
    wells: Sequence[PlacedWell], geometry: Geometry, horizons: Mapping[str, HorizonMap]
) -> Iterator[dict[str, Any]]:
    for well, track in tracks_on(wells, geometry).items():
        for name, horizon in horizons.items():
            if (index := crossing(track, horizon.positions)) is None:
                continue
            md = np.interp(index, np.arange(len(track.md)), track.md)
            (x, y), cell = well.xy_at(md), tuple(track.cells[round(index)])
            yield {
                "Well": well.name,
                "UWI": well.uwi or None,
                "Formation": name,
                "MD (m)": md if well.has_md else np.nan,
                "TVDSS (m)": float(well.tvdss_at(md)),
                "TWT (ms)": float(well.z_at(md)) if well.unit == "ms" else np.nan,
                "X": x,
                "Y": y,
                "Confidence": float(horizon.confidence[cell]),
                "Picked": int(horizon.is_picked[cell]),
                "distance": track.distances[round(index)],
                "along": md,
            }
