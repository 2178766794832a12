"""`predict`: the lithology of new wells, as files and a report."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pandas as pd
from tqdm.auto import tqdm

from common.errors import InputError
from common.io.outputs import output_folder
from common.settings import Hardware
from common.training.hardware import choose_device
from common.wording import counted
from lithogiat.data.splits import labelled
from lithogiat.inference.predictor import Predictor
from lithogiat.inference.scoring import in_terms_of
from lithogiat.io.curves.families import read_mnemonics
from lithogiat.io.options import ReadOptions
from lithogiat.io.reading import WellSet, read_wells
from lithogiat.io.well import Well
from lithogiat.io.writing import Flag, Prediction, write_predictions
from lithogiat.reports.pages import prediction_report
from lithogiat.trained import LithologyModel

Options = TypeVar("Options", bound=ReadOptions)

log = logging.getLogger(__name__)


def options_for(model: LithologyModel, options: Options) -> Options:
    """`options`, reading the model's inputs under its mnemonics where they say nothing else."""
    mnemonics, given = dict(model.mnemonics), read_mnemonics(options.mnemonics)
    for family, names in given.items():
        mnemonics[family] = [*names, *mnemonics.get(family, [])]
    curves = options.curves or model.preprocessing.inputs
    return replace(options, curves=curves, mnemonics=mnemonics)


def read_for(model: LithologyModel, source: Path | pd.DataFrame, options: ReadOptions) -> WellSet:
    """Read wells as the model needs them. One that it cannot resample joins the failures."""
    found = read_wells(source, options_for(model, options))
    if set(found.used).isdisjoint(model.preprocessing.curves):
        raise InputError(
            f"No well has any of the run's curves: {', '.join(model.preprocessing.curves)}. "
            "Map their mnemonics with --data.mnemonics."
        )
    wells = []
    for well in found.wells:
        try:
            model.preprocessing.sampling.step_in(well)
            wells.append(well)
        except InputError as error:
            found.failures.append(str(error))
    if not wells:
        raise InputError(found.failures[-1])
    return replace(found, wells=wells)


def relabelled_for(model: LithologyModel, found: WellSet) -> list[Well]:
    """The wells, with any labels that they have in the model's terms."""
    if not labelled(found.wells):
        return found.wells
    return in_terms_of(model.classes, model.label_names, found)


def predict_wells(model: LithologyModel, found: WellSet, hardware: Hardware) -> list[Prediction]:
    predictor = Predictor(model, choose_device(hardware))
    wells = tqdm(found.wells, unit="well", delay=2, disable=not hardware.enable_progress_bar)
    predictions = [predictor.predict(well) for well in wells]
    for each in predictions:
        if (each.flag == Flag.NO_CURVE).all():
            log.warning("%s has no usable curve, and gets no lithology.", each.well.name)
    return predictions


def write_lithology(model: LithologyModel, found: WellSet, out: Path, hardware: Hardware) -> None:
    """Write every well that can be predicted, and only then refuse those that cannot."""
    found = replace(found, wells=relabelled_for(model, found))
    with output_folder(out) as scratch:
        predictions = predict_wells(model, found, hardware)
        write_predictions(scratch, predictions, model.classes, model.label_names)
        prediction_report(model, predictions, found.failures).write(scratch)
    log.info("Predicted %s. Report: %s", counted(len(predictions), "well"), out / "report.html")
    require_all_read(found)


def require_all_read(found: WellSet) -> None:
    if found.failures:
        raise InputError("\n".join([*found.failures, "The other wells are done."]))
