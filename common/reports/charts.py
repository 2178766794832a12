"""Boxes, lines, dots and words on two axes, which a report's page draws and zooms."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from common.reports.arrays import packed

POSITIONS = 10_000  # Along an axis. They limit the zoom.


class Chart:
    """Marks in the units of the axes, drawn in the order given. `y` runs down unless it is `up`."""

    def __init__(self, x: dict[str, Any], y: dict[str, Any], height: int, left: int = 58) -> None:
        self.marks: list[dict[str, Any]] = []
        self.frame = {"kind": "chart", "x": x, "y": y, "height": height, "left": left}

    def boxes(
        self, left: ArrayLike, top: ArrayLike, right: ArrayLike, base: ArrayLike, colour: str
    ) -> None:
        self._add("boxes", left, top, right, base, colour=colour)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str = "#000000", width: float = 1) -> None:
        """A point that is NaN breaks the line."""
        self._add("line", x, y, colour=colour, width=width)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 3) -> None:
        self._add("dots", x, y, colour=colour, size=size)

    def text(self, x: float, y: float, text: str, align: str = "left") -> None:
        self._add("text", x, y, text=text, align=align)

    def plot(self, legend: Iterable[tuple[str, str]]) -> dict[str, Any]:
        """What `Report.plot` takes, with a key for each name and colour."""
        return self.frame | {"marks": self.marks, "legend": list(legend)}

    def _add(self, shape: str, *columns: ArrayLike, **style: Any) -> None:
        points = np.column_stack(np.broadcast_arrays(*columns))
        self.marks.append({"shape": shape, "points": packed(points, "float32"), **style})


def span(title: str, low: float, high: float) -> dict[str, Any]:
    """An axis of numbers."""
    step = float(high - low) / POSITIONS or 1 / POSITIONS
    return {"title": title, "first": float(low) + step / 2, "step": step, "count": POSITIONS}


def slots(names: list[str], at_least: int = 1) -> dict[str, Any]:
    """An axis on which the first name has the room from 0 to 1, the next from 1 to 2, and so on."""
    return span("", 0, max(len(names), at_least)) | {"names": names}


def round_step(length: float, most: int) -> float:
    """The least of 1, 2 and 5 times a power of ten that covers `length` in `most` steps."""
    power = 10 ** np.floor(np.log10(length / most))
    return float(f"{next(n * power for n in (1, 2, 5, 10) if n * power * most >= length):.1g}")
