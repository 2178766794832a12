"""A SEG-Y file's vertical axis: its unit, its first sample and its interval."""

import re
from typing import Literal, cast

import numpy as np
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.fields import scaled
from seisfacies.io.segy.layout import EXTENDED_INTERVAL, FileHeader
from seisfacies.io.survey import span

Unit = Literal["ms", "m", "ft"]

TIME_SCALARS = (1, -10, -100, -1000, -10000, 10, 100, 1000, 10000)
MAX_WHOLE_DEPTH_STEP = 50  # Most programs store a depth step in thousandths, and some whole.
MAX_WHOLE_TIME_STEP = 10
UNITS = {"ms": r"ms|msecs?|milliseconds?", "m": r"m|met(?:er|re)s?", "ft": r"ft|feet|foot"}
UNIT = rf"({'|'.join(UNITS.values())})\b"
Z_UNIT = rf"(?:(?:\bz|vertical axis|z axis)[ _-]?units?|first sample (?:depth|time))\W+{UNIT}"
VERTICAL_UNIT = rf"\bvertical[ _-]?units?\W+{UNIT}"  # It may be that of the elevations.
NOT_THE_AXIS = (
    r"time ?(/|or) ?depth|depth ?(/|or) ?time"  # A form's question.
    r"|(water|source|gun|shot|hole|cable|streamer|receiver) depth"
)
STATED_STEP = rf"(?:sampl\w* ?(?:int\w*|rate|step)|(?:depth|z) (?:step|int\w*))\W+([\d.]+) ?{UNIT}"
DOMAIN = (
    r"\b{0}[ -]domain|(?:domain|\b(?:z|vertical)[ -]axis)\W+{0}|\b{0} min:|first sample {0}"
    r"|(?:converted|stretched) to {0}"
)
# These are said of data in either domain. A mere "depth" is the water's or the streamer's.
MAYBE_DEPTH = (
    r"psdm|\brtm\b|tvdss|depth[ -](?:migrat|conver|volume|cube|stack|imag)|(?:max\w*|\bin) depth"
    r"|\(depth\)|type\W+depth"
    r"|(?:sampl\w* \w+|(?:record|trace) length)[\W\d]+(?:m|ft|met(?:er|re)s|feet)\b"
)
GIVE_UNIT = "Give --data.vertical_unit ms, m or ft."


def find_axis(
    header: FileHeader, traces: np.ndarray, length: int, options: ReadOptions
) -> tuple[np.ndarray, Unit | None]:
    """Each sample's time or depth, given the live `traces`' headers. Indices, if none is stated."""
    interval = options.sample_interval
    if interval is not None and not 0 < interval < np.inf:
        raise InputError(f"--data.sample_interval must be above 0, not {interval}.")
    stored = 1000 * interval if interval else _stored_interval(header, traces)
    if not stored:
        return np.arange(length, dtype=float), None
    unit = options.vertical_unit or _find_unit(header, stored)
    if unit == "ms" and stored <= MAX_WHOLE_TIME_STEP and not interval:
        raise InputError(
            f"{header.path}: its sample interval is {stored:g} microseconds. If it means ms, give "
            f"--data.sample_interval {stored:g}; if it is in depth, --data.vertical_unit m or ft."
        )
    is_whole = unit != "ms" and stored <= MAX_WHOLE_DEPTH_STEP
    interval = interval or (stored if is_whole else stored / 1000)
    start = _find_start(header, traces) if options.first_sample is None else options.first_sample
    return np.round(start + interval * np.arange(length), 6), unit


def _stored_interval(header: FileHeader, traces: np.ndarray) -> float:
    if 1e-3 <= (extended := header.revision_2(EXTENDED_INTERVAL, "f8")) < 1e9:
        return extended
    in_file = header.field(BinField.Interval)
    in_traces = np.unique(traces[str(TraceField.TRACE_SAMPLE_INTERVAL)].view("u2")).tolist()
    stated = sorted({in_file, *in_traces} - {0})
    if len(stated) == 2 and stated[1] == 1000 * stated[0]:  # One of them is in whole units.
        return stated[1]
    # From 2**15 up it is negative before revision 2, and then junk unless it is round.
    if len(stated) > 1 or (stated and stated[0] >= 2**15 and stated[0] % 100):
        raise InputError(
            f"{header.path}: its sample interval is {in_file / 1000:g} in the binary header, and "
            f"{' or '.join(f'{step / 1000:g}' for step in in_traces[:3])} in the traces. Give the "
            "right one with --data.sample_interval."
        )
    return stated[0] if stated else 0


def _find_unit(header: FileHeader, stored_interval: float) -> Unit:
    text = " ".join(" ".join(header.text).lower().split())
    text = re.sub(r"(?<![a-z])m[ ./](s|secs?)\b", "ms", re.sub(NOT_THE_AXIS, "", text))
    words, domains = re.findall(Z_UNIT, text)[:1], set()
    if not words:
        domains = {name for name in ("time", "depth") if re.search(DOMAIN.format(name), text)}
        # A step that is not this file's is that of the recording.
        steps = (f"{stored_interval:g}", f"{stored_interval / 1000:g}")
        found = re.findall(STATED_STEP, text)
        words = [word for step, word in found if re.sub(r"\.0*$|(\.\d*?)0+$", r"\1", step) in steps]
        words += re.findall(VERTICAL_UNIT, text)
    units = {unit for unit, pattern in UNITS.items() for w in words if re.fullmatch(pattern, w)}
    if "time" in domains:
        units.add("ms")
    if "depth" in domains and units <= {"ms"}:
        units.add({1: "m", 2: "ft"}.get(header.field(BinField.MeasurementSystem), "depth"))
    if len(units) > 1 or "depth" in units:
        said = " and ".join(sorted(units)) if len(units) > 1 else "depth, with no unit"
        raise InputError(f"{header.path}: its text header says it is in {said}. {GIVE_UNIT}")
    if not units and (hint := re.search(MAYBE_DEPTH, text)) and not re.search(r"\btwt", text):
        raise InputError(
            f"{header.path}: its text header has '{hint[0].upper()}', and does not say whether it "
            f"is in time or in depth. {GIVE_UNIT}"
        )
    return cast(Unit, units.pop() if units else "ms")


def _find_start(header: FileHeader, traces: np.ndarray) -> float:
    delays = traces[str(TraceField.DelayRecordingTime)]
    # Lag A runs from the first sample to time zero. Beside a delay, programs use either sign.
    starts = delays if delays.any() else -traces[str(TraceField.LagTimeA)].astype(int)
    scalars = traces[str(TraceField.ScalarTraceHeader)]
    # Before revision 1 the scalar's bytes were free, and may hold anything.
    starts = scaled(starts, np.where(np.isin(scalars, TIME_SCALARS), scalars, 1))
    if np.ptp(starts):
        raise InputError(
            f"{header.path}: its traces start at different times ({span(starts)}), by "
            f"{'the delay in byte 109' if delays.any() else 'the lag time in byte 105'}. Export it "
            "with one start time or, if that is already applied, give --data.first_sample."
        )
    return float(starts[0])
