"""A model's answer at each of a well's own depths."""

import logging
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from tqdm.auto import tqdm

from common.classes import NO_CLASS
from common.settings import Hardware
from common.training.devices.hardware import autocast
from common.training.devices.processes import Processes, gathered
from common.wells.depths import nearest
from common.wells.well import Well
from lithogiat.data.features.preprocessing import ResampledWell
from lithogiat.data.windows import WindowedFeatures
from lithogiat.inference.doubts import UNANSWERED, Doubts, find_doubts
from lithogiat.io.writing import Flag, Prediction
from lithogiat.petrophysics.quality import Fault, find_faults, sound
from lithogiat.trained import Calibration, LithologyModel

SMOOTHING = 1  # Samples. No tool resolves a bed of one sample.
MOST_OFTEN_LOGGED = ("GR", "RDEP", "DT", "RHOB", "NPHI")

log = logging.getLogger(__name__)


@dataclass
class WellLogits:
    """What a model makes of a well, before calibration.

    Attributes:
        well: The well, with notes on any curve that was doubted.
        logits: (depth, class); NaN where there is no usable curve.
        curve_counts: How many curves of the rock each depth has.
        doubts: Why each depth's answer may be wrong.
        is_of_one_well: Whether each class was learned from one well only.
    """

    well: Well
    logits: np.ndarray
    curve_counts: np.ndarray
    doubts: Doubts
    is_of_one_well: np.ndarray

    def decide(self, calibration: Calibration) -> Prediction:
        probabilities = calibration.probabilities(self.logits, self.curve_counts)
        flag, trust, ceiling, reason = self.doubts
        likeliest = probabilities.argmax(axis=1)
        class_index = np.where(np.isin(flag, UNANSWERED), NO_CLASS, likeliest)
        confidence = calibration.confidence(probabilities, self.is_of_one_well[likeliest])
        confidence = np.nan_to_num(confidence * trust).clip(max=ceiling)
        return Prediction(self.well, probabilities, class_index, confidence, flag, reason)


class ScoredWells(NamedTuple):
    """A split's scores, with their `method` in words, and the predictions that were scored."""

    scores: dict[str, Any]
    predictions: list[Prediction]


class Predictor:
    """Predicts one well at a time, and in fp32 unless `hardware` names another precision.

    So neither the other wells nor the machine changes a well's answer.
    """

    def __init__(
        self,
        model: LithologyModel,
        device: torch.device | str = "cpu",
        hardware: Hardware | None = None,
    ) -> None:
        self.model = model
        self.device = device
        self.hardware = hardware or Hardware(accelerator="cpu", enable_progress_bar=False)
        if self.hardware.precision == "auto":
            self.hardware = replace(self.hardware, precision="32-true")
        model.ensemble.to(device).eval()

    def predict(self, well: Well) -> Prediction:
        return self.predict_logits(well).decide(self.model.calibration)

    def predict_all(
        self, wells: list[Well], processes: Processes | None = None
    ) -> list[Prediction]:
        """Predict `wells`, of which each of the `processes` takes its share."""
        share, count = (processes.share, processes.count) if processes else (slice(None), 1)
        is_shown = self.hardware.enable_progress_bar and self.hardware.is_main_process
        own = tqdm(wells[share], unit="well", delay=2, disable=not is_shown)
        predictions = gathered([self.predict(well) for well in own], count)
        for each in predictions:
            if (each.flag == Flag.NO_CURVE).all():
                log.warning("%s has no usable curve, and gets no lithology.", each.well.name)
        return predictions

    def predict_logits(self, well: Well) -> WellLogits:
        faults = self._faults(well)
        usable = sound(well, faults)
        logs, notes = self._in_range(usable)
        sampling = self.model.preprocessing.sampling
        if sampling.is_metric and not well.depth_unit_known:
            unit = "metres" if logs.grid.step == sampling.step else "feet"
            notes.append(
                f"No depth unit is stated, and its step suggests {unit}. See --data.depth_unit."
            )
        for note in notes:
            log.warning("%s: %s", well.name, note)
        probabilities = self.probabilities(logs)
        doubts = find_doubts(self.model, usable, logs, probabilities, faults)
        logits, counts = self._at_own_depths(well, logs, probabilities)
        logits[doubts.flag == Flag.NO_CURVE] = np.nan
        noted = replace(well, notes=[*well.notes, *notes])
        return WellLogits(noted, logits, counts, doubts, np.equal(self.model.class_wells, 1))

    def sparse_logits(self, well: Well) -> list[tuple[np.ndarray, np.ndarray]]:
        """The logits and curve counts that a well would have with one curve, and with three."""
        logs, curves = self.checked_logs(well), self.model.preprocessing.curves
        logged = np.flatnonzero(~np.isnan(logs.values).all(axis=0) & self.model.novelty.measured)
        rank = {name: place for place, name in enumerate(MOST_OFTEN_LOGGED)}
        order = sorted(logged, key=lambda index: rank.get(curves[index], len(rank)))
        suites = [np.isin(range(len(curves)), order[:n]) for n in (1, 3) if n < len(order)]
        sparse = (replace(logs, values=np.where(kept, logs.values, np.nan)) for kept in suites)
        return [self._at_own_depths(well, each, self.probabilities(each)) for each in sparse]

    def checked_logs(self, well: Well) -> ResampledWell:
        """A well's logs, as the networks get them."""
        return self._in_range(sound(well, self._faults(well)))[0]

    def _faults(self, well: Well) -> list[Fault]:
        return find_faults(well) if self.model.checks_curves else []

    def _at_own_depths(
        self, well: Well, logs: ResampledWell, probabilities: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        counts = (~np.isnan(logs.values) & self.model.novelty.measured).sum(axis=1)
        logits = np.log(logs.grid.back(probabilities))
        return logits, counts[nearest(logs.grid.depth, well.depth)]

    def _in_range(self, well: Well) -> tuple[ResampledWell, list[str]]:
        """A well's logs, and a note on each curve that is far from the training range.

        One such curve among sound ones may be miscalibrated, and is left out. Several mean
        other rock: they stay, so that their depths are flagged.
        """
        logs, novelty = self.model.preprocessing.logs(well), self.model.novelty
        is_off = novelty.out_of_range(logs.values)
        is_sound = ~is_off & ~np.isnan(logs.values).all(axis=0) & novelty.measured
        is_lone = (is_off & novelty.measured).sum() == 1 and is_sound.sum() > 1
        is_dropped = is_off & (is_lone | ~novelty.measured)
        logs.values[:, is_dropped] = np.nan
        return logs, [
            f"{self.model.preprocessing.curves[index]} is far from the training range"
            f"{', and is left out' if is_dropped[index] else ''}. Check its unit."
            for index in np.flatnonzero(is_off)
        ]

    def track(self, logs: ResampledWell) -> WindowedFeatures:
        features = torch.from_numpy(self.model.preprocessing.features(logs))
        return WindowedFeatures(features, logs.grid.stretches)

    @torch.no_grad()
    def probabilities(self, logs: ResampledWell) -> np.ndarray:
        """(sample, class), uncalibrated, at the model's step."""

        def classify(windows: Tensor) -> Tensor:
            with autocast(self.hardware):
                return self.model.ensemble(windows.to(self.device)).exp().cpu()

        blended = self.track(logs).blend(classify, self.model.window).numpy()
        parts = [gaussian_filter1d(blended[rows], SMOOTHING, 0) for rows in logs.grid.stretches]
        return np.vstack(parts)
