"""A well, whatever files it came from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass
class Well:
    """One well's logs, cleaned and merged from all of its files, at the depths they were given.

    Attributes:
        name: The well's name as written.
        depth: Metres, strictly ascending, at any step.
        curves: One row per depth and one float column per input. Log families go by their family
            name, in the family's unit (resistivity as log10); NaN is missing.
        labels: One class per depth as the labels gave it (int codes or str names), None where
            unlabelled; an object array.
        notes: What the reader converted, dropped or doubted, as sentences for the user.
    """

    name: str
    depth: np.ndarray
    curves: pd.DataFrame
    labels: np.ndarray
    notes: list[str] = field(default_factory=list)
