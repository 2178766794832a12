"""What the files of an interpretation hold, put on the whole grid of the survey's file."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from seisfacies.io.cube import Cube
from seisfacies.io.wells.well import PlacedWell


@dataclass(frozen=True)
class Horizon:
    """The picks of one name, from all of its files, as (inline, crossline) maps.

    Attributes:
        positions: Fractional sample indices, NaN where not picked. They may lie off the record.
        absent: True where the user says that the horizon does not exist.
        predicted: True where the point is a run's own output, and has not been edited.
    """

    name: str
    positions: np.ndarray
    absent: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True)
class Points:
    """Samples that a file gives a class.

    Attributes:
        cells: (point, 3) positions of the inline, the crossline and the nearest sample.
        classes: Each point's class, as it was typed.
    """

    path: Path
    cells: np.ndarray
    classes: np.ndarray


@dataclass
class LabelSources:
    """Everything in the file or folder that `--data.labels` names.

    Attributes:
        account: A line for each file: what was used, and what was left out and why.
        wells: The field's wells. Their tops are among the `horizons`, or their beds the `points`.
        well_order: The horizons that the wells have, from the top down.
    """

    origin: Path | str
    masks: list[Path] = field(default_factory=list)
    cubes: list[Cube] = field(default_factory=list)
    horizons: list[Horizon] = field(default_factory=list)
    points: list[Points] = field(default_factory=list)
    account: list[str] = field(default_factory=list)
    wells: list[PlacedWell] = field(default_factory=list)
    well_order: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.masks or self.cubes or self.horizons or self.points)
