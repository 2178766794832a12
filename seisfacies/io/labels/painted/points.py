"""Labels given as points, each with a class."""

import numpy as np

from common.classes import NO_CLASS
from common.errors import InputError
from seisfacies.graph.legend import Label
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.painted.base import MAX_CLASSES, Codes, Painted
from seisfacies.io.sources import Points
from seisfacies.io.survey import Line, digest


class ClassifiedPoints(Painted):
    """The points within a survey's window.

    Attributes:
        disputed: (inline, crossline), true where a sample has two classes. It then has none.
    """

    def __init__(self, points: Points, survey: CubeSurvey, codes: Codes) -> None:
        super().__init__(survey.geometry, codes)
        cells = points.cells - [cut.start for cut in survey.window]
        inside = ((cells >= 0) & (cells < survey.geometry.shape)).all(axis=1)
        inside[inside] = survey.geometry.present[*cells[inside, :2].T]
        texts, which = np.unique(points.classes[inside], return_inverse=True)
        self.labels, indices = _labels(texts.tolist(), codes)
        rows = np.column_stack([cells[inside], indices[which]])
        rows = np.unique(rows[rows[:, 3] != NO_CLASS], axis=0)
        is_repeat = (np.diff(rows[:, :3], axis=0, prepend=-1) == 0).all(axis=1)
        is_disputed = is_repeat | np.roll(is_repeat, -1)
        self._rows = rows[~is_disputed]
        self.disputed = np.zeros_like(self.coverage)
        self.disputed[*rows[is_disputed, :2].T] = True
        self.coverage[*self._rows[:, :2].T] = True
        has_one_below = (np.diff(self._rows, axis=0) == (0, 0, 1, 0)).all(axis=1)
        self.is_drawn = bool(2 * has_one_below.sum() > len(self._rows))
        self.fingerprint = digest(self._rows, np.array(self.labels, str))

    def section(self, line: Line) -> np.ndarray:
        axis = int(line.direction == "crossline")
        rows = self._rows[self._rows[:, axis] == line.position]
        section = self._blank_section(line)
        section[rows[:, 2], rows[:, 1 - axis]] = rows[:, 3]
        return section


def _labels(texts: list[str], codes: Codes) -> tuple[list[Label], np.ndarray]:
    """The codes and names among distinct `texts`, and each text's index into them."""
    numbers = {text: number for text in texts if (number := code_in(text)) is not None}
    codes.add(np.array([*numbers.values()]))
    names: dict[str, str] = {}
    for text in texts:
        if text not in numbers:
            names.setdefault(text.casefold(), text)
    labels: list[Label] = [*codes.classes, *names.values()]
    if len(labels) > MAX_CLASSES:
        raise InputError(f"{codes.origin}: names over {MAX_CLASSES} classes. Check its columns.")
    meant = [numbers[text] if text in numbers else names[text.casefold()] for text in texts]
    places: dict[Label | float, int] = {label: index for index, label in enumerate(labels)}
    return labels, np.array([places.get(label, NO_CLASS) for label in meant], int)


def code_in(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
