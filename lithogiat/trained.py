"""A trained model: its networks, and all else that a run folder keeps for prediction."""

from dataclasses import dataclass, field
from typing import Any, Self

import torch
from torch import Tensor

from common.errors import InputError
from common.runs.folder import Run, refusing_damage
from common.settings import plain
from common.training.networks import load_weights, network_to_load
from lithogiat.data.features import Preprocessing
from lithogiat.data.identity import Identity
from lithogiat.data.novelty import Novelty
from lithogiat.io.labels import Label
from lithogiat.networks import csc
from lithogiat.networks.ensemble import Ensemble, build_network
from lithogiat.networks.giat import Transformer
from lithogiat.networks.trees import Trees
from lithogiat.settings import NETWORKS

NOVELTY = "novelty."


@dataclass
class LithologyModel:
    """All that prediction needs.

    Attributes:
        ensemble: The networks.
        preprocessing: How a well becomes their features.
        novelty: What the labelled rock was like.
        classes: The labels, in the order of the networks' outputs.
        window: Samples that a network sees at once.
        temperature: The divisor of the logits that calibrates confidence.
        label_names: The names of label codes, where they are known.
        mnemonics: The user's own mnemonics.
        wells: Every well whose labels it has learned from.
    """

    ensemble: Ensemble
    preprocessing: Preprocessing
    novelty: Novelty = field(init=False)
    classes: list[Label]
    window: int
    temperature: float = 1.0
    label_names: dict[Label, str] = field(default_factory=dict)
    mnemonics: dict[str, list[str]] = field(default_factory=dict)
    wells: list[Identity] = field(default_factory=list)

    def name_of(self, label: Label) -> str:
        return f"{label} {self.label_names.get(label, '')}".strip()

    @property
    def has_attention(self) -> bool:
        return isinstance(self.ensemble.members[0], Transformer)

    def require_gradients(self, purpose: str) -> None:
        if isinstance(self.ensemble.members[0], Trees):
            raise InputError(f"XGBoost's trees cannot {purpose}. Name the run of a network.")

    def weights(self) -> dict[str, Tensor]:
        return self.ensemble.state_dict() | self.novelty_tensors()

    def novelty_tensors(self) -> dict[str, Tensor]:
        return {NOVELTY + name: torch.tensor(each) for name, each in vars(self.novelty).items()}

    def take_novelty(self, tensors: dict[str, Tensor]) -> None:
        """Move what `novelty_tensors` gave out of `tensors`."""
        keys = [key for key in tensors if key.startswith(NOVELTY)]
        arrays = {key.removeprefix(NOVELTY): tensors.pop(key).cpu().numpy() for key in keys}
        self.novelty = Novelty(**arrays)

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        return describe(self.preprocessing, self.classes, self.label_names, self.window) | {
            "temperature": self.temperature,
            "mnemonics": self.mnemonics,
            "wells": [well._asdict() for well in self.wells],
        }

    @classmethod
    def from_plain(cls, saved: dict[str, Any], network: str, members: int) -> Self:
        """A model with untrained networks, and as yet no `novelty`."""
        preprocessing, classes = Preprocessing.from_plain(saved["logs"]), saved["classes"]
        features = len(preprocessing.feature_names)
        filters = len(preprocessing.curves), len(classes), csc.LENGTH
        networks = [build_network(network, features, torch.zeros(filters)) for _ in range(members)]
        return cls(
            Ensemble(networks),
            preprocessing,
            [entry["value"] for entry in classes],
            saved["window"],
            saved["temperature"],
            {entry["value"]: entry["name"] for entry in classes if entry["name"]},
            saved["mnemonics"],
            [Identity(**well) for well in saved["wells"]],
        )

    @classmethod
    def load(cls, run: Run, network: str | None = None) -> Self:
        """Rebuild a run's model. `network` names the class again, if it was the user's own."""
        with refusing_damage(run.folder):
            settings, weights = run.config["model"], run.weights()
            name = network_to_load(settings["network"], network, NETWORKS, run.folder)
            model = cls.from_plain(run.preprocessing, name, settings["members"])
            model.take_novelty(weights)
        load_weights(model.ensemble.eval(), weights, name, run.folder)
        return model


def describe(
    preprocessing: Preprocessing, classes: list[Label], names: dict[Label, str], window: int
) -> dict[str, Any]:
    """The plain data of a model that has yet to learn."""
    return {
        "classes": [{"value": label, "name": names.get(label)} for label in classes],
        "logs": plain(preprocessing.to_plain()),
        "window": window,
        "temperature": 1.0,
        "mnemonics": {},
        "wells": [],
    }
