"""What the numbers beside picks on a 2D line count: CDPs, traces or shotpoints."""

from collections.abc import Sequence

import numpy as np

from common.errors import InputError
from common.io.cells import parse_numbers
from seisfacies.io.horizons.files import Picks
from seisfacies.io.lines.numbers import LineNumbers, traces_at

SAME_TRACE = 2  # Two numberings that differ by no more than this need not be told apart.
KINDS = {"cdps": "CDP", "grid_numbers": "trace number", "counts": "trace count"}
KINDS |= {"shotpoints": "shotpoint"}


def by_numbers(
    picks: Picks, groups: Sequence[tuple[LineNumbers, np.ndarray]]
) -> tuple[str, list[np.ndarray]]:
    """The fractional traces of each line's rows, by the numbering that holds the most picks."""
    for numbers, kinds in numberings(picks):
        found = {
            kind: [traces_at(getattr(line, kind), numbers[rows]) for line, rows in groups]
            for kind in kinds
        }
        joined = {kind: np.concatenate(positions) for kind, positions in found.items()}
        held = {kind: np.isfinite(positions).sum() for kind, positions in joined.items()}
        best, *rivals = (kind for kind in kinds if held[kind] == max(held.values()))
        for rival in rivals:
            if (np.abs(joined[rival] - joined[best]) > SAME_TRACE).any():
                raise InputError(
                    f"its numbers fit the lines both as {KINDS[best]}s and as {KINDS[rival]}s. "
                    "Title their column CDP, Shotpoint, or Sequence for a count from 1."
                )
        if held[best]:
            return f"line and {KINDS[best]}", found[best]
    return "line name", [np.full(len(rows), np.nan) for _, rows in groups]


def numberings(picks: Picks) -> list[tuple[np.ndarray, list[str]]]:
    """Each column of numbers along a line, the surest first, with what it may count."""
    found = []
    if column := picks.roles.get("crossline"):
        kinds = ["cdps", "grid_numbers"]
        if column.heading.stem.startswith(("cdp", "cmp")):
            kinds = kinds[:1]
        elif not column.heading.stem.startswith(("x", "cr")):
            kinds += ["counts"] if column.name else ["counts", "shotpoints"]
        found.append((parse_numbers(column.cells), kinds))
    for role, kind in ("sequence", "counts"), ("shotpoint", "shotpoints"):
        if role in picks.roles:
            found.append((parse_numbers(picks.roles[role].cells), [kind]))
    return sorted(found, key=lambda each: len(each[1]))
