"""Training in named stages, each of which resumes where it was killed."""

import csv
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import lightning as L
import numpy as np
import torch
from lightning.pytorch.plugins.io import TorchCheckpointIO
from torch.utils.data import DataLoader, IterableDataset
from tqdm.auto import tqdm

from common.errors import InputError
from common.io.outputs import staged
from common.runs.folder import RunDraft, write_tensors
from common.settings import TrainerSettings
from common.training.hardware import gpu_memory, lightning_arguments, quiet_lightning
from common.training.logging import Tracker

CHECKPOINT_SECONDS = 15
LOG_STEPS = 10

log = logging.getLogger(__name__)


class StepBatches(IterableDataset):
    """A stage's batches, each drawn from a generator seeded by the run, the step and the rank.

    A resumed run thus sees the batches that an uninterrupted one would.
    """

    def __init__(self, draw: Callable[[np.random.Generator], Any], trainer: L.Trainer) -> None:
        self.draw = draw
        self.trainer = trainer
        self.seed = torch.initial_seed()

    def __iter__(self) -> Iterator[Any]:
        for step in range(self.trainer.global_step, self.trainer.max_steps):
            yield self.draw(np.random.default_rng([self.seed, step, self.trainer.global_rank]))


def step_loader(draw: Callable[[np.random.Generator], Any], data: L.LightningDataModule) -> Any:
    """The training loader of a DataModule whose `draw` returns one whole batch."""
    assert data.trainer is not None
    on_gpu = data.trainer.strategy.root_device.type == "cuda"
    return DataLoader(StepBatches(draw, data.trainer), batch_size=None, pin_memory=on_gpu)


class Training:
    """Runs the stages of one `fit`: a blind one, folds, the refit on all labels.

    Attributes:
        curves: One row of `stage`, `step` and logged values per point, steps counted over stages.
        steps_done: The steps of all stages so far.
        resumed_from_step: Where this process took over from a killed one; 0 if it did not.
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
        self._stages_begun = 0

    def fit(
        self,
        module: L.LightningModule,
        data: L.LightningDataModule,
        stage: str,
        steps: int,
        validations: int = 0,
        callbacks: Sequence[L.Callback] = (),
    ) -> None:
        """Train `module` in place, or load its weights if this stage finished earlier.

        Seed torch before building the module, so that its first weights are repeatable.

        Args:
            module: It logs `train/loss`, and its validation scores as `val/...`.
            data: Its training loader is a `step_loader`.
            stage: A name that is unique in the run, and fit for a file.
            steps: The stage's length.
            validations: How many times to validate, evenly spaced.
            callbacks: More of Lightning's callbacks, such as early stopping.
        """
        self._stages_begun += 1
        done = self.draft.checkpoints / f"{stage}.done.ckpt"
        if done.exists():
            saved = torch.load(done, map_location="cpu", weights_only=True)
            module.load_state_dict(saved["weights"])
            self.restore_curves(saved["curves"])
            self.steps_done = self.resumed_from_step = saved["steps_done"]
            return
        latest = self.draft.checkpoints / f"{stage}.ckpt"
        trainer = self._run(module, data, latest, steps, validations, callbacks)
        self.steps_done += trainer.global_step
        if trainer.is_global_zero:
            saved = {"curves": self.curves, "steps_done": self.steps_done}
            _save(saved | {"weights": module.state_dict()}, done)
            latest.unlink(missing_ok=True)

    def record(self, stage: str, step: int, **values: float) -> None:
        self.curves.append({"stage": stage, "step": step, **values})
        self.tracker.log(values, step)

    def restore_curves(self, curves: list[dict[str, Any]]) -> None:
        """Record a killed process's points again, so that this one's W&B run is whole."""
        for row in curves[len(self.curves) :]:
            self.record(**row)

    def write_curves(self, folder: Path) -> None:
        columns = dict.fromkeys(key for row in self.curves for key in row)
        with (folder / "curves.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(self.curves)

    def _run(
        self,
        module: L.LightningModule,
        data: L.LightningDataModule,
        latest: Path,
        steps: int,
        validations: int,
        callbacks: Sequence[L.Callback],
    ) -> L.Trainer:
        seed = int(np.random.SeedSequence([self.seed, self._stages_begun]).generate_state(1)[0])
        torch.manual_seed(seed)
        with quiet_lightning(), gpu_memory("Lower --data.batch_size."):
            trainer = L.Trainer(
                **lightning_arguments(self.settings),
                max_steps=steps,
                val_check_interval=max(1, steps // max(1, validations)),
                check_val_every_n_epoch=None,
                limit_val_batches=None if validations else 0,
                # Last, so that a checkpoint holds what the others made of a validation.
                callbacks=[*callbacks, _Progress(self, latest, seed)],
                plugins=[_WholeCheckpoints()],
                # Under SLURM, Lightning resumes from any hpc_ckpt file that it finds here.
                default_root_dir=latest.with_suffix(""),
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                num_sanity_val_steps=0,
                use_distributed_sampler=False,
            )
            resume = latest if latest.exists() else None
            try:
                trainer.fit(module.train(), datamodule=data, ckpt_path=resume, weights_only=True)
            except SystemExit as stop:
                # Lightning exits on Ctrl+C, even in a notebook, and on SIGTERM with status 0.
                raise KeyboardInterrupt from stop
        return trainer


class _WholeCheckpoints(TorchCheckpointIO):
    """Lightning's own writer goes through the system's temporary folder, and copies from there."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        _save(checkpoint, Path(path))


class _Progress(L.Callback):
    """Shows, records and checkpoints a stage, reading the GPU only every `LOG_STEPS` steps."""

    def __init__(self, training: Training, checkpoint: Path, seed: int) -> None:
        self.training = training
        self.checkpoint = checkpoint
        self.seed = seed
        self.saved_at = time.monotonic()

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
        self.bar = tqdm(
            desc=self.checkpoint.stem,
            initial=trainer.global_step,
            total=trainer.max_steps,
            unit="step",
            mininterval=1,
            disable=not (self.training.settings.enable_progress_bar and trainer.is_global_zero),
        )

    def on_train_batch_start(self, trainer: L.Trainer, *_: Any) -> None:
        # Dropout and augmentation then depend on the step, not on where the run was resumed.
        # torch.manual_seed would also walk the stack, for each kind of device that is absent.
        seed = self.seed + trainer.global_step * trainer.world_size + trainer.global_rank
        torch.default_generator.manual_seed(seed)
        if trainer.strategy.root_device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def on_train_batch_end(self, trainer: L.Trainer, *_: Any) -> None:
        self.bar.update()
        if trainer.global_step % LOG_STEPS and trainer.global_step < trainer.max_steps:
            return
        loss = self._record(trainer, "train/")["train/loss"]
        if not math.isfinite(loss):
            raise InputError(
                f"The loss became {loss} by step {trainer.global_step}. Lower "
                "--model.learning_rate, or give --trainer.precision 32-true."
            )
        self.bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        # On resuming, Lightning skips a validation that was due, so that step is saved after it.
        assert trainer.val_check_batch
        if trainer.global_step % trainer.val_check_batch:
            self._save_if_due(trainer)

    def on_validation_end(self, trainer: L.Trainer, module: L.LightningModule) -> None:
        self._record(trainer, "val/")
        self._save_if_due(trainer)

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "bar"):
            self.bar.close()

    def _record(self, trainer: L.Trainer, prefix: str) -> dict[str, float]:
        logged = trainer.callback_metrics
        values = {key: float(value) for key, value in logged.items() if key.startswith(prefix)}
        step = self.training.steps_done + trainer.global_step
        self.training.record(self.checkpoint.stem, step, **values)
        return values

    def _save_if_due(self, trainer: L.Trainer) -> None:
        """Save at a step whose loss was checked, and from which training goes on."""
        step = trainer.global_step
        if step % LOG_STEPS or step == trainer.max_steps or trainer.should_stop:
            return
        if trainer.strategy.broadcast(time.monotonic() - self.saved_at > CHECKPOINT_SECONDS):
            trainer.save_checkpoint(self.checkpoint, weights_only=False)
            self.saved_at = time.monotonic()


def _save(content: dict[str, Any], path: Path) -> None:
    with staged(path.parent) as scratch:
        write_tensors(scratch / path.name, content)
