"""The commands, as functions. Each imports what it needs, so that --help and inspect are quick."""

import logging
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from common.errors import InputError
from common.io.outputs import numbered_folder
from common.runs.folder import Run, open_run
from common.settings import Hardware, NetworkName, TrainerSettings, as_path
from common.training.devices.launch import as_launched
from seisfacies.io.options import ReadOptions
from seisfacies.settings import (
    PACKAGE,
    DataSettings,
    Inputs,
    LabelOptions,
    LoadSettings,
    ModelSettings,
)

if TYPE_CHECKING:
    import pandas as pd

    from seisfacies.data.datamodule import SeismicDataModule
    from seisfacies.module import FaciesModule

DEMO_STEPS = 300

log = logging.getLogger(__name__)


def inspect(
    seismic: Path | np.ndarray, *, data: LabelOptions | None = None, figure: Path | None = None
) -> str:
    """Describe a survey: its geometry, sampling, amplitudes and labels.

    Args:
        seismic: A SEG-Y, .npy or .npz file, or a folder of 2D lines or of section images.
        data: Its labels, and how to read both.
        figure: A new PNG file to draw a base map and a section in.
    """
    from seisfacies.commands.inspect import inspect_survey

    data = data or LabelOptions()
    return inspect_survey(as_path(seismic), data.labels, data, as_path(figure))


def fit(
    *,
    data: DataSettings,
    out: Path,
    from_run: Path | None = None,
    seed_everything: int = 0,
    model: ModelSettings | None = None,
    trainer: TrainerSettings | None = None,
) -> Run | None:
    """Train a model on a survey's labels. The same call resumes an interrupted run.

    Args:
        data: What to train on.
        out: The run folder to make.
        from_run: A run to fine-tune, on any survey and any classes.
        seed_everything: The same seed gives the same result on a CPU.
        model: The network, and how it learns.
        trainer: Where to train, and for how long.

    Returns:
        The finished run; None in DDP's other processes.
    """
    from common.runs.fitting import FitConfig
    from seisfacies.commands.fit import fit

    model, trainer = model or ModelSettings(), as_launched(trainer or TrainerSettings())
    return fit(Path(out), FitConfig(seed_everything, as_path(from_run), data, model, trainer))


def save_run(module: "FaciesModule", data: "SeismicDataModule", out: Path) -> Run | None:
    """Make a run folder of a module that your own Trainer has fitted on `data`.

    Its confidence is calibrated on the validation lines, and those and any test lines are scored.
    Under DDP the first process saves, and the others get None.
    """
    from seisfacies.commands.fit import save_run

    return save_run(module, data, Path(out))


def test(
    run: Path,
    *,
    out: Path | None = None,
    data: Inputs | None = None,
    model: LoadSettings | None = None,
    trainer: Hardware | None = None,
) -> dict[str, dict[str, Any]]:
    """Score a run on labels that it has not seen.

    Args:
        run: The run folder.
        out: A new folder for metrics.json and report.html.
        data: The labels to score on. By default, the test data that `fit` was given.
        model: How to use the run.
        trainer: Where to compute.

    Returns:
        The scores of each split, such as `scores["test"]["miou"]`.
    """
    from seisfacies.commands.test import test

    use, hardware = model or LoadSettings(), as_launched(trainer or Hardware())
    return test(open_run(run, PACKAGE), data or Inputs(), use, hardware, as_path(out))


def predict(
    run: Path,
    seismic: Path | np.ndarray,
    *,
    out: Path,
    data: ReadOptions | None = None,
    model: LoadSettings | None = None,
    trainer: Hardware | None = None,
) -> Path:
    """Write a survey's facies, confidence and horizons, with a report.

    Args:
        run: The run folder.
        seismic: A SEG-Y, .npy or .npz file, or a folder of 2D lines or of section images.
        out: A new folder for the results.
        data: How to read the survey, and which part.
        model: How to use the run.
        trainer: Where to compute.

    Returns:
        `out`.
    """
    from seisfacies.commands.predict import predict

    options, use, hardware = (
        data or ReadOptions(),
        model or LoadSettings(),
        as_launched(trainer or Hardware()),
    )
    predict(open_run(run, PACKAGE), as_path(seismic), options, use, hardware, Path(out))
    return Path(out)


def view(
    seismic: Path,
    *,
    run: Path | None = None,
    out: Path | None = None,
    port: int = 0,
    browser: bool = True,
    data: LabelOptions | None = None,
    model: NetworkName | None = None,
    trainer: TrainerSettings | None = None,
) -> None:
    """Look at a survey in the browser, pick it, train on the picks and export the results.

    Args:
        seismic: A SEG-Y, .npy or .npz file, or a folder of 2D lines or of section images.
        run: A run to show, and to train on from.
        out: The folder for the picks, runs and exports. By default, SURVEY_interpretation.
        port: The port to listen on. By default, any free one.
        browser: Open the address in the browser.
        data: Labels to begin with, which are copied and never changed, and how to read both.
        model: The run's network, if it is your own.
        trainer: Where to compute, and for how long an update trains.
    """
    from seisfacies.commands.view import view
    from seisfacies.viewer.workspace import Setup

    data, seismic = data or LabelOptions(), Path(seismic)
    options = ReadOptions(**{each.name: getattr(data, each.name) for each in fields(ReadOptions)})
    setup = Setup(seismic, options, model.network if model else None, trainer or TrainerSettings())
    folder = Path(out or f"{seismic.resolve().stem}_interpretation")
    if any(isinstance(each, np.ndarray) for each in [data.labels, *(data.attributes or [])]):
        raise InputError("The viewer takes files, not arrays. Save the array as .npy.")
    view(setup, as_path(data.labels), as_path(run), folder, port, browser)


def perturb(
    run: Path,
    seismic: Path | np.ndarray,
    *,
    out: Path,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
) -> dict[str, Any]:
    """Measure how a run's answers and saliency change under noise.

    Args:
        run: The run folder.
        seismic: The survey or sections to take a few lines from.
        out: A new folder for perturbation.json and report.html.
        data: How to read the survey.
        model: The run's network, if it is your own.
    """
    from seisfacies.commands.perturb import perturb

    options, network = data or ReadOptions(), model.network if model else None
    return perturb(open_run(run, PACKAGE), as_path(seismic), options, network, Path(out))


def explain(
    run: Path,
    seismic: Path | np.ndarray | None = None,
    *,
    out: Path,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
) -> None:
    """Draw a run's graph with its learned attention, and its saliency on a survey.

    Args:
        run: The run folder.
        seismic: The survey or sections to draw saliency on, if any.
        out: A new folder for report.html.
        data: How to read the survey.
        model: The run's network, if it is your own.
    """
    from seisfacies.commands.explain import explain

    options, network = data or ReadOptions(), model.network if model else None
    explain(open_run(run, PACKAGE), as_path(seismic), options, network, Path(out))


def compare(runs: list[Path], *, out: Path) -> "pd.DataFrame":
    """Tabulate and plot runs that were scored on the same split.

    Args:
        runs: The run folders.
        out: A new folder for comparison.json and report.html.
    """
    from common.runs.compare import compare_runs

    return compare_runs([open_run(run, PACKAGE) for run in runs], Path(out))


def export(run: Path, *, out: Path, model: NetworkName | None = None) -> None:
    """Write a run's network as ONNX, with its preprocessing and classes as JSON.

    Args:
        run: The run folder.
        out: A new folder for model.onnx and model.json.
        model: The run's network, if it is your own.
    """
    from seisfacies.commands.export import export

    export(open_run(run, PACKAGE), model.network if model else None, Path(out))


def demo(*, out: Path = Path("runs/demo/seismic")) -> None:
    """Train and predict on a small synthetic survey.

    Args:
        out: The folder for the survey, the run and the results.
    """
    from seisfacies.data.synthetic import write_synthetic_survey

    folder = numbered_folder(Path(out))
    write_synthetic_survey(folder / "synthetic")
    survey, training, blind = (
        folder / "synthetic" / name for name in ("survey.sgy", "train", "test")
    )
    log.info("Wrote a synthetic survey to %s. The scores below are on synthetic data.", survey)
    data = DataSettings(seismic=survey, labels=training, test_labels=blind)
    fit(data=data, out=folder / "run", trainer=TrainerSettings(max_steps=DEMO_STEPS))
    predict(folder / "run", survey, out=folder / "prediction")
