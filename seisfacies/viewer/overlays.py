"""The user's labels as the page draws them: on a section, on a slice and on the base map."""

from functools import cached_property

import numpy as np

from common.classes import NO_CLASS
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.painted.base import Codes
from seisfacies.io.labels.painted.masks import Masks, open_masks
from seisfacies.io.survey import Line
from seisfacies.viewer.picking.picks import Picks
from seisfacies.viewer.sections import Section


class Overlays:
    """`picks` within the part of the survey that is shown, counted from that part's corner."""

    def __init__(self, picks: Picks, survey: CubeSurvey) -> None:
        self.picks, self.survey = picks, survey
        self._top = survey.window[2].start

    @property
    def classes(self) -> list[str]:
        """The names of what is painted, in masks or in the viewer."""
        coded = [str(code) for code in self._masks.labels] if self._masks else []
        return [*dict.fromkeys(coded + self.picks.classes)]

    @property
    def coverage(self) -> np.ndarray:
        """(inline, crossline), true where a trace has a label."""
        covered = self.picks.coverage[self.survey.window[:2]]
        return covered | self._masks.coverage if self._masks else covered

    def horizon_map(self, name: str) -> np.ndarray:
        positions = self.picks.horizon(name).reshape(self.picks.geometry.present.shape)
        return positions[self.survey.window[:2]] - self._top

    def painted(self, section: Section) -> np.ndarray:
        """(sample, trace) indices into `classes`."""
        found = np.full((self.picks.geometry.shape[2], len(section.rows)), NO_CLASS, np.int8)
        shown = found[self.survey.window[2]]
        if self._masks and section.line:
            shown[:] = self._masks.section(section.line)
        elif self._masks:
            for trace in np.flatnonzero(
                self._masks.coverage[section.rows, section.columns]
            ).tolist():
                inline = self._masks.section(Line("inline", int(section.rows[trace])))
                shown[:, trace] = inline[:, section.columns[trace]]
        indices = {name: index for index, name in enumerate(self.classes)}
        for trace, cell in enumerate(section.cells.tolist()):
            if own := self.picks.painted.get(cell):
                found[[*own], trace] = [indices[name] for name in own.values()]
        return shown

    @cached_property
    def _masks(self) -> Masks | None:
        if paths := sorted(self.picks.folder.glob("[!.]*_mask.png")):
            return open_masks(paths, self.survey, Codes(self.picks.folder, None))
        return None


def next_line(picked: np.ndarray, doubt: np.ndarray) -> Line:
    """The line that holds the most doubt, counting each trace by its distance from the picks.

    Both maps are (inline, crossline), and `doubt` is NaN where there is no data.
    """
    from scipy.ndimage import distance_transform_edt  # Slow to import.

    # The edges count as picked: a line there teaches least, and the network is always unsure.
    distances = distance_transform_edt(np.pad(~picked, 1))[1:-1, 1:-1]
    worth = np.nan_to_num(doubt * distances)
    # A line that crosses picks shows the user which reflector is which.
    by_inline, by_crossline = (worth.mean(axis) * (1 + picked.any(axis)) for axis in (1, 0))
    if by_inline.max() >= by_crossline.max():
        return Line("inline", int(by_inline.argmax()))
    return Line("crossline", int(by_crossline.argmax()))
