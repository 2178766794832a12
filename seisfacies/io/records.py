"""Scattered reads and writes in a large file of equal-sized records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

MAPPED_BYTES = 32 << 20


@dataclass(frozen=True)
class Records:
    """Records that lie end to end in a file, from byte `offset` on."""

    path: Path
    offset: int
    dtype: np.dtype

    def visit(self, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yield `(places, mapped, rows)`: `mapped[rows]` are the records `numbers[places]`.

        Mapped pages count as the process's memory, so the file is mapped a piece at a time.
        """
        order = np.argsort(numbers, kind="stable")
        pieces = numbers[order] // max(1, MAPPED_BYTES // self.dtype.itemsize)
        for start, stop in _runs(np.diff(pieces) != 0, len(order)):
            places = order[start:stop]
            first, last = int(numbers[places[0]]), int(numbers[places[-1]])
            offset = self.offset + first * self.dtype.itemsize
            mapped = np.memmap(self.path, self.dtype, "r", offset, last - first + 1)
            yield places, np.asarray(mapped), numbers[places] - first

    def read(self, numbers: np.ndarray, field: str) -> np.ndarray:
        """One field of some records."""
        values = np.empty(len(numbers), self.dtype[field])
        for places, mapped, rows in self.visit(numbers):
            values[places] = mapped[field][rows]
        return values


def create_file(path: Path, header: bytes, size: int) -> None:
    """Start a file that `write_rows` will fill."""
    with path.open("xb") as file:
        file.write(header)
        file.truncate(size)


def write_rows(path: Path, offsets: np.ndarray, rows: np.ndarray) -> None:
    """Write each row at its byte offset. Neighbours go in one call.

    Plain writes report a full disk, and are safe for several processes; a mapping is neither.
    """
    rows = np.ascontiguousarray(rows)
    with path.open("r+b") as file:
        for start, stop in _runs(np.diff(offsets) != rows[:1].nbytes, len(offsets)):
            file.seek(int(offsets[start]))
            file.write(rows[start:stop].view(np.uint8).data)


def _runs(breaks: np.ndarray, count: int) -> Iterator[tuple[int, int]]:
    """The start and stop of each run of items, given where one item breaks from the next."""
    return pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), count] if count else [])
