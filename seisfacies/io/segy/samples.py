"""SEG-Y's sample formats, and whether stored samples can be in the format that is claimed."""

from typing import NamedTuple

import numpy as np
import segyio._segyio  # `tools.native` needs it, and only `segyio.open` would import it.

MIN_DISTINCT = 16  # Fewer values than this say nothing of their format.


class Format(NamedTuple):
    name: str
    dtype: str

    @property
    def width(self) -> int:
        return np.dtype(self.dtype).itemsize

    def decode(self, stored: np.ndarray) -> np.ndarray:
        """The numbers in words of this width, whatever type they were read as."""
        words = stored.view(np.dtype(self.dtype).newbyteorder(stored.dtype.byteorder))
        return segyio.tools.native(words.astype(">u4"), copy=False) if self.name == "ibm" else words


# Of one width, the format with the sharper test in `fits` comes first.
FORMATS = {
    1: Format("ibm", "u4"),
    5: Format("ieee", "f4"),
    6: Format("float64", "f8"),
    2: Format("int32", "i4"),
    3: Format("int16", "i2"),
    8: Format("int8", "i1"),
    9: Format("int64", "i8"),
    10: Format("uint32", "u4"),
    11: Format("uint16", "u2"),
    16: Format("uint8", "u1"),
}
BY_NAME = {known.name: known for known in FORMATS.values()}
UNSUPPORTED = {
    4: "fixed point with gain",
    7: "3-byte integer",
    12: "8-byte unsigned integer",
    15: "3-byte unsigned integer",
}


def likely_format(stored: np.ndarray, claimed: Format | None = None) -> Format:
    """`claimed`, unless only another format makes seismic of the `stored` words."""
    words = stored.view(stored.dtype.str[0] + f"u{stored.itemsize}").ravel()
    formats = [claimed] if claimed else []
    formats += [known for known in FORMATS.values() if known.width == stored.itemsize]
    return next((known for known in formats if _fits(words, known)), formats[0])


def _fits(words: np.ndarray, format: Format) -> bool:
    distinct, counts = np.unique_counts(words)
    if format.name not in ("ibm", "ieee", "float64"):
        # Mutes and clipping pile up on three values. The rest of seismic crowds about its
        # middle, and integers of the wrong kind crowd at both ends.
        if len(distinct) < MIN_DISTINCT:
            return True
        values = format.decode(words[~np.isin(words, distinct[np.argsort(counts)[-3:]])])
        low, lower, upper, high = np.percentile(values.astype(float), [1, 25, 75, 99])
        return bool(upper - lower < 0.75 * (high - low))
    sizes = np.abs(format.decode(distinct))
    if len(distinct) >= MIN_DISTINCT and np.mean((sizes > 1e-30) & (sizes < 1e30)) < 0.8:
        return False
    # An IBM fraction never starts with a zero hex digit. Those bits of an IEEE float are zero
    # about one time in twelve.
    distinct = distinct[distinct & 0x00FFFFFF != 0]
    zero_digits, negative = np.sum(distinct & 0x00F00000 == 0), np.sum(distinct >> 31)
    if format.name == "ibm":
        return bool(zero_digits <= 0.02 * len(distinct))
    return bool(format.width == 8 or zero_digits or min(negative, len(distinct) - negative) <= 500)
