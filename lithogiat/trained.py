"""A trained model: its networks, and all else that a run folder keeps for prediction."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit, logit, softmax
from torch import Tensor

from common.errors import InputError
from common.runs.folder import Run, refusing_damage
from common.settings import plain
from common.training.networks import load_weights, network_to_load
from common.wells.labels import Label
from lithogiat.data.features.geology import Geology
from lithogiat.data.features.novelty import Novelty
from lithogiat.data.features.preprocessing import Preprocessing
from lithogiat.data.features.surroundings import Surroundings
from lithogiat.data.identity import Identity
from lithogiat.io.codes import class_codes
from lithogiat.io.writing import Legend
from lithogiat.networks import csc
from lithogiat.networks.ensemble import Earlier, Ensemble, build_network
from lithogiat.networks.giat import Transformer
from lithogiat.networks.trees import Trees
from lithogiat.settings import NETWORKS

NOVELTY, GEOLOGY, SURROUNDINGS = "novelty.", "geology.", "surroundings."


@dataclass
class Calibration:
    """What makes a model's confidence and its ranges of thickness hold in a new well.

    Attributes:
        temperature: The divisor of the logits at a depth with four curves or more.
        sparse_temperatures: The divisors at a depth with one curve, and with two or three.
        thickness_error: The half-width of a thickness's range, in its own scale of doubt.
        confidence_line: The slope and the intercept that take the log-odds of the likeliest class
            to those of being right (Platt scaling).
        one_well_odds: What is added to those where the class was learned from one well only.
    """

    temperature: float = 1.0
    sparse_temperatures: list[float] = field(default_factory=lambda: [1.0, 1.0])
    thickness_error: float = 1.0
    confidence_line: list[float] = field(default_factory=lambda: [1.0, 0.0])
    one_well_odds: float = 0.0

    def probabilities(self, logits: np.ndarray, curve_counts: np.ndarray) -> np.ndarray:
        return softmax(logits / self.temperatures(curve_counts)[:, None], 1)

    def confidence(self, probabilities: np.ndarray, is_of_one_well: np.ndarray) -> np.ndarray:
        """The chance that each row's likeliest class is right."""
        slope, intercept = self.confidence_line
        odds = logit(probabilities.max(axis=1).clip(max=1 - 1e-7))
        return expit(slope * odds + intercept + self.one_well_odds * is_of_one_well)

    def temperatures(self, curve_counts: np.ndarray) -> np.ndarray:
        return np.array([*self.sparse_temperatures, self.temperature])[suite_of(curve_counts)]


def suite_of(curve_counts: np.ndarray) -> np.ndarray:
    """0 for a lone curve, 1 for two or three, and 2 for more."""
    return np.digitize(curve_counts, [2, 4])


@dataclass
class LithologyModel:
    """All that prediction needs.

    Attributes:
        ensemble: The networks and the trees.
        preprocessing: How a well becomes their features.
        novelty: What the labelled rock was like.
        classes: The labels, in the order of the networks' outputs.
        window: Samples that a network sees at once.
        calibration: What the held-out wells showed of its errors.
        label_names: The names of label codes, where they are known.
        mnemonics: The user's own mnemonics.
        wells: Every well whose labels it has learned from.
        codes: The number that stands for each class in a LAS file.
        checks_curves: Whether faulty readings are left out, as they were in its training.
        unlabelled_minerals: The `MINERALS` that none of its classes stands for.
        labelled_samples: How many it has learned from.
        class_wells: In how many wells each class was labelled; 0 if that is not known.
        surroundings: What lay around the labels, if they covered little of the logs.
    """

    ensemble: Ensemble
    preprocessing: Preprocessing
    novelty: Novelty = field(init=False)
    classes: list[Label]
    window: int
    calibration: Calibration
    label_names: dict[Label, str] = field(default_factory=dict)
    mnemonics: dict[str, list[str]] = field(default_factory=dict)
    wells: list[Identity] = field(default_factory=list)
    codes: list[int] = field(default_factory=list)
    checks_curves: bool = True
    unlabelled_minerals: list[str] = field(default_factory=list)
    labelled_samples: int = 0
    class_wells: list[int] = field(default_factory=list)
    surroundings: Surroundings | None = None

    def name_of(self, label: Label) -> str:
        return f"{label} {self.label_names.get(label, '')}".strip()

    @property
    def legend(self) -> Legend:
        names = [self.label_names.get(label, str(label)) for label in self.classes]
        return Legend(self.classes, names, self.codes)

    @property
    def has_attention(self) -> bool:
        return isinstance(self.ensemble.members[0], Transformer)

    def require_gradients(self, purpose: str) -> None:
        if isinstance(self.ensemble.members[0], Trees):
            raise InputError(f"XGBoost's trees cannot {purpose}. Name the run of a network.")

    def weights(self) -> dict[str, Tensor]:
        return self.ensemble.state_dict() | self.references()

    def references(self) -> dict[str, Tensor]:
        """What it keeps of the training wells, apart from the networks."""
        parts = {
            NOVELTY: self.novelty,
            GEOLOGY: self.preprocessing.geology,
            SURROUNDINGS: self.surroundings,
        }
        return {
            prefix + name: torch.tensor(array)
            for prefix, part in parts.items()
            for name, array in (vars(part) if part else {}).items()
        }

    def take_references(self, tensors: dict[str, Tensor]) -> None:
        """Move what `references` gave out of `tensors`."""

        def take(prefix: str) -> dict[str, np.ndarray]:
            keys = [key for key in tensors if key.startswith(prefix)]
            return {key.removeprefix(prefix): tensors.pop(key).cpu().numpy() for key in keys}

        self.novelty = Novelty(**take(NOVELTY))
        if self.preprocessing.offset_classes:
            self.preprocessing.geology = Geology(**take(GEOLOGY))
        if saved := take(SURROUNDINGS):
            self.surroundings = Surroundings(**saved)

    def to_plain(self) -> dict[str, Any]:
        """Everything but the weights."""
        return describe(self.preprocessing, self.classes, self.label_names, self.window) | {
            **asdict(self.calibration),
            **_layout(self.ensemble),
            "labelled_samples": self.labelled_samples,
            "class_wells": self.class_wells,
            "codes": self.codes,
            "checks_curves": self.checks_curves,
            "unlabelled_minerals": self.unlabelled_minerals,
            "mnemonics": self.mnemonics,
            "wells": [well._asdict() for well in self.wells],
        }

    @classmethod
    def from_plain(cls, saved: dict[str, Any], network: str, members: int) -> Self:
        """A model with untrained networks, and as yet no `references`."""
        preprocessing, classes = Preprocessing.from_plain(saved["logs"]), saved["classes"]
        return cls(
            _ensemble(saved | {"members": members}, network, preprocessing, len(classes)),
            preprocessing,
            [entry["value"] for entry in classes],
            saved["window"],
            Calibration(*(saved[each.name] for each in fields(Calibration))),
            {entry["value"]: entry["name"] for entry in classes if entry["name"]},
            saved["mnemonics"],
            [Identity(**well) for well in saved["wells"]],
            saved["codes"],
            saved["checks_curves"],
            saved["unlabelled_minerals"],
            saved["labelled_samples"],
            saved["class_wells"],
        )

    @classmethod
    def load(cls, run: Run, network: str | None = None) -> Self:
        """Rebuild a run's model. `network` names the class again, if it was the user's own."""
        with refusing_damage(run.folder):
            settings, weights = run.config["model"], run.weights()
            name = network_to_load(settings["network"], network, NETWORKS, run.folder)
            model = cls.from_plain(run.preprocessing, name, settings["members"])
            model.take_references(weights)
        load_weights(model.ensemble.eval(), weights, name, run.folder)
        return model


def _layout(ensemble: Ensemble) -> dict[str, Any]:
    """What `_ensemble` needs, apart from the number of members."""
    layout: dict[str, Any] = {"tree_share": ensemble.tree_share, "earlier": None}
    if earlier := ensemble.earlier:
        own = {"places": earlier.places, "share": earlier.share}
        layout["earlier"] = (
            _layout(earlier.ensemble) | own | {"members": len(earlier.ensemble.members)}
        )
    return layout


def _ensemble(
    layout: dict[str, Any], network: str, preprocessing: Preprocessing, num_classes: int
) -> Ensemble:
    features = len(preprocessing.feature_names)
    filters = len(preprocessing.curves), num_classes, csc.LENGTH
    networks = [
        build_network(network, features, torch.zeros(filters), preprocessing.setting_size)
        for _ in range(layout["members"])
    ]
    ensemble = Ensemble(networks, num_classes, layout["tree_share"])
    if earlier := layout["earlier"]:
        kept = _ensemble(earlier, network, preprocessing, len(earlier["places"]))
        ensemble.earlier = Earlier(kept, earlier["places"], num_classes, earlier["share"])
    return ensemble


def describe(
    preprocessing: Preprocessing, classes: list[Label], names: dict[Label, str], window: int
) -> dict[str, Any]:
    """The plain data of a model that has yet to learn."""
    return {
        "classes": [{"value": label, "name": names.get(label)} for label in classes],
        "logs": plain(preprocessing.to_plain()),
        "window": window,
        **asdict(Calibration()),
        "tree_share": 0,
        "earlier": None,
        "labelled_samples": 0,
        "class_wells": [0] * len(classes),
        "codes": class_codes(classes),
        "checks_curves": True,
        "unlabelled_minerals": [],
        "mnemonics": {},
        "wells": [],
    }
