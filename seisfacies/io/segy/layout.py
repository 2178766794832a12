"""A SEG-Y file's text and binary headers, and where its traces lie."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.records import Records
from seisfacies.io.segy.samples import BY_NAME, FORMATS, UNSUPPORTED, Format, likely_format

TEXT_BYTES = 3200
FILE_HEADER_BYTES = 3600
HEADER_BYTES = 240
MAX_SAMPLES = 2**16 - 1
CHECKED_TRACES = 64
MAX_PADDING = 1 << 20
FILLER_BYTES = b"\0 \x40\xff\x1a\r\n"  # With spaces in ASCII and EBCDIC, and DOS's end of file.
# The bytes of revision 2's binary header fields that segyio has no names for.
EXTENDED_INTERVAL = 3273
BYTE_ORDER = 3297
ADDITIONAL_HEADERS = 3507
TRAILERS = 3529
AS_PLAIN = "Export it as plain SEG-Y revision 1."


class FileHeader:
    """The text and binary headers.

    Attributes:
        text: The text header's lines.
        byte_order: NumPy's sign for the file's byte order.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.size = path, path.stat().st_size
        if self.size <= FILE_HEADER_BYTES + HEADER_BYTES:
            raise InputError(f"{path}: holds no traces, so it is cut off or is not SEG-Y.")
        self.stored = self.bytes_at(0, FILE_HEADER_BYTES).tobytes()
        text = self.stored[:TEXT_BYTES]
        text_in = text.decode("cp037" if text.count(0x40) > text.count(b" ") else "latin-1")
        self.text = [text_in[start : start + 80] for start in range(0, TEXT_BYTES, 80)]
        # A format code is small, so its first byte is 0 in a big-endian file.
        first, second = self.stored[BinField.Format - 1 : BinField.Format + 1]
        self.byte_order = "<" if 1 <= first <= 16 and not second else ">"
        if self.field(BYTE_ORDER, "u4") in (0x02010403, 0x03040102):
            raise InputError(f"{path}: has bytes swapped in pairs. {AS_PLAIN}")

    def bytes_at(self, offset: int, count: int) -> np.ndarray:
        return np.fromfile(self.path, np.uint8, count, offset=offset)

    def field(self, byte: int, dtype: str = "u2") -> Any:
        return np.frombuffer(self.stored, self.byte_order + dtype, 1, byte - 1).item()

    def revision_2(self, byte: int, dtype: str) -> Any:
        """A field of revision 2, or 0. In older files its bytes may hold anything."""
        return self.field(byte, dtype) if self.field(BinField.SEGYRevision, "u1") == 2 else 0


def find_traces(header: FileHeader, told: str | None) -> tuple[Records, int, Format]:
    """The records, their count and their format, by a stated layout that the file bears out."""
    format = BY_NAME[told] if told else _stated_format(header)
    layouts = list(_layouts(header, format))
    for traces, count in layouts:
        if _headers_recur(traces, count):
            return traces, count, format
    for other in (BY_NAME[name] for name in ("int8", "int16", "int32", "int64")):
        for traces, count in _layouts(header, other):
            if _headers_recur(traces, count):
                raise InputError(
                    f"{header.path}: has {other.width}-byte samples, so they are not "
                    f"{format.name}. Give --data.sample_format "
                    f"{likely_format(some_samples(traces, count)[1]).name}."
                )
    _refuse_other_layouts(header)
    for traces, count in _layouts(header, format, is_padded=True):
        # A file that is cut off early in a trace header ends in zeros too.
        last = traces.read(np.array([count - 1]), "header").tobytes()
        rest = header.bytes_at(traces.offset + count * traces.dtype.itemsize, HEADER_BYTES)
        if _headers_recur(traces, count) and not last.startswith(rest.tobytes()):
            return traces, count, format
    length = header.field(BinField.Samples)
    for traces, count in layouts:  # Trace headers may be blank.
        if traces.dtype["samples"].shape[0] == length:
            return traces, count, format
    raise InputError(
        f"{header.path}: cut off, or its traces differ in length. Its size does not fit traces of "
        f"{length} {format.name} samples. Copy or export it again."
    )


def some_samples(traces: Records, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and stored samples of a few traces from all over the file."""
    numbers = np.unique(np.linspace(0, count - 1, CHECKED_TRACES).astype(int))
    return numbers, traces.read(numbers, "samples")


def _stated_format(header: FileHeader) -> Format:
    code = header.field(BinField.Format)
    if code in UNSUPPORTED:
        raise InputError(
            f"{header.path}: sample format {code} ({UNSUPPORTED[code]}) is not supported. "
            "Export the survey as IEEE floats."
        )
    if code not in FORMATS:
        raise InputError(
            f"{header.path}: not SEG-Y, or its sample format ({code}) is unknown. If you know "
            "the format, give --data.sample_format."
        )
    return FORMATS[code]


def _layouts(
    header: FileHeader, format: Format, is_padded: bool = False
) -> Iterator[tuple[Records, int]]:
    """The layouts that a header states and that fill the file, exactly or up to its padding."""
    end = _end_of_data(header) if is_padded else header.size
    for extended in dict.fromkeys([max(0, header.field(BinField.ExtendedHeaders, "i2")), 0]):
        offset = FILE_HEADER_BYTES + TEXT_BYTES * extended
        if offset + HEADER_BYTES >= header.size:
            continue
        in_trace = header.bytes_at(offset + TraceField.TRACE_SAMPLE_COUNT - 1, 2)
        for length in (
            header.field(BinField.Samples),
            header.revision_2(BinField.ExtSamples, "u4"),
            in_trace.view(header.byte_order + "u2").item(),
        ):
            # The last trace may end in zeros of its own, so round up.
            size = HEADER_BYTES + format.width * length
            count = -((offset - end) // size)
            if (
                0 < length <= MAX_SAMPLES
                and end <= offset + count * size <= header.size
                and count > 0
            ):
                samples = ("samples", header.byte_order + format.dtype, (length,))
                record = np.dtype([("header", np.uint8, (HEADER_BYTES,)), samples])
                yield Records(header.path.resolve(), offset, record), count


def _end_of_data(header: FileHeader) -> int:
    """Where the filler begins with which a tape copy or a transfer has rounded up the file."""
    start = max(0, header.size - MAX_PADDING)
    return start + len(header.bytes_at(start, MAX_PADDING).tobytes().rstrip(FILLER_BYTES))


def _headers_recur(traces: Records, count: int) -> bool:
    """Whether trace headers lie where a layout puts them: they are alike, and samples are not."""
    first, *others = traces.read(np.array([0, min(1, count - 1), count - 1]), "header")
    return bool(count > 1 and first.any()) and all(
        np.mean((other == first)[first > 0]) > 0.25 for other in others
    )


def _refuse_other_layouts(header: FileHeader) -> None:
    """Name what the standard allows and we do not read."""
    count_type = "u2" if header.field(BinField.SEGYRevisionMinor, "u1") else "u4"
    features = {
        "additional trace headers": header.revision_2(ADDITIONAL_HEADERS, count_type),
        "a trailer": header.revision_2(TRAILERS, "i4"),
        "uncounted extended text headers": header.field(BinField.ExtendedHeaders, "i2") < 0,
        f"over {MAX_SAMPLES:,} samples a trace": (
            header.revision_2(BinField.ExtSamples, "u4") > MAX_SAMPLES
        ),
    }
    if found := " and ".join(name for name, is_used in features.items() if is_used):
        raise InputError(f"{header.path}: has {found}. {AS_PLAIN}")
