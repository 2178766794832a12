"""The seismic DataModule: augmented crops to train on, and whole lines to validate on."""

import copy
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import DataLoader

from common.classes import NO_CLASS
from common.errors import InputError
from common.training.batches import RandomBatchDataModule, one_at_a_time
from seisfacies.data.datasets import find_dataset
from seisfacies.data.lines import Labelled, LabelledLine, classes_of, evenly_spread, lines_of
from seisfacies.data.splits import split_lines
from seisfacies.data.transforms import AUGMENTATIONS
from seisfacies.graph.datamodule import GraphDataModule
from seisfacies.graph.derivation import Successions
from seisfacies.networks.sizes import SIZE_MULTIPLE, normalised, resized, round_up
from seisfacies.settings import DataSettings

# A crop is as tall as the section, since a unit is known by what lies above and below it.
# Its width follows, so that a step costs about the same on any survey.
CROP_AREA = 480 * 768
CROP_MULTIPLE = 4 * SIZE_MULTIPLE  # Suits every --model.trace_stride.
CACHE_BYTES = 2**30
MAX_VALIDATION_LINES = 12
MAX_GRAPH_LINES = 100


class SeismicDataModule(RandomBatchDataModule):
    """A labelled survey for a `FaciesModule`. Lines are read as they are drawn.

    `setup` opens the survey, holds out lines for validation, and reads or derives the graph.
    Training and validation batches are (batch, 1, sample, trace) amplitudes, in units of the
    survey's RMS, and (batch, sample, trace) class indices: augmented crops, and whole lines.
    A batch to test or predict is a `LabelledLine`, which the module reads in its own classes.

    Args:
        settings: The survey, its labels, and the size of a batch.
        seed: Chooses the lines that `validation="random"` holds out.
        seen: The trace hashes of a run to fine-tune. Its lines are not held out.

    Attributes:
        graph: The knowledge graph, with the classes and their age order.
        lines: All labelled lines.
        training: Those to crop from.
        validation: Those to validate on.
    """

    def __init__(self, settings: DataSettings, seed: int = 0, seen: Collection[int] = ()) -> None:
        super().__init__()
        self.settings = settings
        self.seed = seed
        self.seen = seen
        self.graph = GraphDataModule(settings.graph)
        self.augmentation = AUGMENTATIONS[settings.augmentation]
        self.training: list[LabelledLine] = []

    def setup(self, stage: str | None = None) -> None:
        if self.training:
            return
        self.dataset = find_dataset(self.settings)
        self.labelled = self.dataset.training()
        self.lines = lines_of(self.labelled)[:: self.settings.line_step]
        classes = classes_of(self.labelled)
        if len(classes) < 2:
            only = ", ".join(classes.values())
            raise InputError(f"The labels hold only {only}. Label two classes.")
        sample = evenly_spread(self.lines, MAX_GRAPH_LINES)
        successions = Successions(item.read([*classes])[1] for item in sample)
        if not successions.counts:
            raise InputError("Every label lies on a dead or missing trace. Check the line numbers.")
        self.graph.fit(classes, successions)
        is_blind = self.settings.validation == "blind"
        self.split = split_lines(self.lines, self.seen, is_blind, self.seed)
        self.validation = evenly_spread(self.split.validation, MAX_VALIDATION_LINES)
        self._prepare(self.split.training, ())

    @cached_property
    def tests(self) -> dict[str, Labelled]:
        """The test sets by name. They are opened only now, so that training reads none of them."""
        return {name: open_set() for name, open_set in self.dataset.tests.items()}

    def on(self, lines: list[LabelledLine], pseudo_labelled: Sequence[LabelledLine] = ()) -> Self:
        """A copy that trains on `lines`. Any `pseudo_labelled` ones give half of the crops."""
        data = copy.copy(self)
        data._prepare(lines, pseudo_labelled)
        return data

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

    def draw(self, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Crops around random labelled traces, augmented on the Trainer's device if it has one."""
        chances = self.labelled_traces / self.labelled_traces.sum()
        drawn = random.choice(len(self.training), self.settings.batch_size, p=chances)
        lines = [self.training[index] for index in drawn]
        if self.pseudo_labelled:
            for place in range(random.integers(2), len(lines), 2):
                lines[place] = self.pseudo_labelled[random.integers(len(self.pseudo_labelled))]
        device = self.trainer.strategy.root_device if self.trainer else "cpu"
        crops = zip(*(self._crop(item, random) for item in lines), strict=True)
        amplitudes, classes = (torch.stack(each).to(device, non_blocking=True) for each in crops)
        seed = int(random.integers(2**62))
        amplitudes, classes = self.augmentation(amplitudes, classes, self.traces, seed)
        return amplitudes[:, None], classes

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_cached"}

    def _prepare(self, lines: list[LabelledLine], pseudo_labelled: Sequence[LabelledLine]) -> None:
        self.training, self.pseudo_labelled = lines, list(pseudo_labelled)
        self.labelled_traces = np.array([item.traces.sum() for item in lines])
        samples = max(item.survey.geometry.shape[2] for item in lines)
        traces = max(len(item.traces) for item in lines)
        self.lines_to_keep = max(1, CACHE_BYTES // (5 * samples * traces))
        self.samples = round_up(max(samples, 64), SIZE_MULTIPLE)
        self.traces = round_up(min(traces, CROP_AREA // self.samples), CROP_MULTIPLE)
        # An epoch's crops are together as wide as all the labelled lines.
        crops = self.labelled_traces.sum() / self.traces
        if self.settings.resize:
            self.samples = self.traces = self.settings.resize
            crops = len(lines)
        self.batches_per_epoch = max(1, round(crops / self.settings.batch_size))

    @cached_property
    def _cached(self) -> Callable[[LabelledLine], tuple[Tensor, Tensor, np.ndarray]]:
        return lru_cache(self.lines_to_keep)(self._read)

    def _whole(self, item: LabelledLine) -> tuple[Tensor, Tensor]:
        amplitudes, classes, _ = self._cached(item)
        return amplitudes[None, None], classes[None].long()

    def _read(self, item: LabelledLine) -> tuple[Tensor, Tensor, np.ndarray]:
        """A line's amplitudes and class indices, and each trace's chance of being cropped."""
        values, indices = item.read([*self.graph.classes])
        amplitudes, classes = normalised(values, item.survey.scale), torch.from_numpy(indices)
        if size := self.settings.resize:
            amplitudes = resized(amplitudes[None, None], (size, size))[0, 0]
            classes = F.interpolate(classes[None, None].float(), size, mode="nearest-exact")[0, 0]
        return amplitudes.contiguous(), classes.to(torch.int8), _chances(indices)

    def _crop(self, item: LabelledLine, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        amplitudes, classes, chances = self._cached(item)
        samples, traces = classes.shape
        if self.settings.resize:
            return amplitudes, classes
        trace = random.choice(traces, p=chances)
        # Crops may hang a little over a line's ends, as the padding at prediction does.
        margin = min(self.traces * 3 // 8, traces // 2)
        centre = np.clip(trace + random.integers(-margin, margin + 1), margin, traces - margin)
        width = self.augmentation.source_traces(self.traces)
        left = int(centre) - width // 2
        sides = [-left, left + width - traces, 0, self.samples - samples]  # Negative padding cuts.
        return F.pad(amplitudes, sides), F.pad(classes, sides, value=NO_CLASS)


def _chances(classes: np.ndarray) -> np.ndarray:
    """Weigh traces so that each class of a line, however rare, draws crops equally often."""
    indices = classes.astype(np.intp) - NO_CLASS
    weights = 1 / np.bincount(indices.ravel()).clip(1)
    weights[0] = 1e-12  # Unlabelled; not zero, as every label of a line may lie on dead traces.
    by_trace = weights[indices].sum(axis=0)
    return by_trace / by_trace.sum()
