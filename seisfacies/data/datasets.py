"""The training labels and test sets that settings name: a user's own, or a public data set's."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.errors import InputError
from common.io.downloads import Remote, download, unzip
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.reading import open_interpretations, open_seismic
from seisfacies.settings import DataSettings

F3 = Remote(
    "f3/data.zip",
    "https://zenodo.org/record/3755060/files/data.zip",
    "md5:bc5932279831a95c0b244fd765376d85",
)
F3_CREDIT = "F3: dGB Earth Sciences and TNO (CC BY-SA 3.0), labelled by Alaudah et al. (2019)."

_MIRROR = "https://data.mendeley.com/public-files/datasets/gnvyh3msrj/files/{}/file_downloaded"
PARIHAKA_SEISMIC = Remote(
    "parihaka/data_train.npz",
    _MIRROR.format("2777ae64-68e3-4cb0-aae4-588b30b7009c"),
    "sha256:c5c22ac694e4dc3467dadf5e94cce9ac59c06cc4a43b2ef75ff05f5a057f28c2",
)
# No checksum is published. Its shape and values are checked against the seismic and the graph.
PARIHAKA_LABELS = Remote(
    "parihaka/labels_train.npz", _MIRROR.format("0a0ac0af-10ab-47c3-83ac-f38fb0090d4a"), None
)
PARIHAKA_CREDIT = (
    "Parihaka: New Zealand Petroleum and Minerals, labelled by Chevron (CC BY-SA 4.0)."
)
PARIHAKA_TRAIN_SHARE, PARIHAKA_TEST_SHARE = 0.75, 0.2

Tests = dict[str, Callable[[], list[Interpretation]]]

log = logging.getLogger(__name__)


class Dataset(NamedTuple):
    """Each part is opened when it is called, so that training reads no test amplitudes."""

    name: str
    training: Callable[[], list[Interpretation]]
    tests: Tests


def find_dataset(data: DataSettings) -> Dataset:
    """Locate the data, downloading a public set if no local copy is named."""
    if data.dataset:
        if data.labels is not None or data.test_labels is not None or data.test_seismic is not None:
            raise InputError(f"--data.dataset {data.dataset} has its own labels and test blocks.")
        if data.attributes or data.test_attributes:
            raise InputError(f"--data.dataset {data.dataset} has no attributes. Leave them out.")
        if data.seismic is not None and not (
            isinstance(data.seismic, Path) and data.seismic.exists()
        ):
            raise InputError(f"{data.seismic}: no such copy of {data.dataset}.")
        return _f3(data) if data.dataset == "f3" else _parihaka(data)
    if data.seismic is None:
        raise InputError("Give --data.seismic: a SEG-Y file, an array or a folder of sections.")
    if len(test_attributes(data) or ()) != len(data.attributes or ()) or (
        data.test_attributes and data.test_seismic is None
    ):
        raise InputError(
            "--data.test_attributes names the attributes of --data.test_seismic, as many as "
            "--data.attributes and in the same order."
        )
    tests: Tests = {}
    if data.test_seismic is not None or data.test_labels is not None:
        seismic = data.seismic if data.test_seismic is None else data.test_seismic
        polarity = data.polarity if data.test_seismic is None else None
        anywhere = replace(data, inlines=None, crosslines=None, polarity=polarity)
        anywhere.attributes = test_attributes(data)
        tests["test"] = partial(open_interpretations, seismic, data.test_labels, anywhere)
    name = "array"
    if isinstance(data.seismic, Path):
        path = data.seismic.resolve()
        name = f"{path.parent.name}/{path.name}" if path.is_dir() else path.stem
    return Dataset(name, partial(open_interpretations, data.seismic, data.labels, data), tests)


def test_attributes(data: DataSettings) -> list[Path | np.ndarray] | None:
    return data.attributes if data.test_seismic is None else data.test_attributes


def _f3(data: DataSettings) -> Dataset:
    log.info(F3_CREDIT)
    copy = data.seismic if isinstance(data.seismic, Path) else download(F3)
    if copy.is_dir() and not any(copy.rglob("train_seismic.npy")):
        copy = _find(copy, "train_seismic.npy", "data.zip")
    folder = unzip(copy) if copy.is_file() else copy

    def block(name: str, options: DataSettings) -> Callable[[], list[Interpretation]]:
        seismic, labels = (_find(folder, f"{name}_{kind}.npy") for kind in ("seismic", "labels"))
        return partial(open_interpretations, seismic, labels, options)

    tests = {name: block(name, DataSettings()) for name in ("test1", "test2")}
    return Dataset("f3", block("train", data), tests)


def _parihaka(data: DataSettings) -> Dataset:
    log.info(PARIHAKA_CREDIT)
    if isinstance(data.seismic, Path):
        seismic = _find(data.seismic, "*data_train.npz", "TrainingData_Image.segy")
        labels = _find(data.seismic, "*labels_train.npz", "TrainingData_Labels.segy")
    else:
        seismic, labels = download(PARIHAKA_SEISMIC), download(PARIHAKA_LABELS)
    options = replace(data, axes=data.axes or "sample,inline,crossline")
    inlines = open_seismic(labels, options)[0].geometry.inlines
    training = inlines[: round(PARIHAKA_TRAIN_SHARE * len(inlines))]
    test = inlines[-round(PARIHAKA_TEST_SHARE * len(inlines)) :]
    blocks = [
        partial(
            open_interpretations, seismic, labels, replace(options, inlines=(part[0], part[-1]))
        )
        for part in (training, test)
    ]
    return Dataset("parihaka", blocks[0], {"test": blocks[1]})


def _find(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        if found := sorted(folder.rglob(pattern)):
            return found[0]
    raise InputError(f"{folder}: holds no {' or '.join(patterns)}. Name the data set's folder.")
