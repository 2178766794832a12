"""The class names and the customary scores of two public contests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from common.wells.labels import Label
from lithogiat.settings import DataSettings

FORCE_LABEL = "FORCE_2020_LITHOFACIES_LITHOLOGY"
FORCE_NAMES: dict[Label, str] = {
    30000: "Sandstone",
    65030: "Sandstone/shale",
    65000: "Shale",
    80000: "Marl",
    74000: "Dolomite",
    70000: "Limestone",
    70032: "Chalk",
    88000: "Halite",
    86000: "Anhydrite",
    99000: "Tuff",
    90000: "Coal",
    93000: "Basement",
}
# The contest's penalty for each true and predicted class, in eighths and in the order above.
FORCE_PENALTIES = [
    [0, 16, 28, 24, 30, 28, 28, 32, 32, 20, 31, 26],
    [16, 0, 19, 22, 32, 30, 30, 31, 32, 24, 30, 24],
    [28, 19, 0, 16, 28, 28, 30, 32, 32, 22, 26, 24],
    [24, 22, 16, 0, 20, 16, 18, 32, 32, 27, 30, 26],
    [30, 32, 28, 20, 0, 21, 23, 30, 26, 24, 32, 29],
    [28, 30, 28, 16, 21, 0, 11, 32, 30, 28, 32, 29],
    [28, 30, 30, 18, 23, 11, 0, 32, 30, 25, 32, 30],
    [32, 31, 32, 32, 30, 32, 32, 0, 22, 30, 30, 32],
    [32, 32, 32, 32, 26, 30, 30, 22, 0, 32, 32, 31],
    [20, 24, 22, 27, 24, 28, 25, 30, 32, 0, 20, 26],
    [31, 30, 26, 30, 32, 32, 32, 30, 32, 20, 0, 32],
    [26, 24, 24, 26, 29, 29, 30, 32, 31, 26, 32, 0],
]
KANSAS_NAMES: dict[Label, str] = {
    1: "Nonmarine sandstone",
    2: "Nonmarine coarse siltstone",
    3: "Nonmarine fine siltstone",
    4: "Marine siltstone and shale",
    5: "Mudstone",
    6: "Wackestone",
    7: "Dolomite",
    8: "Packstone-grainstone",
    9: "Phylloid-algal bafflestone",
}
# For each true facies, the answers that the contest's tutorial also accepts.
KANSAS_ADJACENT = [[2], [1, 3], [2], [5], [4, 6], [5, 7, 8], [6, 8], [6, 7, 9], [7, 8]]


class Contest(NamedTuple):
    """A set of classes, and what each answer is worth: `points[true][predicted]`."""

    names: dict[Label, str]
    score_name: str
    points: np.ndarray

    def scores(self, counts: np.ndarray, classes: Sequence[Label]) -> dict[str, float]:
        """The mean points of a confusion matrix. No answer is as bad as the worst one."""
        if not set(classes) <= set(self.names):
            return {}
        places = [list(self.names).index(label) for label in classes]
        rows = self.points[places]
        points = np.column_stack([rows[:, places], rows.min(axis=1)])
        return {self.score_name: float((points * counts).sum() / counts.sum())}


def contest_of(data: DataSettings) -> Contest | None:
    if data.dataset == "kansas":
        accepted = [np.isin([*KANSAS_NAMES], near) for near in KANSAS_ADJACENT]
        return Contest(KANSAS_NAMES, "adjacent_facies_accuracy", np.eye(9) + accepted)
    if (data.label or "").upper() == FORCE_LABEL:
        return Contest(FORCE_NAMES, "penalty_score", np.array(FORCE_PENALTIES) / -8)
    return None
