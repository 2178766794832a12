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
from seisfacies.graph.legend import Legend
from seisfacies.graph.tensors import graph_tensors
from seisfacies.io.attributes.cube import Profile
from seisfacies.io.horizons.ties import SurveyPicks, Ties
from seisfacies.io.labels.strokes import Strokes
from seisfacies.io.lines.misties import with_crossing_picks
from seisfacies.io.options import Polarity
from seisfacies.io.survey import Survey
from seisfacies.io.wells.well import PlacedWell, paths_of, wells_from_plain, wells_to_plain
from seisfacies.networks.segmenter import Segmenter
from seisfacies.settings import NETWORKS, ModelSettings

HASHES = ("trace_hashes", "pseudo_labelled_hashes", "label_hashes")


@dataclass
class FaciesModel:
    """All that prediction needs.

    Attributes:
        segmenter: The network.
        legend: The classes, in the order of the network's outputs, with their ages and horizons.
        graph: The knowledge graph.
        sampling: The training survey's sample interval and its unit, if it stated them.
        samples: How many samples its traces had.
        resize: The size that sections are resampled to, if any.
        attributes: Those that it takes after the amplitudes.
        first_z: The time or depth at which its traces began, if it stated that.
        temperature: The divisor of the logits that calibrates confidence.
        reliability: By horizon, the factor that calibrates its confidence.
        centred: Whether the offset was removed from what it trained on. False in format 1.
        polarities: How it read each survey that it trained on, by the whole's `fingerprint`.
        line_names: What its picks called each 2D line, by the name of its file.
        trace_hashes: The `LabelledLine.trace_hashes` of all lines that it has trained on.
        pseudo_labelled_hashes: Those of the lines that a run of format 1 has self-trained on.
        label_hashes: Those of its labels, by which a later run knows the new ones.
        ties: The picks that its surfaces pass through. Without them, it fits no surfaces.
        strokes: The painted corrections that it has not trained on.
        wells: Those that it was given, with their tops and lithology.
    """

    segmenter: Segmenter
    legend: Legend
    graph: KnowledgeGraph
    sampling: tuple[float, str] | None
    samples: int
    resize: int | None
    attributes: list[Profile] = field(default_factory=list)
    first_z: float | None = None
    temperature: float = 1.0
    reliability: dict[str, float] = field(default_factory=dict)
    centred: bool = True
    polarities: dict[str, Polarity] = field(default_factory=dict)
    line_names: dict[str, str] = field(default_factory=dict)
    trace_hashes: set[int] = field(default_factory=set)
    pseudo_labelled_hashes: set[int] = field(default_factory=set)
    label_hashes: set[int] = field(default_factory=set)
    ties: Ties | None = None
    strokes: Strokes | None = None
    wells: list[PlacedWell] = field(default_factory=list)

    @property
    def classes(self) -> dict[int, str]:
        return self.legend.classes

    @property
    def tiers(self) -> list[list[int]]:
        """The age order to decode under: the legend's, unless the settings turn it off."""
        is_ordered = self.segmenter.settings.ordered_decoding
        return self.legend.tiers if is_ordered else Legend.unordered(self.classes).tiers

    @property
    def bodies(self) -> list[int]:
        return self.legend.bodies if self.segmenter.settings.ordered_decoding else []

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        named = "sampling", "samples", "resize", "first_z", "temperature", "centred", "polarities"
        parts: dict[str, Any] = {
            "graph": self.graph.to_plain(),
            "ties": self.ties and self.ties.to_plain(),
        }
        parts["strokes"] = self.strokes and self.strokes.survey
        parts["reliability"], parts["line_names"] = self.reliability, self.line_names
        parts["wells"] = wells_to_plain(self.wells)
        parts["attributes"] = [each._asdict() for each in self.attributes]
        return self.legend.to_plain() | {key: vars(self)[key] for key in named} | parts

    @classmethod
    def from_plain(cls, saved: dict[str, Any], settings: ModelSettings) -> Self:
        """A model with an untrained network."""
        legend = Legend.from_plain(saved)
        graph = KnowledgeGraph.from_plain(saved["graph"], "The saved graph")
        attributes = [Profile(**each) for each in saved.get("attributes", ())]
        return cls(
            Segmenter(settings, graph_tensors(graph, [*legend.classes]), 1 + len(attributes)),
            legend,
            graph,
            sampling=saved["sampling"] and tuple(saved["sampling"]),
            **{key: saved[key] for key in ("samples", "resize", "temperature")},
            attributes=attributes,
            first_z=saved.get("first_z"),
            reliability=saved.get("reliability", {}),
            centred=saved.get("centred", True),
            polarities=saved.get("polarities", {}),
            line_names=saved.get("line_names", {}),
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
            if painted := run.preprocessing.get("strokes"):
                model.strokes = Strokes(painted, weights.pop("strokes").numpy())
            wells = run.preprocessing.get("wells", [])
            model.wells = wells_from_plain(wells, lambda key: weights.pop(key).numpy())
        load_weights(model.segmenter, weights, network, run.folder)
        return model

    def weights(self) -> dict[str, Tensor]:
        tensors = {key: torch.tensor(sorted(vars(self)[key]), dtype=torch.long) for key in HASHES}
        for embeddings in self.segmenter.encode_graph():
            tensors["embeddings"] = embeddings.detach()
        if self.strokes:
            tensors["strokes"] = torch.from_numpy(self.strokes.stretches)
        for key, array in (
            (self.ties.arrays() if self.ties else {}) | paths_of(self.wells)
        ).items():
            tensors[key] = torch.from_numpy(array)
        return self.segmenter.state_dict() | tensors

    def picks_on(self, survey: Survey) -> SurveyPicks | None:
        """The picks that it keeps, if they were made on `survey`."""
        return self.ties.picks_on(survey) if self.ties else None

    def guides_on(self, survey: Survey) -> SurveyPicks | None:
        """What its surfaces pass through: its picks there, and those of 2D lines that cross."""
        return with_crossing_picks(self.ties, survey) if self.ties else None

    def samples_cut_from(self, survey: Survey) -> int | None:
        """If the record of `survey` is a part of the training one: how many samples lie above."""
        geometry = survey.geometry
        if self.first_z is None or self.resize or sampling_of(survey) != self.sampling:
            return None
        cut = round((float(geometry.samples[0]) - self.first_z) / geometry.interval)
        return cut if 0 <= cut <= self.samples - len(geometry.samples) else None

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
    legend: Legend, graph: KnowledgeGraph, survey: Survey, resize: int | None
) -> dict[str, Any]:
    """The plain data of a model that has yet to learn from `survey`."""
    shape = {"sampling": sampling_of(survey), "samples": survey.geometry.shape[2], "resize": resize}
    first = {"first_z": float(survey.geometry.samples[0]) if survey.geometry.unit else None}
    described = legend.to_plain() | {"graph": graph.to_plain(), "temperature": 1.0}
    return plain(described | shape | first)


def sampling_of(survey: Survey) -> tuple[float, str] | None:
    geometry = survey.geometry
    return (geometry.interval, geometry.unit) if geometry.unit else None
