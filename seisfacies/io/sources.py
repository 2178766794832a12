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

    def over(self, other: "Horizon") -> "Horizon":
        """With the picks of `other` where it has none, or has only a run's output."""
        is_own, is_theirs = (np.isfinite(h.positions) | h.absent for h in (self, other))
        is_own &= ~(self.predicted & is_theirs & ~other.predicted)
        keys = "positions", "absent", "predicted"
        maps = (np.where(is_own, getattr(self, key), getattr(other, key)) for key in keys)
        return Horizon(self.name, *maps)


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
        line_names: What the picks call each 2D line, by the name of its file.
    """

    origin: Path | str
    masks: list[Path] = field(default_factory=list)
    cubes: list[Cube] = field(default_factory=list)
    horizons: list[Horizon] = field(default_factory=list)
    points: list[Points] = field(default_factory=list)
    account: list[str] = field(default_factory=list)
    wells: list[PlacedWell] = field(default_factory=list)
    well_order: list[str] = field(default_factory=list)
    line_names: dict[str, str] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.masks or self.cubes or self.horizons or self.points)
