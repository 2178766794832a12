"""Blocks of a survey, and the network's coarse logits over them."""

from itertools import pairwise, product
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from seisfacies.io.survey import Direction, Geometry, Line
from seisfacies.networks.sizes import resized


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
        return logits.mul_((~is_missing).float()) if missing.any() else logits, is_missing


class Coarse(NamedTuple):
    """(class, line, trace, sample) logits, with the extent of the survey that they span."""

    logits: Tensor
    traces: range
    samples: int

    def at(self, traces: range) -> Tensor:
        cell = len(self.traces) / self.logits.shape[2]
        return at_traces(self.logits, 2, _relative(traces, self.traces), cell)


class SparsePass(NamedTuple):
    """A pass over every few lines. The last of its "classes" is a weight that the rest carry.

    Attributes:
        lines: The span of the survey's lines, cut into equal groups, whose middles it has read.
    """

    coarse: Coarse
    lines: range

    def at(self, lines: range, traces: range) -> Tensor:
        """(class, line, trace, cell) values, interpolated along the lines and between them."""
        logits, step = self.coarse.logits, len(self.lines) / self.coarse.logits.shape[1]
        if len(lines) < len(traces):  # The shorter side first leaves less to interpolate.
            logits = at_traces(logits, 1, _relative(lines, self.lines), step)
            return self.coarse._replace(logits=logits).at(traces)
        return at_traces(self.coarse.at(traces), 1, _relative(lines, self.lines), step)


def weighted_mean(passes: dict[Direction, SparsePass], part: Block) -> Logits:
    """The mean of the passes, in which a dead line counts for little."""
    found = [
        each.at(*part) if direction == "inline" else each.at(*part[::-1]).transpose(1, 2)
        for direction, each in passes.items()
    ]
    total = found[0].add_(found[1]) if len(found) > 1 else found[0]
    return Logits(total[:-1] / total[-1], next(iter(passes.values())).coarse.samples)


def fused(part: Block, along: Coarse | None, across: Coarse | None) -> Logits:
    """The mean of passes over every line."""
    if across is None:
        assert along
        return Logits(along.at(part.crosslines), along.samples)
    values = across.at(part.inlines).transpose(1, 2)
    return Logits(along.at(part.crosslines).lerp_(values, 0.5) if along else values, across.samples)


def at_traces(logits: Tensor, dim: int, traces: range, traces_per_cell: float) -> Tensor:
    """Interpolate coarse logits along `dim`, at some of the traces that they span."""
    cells = ((np.asarray(traces) + 0.5) / traces_per_cell - 0.5).clip(0, logits.shape[dim] - 1)
    first, count = int(cells[0]), int(np.ceil(cells[-1])) - int(cells[0]) + 1
    outer, inner = logits.shape[:dim], logits.shape[dim + 1 :]
    rows = logits.narrow(dim, first, count).float().reshape(outer.numel() * count, -1)
    sides = np.column_stack([np.floor(cells), np.ceil(cells)]).astype(int) - first
    pairs = torch.from_numpy(count * np.arange(outer.numel())[:, None, None] + sides).view(-1, 2)
    weights = rows.new_tensor(np.column_stack([1 - cells % 1, cells % 1])).repeat(outer.numel(), 1)
    # This picks, weighs and adds each pair of rows in one pass over the memory.
    sums = F.embedding_bag(pairs.to(rows.device), rows, mode="sum", per_sample_weights=weights)
    return sums.view(*outer, len(traces), *inner)


def _relative(positions: range, outer: range) -> range:
    return range(positions.start - outer.start, positions.stop - outer.start)


def trimmed(coarse: Coarse, traces: range) -> Coarse:
    """Drop the halo's logits, but for one cell on each side to interpolate from."""
    cell, remainder = divmod(len(coarse.traces), coarse.logits.shape[2])
    if remainder:
        return coarse
    first = max(0, (traces.start - coarse.traces.start) // cell - 1)
    last = (traces.stop - coarse.traces.start) // cell + 2
    kept = coarse.traces[first * cell : last * cell]
    return Coarse(coarse.logits[:, :, first:last], kept, coarse.samples)
