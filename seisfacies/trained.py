"""A trained model: its network, and all else that a run folder keeps for prediction."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import torch
from torch import Tensor

from common.errors import InputError
from common.runs.folder import Run, refusing_damage
from common.settings import plain
from common.training.networks import load_weights, network_to_load
from seisfacies.graph.knowledge import KnowledgeGraph
from seisfacies.graph.tensors import graph_tensors
from seisfacies.io.horizons.ties import SurveyPicks, Ties
from seisfacies.io.survey import Survey
from seisfacies.networks.segmenter import Segmenter
from seisfacies.settings import NETWORKS, ModelSettings

HASHES = ("trace_hashes", "pseudo_labelled_hashes")


@dataclass
class FaciesModel:
    """All that prediction needs.

    Attributes:
        segmenter: The network.
        classes: Label values and their names, in the order of the network's outputs.
        graph: The knowledge graph.
        tiers: Class indices from youngest to oldest; one tier where no order is imposed.
        tops: The horizons that the labels were made from, by the value of the class beneath.
        sampling: The training survey's sample interval and its unit, if it stated them.
        samples: How many samples its traces had.
        resize: The size that sections are resampled to, if any.
        temperature: The divisor of the logits that calibrates confidence.
        centred: Whether the offset was removed from what it trained on. False in format 1.
        trace_hashes: The `LabelledLine.trace_hashes` of all lines that it has trained on.
        pseudo_labelled_hashes: Those of the lines that it has self-trained on.
        ties: The picks that its surfaces pass through. Without them, it fits no surfaces.
    """

    segmenter: Segmenter
    classes: dict[int, str]
    graph: KnowledgeGraph
    tiers: list[list[int]]
    tops: dict[int, str]
    sampling: tuple[float, str] | None
    samples: int
    resize: int | None
    temperature: float = 1.0
    centred: bool = True
    trace_hashes: set[int] = field(default_factory=set)
    pseudo_labelled_hashes: set[int] = field(default_factory=set)
    ties: Ties | None = None

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        named = "tiers", "sampling", "samples", "resize", "temperature", "centred"
        kept = {key: vars(self)[key] for key in named} | {
            "ties": self.ties and self.ties.to_plain()
        }
        return _names(self.classes, self.tops, self.graph) | kept

    @classmethod
    def from_plain(cls, saved: dict[str, Any], settings: ModelSettings) -> Self:
        """A model with an untrained network."""
        classes = {entry["value"]: entry["name"] for entry in saved["classes"]}
        graph = KnowledgeGraph.from_plain(saved["graph"], "The saved graph")
        return cls(
            Segmenter(settings, graph_tensors(graph, [*classes])),
            classes,
            graph,
            tops=dict(enumerate(saved["horizons"], 1)),
            sampling=saved["sampling"] and tuple(saved["sampling"]),
            **{key: saved[key] for key in ("tiers", "samples", "resize", "temperature")},
            centred=saved.get("centred", True),
        )

    @classmethod
    def load(cls, run: Run, network: str | None = None, with_gat: bool = False) -> Self:
        """Rebuild a run's model.

        Args:
            run: The run.
            network: The class again, if it was the user's own.
            with_gat: Build the GAT, to train or explain it. Otherwise the embeddings that it gave
                are enough, and torch-geometric is not imported.
        """
        with refusing_damage(run.folder):
            settings, weights = ModelSettings(**run.config["model"]), run.weights()
            network = network_to_load(settings.network, network, NETWORKS, run.folder)
            if (embeddings := weights.pop("embeddings", None)) is not None and not with_gat:
                settings = replace(settings, embeddings="free")
                weights = {k: each for k, each in weights.items() if not k.startswith("embedder.")}
                weights["embedder.vectors"] = embeddings
            model = cls.from_plain(run.preprocessing, replace(settings, network=network))
            model = replace(model, **{name: set(weights.pop(name).tolist()) for name in HASHES})  # type: ignore[arg-type]
            if ties := run.preprocessing["ties"]:
                model.ties = Ties.from_plain(ties, lambda key: weights.pop(key).numpy())
        load_weights(model.segmenter, weights, network, run.folder)
        return model

    def weights(self) -> dict[str, Tensor]:
        tensors = {key: torch.tensor(sorted(vars(self)[key]), dtype=torch.long) for key in HASHES}
        for embeddings in self.segmenter.encode_graph():
            tensors["embeddings"] = embeddings.detach()
        for key, array in (self.ties.arrays() if self.ties else {}).items():
            tensors[key] = torch.from_numpy(array)
        return self.segmenter.state_dict() | tensors

    def picks_on(self, survey: Survey) -> SurveyPicks | None:
        """The picks that it keeps, if they were made on `survey`."""
        return self.ties.picks_on(survey) if self.ties else None

    @property
    def bodies(self) -> list[int]:
        return [i for i in range(len(self.classes)) if all(i not in tier for tier in self.tiers)]

    @property
    def bases(self) -> dict[int, str]:
        return {}

    def require_same_sampling(self, survey: Survey) -> None:
        """Refuse a survey in which the same wavelet would span another number of samples."""
        given = sampling_of(survey)
        if given and self.sampling and given != self.sampling:
            raise InputError(
                f"{survey.name} is sampled every {given[0]:g} {given[1]}, and this run was trained "
                f"at {self.sampling[0]:g} {self.sampling[1]}. Resample it, or label a few of its "
                "lines and train with --from_run."
            )


def describe(
    classes: dict[int, str],
    graph: KnowledgeGraph,
    tiers: list[list[int]],
    tops: dict[int, str],
    survey: Survey,
    resize: int | None,
) -> dict[str, Any]:
    """The plain data of a model that has yet to learn from `survey`."""
    shape = {"sampling": sampling_of(survey), "samples": survey.geometry.shape[2], "resize": resize}
    return plain(_names(classes, tops, graph) | shape | {"tiers": tiers, "temperature": 1.0})


def _names(classes: dict[int, str], tops: dict[int, str], graph: KnowledgeGraph) -> dict[str, Any]:
    return {
        "classes": [{"value": value, "name": name} for value, name in classes.items()],
        "horizons": list(tops.values()),
        "graph": graph.to_plain(),
    }


def sampling_of(survey: Survey) -> tuple[float, str] | None:
    geometry = survey.geometry
    return (geometry.interval, geometry.unit) if geometry.unit else None
