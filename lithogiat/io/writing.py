"""Predicted lithology as tables and LAS files, at the user's own depths."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from common.wells.depths import SAME_DEPTH, nearest, rows_at, runs_of, sample_edges
from common.wells.formats.formatting import write_csv, write_las
from common.wells.labels import Label
from common.wells.well import HeaderItem, Source, Well

FLAG_MEANINGS = (
    "0=fine, 1=unlike the labels, 2=far outside, 3=no usable curve, 4=bad curve left out"
)
BLOCKY_STEP = 0.1  # Metres.
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class Flag(IntEnum):
    """How far a depth's answer can be trusted."""

    FINE = 0
    UNLIKE = 1  # Unlike anything labelled.
    FAR_OUTSIDE = 2  # So unlike that it gets no class.
    NO_CURVE = 3
    BAD_CURVE = 4  # Answered from the other curves.


class Legend(NamedTuple):
    """The classes as the labels gave them, their names, and their numbers in a LAS file."""

    classes: Sequence[Label]
    names: Sequence[str]
    codes: Sequence[int]


@dataclass
class Prediction:
    """A well's lithology, with one value per depth of `well.depth`.

    Attributes:
        well: The well that was predicted.
        probabilities: (depth, class); NaN where there is no usable curve.
        class_index: The index of the predicted class; -1 for no answer.
        confidence: From 0 to 1.
        flag: A `Flag` value.
        reason: What raised the flag, in words; empty where it is 0.
    """

    well: Well
    probabilities: np.ndarray
    class_index: np.ndarray
    confidence: np.ndarray
    flag: np.ndarray
    reason: np.ndarray


def prediction_table(predictions: list[Prediction], legend: Legend) -> pd.DataFrame:
    """Return what predictions.csv holds: a row for each row of the input, in its order."""
    return pd.concat(_file_tables(predictions, legend), ignore_index=True)


def write_predictions(
    folder: Path, predictions: list[Prediction], legend: Legend, zones: pd.DataFrame, run: str
) -> None:
    """Write predictions.csv, intervals.csv, zones.csv, and a LAS file or more for each well."""
    wells = [name for each in predictions for name in (each.well.name, each.well.uwi)]
    texts = [*legend.classes, *legend.names, *wells, *zones["zone"].unique()]
    texts += [reason for each in predictions for reason in pd.unique(each.reason)]
    is_ascii = all(str(text).isascii() for text in texts)
    write_csv(folder / "predictions.csv", _file_tables(predictions, legend), is_ascii)
    write_csv(folder / "intervals.csv", (_intervals(p, legend) for p in predictions), is_ascii)
    write_csv(folder / "zones.csv", [zones], is_ascii)
    inputs = [(source, each) for each in predictions for source in _las_sources(each.well)]
    inputs.sort(key=lambda pair: pair[0].path)
    stems = _unique_stems([source.path for source, _ in inputs])
    for (source, prediction), stem in zip(inputs, stems, strict=True):
        _write_companion(folder / f"{stem}.las", source, prediction, legend, run)


def _las_sources(well: Well) -> list[Source]:
    """Return a well's LAS files or, if it has none, one in its name that holds all its depths."""
    if found := [source for source in well.sources if source.header is not None]:
        return found
    stem = re.sub(r"[^\w-]+", "_", well.name).strip("_-")[:60] or "well"
    path = Path(f"{stem}_.las" if WINDOWS_DEVICES.fullmatch(stem) else f"{stem}.las")
    header = [HeaderItem("WELL", "", well.name, "Well"), HeaderItem("UWI", "", well.uwi, "UWI")]
    first = well.sources[0]
    depth = well.depth
    if well.beds is not None:  # A LAS file has no beds, so they become a blocky log.
        step = max(np.diff(well.beds).min() / 2, BLOCKY_STEP)
        depth = np.arange(well.beds.min() + step / 2, well.beds.max() + step / 4, step)
    depth, rows = (depth / first.scale).round(6), np.arange(len(depth))
    return [Source(path, depth, first.unit, first.scale, rows, header)]


def _rows(well: Well, source: Source) -> np.ndarray:
    return nearest(well.depth, source.metres)


def _lithology(class_index: np.ndarray, classes: Sequence[Label]) -> pd.Series:
    dtype = object if any(isinstance(label, str) for label in classes) else "Int64"
    return pd.Series(pd.array([*classes, None], dtype=dtype).take(class_index), dtype=dtype)


def _file_tables(predictions: list[Prediction], legend: Legend) -> Iterator[pd.DataFrame]:
    """Yield the answers to each input file. A depth that two files share is answered once."""
    by_file = defaultdict(list)
    for prediction in predictions:
        answered: dict[str, np.ndarray] = defaultdict(lambda: np.empty(0))
        for source in prediction.well.sources:
            is_new = ~np.isin(source.depth, answered[source.unit])
            answered[source.unit] = np.append(answered[source.unit], source.depth)
            by_file[source.path].append((prediction, source, is_new))
    has_beds = any(each.well.beds is not None for each in predictions)
    for _, parts in sorted(by_file.items()):
        tables = [
            _answers(*part, legend).drop(columns=[] if has_beds else "base") for part in parts
        ]
        yield tables[0] if len(tables) == 1 else pd.concat(tables).sort_index(kind="stable")


def _answers(
    prediction: Prediction, source: Source, keep: np.ndarray, legend: Legend
) -> pd.DataFrame:
    rows = _rows(prediction.well, source)[keep]
    probabilities = prediction.probabilities[rows].astype(np.float32)
    columns = {
        "well": prediction.well.name,
        "depth": source.depth[keep],
        "lithology": _lithology(prediction.class_index[rows], legend.classes),
        "confidence": prediction.confidence[rows].astype(np.float32),
        **{f"p_{label}": probabilities[:, i] for i, label in enumerate(legend.classes)},
        "flag": prediction.flag[rows].astype(int),
        "depth_unit": source.unit,
        "lithology_name": _lithology(prediction.class_index[rows], legend.names),
        "uwi": prediction.well.uwi,
        "zone": prediction.well.zone[rows],
        "reason": prediction.reason[rows],
        "base": np.nan if source.base is None else source.base[keep],
    }
    return pd.DataFrame(columns).set_axis(source.position[keep])


def _intervals(prediction: Prediction, legend: Legend) -> pd.DataFrame:
    """Return the beds of one class, each with the flag that most of its depths have."""
    well, index = prediction.well, prediction.class_index
    source, (tops, bases) = well.sources[0], sample_edges(well)
    is_break = (tops[1:] > bases[:-1] + SAME_DEPTH) | (np.diff(index) != 0)
    first, last = runs_of(np.append(0, is_break.cumsum()))
    confidence = np.add.reduceat(prediction.confidence, first) / (last - first + 1)
    flags = np.add.reduceat(prediction.flag[:, None] == np.array(Flag), first, dtype=int)
    columns = {
        "well": well.name,
        "top": (tops[first] / source.scale).round(4),
        "base": (bases[last] / source.scale).round(4),
        "lithology": _lithology(index[first], legend.classes),
        "confidence": confidence.astype(np.float32),
        "depth_unit": source.unit,
        "lithology_name": _lithology(index[first], legend.names),
        "uwi": well.uwi,
        "thickness": ((bases[last] - tops[first]) / abs(source.scale)).round(4),
        "flag": flags.argmax(axis=1),
        "depth_reference": well.reference,
    }
    return pd.DataFrame(columns)[index[first] >= 0]


def _unique_stems(paths: list[Path]) -> list[str]:
    """Number the inputs that share a stem, even in another case: `a`, then `a_2`."""
    reserved = {path.stem.casefold() for path in paths}
    stems: dict[str, str] = {}
    for path in paths:
        stem, number = path.stem, 1
        while stem.casefold() in stems or (number > 1 and stem.casefold() in reserved):
            number += 1
            stem = f"{path.stem}_{number}"
        stems[stem.casefold()] = stem
    return list(stems.values())


def _write_companion(
    path: Path, source: Source, prediction: Prediction, legend: Legend, run: str
) -> None:
    named = list(zip(legend.codes, legend.names, strict=True))
    # In ~Parameter, readers disagree on which colon ends the value.
    parameters = [
        HeaderItem(f"LITH_{code}", "", name.replace(":", ";"), f"LITH code {code}")
        for code, name in named
        if name != str(code)
    ]
    parameters.append(HeaderItem("MODEL", "", run.replace(":", ";"), "The lithogiat run"))
    curves = [
        HeaderItem("DEPT", source.unit.upper(), "", "Depth"),
        HeaderItem("LITH", "", "", "Predicted lithology"),
        HeaderItem("LITH_CONF", "", "", "Confidence, from 0 to 1"),
        HeaderItem("LITH_FLAG", "", "", FLAG_MEANINGS),
        *(HeaderItem(f"PROB_{code}", "", "", f"Probability of {name}") for code, name in named),
    ]
    rows = _rows(prediction.well, source)
    if prediction.well.beds is not None:
        rows, in_gap = rows_at(prediction.well, source.metres)
        rows, source = rows[~in_gap], replace(source, depth=source.depth[~in_gap])
    columns = {
        "depth": source.depth,
        "lithology": _lithology(prediction.class_index[rows], legend.codes),
        "confidence": prediction.confidence[rows].astype(np.float32),
        "flag": prediction.flag[rows].astype(int),
        **{f"p{i}": p for i, p in enumerate(prediction.probabilities[rows].astype(np.float32).T)},
    }
    write_las(path, source.header or [], curves, parameters, pd.DataFrame(columns))
