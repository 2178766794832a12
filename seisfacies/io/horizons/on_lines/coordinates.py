"""Which 2D lines some coordinates lie along, and on which of their traces."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from seisfacies.io.lines.crossings import REACH, trace_spacing
from seisfacies.io.lines.numbers import LineNumbers

if TYPE_CHECKING:
    from scipy.spatial import KDTree

# In trace spacings. A project's navigation and a file's headers seldom agree exactly.
NAMED_REACH, OTHER_REACH = 4, 2
# Picks on this many traces, for each spacing of that reach, do not only cross a line.
MIN_TRACES_ALONG = 20

Tree = tuple["KDTree", np.ndarray]


class Navigation:
    """Lines are given by their places in `lines`, and points as (point, 2) coordinates.

    Attributes:
        starts: The first cell of each line, where the traces of all are laid end to end.
        spacing: The widest usual distance between a line's traces.
    """

    def __init__(self, lines: Sequence[LineNumbers]) -> None:
        self._places = [line.xy for line in lines]
        self._spacings = [*map(trace_spacing, self._places)]
        self.starts = np.cumsum([0, *map(len, self._places)])
        self.spacing = max(self._spacings)

    def along(self, xy: np.ndarray, named: list[int]) -> list[int]:
        """The lines that the picks of one name run along: those of that name, or else any."""
        xy = xy[np.isfinite(xy).all(axis=1)]

        def holds(line: int, reach: float, fewest: int) -> bool:
            traces = self.traces_near(line, xy, reach)[1]
            traces = traces[traces >= 0]
            is_most = 2 * len(traces) > len(xy)
            return len(np.unique(traces)) >= (fewest if is_most else MIN_TRACES_ALONG * reach)

        if found := [line for line in named if holds(line, NAMED_REACH, 1)]:
            return found
        cells = _query(self._all, xy, OTHER_REACH * self.spacing)[1]
        near = np.unique(np.searchsorted(self.starts, cells[cells >= 0], "right") - 1).tolist()
        fewest = min(3, len(xy)) if len(self._places) == 1 else 3
        return [line for line in near if holds(line, OTHER_REACH, fewest)]

    def miss_every_line(self, xy: np.ndarray) -> bool:
        return bool(np.mean(_query(self._all, xy, REACH * self.spacing)[1] < 0) > 0.5)

    def nearest(
        self, xy: np.ndarray, lines: list[int], reach: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cell of the nearest trace on `lines`, or -1, and how far away it is.

        A line whose picks all lie on other lines too only crosses those, and takes none from them.
        """
        found = []
        for line in lines:
            own, traces = self.traces_near(line, xy, reach)
            rows = np.flatnonzero(traces >= 0)
            found.append((rows, own[rows], self.starts[line] + traces[rows]))
        counts = np.bincount(np.concatenate([rows for rows, *_ in found]))
        cells, distances = np.full(len(xy), -1), np.full(len(xy), np.inf)
        for only_crosses in False, True:
            is_free = cells < 0
            for rows, own, at in found:
                if (counts[rows] > 1).all() == only_crosses:
                    is_nearer = is_free[rows] & (own < distances[rows])
                    cells[rows[is_nearer]] = at[is_nearer]
                    distances[rows[is_nearer]] = own[is_nearer]
        return cells, distances

    def traces_near(self, line: int, xy: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The distance to a line's nearest trace within `reach` spacings, and that trace or -1."""
        return _query(self._trees[line], xy, reach * self._spacings[line])

    @cached_property
    def _trees(self) -> list[Tree]:
        return [*map(_tree, self._places)]

    @cached_property
    def _all(self) -> Tree:
        return _tree(np.vstack(self._places))


def _tree(xy: np.ndarray) -> Tree:
    from scipy.spatial import KDTree  # Slow to import, and few horizons need it.

    located = np.flatnonzero(np.isfinite(xy[:, 0]))
    return KDTree(xy[located]), np.append(located, -1)


def _query(tree: Tree, xy: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
    distances, nearest = tree[0].query(np.nan_to_num(xy, nan=1e30), distance_upper_bound=limit)
    return distances, tree[1][nearest]
