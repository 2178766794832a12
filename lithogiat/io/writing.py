"""Predicted lithology as tables and LAS files, at the user's own depths."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
import pandas as pd

from lithogiat.io.depths import find_gaps, nearest, step_of
from lithogiat.io.formats.formatting import write_csv, write_las
from lithogiat.io.labels import Label
from lithogiat.io.well import HeaderItem, Source, Well


class Flag(IntEnum):
    """How far a depth's answer can be trusted."""

    FINE = 0
    UNLIKE = 1  # Unlike anything labelled.
    FAR_OUTSIDE = 2  # So unlike that it gets no class.
    NO_CURVE = 3


@dataclass
class Prediction:
    """A well's lithology, with one value per depth of `well.depth`.

    Attributes:
        well: The well that was predicted.
        probabilities: (depth, class); NaN where there is no usable curve.
        class_index: The index of the predicted class; -1 for no answer.
        confidence: From 0 to 1.
        flag: A `Flag` value.
    """

    well: Well
    probabilities: np.ndarray
    class_index: np.ndarray
    confidence: np.ndarray
    flag: np.ndarray


def prediction_table(predictions: list[Prediction], classes: Sequence[Label]) -> pd.DataFrame:
    """Return what predictions.csv holds: a row for each row of the input, in its order."""
    return pd.concat(_file_tables(predictions, classes), ignore_index=True)


def write_predictions(
    folder: Path,
    predictions: list[Prediction],
    classes: Sequence[Label],
    label_names: Mapping[Label, str] | None = None,
) -> None:
    """Write predictions.csv, intervals.csv and a companion of each LAS input.

    `label_names` gives the companions a legend where the classes are codes.
    """
    is_ascii = all(str(name).isascii() for name in [*classes, *(p.well.name for p in predictions)])
    write_csv(folder / "predictions.csv", _file_tables(predictions, classes), is_ascii)
    write_csv(folder / "intervals.csv", (_intervals(p, classes) for p in predictions), is_ascii)
    inputs = [(s, p) for p in predictions for s in p.well.sources if s.header is not None]
    inputs.sort(key=lambda pair: pair[0].path)
    stems = _unique_stems([source.path for source, _ in inputs])
    for (source, prediction), stem in zip(inputs, stems, strict=True):
        _write_companion(folder / f"{stem}.las", source, prediction, classes, label_names or {})


def _rows(well: Well, source: Source) -> np.ndarray:
    return nearest(well.depth, source.metres)


def _lithology(class_index: np.ndarray, classes: Sequence[Label]) -> pd.Series:
    dtype = object if any(isinstance(label, str) for label in classes) else "Int64"
    return pd.Series(pd.array([*classes, None], dtype=dtype).take(class_index), dtype=dtype)


def _file_tables(predictions: list[Prediction], classes: Sequence[Label]) -> Iterator[pd.DataFrame]:
    """Yield the answers to each input file. A depth that two files share is answered once."""
    by_file = defaultdict(list)
    for prediction in predictions:
        answered: dict[str, np.ndarray] = defaultdict(lambda: np.empty(0))
        for source in prediction.well.sources:
            is_new = ~np.isin(source.depth, answered[source.unit])
            answered[source.unit] = np.append(answered[source.unit], source.depth)
            by_file[source.path].append((prediction, source, is_new))
    for _, parts in sorted(by_file.items()):
        tables = [_answers(*part, classes) for part in parts]
        yield tables[0] if len(tables) == 1 else pd.concat(tables).sort_index(kind="stable")


def _answers(
    prediction: Prediction, source: Source, keep: np.ndarray, classes: Sequence[Label]
) -> pd.DataFrame:
    rows = _rows(prediction.well, source)[keep]
    probabilities = prediction.probabilities[rows].astype(np.float32)
    columns = {
        "well": prediction.well.name,
        "depth": source.depth[keep],
        "lithology": _lithology(prediction.class_index[rows], classes),
        "confidence": prediction.confidence[rows].astype(np.float32),
        **{f"p_{label}": probabilities[:, i] for i, label in enumerate(classes)},
        "flag": prediction.flag[rows].astype(int),
        "depth_unit": source.unit,
    }
    return pd.DataFrame(columns).set_axis(source.position[keep])


def _intervals(prediction: Prediction, classes: Sequence[Label]) -> pd.DataFrame:
    """Return the beds of one class. They meet halfway between samples, and end at gaps."""
    well, index = prediction.well, prediction.class_index
    source, step, spans = well.sources[0], step_of(well.depth), np.diff(well.depth)
    is_gap = find_gaps(well.depth, step)
    reach = np.concatenate([[step], np.where(is_gap, step, spans), [step]]) / 2
    first = np.flatnonzero(np.append(True, is_gap | (np.diff(index) != 0)))
    last = np.append(first[1:], len(index)) - 1
    confidence = np.add.reduceat(prediction.confidence, first) / (last - first + 1)
    columns = {
        "well": well.name,
        "top": ((well.depth[first] - reach[first]) / source.scale).round(4),
        "base": ((well.depth[last] + reach[last + 1]) / source.scale).round(4),
        "lithology": _lithology(index[first], classes),
        "confidence": confidence.astype(np.float32),
        "depth_unit": source.unit,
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
    path: Path,
    source: Source,
    prediction: Prediction,
    classes: Sequence[Label],
    label_names: Mapping[Label, str],
) -> None:
    if any(isinstance(label, str) for label in classes):
        label_names = {code: str(label) for code, label in enumerate(classes, 1)}
        classes = list(label_names)
    legend = [
        # In ~Parameter, readers disagree on which colon ends the value.
        HeaderItem(f"LITH_{code}", "", label_names[code].replace(":", ";"), f"LITH code {code}")
        for code in classes
        if code in label_names
    ]
    flags = "0=fine, 1=unlike anything labelled, 2=far outside, 3=no usable curve"
    curves = [
        HeaderItem("DEPT", source.unit.upper(), "", "Depth"),
        HeaderItem("LITH", "", "", f"Lithology predicted from {source.path.name}"),
        HeaderItem("LITH_CONF", "", "", "Confidence, from 0 to 1"),
        HeaderItem("LITH_FLAG", "", "", flags),
    ]
    rows = _rows(prediction.well, source)
    columns = {
        "depth": source.depth,
        "lithology": _lithology(prediction.class_index[rows], classes),
        "confidence": prediction.confidence[rows].astype(np.float32),
        "flag": prediction.flag[rows].astype(int),
    }
    write_las(path, source.header or [], curves, legend, pd.DataFrame(columns))
