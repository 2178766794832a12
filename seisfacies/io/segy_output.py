"""The layout of a SEG-Y file that has a survey's traces and headers, with new samples."""

import numpy as np
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.cube import Window, narrow
from seisfacies.io.segy import FILE_HEADER_BYTES, TEXT_BYTES, TIME_SCALARS, SegyCube
from seisfacies.io.segy_grid import HEADER_BYTES, field

IEEE = 5
TEXT_LINES = 40
TEXT_WIDTH = 76  # After the line's number.
REVISION_2_FIELDS = slice(3260, 3296), slice(3506, 3532)  # They describe the source's layout.


class SegyOutput:
    """The traces within `window`, in the source's order and byte order, as IEEE floats.

    Attributes:
        size: The file's length in bytes.
    """

    def __init__(self, source: SegyCube, window: Window) -> None:
        self._source = source
        self._window = window
        self._samples = source.geometry.samples[window[2]]
        numbers = source.grid.traces[window[:2]]
        self._kept = np.sort(numbers[numbers >= 0])
        samples = ("samples", source.byte_order + "f4", (len(self._samples),))
        self._record = np.dtype([("header", np.uint8, (HEADER_BYTES,)), samples])
        self.size = FILE_HEADER_BYTES + len(self._kept) * self._record.itemsize
        self._changed_fields = {TraceField.TRACE_SAMPLE_COUNT: len(self._samples)}
        if window[2].start and source.geometry.unit:
            self._changed_fields |= self._start_fields()

    def file_header(self, title: str, legend: list[str]) -> bytes:
        """The text and binary headers."""
        header = np.frombuffer(self._source.file_header, np.uint8).copy()
        header[:TEXT_BYTES] = np.frombuffer(self._text(title, legend), np.uint8)
        for fields in REVISION_2_FIELDS:
            header[fields] = 0
        changed = {BinField.Format: IEEE, BinField.Samples: len(self._samples)}
        self._set(header[None], changed | {BinField.TraceFlag: 1, BinField.ExtendedHeaders: 0})
        revision = BinField.SEGYRevision - 1
        header[revision : revision + 2] = 1, 0
        return header.tobytes()

    def blank_traces(
        self, inlines: slice, crosslines: slice
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A block's traces in file order: byte offsets, cells in the flat block, and records."""
        numbers = self._source.grid.traces[narrow(self._window, inlines, crosslines)[:2]].ravel()
        cells = np.argsort(numbers)[np.sum(numbers < 0) :]
        traces = np.empty(len(cells), self._record)
        traces["header"] = self._source.traces.read(numbers[cells], "header")
        self._set(traces["header"], self._changed_fields)
        places = np.searchsorted(self._kept, numbers[cells])
        return FILE_HEADER_BYTES + places * self._record.itemsize, cells, traces

    def _set(self, headers: np.ndarray, values: dict[int, int]) -> None:
        for byte, value in values.items():
            field(headers, byte, self._source.byte_order + "u2")[:] = value % 2**16

    def _start_fields(self) -> dict[int, int]:
        for scalar in TIME_SCALARS:
            delay = self._samples[0] * -scalar if scalar < 0 else self._samples[0] / scalar
            if abs(delay) < 2**15 and abs(delay - round(delay)) < 1e-6:
                return {
                    TraceField.DelayRecordingTime: round(delay),
                    TraceField.ScalarTraceHeader: scalar,
                }
        raise InputError(
            f"{self._source.origin}: SEG-Y cannot store a start at {self._samples[0]:g}. Begin "
            "--data.samples at a round number."
        )

    def _text(self, title: str, legend: list[str]) -> bytes:
        geometry, line_bytes = self._source.geometry, self._source.grid.line_bytes
        lines = [
            "PREDICTED BY SEISFACIES. IEEE FLOATS. TRACE HEADERS ARE THE SOURCE'S",
            title,
            "INLINE BYTE {}, CROSSLINE BYTE {}".format(*line_bytes) if line_bytes else "2D LINE",
            f"VERTICAL UNIT: {geometry.unit or 'none'}, FIRST SAMPLE {self._samples[0]:g}, "
            f"INTERVAL {geometry.interval:g}",
            "LEGEND:",
        ]
        closing = ["SEG Y REV1", "END TEXTUAL HEADER"]
        room = TEXT_LINES - len(lines) - len(closing)
        columns = max(1, -(-len(legend) // room))
        width = TEXT_WIDTH // columns
        entries = [" ".join(entry.split())[: width - 1].ljust(width) for entry in legend]
        lines += ["".join(entries[row::room]) for row in range(room)] + closing
        text = "".join(
            f"C{n:2} {line:{TEXT_WIDTH}.{TEXT_WIDTH}}" for n, line in enumerate(lines, 1)
        )
        return text.encode("cp037", errors="replace")
