"""Surveys read as a run was trained to read them."""

import hashlib
import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from common.runs.folder import Run
from seisfacies.io.attributes.matching import warn_of_gaps
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Survey

# A wrong one of these gives wrong facies and no error, so they hold for any survey.
FOR_ANY_SURVEY = ("axes", "samples", "unlabelled")
HEADER_OVERRIDES = (
    "inline_byte",
    "crossline_byte",
    "header_floats",
    "sample_format",
    "trace_weights",
    "vertical_unit",
    "sample_interval",
    "first_sample",
)
SIGNED_BYTES = 2**16

Options = TypeVar("Options", bound=ReadOptions)

log = logging.getLogger(__name__)


def open_for(run: Run, seismic: Path | np.ndarray, options: ReadOptions) -> list[Survey]:
    surveys = open_seismic(seismic, as_in_training(options, seismic, run))
    warn_of_gaps(surveys)
    return surveys


def as_in_training(options: ReadOptions, seismic: object, run: Run) -> ReadOptions:
    """`options`, with what `fit` was told where they say nothing.

    Header overrides hold for the training file alone, wherever it has moved to.
    """
    trained = run.config["data"]
    unsaid = {
        name: trained[name]
        for name in FOR_ANY_SURVEY + HEADER_OVERRIDES
        if getattr(options, name) is None and trained.get(name) is not None
    }
    overrides = [name for name in HEADER_OVERRIDES if name in unsaid]
    if overrides and isinstance(seismic, Path) and not _is_training_file(seismic, run):
        flags = " ".join(f"--data.{name} {unsaid.pop(name)}" for name in overrides)
        log.warning(
            "%s is not the training file, which was read with %s. Give those again if they hold "
            "for this one too.",
            *(seismic, flags),
        )
    return on_axis_of_run(replace(options, **unsaid), run)


def on_axis_of_run(options: Options, run: Run) -> Options:
    """`options`, set to read 2D lines at the run's step and over its record, unless they say."""
    saved = run.preprocessing
    if not saved["sampling"]:
        return options
    step, first = saved["sampling"][0], saved.get("first_z")
    record = None if first is None else (first, first + step * (saved["samples"] - 1))
    return replace(options, resample=options.resample or step, record=options.record or record)


def shares_lines(source: object, names: Collection[str]) -> bool:
    """Whether `source` is a folder that holds a line of one of these names."""
    files = source.iterdir() if isinstance(source, Path) and source.is_dir() else []
    return any(path.stem in names for path in files)


def signature_of(source: object) -> str | None:
    """Tells a file from others by its size and its two ends, without reading it whole."""
    if not (isinstance(source, Path) and source.is_file()):
        return None
    with source.open("rb") as file:
        head, size = file.read(SIGNED_BYTES), source.stat().st_size
        file.seek(max(0, size - SIGNED_BYTES))
        return f"{size} {hashlib.sha256(head + file.read()).hexdigest()[:16]}"


def _is_training_file(seismic: Path, run: Run) -> bool:
    trained, signature = run.config["data"]["seismic"], run.preprocessing["survey_signature"]
    return str(seismic.resolve()) == trained or (
        bool(signature) and signature_of(seismic) == signature
    )
