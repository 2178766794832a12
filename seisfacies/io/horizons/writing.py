"""Write horizons as Charisma lines and as XYZ points, and thickness grids as XYZ points."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from common.io.cells import tidy
from common.io.outputs import file_name
from seisfacies.io.lines.numbers import cdps_of
from seisfacies.io.survey import Geometry, Survey

TRACES_AT_ONCE = 100_000
Z_DECIMALS = 3
BYTES_PER_POINT = 190
ADVICE = "Z is positive down. To correct a pick, change Z and leave the other columns."
LINE_PLACE = "Line CDP X Y"

Index = tuple[np.ndarray, np.ndarray]
T = TypeVar("T")


class HorizonMap(NamedTuple):
    """(inline, crossline) maps of one horizon.

    Attributes:
        positions: In fractional samples, NaN where there is no point. Sample `i` lies beneath
            the horizon if `i` is at least the position.
        confidence: From 0 to 1.
        is_picked: Where the point is the user's own pick.
    """

    positions: np.ndarray
    confidence: np.ndarray
    is_picked: np.ndarray


def write_horizons(folder: Path, geometry: Geometry, horizons: dict[str, HorizonMap]) -> None:
    """Write `NAME.charisma` and `NAME.xyz` for each horizon, with Z positive down.

    The second repeats Z as `Predicted`, by which an edit to either file is known when they are
    read back.
    """
    folder.mkdir(parents=True, exist_ok=True)
    has_xy = _has_xy(geometry)
    for stem, (name, horizon) in zip(_stems(horizons), horizons.items(), strict=True):
        xyz, charisma = folder / f"{stem}.xyz", folder / f"{stem}.charisma"
        _start(xyz, [f"Horizon: {name}", ADVICE], _place_titles(geometry), _z_titles(geometry))
        for at, (inline, crossline, x, y) in _points(horizon.positions, geometry):
            z, *extras = _z_columns(horizon, at, geometry)
            _append(xyz, [*([x, y] if has_xy else [inline, crossline]), z, *extras])
            _append(charisma, [b"INLINE :", inline, b" XLINE :", crossline, x, y, z])


def write_line_horizons(folder: Path, lines: Mapping[Survey, Mapping[str, HorizonMap]]) -> None:
    """As `write_horizons`, for a 2D survey. A point's place is its line, CDP, X and Y."""
    folder.mkdir(parents=True, exist_ok=True)
    for stem, name, along in _by_name(lines):
        xyz, charisma = folder / f"{stem}.xyz", folder / f"{stem}.charisma"
        _start(xyz, [f"Horizon: {name}", ADVICE], LINE_PLACE, _z_titles(along[0][0].geometry))
        for line, horizon in along:
            for at, place in _line_points(horizon.positions, line):
                z, *extras = _z_columns(horizon, at, line.geometry)
                _append(xyz, [*place, z, *extras])
                _append(charisma, [*place, z])


def write_line_thickness(folder: Path, lines: Mapping[Survey, Mapping[str, np.ndarray]]) -> None:
    for stem, name, along in _by_name(lines):
        folder.mkdir(exist_ok=True)
        path, title = folder / f"{stem}.xyz", f"Thickness ({along[0][0].geometry.unit})"
        _start(path, [f"Vertical thickness of {name}"], LINE_PLACE, title)
        for line, thickness in along:
            for at, place in _line_points(thickness, line):
                _append(path, [*place, _text(thickness[at], 7, 2)])


def write_thickness(folder: Path, geometry: Geometry, maps: dict[str, np.ndarray]) -> None:
    """Write `NAME.xyz` for each (inline, crossline) map of thickness in the survey's unit."""
    has_xy = _has_xy(geometry)
    for stem, (name, thickness) in zip(_stems(maps), maps.items(), strict=True):
        folder.mkdir(exist_ok=True)
        path, title = folder / f"{stem}.xyz", f"Thickness ({geometry.unit or 'samples'})"
        _start(path, [f"Vertical thickness of {name}"], _place_titles(geometry), title)
        for at, (inline, crossline, x, y) in _points(thickness, geometry):
            _append(
                path, [*([x, y] if has_xy else [inline, crossline]), _text(thickness[at], 7, 2)]
            )


def _start(path: Path, comments: list[str], *titles: str) -> None:
    """Write an XYZ file's header."""
    lines = [*comments, " ".join(titles)]
    path.write_bytes("".join(f"# {' '.join(line.split())}\n" for line in lines).encode("utf-8"))


def _has_xy(geometry: Geometry) -> bool:
    return geometry.xy is not None and bool(np.isfinite(geometry.xy)[geometry.present].all())


def _place_titles(geometry: Geometry) -> str:
    return "X Y" if _has_xy(geometry) else "Inline Crossline"


def _z_titles(geometry: Geometry) -> str:
    return f"Z ({geometry.unit or 'samples'}) Confidence Predicted Picked"


def _z_columns(horizon: HorizonMap, at: Index, geometry: Geometry) -> list[np.ndarray]:
    z = _text(_depths(horizon.positions[at], geometry), 8, Z_DECIMALS)
    return [z, _text(horizon.confidence[at], 3, 2), z, _text(horizon.is_picked[at], 1, 0)]


def _by_name(
    lines: Mapping[Survey, Mapping[str, T]],
) -> Iterator[tuple[str, str, list[tuple[Survey, T]]]]:
    """Each name's file stem, the name, and its map on each line that has one."""
    names = dict.fromkeys(name for maps in lines.values() for name in maps)
    for stem, name in zip(_stems(names), names, strict=True):
        yield stem, name, [(line, maps[name]) for line, maps in lines.items() if name in maps]


def _line_points(
    values: np.ndarray, line: Survey
) -> Iterator[tuple[Index, list[bytes | np.ndarray]]]:
    name = '"{}"'.format(tidy(line.project_name).replace('"', "'")).encode("utf-8", "replace")
    for at, (*_, x, y) in _points(values, line.geometry):
        yield at, [name, _text(cdps_of(line)[at[1]], 7, 0), x, y]


def _points(values: np.ndarray, geometry: Geometry) -> Iterator[tuple[Index, list[np.ndarray]]]:
    """The index of a map's points, a few inlines at a time, and their place as text.

    The place is inline, crossline, X and Y. Unknown X and Y are 0.
    """
    step = max(1, TRACES_AT_ONCE // values.shape[1])
    for first in range(0, len(values), step):
        block = slice(first, first + step)
        rows, columns = np.nonzero(np.isfinite(values[block]) & geometry.present[block])
        if not len(rows):
            continue
        rows += first
        xy = np.zeros((len(rows), 2)) if geometry.xy is None else geometry.xy[rows, columns]
        xy = np.nan_to_num(xy)
        xy_decimals = 4 if np.abs(xy).max() < 1000 else 2  # Degrees, or metres.
        lines = [_text(geometry.inlines, 5, 0)[rows], _text(geometry.crosslines, 5, 0)[columns]]
        yield (rows, columns), [*lines, *(_text(each, 10, xy_decimals) for each in xy.T)]


def _stems(names: Iterable[str]) -> Iterator[str]:
    """File names that differ even where case does not count, and that Windows allows."""
    taken = {"readme", "con", "prn", "aux", "nul"}
    taken |= {f"{port}{number}" for port in ("com", "lpt") for number in range(10)}
    for name in names:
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
    rest = np.rint(np.abs(values, dtype=float) * 10**decimals).astype(np.int64)
    digits = max(digits, len(str(rest.max())))
    lead = np.where(values < 0, ord("-"), ord(" ")).astype(np.uint8)
    text = np.full((digits + 2, len(rest)), ord(" "), np.uint8)
    for place in range(digits + 1):
        is_digit = (rest > 0) | (place <= decimals)
        digit = (rest - 10 * (higher := rest // 10)).astype(np.uint8)  # `%` is far slower.
        text[-1 - place] = np.where(is_digit, ord("0") + digit, lead)
        lead[~is_digit], rest = ord(" "), higher
    return (np.insert(text, -decimals, ord("."), axis=0) if decimals else text).T
