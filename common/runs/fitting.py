"""What every `fit` does around its training: claim the folder, track the run, and finish it."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from matplotlib.figure import Figure
from torch import Tensor

from common.reports.page import Report, png
from common.runs.folder import Run, RunDraft, open_run, start_run
from common.settings import TrainerSettings, is_main_process
from common.training.logging import Tracker
from common.training.stages import Training

Data = TypeVar("Data")
Model = TypeVar("Model")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FitConfig(Generic[Data, Model]):
    """The arguments of `fit`, as a run folder records them."""

    seed_everything: int
    from_run: Path | None
    data: Data
    model: Model
    trainer: TrainerSettings


@dataclass
class Outcome:
    """What a training leaves in its run folder.

    Attributes:
        weights: The model's tensors.
        preprocessing: The rest of the model, as plain data.
        scores: The scores of each split.
        report: The report, to which the training curves are added.
        example: A prediction beside its labels, which `compare` shows.
    """

    weights: dict[str, Tensor]
    preprocessing: dict[str, Any]
    scores: dict[str, dict[str, Any]]
    report: Report
    example: Figure | None


def fill_run(
    out: Path,
    package: str,
    config: FitConfig,
    inputs_hash: str,
    parent: Run | None,
    dataset: str,
    train: Callable[[Training], Outcome],
) -> Run | None:
    """Call `train` unless `out` holds this run already, and return the run in the main process.

    Args:
        out: The run folder.
        package: The package that trains.
        config: The arguments of `fit`.
        inputs_hash: Hashes of the content of all the data.
        parent: The run to fine-tune.
        dataset: The data's name, which groups runs in W&B.
        train: Trains and scores the model.
    """
    # The data's part comes first, and `compare` reads only that.
    fingerprint = hashlib.sha256(inputs_hash.encode()).hexdigest()
    fingerprint += parent.checksum if parent else ""
    with start_run(out, package, vars(config), fingerprint) as draft:
        if not draft.is_finished:
            with Tracker(draft, dataset, config.model.network) as tracker:
                training = Training(draft, config.trainer, config.seed_everything, tracker)
                outcome = train(training)
                if is_main_process():
                    _finish(draft, training, outcome)
    return open_run(out, package) if is_main_process() else None


def _finish(draft: RunDraft, training: Training, outcome: Outcome) -> None:
    for split, scores in outcome.scores.items():
        training.tracker.log_scores(split, scores)
    outcome.report.curves(training.curves)
    metrics = {"steps": training.steps_done, "resumed_from_step": training.resumed_from_step}
    with draft.finish(metrics | outcome.scores) as scratch:
        draft.save_model(scratch, outcome.weights, outcome.preprocessing)
        training.write_curves(scratch)
        outcome.report.write(scratch)
        if outcome.example:
            (scratch / "example.png").write_bytes(png(outcome.example).getvalue())
    log.info("Report: %s", draft.folder / "report.html")
