"""The commands, as functions. Each imports what it needs, so that --help and inspect are quick."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pandas import DataFrame

from common.io.outputs import numbered_folder
from common.runs.folder import Run, open_run
from common.settings import Hardware, NetworkName, TrainerSettings, as_path
from common.training.devices.launch import as_launched
from common.wells.options import ReadOptions
from lithogiat.settings import PACKAGE, DataSettings, Inputs, ModelSettings

if TYPE_CHECKING:
    from lithogiat.data.datamodule import CSCDataModule
    from lithogiat.module import LithologyModule
    from lithogiat.trained import LithologyModel

DEMO_STEPS = 300

log = logging.getLogger(__name__)


def inspect(wells: Path | DataFrame, *, data: ReadOptions | None = None) -> str:
    """Describe wells: each curve's coverage and unit, and the classes.

    Args:
        wells: A LAS, DLIS, CSV, TSV or xlsx file, or a folder of them.
        data: How to read them.
    """
    from lithogiat.commands.inspect import inspect_wells

    return inspect_wells(as_path(wells), data or ReadOptions())


def fit(
    *,
    data: DataSettings,
    out: Path,
    from_run: Path | None = None,
    seed_everything: int = 0,
    model: ModelSettings | None = None,
    trainer: TrainerSettings | None = None,
) -> Run | None:
    """Train a model on labelled wells. The same call resumes an interrupted run.

    Args:
        data: What to train on.
        out: The run folder to make.
        from_run: A run to fine-tune. It keeps its inputs, its step, and a say in the answers.
        seed_everything: The same seed gives the same result on a CPU.
        model: The network, and how it learns.
        trainer: Where to train, and for how long.

    Returns:
        The finished run; None in DDP's other processes.
    """
    return _fit(data, out, from_run, seed_everything, model, trainer, is_crossval=False)


def crossval(
    *,
    data: DataSettings,
    out: Path,
    from_run: Path | None = None,
    seed_everything: int = 0,
    model: ModelSettings | None = None,
    trainer: TrainerSettings | None = None,
) -> Run | None:
    """Score the whole recipe on each well, held out in turn; then train on all.

    Args:
        data: What to train on. Test wells are not scored.
        out: The run folder to make.
        from_run: A run to fine-tune in each fold.
        seed_everything: The same seed gives the same result on a CPU.
        model: The network, and how it learns.
        trainer: Where to train, and for how long.

    Returns:
        The finished run, with the scores in `metrics["validation"]`.
    """
    return _fit(data, out, from_run, seed_everything, model, trainer, is_crossval=True)


def save_run(module: "LithologyModule", data: "CSCDataModule", out: Path) -> Run | None:
    """Make a run folder of a module that your own Trainer has fitted on `data`.

    Its confidence is calibrated on the validation wells, and those and any test wells are scored.
    Under DDP the first process saves, and the others get None.
    """
    from lithogiat.commands.fit import save_run

    return save_run(module, data, Path(out))


def test(
    run: Path,
    *,
    out: Path | None = None,
    data: Inputs | None = None,
    model: NetworkName | None = None,
    trainer: Hardware | None = None,
) -> dict[str, dict[str, Any]]:
    """Score a run on labelled wells that it has not seen.

    Args:
        run: The run folder.
        out: A new folder for metrics.json and report.html.
        data: The wells to score on. By default, the test wells that `fit` was given.
        model: The run's network, if it is your own.
        trainer: Where to compute.

    Returns:
        The scores, such as `scores["test"]["accuracy"]`.
    """
    from lithogiat.commands.test import test

    opened = open_run(run, PACKAGE)
    return test(
        opened,
        _load(opened, model),
        data or Inputs(),
        as_launched(trainer or Hardware()),
        as_path(out),
    )


def predict(
    run: Path,
    wells: Path | DataFrame,
    *,
    out: Path,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
    trainer: Hardware | None = None,
) -> Path:
    """Write the lithology of wells as LAS files and tables, with a report.

    Args:
        run: The run folder.
        wells: A LAS, DLIS, CSV, TSV or xlsx file, or a folder of them.
        out: A new folder for the results.
        data: How to read the wells. Labels, if named, are drawn beside the prediction.
        model: The run's network, if it is your own.
        trainer: Where to compute.

    Returns:
        `out`.

    Raises:
        InputError: If a file cannot be read, once the other wells are written.
    """
    from lithogiat.commands.predict import predict

    opened, options = open_run(run, PACKAGE), data or ReadOptions()
    hardware = as_launched(trainer or Hardware())
    predict(opened, _load(opened, model), as_path(wells), options, hardware, Path(out))
    return Path(out)


def lithology(
    run: Path,
    wells: Path | DataFrame,
    *,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
) -> DataFrame:
    """Return what `predict` would write to predictions.csv, and write nothing."""
    from lithogiat.commands.predict import lithology

    return lithology(_load(open_run(run, PACKAGE), model), as_path(wells), data or ReadOptions())


def perturb(
    run: Path,
    wells: Path | DataFrame | None = None,
    *,
    out: Path,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
) -> dict[str, Any]:
    """Measure how a run's answers and attention change under noise.

    Args:
        run: The run folder.
        wells: The wells, of which up to ten are taken. By default, the run's test wells.
        out: A new folder for perturbation.json and report.html.
        data: How to read the wells.
        model: The run's network, if it is your own.
    """
    from lithogiat.commands.perturb import perturb

    opened = open_run(run, PACKAGE)
    return perturb(opened, _load(opened, model), as_path(wells), data or ReadOptions(), Path(out))


def explain(
    run: Path,
    wells: Path | DataFrame | None = None,
    *,
    out: Path,
    well: str | None = None,
    depth: float | None = None,
    data: ReadOptions | None = None,
    model: NetworkName | None = None,
) -> None:
    """Draw a run's CSC filters, and S and the attention over an interval of a well.

    Args:
        run: The run folder.
        wells: The wells to take the interval from, if any.
        out: A new folder for report.html.
        well: The well's name; by default the first.
        depth: The middle of the interval, in the file's unit; by default the well's middle.
        data: How to read the wells.
        model: The run's network, if it is your own.
    """
    from lithogiat.commands.explain import explain

    loaded = _load(open_run(run, PACKAGE), model)
    explain(loaded, as_path(wells), data or ReadOptions(), well, depth, Path(out))


def compare(runs: list[Path], *, out: Path) -> DataFrame:
    """Tabulate and plot runs that were scored on the same split.

    Args:
        runs: The run folders.
        out: A new folder for comparison.json and report.html.
    """
    from common.runs.compare import compare_runs

    return compare_runs([open_run(run, PACKAGE) for run in runs], Path(out))


def export(run: Path, *, out: Path, model: NetworkName | None = None) -> None:
    """Write a run's networks as ONNX, with its preprocessing and classes as JSON.

    Args:
        run: The run folder.
        out: A new folder for model.onnx and model.json.
        model: The run's network, if it is your own.
    """
    from lithogiat.commands.export import export

    export(_load(open_run(run, PACKAGE), model), Path(out))


def demo(*, out: Path = Path("runs/demo/wells")) -> None:
    """Train and predict on a few synthetic wells.

    Args:
        out: The folder for the wells, the run and the results.
    """
    from lithogiat.data.synthetic import write_synthetic_wells

    folder = numbered_folder(Path(out))
    wells = folder / "synthetic"
    write_synthetic_wells(wells)
    log.info("Wrote synthetic wells to %s. The scores below are on synthetic data.", wells)
    fit(
        data=DataSettings(wells=wells / "train", test_wells=wells / "test", label="LITH", folds=3),
        out=folder / "run",
        model=ModelSettings(members=2),
        trainer=TrainerSettings(max_steps=DEMO_STEPS),
    )
    predict(folder / "run", wells / "test", out=folder / "prediction")


def _load(run: Run, model: NetworkName | None) -> "LithologyModel":
    from lithogiat.trained import LithologyModel

    return LithologyModel.load(run, model.network if model else None)


def _fit(
    data: DataSettings,
    out: Path,
    from_run: Path | None,
    seed: int,
    model: ModelSettings | None,
    trainer: TrainerSettings | None,
    is_crossval: bool,
) -> Run | None:
    from common.runs.fitting import FitConfig
    from lithogiat.commands.fit import fit

    model, trainer = model or ModelSettings(), as_launched(trainer or TrainerSettings())
    return fit(Path(out), FitConfig(seed, as_path(from_run), data, model, trainer), is_crossval)
