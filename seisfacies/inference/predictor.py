"""Logits and classes for a line, or for a whole survey with both directions fused.

A survey is cut into blocks that do not depend on one another, and a block's passes are kept at the
network's coarse resolution. Memory thus depends on the block, not on the survey.
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from common.classes import NO_CLASS
from common.settings import Hardware
from common.training.devices.hardware import autocast
from seisfacies.data.lines import directions_of
from seisfacies.inference.blocks import Block, Coarse, Logits, SparsePass, fused, trimmed
from seisfacies.inference.decoding import decode
from seisfacies.io.survey import Direction, Survey
from seisfacies.networks.sizes import normalised, resized, round_up
from seisfacies.trained import FaciesModel

BLOCK_BYTES = 500 * 2**20
MAX_BLOCK_TRACES = 2048
# What fitting surfaces needs for each trace: in all, and for each horizon.
SOLVER_BYTES, HORIZON_BYTES = 120, 30
# Traces to fit them on beyond a block, so that its edge does not show.
SURFACE_MARGIN = 96
MAX_LINE_STEP = 5
DEAD_WEIGHT = 0.01
LOG2_E = math.log2(math.e)
# Cells of the network's deepest level to read beyond a block, so that its edge does not show.
HALO_CELLS = 4
BATCH_SAMPLES = {"cpu": 2**20, "cuda": 2**23}


class Answer(NamedTuple):
    """(class, ..., sample) logits; class indices, NO_CLASS where there is no data; confidence."""

    logits: Tensor
    classes: Tensor
    confidence: Tensor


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
        self.on_lines: Callable[[int], object] = lambda count: None  # For a progress bar.
        self.segmenter = model.segmenter.to(device).eval()
        self.network = self.segmenter.network_for_inference(compile=False)
        with torch.no_grad():
            self.embeddings = self.segmenter.encode_graph()

    @property
    def margin(self) -> int:
        return SURFACE_MARGIN if self.model.ties else 0

    def compile(self) -> None:
        self.network = self.segmenter.network_for_inference(compile=True)

    def section(self, amplitudes: np.ndarray, survey: Survey) -> Answer:
        """The network's own answer for a line's `channels`, as (trace, sample)."""
        traces = amplitudes.reshape(-1, 1, *amplitudes.shape[-2:]).mT
        logits, missing = self.lines(traces, survey).fine(survey.missing_in(traces[0]))
        classes = decode(logits, self.model.tiers)
        confidence = confidence_of(logits, classes, missing)
        return Answer(logits[:, 0], classes.masked_fill_(missing, NO_CLASS)[0], confidence[0])

    def lines(self, amplitudes: np.ndarray, survey: Survey) -> Logits:
        """The logits of (channel, line, trace, sample) amplitudes, each line alone."""
        coarse = self._run_network(amplitudes, survey, 0)
        return Logits(coarse.at(range(amplitudes.shape[2])), coarse.samples)

    def blocks(self, survey: Survey) -> list[Block]:
        """Blocks that tile `survey`. They are the same on any machine, and so are the answers."""
        classes, cells = len(self.model.classes), survey.geometry.shape[2] / math.prod(self._cell)
        bytes_per_trace = 2 * classes * cells
        if ties := self.model.ties:
            bytes_per_trace = 4 * (classes + 1) * cells / self.line_step(survey)
            bytes_per_trace += SOLVER_BYTES + HORIZON_BYTES * len(ties.styles)
            bytes_per_trace += survey.geometry.shape[2] / 8  # Which samples are missing.
        traces = max(1, int(BLOCK_BYTES / bytes_per_trace))
        # A horizon may step where two blocks meet, so a lone line is cut no more than it must be.
        side = traces if ties and not survey.geometry.is_3d else math.isqrt(traces)
        return Block.of(survey.geometry).cut(min(MAX_BLOCK_TRACES, side))

    def fuse(self, survey: Survey, block: Block, wanted: Block) -> Iterator[tuple[Block, Logits]]:
        """The mean of both passes over the `wanted` part of `block`, a few inlines at a time."""
        directions, along, across = directions_of(survey), None, None
        if "crossline" in directions:
            across = self._pass(survey, "crossline", wanted.crosslines, block, wanted, False)
        for part in self.parts(survey, wanted, block):
            if "inline" in directions:
                along = self._lines(survey, "inline", part.inlines, block.crosslines)
            yield part, fused(part, along, across)

    def sparse_passes(self, survey: Survey, block: Block) -> dict[Direction, SparsePass]:
        """Both passes over `block`, on every `line_step`-th line."""
        passes, step = {}, self.line_step(survey)
        for direction in directions_of(survey):
            axis = int(direction == "crossline")
            every = range(step // 2, survey.geometry.shape[axis], step)
            first = max(0, block[axis].start // step - 1)
            lines = every[first : block[axis].stop // step + 2]
            coarse = self._pass(survey, direction, lines, block, block, True)
            passes[direction] = SparsePass(coarse, range(first * step, (first + len(lines)) * step))
        return passes

    def line_step(self, survey: Survey) -> int:
        """Where surfaces give the detail, lines need be no closer than the logits along them."""
        is_sparse = self.model.ties and len(directions_of(survey)) == 2
        return min(MAX_LINE_STEP, self._cell[1] // 2 | 1) if is_sparse else 1

    def parts(self, survey: Survey, wanted: Block, block: Block) -> list[Block]:
        """`wanted` in pieces of a few inlines."""
        batches = self._batches(survey, wanted.inlines, block.crosslines)
        return [Block(inlines, wanted.crosslines) for inlines in batches]

    def lines_to_read(self, survey: Survey, block: Block, wanted: Block) -> tuple[int, int]:
        """For the `wanted` part of a block: how many lines the passes span, and their samples."""
        block = block.grown(self.margin, survey.geometry)
        axes = [int(direction == "crossline") for direction in directions_of(survey)]
        counts = {axis: len((block if self.model.ties else wanted)[axis]) for axis in axes}
        traces = sum(count * len(block[1 - axis]) for axis, count in counts.items())
        return sum(counts.values()), traces * survey.geometry.shape[2]

    def seconds_a_sample(self, survey: Survey) -> float:
        """The time for each sample of a pass, from that of one line."""
        probe = np.ones((self.segmenter.channels, survey.geometry.shape[2], 1024), np.float32)
        self.section(probe, survey)
        start = time.perf_counter()
        self.section(probe, survey).classes.cpu()
        # Only the network's share of the time falls with the step.
        return (time.perf_counter() - start) / probe[0].size / self.line_step(survey) ** 0.5

    def _pass(
        self,
        survey: Survey,
        direction: Direction,
        lines: range,
        block: Block,
        wanted: Block,
        is_weighted: bool,
    ) -> Coarse:
        """The logits of `lines` over the `wanted` traces, in half precision."""
        axis, kept, done = int(direction == "inline"), None, 0
        for batch in self._batches(survey, lines, block[axis]):
            coarse = self._lines(survey, direction, batch, block[axis], is_weighted)
            coarse = trimmed(coarse, wanted[axis])
            if kept is None:
                classes, _, *size = coarse.logits.shape
                kept = coarse.logits.new_empty(classes, len(lines), *size, dtype=torch.half)
            kept[:, done : (done := done + len(batch))] = coarse.logits
        assert kept is not None
        return coarse._replace(logits=kept)

    def _lines(
        self,
        survey: Survey,
        direction: Direction,
        lines: range,
        traces: range,
        is_weighted: bool = False,
    ) -> Coarse:
        """Run the network on `lines`, over `traces` and their halo."""
        multiple = self.segmenter.trace_multiple
        # Starting on the whole line's pooling grid makes a tile agree with its neighbours.
        first = max(0, traces.start // multiple - HALO_CELLS) * multiple
        span = slice(first, round_up(traces.stop, multiple) + HALO_CELLS * multiple)
        if self.model.resize:
            span = slice(0, None)
        if direction == "inline":
            amplitudes = survey.read_channels(_slice(lines), span)
        else:
            amplitudes = survey.read_channels(span, _slice(lines)).swapaxes(1, 2)
        self.on_lines(len(lines) * lines.step)
        return self._run_network(amplitudes, survey, span.start, is_weighted)

    @torch.no_grad()
    def _run_network(
        self, amplitudes: np.ndarray, survey: Survey, first_trace: int, is_weighted: bool = False
    ) -> Coarse:
        """`amplitudes` are (channel, line, trace, sample). A cell's weight is its live share."""
        sections = normalised(amplitudes, survey.scale).to(self.device).permute(1, 0, 3, 2)
        # Units are known partly by their place in the trace, so what was cut off is put back, as
        # a mute.
        length, cut = sections.shape[2], self.model.samples_cut_from(survey)
        if is_cut := cut is not None and length < self.model.samples:
            above = round((cut or 0) / self._cell[0])
            ends = above * self._cell[0], self.model.samples - length - (cut or 0)
            sections = F.pad(sections, (0, 0, *ends))
        if size := self.model.resize:
            inputs, (samples, traces) = resized(sections, (size, size)), sections.shape[2:]
        else:
            inputs = self.segmenter.padded(sections).contiguous()
            samples, traces = inputs.shape[2:]
        with autocast(self.hardware):
            logits = self.network(inputs, *self.embeddings).float()
            if self.flip_averaging:
                mirrored = self.network(inputs.flip(3), *self.embeddings)
                logits = logits.lerp_(mirrored.flip(3).float(), 0.5)
        logits = logits / self.model.temperature
        if is_weighted:
            live = (inputs[:, :1] != 0).float()
            live = resized(live, (logits.shape[2], logits.shape[3])) + DEAD_WEIGHT
            logits = torch.cat([logits * live, live], dim=1)
        if is_cut:
            logits = logits[:, :, above : above + -(-length // self._cell[0]) + 1]
            samples = logits.shape[2] * self._cell[0]
        logits = logits.permute(1, 0, 3, 2).contiguous()
        return Coarse(logits, range(first_trace, first_trace + traces), samples)

    def _batches(self, survey: Survey, lines: range, traces: range) -> Iterator[range]:
        per_line = round_up(len(traces), self.segmenter.trace_multiple) * survey.geometry.shape[2]
        size = max(
            1, BATCH_SAMPLES[self.device.type] // max(per_line, (self.model.resize or 0) ** 2)
        )
        return (lines[start : start + size] for start in range(0, len(lines), size))

    @cached_property
    @torch.no_grad()
    def _cell(self) -> tuple[int, int]:
        """How many samples and traces one logit stands for."""
        blank = torch.zeros(1, self.segmenter.channels, 64, 64, device=self.device)
        inputs = self.segmenter.padded(blank)
        samples, traces = self.network(inputs, *self.embeddings).shape[2:]
        return round(inputs.shape[2] / samples), round(inputs.shape[3] / traces)


def confidence_of(logits: Tensor, classes: Tensor, missing: Tensor) -> Tensor:
    """The softmax of each sample's own class. On a CPU this is twice as fast as `softmax`."""
    own = logits.gather(0, classes[None])[0].mul_(-LOG2_E)
    odds = torch.zeros_like(own)
    for rival in logits:
        odds += own.add(rival, alpha=LOG2_E).exp2_()
    return odds.clamp_min_(1).reciprocal_().masked_fill_(missing, 0)


def _slice(positions: range) -> slice:
    return slice(positions.start, positions.stop, positions.step)
