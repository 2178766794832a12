"""Wells read as a trained model needs them."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pandas as pd

from common.errors import InputError
from common.runs.folder import Run
from common.wells.families import read_mnemonics
from common.wells.options import ReadOptions
from common.wells.well import TOPS, Well
from lithogiat.data.classes import in_terms_of
from lithogiat.data.datasets import is_copy_of_dataset, read_dataset
from lithogiat.data.splits import labelled
from lithogiat.io.reading import WellSet, read_wells
from lithogiat.settings import DataSettings, Inputs
from lithogiat.trained import LithologyModel

LABEL_OPTIONS = ("label", "labels", "labels_unit", "labels_shift", "unlabelled")

Options = TypeVar("Options", bound=ReadOptions)

log = logging.getLogger(__name__)


def options_for(model: LithologyModel, options: Options) -> Options:
    """`options`, reading the model's inputs under its mnemonics where they say nothing else."""
    mnemonics, given = dict(model.mnemonics), read_mnemonics(options.mnemonics)
    for family, names in given.items():
        mnemonics[family] = [*names, *mnemonics.get(family, [])]
    curves = options.curves or [name for name in model.preprocessing.inputs if name != TOPS]
    return replace(options, curves=curves, mnemonics=mnemonics)


def read_for(model: LithologyModel, source: Path | pd.DataFrame, options: ReadOptions) -> WellSet:
    """Read wells as the model needs them. One that it cannot resample joins the failures."""
    found = read_wells(source, options_for(model, options))
    if set(found.used).isdisjoint(model.preprocessing.curves):
        raise InputError(
            f"No well has any of the run's curves: {', '.join(model.preprocessing.curves)}. "
            "Map their mnemonics with --data.mnemonics."
        )
    if TOPS in model.preprocessing.zones and not options.tops:
        log.warning("The run was trained with tops. Give --data.tops, for it to use them here too.")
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


def require_all_read(found: WellSet) -> None:
    if found.failures:
        raise InputError("\n".join([*found.failures, "The other wells are done."]))


def find_test_wells(run: Run, model: LithologyModel, data: Inputs) -> WellSet:
    """The wells that `data` names, or else those of `fit`; labelled as in `fit` unless it says."""
    trained = data_settings_of(run)
    if data.label or data.labels:
        trained = replace(trained, **{name: getattr(Inputs(), name) for name in LABEL_OPTIONS})
    unset = vars(Inputs())
    given = {n: value for n, value in vars(data).items() if n != "wells" and value != unset[n]}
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


def data_settings_of(run: Run) -> DataSettings:
    """The model holds the mnemonics, so their file need not exist any more."""
    return DataSettings(**run.config["data"] | {"mnemonics": None, "curves": None})
