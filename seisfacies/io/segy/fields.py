"""The fields of SEG-Y trace headers, as numbers."""

import re

import numpy as np
from segyio import TraceField

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.records import Records
from seisfacies.io.segy.layout import HEADER_BYTES

STANDARD = (TraceField.INLINE_3D, TraceField.CROSSLINE_3D)
USUAL = ((9, 21), (17, 13), (221, 225), (5, 21))
COORDINATES = (
    (TraceField.CDP_X, TraceField.CDP_Y),
    (TraceField.SourceX, TraceField.SourceY),
    (TraceField.GroupX, TraceField.GroupY),
)
SHORT_FIELDS = (
    TraceField.TraceIdentificationCode,
    TraceField.SourceGroupScalar,
    TraceField.LagTimeA,
    TraceField.DelayRecordingTime,
    TraceField.TraceWeightingFactor,
    TraceField.TRACE_SAMPLE_INTERVAL,
    TraceField.ScalarTraceHeader,
)
# `INLINE NUMBER: BYTES 181-184`, or `XLINE 185-188`.
LINE_FIELD = r"\b(?:{})(?: ?(?:number|no|nr))?\W+(?:(?:in |at )?bytes?\W+(\d+)|(\d+) ?- ?(\d+))"
LINE_WORDS = r"in-?line|iline|(?<!cross[ -])(?<!x-)line", r"cross[ -]?line|x-?line|(?<!per )trace"


def field(headers: np.ndarray, byte: int, dtype: str) -> np.ndarray:
    """A view of one field of (header, byte) rows. Bytes count from 1, as in the standard."""
    return headers[:, byte - 1 : byte - 1 + np.dtype(dtype).itemsize].view(dtype)[:, 0]


def scaled(values: np.ndarray, scalars: np.ndarray) -> np.ndarray:
    """Apply SEG-Y scalars: a negative one divides, and 0 stands for 1."""
    size = np.maximum(np.abs(scalars.astype(float)), 1)
    return np.where(scalars < 0, values / size, values * size)


def scan_headers(traces: Records, count: int, byte_order: str, options: ReadOptions) -> np.ndarray:
    """The fields that we need of every trace, in one pass. Each is named by its byte."""
    for flag, byte in zip(("inline", "crossline"), line_bytes_of(options), strict=True):
        if not 1 <= byte <= HEADER_BYTES - 3:
            raise InputError(f"--data.{flag}_byte is {byte}. Give a byte from 1 to 237.")
    pairs = (line_bytes_of(options), STANDARD, *USUAL, *COORDINATES)
    types = {byte: "i4" for pair in pairs for byte in pair} | {TraceField.offset: "i4"}
    if abs(pairs[0][0] - pairs[0][1]) == 2:
        types |= dict.fromkeys(pairs[0], "i2")
    types |= dict.fromkeys(SHORT_FIELDS, "i2")
    headers = np.empty(count, [(str(byte), dtype) for byte, dtype in types.items()])
    for places, mapped, _ in traces.visit(np.arange(count)):
        piece, stored = headers[places[0] : places[-1] + 1], mapped["header"].copy()
        for byte, dtype in types.items():
            piece[str(byte)] = field(stored, byte, byte_order + dtype)
    return headers


def line_bytes_of(options: ReadOptions) -> tuple[int, int]:
    inline, crossline = options.inline_byte, options.crossline_byte
    return (
        STANDARD[0] if inline is None else inline,
        STANDARD[1] if crossline is None else crossline,
    )


def line_bytes_in(text: list[str]) -> list[int]:
    """The bytes of the inline and the crossline number, if a text header states both."""
    found = []
    for words in LINE_WORDS:
        fields = re.findall(LINE_FIELD.format(words), " ".join(" ".join(text).lower().split()))
        starts = [at or first for at, first, last in fields if at or int(last) - int(first) == 3]
        found += starts[:1]
    return [*map(int, found)] if len(found) == 2 else []
