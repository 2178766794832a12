"""`--from_run`: new labels add to what a run knows, and do not replace it.

A model that is trained on a little core forgets all other rock. So the earlier model stays, whole,
and the two answer together. The new labels decide how much say each has.
"""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from common.classes import NO_CLASS
from common.errors import InputError
from common.runs.fitting import FitConfig
from common.runs.folder import Run
from common.training.weights import inherit_weights, with_architecture_of
from common.wells.well import Well
from lithogiat.data.classes import classes_of, translated
from lithogiat.data.datamodule import CSCDataModule
from lithogiat.data.features.novelty import evenly
from lithogiat.inference.mixing import labelled_windows
from lithogiat.networks.ensemble import Earlier, Ensemble
from lithogiat.networks.giat import GIAT
from lithogiat.settings import NETWORKS
from lithogiat.trained import Calibration, LithologyModel

# So many new labels may get half of the say, however many the earlier run had.
ENOUGH_LABELS = 5000
LEAST_RATE = 0.1  # Of the learning rate.
# A run that gives the new labels less than this share of the probability that it expects to give
# means other rocks by them. On a single core of its own field, the least seen was 0.4.
LEAST_FIT = 0.25
SHARES_TRIED = 11
REHEARSED_BED = 8  # Samples.

log = logging.getLogger(__name__)


def starting_from(parent: Run, config: FitConfig) -> tuple[FitConfig, LithologyModel]:
    """`config` with the network and the inputs of `parent`, and its model."""
    settings = with_architecture_of(parent, config.model, ["network"], NETWORKS)
    source = LithologyModel.load(parent, settings.network)
    source.require_gradients("be fine-tuned")
    if config.data.context not in (None, context := source.preprocessing.context):
        raise InputError(
            f"Fine-tuning keeps the inputs of {parent.folder}. Leave out --data.context."
        )
    return replace(config, data=replace(config.data, context=context), model=settings), source


@dataclass
class FineTuning:
    """How new models start from an earlier one, and answer with it.

    Attributes:
        source: The earlier model.
        places: The new index of each of its classes; none if it has no say in the answers.
    """

    source: LithologyModel
    places: list[int]

    @classmethod
    def prepare(cls, source: LithologyModel, data: CSCDataModule) -> Self:
        """Give `data` the classes of `source` too, if its labels mean the same rocks."""
        wells = translated(data.wells, data.label_names, source.classes, source.label_names)
        if _fit(source, wells) < LEAST_FIT:
            log.warning("These labels do not fit the classes of --from_run, so those are not kept.")
            data.inherited = replace(source.preprocessing, geology=None)
            return cls(source, [])
        names = {key: name for key, name in data.label_names.items() if key in classes_of(wells)}
        data.wells, data.label_names = wells, names | source.label_names
        data.classes = classes_of(wells, source.classes)
        if len(data.classes) > len(source.classes):
            data.rehearsed = _rehearsed(source, wells)
        return cls(source, [*map(data.classes.index, source.classes)])

    def share_limits(self, labels: int) -> tuple[float, float]:
        """The least and the most say of so many new labels. The least is their share of all."""
        earlier = self.source.labelled_samples
        return labels / (labels + earlier), labels / (labels + min(earlier, ENOUGH_LABELS))

    def rate_factor(self, labels: int) -> float:
        return max(self.share_limits(labels)[1], LEAST_RATE) if self.places else 1

    def inherit(self, network: nn.Module, member: int) -> None:
        """Start from the source's weights, with each class's own in its new place."""
        earlier = self.source.ensemble.members[member % len(self.source.ensemble.members)]
        own, weights = network.state_dict(), dict(earlier.named_parameters())
        inherit_weights(network, weights)
        if not self.places:
            return
        for name, each in weights.items():
            if len(each.shape) and len(self.places) == len(each) < len(own[name]):
                own[name][self.places] = each.detach()
        if isinstance(network, GIAT) and isinstance(earlier, GIAT):
            network.filters[:, self.places] = earlier.filters

    def join(
        self, final: LithologyModel, folds: list[LithologyModel], held_out: list[list[Well]]
    ) -> None:
        """Add the source to each new model. A fold's say is chosen on the other folds' wells."""
        if not self.places:
            return
        compared = [*map(self._compare, folds, held_out)]
        for index, model in enumerate([*folds, final]):
            others = compared[:index] + compared[index + 1 :]
            self._join(model, self._share(model.labelled_samples, others))

    def kept_calibration(self, model: LithologyModel) -> Calibration | None:
        """The source's, if the new labels of a joined `model` are too few for a better one."""
        new = model.labelled_samples - self.source.labelled_samples
        return self.source.calibration if self.places and self.share_limits(new)[1] < 0.5 else None

    def _join(self, model: LithologyModel, share: float) -> None:
        source = self.source
        model.ensemble.earlier = Earlier(
            source.ensemble, self.places, len(model.classes), 1 - share
        )
        model.labelled_samples += source.labelled_samples
        counts = np.array(model.class_wells)
        counts[self.places] += source.class_wells
        model.class_wells = counts.tolist()
        model.novelty = source.novelty.joined(model.novelty, self.places)
        old, new = source.surroundings, model.surroundings
        model.surroundings = old.joined(new) if old and new else None
        model.unlabelled_minerals = [
            name for name in model.unlabelled_minerals if name in source.unlabelled_minerals
        ]

    def _compare(self, model: LithologyModel, wells: list[Well]) -> Tensor:
        """(sample, 2): the probability of each blind label by the source, and by the new `model`.

        A class that the source lacks is the new model's alone, and is left out.
        """
        features, true = labelled_windows(model, wells, self.source.classes)
        if not len(true):
            return torch.empty(0, 2)
        earlier, new = (_answers(each.ensemble, features, true) for each in (self.source, model))
        true = true[true != NO_CLASS, None]
        new = new[:, self.places] / new[:, self.places].sum(dim=1, keepdim=True)
        return torch.hstack([earlier.gather(1, true), new.gather(1, true)])

    def _share(self, labels: int, held_out: list[Tensor]) -> float:
        """The new model's say: within its limits, that which best predicts the held-out labels."""
        least, most = self.share_limits(labels)
        if not sum(map(len, held_out)):
            return most
        shares, (earlier, new) = np.linspace(least, most, SHARES_TRIED), torch.cat(held_out).T
        return float(max(shares, key=lambda s: float((earlier.lerp(new, s) + 1e-3).log().sum())))


def _fit(source: LithologyModel, wells: list[Well]) -> float:
    """The probability that `source` gives to the labels that it knows, over what it expects."""
    features, true = labelled_windows(source, wells, source.classes)
    if not len(true):
        return 0
    answers = _answers(source.ensemble, features, true)
    return float(answers.gather(1, true[true != NO_CLASS, None]).sum() / (answers**2).sum())


def _rehearsed(source: LithologyModel, wells: list[Well]) -> list[Well]:
    """A log of the source's samples of each class that `wells` lack, as long as their labels.

    Only the new model can tell a new class from the old ones, so it must see all of them.
    """
    novelty, preprocessing = source.novelty, source.preprocessing
    labels, own = np.array(source.classes, object)[novelty.classes.astype(int)], classes_of(wells)
    lacking = np.flatnonzero([label not in own for label in labels])
    if not len(lacking):
        return []
    depths = np.concatenate([well.depth[pd.notna(well.labels)] for well in wells])
    beds = evenly(lacking, max(len(depths) // REHEARSED_BED, len(source.classes)))
    rows = np.random.default_rng(0).permutation(beds).repeat(REHEARSED_BED)
    values = novelty.references[rows] * preprocessing.spread + preprocessing.centre
    depth = np.median(depths) + preprocessing.sampling.step * (np.arange(len(rows)) - len(rows) / 2)
    curves, is_metric = (
        pd.DataFrame(values, columns=preprocessing.curves),
        preprocessing.sampling.is_metric,
    )
    return [Well("", depth, curves, labels[rows], depth_unit_known=is_metric)]


@torch.no_grad()
def _answers(ensemble: Ensemble, features: Tensor, true: Tensor) -> Tensor:
    return ensemble.cpu().eval()(features)[true != NO_CLASS].exp()
