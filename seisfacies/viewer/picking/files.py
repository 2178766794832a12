"""The files that the viewer writes: plain tables, which other programs import too."""

import os
from pathlib import Path

import numpy as np

from common.io.cells import SENTINELS
from seisfacies.io.survey import Geometry

DECIMALS = 3


def horizon_text(name: str, positions: np.ndarray, geometry: Geometry) -> str:
    cells = np.flatnonzero(~np.isnan(positions))
    rows = "\n".join(_rows(cells, positions[cells], geometry)).replace("inf", "absent")
    return f"# Horizon: {name}\n{_header(geometry)}\n{rows}\n"


def painted_text(painted: dict[int, dict[int, str]], geometry: Geometry) -> str:
    """A row for each painted sample."""
    points = [(cell, *each) for cell in sorted(painted) for each in sorted(painted[cell].items())]
    cells, samples, names = zip(*points, strict=True)
    quoted = {name: '"{}"'.format(name.replace('"', '""')) for name in set(names)}
    places = _rows(np.array(cells), np.array(samples), geometry)
    rows = "".join(f"{place}\t{quoted[name]}\n" for place, name in zip(places, names, strict=True))
    return f"{_header(geometry)}\tClass\n{rows}"


def save(path: Path, content: str | bytes | None) -> None:
    """Replace a file in one step, so that a kill leaves the old one or the new. None deletes it."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    hidden = path.with_name(f".{path.name}")  # The readers pass over it.
    with hidden.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    hidden.replace(path)


def _header(geometry: Geometry) -> str:
    return f"# Z is positive down.\nInline\tCrossline\tZ ({geometry.unit or 'samples'})"


def _rows(cells: np.ndarray, positions: np.ndarray, geometry: Geometry) -> list[str]:
    rows, columns = np.unravel_index(cells, geometry.present.shape)
    z = (geometry.samples[0] + geometry.interval * positions.astype(float)).round(DECIMALS)
    z[np.isin(z, SENTINELS)] += 10**-DECIMALS  # A pick at 9999 ft is no null.
    table = geometry.inlines[rows].tolist(), geometry.crosslines[columns].tolist(), z.tolist()
    return [f"{row}\t{column}\t{z:.{DECIMALS}f}" for row, column, z in zip(*table, strict=True)]
