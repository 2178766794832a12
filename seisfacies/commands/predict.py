"""`predict`: from a survey to facies, confidence, horizons and a report."""

import logging
import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from common.errors import InputError
from common.io.cells import as_spreadsheet_text
from common.io.outputs import SCRATCH, output_folder
from common.reports.page import Report
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.settings import Hardware
from common.training.devices.processes import Processes
from common.wording import listed
from seisfacies.inference.blocks import Block
from seisfacies.inference.interpretation import interpret_block
from seisfacies.inference.lines import LineMaps, name_as_picked
from seisfacies.inference.maps import Maps
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.preparation.inputs import open_for
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.inference.surfaces.names import horizons_of
from seisfacies.io.horizons.ties import SurveyPicks
from seisfacies.io.horizons.writing import (
    BYTES_PER_POINT,
    write_horizons,
    write_line_horizons,
    write_line_thickness,
    write_thickness,
)
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Survey, span
from seisfacies.io.wells.reading import read_wells
from seisfacies.io.wells.well import PlacedWell
from seisfacies.io.wells.writing import write_tops
from seisfacies.io.writing import Writer, open_writer
from seisfacies.reports.pages import prediction_report
from seisfacies.reports.wells.page import add_ties
from seisfacies.settings import LoadSettings
from seisfacies.trained import FaciesModel, sampling_of
from seisfacies.well_ties.field import TiedWells, tie_wells

SECONDS_WORTH_COMPILING = 120
MAX_REPORTED_SECTIONS = 8
OTHER_LENGTH = 0.25  # As a share of the samples that a run was trained on.

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    """A whole survey, the part of it to write, and the run's picks if they were made on it."""

    survey: Survey
    wanted: Block
    samples: slice
    picks: SurveyPicks | None

    @classmethod
    def of(cls, survey: Survey, written: Survey, model: FaciesModel) -> Self:
        whole, part = survey.geometry, written.geometry
        if part.samples[0] < whole.samples[0] or part.samples[-1] > whole.samples[-1]:
            raise InputError(
                f"--data.samples must lie within the run's window, {span(whole.samples)}."
            )
        inlines, crosslines, samples = (
            range(first := int(np.searchsorted(outer, inner[0])), first + len(inner))
            for outer, inner in zip(
                (whole.inlines, whole.crosslines, whole.samples),
                (part.inlines, part.crosslines, part.samples),
                strict=True,
            )
        )
        picks = model.guides_on(survey)
        if model.ties and not picks and whole.is_3d:
            log.info(
                "The run's picks were not made on %s, so nothing is tied to them.", survey.name
            )
        return cls(survey, Block(inlines, crosslines), slice(samples.start, samples.stop), picks)


@keeping_warnings()
def predict(
    run: Run,
    seismic: Path | np.ndarray,
    options: ReadOptions,
    use: LoadSettings,
    hardware: Hardware,
    out: Path,
) -> None:
    # A sample is known by what lies around it, so the network reads beyond the part that is asked
    # for: along the whole file's lines, and in the window of samples that it was trained on.
    whole = replace(options, inlines=None, crosslines=None, samples=None)
    surveys = open_for(run, seismic, whole)
    model = FaciesModel.load(run, use.network)
    if window := _trained_window(model, surveys):
        learned = f"{window[0]:g} to {window[1]:g} {surveys[0].geometry.unit}"
        log.warning("The run has learned %s of this survey, and predicts only that.", learned)
        whole = replace(whole, samples=window)
        options = replace(options, samples=options.samples or whole.samples)
        surveys = open_for(run, seismic, whole)
    written = surveys if options == whole else open_for(run, seismic, options)
    for survey in surveys:
        model.require_same_sampling(survey)
    match_amplitudes(model, surveys)
    for survey, part in zip(surveys, written, strict=True):
        part.polarity = survey.polarity
    name_as_picked(model, written)
    jobs = [_Job.of(*pair, model) for pair in zip(surveys, written, strict=True)]
    _warn_of_another_length(model, surveys[0])
    tied = _wells(run, model, options, surveys)
    model.wells = tied.wells
    with output_folder(out) if hardware.is_main_process else nullcontext(out / SCRATCH) as scratch:
        writers = [open_writer(s, scratch, model.classes, model.legend.colours) for s in written]
        processes = Processes(hardware)
        predictor = Predictor(model, hardware, processes.device, use.flip_averaging)
        blocks = [
            (index, block, wanted)
            for index, job in enumerate(jobs)
            for block in predictor.blocks(job.survey)
            if (wanted := block.overlap(job.wanted))
        ]
        samples = sum(predictor.lines_to_read(surveys[index], *pair)[1] for index, *pair in blocks)
        seconds = samples * predictor.seconds_a_sample(surveys[0]) / processes.count
        if seconds > SECONDS_WORTH_COMPILING if use.compile is None else use.compile:
            predictor.compile()
        if hardware.is_main_process:
            _state_needs(model, written, writers, out, seconds)
            for writer in writers:
                writer.create()
        processes.wait()

        reported = _start_maps(written, model)
        _write_blocks(predictor, jobs, blocks[processes.share], writers, reported)
        processes.add_up(state for maps in reported for state in maps.states)
        if not hardware.is_main_process:
            return
        _write_results(run, reported, tied, len(surveys), scratch)
    log.info("Report: %s", out / "report.html")


def _start_maps(surveys: list[Survey], model: FaciesModel) -> list[Maps]:
    """A report shows a few sections. Every 2D line needs its maps, for its horizons."""
    if not isinstance(surveys[0], LineSurvey):
        return [Maps(survey, model) for survey in surveys[:MAX_REPORTED_SECTIONS]]
    step = -(-len(surveys) // MAX_REPORTED_SECTIONS)
    return [Maps(line, model, is_drawn=not n % step) for n, line in enumerate(surveys)]


def _wells(run: Run, model: FaciesModel, options: ReadOptions, surveys: list[Survey]) -> TiedWells:
    """The run's wells, as they were placed, and any others that the options give."""
    if options.seismic_datum is None:
        options = replace(options, seismic_datum=run.config["data"].get("seismic_datum"))
    wells, account = read_wells(options, surveys[0].geometry.unit)
    for line in account:
        log.info("%s", line)
    known = {well.name for well in model.wells}
    further = [well for well in wells if well.name not in known]
    return tie_wells(model.wells + further, surveys, options).tell()


def _write_blocks(
    predictor: Predictor,
    jobs: list[_Job],
    blocks: list[tuple[int, Block, Block]],
    writers: list[Writer],
    reported: list[Maps],
) -> None:
    # NO_CLASS takes the last value.
    values = np.array([*predictor.model.classes, BLANK], dtype=np.int32)
    lines = sum(predictor.lines_to_read(jobs[index].survey, *pair)[0] for index, *pair in blocks)
    shown = predictor.hardware.enable_progress_bar and predictor.hardware.is_main_process
    with tqdm(total=lines, unit="line", smoothing=0, disable=not shown) as bar:
        # Lines are read at a step, which can pass the last one.
        predictor.on_lines = lambda count: bar.update(min(count, lines - bar.n))
        for index, block, wanted in blocks:
            job = jobs[index]
            for part, whole in interpret_block(predictor, job.survey, block, wanted, job.picks):
                found, slices = whole.within(job.samples), part.slices_in(job.wanted)
                facies = values[found.classes.numpy()]
                writers[index].write(*slices, facies, found.confidence.numpy())
                if index < len(reported):
                    reported[index].add(Block(*(range(s.start, s.stop) for s in slices)), found)


def _trained_window(model: FaciesModel, surveys: list[Survey]) -> tuple[float, float] | None:
    """The run's first and last Z, if it was trained on a shorter export of these surveys.

    Rock that it has never seen would spoil its answers in the rest of the trace too.
    """
    geometry, first = surveys[0].geometry, model.first_z
    if first is None or len(geometry.samples) <= (1 + OTHER_LENGTH) * model.samples:
        return None
    is_own = sampling_of(surveys[0]) == model.sampling and any(map(model.picks_on, surveys))
    return (first, first + geometry.interval * (model.samples - 1)) if is_own else None


def _warn_of_another_length(model: FaciesModel, survey: Survey) -> None:
    samples, is_cut = survey.geometry.shape[2], model.samples_cut_from(survey) is not None
    if abs(samples - model.samples) > OTHER_LENGTH * model.samples and not is_cut:
        log.warning(
            "%s has %d samples a trace, and the run was trained on %d. Units are known partly by "
            "their place in the trace, so label a few of its lines and train with --from_run.",
            *(survey.name, samples, model.samples),
        )


def _write_results(
    run: Run, reported: list[Maps], tied: TiedWells, count: int, folder: Path
) -> None:
    """All but the facies, for `count` surveys."""
    first, model = reported[0].survey, reported[0].model
    mapped = ((maps.survey.geometry, maps.horizons()) for maps in reported if model.wells)
    write_tops(folder / "tops.csv", model.wells, mapped)
    kind = "lines" if isinstance(first, LineSurvey) else "sections"
    title = first.name if count == 1 else f"{count} {kind}"
    if _has_horizons(first) and not reported[0].names:
        log.warning("No horizons: these classes have no age order, so no single top each.")
    report = prediction_report(f"Seismic facies: {title}", run, reported)
    if kind == "lines":
        _write_lines(LineMaps.of(reported), model.wells, report, folder)
    else:
        _write_maps(reported[0], folder)
    add_ties(report, tied)
    report.write(folder)


def _write_maps(maps: Maps, folder: Path) -> None:
    _write_table(folder / "bodies.csv", maps.volumes())
    if _has_horizons(maps.survey):
        write_horizons(folder / "horizons", maps.survey.geometry, maps.horizons())
        write_thickness(folder / "thickness", maps.survey.geometry, maps.thickness())


def _write_lines(maps: LineMaps, wells: list[PlacedWell], report: Report, folder: Path) -> None:
    from common.reports.figures import png  # Only a base map needs matplotlib.
    from seisfacies.reports.lines import add_lines, base_map, is_picked

    write_line_horizons(folder / "horizons", maps.horizons)
    write_line_thickness(folder / "thickness", maps.thickness)
    for name, rows in ("misties", maps.misties), ("bodies", maps.bodies):
        _write_table(folder / f"{name}.csv", rows)
    lines = [*maps.horizons]
    if lost := [line.name for line in lines if line.geometry.xy is None]:
        log.warning("%s: no coordinates, so no place on the map and no misties.", listed(lost, 4))
    if len(lost) < len(lines):
        picked = [line for line in lines if is_picked(maps.horizons[line])]
        picture = png(base_map(lines, picked, maps.misties, wells)).getvalue()
        (folder / "base_map.png").write_bytes(picture)
        report.heading("Maps")
        report.picture(picture, "The largest mistie of any horizon at each crossing.")
    add_lines(report, maps.horizons, maps.confidence, maps.misties, wells)


def _write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    if rows:
        table = pd.DataFrame(rows).map(
            lambda c: as_spreadsheet_text(c) if isinstance(c, str) else c
        )
        table.to_csv(path, index=False, encoding="utf-8-sig")


def _state_needs(
    model: FaciesModel, surveys: list[Survey], writers: list[Writer], out: Path, seconds: float
) -> None:
    needed = sum(writer.bytes_needed for writer in writers)
    if _has_horizons(surveys[0]):
        points = sum(int(each.geometry.present.sum()) for each in surveys) * len(horizons_of(model))
        needed += points * BYTES_PER_POINT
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
