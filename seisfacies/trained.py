"""A trained model: its module, and all else that a run folder keeps for prediction."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from common.errors import InputError
from common.runs.folder import Run, refusing_damage
from common.training.networks import load_weights, network_to_load
from seisfacies.graph.datamodule import graph_tensors
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.io.survey import Survey
from seisfacies.module import FaciesModule
from seisfacies.settings import NETWORKS, ModelSettings

MARKS = {"marks": "marks", "guessed_marks": "pseudo_labelled_hashes"}


@dataclass
class FaciesModel:
    """A network and its setting.

    Attributes:
        module: The network.
        classes: Label values and their names, in the order of the network's outputs.
        graph: The knowledge graph.
        tiers: Class indices from youngest to oldest; one tier where no order is imposed.
        tops: The horizons that the labels were made from, by the value of the class beneath.
        sampling: The training survey's sample interval and its unit, if it stated them.
        samples: How many samples its traces had.
        resize: The size that sections are resampled to, if any.
        temperature: The divisor of the logits that calibrates confidence.
        marks: The `LabelledLine.marks` of all lines that it has trained on.
        pseudo_labelled_hashes: Those of the lines that it has self-trained on.
    """

    module: FaciesModule
    classes: dict[int, str]
    graph: KnowledgeGraph
    tiers: list[list[int]]
    tops: dict[int, str]
    sampling: tuple[float, str] | None
    samples: int
    resize: int | None
    temperature: float = 1.0
    marks: set[int] = field(default_factory=set)
    pseudo_labelled_hashes: set[int] = field(default_factory=set)

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        return {
            "classes": [{"value": value, "name": name} for value, name in self.classes.items()],
            "horizons": list(self.tops.values()),
            "graph": self.graph.to_plain(),
            "tiers": self.tiers,
            "sampling": self.sampling,
            "samples": self.samples,
            "resize": self.resize,
            "temperature": self.temperature,
        }

    @classmethod
    def load(cls, run: Run, network: str | None = None) -> Self:
        """Rebuild a run's model. `network` names the class again, if it was the user's own."""
        with refusing_damage(run.folder):
            saved, settings = run.preprocessing, ModelSettings(**run.config["model"])
            classes = {entry["value"]: entry["name"] for entry in saved["classes"]}
            graph = KnowledgeGraph.from_plain(saved["graph"], run.folder)
            kept = {key: saved[key] for key in ("tiers", "samples", "resize", "temperature")}
            weights = run.weights()
            kept |= {name: set(weights.pop(key).tolist()) for key, name in MARKS.items()}
            kept["tops"] = dict(enumerate(saved["horizons"], 1))
            kept["sampling"] = saved["sampling"] and tuple(saved["sampling"])
        network = network_to_load(settings.network, network, NETWORKS, run.folder)
        module = FaciesModule(replace(settings, network=network), graph_tensors(graph, [*classes]))
        load_weights(module, weights, network, run.folder)
        return cls(module, classes, graph, **kept)

    def weights(self) -> dict[str, Tensor]:
        marks = {
            key: torch.tensor(sorted(vars(self)[name]), dtype=torch.long)
            for key, name in MARKS.items()
        }
        return self.module.state_dict() | marks

    @property
    def horizon_names(self) -> dict[int, str]:
        """The name of the top of each class index that has an age, from the top down."""
        names = [self.tops.get(value, f"Top {name}") for value, name in self.classes.items()]
        tiers = self.tiers if len(self.tiers) > 1 else []
        return {index: names[index] for tier in tiers for index in tier}

    def horizons(self, tops: np.ndarray) -> dict[str, np.ndarray]:
        """Those of the (class, inline, crossline) `tops` that are horizons, named, top down.

        Classes with no age order may repeat down a trace, so their tops are no surfaces.
        """
        named = self.horizon_names.items()
        return {name: tops[index] for index, name in named if np.isfinite(tops[index]).any()}

    def require_same_sampling(self, survey: Survey) -> None:
        """Refuse a survey in which the same wavelet would span another number of samples."""
        given = sampling_of(survey)
        if given and self.sampling and given != self.sampling:
            raise InputError(
                f"{survey.name} is sampled every {given[0]:g} {given[1]}, and this run was trained "
                f"at {self.sampling[0]:g} {self.sampling[1]}. Resample it, or label a few of its "
                "lines and train with --from_run."
            )


def sampling_of(survey: Survey) -> tuple[float, str] | None:
    geometry = survey.geometry
    return (geometry.interval, geometry.unit) if geometry.unit else None
