"""A SEG-Y file as a cube.

segyio names the header fields and decodes IBM floats. Traces and their headers are taken in bulk
with NumPy, as segyio makes one call per trace and one pass over the file per header field.
"""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from segyio import BinField, TraceField

from common.errors import InputError
from seisfacies.io.cube import Cube
from seisfacies.io.options import ReadOptions
from seisfacies.io.segy.fields import STANDARD, line_bytes_in, scan_headers
from seisfacies.io.segy.grid import Grid, NoGrid, check_has_no_grid, find_grid
from seisfacies.io.segy.layout import FileHeader, find_traces, some_samples
from seisfacies.io.segy.samples import likely_format
from seisfacies.io.segy.vertical import Unit, find_axis
from seisfacies.io.survey import Geometry, span

SIGNATURE = "PREDICTED BY SEISFACIES"
STACKED = 4  # The binary header's sorting code.
MAX_WEIGHT = 50  # A larger power of two is something else, kept in the same bytes.
WEIGHT_SIGNS = {"standard": -1, "inverse": 1, "none": 0}


class SegyCube(Cube):
    """A stacked SEG-Y survey or 2D line, of amplitudes or, if `holds_classes`, of labels.

    Attributes:
        traces: The records, each with a `header` and `samples`.
        grid: Which trace is where.
        weights: What each trace's samples are multiplied by, if anything.
    """

    def __init__(self, path: Path, options: ReadOptions, holds_classes: bool = False) -> None:
        self.origin = str(path)
        self.header = header = FileHeader(path)
        self.is_prediction = SIGNATURE in header.text[0]
        if self.is_prediction:  # The options may be those of the survey that it was made from.
            stated = re.search(r"VERTICAL UNIT: (ms|m|ft),", header.text[3])
            options = ReadOptions(vertical_unit=cast(Unit, stated[1]) if stated else None)
        self.traces, count, self.format = find_traces(header, options.sample_format)
        numbers, stored = some_samples(self.traces, count)
        # Classes need not be spread as amplitudes are, but their floats can still be told apart.
        if not options.sample_format and (self.format.width == 4 or not holds_classes):
            self._check_format(stored)

        headers, grid = self._place_traces(count, options)
        self.grid = grid
        powers = headers[str(TraceField.TraceWeightingFactor)].astype(int)
        self.weights = None
        if not holds_classes and 0 < np.abs(powers).max() <= MAX_WEIGHT:
            if not options.trace_weights:
                self._check_weights(stored, powers[numbers])
            self.weights = 2.0 ** (WEIGHT_SIGNS[options.trace_weights or "standard"] * powers)
        live = headers if grid.live.sum() == count else headers[grid.traces[grid.live]]
        samples, unit = find_axis(header, live, stored.shape[1], options)
        present = grid.traces >= 0
        self.geometry = Geometry(grid.inlines, grid.crosslines, samples, unit, present, grid.xy)

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        numbers = self.grid.traces[inlines, crosslines]
        live = np.flatnonzero(self.grid.live[inlines, crosslines])
        length = len(self.geometry.samples[samples])
        block = np.full((numbers.size, length), np.nan, np.float32)
        for places, mapped, rows in self.traces.visit(numbers.ravel()[live]):
            block[live[places]] = self.format.decode(mapped["samples"][rows, samples])
        if self.weights is not None:
            block *= self.weights[numbers.reshape(-1, 1)]
        return block.reshape(*numbers.shape, length)

    def lay_along_one_inline(self) -> None:
        """Turn a grid of one crossline, as a line cut from a cube may have, into one inline."""
        grid = self.grid
        if len(grid.inlines) > 1 == len(grid.crosslines):
            xy = None if grid.xy is None else grid.xy.swapaxes(0, 1)
            self.grid = Grid(grid.crosslines, grid.inlines, grid.traces.T, grid.live.T, xy, None)
            axis = self.geometry.samples, self.geometry.unit
            self.geometry = Geometry(grid.crosslines, grid.inlines, *axis, grid.traces.T >= 0, xy)

    def _place_traces(self, count: int, options: ReadOptions) -> tuple[np.ndarray, Grid]:
        """A text header may be that of an earlier file, so the usual bytes come before its own."""
        is_told = options.inline_byte is not None or options.crossline_byte is not None
        if is_told or not (stated := line_bytes_in(self.header.text)):
            return self._scan(count, options)
        as_stated = replace(options, inline_byte=stated[0], crossline_byte=stated[1])
        if self.is_prediction or stated[::-1] == [*STANDARD]:
            return self._scan(count, as_stated)
        try:
            return self._scan(count, options)
        except InputError:
            with suppress(InputError):
                headers, grid = self._scan(count, as_stated)
                if min(grid.traces.shape) > 1:
                    return headers, grid
            raise

    def _scan(self, count: int, options: ReadOptions) -> tuple[np.ndarray, Grid]:
        order, is_stack = self.header.byte_order, self.header.field(BinField.SortingCode) == STACKED
        headers = scan_headers(self.traces, count, order, options)
        try:
            grid = find_grid(headers, options, is_stack, self.origin)
        except NoGrid:
            check_has_no_grid(self.traces, count, order, self.origin)  # It can name the bytes.
            raise
        if grid.line_bytes is None and grid.xy is None:
            check_has_no_grid(self.traces, count, order, self.origin)
        return headers, grid

    def _check_format(self, stored: np.ndarray) -> None:
        if (likely := likely_format(stored, self.format)) != self.format:
            raise InputError(
                f"{self.origin}: its header says that the samples are {self.format.name}, but they "
                f"look like {likely.name}. Say which with --data.sample_format {likely.name}."
            )

    def _check_weights(self, stored: np.ndarray, powers: np.ndarray) -> None:
        """Programs differ on the factor's sign. The right one evens out the traces' strengths."""
        sizes = np.median(np.abs(self.format.decode(stored), dtype=float), axis=1)
        if not (live := sizes > 0).any():
            return
        strengths, powers = np.log2(sizes[live]), powers[live]
        spreads = {name: np.std(strengths + sign * powers) for name, sign in WEIGHT_SIGNS.items()}
        best = min(spreads, key=spreads.__getitem__)
        if spreads["standard"] > 1.5 * spreads[best] + 0.1:
            raise InputError(
                f"{self.origin}: its trace weighting factors (byte 169, {span(powers)}) make the "
                f"traces uneven if used as the standard says. Give --data.trace_weights {best}."
            )
