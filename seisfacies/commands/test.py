"""`test`: the scores of a model on labels that it has not seen."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeGuard

from common.errors import InputError
from common.io.outputs import require_empty
from common.reports.page import publish
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.settings import Hardware
from common.training.devices.processes import Processes
from seisfacies.data.datasets import Tests, find_dataset, test_attributes
from seisfacies.inference.evaluation.scoring import score_tests
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.preparation.inputs import as_in_training
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.io.labels.opening import interpret
from seisfacies.io.reading import account_of, open_interpretations
from seisfacies.reports.pages import add_account, scores_report
from seisfacies.settings import DataSettings, Inputs, LoadSettings
from seisfacies.trained import FaciesModel
from seisfacies.well_ties.field import tie_wells


@keeping_warnings()
def test(
    run: Run, data: Inputs, use: LoadSettings, hardware: Hardware, out: Path | None
) -> dict[str, dict[str, Any]]:
    require_empty(out)
    opened = {name: open_set() for name, open_set in _find_tests(data, run).items()}
    model, processes = FaciesModel.load(run, use.network), Processes(hardware)
    tests = {name: interpret(each, model.legend) for name, each in opened.items()}
    predictor = Predictor(model, hardware, processes.device, use.flip_averaging)
    pairs = [pair for labelled in tests.values() for pair in labelled]
    surveys = [survey for survey, _ in pairs]
    match_amplitudes(model, surveys)
    # Wells among the labels take the place of the run's.
    wells = {well.name: well for well in [*model.wells, *pairs[0][1].interpretation.wells]}
    tied = tie_wells([*wells.values()], surveys, data).tell()
    model.wells = tied.wells
    if use.compile:
        predictor.compile()
    results = score_tests(predictor, tests, processes)
    if out and hardware.is_main_process:
        report = scores_report(f"Scores of {run.name}", model, results, tied=tied)
        add_account(report, [line for labelled in tests.values() for line in account_of(labelled)])
        publish(report, out, metrics=results.scores)
    return results.scores


def _find_tests(given: Inputs, run: Run) -> Tests:
    """What `test` scores: the data that it is given, or else the test data that `fit` had."""
    trained = DataSettings(**run.config["data"])
    if given.samples and list(given.samples) != list(trained.samples or ()):
        raise InputError("`test` reads the samples that the run was trained on. Leave them out.")
    seismic, labels = given.seismic, given.labels
    if trained.dataset and labels is None and _may_be_dataset(seismic):
        if given.inlines or given.crosslines:
            raise InputError(f"The test blocks of {trained.dataset} are scored whole.")
        return find_dataset(replace(trained, seismic=seismic or trained.seismic)).tests
    if seismic is None and given.attributes is None:
        kept = trained.attributes if labels is not None else test_attributes(trained)
        # An array that was given in memory is not kept.
        given = replace(given, attributes=[each for each in kept or () if each is not None])
    if seismic is None and labels is None:
        seismic, labels = trained.test_seismic, trained.test_labels
        if seismic is None and labels is None:
            raise InputError("Give the labels to score on, with --data.seismic and --data.labels.")
    seismic = trained.seismic if seismic is None else seismic
    if seismic is None:
        raise InputError("Give --data.seismic too: the survey that these labels belong to.")
    return {
        "test": partial(open_interpretations, seismic, labels, as_in_training(given, seismic, run))
    }


def _may_be_dataset(seismic: object) -> TypeGuard[Path | None]:
    """Whether `test` was given no seismic, or what can only be the run's data set, moved."""
    if not isinstance(seismic, Path):
        return seismic is None
    return seismic.suffix == ".zip" or (seismic.is_dir() and not any(seismic.glob("*_mask.png")))
