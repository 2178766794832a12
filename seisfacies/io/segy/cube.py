"""SEG-Y files: their layout, sample format and vertical axis.

segyio reads the file headers and decodes IBM floats. Traces and their headers are taken in bulk
with NumPy, as segyio makes one call per trace and one pass over the file per header field.
"""

import logging
import re
import warnings
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import segyio
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.cube import Cube
from seisfacies.io.options import ReadOptions
from seisfacies.io.records import Records
from seisfacies.io.segy.grid import (
    GIVE_BYTES,
    HEADER_BYTES,
    find_grid,
    find_unusual_bytes,
    scaled,
    scan_headers,
)
from seisfacies.io.survey import Geometry, span

log = logging.getLogger(__name__)

TEXT_BYTES = 3200
FILE_HEADER_BYTES = 3600
TIME_SCALARS = (1, -10, -100, -1000, -10000, 10, 100, 1000, 10000)
MAX_SAMPLES = 2**16 - 1
# The bytes of revision 2's binary header fields that segyio has no names for.
EXTENDED_INTERVAL = 3273
BYTE_ORDER = 3297
ADDITIONAL_HEADERS = 3507
TRAILERS = 3529


class Format(NamedTuple):
    name: str
    dtype: str


FORMATS = {
    1: Format("ibm", "u4"),
    2: Format("int32", "i4"),
    3: Format("int16", "i2"),
    5: Format("ieee", "f4"),
    6: Format("float64", "f8"),
    8: Format("int8", "i1"),
    9: Format("int64", "i8"),
    10: Format("uint32", "u4"),
    11: Format("uint16", "u2"),
    16: Format("uint8", "u1"),
}
UNSUPPORTED = {
    4: "fixed point with gain",
    7: "3-byte integer",
    12: "8-byte unsigned integer",
    15: "3-byte unsigned integer",
}
# As Petrel, OpendTect and we write it. A mere "depth" may be a water depth or a migration's name.
IN_DEPTH = re.compile(r"depth min:|first sample depth|domain\s*[:=]\s*depth", re.IGNORECASE)
DEPTH_UNIT = re.compile(r"(?:first sample depth ?\(|vertical unit: )(m|ft)\b", re.IGNORECASE)


class SegyCube(Cube):
    """A stacked SEG-Y survey or 2D line.

    Attributes:
        file_header: The text and binary headers, as stored.
        byte_order: NumPy's sign for the file's byte order.
        traces: The records, each with a `header` and `samples`.
        grid: Which trace is where.
        stored_interval: The sample interval as the headers spell it; 0 where they do not.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.origin = str(path)
        with path.open("rb") as file:
            self.file_header = file.read(FILE_HEADER_BYTES)
        if path.stat().st_size <= FILE_HEADER_BYTES + HEADER_BYTES:
            raise InputError(f"{path}: holds no traces, so it is cut off or is not SEG-Y.")
        self.byte_order = self._find_byte_order()
        self.format = self._find_format(options)
        self._check_layout()
        self.traces, count = self._find_traces(path)
        headers = scan_headers(self.traces, count, self.byte_order, options)
        is_stack = self._binary(BinField.SortingCode) == 4
        self.grid = find_grid(headers, options, is_stack, self.origin)
        if self.grid.line_bytes is None and self.grid.xy is None:
            self._check_has_no_grid(count)
        if options.sample_format is None:
            self._check_floats(count)

        unit = options.vertical_unit or self._find_unit()
        self.stored_interval = stored = self._find_interval(headers)
        # Depth steps are stored in thousandths by most programs, and whole by some.
        interval = stored if unit != "ms" and stored <= 50 else stored / 1000
        samples = np.arange(self.traces.dtype["samples"].shape[0], dtype=float)
        if interval:
            samples = np.round(self._find_start(headers) + interval * samples, 6)
        grid = self.grid
        self.geometry = Geometry(
            grid.inlines,
            grid.crosslines,
            samples,
            unit if interval else None,
            grid.traces >= 0,
            grid.xy,
        )

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        numbers = self.grid.traces[inlines, crosslines]
        live = np.flatnonzero(self.grid.live[inlines, crosslines])
        length = len(self.geometry.samples[samples])
        block = np.full((numbers.size, length), np.nan, np.float32)
        for places, mapped, rows in self.traces.visit(numbers.ravel()[live]):
            stored = mapped["samples"][rows, samples]
            if self.format.name == "ibm":
                stored = segyio.tools.native(np.ascontiguousarray(stored, ">u4"), copy=False)
            block[live[places]] = stored
        return block.reshape(*numbers.shape, length)

    def _binary(self, byte: int, dtype: str = "u2") -> Any:
        return np.frombuffer(self.file_header, self.byte_order + dtype, 1, byte - 1).item()

    def _revision_2(self, byte: int, dtype: str) -> Any:
        """A field of revision 2, or 0. In older files its bytes may hold anything."""
        return self._binary(byte, dtype) if self._binary(BinField.SEGYRevision, "u1") == 2 else 0

    def _find_byte_order(self) -> str:
        # A format code is small, so its first byte is 0 in a big-endian file.
        first, second = self.file_header[BinField.Format - 1 : BinField.Format + 1]
        return "<" if 1 <= first <= 16 and not second else ">"

    def _find_format(self, options: ReadOptions) -> Format:
        code = self._binary(BinField.Format)
        if options.sample_format:
            return next(known for known in FORMATS.values() if known.name == options.sample_format)
        if code in UNSUPPORTED:
            raise InputError(
                f"{self.origin}: sample format {code} ({UNSUPPORTED[code]}) is not supported. "
                "Export the survey as IEEE floats."
            )
        if code not in FORMATS:
            raise InputError(
                f"{self.origin}: not SEG-Y, or its sample format ({code}) is unknown. If you know "
                "the format, give --data.sample_format."
            )
        return FORMATS[code]

    def _check_layout(self) -> None:
        """Refuse by name what the standard allows, and segyio would misread."""
        count_type = "u2" if self._binary(BinField.SEGYRevisionMinor, "u1") else "u4"
        features = {
            "additional trace headers": self._revision_2(ADDITIONAL_HEADERS, count_type),
            "a trailer": self._revision_2(TRAILERS, "i4"),
            "uncounted extended text headers": self._binary(BinField.ExtendedHeaders, "i2") < 0,
            "bytes swapped in pairs": self._binary(BYTE_ORDER, "u4") in (0x02010403, 0x03040102),
            f"over {MAX_SAMPLES:,} samples a trace": (
                self._revision_2(BinField.ExtSamples, "u4") > MAX_SAMPLES
            ),
        }
        if found := " and ".join(name for name, is_used in features.items() if is_used):
            raise InputError(f"{self.origin}: has {found}. Export it as plain SEG-Y revision 1.")

    def _find_traces(self, path: Path) -> tuple[Records, int]:
        endian = "little" if self.byte_order == "<" else "big"
        try:
            # segyio warns that it will take an unknown format for IBM. It reads no samples here.
            with (
                warnings.catch_warnings(action="ignore"),
                segyio.open(path, ignore_geometry=True, endian=endian) as file,
            ):
                count, length, extended = file.tracecount, len(file.samples), file.ext_headers
        except (RuntimeError, OSError, IndexError, ValueError) as error:
            raise InputError(
                f"{path}: cut off, or its binary header is wrong in giving every trace "
                f"{self._binary(BinField.Samples)} samples (byte 3221), after "
                f"{self._binary(BinField.ExtendedHeaders)} extended text headers (byte 3505). "
                "Copy or export it again."
            ) from error
        samples = ("samples", self.byte_order + self.format.dtype, (length,))
        record = np.dtype([("header", np.uint8, (HEADER_BYTES,)), samples])
        offset = FILE_HEADER_BYTES + TEXT_BYTES * extended
        if not 0 < length <= MAX_SAMPLES or offset + count * record.itemsize != path.stat().st_size:
            raise InputError(
                f"{path}: its size does not fit {count} traces of {length} {self.format.name} "
                "samples. Check --data.sample_format, or export it again."
            )
        return Records(path.resolve(), offset, record), count

    def _check_has_no_grid(self, count: int) -> None:
        """Without coordinates, only the other header fields can tell a 3D survey from a line."""
        first = self.traces.read(np.arange(min(count, 10_000)), "header")
        if pair := find_unusual_bytes(first, self.byte_order):
            raise InputError(
                f"{self.origin}: ambiguous geometry. No usual header bytes hold a grid, but "
                f"{pair[0]} and {pair[1]} may. To read it, {GIVE_BYTES}."
            )

    def _check_floats(self, count: int) -> None:
        """Refuse IEEE floats that the header calls IBM, and the reverse: both look like seismic.

        An IBM fraction never starts with a zero hex digit. Those bits of an IEEE float are
        zero about one time in twelve.
        """
        if self.format.name not in ("ibm", "ieee"):
            return
        stored = self.traces.read(np.arange(0, count, -(-count // 64)), "samples")
        words = np.unique(stored.view(self.byte_order + "u4"))
        words = words[words & 0x00FFFFFF != 0]
        zero_digits = np.sum(words & 0x00F00000 == 0)
        negative = np.sum(words >> 31)
        is_varied = min(negative, len(words) - negative) > 500
        if self.format.name == "ibm" and zero_digits > 0.02 * len(words):
            actual = "ieee"
        elif self.format.name == "ieee" and is_varied and not zero_digits:
            actual = "ibm"
        else:
            return
        raise InputError(
            f"{self.origin}: its header says {self.format.name.upper()} floats, but the samples "
            f"look like {actual.upper()}. Say which with --data.sample_format {actual}."
        )

    def _find_unit(self) -> Literal["ms", "m", "ft"]:
        stored = self.file_header[:TEXT_BYTES]
        text = stored.decode("cp037") + stored.decode("latin-1")
        if stated := DEPTH_UNIT.search(text):
            return "ft" if stated[1].lower() == "ft" else "m"
        if IN_DEPTH.search(text):
            return "ft" if self._binary(BinField.MeasurementSystem) == 2 else "m"
        return "ms"

    def _find_interval(self, headers: np.ndarray) -> float:
        if 1e-3 <= (extended := self._revision_2(EXTENDED_INTERVAL, "f8")) < 1e9:
            return extended
        in_file = self._binary(BinField.Interval)
        in_trace = int(headers[str(TraceField.TRACE_SAMPLE_INTERVAL)][0]) % 2**16
        if in_file and in_trace and in_file != in_trace:
            log.warning(
                "%s: the binary header's sample interval (%d) is used, not the traces' (%d).",
                *(self.origin, in_file, in_trace),
            )
        return in_file or in_trace

    def _find_start(self, headers: np.ndarray) -> float:
        numbers = self.grid.traces[self.grid.live]
        delays = headers[str(TraceField.DelayRecordingTime)][numbers]
        scalars = headers[str(TraceField.ScalarTraceHeader)][numbers]
        # Before revision 1 the scalar's bytes were free, and may hold anything.
        starts = scaled(delays, np.where(np.isin(scalars, TIME_SCALARS), scalars, 1))
        if np.ptp(starts):
            raise InputError(
                f"{self.origin}: its traces start at different times ({span(starts)}). Export it "
                "with one start time."
            )
        return float(starts[0])
