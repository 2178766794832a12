"""What every `fit` does around its training: claim the folder, track the run, and finish it."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from matplotlib.figure import Figure
from torch import Tensor, distributed

from common.io.outputs import require_empty
from common.reports.figures import png
from common.reports.page import Report
from common.runs.folder import Run, open_run, start_run
from common.settings import TrainerSettings
from common.training.devices.launch import requeueing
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


class DataIdentity(NamedTuple):
    """What a run is trained on.

    Attributes:
        name: Groups runs in W&B.
        fingerprint: Tells the data set from others, for `compare`.
        details: All else that must be unchanged for a run to resume, or hashes of it.
    """

    name: str
    fingerprint: str
    details: str


@dataclass
class Outcome:
    """What a training leaves in its run folder.

    Attributes:
        weights: The model's tensors.
        preprocessing: The rest of the model, as plain data.
        scores: The scores of each split.
        report: The report, to which the training curves are added.
        examples: For each split, a prediction beside its labels. `compare` shows the first.
    """

    weights: dict[str, Tensor]
    preprocessing: dict[str, Any]
    scores: dict[str, dict[str, Any]]
    report: Report
    examples: dict[str, Figure]


def fill_run(
    out: Path,
    package: str,
    config: FitConfig,
    data: DataIdentity,
    parent: Run | None,
    train: Callable[[Training], Outcome],
) -> Run | None:
    """Call `train` unless `out` holds this run already, and return the run in the main process.

    `parent` is the run that is fine-tuned.
    """
    # The data's part comes first, and `compare` reads only that.
    fingerprint = hashlib.sha256(data.fingerprint.encode()).hexdigest()
    fingerprint += parent.checksum if parent else ""
    with start_run(out, package, vars(config), fingerprint, data.details) as draft:
        if not draft.is_finished:
            tracker = Tracker(draft, data.name, config.model.network)
            with tracker, requeueing(draft.is_main):
                training = Training(draft, config.trainer, config.seed_everything, tracker)
                outcome = train(training)
                if draft.is_main:
                    _finish(training, outcome)
    return open_run(out, package) if draft.is_main else None


def save_own_fit(
    out: Path,
    package: str,
    settings: tuple[Any, Any],
    steps: int,
    data: DataIdentity,
    score: Callable[[Training], Outcome],
) -> Run | None:
    """Make a run of what a user's own Trainer has fitted, with these data and model `settings`."""
    if distributed.is_available() and distributed.is_initialized() and distributed.get_rank():
        return None
    # `fill_run` would take a trained run with the same settings for this one.
    if (out / "metrics.json").exists() or (out / "checkpoints").exists():
        require_empty(out)

    def finish(training: Training) -> Outcome:
        training.steps_done = steps
        return score(training)

    seed = int(os.environ.get("PL_GLOBAL_SEED", 0))
    config = FitConfig(seed, None, *settings, TrainerSettings(max_steps=steps or None))
    return fill_run(out, package, config, data, None, finish)


def _finish(training: Training, outcome: Outcome) -> None:
    examples = {split: png(figure) for split, figure in outcome.examples.items()}
    for split, scores in outcome.scores.items():
        training.tracker.log_scores(split, scores)
    for split, picture in examples.items():
        training.tracker.log_picture(f"{split}/prediction", picture)
    outcome.report.curves(training.curves)
    metrics = {"steps": training.steps_done, "resumed_from_step": training.resumed_from_step}
    with training.draft.finish(metrics | outcome.scores) as scratch:
        training.draft.save_model(scratch, outcome.weights, outcome.preprocessing)
        training.write_curves(scratch)
        outcome.report.write(scratch)
        if examples:
            (scratch / "example.png").write_bytes(next(iter(examples.values())).getvalue())
    log.info("Report: %s", training.draft.folder / "report.html")
