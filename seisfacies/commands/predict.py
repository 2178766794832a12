"""`predict`: from a survey to facies, confidence, horizons and a report."""

import logging
import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from common.errors import InputError
from common.io.outputs import SCRATCH, output_folder
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.settings import Hardware
from common.training.processes import Processes
from seisfacies.inference.inputs import open_for
from seisfacies.inference.maps import Maps
from seisfacies.inference.predictor import Answer, Predictor
from seisfacies.io.horizons.writing import write_horizons
from seisfacies.io.labels.base import UNLABELLED
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Survey, span
from seisfacies.io.writing import Writer, open_writer
from seisfacies.reports.pages import prediction_report
from seisfacies.settings import LoadSettings
from seisfacies.trained import FaciesModel

SECONDS_WORTH_COMPILING = 120
MAX_REPORTED_SECTIONS = 8
HORIZON_BYTES_PER_POINT = 120

log = logging.getLogger(__name__)


@keeping_warnings()
def predict(
    run: Run,
    seismic: Path | np.ndarray,
    options: ReadOptions,
    use: LoadSettings,
    hardware: Hardware,
    out: Path,
) -> None:
    # A unit is known by what lies above and below it, so the network always sees the window that
    # it was trained on. --data.samples only cuts what is written.
    surveys = open_for(run, seismic, replace(options, samples=None))
    written = open_for(run, seismic, options) if options.samples else surveys
    model = FaciesModel.load(run, use.network)
    for survey in surveys:
        model.require_same_sampling(survey)
    windows = [_window(*pair) for pair in zip(surveys, written, strict=True)]
    if abs((samples := surveys[0].geometry.shape[2]) - model.samples) > model.samples / 4:
        log.warning(
            "%s has %d samples a trace, and the run was trained on %d. Units are known partly by "
            "their place in the trace, so check the result, or fine-tune with --from_run.",
            *(surveys[0].name, samples, model.samples),
        )
    with output_folder(out) if hardware.is_main_process else nullcontext(out / SCRATCH) as scratch:
        writers = [open_writer(survey, scratch, model.classes) for survey in written]
        processes = Processes(hardware)
        predictor = Predictor(model, hardware, processes.device, use.flip_averaging)
        seconds = predictor.estimate_seconds(surveys) / processes.count
        if seconds > SECONDS_WORTH_COMPILING if use.compile is None else use.compile:
            predictor.compile()
        if hardware.is_main_process:
            _state_needs(model, surveys, writers, out, seconds)
            for writer in writers:
                writer.create()
        processes.wait()

        reported = [Maps(survey, len(model.classes)) for survey in written[:MAX_REPORTED_SECTIONS]]
        _write_blocks(predictor, surveys, windows, writers, reported, processes.share)
        processes.add_up(state for maps in reported for state in maps.states)
        if not hardware.is_main_process:
            return
        if _has_horizons(surveys[0]):
            if len(model.tiers) == 1:
                log.info("No horizons: these classes have no age order, so no single top each.")
            horizons = model.horizons(reported[0].tops.numpy())
            write_horizons(scratch / "horizons", written[0].geometry, horizons)
        title = surveys[0].name if len(surveys) == 1 else f"{len(surveys)} sections"
        prediction_report(f"Seismic facies: {title}", model, reported).write(scratch)
    log.info("Report: %s", out / "report.html")


def _write_blocks(
    predictor: Predictor,
    surveys: list[Survey],
    windows: list[slice],
    writers: list[Writer],
    reported: list[Maps],
    share: slice,
) -> None:
    # A class index of -1 takes the last value.
    values = np.array([*predictor.model.classes, UNLABELLED], dtype=np.int32)
    jobs = [(i, block) for i, survey in enumerate(surveys) for block in predictor.blocks(survey)]
    traces = sum(len(block.inlines) * len(block.crosslines) for _, block in jobs[share])
    shown = predictor.hardware.enable_progress_bar and predictor.hardware.is_main_process
    # Half of a block's time passes before its first traces, so the rate is the overall one.
    with tqdm(total=traces, unit="trace", unit_scale=True, smoothing=0, disable=not shown) as bar:
        for index, block in jobs[share]:
            for part, whole in predictor.fuse(surveys[index], block):
                answer = Answer(*(each[..., windows[index]] for each in whole))
                facies = values[answer.classes.cpu().numpy()]
                writers[index].write(*part.slices, facies, answer.confidence.cpu().numpy())
                if index < len(reported):
                    reported[index].add(part, answer)
                bar.update(len(part.inlines) * len(part.crosslines))


def _window(survey: Survey, written: Survey) -> slice:
    samples, wanted = survey.geometry.samples, written.geometry.samples
    if wanted[0] < samples[0] or wanted[-1] > samples[-1]:
        raise InputError(f"--data.samples must lie within the run's window, {span(samples)}.")
    first = int(np.searchsorted(samples, wanted[0]))
    return slice(first, first + len(wanted))


def _state_needs(
    model: FaciesModel, surveys: list[Survey], writers: list[Writer], out: Path, seconds: float
) -> None:
    needed = sum(writer.bytes_needed for writer in writers)
    if _has_horizons(surveys[0]):
        points = int(surveys[0].geometry.present.sum()) * (len(model.classes) - 1)
        needed += points * HORIZON_BYTES_PER_POINT
    if needed > (free := shutil.disk_usage(out).free):
        raise InputError(
            f"{out}: the results need {_megabytes(needed)}, and {_megabytes(free)} is free. "
            "Choose another disk, or a part of the survey with --data.inlines."
        )
    duration = f"{max(1, seconds):.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    log.info("This takes about %s, and %s of disk.", duration, _megabytes(needed))


def _megabytes(size: int) -> str:
    return f"{-(-size // 10**6):,} MB"


def _has_horizons(survey: Survey) -> bool:
    """A horizon needs a time or a depth, which only SEG-Y states."""
    return survey.geometry.unit is not None
