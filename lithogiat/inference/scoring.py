"""Scores at the wells' own labelled depths. A labelled depth with no answer is wrong."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
import torch

from common.classes import NO_CLASS
from common.metrics import ClassMetrics, classification_scores
from common.training.devices.processes import Processes
from common.wells.depths import runs_of, sample_edges
from common.wells.labels import Label
from common.wording import counted, listed
from lithogiat.data.classes import in_terms_of, with_others
from lithogiat.data.contests import Contest
from lithogiat.data.features.preprocessing import class_indices
from lithogiat.data.identity import unseen
from lithogiat.data.splits import labelled
from lithogiat.inference.predictor import Predictor, ScoredWells
from lithogiat.inference.thickness import is_notable, labelled_thicknesses, with_range
from lithogiat.io.reading import WellSet
from lithogiat.io.writing import Prediction
from lithogiat.trained import LithologyModel

BEDS = {"under 0.5 m": 0.5, "0.5 to 2 m": 2, "2 to 10 m": 10, "over 10 m": np.inf}
FOUND_RECALL = 0.1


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
    scores |= _breakdowns(predictions, classes) | _thickness_scores(predictions, model, classes)
    scores["unfound"] = [r["class"] for r in scores["per_class"] if r["recall"] < FOUND_RECALL]
    return ScoredWells(scores, predictions)


def _breakdowns(predictions: list[Prediction], classes: list[Label]) -> dict[str, Any]:
    """Accuracy and confidence by the thickness of the labelled bed, and by flag."""
    tables = []
    for each in predictions:
        true, (tops, bases) = class_indices(each.well.labels, classes), sample_edges(each.well)
        first, last = runs_of(true)
        bed = np.add.reduceat(bases - tops, first).repeat(last - first + 1)
        columns = {"bed": bed, "flag": each.flag, "confidence": each.confidence}
        tables.append(
            pd.DataFrame(columns).assign(right=each.class_index == true)[true != NO_CLASS]
        )
    table = pd.concat(tables)
    table["bed_thickness"] = pd.cut(table["bed"], [-1, *BEDS.values()], labels=[*BEDS])
    summary = {"samples": ("right", "size"), "accuracy": ("right", "mean")}
    summary["confidence"] = ("confidence", "mean")
    return {
        f"per_{key}": table.groupby(key, observed=True)
        .agg(**summary)
        .reset_index()
        .to_dict("records")
        for key in ("bed_thickness", "flag")
    }


def _thickness_scores(
    predictions: list[Prediction], model: LithologyModel, classes: list[Label]
) -> dict[str, Any]:
    """Each class's labelled and predicted thickness, and how often a zone's range holds."""
    error = model.calibration.thickness_error
    zones = pd.concat([labelled_thicknesses(each, classes, each.well.zone) for each in predictions])
    totals = zones.groupby("class")[["labelled", "thickness"]].sum()
    rows = [
        {"class": model.name_of(classes[index]), "labelled_m": true, "predicted_m": predicted}
        for index, true, predicted in totals.itertuples()
    ]
    notable = with_range(zones[is_notable(zones)], error)
    holds = notable["labelled"].between(notable["low"] - 1e-6, notable["high"] + 1e-6)
    return {"per_class_thickness": rows} | (
        {"range_holds": float(holds.mean())} if len(holds) else {}
    )
