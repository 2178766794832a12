"""Write unit tops as Charisma 3D lines and as XYZ points."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from common.outputs import file_name
from seisfacies.io.horizon_files import OUTCROPS, UNIT_TOP
from seisfacies.io.survey import Geometry

ROWS_AT_ONCE = 200_000
Z_DECIMALS = 3

Column = str | tuple[np.ndarray, int]  # Fixed text, or numbers with their decimals.


def write_horizons(folder: Path, geometry: Geometry, tops: dict[str, np.ndarray]) -> None:
    """Write `NAME.charisma` and `NAME.xyz` for each top, with Z positive down.

    Args:
        folder: Where to write. It is created if need be.
        geometry: The grid of the maps.
        tops: From the top down, (inline, crossline) maps of fractional sample positions, NaN
            where the unit is absent, and `-inf` where it begins with the data. Sample `i` is in
            the unit if `i` is at least the position.
    """
    folder.mkdir(parents=True, exist_ok=True)
    # Coordinates that the survey lacks are written as 0, and then XYZ needs line numbers.
    xy = np.full((*geometry.present.shape, 2), np.nan) if geometry.xy is None else geometry.xy
    has_xy = np.isfinite(xy[geometry.present]).all()
    decimals = 2 if np.allclose(xy, xy.round(2), rtol=0, atol=1e-6, equal_nan=True) else 4
    z_title = f"Z ({geometry.unit or 'samples'})"
    titles = f"X Y {z_title}" if has_xy else f"Inline Crossline {z_title}"
    start, end = (f"{z:.{Z_DECIMALS}f}" for z in geometry.samples[[0, -1]])
    for rank, (stem, (name, top)) in enumerate(zip(_stems(tops), tops.items(), strict=True), 1):
        rows, columns = np.nonzero(np.isfinite(top) & geometry.present)
        inline, crossline = (geometry.inlines[rows], 0), (geometry.crosslines[columns], 0)
        x, y = ((values, decimals) for values in np.nan_to_num(xy[rows, columns]).T)
        z = _depths(top[rows, columns], geometry), Z_DECIMALS
        comments = (
            f"Horizon: {' '.join(name.split())}",
            UNIT_TOP.format(rank, len(tops), len(rows), start, end),
            *([OUTCROPS] if np.isneginf(top).any() else []),
            "Z is positive down.",
            titles,
        )
        header = "".join(f"# {comment}\n" for comment in comments)
        _write(folder / f"{stem}.xyz", header, [x, y, z] if has_xy else [inline, crossline, z])
        if len(rows):
            charisma: list[Column] = ["INLINE :", inline, " XLINE :", crossline, x, y, z]
            _write(folder / f"{stem}.charisma", "", charisma)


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


def _write(path: Path, header: str, columns: list[Column]) -> None:
    count = len(columns[-1][0])
    with path.open("xb") as file:
        file.write(header.encode("utf-8"))
        for start in range(0, count, ROWS_AT_ONCE):
            rows = slice(start, min(start + ROWS_AT_ONCE, count))
            text = np.hstack([_characters(column, rows) for column in [*columns, "\n"]])
            file.write(text.tobytes())


def _characters(column: Column, rows: slice) -> np.ndarray:
    """A column as right-aligned ASCII, (row, character). Far quicker than formatting each row."""
    if isinstance(column, str):
        return np.tile(np.frombuffer(column.encode("ascii"), np.uint8), (rows.stop - rows.start, 1))
    values, decimals = column
    digits = len(f"{np.abs(values).max():.{decimals}f}".replace(".", ""))
    rest = np.rint(np.abs(values[rows]) * 10**decimals).astype(np.int64)
    lead = np.where(values[rows] < 0, ord("-"), ord(" ")).astype(np.uint8)
    text = np.full((digits + 2, len(rest)), ord(" "), np.uint8)
    for place in range(digits + 1):
        is_digit = (rest > 0) | (place <= decimals)
        text[-1 - place] = np.where(is_digit, ord("0") + rest % 10, lead)
        lead[~is_digit] = ord(" ")
        rest //= 10
    return (np.insert(text, -decimals, ord("."), axis=0) if decimals else text).T
