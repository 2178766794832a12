"""`predict`: the lithology of new wells, as files and a report."""

import logging
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from common.errors import InputError
from common.io.outputs import output_folder
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.settings import Hardware
from common.training.devices.processes import Processes
from common.wells.options import ReadOptions
from common.wording import counted
from lithogiat.inference.inputs import read_for, relabelled_for, require_all_read
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.thickness import zone_table
from lithogiat.io.writing import prediction_table, write_predictions
from lithogiat.reports.pages import prediction_report
from lithogiat.trained import LithologyModel

log = logging.getLogger(__name__)


@keeping_warnings()
def predict(
    run: Run,
    model: LithologyModel,
    source: Path | pd.DataFrame,
    options: ReadOptions,
    hardware: Hardware,
    out: Path,
) -> None:
    """Write every well that can be predicted, and only then refuse those that cannot."""
    with output_folder(out) if hardware.is_main_process else nullcontext() as scratch:
        found, processes = read_for(model, source, options), Processes(hardware)
        predictor = Predictor(model, processes.device, hardware)
        predictions = predictor.predict_all(relabelled_for(model, found), processes)
        if scratch is None:
            return
        zones = zone_table(predictions, model.legend, model.calibration.thickness_error)
        write_predictions(scratch, predictions, model.legend, zones, run.name)
        prediction_report(run, model, predictions, zones, found.failures).write(scratch)
    log.info("Predicted %s. Report: %s", counted(len(predictions), "well"), out / "report.html")
    require_all_read(found)


def lithology(
    model: LithologyModel, source: Path | pd.DataFrame, options: ReadOptions
) -> pd.DataFrame:
    found, processes = read_for(model, source, options), Processes(Hardware())
    if found.failures:
        raise InputError("\n".join(found.failures))
    predictions = Predictor(model, processes.device).predict_all(found.wells)
    return prediction_table(predictions, model.legend)
