"""The seismic DataModule: augmented crops to train on, and whole lines to validate on."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from common.errors import InputError
from common.training.batches import Batch, RandomBatchDataModule, one_at_a_time
from common.training.devices.sizing import Capacity, Workload
from seisfacies.data.crops import Section, line_chances
from seisfacies.data.datasets import find_dataset
from seisfacies.data.earlier_picks import with_earlier_picks
from seisfacies.data.history import News, Parent, find_news, require_earlier_paint
from seisfacies.data.lines import Labelled, LabelledLine, evenly_spread, lines_of
from seisfacies.data.sets import unpack
from seisfacies.data.splits import correction_split, split_lines
from seisfacies.data.transforms import AUGMENTATIONS
from seisfacies.graph.datamodule import GraphDataModule
from seisfacies.graph.knowledge import read_graph
from seisfacies.io.attributes.cube import Profile
from seisfacies.io.attributes.matching import match_attributes, profiles_of, warn_of_gaps
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.labels.opening import NO_GRAPH, derive, fits_into, interpret
from seisfacies.io.lines.polarity import equalise_polarity, recall_polarities
from seisfacies.io.options import Polarity
from seisfacies.networks.sizes import SIZE_MULTIPLE, round_up
from seisfacies.settings import DataSettings

# A crop is as tall as the section, since a unit is known by what lies above and below it.
# Its width follows, so that a step costs about the same on any survey.
CROP_AREA = 480 * 768
CROP_MULTIPLE = 4 * SIZE_MULTIPLE  # Suits every --model.trace_stride.
CROPS = Workload(batch_size=2, busy_samples=2**16, sample_bytes=2**12)
# Deformed crops of one place differ, so a batch may hold the labels several times over.
MAX_REPEATS = 4
# Many lines repay longer training, and a few are only learned by heart.
STEPS_PER_CROP, MIN_STEPS = 300, 800
# A CPU's limit keeps a fit within ten minutes on two cores.
MAX_CPU_STEPS, MAX_GPU_STEPS = 2400, 6000
CACHE_BYTES = 2**30
MAX_VALIDATION_LINES = 12
# Scattered picks lie on many lines, with few on each.
MIN_VALIDATION_TRACES, MAX_SPARSE_VALIDATION_LINES = 200, 48


class SeismicDataModule(RandomBatchDataModule):
    """A labelled survey for a `FaciesModule`. Lines are read as they are drawn.

    `setup` opens the survey, holds out lines for validation, and reads or derives the graph.
    Training and validation batches are (batch, channel, sample, trace) amplitudes and attributes,
    each in units of its RMS, and (batch, class, sample, trace) sets of allowed classes: augmented
    crops, and whole lines. A batch to test or predict is a `LabelledLine`.

    Args:
        settings: The survey, its labels, and the size of a batch.
        seed: Chooses the lines that `validation="random"` holds out.
        parent: A run to fine-tune. The labels that it has learned from are not held out.

    Attributes:
        graph: The knowledge graph, with the classes and their age order.
        attributes: What scales each attribute. Set it before `setup`, to keep a run's.
        polarities: How to read each line or section, by its fingerprint. Set it likewise.
        lines: All labelled lines.
        news: Those that are new to the parent.
        training: Those to crop from.
        validation: Those to validate on.
    """

    def __init__(self, settings: DataSettings, seed: int = 0, parent: Parent | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.seed = seed
        self.parent = parent
        self.graph = GraphDataModule(settings.graph)
        self.augmentation = AUGMENTATIONS[settings.augmentation]
        self.attributes: list[Profile] = []
        self.polarities: dict[str, Polarity] = {}
        self.training: list[LabelledLine] = []

    def setup(self, stage: str | None = None) -> None:
        if not self.training:
            self._open()
        super().setup(stage)

    def _open(self) -> None:
        self.dataset = find_dataset(self.settings)
        opened = self.dataset.training()
        recall_polarities([each.survey for each in opened], self.polarities)
        equalise_polarity(opened)
        self.labelled = self._interpret(opened)
        surveys = [survey for survey, _ in self.labelled]
        self.attributes = self.attributes or profiles_of(surveys[0])
        match_attributes(self.attributes, surveys)
        warn_of_gaps(surveys)
        self.lines = lines_of(self.labelled)[:: self.settings.line_step]
        if len(self.graph.classes) < 2:
            only = ", ".join(self.graph.classes.values())
            raise InputError(f"The labels hold only {only}. Label two classes.")
        if all(item.read_sets([*self.graph.classes])[1].all() for item in self.lines):
            raise InputError("Every label lies on a dead or missing trace. Check the line numbers.")
        self.news = find_news(self.lines, self.parent) if self.parent else News(self.lines, False)
        if self.news.is_correction:
            self.split = correction_split(self.lines, self.news.lines)
        else:
            if self.parent:
                self._add_earlier_labels(self.parent)
            is_blind = self.settings.validation == "blind"
            self.split = split_lines(self.lines, self.news.lines, is_blind, self.seed)
        self.validation = evenly_spread(self.split.validation, MAX_VALIDATION_LINES)
        if sum(item.traces.sum() for item in self.validation) < MIN_VALIDATION_TRACES:
            self.validation = evenly_spread(self.split.validation, MAX_SPARSE_VALIDATION_LINES)
        self._prepare(self.split.training or self.lines)

    def _add_earlier_labels(self, parent: Parent) -> None:
        require_earlier_paint(lines_of(self.labelled), parent)
        if parent.ties:
            self.labelled = with_earlier_picks(self.labelled, parent.ties, parent.boundaries)
            match_attributes(self.attributes, [survey for survey, _ in self.labelled])
            self.lines = lines_of(self.labelled)[:: self.settings.line_step]
            labels = dict(self.labelled)
            self.news = News([replace(i, labels=labels[i.survey]) for i in self.news.lines], False)

    def _interpret(self, opened: list[Interpretation]) -> Labelled:
        """Settle the classes: the parent's, if it has them all and nothing else is asked for."""
        graph, parent = self.graph, self.parent
        stated = read_graph(graph.source) if graph.source else NO_GRAPH
        own = parent if parent and any(parent.knows(each.survey) for each in opened) else None
        if own and stated in (NO_GRAPH, own.graph) and fits_into(opened, own.legend):
            graph.legend, graph.knowledge = own.legend, own.graph
        else:
            graph.legend, graph.knowledge = derive(opened, stated, own.legend if own else None)
        if parent:
            edited = (each.without_predictions() for each in opened)
            opened = [each for each in edited if each.coverage.any()] or opened
        return interpret(opened, graph.legend)

    @cached_property
    def tests(self) -> dict[str, Labelled]:
        """The test sets by name. They are opened only now, so that training reads none of them."""
        dataset, geometry = self.dataset, self.labelled[0][0].geometry
        if geometry.unit and self.settings.test_seismic is not None:  # It may be 2D lines.
            record = float(geometry.samples[0]), float(geometry.samples[-1])
            dataset = find_dataset(
                replace(self.settings, resample=geometry.interval, record=record)
            )
        tests = dataset.tests.items()
        opened = {name: interpret(open_set(), self.graph.legend) for name, open_set in tests}
        match_attributes(self.attributes, [s for each in opened.values() for s, _ in each])
        return opened

    def on(self, lines: list[LabelledLine]) -> Self:
        """A copy that trains on `lines`."""
        data = copy.copy(self)
        data._prepare(lines)
        return data

    @property
    def default_steps(self) -> int:
        """By how many crops the labelled lines fill. One of sparse clicks counts in full."""
        crops = sum(len(item.traces) for item in self.lines) / self.traces
        wanted = max(MIN_STEPS, int(round(STEPS_PER_CROP * crops, -2)))
        return min(wanted, MAX_GPU_STEPS if self.gpu else MAX_CPU_STEPS)

    def size_for(self, gpu: Capacity | None) -> None:
        self.gpu = gpu
        self._prepare(self.training)

    def val_dataloader(self) -> DataLoader:
        self.setup()
        return one_at_a_time(self.validation, self._whole)

    def test_dataloader(self) -> DataLoader:
        self.setup()
        if not self.tests:
            raise InputError("There is nothing to test on. Give test_seismic or test_labels.")
        return self.predict_dataloader()

    def predict_dataloader(self) -> DataLoader:
        """The test lines or, if there are none, the labelled lines."""
        self.setup()
        tested = [item for labelled in self.tests.values() for item in lines_of(labelled)]
        return one_at_a_time(tested or self.lines)

    def gather(self, random: np.random.Generator) -> Batch:
        """Crops around random labelled traces."""
        drawn = random.choice(len(self.training), self.batch_size, p=self.chances)
        crops = zip(*(self._crop(self.training[index], random) for index in drawn), strict=True)
        return tuple(torch.stack(each) for each in crops)

    def augment(self, batch: Batch, random: np.random.Generator) -> Batch:
        amplitudes, bits = batch
        seed, wiggles = int(random.integers(2**62)), self.training[0].survey.wiggles
        amplitudes, bits = self.augmentation(amplitudes, bits, self.traces, seed, wiggles)
        return amplitudes, unpack(bits, len(self.graph.classes))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_cached"}

    def _prepare(self, lines: list[LabelledLine]) -> None:
        self.training = lines
        self.chances = line_chances(lines)
        samples = max(item.survey.geometry.shape[2] for item in lines)
        traces = max(len(item.traces) for item in lines)
        sample_bytes = 5 + 4 * len(self.attributes) + len(self.graph.classes) // 8
        self.lines_to_keep = max(1, CACHE_BYTES // (sample_bytes * samples * traces))
        self.samples = round_up(max(samples, 64), SIZE_MULTIPLE)
        self.traces = round_up(min(traces, CROP_AREA // self.samples), CROP_MULTIPLE)
        # An epoch's crops are together as wide as all the labelled lines.
        crops = sum(item.traces.sum() for item in lines) / self.traces
        if self.settings.resize:
            self.samples = self.traces = self.settings.resize
            crops = len(lines)
        most = max(MAX_REPEATS * crops, len(lines))
        filling = CROPS.batch_on(self.gpu, self.samples * self.traces, most)
        self.batch_size = self.settings.batch_size or filling
        self.batches_per_epoch = max(1, round(crops / self.batch_size))

    @cached_property
    def _cached(self) -> Callable[..., Section]:
        classes, size = [*self.graph.classes], self.settings.resize
        return lru_cache(self.lines_to_keep)(partial(Section, classes=classes, size=size))

    def _whole(self, item: LabelledLine) -> tuple[Tensor, Tensor]:
        section = self._cached(item)
        return section.amplitudes[None], unpack(section.bits[None], len(self.graph.classes))

    def _crop(self, item: LabelledLine, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        # In a cube, carried tops did harm.
        is_carried = item.has_only_tops and not item.survey.geometry.is_3d
        tiers = tuple(map(tuple, self.graph.legend.tiers)) if is_carried else ()
        section = self._cached(item, tiers=tiers)
        if self.settings.resize:
            return section.amplitudes, section.bits
        width = self.augmentation.source_traces(self.traces)
        return section.crop(section.centre(self.traces, random), self.samples, width)
