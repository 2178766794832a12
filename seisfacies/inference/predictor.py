"""Logits and classes for a line, or for a whole survey with both directions fused.

A survey is cut into blocks that do not depend on one another. For each, the crossline pass is
kept at the network's coarse resolution, and the inline pass is then added a few lines at a time.
Memory thus depends on the block, not on the survey.
"""

import math
import time
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from common.classes import NO_CLASS
from common.settings import Hardware
from common.training.hardware import autocast
from seisfacies.data.lines import directions_of
from seisfacies.inference.decoding import decode
from seisfacies.io.survey import Direction, Line, Survey
from seisfacies.networks.sizes import at_traces, normalised, resized, round_up
from seisfacies.trained import FaciesModel

BLOCK_BYTES = 500 * 2**20
MAX_BLOCK_TRACES = 2048
# Cells of the network's deepest level to read beyond a block, so that its edge does not show.
HALO_CELLS = 4
BATCH_SAMPLES = {"cpu": 2**20, "cuda": 2**23}


class Block(NamedTuple):
    """Grid positions of a part of a survey."""

    inlines: range
    crosslines: range

    @property
    def slices(self) -> tuple[slice, slice]:
        return _slice(self.inlines), _slice(self.crosslines)


class Answer(NamedTuple):
    """(class, ..., sample) logits; class indices, NO_CLASS where there is no data; confidence."""

    logits: Tensor
    classes: Tensor
    confidence: Tensor

    def on_line(self, part: Block, line: Line) -> tuple[slice, Tensor, Tensor] | None:
        """If this answer for `part` meets `line`: at which traces, with classes and confidence."""
        axis = int(line.direction == "crossline")
        if line.position not in part[axis]:
            return None
        at = line.position - part[axis].start
        return (
            part.slices[1 - axis],
            self.classes.select(axis, at),
            self.confidence.select(axis, at),
        )


class _Coarse(NamedTuple):
    """(class, line, trace, sample) logits, with the extent of the survey that they span."""

    logits: Tensor
    traces: range
    samples: int

    def at(self, traces: range) -> Tensor:
        relative = range(traces.start - self.traces.start, traces.stop - self.traces.start)
        return at_traces(self.logits, 2, relative, len(self.traces) / self.logits.shape[2])


class Predictor:
    """Applies a model on one device. The graph is encoded once, here."""

    def __init__(
        self,
        model: FaciesModel,
        hardware: Hardware,
        device: torch.device,
        flip_averaging: bool = True,
    ) -> None:
        self.model = model
        self.hardware = hardware
        self.device = device
        self.flip_averaging = flip_averaging
        self.segmenter = model.segmenter.to(device).eval()
        self.network = self.segmenter.network_for_inference(compile=False)
        with torch.no_grad():
            self.embeddings = self.segmenter.encode_graph()

    def compile(self) -> None:
        self.network = self.segmenter.network_for_inference(compile=True)

    def section(self, amplitudes: np.ndarray, scale: float) -> Answer:
        """The answer for one (sample, trace) section alone, as (trace, sample)."""
        traces = range(amplitudes.shape[1])
        coarse = self._run_network(amplitudes.T[None], scale, traces.start)
        return self._answer(coarse.at(traces)[:, 0], coarse.samples, np.isnan(amplitudes.T))

    def blocks(self, survey: Survey) -> list[Block]:
        """Blocks that tile `survey`. They are the same on any machine, and so are the answers."""
        inlines, crosslines, samples = survey.geometry.shape
        bytes_per_trace = 2 * len(self.model.classes) * samples / self._coarseness()
        side = min(MAX_BLOCK_TRACES, math.isqrt(int(BLOCK_BYTES / bytes_per_trace)))
        return [Block(*pair) for pair in product(_cut(inlines, side), _cut(crosslines, side))]

    def fuse(self, survey: Survey, block: Block) -> Iterator[tuple[Block, Answer]]:
        """The answers for `block`, a few inlines at a time, as (inline, crossline, sample)."""
        directions = directions_of(survey)
        across = self._crossline_pass(survey, block) if "crossline" in directions else None
        for inlines in self._batches(survey, block.inlines, block.crosslines):
            part = Block(inlines, block.crosslines)
            passes = []
            if "inline" in directions:
                coarse = self._lines(survey, "inline", inlines, block.crosslines)
                passes.append(coarse.at(block.crosslines))
            if across is not None:
                coarse = across
                passes.append(across.at(inlines).transpose(1, 2))
            logits = passes[0].lerp_(passes[1], 0.5) if len(passes) == 2 else passes[0]
            yield part, self._answer(logits, coarse.samples, np.isnan(survey.read(*part.slices)))

    def estimate_seconds(self, surveys: list[Survey]) -> float:
        """Extrapolate the time of `fuse` from that of one line."""
        survey = surveys[0]
        probe = np.ones((survey.geometry.shape[2], 1024), np.float32)
        self.section(probe, survey.scale)
        start = time.perf_counter()
        self.section(probe, survey.scale).classes.cpu()
        per_sample = (time.perf_counter() - start) / probe.size
        return per_sample * sum(
            math.prod(s.geometry.shape) * len(directions_of(s)) for s in surveys
        )

    def _crossline_pass(self, survey: Survey, block: Block) -> _Coarse:
        kept = None
        for lines in self._batches(survey, block.crosslines, block.inlines):
            coarse = _trimmed(self._lines(survey, "crossline", lines, block.inlines), block.inlines)
            if kept is None:
                classes, _, *size = coarse.logits.shape
                kept = coarse.logits.new_empty(
                    classes, len(block.crosslines), *size, dtype=torch.half
                )
            kept.narrow(1, lines.start - block.crosslines.start, len(lines)).copy_(coarse.logits)
        assert kept is not None
        return coarse._replace(logits=kept)

    def _lines(self, survey: Survey, direction: Direction, lines: range, traces: range) -> _Coarse:
        """Run the network on `lines`, over `traces` and their halo."""
        multiple = self.segmenter.trace_multiple
        # Starting on the whole line's pooling grid makes a tile agree with its neighbours.
        first = max(0, traces.start // multiple - HALO_CELLS) * multiple
        span = slice(first, round_up(traces.stop, multiple) + HALO_CELLS * multiple)
        if self.model.resize:
            span = slice(0, None)
        if direction == "inline":
            amplitudes = survey.read(_slice(lines), span)
        else:
            amplitudes = survey.read(span, _slice(lines)).transpose(1, 0, 2)
        return self._run_network(amplitudes, survey.scale, span.start)

    @torch.no_grad()
    def _run_network(self, amplitudes: np.ndarray, scale: float, first_trace: int) -> _Coarse:
        """`amplitudes` are (line, trace, sample)."""
        sections = normalised(amplitudes, scale).to(self.device).transpose(1, 2)
        if size := self.model.resize:
            inputs, (samples, traces) = resized(sections[:, None], (size, size)), sections.shape[1:]
        else:
            inputs = self.segmenter.padded(sections[:, None]).contiguous()
            samples, traces = inputs.shape[2:]
        with autocast(self.hardware):
            logits = self.network(inputs, *self.embeddings).float()
            if self.flip_averaging:
                mirrored = self.network(inputs.flip(3), *self.embeddings)
                logits = logits.lerp_(mirrored.flip(3).float(), 0.5)
        logits = logits.permute(1, 0, 3, 2).contiguous()
        return _Coarse(logits, range(first_trace, first_trace + traces), samples)

    def _answer(self, coarse: Tensor, spanned_samples: int, missing: np.ndarray) -> Answer:
        traces = F.interpolate(coarse.flatten(1, -2), spanned_samples, mode="linear")
        logits = traces.view(*coarse.shape[:-1], -1)[..., : missing.shape[-1]]
        logits = logits / self.model.temperature
        is_missing = torch.from_numpy(missing).to(self.device) if missing.any() else None
        if is_missing is not None:
            logits.masked_fill_(is_missing, 0)
        classes = decode(logits, self.model.tiers)
        confidence = logits.softmax(dim=0).gather(0, classes[None])[0]
        if is_missing is not None:
            classes.masked_fill_(is_missing, NO_CLASS)
            confidence.masked_fill_(is_missing, 0)
        return Answer(logits, classes, confidence)

    def _batches(self, survey: Survey, lines: range, traces: range) -> Iterator[range]:
        per_line = round_up(len(traces), self.segmenter.trace_multiple) * survey.geometry.shape[2]
        size = max(
            1, BATCH_SAMPLES[self.device.type] // max(per_line, (self.model.resize or 0) ** 2)
        )
        return (lines[start : start + size] for start in range(0, len(lines), size))

    @torch.no_grad()
    def _coarseness(self) -> float:
        """How many samples one logit stands for."""
        inputs = self.segmenter.padded(torch.zeros(1, 1, 64, 64, device=self.device))
        return inputs.numel() / self.network(inputs, *self.embeddings)[0, 0].numel()


def _trimmed(coarse: _Coarse, traces: range) -> _Coarse:
    """Drop the halo's logits, but for one cell on each side to interpolate from."""
    cell, remainder = divmod(len(coarse.traces), coarse.logits.shape[2])
    if remainder:
        return coarse
    first = max(0, (traces.start - coarse.traces.start) // cell - 1)
    last = (traces.stop - coarse.traces.start) // cell + 2
    kept = coarse.traces[first * cell : last * cell]
    return _Coarse(coarse.logits[:, :, first:last], kept, coarse.samples)


def _cut(length: int, longest: int) -> list[range]:
    edges = np.linspace(0, length, -(-length // longest) + 1).round().astype(int)
    return [range(start, stop) for start, stop in pairwise(edges)]


def _slice(positions: range) -> slice:
    return slice(positions.start, positions.stop)
