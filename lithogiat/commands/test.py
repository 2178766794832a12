"""`test`: the scores of a run on wells that it has not seen."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from common.errors import InputError
from common.io.outputs import require_empty
from common.reports.page import publish
from common.runs.folder import Run
from common.settings import Hardware
from common.training.hardware import choose_device
from common.wording import listed
from lithogiat.commands.predict import options_for, read_for, require_all_read
from lithogiat.data.contests import contest_of
from lithogiat.data.datasets import is_copy_of_dataset, read_dataset
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.scoring import score_wells
from lithogiat.io.reading import WellSet
from lithogiat.reports.pages import scores_report
from lithogiat.settings import DataSettings, Inputs
from lithogiat.trained import LithologyModel

LABEL_OPTIONS = ("label", "labels", "labels_unit", "labels_shift")

log = logging.getLogger(__name__)


def score_run(
    run: Run, model: LithologyModel, data: Inputs, hardware: Hardware, out: Path | None
) -> dict[str, dict[str, Any]]:
    if out:
        require_empty(out)
    found, contest = find_test_wells(run, model, data), contest_of(_data_of(run))
    notes = found.failures.copy()
    if bare := [well.name for well in found.wells if pd.isna(well.labels).all()]:
        notes.append(f"Not scored, for lack of labels: {listed(bare)}.")
        log.warning("%s", notes[-1])
    result = score_wells(Predictor(model, choose_device(hardware)), found, contest)
    if out:
        title = f"Scores of {run.folder.resolve().name}"
        report = scores_report(title, model, {"test": result}, notes)
        publish(report, out, metrics={"test": result.scores})
    require_all_read(found)
    return {"test": result.scores}


def find_test_wells(run: Run, model: LithologyModel, data: Inputs) -> WellSet:
    """The wells that `data` names, or else those of `fit`; labelled as in `fit` unless it says."""
    trained = _data_of(run)
    if data.label or data.labels:
        trained = replace(trained, **{name: getattr(Inputs(), name) for name in LABEL_OPTIONS})
    given = {name: value for name, value in vars(data).items() if name != "wells" and value}
    wells, options = data.wells, replace(trained, **given)
    if wells is not None and not is_copy_of_dataset(wells, trained.dataset):
        return read_for(model, wells, replace(options, depth_unit=data.depth_unit))
    found = None
    if wells is None and trained.test_wells is not None:
        found = read_for(model, trained.test_wells, options)
    elif trained.dataset:
        copy = trained.wells if wells is None else wells
        _, found = read_dataset(options_for(model, replace(options, wells=copy, test_wells=None)))
    if found is None:
        raise InputError("This run has no test wells. Name some.")
    return found


def _data_of(run: Run) -> DataSettings:
    """The model holds the mnemonics, so their file need not exist any more."""
    return DataSettings(**run.config["data"] | {"mnemonics": None, "curves": None})
