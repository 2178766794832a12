"""Surfaces on a grid of their own, as Petrel exports them: ZMAP+ and IRAP classic."""

import re
from typing import NamedTuple

import numpy as np

from common.errors import InputError

ZMAP = re.compile(r"^@[^\n]*,\s*GRID\s*,[^\n]*\n(.*?)^@[^\n]*\n", re.MULTILINE | re.DOTALL | re.I)
IRAP = re.compile(r"\s*-996\s")
IRAP_HEADER = 19


class Grid(NamedTuple):
    """Values at the nodes of a regular grid, which may be rotated.

    Attributes:
        values: (i, j). Nulls that the header declares are NaN.
        origin: X and Y of node (0, 0).
        steps: The change in X and Y from one node to the next, for i and then for j.
    """

    format: str
    values: np.ndarray
    origin: np.ndarray
    steps: np.ndarray

    def at(self, xy: np.ndarray) -> np.ndarray:
        """Bilinear values at (..., 2) coordinates; NaN outside the grid and beside a null."""
        from scipy.ndimage import map_coordinates  # Slow to import.

        nodes = np.nan_to_num((xy - self.origin) @ np.linalg.inv(self.steps), nan=-9)
        nodes = np.moveaxis(nodes.clip(-9, max(self.values.shape) + 9), -1, 0)
        total, weight = (
            map_coordinates(layer, nodes, float, order=1, mode="grid-constant")
            for layer in (np.nan_to_num(self.values), np.isfinite(self.values) * 1.0)
        )
        return total / np.where(weight > 0.99, weight, np.nan)


def read_grid(text: str) -> Grid | None:
    """The grid in `text`, if it is one."""
    try:
        if IRAP.match(text):
            grid = _read_irap(text)
        elif zmap := ZMAP.search(text[:100_000]):
            grid = _read_zmap(zmap[1], text[zmap.end() :])
        else:
            return None
        if not np.isfinite([*grid.origin, area := np.linalg.det(grid.steps)]).all() or not area:
            raise ValueError("its cells have no size")
    except InputError:
        raise
    except (ValueError, IndexError, OverflowError) as error:
        raise InputError(f"a damaged ZMAP+ or IRAP grid: {error}. Export it again.") from error
    return grid


def _read_irap(text: str) -> Grid:
    """X runs fastest, from an origin about which the grid is turned anticlockwise."""
    numbers = _numbers(text)
    _, rows, x_step, y_step, *_, columns, degrees, x, y = numbers[:12]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    steps = np.array([[x_step * cos, x_step * sin], [-y_step * sin, y_step * cos]])
    values = _nodes(numbers[IRAP_HEADER:], int(rows), int(columns)).T
    return Grid("IRAP", values, np.array([x, y]), steps)


def _read_zmap(header: str, body: str) -> Grid:
    """Y runs fastest, down from the north-west corner."""
    lines = [line.split(",") for line in header.split("\n") if line.strip() and line[0] != "!"]
    null = float(lines[0][1].strip() or lines[0][2].strip() or "nan")
    rows, columns, west, east, south, north = map(float, lines[1][:6])
    values = _nodes(_numbers(re.sub(r"(?m)^(!|\+ ).*", "", body)), int(columns), int(rows))
    steps = np.diag([(east - west) / (columns - 1), (south - north) / (rows - 1)])
    return Grid("ZMAP+", np.where(values == null, np.nan, values), np.array([west, north]), steps)


def _numbers(text: str) -> np.ndarray:
    return np.fromstring(re.sub(r"-(?<=\d-)", " -", text), sep=" ")  # Full fields touch.


def _nodes(values: np.ndarray, slow: int, fast: int) -> np.ndarray:
    if min(slow, fast) < 2 or len(values) != slow * fast:
        raise InputError(
            f"its header gives a grid of {slow:,} by {fast:,} nodes, but it has {len(values):,} "
            "values, so it is cut off or damaged. Export it again."
        )
    return values.reshape(slow, fast)
