"""How much of each lithology a zone holds, and how far off that may be.

The likeliest class under-counts the rarer ones, so a thickness is a sum of probabilities.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from common.classes import NO_CLASS
from common.wells.depths import sample_edges
from common.wells.labels import Label
from lithogiat.data.features.preprocessing import class_indices
from lithogiat.io.writing import Flag, Legend, Prediction

COVERAGE = 0.9
BLOCK = 50  # Metres.
# Errors cancel a little over a thick zone: its range narrows with this power of its thickness.
CANCELLING = -0.1
NOTABLE_SHARE = 0.02
MIN_ZONES = 20
LENGTHS = ("thickness", "low", "high", "unlike", "unanswered")


def thicknesses(prediction: Prediction, zone: np.ndarray) -> pd.DataFrame:
    """A row for each zone and class index, in metres along the hole. A `zone` of None is skipped.

    `doubt` is the standard deviation that the thickness would have if all its depths erred
    together, which they mostly do. `unlike` is the part of it that is unlike the labelled rock.
    """
    codes, zones = pd.factorize(zone)
    order = np.argsort(codes, kind="stable")
    firsts = np.searchsorted(codes[order], np.arange(len(zones)))

    def by_zone(values: np.ndarray, how: np.ufunc = np.add) -> np.ndarray:
        return how.reduceat(values[order], firsts)

    tops, bases = (each[:, None] for each in sample_edges(prediction.well))
    is_answered = (prediction.class_index != NO_CLASS)[:, None]
    length, is_unlike = bases - tops, (prediction.flag == Flag.UNLIKE)[:, None]
    shares = np.where(is_answered, prediction.probabilities, 0)
    answered = by_zone(length * is_answered)
    doubt = by_zone(length * np.sqrt(shares * (1 - shares).clip(0)))
    columns = {
        "zone": zones[:, None],
        "class": np.arange(shares.shape[1]),
        "thickness": by_zone(length * shares),
        "doubt": doubt * (answered.clip(1) / BLOCK) ** CANCELLING,
        "unlike": by_zone(length * is_unlike * shares),
        "top": by_zone(tops, np.minimum),
        "base": by_zone(bases, np.maximum),
        "answered": answered,
        "unanswered": by_zone(length * ~is_answered),
        "all_unlike": by_zone(length * is_unlike),
    }
    return pd.DataFrame({k: np.broadcast_to(v, doubt.shape).ravel() for k, v in columns.items()})


def with_range(table: pd.DataFrame, error: float) -> pd.DataFrame:
    """Add `low` and `high`. Rock that is unlike the labels may be all of a class, or none."""
    familiar, reach = table["thickness"] - table["unlike"], error * table["doubt"]
    high = (familiar + reach + table["all_unlike"]).clip(upper=table["answered"])
    return table.assign(low=(familiar - reach).clip(0), high=high)


def zone_table(predictions: list[Prediction], legend: Legend, error: float) -> pd.DataFrame:
    """What zones.csv holds, in the depth unit of each well's file."""
    tables = []
    for each in predictions:
        table, source = with_range(thicknesses(each, each.well.zone), error), each.well.sources[0]
        columns = {
            "well": each.well.name,
            "uwi": each.well.uwi,
            "zone": table["zone"],
            **{end: (table[end] / source.scale).round(2) for end in ("top", "base")},
            "lithology": np.array(legend.classes, object)[table["class"]],
            "lithology_name": np.array(legend.names, object)[table["class"]],
            **{name: (table[name] / abs(source.scale)).round(2) for name in LENGTHS},
            "depth_unit": source.unit,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def labelled_thicknesses(
    prediction: Prediction, classes: Sequence[Label], zone: np.ndarray
) -> pd.DataFrame:
    """`thicknesses` of the labelled depths that have an answer, beside the `labelled` one."""
    true = class_indices(prediction.well.labels, list(classes))
    zone = np.where((true != NO_CLASS) & (prediction.class_index != NO_CLASS), zone, np.array(None))
    unknown = len(classes) - prediction.probabilities.shape[1]
    predicted = np.pad(prediction.probabilities, ((0, 0), (0, unknown)))
    table, truth = (
        thicknesses(replace(prediction, probabilities=shares), zone)
        for shares in (predicted, np.eye(len(classes))[true])
    )
    return table.assign(labelled=truth["thickness"])


def is_notable(table: pd.DataFrame) -> pd.Series:
    """A class that is rightly absent from a zone says nothing of how well ranges hold."""
    return table[["thickness", "labelled"]].max(axis=1) > NOTABLE_SHARE * table["answered"]


def fit_thickness_error(predictions: list[Prediction], classes: Sequence[Label]) -> float:
    """The `error` with which ranges hold in the zones, and in blocks, of held-out wells."""
    table = pd.concat(
        labelled_thicknesses(each, classes, zone)
        for each in predictions
        for zone in (each.well.zone, each.well.depth // BLOCK)
    )
    table = table[is_notable(table)]
    errors = (table["thickness"] - table["labelled"]).abs() / (table["doubt"] + 1e-6)
    fitted = float(errors.quantile(COVERAGE)) if len(errors) else 1.0
    return fitted if len(errors) >= MIN_ZONES else max(fitted, 1.0)
