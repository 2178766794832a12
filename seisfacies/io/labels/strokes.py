"""What a run keeps of painted corrections, so that its facies hold them."""

from typing import NamedTuple

import numpy as np

from seisfacies.io.survey import Geometry


class Strokes(NamedTuple):
    """Stretches of one class down a trace.

    Attributes:
        survey: The `fingerprint` of the whole survey that they were painted on.
        stretches: (stretch, 6): the inline and crossline numbers, the first sample and the one
            after the last, the class's index, and 1 if the network's answer there was another.
    """

    survey: str
    stretches: np.ndarray

    def over(self, earlier: "Strokes | None") -> "Strokes":
        """With the `earlier` strokes that these have not painted over."""
        if earlier is None or earlier.survey != self.survey:
            return self
        kept = earlier.stretches.tolist()
        new: dict[tuple[int, int], list[range]] = {}
        for inline, crossline, first, stop, *_ in self.stretches.tolist():
            new.setdefault((inline, crossline), []).append(range(first, stop))
        kept = [
            each
            for each in kept
            if not any(each[2] < r.stop and r.start < each[3] for r in new.get((*each[:2],), []))
        ]
        return self._replace(
            stretches=np.array(kept + self.stretches.tolist(), np.int32).reshape(-1, 6)
        )

    def on_grid(self, geometry: Geometry) -> np.ndarray:
        """The stretches within `geometry`, with grid positions in place of line numbers."""
        axes = geometry.inlines, geometry.crosslines
        found = self.stretches[
            np.isin(self.stretches[:, 0], axes[0]) & np.isin(self.stretches[:, 1], axes[1])
        ]
        for column, axis in enumerate(axes):
            found[:, column] = np.searchsorted(axis, found[:, column])
        return found
