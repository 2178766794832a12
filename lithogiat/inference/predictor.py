"""A model's answer at each of a well's own depths."""

import logging
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax
from torch import Tensor
from tqdm.auto import tqdm

from common.classes import NO_CLASS
from common.settings import Hardware
from common.training.hardware import autocast
from common.training.processes import Processes, gathered
from lithogiat.data.features import ResampledWell
from lithogiat.data.novelty import FAR
from lithogiat.data.windows import WindowedFeatures
from lithogiat.io.depths import nearest
from lithogiat.io.well import Well
from lithogiat.io.writing import Flag, Prediction
from lithogiat.trained import LithologyModel

SMOOTHING = 1  # LabelledFeatures. No tool resolves a bed of one sample.

UNCHECKED_RADII = 1.01  # Just unlike.

log = logging.getLogger(__name__)


@dataclass
class WellLogits:
    """What a model makes of a well, before calibration.

    Attributes:
        well: The well, with notes on any curve that was doubted.
        logits: (depth, class); NaN where there is no usable curve.
        radii: How far each depth is from the labelled rock; above 1 is unlike it.
    """

    well: Well
    logits: np.ndarray
    radii: np.ndarray

    def decide(self, temperature: float | np.ndarray) -> Prediction:
        probabilities = softmax(self.logits / temperature, axis=1)
        flag = np.select(
            [np.isnan(self.logits[:, 0]), self.radii > FAR, self.radii > 1],
            [Flag.NO_CURVE, Flag.FAR_OUTSIDE, Flag.UNLIKE],
            Flag.FINE,
        )
        # An unlike depth has under half of its confidence, falling to none far outside.
        trust = np.where(flag == Flag.FINE, 1, 1 - self.radii / FAR).clip(0)
        class_index = np.where(flag >= Flag.FAR_OUTSIDE, NO_CLASS, probabilities.argmax(axis=1))
        confidence = np.nan_to_num(probabilities.max(axis=1) * trust)
        return Prediction(self.well, probabilities, class_index, confidence, flag)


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
        return self.predict_logits(well).decide(self.model.temperature)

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
        logs, notes = self.checked_logs(well)
        sampling = self.model.preprocessing.sampling
        if sampling.is_metric and not well.depth_unit_known:
            unit = "metres" if logs.grid.step == sampling.step else "feet"
            notes.append(
                f"No depth unit is stated, and its step suggests {unit}. See --data.depth_unit."
            )
        for note in notes:
            log.warning("%s: %s", well.name, note)
        logits = np.log(logs.grid.back(self.probabilities(logs)))
        radii = self.model.novelty.radii(logs.values)[nearest(logs.grid.depth, well.depth)]
        radii = np.where(self._is_unchecked(well, logs), radii.clip(UNCHECKED_RADII), radii)
        logits[~self._is_usable(well, logs)] = np.nan
        return WellLogits(replace(well, notes=[*well.notes, *notes]), logits, radii)

    def checked_logs(self, well: Well) -> tuple[ResampledWell, list[str]]:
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

    def _is_unchecked(self, well: Well, logs: ResampledWell) -> np.ndarray:
        """Whether the distance from the labelled rock says too little to trust a depth.

        A curve that was left out may have been right, as anhydrite's density is. And SP alone
        has no distance at all.
        """
        curves = well.curves.reindex(columns=self.model.preprocessing.curves)
        is_given = curves.notna().to_numpy() & self.model.novelty.measured
        is_left_out = np.isnan(logs.values).all(axis=0)
        return (is_given & is_left_out).any(axis=1) | ~is_given.any(axis=1)

    def _is_usable(self, well: Well, logs: ResampledWell) -> np.ndarray:
        """Whether each depth has a curve that was used. A caliper alone says nothing of rock."""
        names = self.model.preprocessing.curves
        is_used = ~np.isnan(logs.values).all(axis=0)
        used = [name for name, keep in zip(names, is_used, strict=True) if keep]
        curves = well.curves[[name for name in used if name != "CALI" or len(names) == 1]]
        return curves.notna().any(axis=1).to_numpy()
