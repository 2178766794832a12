"""The wells to train and test on: the user's own, or a public data set with its official split."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

import pandas as pd

from common.errors import InputError
from common.io.downloads import Remote, download, unzip
from common.wells.families import shipped_families
from common.wells.formats.identifiers import well_key
from common.wells.labels import check_no_input_is_the_label
from common.wells.well import Well
from lithogiat.io.reading import WellSet, read_wells
from lithogiat.settings import DataSettings

KANSAS_URL = (
    "https://raw.githubusercontent.com/seg/2016-ml-contest/160430c84659785c7cfc74fd380ffa05c387b8cb"
)
KANSAS_FILES = {
    "facies_vectors.csv": "83fd9d15bbab3aed0c1dca20e7c7d2befedd110b04ee21f8c790ac03d70aa70b",
    "validation_data_nofacies.csv": (
        "c03ad96bfa3c8b23ffff261ed8affa73b14cb5513e938d1f1168c30a983f5360"
    ),
    "blind_stuart_crawford_core_facies.csv": (
        "025e228cd4b5aee50225ec91822929924acebbaf2d9e18fff202bf4c5f64e1fe"
    ),
}
KANSAS = [
    Remote(f"kansas/{name}", f"{KANSAS_URL}/{name}", f"sha256:{checksum}")
    for name, checksum in KANSAS_FILES.items()
]
FORCE = Remote(
    "force/wells.zip",
    "https://zenodo.org/records/4351156/files/"
    "LAS_files_Force_2020_all_wells_train_test_blind_hidden_final.zip",
    "sha256:042ef1d473100dc12768cae7107a8cead071a394f137af3bc1ddaf8a5d1b8dda",
)
FORCE_OPEN = (
    "15/9-14, 25/5-3, 25/10-10, 25/11-24, 29/3-1, 34/3-3 A, 34/6-1 S, 34/10-16 R, 35/6-2 S, 35/9-8"
)
FORCE_HIDDEN = (
    "15/9-23, 16/2-7, 16/7-6, 17/4-1, 25/10-9, 31/2-10, 31/2-21 S, 34/3-2 S, 35/9-7, 35/11-5"
)
TERMS = {
    "kansas": "The Kansas wells come from the SEG 2016 machine learning contest. Their source says "
    "that they are not openly licensed: treat them as proprietary, and do not pass them on.",
    "force": "FORCE 2020 (Bormann et al., 2020): the logs are under NLOD 2.0, and the labels under "
    "CC BY 4.0.",
}

log = logging.getLogger(__name__)


def read_dataset(data: DataSettings) -> tuple[WellSet, WellSet | None]:
    """The training wells, and the test wells if there are any."""
    if data.label is None and data.labels is None:
        raise InputError("Name the lithology curve with --data.label, or give --data.labels.")
    if data.dataset:
        log.info("%s", TERMS[data.dataset])
        training, test = _kansas(data) if data.dataset == "kansas" else _force(data)
    elif data.wells is None:
        raise InputError("Name the logs with --data.wells: a file, or a folder of them.")
    else:
        training, test = read_wells(data.wells, data), None
    named = [n for n in data.curves or [] if n in training.used and n not in shipped_families()]
    check_no_input_is_the_label(training.wells, named)
    if data.test_wells is not None:
        options = replace(data, curves=training.used, mnemonics=training.mnemonics)
        test = read_wells(data.test_wells, options)
        training.unmatched = [name for name in training.unmatched if name in test.unmatched]
    return training, test


def is_copy_of_dataset(source: Path | pd.DataFrame, dataset: str | None) -> bool:
    """Whether `source` is the whole of a public data set, rather than some wells to score."""
    if not dataset or isinstance(source, pd.DataFrame):
        return False
    if dataset == "kansas":
        return all((source / name).is_file() for name in KANSAS_FILES)
    return _is_zip(source) or len(list(source.rglob("*.las"))) > 100


def _is_zip(source: object) -> TypeGuard[Path]:
    return isinstance(source, Path) and source.suffix.lower() == ".zip"


def _kansas(data: DataSettings) -> tuple[WellSet, WellSet]:
    if data.wells is None:
        paths = [download(remote) for remote in KANSAS]
    elif isinstance(data.wells, Path) and is_copy_of_dataset(data.wells, "kansas"):
        paths = [data.wells / name for name in KANSAS_FILES]
    else:
        raise InputError(f"--data.wells must be the folder of {', '.join(KANSAS_FILES)}.")
    try:
        training, logs, core = map(pd.read_csv, paths)
        # Recruit F9 is no well, and some of its rows are copied from a blind one.
        training = training[training["Well Name"] != "Recruit F9"]
        # Facies 11 is not among the contest's nine.
        core = core.loc[core["LithCode"] != 11, ["WellName", "Depth.ft", "LithCode"]]
        blind = logs.merge(core.set_axis(["Well Name", "Depth", "Facies"], axis=1), how="left")
    except (KeyError, ValueError) as error:
        raise InputError(f"{paths[0].parent}: not the contest's files ({error}).") from error
    return read_wells(training, data), read_wells(blind, data)


def _force(data: DataSettings) -> tuple[WellSet, WellSet | None]:
    """The contest's 98 training wells and its 10 hidden ones. Its 10 open ones are left out."""
    copy = download(FORCE) if data.wells is None else data.wells
    found = read_wells(unzip(copy) if _is_zip(copy) else copy, data)
    hidden = [well for well in found.wells if _is_among(well, FORCE_HIDDEN)]
    training = [w for w in found.wells if not _is_among(w, f"{FORCE_OPEN},{FORCE_HIDDEN}")]
    if not hidden:
        log.warning("None of the contest's hidden wells is here, so there is no test score.")
    test = replace(found, wells=hidden, failures=[]) if hidden else None
    return replace(found, wells=training), test


def _is_among(well: Well, names: str) -> bool:
    own = {well_key(name) for name in (well.uwi, *(each.path.stem for each in well.sources))}
    return not own.isdisjoint(map(well_key, names.split(",")))
