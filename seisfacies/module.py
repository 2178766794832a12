"""The LightningModule that trains every seismic network."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import DistributedSampler

from common.errors import InputError
from common.metrics import segmentation_scores
from common.settings import plain
from common.training.devices.compiling import compiled
from common.training.module import OTHER_DATA, Classifier
from common.training.muon import Muon
from common.training.networks import network_to_load
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.lines import LabelledLine
from seisfacies.data.sets import is_labelled, loss_and_posterior, nearest_allowed, pooled
from seisfacies.inference.evaluation.scoring import SegmentationMetrics, comparable, score_lines
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.io.attributes.matching import match_attributes
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.networks.sizes import resized
from seisfacies.settings import NETWORKS, ModelSettings
from seisfacies.trained import FaciesModel, describe

DICE_WEIGHT = 0.5
WEIGHT_DECAY = 0.15
PAPER_DECAY_PER_EPOCH = 0.96
STEPS_WORTH_COMPILING = 10_000


class PredictedLine(NamedTuple):
    """A line's (sample, trace) facies, as the labels' own values or 255, and their confidence."""

    name: str
    facies: np.ndarray
    confidence: np.ndarray


class FaciesModule(Classifier):
    """GAT-UKAN, or another network in its place. Make one with `for_data`.

    Example:
        >>> data = SeismicDataModule(DataSettings(seismic="survey.sgy", labels="picks"))
        >>> Trainer(max_steps=1500).fit(FaciesModule.for_data(data), data)

    Args:
        model: The `ModelSettings`, as a dict.
        description: The classes, the graph and the sampling, as a run folder keeps them.
        batches_per_epoch: One pass over the labels, by which the paper's learning rate falls.
        network: Your own network, as my_module.Net. A checkpoint never imports code, so give this
            to `load_from_checkpoint`.
    """

    def __init__(
        self,
        model: dict[str, Any],
        description: dict[str, Any],
        batches_per_epoch: int,
        network: str | None = None,
    ) -> None:
        super().__init__(len(description["classes"]), segmentation_scores)
        self.save_hyperparameters(ignore="network")
        name = network_to_load(model["network"], network, NETWORKS, "This checkpoint")
        self.settings = replace(ModelSettings(**model), network=name)
        self.trained = FaciesModel.from_plain(description, self.settings)
        self.segmenter = self.trained.segmenter
        self._compiled: Callable[..., Tensor] | None = None

    @classmethod
    def for_data(cls, data: SeismicDataModule, settings: ModelSettings | None = None) -> Self:
        """An untrained module, with the classes and the graph of `data`."""
        data.setup()
        settings, graph = settings or ModelSettings(), data.graph
        survey = data.lines[0].survey
        description = describe(graph.legend, graph.knowledge, survey, data.settings.resize)
        description["polarities"] = {
            each.whole.fingerprint: each.polarity or "normal" for each, _ in data.labelled
        }
        as_picked = data.labelled[0][1].interpretation.line_names
        description["line_names"] = as_picked | (data.settings.line_names or {})
        description["attributes"] = [each._asdict() for each in data.attributes]
        return cls(plain(settings), description, data.batches_per_epoch, settings.network)

    def require_made_for(self, data: SeismicDataModule) -> None:
        data.setup()
        if [*self.trained.classes.items()] != [*data.graph.classes.items()]:
            raise InputError(OTHER_DATA.format("other classes"))
        if self.trained.resize != data.settings.resize:
            raise InputError(OTHER_DATA.format(f"resize={self.trained.resize}"))
        self.trained.require_same_sampling(data.lines[0].survey)
        match_attributes(self.trained.attributes, [survey for survey, _ in data.labelled])

    def __getstate__(self) -> dict[str, Any]:
        """A copy must not run this module's compiled network in place of its own."""
        return super().__getstate__() | {"_compiled": None, "_predictor": None}

    def forward(self, amplitudes: Tensor) -> Tensor:
        """(batch, class, sample, trace) logits for (batch, channel, sample, trace) input."""
        return self.segmenter(amplitudes)

    def compile_for(self, steps: float) -> None:
        """Compile for the crops, if so many steps repay it. Whole lines still run uncompiled."""
        wanted = self.settings.compile
        if not self._compiled and (steps >= STEPS_WORTH_COMPILING if wanted is None else wanted):
            self._compiled = compiled(self.segmenter.network.forward, dynamic=False)

    def on_train_start(self) -> None:
        super().on_train_start()
        self.compile_for(self.trainer.estimated_stepping_batches)

    def classify(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        """A batch's logits and its sets of allowed classes, both (batch, class, sample, trace)."""
        amplitudes, allowed = batch
        if not self.training:
            return self(amplitudes), allowed
        network = self._compiled or self.segmenter.network
        logits = coarse_logits(network, amplitudes, self.segmenter.encode_graph())
        return logits, pooled(allowed, logits.shape[3])

    def loss(self, logits: Tensor, allowed: Tensor) -> Tensor:
        labelled, probabilities = is_labelled(allowed)[:, None].float(), logits.softmax(1)
        loss, targets = loss_and_posterior(probabilities, allowed)
        if self.settings.loss == "bce":
            losses = F.binary_cross_entropy_with_logits(logits, targets, labelled, reduction="sum")
            return losses / (labelled.sum().clamp_min(1) * logits.shape[1])
        return loss + DICE_WEIGHT * _dice_loss(probabilities * labelled, targets * labelled)

    def true_classes(self, predicted: Tensor, allowed: Tensor) -> Tensor:
        return nearest_allowed(predicted, allowed)

    def on_test_start(self) -> None:
        lines = self.trainer.test_dataloaders.dataset  # type: ignore[union-attr]
        self._prepare_for(lines)
        labelled = [*dict.fromkeys((item.survey, item.labels) for item in lines)]
        self._tested = SegmentationMetrics(self.trained, comparable(self.trained, labelled))

    def test_step(self, item: LabelledLine, index: int) -> None:
        """Score a line as `seisfacies test` does when it predicts each line alone."""
        sampler = self.trainer.test_dataloaders.sampler  # type: ignore[union-attr]
        if isinstance(sampler, DistributedSampler):
            place = index * sampler.num_replicas + sampler.rank
            if place >= len(sampler.dataset):  # type: ignore[arg-type]
                return  # Lightning repeats some lines, to give each device as many.
        [(_, labels)] = comparable(self.trained, [(item.survey, item.labels)])
        score_lines(self._predictor, [replace(item, labels=labels)], self._tested)

    def on_test_epoch_end(self) -> None:
        for state in self._tested.states:
            state.copy_(self.trainer.strategy.reduce(state.to(self.device), reduce_op="sum"))
        self.log_scores("test", self._tested.compute())

    def on_predict_start(self) -> None:
        self._prepare_for(self.trainer.predict_dataloaders.dataset)  # type: ignore[union-attr]

    def _prepare_for(self, lines: list[LabelledLine]) -> None:
        surveys = [*dict.fromkeys(item.survey for item in lines)]
        match_amplitudes(self.trained, surveys, refuse=False)
        self._predictor = Predictor(self.trained, self.hardware, self.device)

    def predict_step(self, item: LabelledLine, index: int) -> PredictedLine:
        self.trained.require_same_sampling(item.survey)
        answer = self._predictor.section(item.survey.channels(item.line), item.survey)
        facies = np.array([*self.trained.classes, BLANK])[answer.classes.cpu().numpy()]
        return PredictedLine(item.name, facies.T, answer.confidence.cpu().numpy().T)

    def configure_optimizers(self) -> Any:
        rate = self.settings.learning_rate
        if self.settings.optimizer == "muon":
            is_bf16 = self.trainer.precision == "bf16-mixed"
            dtype = torch.bfloat16 if is_bf16 else torch.float32
            return self.scheduled(Muon(self, rate, WEIGHT_DECAY, dtype))
        batches_per_step = self.trainer.world_size * self.trainer.accumulate_grad_batches
        epoch = -(-self.hparams["batches_per_epoch"] // batches_per_step)
        adam = torch.optim.Adam(self.parameters(), rate, fused=self.can_fuse_optimizer)
        return self.scheduled(adam, lambda step: PAPER_DECAY_PER_EPOCH ** (step // epoch))


def coarse_logits(
    network: Callable[..., Tensor], amplitudes: Tensor, embeddings: tuple[Tensor, ...]
) -> Tensor:
    """Logits at every sample, but at the network's own traces: neighbours have like labels."""
    logits = network(amplitudes, *embeddings).float()
    return resized(logits.contiguous(), (amplitudes.shape[2], logits.shape[3]))


def _dice_loss(probabilities: Tensor, targets: Tensor) -> Tensor:
    """One less the mean overlap of the classes in a batch, so that a thin unit counts as much."""
    overlap, predicted, true = (
        each.sum(dim=(0, 2, 3)) for each in (probabilities * targets, probabilities, targets)
    )
    present = true >= 1
    return ((1 - 2 * overlap / (predicted + true + 1)) * present).sum() / present.sum().clamp_min(1)
