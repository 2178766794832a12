"""`test`: the scores of a run on wells that it has not seen."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from common.io.outputs import require_empty
from common.reports.page import publish, show_scores
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.settings import Hardware
from common.training.devices.processes import Processes
from common.wording import listed
from lithogiat.data.contests import contest_of
from lithogiat.inference.inputs import data_settings_of, find_test_wells, require_all_read
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.scoring import score_wells
from lithogiat.petrophysics.core_shift import core_shifts
from lithogiat.reports.pages import scores_report
from lithogiat.reports.sections import describe_shifts
from lithogiat.settings import Inputs
from lithogiat.trained import LithologyModel

log = logging.getLogger(__name__)


@keeping_warnings()
def test(
    run: Run, model: LithologyModel, data: Inputs, hardware: Hardware, out: Path | None
) -> dict[str, dict[str, Any]]:
    require_empty(out)
    found, processes = find_test_wells(run, model, data), Processes(hardware)
    if bare := [well.name for well in found.wells if pd.isna(well.labels).all()]:
        log.warning("Not scored, for lack of labels: %s.", listed(bare))
    if note := describe_shifts(core_shifts(found.wells), are_applied=False):
        log.warning("%s", note)
    predictor = Predictor(model, processes.device, hardware)
    result = score_wells(predictor, found, contest_of(data_settings_of(run)), processes)
    show_scores("test", result.scores)
    if out and hardware.is_main_process:
        report = scores_report(f"Scores of {run.name}", model, {"test": result}, found.failures)
        publish(report, out, metrics={"test": result.scores})
    require_all_read(found)
    return {"test": result.scores}
