"""The checkpoints of an unfinished run. Each appears whole, and ends in its own checksum."""

import hashlib
import io
from datetime import timedelta
from pathlib import Path
from typing import Any

import lightning as L
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from common.errors import InputError
from common.io.outputs import staged
from common.runs.folder import tensor_bytes

CHECKPOINT_SECONDS = 15
LOG_STEPS = 10
DIGEST_BYTES = 32


def write_checkpoint(path: Path, content: dict[str, Any]) -> None:
    payload = tensor_bytes(content)
    with staged(path.parent) as scratch:
        (scratch / path.name).write_bytes(payload + hashlib.sha256(payload).digest())


def read_checkpoint(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    payload, digest = content[:-DIGEST_BYTES], content[-DIGEST_BYTES:]
    if hashlib.sha256(payload).digest() != digest:
        raise InputError(f"{path} is damaged. Delete it, and give the same command again.")
    return torch.load(io.BytesIO(payload), map_location="cpu", weights_only=True)


class CheckedCheckpointIO(TorchCheckpointIO):
    """torch reads a damaged tensor without a word, and Lightning writes through the temp folder."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        write_checkpoint(Path(path), checkpoint)

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        return read_checkpoint(Path(path))


class TimedCheckpoint(ModelCheckpoint):
    """Saves only at a step whose loss was checked, and from which training goes on."""

    def __init__(self, path: Path) -> None:
        interval = timedelta(seconds=CHECKPOINT_SECONDS, microseconds=1)
        super().__init__(
            path.parent, path.stem, train_time_interval=interval, enable_version_counter=False
        )

    def on_train_batch_end(self, trainer: L.Trainer, module: L.LightningModule, *_: Any) -> None:
        # On resuming, Lightning skips a validation that was due, so that step is saved after it.
        assert trainer.val_check_batch
        if trainer.global_step % trainer.val_check_batch:
            self.on_validation_end(trainer, module)

    def on_validation_end(self, trainer: L.Trainer, module: L.LightningModule) -> None:
        step = trainer.global_step
        if not (step % LOG_STEPS or step == trainer.max_steps or trainer.should_stop):
            super().on_train_batch_end(trainer, module, None, None, step)
