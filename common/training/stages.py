"""Training in named stages, each of which resumes where it was killed."""

import copy
import csv
import json
import logging
import math
from functools import cached_property
from pathlib import Path
from typing import Any

import lightning as L
import numpy as np
import torch
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.callbacks.progress.tqdm_progress import Tqdm

from common.errors import InputError
from common.io.outputs import staged
from common.runs.folder import RunDraft, write_json
from common.settings import TrainerSettings
from common.training.batches import RandomBatchDataModule
from common.training.checkpoints import (
    LOG_STEPS,
    CheckedCheckpointIO,
    TimedCheckpoint,
    read_checkpoint,
    write_checkpoint,
)
from common.training.devices.sizing import Capacity, capacity_of
from common.training.devices.strategy import lightning_arguments, quiet_lightning
from common.training.logging import Tracker

log = logging.getLogger(__name__)


class Training:
    """Runs the stages of one `fit`: a blind one, folds, the refit on all labels.

    Attributes:
        curves: One row of `stage`, `step` and logged values per point, steps counted over stages.
        steps_done: The steps of all stages so far.
        resumed_from_step: Where this process took over from a killed one; 0 if it did not.
        tracks_every_stage: False where each stage trains a new network. W&B then gets the curves
            of the first, and not a sawtooth of all.
    """

    def __init__(
        self, draft: RunDraft, settings: TrainerSettings, seed: int, tracker: Tracker
    ) -> None:
        self.draft = draft
        self.settings = settings
        self.seed = seed
        self.tracker = tracker
        self.curves: list[dict[str, Any]] = []
        self.steps_done = 0
        self.resumed_from_step = 0
        self.tracks_every_stage = True
        self._stages_begun = 0

    @cached_property
    def gpu(self) -> Capacity | None:
        """What to size batches for. A run that resumes on another device keeps its sizes."""
        path = self.draft.checkpoints / "device.json"
        if any(path.parent.glob("*.ckpt")):
            return Capacity(*json.loads(path.read_bytes())) if path.exists() else None
        capacity = capacity_of(self.settings)
        if self.draft.is_main:
            path.unlink(missing_ok=True)
        if self.draft.is_main and capacity:
            with staged(path.parent) as scratch:
                write_json(scratch / path.name, capacity)
        return capacity

    def fit(
        self,
        module: L.LightningModule,
        data: RandomBatchDataModule,
        stage: str,
        steps: int,
        validations: int = 0,
    ) -> None:
        """Train `module` in place, or load its weights if this stage finished earlier.

        Seed torch before building the module, so that its first weights are repeatable.

        Args:
            module: It logs `train/loss`, and its validation scores as `val/...`.
            data: Its epoch is stretched over the whole stage.
            stage: A name that is unique in the run, and fit for a file.
            steps: The stage's length.
            validations: How many times to validate, evenly spaced.
        """
        self._stages_begun += 1
        latest, done = (self.draft.checkpoints / f"{stage}{end}.ckpt" for end in ("", ".done"))
        if done.exists():
            saved = read_checkpoint(done)
            module.load_state_dict(saved["weights"])
            self.restore_curves(saved["curves"])
            self.steps_done = self.resumed_from_step = saved["steps_done"]
            return
        data = copy.copy(data)
        data.batches_per_epoch = steps * self.settings.processes
        with quiet_lightning():
            trainer = self._trainer(latest, steps, validations)
            resume = latest if latest.exists() else None
            try:
                trainer.fit(module.train(), datamodule=data, ckpt_path=resume)
            except SystemExit as stop:
                # Lightning exits on Ctrl+C, even in a notebook, and on SIGTERM with status 0.
                raise KeyboardInterrupt from stop
            except torch.OutOfMemoryError as error:
                raise InputError("The GPU ran out of memory. Lower --data.batch_size.") from error
        self.steps_done += trainer.global_step
        if self.draft.is_main:
            saved = {"curves": self.curves, "steps_done": self.steps_done}
            write_checkpoint(done, saved | {"weights": module.state_dict()})
            latest.unlink(missing_ok=True)
        if trainer.received_sigterm:  # It came after Lightning's last look.
            raise KeyboardInterrupt

    def record(self, stage: str, step: int, **values: float) -> None:
        self.curves.append({"stage": stage, "step": step, **values})
        if self.tracks_every_stage or stage == self.curves[0]["stage"]:
            self.tracker.log(values, step)

    def restore_curves(self, curves: list[dict[str, Any]]) -> None:
        """Record a killed process's points again, so that this one's W&B run is whole."""
        for row in curves[len(self.curves) :]:
            self.record(**row)

    def write_curves(self, folder: Path) -> None:
        columns = dict.fromkeys(["stage", "step", *(key for row in self.curves for key in row)])
        with (folder / "curves.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(self.curves)

    def _trainer(self, checkpoint: Path, steps: int, validations: int) -> L.Trainer:
        seed = int(np.random.SeedSequence([self.seed, self._stages_begun]).generate_state(1)[0])
        torch.manual_seed(seed)
        callbacks = [_Recorder(self, checkpoint.stem, seed), TimedCheckpoint(checkpoint)]
        if self.settings.enable_progress_bar:
            callbacks.append(_ProgressBar(checkpoint.stem, steps))
        return L.Trainer(
            **lightning_arguments(self.settings, CheckedCheckpointIO()),
            max_steps=steps,
            val_check_interval=max(1, steps // max(1, validations)),
            check_val_every_n_epoch=None,
            limit_val_batches=None if validations else 0,
            callbacks=callbacks,
            # Under SLURM, Lightning resumes from any hpc_ckpt file that it finds here.
            default_root_dir=checkpoint.with_suffix(""),
            logger=False,
            enable_progress_bar=self.settings.enable_progress_bar,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
        )


class _Recorder(L.Callback):
    """Makes a stage repeatable and records it, reading the GPU only every `LOG_STEPS` steps."""

    def __init__(self, training: Training, stage: str, seed: int) -> None:
        self.training = training
        self.stage = stage
        self.seed = seed

    def state_dict(self) -> dict[str, Any]:
        return {"curves": self.training.curves}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.training.restore_curves(state_dict["curves"])

    def on_train_start(self, trainer: L.Trainer, module: L.LightningModule) -> None:
        step = self.training.steps_done + trainer.global_step
        if trainer.global_step:
            self.training.resumed_from_step = step
        if step and step == self.training.resumed_from_step:
            log.info("Resuming from step %d.", step)

    def on_train_batch_start(self, trainer: L.Trainer, *_: Any) -> None:
        # Dropout then depends on the step, not on where the run was resumed.
        # torch.manual_seed would also walk the stack, for each kind of device that is absent.
        seed = self.seed + trainer.global_step * trainer.world_size + trainer.global_rank
        torch.default_generator.manual_seed(seed)
        if trainer.strategy.root_device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def on_train_batch_end(self, trainer: L.Trainer, *_: Any) -> None:
        if trainer.global_step % LOG_STEPS and trainer.global_step < trainer.max_steps:
            return
        loss = self._record(trainer, "train/")["train/loss"]
        if not math.isfinite(loss):
            raise InputError(
                f"The loss became {loss} by step {trainer.global_step}. Lower "
                "--model.learning_rate, or give --trainer.precision 32-true."
            )

    def on_validation_end(self, trainer: L.Trainer, module: L.LightningModule) -> None:
        self._record(trainer, "val/")

    def _record(self, trainer: L.Trainer, prefix: str) -> dict[str, float]:
        logged = trainer.callback_metrics
        values = {key: float(value) for key, value in logged.items() if key.startswith(prefix)}
        self.training.record(self.stage, self.training.steps_done + trainer.global_step, **values)
        return values


class _ProgressBar(TQDMProgressBar):
    """One bar, named after the stage, on standard error."""

    def __init__(self, stage: str, steps: int) -> None:
        super().__init__(refresh_rate=max(1, steps // 25))
        self.style = {"desc": stage, "total": steps, "unit": "step"}

    def init_train_tqdm(self) -> Tqdm:
        return Tqdm(**self.style, initial=self.trainer.global_step, disable=self.is_disabled)

    def init_validation_tqdm(self) -> Tqdm:
        return Tqdm(disable=True)

    def get_metrics(self, trainer: L.Trainer, module: L.LightningModule) -> dict[str, Any]:
        loss = trainer.callback_metrics.get("train/loss")
        return {} if loss is None else {"train/loss": float(loss)}

    def on_train_epoch_start(self, *_: Any) -> None:
        """Keep the stage's name."""

    def on_exception(self, *_: Any) -> None:
        if self._train_progress_bar is not None:
            self.train_progress_bar.close()
