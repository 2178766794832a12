"""Logging to W&B: offline unless the user asks, and never at the cost of a run."""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from lightning.pytorch.loggers import WandbLogger
from PIL import Image

from common.reports.figures import confusion_figure, png
from common.runs.folder import RunDraft, is_result_setting
from common.settings import flatten

START_SECONDS = 20
FINISH_SECONDS = 120

log = logging.getLogger(__name__)


class Tracker:
    """One W&B run, in the package's project, grouped by data set and typed by network.

    It holds what the dashboard shows, and nothing about the machine or its folders.
    """

    def __init__(self, draft: RunDraft, dataset: str, network: str) -> None:
        self.draft = draft
        self.dataset = dataset
        self.network = network
        self.logger: WandbLogger | None = None
        self._has_failed = False

    def __enter__(self) -> Self:
        mode = os.environ.get("WANDB_MODE")
        if mode == "disabled" or not self.draft.is_main:
            return self
        # wandb reports its own errors over the network even when offline.
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        # On a full disk, each line of wandb's own debug log would print a traceback.
        self._raised, logging.raiseExceptions = logging.raiseExceptions, False
        if mode == "online":
            self._start("online")
        if self.logger is None:
            self._start("offline")
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self.logger:
            with self._surviving():
                run = self.logger.experiment
                folder, is_offline = Path(run.dir).parent, run.offline
                run.finish(exit_code=int(error_type is not None))
                if is_offline and error_type is None:
                    log.info("To see this run in W&B: wandb sync %s", _quoted(folder))
        logging.raiseExceptions = getattr(self, "_raised", logging.raiseExceptions)

    def log(self, values: dict[str, Any], step: int) -> None:
        if self.logger:
            with self._surviving():
                self.logger.log_metrics(values, step)

    def log_scores(self, split: str, scores: dict[str, Any]) -> None:
        """Log a split's numbers as its summary, with its classes' scores and confusion matrix."""
        if self.logger:
            flat, rows = flatten({split: scores}, "/"), scores["per_class"]
            numbers = {key: value for key, value in flat.items() if isinstance(value, int | float)}
            with self._surviving():
                self.logger.experiment.summary.update(numbers)
                cells = [list(row.values()) for row in rows]
                self.logger.log_table(f"{split}/per_class", list(rows[0]), cells)
            self.log_picture(f"{split}/confusion", png(confusion_figure(scores)))

    def log_picture(self, name: str, content: Any) -> None:
        """Log the PNG that a binary file object holds."""
        self._log_image(name, Image.open(content))

    def log_masks(
        self, name: str, picture: np.ndarray, masks: dict[str, np.ndarray], classes: list[str]
    ) -> None:
        """Log a uint8 picture under named masks of class indices, -1 where there is no class."""
        labels = dict(enumerate(["none", *classes]))
        layers = {
            key: {"mask_data": (mask + 1).astype(np.uint8), "class_labels": labels}
            for key, mask in masks.items()
        }
        self._log_image(name, np.dstack([picture] * 3), masks=layers)

    def _log_image(self, name: str, image: Any, **options: Any) -> None:
        if self.logger:
            import wandb

            with self._surviving():
                self.logger.experiment.log({name: wandb.Image(image, **options)})

    def _start(self, mode: Literal["online", "offline"]) -> None:
        settings = flatten(self.draft.config).items()
        with self._surviving():
            import wandb

            if mode == "online" and not (wandb.run or wandb.login(prompt=False, verify=False)):
                raise RuntimeError("no API key; run `wandb login`")
            # WandbLogger alone would take over the caller's own run.
            run = wandb.init(
                project=os.environ.get("WANDB_PROJECT", self.draft.package),
                name=self.draft.folder.resolve().name,
                group=self.dataset,
                job_type=self.network,
                dir=self.draft.folder,
                mode=mode,
                # W&B cannot filter by a key with a dot.
                config={k.replace(".", "_"): v for k, v in settings if is_result_setting(k, v)},
                reinit="create_new",
                settings=wandb.Settings(
                    silent=True,
                    console="off",
                    symlink=False,
                    disable_git=True,
                    host="",
                    x_disable_meta=True,
                    x_disable_stats=True,
                    x_disable_machine_info=True,
                    x_save_requirements=False,
                    init_timeout=START_SECONDS,
                    # By default, an outage holds up the finish for ever.
                    finish_timeout=FINISH_SECONDS,
                    finish_timeout_raises=True,
                ),
            )
            self.logger = WandbLogger(experiment=run)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not self._has_failed:
                log.warning("W&B failed, and the run goes on: %s", error)
            self._has_failed = True


def _quoted(path: Path) -> str:
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
