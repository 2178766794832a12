"""Scores at the wells' own labelled depths. A labelled depth with no answer is wrong."""

import hashlib
import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from common.calibration import Reliability, fit_temperature
from common.errors import InputError
from common.metrics import NO_CLASS, Confusion, class_details, classification_scores
from common.reports.page import score_line
from common.wording import counted, listed
from lithogiat.data.contests import Contest
from lithogiat.data.features import class_indices
from lithogiat.data.splits import Fold, labelled, unseen, within
from lithogiat.inference.predictor import Predictor, WellLogits
from lithogiat.io.labels import Label, class_key
from lithogiat.io.reading import WellSet
from lithogiat.io.well import Well
from lithogiat.io.writing import Prediction
from lithogiat.trained import LithologyModel

log = logging.getLogger(__name__)


class Result(NamedTuple):
    """A split's scores, with their `method` in words, and the predictions that were scored."""

    scores: dict[str, Any]
    predictions: list[Prediction]


def score_wells(predictor: Predictor, found: WellSet, contest: Contest | None) -> Result:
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
    return score("test", [predictor.predict(w) for w in blind or wells], model, method, contest)


def in_terms_of(classes: list[Label], names: dict[Label, str], found: WellSet) -> list[Well]:
    """The wells, with each class as in `classes`: matched by its name, or else its code."""
    by_name = {class_key(names.get(label, label)): label for label in classes}
    by_code = {class_key(label): label for label in classes}

    def translated(label: Label) -> Label:
        name = found.label_names.get(label)
        if name is None:
            return (by_name | by_code).get(class_key(label), label)
        # A code that the two legends name differently is another class.
        return by_name.get(class_key(name), name if label in names else label)

    def relabelled(well: Well) -> Well:
        codes, labels = pd.factorize(well.labels)
        return replace(well, labels=np.array([*map(translated, labels), None], object)[codes])

    wells = [*map(relabelled, found.wells)]
    if set(own := classes_of(wells)).isdisjoint(classes):
        given, known = (listed([*map(str, each)]) for each in (own, classes))
        raise InputError(f"These wells' classes ({given}) are not the run's ({known}).")
    return wells


def classes_of(wells: list[Well]) -> list[Label]:
    """The wells' labels: codes in ascending order, then names."""
    found = {label for well in wells for label in pd.factorize(well.labels)[1]}
    return sorted(found, key=lambda label: (isinstance(label, str), label))


def score(
    split: str,
    predictions: list[Prediction],
    model: LithologyModel,
    method: str,
    contest: Contest | None,
) -> Result:
    """Pool the predictions' scores, and print them."""
    classes = classes_with(model, predictions)
    pooled, reliability, per_well = Confusion(len(classes)), Reliability(), []
    digest = hashlib.sha256(method.encode())
    for each in predictions:
        true = torch.from_numpy(class_indices(each.well.labels, classes))
        has_label, predicted = true != NO_CLASS, torch.from_numpy(each.class_index)
        is_right = (predicted == true)[has_label]
        pooled.update(predicted, true)
        reliability.update(torch.from_numpy(each.confidence)[has_label], is_right)
        digest.update(repr((each.well.name, each.well.labels.tolist())).encode())
        per_well.append(
            {
                "well": each.well.name,
                "samples": len(is_right),
                "accuracy": float(is_right.double().mean()),
                "majority_rate": int(true[has_label].bincount().max()) / len(is_right),
            }
        )
    counts = pooled.counts
    samples = int(counts.sum())
    scores: dict[str, Any] = classification_scores(counts)
    scores |= contest.scores(counts.numpy(), classes) if contest else {}
    scores["majority_rate"] = int(counts.sum(dim=1).max()) / samples
    if len(per_well) > 1:
        scores["well_spread"] = float(pd.DataFrame(per_well)["accuracy"].std())
    scores |= {"unanswered": int(counts[:, -1].sum()) / samples, **reliability.compute()}
    scores |= {"samples": samples, "method": f"{samples:,} samples; {method}"}
    scores |= {"split": digest.hexdigest()[:16], "per_well": per_well}
    log.info("%s (%s): %s", split, scores["method"], score_line(scores))
    return Result(scores | class_details(counts, [*map(model.name_of, classes)]), predictions)


def classes_with(model: LithologyModel, predictions: list[Prediction]) -> list[Label]:
    """The model's classes, then any others among the labels, which it can only get wrong."""
    labels = classes_of([each.well for each in predictions])
    return model.classes + [label for label in labels if label not in model.classes]


def calibrate(
    folds: list[Fold], evidence: list[list[WellLogits]], classes: list[Label]
) -> tuple[float, list[Prediction]]:
    """The temperature that fits all folds, and each held-out well's prediction.

    A fold's predictions take the temperature of the other folds, so that their calibration error
    is blind too.
    """
    samples = [_labelled_logits(*pair, classes) for pair in zip(folds, evidence, strict=True)]
    parts: dict[str, list[tuple[np.ndarray, WellLogits]]] = {}
    for index, fold in enumerate(folds):
        temperature = _temperature(samples[:index] + samples[index + 1 :])
        for each in evidence[index]:
            calibrated = WellLogits(each.well, each.logits / temperature, each.radii)
            parts.setdefault(each.well.name, []).append((fold[each.well.name], calibrated))
    return _temperature(samples), [_joined(parts[name]).decide(1) for name in sorted(parts)]


def error_rate(folds: list[Fold], evidence: list[list[WellLogits]], classes: list[Label]) -> float:
    """The share of wrong answers over the folds' depths that are like the training rock."""
    samples = [_labelled_logits(*pair, classes) for pair in zip(folds, evidence, strict=True)]
    wrong = np.concatenate([logits.argmax(axis=1) != true for logits, true in samples])
    return float(wrong.mean()) if len(wrong) else 1.0


def _labelled_logits(
    fold: Fold, evidence: list[WellLogits], classes: list[Label]
) -> tuple[np.ndarray, np.ndarray]:
    """The logits and classes of the fold's labelled depths that are like the training rock."""
    wells = within([each.well for each in evidence], fold)
    true = np.concatenate([class_indices(well.labels, classes) for well in wells])
    logits = np.vstack([each.logits for each in evidence])
    radii = np.concatenate([each.radii for each in evidence])
    keep = (true != NO_CLASS) & (radii <= 1) & ~np.isnan(logits[:, 0])
    return logits[keep], true[keep]


def _temperature(samples: list[tuple[np.ndarray, np.ndarray]]) -> float:
    if not any(len(true) for _, true in samples):
        return 1.0
    logits, true = (torch.from_numpy(np.concatenate(each)) for each in zip(*samples, strict=True))
    return fit_temperature(logits, true)


def _joined(parts: list[tuple[np.ndarray, WellLogits]]) -> WellLogits:
    """One well's evidence, each row from the fold that held it out."""
    _, first = parts[0]
    logits, radii = np.full_like(first.logits, np.nan), np.zeros_like(first.radii)
    for rows, each in parts:
        logits[rows], radii[rows] = each.logits[rows], each.radii[rows]
    held_out = np.any([rows for rows, _ in parts], axis=0)
    return WellLogits(within([first.well], {first.well.name: held_out})[0], logits, radii)
