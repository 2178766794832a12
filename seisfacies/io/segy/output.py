"""The layout of a SEG-Y file that has a survey's traces and headers, with new samples."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.cube import Window, narrow
from seisfacies.io.segy.cube import SIGNATURE, SegyCube
from seisfacies.io.segy.fields import COORDINATES, STANDARD, field, scaled
from seisfacies.io.segy.layout import (
    BYTE_ORDER,
    EXTENDED_INTERVAL,
    FILE_HEADER_BYTES,
    HEADER_BYTES,
    TEXT_BYTES,
)
from seisfacies.io.segy.vertical import TIME_SCALARS

IEEE = 5
TEXT_LINES = 40
TEXT_WIDTH = 76  # After the line's number.
REVISION_0_BYTES = 3260  # Later fields describe the source's layout, if anything.
START = TraceField.DelayRecordingTime, TraceField.ScalarTraceHeader, TraceField.LagTimeA
MAP_REFERENCE = re.compile(
    r"projection|datum|\b(?:crs|utm|epsg|zone|wgs|nad|ed ?50)|ellipsoid|spheroid|meridian|"
    r"false (?:east|north)|coord\w* (?:sys|ref)",
    re.IGNORECASE,
)
MAX_REFERENCE_LINES = 10


class SegyOutput:
    """The traces within `window`, in the source's order and byte order, as IEEE floats.

    Attributes:
        size: The file's length in bytes.
    """

    def __init__(self, source: SegyCube, window: Window) -> None:
        self._source = source
        self._order = source.header.byte_order
        self._window = window
        self._samples = source.geometry.samples[window[2]]
        numbers = source.grid.traces[window[:2]]
        self._kept = np.sort(numbers[numbers >= 0])
        samples = ("samples", self._order + "f4", (len(self._samples),))
        self._record = np.dtype([("header", np.uint8, (HEADER_BYTES,)), samples])
        self.size = FILE_HEADER_BYTES + len(self._kept) * self._record.itemsize
        self._start = self._start_fields() if source.geometry.unit else {}
        self._exact = round(1000 * source.geometry.interval, 3) if source.geometry.unit else 0
        self._interval = round(self._exact) if self._exact < 2**16 - 1 else 0
        # Revision 1 is big-endian, and its counts are signed 2-byte integers.
        is_short = not self._exact % 1 and max(self._exact, len(self._samples)) < 2**15
        self._revision = 1 if self._order == ">" and is_short else 2

    def file_header(self, title: str, legend: Sequence[str]) -> bytes:
        """The text and binary headers."""
        stored = self._text(title, legend) + self._source.header.stored[TEXT_BYTES:REVISION_0_BYTES]
        header = np.frombuffer(bytearray(stored.ljust(FILE_HEADER_BYTES, b"\0")), np.uint8)[None]
        sizes = {BinField.Interval: self._interval, BinField.Samples: len(self._samples)}
        self._set(header, "u2", sizes | {BinField.Format: IEEE, BinField.TraceFlag: 1})
        self._set(header, "u1", {BinField.SEGYRevision: self._revision})
        if self._revision == 2:
            self._set(header, "f8", {EXTENDED_INTERVAL: self._exact})
            self._set(header, "u4", {BYTE_ORDER: 0x01020304})
        return header.tobytes()

    def blank_traces(
        self, inlines: slice, crosslines: slice
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A block's traces in file order: byte offsets, cells in the flat block, and records."""
        block = narrow(self._window, inlines, crosslines)[:2]
        numbers = self._source.grid.traces[block].ravel()
        cells = np.argsort(numbers)[np.sum(numbers < 0) :]
        traces = np.empty(len(cells), self._record)
        traces["header"] = self._source.traces.read(numbers[cells], "header")
        self._describe_samples(traces["header"])
        self._describe_places(traces["header"], block, cells)
        places = np.searchsorted(self._kept, numbers[cells])
        return FILE_HEADER_BYTES + places * self._record.itemsize, cells, traces

    def _describe_samples(self, headers: np.ndarray) -> None:
        stored = headers.copy()
        sizes = {
            TraceField.TRACE_SAMPLE_COUNT: len(self._samples),
            TraceField.TRACE_SAMPLE_INTERVAL: self._interval,
            TraceField.TraceWeightingFactor: 0,
        }
        self._set(headers, "u2", sizes)
        delay, scalar, lag = (field(headers, byte, self._order + "i2") for byte in START)
        is_right = np.allclose(scaled(delay, scalar), self._samples[0], rtol=0, atol=1e-6)
        if not is_right or (lag.any() and not delay.any()):
            self._set(headers, "i2", self._start)
        for byte in self._source.grid.line_bytes or ():  # They may lie where the time scalar does.
            field(headers, byte, "u4")[:] = field(stored, byte, "u4")

    def _describe_places(
        self, headers: np.ndarray, block: tuple[slice, slice], cells: np.ndarray
    ) -> None:
        """From revision 1 on, readers take bytes 181 to 196 as they stand."""
        grid = self._source.grid
        if grid.line_bytes:
            lines = np.meshgrid(grid.inlines[block[0]], grid.crosslines[block[1]], indexing="ij")
            self._set(
                headers,
                "i4",
                dict(zip(STANDARD, np.reshape(lines, (2, -1))[:, cells], strict=True)),
            )
        if grid.xy is not None:
            step = scaled(
                np.ones(1), field(headers, TraceField.SourceGroupScalar, self._order + "i2")
            )
            xy = np.rint(np.nan_to_num(grid.xy[block].reshape(-1, 2)[cells].T) / step)
            self._set(headers, "i4", dict(zip(COORDINATES[0], xy, strict=True)))

    def _set(self, headers: np.ndarray, dtype: str, values: Mapping[int, ArrayLike]) -> None:
        for byte, value in values.items():
            field(headers, byte, self._order + dtype)[:] = value

    def _start_fields(self) -> dict[int, int]:
        for scalar in TIME_SCALARS:
            delay = self._samples[0] * -scalar if scalar < 0 else self._samples[0] / scalar
            if -(2**15) <= round(delay) < 2**15 and abs(delay - round(delay)) < 1e-6:
                return dict(zip(START, (round(delay), scalar, 0), strict=True))
        raise InputError(
            f"{self._source.origin}: SEG-Y cannot store a start at {self._samples[0]:g}. Begin "
            "--data.samples at a round number."
        )

    def _text(self, title: str, legend: Sequence[str]) -> bytes:
        geometry, line_bytes = self._source.geometry, self._source.grid.line_bytes
        source = (re.sub(r"^C[ \d]\d", "", line).strip() for line in self._source.header.text)
        lines = [
            f"{SIGNATURE}. IEEE FLOATS. TRACE HEADERS ARE THE SOURCE'S",
            title,
            "INLINE BYTE {}, CROSSLINE BYTE {}".format(*STANDARD) if line_bytes else "2D LINE",
            f"VERTICAL UNIT: {geometry.unit or 'none'}, FIRST SAMPLE {self._samples[0]:g}, "
            f"INTERVAL {geometry.interval:g}",
            *[line for line in source if MAP_REFERENCE.search(line)][:MAX_REFERENCE_LINES],
            "LEGEND:" if legend else "",
        ]
        closing = ["SEG Y REV1" if self._revision == 1 else "SEG-Y_REV2.0", "END TEXTUAL HEADER"]
        room = TEXT_LINES - len(lines) - len(closing)
        columns = max(1, -(-len(legend) // room))
        width = TEXT_WIDTH // columns
        entries = [" ".join(entry.split())[: width - 1].ljust(width) for entry in legend]
        lines += ["".join(entries[row::room]) for row in range(room)] + closing
        text = "".join(
            f"C{n:2} {line:{TEXT_WIDTH}.{TEXT_WIDTH}}" for n, line in enumerate(lines, 1)
        )
        return text.encode("cp037", errors="replace")
