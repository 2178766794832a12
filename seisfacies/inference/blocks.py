"""Blocks of a survey, and the network's coarse logits over them."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import IO, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from seisfacies.io.survey import Geometry, Line
from seisfacies.networks.sizes import at_traces, resized


class Block(NamedTuple):
    """Grid positions of a part of a survey."""

    inlines: range
    crosslines: range

    @classmethod
    def of(cls, geometry: Geometry) -> Self:
        return cls(*map(range, geometry.shape[:2]))

    @property
    def slices(self) -> tuple[slice, slice]:
        return self.slices_in(Block(range(0), range(0)))

    def slices_in(self, outer: "Block") -> tuple[slice, slice]:
        """Its place in the arrays of a block that holds it."""
        rows, columns = (
            slice(own.start - other.start, own.stop - other.start)
            for own, other in zip(self, outer, strict=True)
        )
        return rows, columns

    def overlap(self, other: "Block") -> "Block | None":
        shared = [
            range(max(a.start, b.start), min(a.stop, b.stop))
            for a, b in zip(self, other, strict=True)
        ]
        return Block(*shared) if all(shared) else None

    def grown(self, margin: int, geometry: Geometry) -> "Block":
        ends = zip(self, geometry.shape, strict=False)
        return Block(*(range(max(0, r.start - margin), min(n, r.stop + margin)) for r, n in ends))

    def cut(self, longest: int) -> list["Block"]:
        """Equal blocks with no side over `longest`."""
        edges = (np.linspace(r.start, r.stop, -(-len(r) // longest) + 1).round() for r in self)
        sides = ([range(*ends) for ends in pairwise(each.astype(int))] for each in edges)
        return [Block(*pair) for pair in product(*sides)]

    def meets(self, line: Line) -> tuple[slice, tuple[int | slice, ...]] | None:
        """Which of the line's traces lie in the block, if any, and their index in its arrays."""
        axis = int(line.direction == "crossline")
        if line.position not in self[axis]:
            return None
        at = line.position - self[axis].start
        return self.slices[1 - axis], (slice(None), at) if axis else (at,)


class Logits(NamedTuple):
    """Calibrated (class, inline, crossline, cell) logits, whose coarse cells span `samples`."""

    values: Tensor
    samples: int

    def fine(self, missing: np.ndarray) -> tuple[Tensor, Tensor]:
        """The logits at every sample, 0 where it is `missing`; and that mask on their device."""
        size = self.values.shape[2], self.samples
        logits = resized(self.values, size)[..., : missing.shape[-1]]
        is_missing = torch.from_numpy(missing).to(logits.device)
        return logits.masked_fill_(is_missing, 0) if missing.any() else logits, is_missing


class Coarse(NamedTuple):
    """(class, line, trace, sample) logits, with the extent of the survey that they span."""

    logits: Tensor
    traces: range
    samples: int

    def at(self, traces: range) -> Tensor:
        relative = range(traces.start - self.traces.start, traces.stop - self.traces.start)
        return at_traces(self.logits, 2, relative, len(self.traces) / self.logits.shape[2])


class Passes:
    """Both passes over a block. The crossline pass is in memory, and the inline pass in `file`."""

    def __init__(
        self,
        inline_pass: Iterator[tuple[Block, Coarse | None]],
        across: Coarse | None,
        file: IO[bytes],
        device: torch.device,
    ) -> None:
        self._across, self._file, self._device = across, file, device
        self.parts: dict[Block, tuple[int, range, int] | None] = {}
        for part, along in inline_pass:
            self.parts[part] = along and (file.tell(), along.traces, along.samples)
            if along:
                np.save(file, along.logits.half().cpu().numpy())

    def fused(self, wanted: Block) -> Iterator[tuple[Block, Logits]]:
        for stored, place in self.parts.items():
            if (part := stored.overlap(wanted)) is None:
                continue
            (rows, columns), along, across = part.slices_in(stored), None, self._across
            if place:
                self._file.seek(place[0])
                logits = torch.from_numpy(np.load(self._file)[:, rows])
                along = Coarse(logits.to(self._device), *place[1:])
            across = across and across._replace(logits=across.logits[:, columns])
            yield part, fused(part, along, across)


def fused(part: Block, along: Coarse | None, across: Coarse | None) -> Logits:
    if across is None:
        assert along
        return Logits(along.at(part.crosslines), along.samples)
    values = across.at(part.inlines).transpose(1, 2)
    return Logits(along.at(part.crosslines).lerp_(values, 0.5) if along else values, across.samples)


def trimmed(coarse: Coarse, traces: range) -> Coarse:
    """Drop the halo's logits, but for one cell on each side to interpolate from."""
    cell, remainder = divmod(len(coarse.traces), coarse.logits.shape[2])
    if remainder:
        return coarse
    first = max(0, (traces.start - coarse.traces.start) // cell - 1)
    last = (traces.stop - coarse.traces.start) // cell + 2
    kept = coarse.traces[first * cell : last * cell]
    return Coarse(coarse.logits[:, :, first:last], kept, coarse.samples)
