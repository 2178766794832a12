"""Scores at the wells' own labelled depths. A labelled depth with no answer is wrong."""

import hashlib

import numpy as np
import pandas as pd
import torch

from common.classes import NO_CLASS
from common.metrics import (
    ClassMetrics,
    classification_scores,
    fit_temperature,
)
from common.training.processes import Processes
from common.wording import counted, listed
from lithogiat.data.classes import in_terms_of, with_others
from lithogiat.data.contests import Contest
from lithogiat.data.features import class_indices
from lithogiat.data.identity import unseen
from lithogiat.data.splits import Fold, labelled, within
from lithogiat.inference.predictor import Predictor, ScoredWells, WellLogits
from lithogiat.io.labels import Label
from lithogiat.io.reading import WellSet
from lithogiat.io.writing import Prediction
from lithogiat.trained import LithologyModel


def score_wells(
    predictor: Predictor,
    found: WellSet,
    contest: Contest | None,
    processes: Processes | None = None,
) -> ScoredWells:
    """Score the labelled wells that the model has not learned from."""
    model = predictor.model
    wells = labelled(in_terms_of(model.classes, model.label_names, found))
    blind = unseen(wells, model.wells)
    method = counted(len(blind), "blind well")
    if not blind:
        method = "wells that were trained on, so NOT BLIND"
    if 0 < len(blind) < len(wells):
        names = {well.name for well in blind}
        method += (
            f"; left out as trained on: {listed([w.name for w in wells if w.name not in names])}"
        )
    if found.failures:
        method += f"; {counted(len(found.failures), 'file')} could not be read"
    return score(predictor.predict_all(blind or wells, processes), model, method, contest)


def score(
    predictions: list[Prediction],
    model: LithologyModel,
    method: str,
    contest: Contest | None = None,
) -> ScoredWells:
    """Pool the predictions' scores."""
    classes, per_well = with_others(model.classes, [each.well for each in predictions]), []
    metrics = ClassMetrics([*map(model.name_of, classes)], classification_scores)
    digest = hashlib.sha256(method.encode())
    for each in predictions:
        true = class_indices(each.well.labels, classes)
        metrics.update(*map(torch.from_numpy, (each.class_index, each.confidence, true)))
        digest.update(repr((each.well.name, each.well.labels.tolist())).encode())
        is_right = (each.class_index == true)[true != NO_CLASS]
        per_well.append(
            {
                "well": each.well.name,
                "samples": len(is_right),
                "accuracy": float(is_right.mean()),
                "majority_rate": int(np.bincount(true[true != NO_CLASS]).max()) / len(is_right),
            }
        )
    scores, counts = metrics.compute(), metrics.confusion.counts.numpy()
    samples = int(counts.sum())
    scores |= contest.scores(counts, classes) if contest else {}
    scores["majority_rate"] = int(counts.sum(axis=1).max()) / samples
    if len(per_well) > 1:
        scores["well_spread"] = float(pd.DataFrame(per_well)["accuracy"].std())
    scores |= {"samples": samples, "method": f"{samples:,} samples; {method}"}
    scores |= {"split": digest.hexdigest()[:16], "per_well": per_well}
    return ScoredWells(scores, predictions)


def calibrate(
    folds: list[Fold], held_out: list[list[WellLogits]], classes: list[Label]
) -> tuple[float, list[Prediction]]:
    """The temperature that fits all folds, and each held-out well's prediction.

    A fold's predictions take the temperature of the other folds, so that their calibration error
    is blind too.
    """
    samples = [_labelled_logits(*pair, classes) for pair in zip(folds, held_out, strict=True)]
    parts: dict[str, list[tuple[np.ndarray, WellLogits]]] = {}
    for index, fold in enumerate(folds):
        temperature = _temperature(samples[:index] + samples[index + 1 :])
        for each in held_out[index]:
            calibrated = WellLogits(each.well, each.logits / temperature, each.radii)
            parts.setdefault(each.well.name, []).append((fold[each.well.name], calibrated))
    return _temperature(samples), [_joined(parts[name]).decide(1) for name in sorted(parts)]


def _labelled_logits(
    fold: Fold, held_out: list[WellLogits], classes: list[Label]
) -> tuple[np.ndarray, np.ndarray]:
    """The logits and classes of the fold's labelled depths that are like the training rock."""
    wells = within([each.well for each in held_out], fold)
    true = np.concatenate([class_indices(well.labels, classes) for well in wells])
    logits = np.vstack([each.logits for each in held_out])
    radii = np.concatenate([each.radii for each in held_out])
    keep = (true != NO_CLASS) & (radii <= 1) & ~np.isnan(logits[:, 0])
    return logits[keep], true[keep]


def _temperature(samples: list[tuple[np.ndarray, np.ndarray]]) -> float:
    if not any(len(true) for _, true in samples):
        return 1.0
    logits, true = (torch.from_numpy(np.concatenate(each)) for each in zip(*samples, strict=True))
    return fit_temperature(logits, true)


def _joined(parts: list[tuple[np.ndarray, WellLogits]]) -> WellLogits:
    """One well's logits, each row from the fold that held it out."""
    _, first = parts[0]
    logits, radii = np.full_like(first.logits, np.nan), np.zeros_like(first.radii)
    for rows, each in parts:
        logits[rows], radii[rows] = each.logits[rows], each.radii[rows]
    is_held = np.any([rows for rows, _ in parts], axis=0)
    return WellLogits(within([first.well], {first.well.name: is_held})[0], logits, radii)
