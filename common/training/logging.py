"""Logging to W&B: offline unless the user asks, and never at the cost of a run."""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from common.reports.page import confusion_figure, png
from common.runs.folder import RunDraft
from common.settings import flatten, is_main_process

START_SECONDS = 20
FINISH_SECONDS = 120

log = logging.getLogger(__name__)


class Tracker:
    """One W&B run, in the package's project, grouped by data set and typed by network."""

    def __init__(self, draft: RunDraft, dataset: str, network: str) -> None:
        self.draft = draft
        self.dataset = dataset
        self.network = network
        self.run: Any = None
        self._has_failed = False

    def __enter__(self) -> Self:
        mode = os.environ.get("WANDB_MODE")
        if mode == "disabled" or not is_main_process():
            return self
        # wandb reports its own errors over the network even when offline.
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        if mode == "online":
            self._start("online")
        if self.run is None:
            self._start("offline")
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self.run is None:
            return
        with self._surviving():
            folder, is_offline = Path(self.run.dir).parent, self.run.offline
            self.run.finish(exit_code=int(error_type is not None))
            if is_offline and error_type is None:
                log.info("To see this run in W&B: wandb sync %s", _quoted(folder))

    def log(self, values: dict[str, Any], step: int) -> None:
        if self.run is not None:
            with self._surviving():
                self.run.log(values, step=step)

    def log_scores(self, split: str, scores: dict[str, Any]) -> None:
        """Log a split's numbers as its summary, with the `class_details` that it holds."""
        if self.run is None:
            return
        import wandb

        flat = flatten({split: scores}, "/")
        rows = scores["per_class"]
        with self._surviving():
            self.run.summary.update({k: v for k, v in flat.items() if isinstance(v, int | float)})
            table = wandb.Table(list(rows[0]), [list(row.values()) for row in rows])
            self.run.log({f"{split}/per_class": table})
        self.log_figure(f"{split}/confusion", confusion_figure(scores))

    def log_figure(self, name: str, figure: Figure) -> None:
        if self.run is None:
            return
        import wandb

        with self._surviving():
            self.run.log({name: wandb.Image(Image.open(png(figure)))})

    def log_masks(
        self, name: str, picture: np.ndarray, masks: dict[str, np.ndarray], classes: list[str]
    ) -> None:
        """Log a uint8 picture under named masks of class indices, -1 where there is no class."""
        if self.run is None:
            return
        import wandb

        labels = dict(enumerate(["none", *classes]))
        layers = {
            key: {"mask_data": (mask + 1).astype(np.uint8), "class_labels": labels}
            for key, mask in masks.items()
        }
        with self._surviving():
            self.run.log({name: wandb.Image(np.dstack([picture] * 3), masks=layers)})

    def _start(self, mode: Literal["online", "offline"]) -> None:
        with self._surviving():
            import wandb

            if mode == "online" and not (wandb.run or wandb.login(prompt=False, verify=False)):
                raise RuntimeError("no API key; run `wandb login`")
            self.run = wandb.init(
                project=os.environ.get("WANDB_PROJECT", self.draft.package),
                name=self.draft.folder.resolve().name,
                group=self.dataset,
                job_type=self.network,
                dir=self.draft.folder,
                mode=mode,
                # W&B cannot filter by a key with a dot.
                config=flatten(self.draft.config, "_"),
                # By default, wandb would hand over the caller's own run, or end it.
                reinit="create_new",
                settings=wandb.Settings(
                    silent=True,
                    console="off",
                    symlink=False,
                    disable_git=True,
                    init_timeout=START_SECONDS,
                    # By default, an outage holds up the finish for ever.
                    finish_timeout=FINISH_SECONDS,
                    finish_timeout_raises=True,
                ),
            )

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
