"""A trained model: its networks, and all else that a run folder keeps for prediction."""

from dataclasses import dataclass, field
from typing import Any, Self

import torch
from torch import Tensor, nn

from common.errors import InputError
from common.runs.folder import Run, refusing_damage
from common.training.networks import load_weights, network_to_load
from lithogiat.data.features import Preprocessing
from lithogiat.data.novelty import Novelty
from lithogiat.data.splits import Identity
from lithogiat.io.labels import Label
from lithogiat.module import build_network
from lithogiat.networks import csc
from lithogiat.networks.giat import Transformer
from lithogiat.networks.trees import Trees
from lithogiat.settings import NETWORKS

NOVELTY = "novelty."


class Ensemble(nn.Module):
    """Networks that answer together: the logits are the logarithm of their mean probability."""

    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor) -> Tensor:
        each = torch.stack([member(features).softmax(dim=-1) for member in self.members])
        return each.mean(dim=0).clamp_min(1e-12).log()


@dataclass
class LithologyModel:
    """Networks and their setting.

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
    novelty: Novelty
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
        novelty = {NOVELTY + name: torch.tensor(each) for name, each in vars(self.novelty).items()}
        return self.ensemble.state_dict() | novelty

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        return {
            "classes": [{"value": c, "name": self.label_names.get(c)} for c in self.classes],
            "logs": self.preprocessing.to_plain(),
            "window": self.window,
            "temperature": self.temperature,
            "mnemonics": self.mnemonics,
            "wells": [well._asdict() for well in self.wells],
        }

    @classmethod
    def load(cls, run: Run, network: str | None = None) -> Self:
        """Rebuild a run's model. `network` names the class again, if it was the user's own."""
        with refusing_damage(run.folder):
            saved, settings, weights = run.preprocessing, run.config["model"], run.weights()
            name, members = settings["network"], range(settings["members"])
            novelty = {key: weights.pop(key) for key in list(weights) if key.startswith(NOVELTY)}
            model = cls(
                Ensemble([]),
                Preprocessing.from_plain(saved["logs"]),
                Novelty(**{k.removeprefix(NOVELTY): each.numpy() for k, each in novelty.items()}),
                [entry["value"] for entry in saved["classes"]],
                saved["window"],
                saved["temperature"],
                {entry["value"]: entry["name"] for entry in saved["classes"] if entry["name"]},
                saved["mnemonics"],
                [Identity(**well) for well in saved["wells"]],
            )
        name = network_to_load(name, network, NETWORKS, run.folder)
        in_features = len(model.preprocessing.feature_names)
        filters = len(model.preprocessing.curves), len(model.classes), csc.LENGTH
        networks = [build_network(name, in_features, torch.zeros(filters)) for _ in members]
        model.ensemble = Ensemble(networks).eval()
        load_weights(model.ensemble, weights, name, run.folder)
        return model
