"""`fit`: from labelled lines to a finished run folder."""

import copy
import json
import logging
import zlib
from dataclasses import replace
from pathlib import Path

import torch

from common.reports.warnings import keeping_warnings
from common.runs.fitting import DataIdentity, FitConfig, Outcome, fill_run, save_own_fit
from common.runs.folder import Run, open_run
from common.training.stages import Training
from common.training.weights import inherit_weights, with_architecture_of
from common.wording import counted
from seisfacies.data.datamodule import SeismicDataModule
from seisfacies.data.history import Parent
from seisfacies.data.lines import fingerprint_of, lines_of
from seisfacies.data.splits import wells_of
from seisfacies.inference.evaluation.scoring import comparable
from seisfacies.inference.preparation.channels import adopt_attributes
from seisfacies.inference.preparation.inputs import on_axis_of_run, shares_lines
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.inference.surfaces.names import boundary_names, picked_bodies
from seisfacies.io.options import Polarity
from seisfacies.io.reading import account_of, open_seismic
from seisfacies.module import FaciesModule
from seisfacies.settings import (
    ARCHITECTURE,
    NETWORKS,
    PACKAGE,
    DataSettings,
    ModelSettings,
)
from seisfacies.stages import Stages
from seisfacies.trained import HASHES, FaciesModel
from seisfacies.well_ties.field import TiedWells, tie_wells

MAX_LOGGED_FILES = 12

log = logging.getLogger(__name__)


@keeping_warnings()
def fit(out: Path, config: FitConfig[DataSettings, ModelSettings]) -> Run | None:
    """Train with some lines held out, calibrate and score on those, then train on all."""
    source = known = None
    polarities = {}
    if parent := open_run(config.from_run, PACKAGE) if config.from_run else None:
        settings = with_architecture_of(parent, config.model, ARCHITECTURE, NETWORKS)
        config = replace(config, model=settings)
        source = FaciesModel.load(parent, settings.network, with_gat=True)
        if source.ties and shares_lines(config.data.seismic, source.ties.surveys):
            config = replace(config, data=on_axis_of_run(config.data, parent))
        is_same_input = adopt_attributes(source, config.data)
        polarities = _polarities_for(source, config.data)
        if {*polarities.values()} == {"reversed"}:
            config = replace(config, data=replace(config.data, polarity="reversed"))
        known = Parent(
            *(source.legend, source.graph, source.trace_hashes, source.label_hashes, is_same_input),
            ties=source.ties,
            boundaries=boundary_names(source),
            has_paint=len(source.tiers) + len(picked_bodies(source)) < len(source.classes),
        )
    seed = config.seed_everything
    data = SeismicDataModule(config.data, seed, known)
    data.attributes, data.polarities = source.attributes if source else [], polarities
    data.setup()
    for line in account_of(data.labelled, MAX_LOGGED_FILES):
        log.info("%s", line)
    torch.manual_seed(seed)
    module = FaciesModule.for_data(data, config.model)
    model = module.trained
    log.info("%s, %s.", counted(len(data.lines), "labelled line"), model.legend.summary)
    if source:
        _inherit(model, source)
    tied = _tie_wells(data)
    if config.data.well_shifts is None:
        tied.require_in_place(wells_of(data.lines))

    def train(training: Training) -> Outcome:
        data.size_for(training.gpu)
        module.hparams["batches_per_epoch"] = data.batches_per_epoch
        stages = Stages(model, data, training, tied, source)
        return stages.correct() if data.news.is_correction else stages.learn(module)

    identity = _identity(model, data, config.trainer.is_main_process)
    return fill_run(out, PACKAGE, config, identity, parent, train)


@keeping_warnings()
def save_run(module: FaciesModule, data: SeismicDataModule, out: Path) -> Run | None:
    module.require_made_for(data)
    model = copy.deepcopy(module.trained)

    def finish(training: Training) -> Outcome:
        stages = Stages(model, data, training, _tie_wells(data))
        return stages.outcome(stages.validate(), data.training)

    settings, steps = (data.settings, module.settings), module.steps_trained
    return save_own_fit(out, PACKAGE, settings, steps, _identity(model, data), finish)


def _inherit(model: FaciesModel, source: FaciesModel) -> None:
    inherit_weights(model.segmenter, source.segmenter.state_dict())
    for name in *HASHES, "temperature", "reliability":
        setattr(model, name, getattr(source, name))
    model.polarities = source.polarities | model.polarities
    model.line_names = source.line_names | model.line_names


def _tie_wells(data: SeismicDataModule) -> TiedWells:
    wells = data.labelled[0][1].interpretation.wells
    return tie_wells(wells, [survey for survey, _ in data.labelled], data.settings).tell()


def _polarities_for(source: FaciesModel, data: DataSettings) -> dict[str, Polarity]:
    """Fine-tuning would learn either polarity, but would first have to forget the other."""
    if data.polarity or data.dataset or data.seismic is None:
        return {}
    surveys = open_seismic(data.seismic, data)
    match_amplitudes(source, surveys, refuse=False)
    return {survey.whole.fingerprint: survey.polarity or "normal" for survey in surveys}


def _identity(model: FaciesModel, data: SeismicDataModule, is_main: bool = True) -> DataIdentity:
    # A user's test data is opened now, so that a mistake in it does not wait for the training.
    tests = [] if data.settings.dataset else [comparable(model, t) for t in data.tests.values()]
    if not is_main:  # Only the main process checks the run folder.
        return DataIdentity(data.dataset.name, "", "")
    graph = zlib.crc32(json.dumps(model.graph.to_plain()).encode())
    fingerprint = f"{fingerprint_of(data.labelled)} {[*map(fingerprint_of, tests)]} {graph}"
    # A fingerprint only samples the amplitudes.
    labelled = data.lines + [item for test in tests for item in lines_of(test)]
    amplitudes = [zlib.crc32(item.survey.channels(item.line).tobytes()) for item in labelled]
    return DataIdentity(data.dataset.name, fingerprint, f"{model.to_plain()} {amplitudes}")
