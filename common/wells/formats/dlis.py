"""DLIS (RP66 version 1), through dlisio."""

from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np

from common.errors import InputError
from common.io.cells import tidy
from common.io.tables import MAX_BYTES, Column
from common.io.text import decode
from common.wells.formats.indexed import indexed_log
from common.wells.formats.roles import DEPTH, depth_columns
from common.wells.options import ReadOptions
from common.wells.well import HeaderItem, Log

REFERENCES = {"BOREHOLE-DEPTH": "MD", "VERTICAL-DEPTH": "TVD"}
ORIGIN = {"WELL": "well_name", "UWI": "well_id", "FLD": "field_name", "COMP": "company"}


def dlis_logs(path: Path, options: ReadOptions) -> list[Log]:
    """Return a log for each frame that is indexed by depth, in every logical file."""
    from dlisio import dlis  # Seldom needed.

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES >> 30} GiB. Export it without images.")
    try:
        with (
            catch_warnings(action="ignore", category=UnicodeWarning),
            dlis.load(str(path)) as files,
        ):
            frames = [(file, frame) for file in files for frame in file.frames]
            others = [str(frame.name) for _, frame in frames if not _has_depth(frame)]
            found = (_log(path, *f, options) for f in frames if _has_depth(f[1]))
            logs = [*filter(None, found)]
    except InputError:
        raise
    except (RuntimeError, ValueError, EOFError, TypeError, AttributeError, LookupError) as error:
        cause = tidy(str(error)).removeprefix("Problem: ").partition(" Where: ")[0][:100]
        raise InputError(f"not DLIS, or damaged or cut off ({cause}). Copy it again.") from error
    if not logs and not others:
        raise InputError("no data: it is empty or cut off. Copy it again.")
    if not logs:
        raise InputError("none of its frames is indexed by depth. Export the logs against depth.")
    logs[0].notes += [f"The frame {name} is left out: it has no depth index." for name in others]
    return logs


def _has_depth(frame: Any) -> bool:
    """Some programs state no type of index, and put a channel of depths first."""
    first = [Column(str(channel.name)) for channel in frame.channels[:1]]
    is_untyped = frame.index_type is None and bool(depth_columns(first, DEPTH))
    return is_untyped or frame.index_type in REFERENCES


def _log(path: Path, file: Any, frame: Any, options: ReadOptions) -> Log | None:
    def text(value: str | bytes | None) -> str:
        """dlisio hands over as bytes what is not UTF-8."""
        if isinstance(value, bytes):
            value = decode(value, path, options.encoding)
        return tidy(value or "")

    rows = frame.curves(strict=False)
    if not len(rows):
        return None
    curves = []
    for channel, field in zip(frame.channels, rows.dtype.names[1:], strict=True):
        is_curve = rows[field].ndim == 1 and rows[field].dtype.kind in "fiu"  # Not an image.
        cells = rows[field].astype(float) if is_curve else np.broadcast_to(np.nan, len(rows))
        description = text(channel.long_name if isinstance(channel.long_name, str) else "")
        curves.append(Column(text(channel.name), text(channel.units), cells, description))
    # As written, not as a 32-bit float gives it: 1500.1, not 1500.0999756.
    depth = rows[rows.dtype.names[1]].astype(str).astype(float)
    curves[0] = Column(REFERENCES.get(frame.index_type, curves[0].name), curves[0].unit, depth)
    header = [
        HeaderItem(mnemonic, "", text(getattr(origin, name)), "")
        for origin in file.origins[:1]
        for mnemonic, name in ORIGIN.items()
    ]
    return indexed_log(path, curves, header, [], options)
