"""The lines that labelled traces lie on, and places on them in words."""

import numpy as np

from common.wording import counted, listed
from seisfacies.io.survey import Geometry, Line, span

LISTED_PLACES = 3


def interpreted_lines(coverage: np.ndarray, geometry: Geometry) -> list[Line]:
    """The lines that hold the labelled traces of `coverage`, inlines first.

    Labels that fill an area give every line through it. Otherwise the fullest line is taken
    until no label is left, which finds the interpreted lines and not those that cross them.
    """
    inlines, crosslines = coverage.shape
    lines = [Line("inline", position) for position in range(inlines)]
    lines += [Line("crossline", position) for position in range(crosslines)]
    lengths = np.repeat([crosslines, inlines], [inlines, crosslines])
    counts = np.concatenate([coverage.sum(axis=1), coverage.sum(axis=0)])
    if not geometry.is_3d:
        return [lines[0] if inlines == 1 else lines[-1]] if coverage.any() else []
    if _fills_an_area(coverage, geometry.present):
        return [lines[index] for index in np.flatnonzero(counts)]

    left, taken = coverage.copy(), []
    while counts.any():
        index = int(np.argmax(counts / lengths))
        traces = left[lines[index].slices]
        crossing = counts[inlines:] if index < inlines else counts[:inlines]
        crossing -= traces.ravel()
        counts[index], traces[:] = 0, False
        taken.append(index)
    return [lines[index] for index in sorted(taken)]


def _fills_an_area(coverage: np.ndarray, present: np.ndarray) -> bool:
    """Whether nearly every trace is labelled, or most labelled traces lie amid others."""
    if coverage.sum() >= 0.9 * present.sum():
        return True
    gaps = np.pad(~coverage, 1, constant_values=True)
    beside_gap = gaps[:-2, 1:-1] | gaps[2:, 1:-1] | gaps[1:-1, :-2] | gaps[1:-1, 2:]
    return bool(3 * np.sum(coverage & beside_gap) < coverage.sum())


def places(traces: np.ndarray, geometry: Geometry) -> str:
    """`12 traces: inline 328 at crosslines 520 to 531`, for an (inline, crossline) mask."""
    from scipy import ndimage  # Slow to import, and sound labels do not need it.

    def numbers(noun: str, values: np.ndarray) -> str:
        return f"{noun} {values[0]}" if len(values) == 1 else f"{noun}s {span(values)}"

    boxes = ndimage.find_objects(ndimage.label(traces, np.ones((3, 3)))[0])
    boxes.sort(key=lambda box: -traces[box].size)
    found = [
        f"{numbers('inline', geometry.inlines[rows])} at "
        + numbers("crossline", geometry.crosslines[columns])
        if geometry.is_3d or len(geometry.inlines) > 1
        else numbers("trace", geometry.crosslines[columns])
        for rows, columns in boxes
    ]
    return f"{counted(int(traces.sum()), 'trace')}: {listed(found, LISTED_PLACES)}"
