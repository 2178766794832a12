"""Write unit tops as Charisma 3D lines and as XYZ points."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from common.io.outputs import file_name
from seisfacies.io.horizons.files import OUTCROPS, UNIT_TOP
from seisfacies.io.survey import Geometry

TRACES_AT_ONCE = 100_000
Z_DECIMALS = 3


def write_horizons(folder: Path, geometry: Geometry, tops: dict[str, np.ndarray]) -> None:
    """Write `NAME.charisma` and `NAME.xyz` for each top, with Z positive down.

    Args:
        folder: A new or empty folder.
        geometry: The grid of the maps.
        tops: From the top down, (inline, crossline) maps of fractional sample positions, NaN
            where the unit is absent, and `-inf` where it begins with the data. Sample `i` is in
            the unit if `i` is at least the position.
    """
    folder.mkdir(parents=True, exist_ok=True)
    has_xy = geometry.xy is not None and np.isfinite(geometry.xy)[geometry.present].all()
    titles = f"{'X Y' if has_xy else 'Inline Crossline'} Z ({geometry.unit or 'samples'})"
    start, end = (f"{z:.{Z_DECIMALS}f}" for z in geometry.samples[[0, -1]])
    for rank, (stem, (name, top)) in enumerate(zip(_stems(tops), tops.items(), strict=True), 1):
        points = np.sum(np.isfinite(top) & geometry.present)
        comments = (
            f"Horizon: {' '.join(name.split())}",
            UNIT_TOP.format(rank, len(tops), points, start, end),
            *([OUTCROPS] if np.isneginf(top).any() else []),
            "Z is positive down.",
            titles,
        )
        xyz, charisma = folder / f"{stem}.xyz", folder / f"{stem}.charisma"
        xyz.write_bytes("".join(f"# {comment}\n" for comment in comments).encode("utf-8"))
        for inline, crossline, x, y, z in _columns(top, geometry):
            _append(xyz, [x, y, z] if has_xy else [inline, crossline, z])
            _append(charisma, [b"INLINE :", inline, b" XLINE :", crossline, x, y, z])


def _columns(top: np.ndarray, geometry: Geometry) -> Iterator[list[np.ndarray]]:
    """Inline, crossline, X, Y and Z as text, a few inlines at a time. Unknown X and Y are 0."""
    step = max(1, TRACES_AT_ONCE // top.shape[1])
    for first in range(0, len(top), step):
        block = slice(first, first + step)
        rows, columns = np.nonzero(np.isfinite(top[block]) & geometry.present[block])
        if not len(rows):
            continue
        rows += first
        xy = np.zeros((len(rows), 2)) if geometry.xy is None else geometry.xy[rows, columns]
        xy = np.nan_to_num(xy)
        xy_decimals = 4 if np.abs(xy).max() < 1000 else 2  # Degrees, or metres.
        yield [
            _text(geometry.inlines[rows], 5, 0),
            _text(geometry.crosslines[columns], 5, 0),
            *(_text(values, 10, xy_decimals) for values in xy.T),
            _text(_depths(top[rows, columns], geometry), 8, Z_DECIMALS),
        ]


def _stems(tops: dict[str, np.ndarray]) -> Iterator[str]:
    """File names that differ even where case does not count, and that Windows allows."""
    taken = {"readme", "con", "prn", "aux", "nul"}
    taken |= {f"{port}{number}" for port in ("com", "lpt") for number in range(10)}
    for name in tops:
        stem = file_name(name)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield stem


def _depths(positions: np.ndarray, geometry: Geometry) -> np.ndarray:
    """Times or depths which, once rounded, still lie just above the same first sample."""
    start, step = geometry.samples[0], geometry.interval
    positions = positions.astype(float).clip(min=0)
    first = start + step * np.ceil(positions)
    return np.maximum(start + step * positions, first - step + 10.0**-Z_DECIMALS)


def _append(path: Path, columns: list[bytes | np.ndarray]) -> None:
    count = len(columns[-1])
    parts = [
        np.tile(np.frombuffer(column, np.uint8), (count, 1))
        if isinstance(column, bytes)
        else column
        for column in [*columns, b"\n"]
    ]
    with path.open("ab") as file:
        file.write(np.hstack(parts).tobytes())


def _text(values: np.ndarray, digits: int, decimals: int) -> np.ndarray:
    """Right-aligned ASCII numbers as (row, character). Far quicker than formatting each row."""
    rest = np.rint(np.abs(values) * 10**decimals).astype(np.int64)
    digits = max(digits, len(str(rest.max())))
    lead = np.where(values < 0, ord("-"), ord(" ")).astype(np.uint8)
    text = np.full((digits + 2, len(rest)), ord(" "), np.uint8)
    for place in range(digits + 1):
        is_digit = (rest > 0) | (place <= decimals)
        text[-1 - place] = np.where(is_digit, ord("0") + rest % 10, lead)
        lead[~is_digit] = ord(" ")
        rest //= 10
    return (np.insert(text, -decimals, ord("."), axis=0) if decimals else text).T
