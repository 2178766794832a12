"""A 2D survey cut from a cube, as untidy as real ones are, for the tests and the benchmark."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import segyio
from scipy import ndimage, signal
from segyio import BinField, TraceField

from seisfacies.data.synthetic import BIN_M, INTERVAL_MS

ORIGIN = 500_000, 6_000_000


class Cut(NamedTuple):
    """A straight line between two (inline, crossline) positions, and how it was recorded.

    Attributes:
        window: The samples of the cube that it holds.
        resampling: 2 gives it twice the cube's samples, and 0.5 half of them.
        shift: How many samples too deep it was processed.
    """

    start: tuple[float, float]
    end: tuple[float, float]
    first_cdp: int = 1
    gain: float = 1
    window: slice = slice(None)
    resampling: float = 1
    shift: int = 0

    @property
    def path(self) -> np.ndarray:
        """(trace, 2) positions in the cube, one bin apart."""
        traces = round(np.hypot(*np.subtract(self.end, self.start))) + 1
        return np.linspace(self.start, self.end, traces)

    @property
    def xy(self) -> np.ndarray:
        return ORIGIN + BIN_M * self.path[:, ::-1]

    @property
    def cdps(self) -> np.ndarray:
        return self.first_cdp + np.arange(len(self.path))

    @property
    def shotpoints(self) -> np.ndarray:
        return 5001 + np.arange(len(self.path)) / 2

    def times(self, horizon: np.ndarray) -> np.ndarray:
        """Along the line, the times of an (inline, crossline) map of sample positions."""
        return INTERVAL_MS * (self.along(horizon) + self.shift)

    def along(self, values: np.ndarray) -> np.ndarray:
        """A map along the line. Beside a NaN, it takes the nearest trace's value."""
        nearest, linear = (
            ndimage.map_coordinates(values, self.path.T, order=n, mode="nearest") for n in (0, 1)
        )
        return np.where(np.isnan(linear), nearest, linear)

    def write(self, path: Path, cube: np.ndarray) -> None:
        """Write the line as SEG-Y, with CDPs, whole shotpoints and coordinates."""
        traces = np.stack(
            [self.along(level) for level in np.moveaxis(cube, 2, 0).astype("f4")], axis=1
        )
        traces = self.gain * traces[:, self.window]
        traces = signal.resample_poly(traces, round(2 * self.resampling), 2, axis=1)
        spec = segyio.spec()
        spec.format, spec.tracecount = segyio.SegySampleFormat.IEEE_FLOAT_4_BYTE, len(traces)
        spec.samples = np.arange(traces.shape[1])
        with segyio.create(path, spec) as file:
            file.text[0] = segyio.create_text_header({1: "A LINE CUT FROM A CUBE BY SEISFACIES"})
            file.bin.update({BinField.Interval: round(1000 * INTERVAL_MS / self.resampling)})
            file.trace = np.ascontiguousarray(traces, np.float32)
            for n, (cdp, shot, xy) in enumerate(
                zip(self.cdps, self.shotpoints, self.xy, strict=True)
            ):
                file.header[n] = {
                    TraceField.CDP: cdp,
                    TraceField.EnergySourcePoint: int(shot),
                    TraceField.CDP_X: round(10 * xy[0]),
                    TraceField.CDP_Y: round(10 * xy[1]),
                    TraceField.SourceGroupScalar: -10,
                    TraceField.DelayRecordingTime: INTERVAL_MS
                    * ((self.window.start or 0) + self.shift),
                }
