"""What the two packages' LightningModules share."""

import json
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import lightning as L
import torch
from lightning.pytorch.plugins import MixedPrecision
from torch import Tensor
from torch.nn import functional as F

from common.classes import NO_CLASS
from common.errors import InputError
from common.metrics import Confusion, Summary
from common.settings import Hardware
from common.training.batches import StepSampler
from common.training.devices.hardware import AUTOCAST_TYPES

WARM_UP = 0.1
OTHER_DATA = (
    "This module was made for {}. Give the data that it trained on. To fine-tune it, "
    "`api.save_run` it with that data, and call `api.fit(from_run=...)`."
)

# The module's hook is meant to win, as it also serves loaders that are given alone.
warnings.filterwarnings("ignore", "You have overridden `transfer_batch_to_device` in `LightningM")


class Classifier(L.LightningModule):
    """Classifies every sample of its input, logging the same names in every run.

    A subclass gives `forward`, `classify`, `configure_optimizers`, and the test and predict steps.

    Attributes:
        steps_trained: The steps of its last fit. Unlike `global_step`, it needs no Trainer.
    """

    settings: Any

    def __init__(self, num_classes: int, summary: Summary) -> None:
        super().__init__()
        self.summary = summary
        self.confusion = Confusion(num_classes)
        self.steps_trained = 0

    @property
    def hardware(self) -> Hardware:
        """The Trainer's device and precision, as a Predictor takes them."""
        precision = self.trainer.precision if self.trainer.precision in AUTOCAST_TYPES else 32
        kind: Any = "cuda" if self.device.type == "cuda" else "cpu"
        return Hardware(accelerator=kind, precision=precision, enable_progress_bar=False)  # type: ignore[arg-type]

    @property
    def learning_rate(self) -> float:
        """That of the settings, under the name that `Tuner.lr_find` sets."""
        return self.settings.learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self.settings.learning_rate = self.hparams["model"]["learning_rate"] = float(rate)

    @property
    def can_fuse_optimizer(self) -> bool:
        """A fused Adam undoes fp16's loss scale itself, too late for Lightning to clip."""
        return not self.trainer.gradient_clip_val

    def setup(self, stage: str) -> None:
        """Half-precision weights would save a few megabytes, and round away their small updates."""
        if (asked := self.trainer.precision) in ("bf16-true", "16-true"):
            kind = self.trainer.strategy.root_device.type
            mixed: Any = "16-mixed" if (asked, kind) == ("16-true", "cuda") else "bf16-mixed"
            self.trainer.strategy.precision_plugin = MixedPrecision(mixed, kind)
            warnings.warn(f"{asked} runs as {mixed}: the weights stay in fp32.", stacklevel=1)

    def classify(self, batch: Any) -> tuple[Tensor, Tensor]:
        """A batch's (batch, class, ...) logits and its (batch, ...) true class indices."""
        raise NotImplementedError

    def loss(self, logits: Tensor, true: Tensor) -> Tensor:
        """Mean cross-entropy over the labelled samples; zero, not NaN, if there are none."""
        total = F.cross_entropy(logits.float(), true, ignore_index=NO_CLASS, reduction="sum")
        return total / (true != NO_CLASS).sum().clamp_min(1)

    def true_classes(self, predicted: Tensor, true: Tensor) -> Tensor:
        """The class indices to score against, for a subclass whose labels are something else."""
        return true

    def transfer_batch_to_device(self, batch: Any, device: torch.device, index: int) -> Any:
        """A whole well or line stays where it is. Lightning would copy it, and move nothing."""
        is_tensors = isinstance(batch, Tensor | Sequence)
        return super().transfer_batch_to_device(batch, device, index) if is_tensors else batch

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """With `ckpt_path`, Lightning loads the weights, but not the classes and statistics."""
        saved = checkpoint.get("hyper_parameters", self.hparams)
        if not are_alike(saved.get("description"), self.hparams.get("description")):
            raise InputError(
                "This checkpoint is of a module that was made for other data. Open it with "
                f"{type(self).__name__}.load_from_checkpoint."
            )
        self.steps_trained = checkpoint.get("global_step", 0)

    def on_train_start(self) -> None:
        """A fit that resumes within an epoch goes on with that epoch's next batch."""
        sampler = getattr(self.trainer.train_dataloader, "sampler", None)
        if isinstance(sampler, StepSampler):
            sampler.step = self.trainer.fit_loop.total_batch_idx + 1

    def on_train_batch_end(self, *_: Any) -> None:
        self.steps_trained = self.global_step

    def training_step(self, batch: Any, index: int) -> Tensor:
        loss = self.loss(*self.classify(batch))
        self.log_loss(loss)
        return loss

    def log_loss(self, loss: Tensor) -> None:
        """To show it in a progress bar, Lightning would wait for the GPU at every step."""
        self.log("train/loss", loss, prog_bar=self.device.type == "cpu")

    def on_train_epoch_end(self) -> None:
        """With few labels, a whole fit can be shorter than the Trainer's `log_every_n_steps`."""
        if (loss := self.trainer.callback_metrics.get("train/loss")) is not None:
            for logger in self.loggers:
                logger.log_metrics({"train/loss": float(loss)}, max(0, self.global_step - 1))

    def validation_step(self, batch: Any, index: int) -> None:
        logits, true = self.classify(batch)
        predicted = logits.argmax(1)
        self.confusion.update(predicted, self.true_classes(predicted, true))
        self.log("val/loss", self.loss(logits, true), batch_size=len(true), sync_dist=True)

    def on_validation_epoch_end(self) -> None:
        self.log_scores("val", self.summary(self.confusion.compute()))
        self.confusion.reset()

    def log_scores(self, split: str, scores: dict[str, Any]) -> None:
        """Log the numbers among `scores`, which must be the same in every process."""
        numbers = {f"{split}/{key}": x for key, x in scores.items() if isinstance(x, float)}
        self.log_dict(numbers, sync_dist=True)

    def scheduled(
        self, optimizer: torch.optim.Optimizer, factor: Callable[[int], float] | None = None
    ) -> Any:
        """`optimizer` with its rate scaled at each step by `factor`, by default one cycle."""
        steps = self.trainer.estimated_stepping_batches
        factor = factor or (lambda step: one_cycle(step, steps))
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }


def are_alike(first: Any, second: Any) -> bool:
    """Whether plain data are equal, but for the last digits, which can differ between machines."""

    def rounded(value: Any) -> Any:
        return json.loads(json.dumps(value), parse_float=lambda text: f"{float(text):.6g}")

    return rounded(first) == rounded(second)


def one_cycle(step: int, steps: float) -> float:
    """A short linear rise to 1, then a linear fall to 0. A fit with no set end stays at 1."""
    if steps == torch.inf:
        return 1
    return min(1, (step + 1) / (WARM_UP * steps), max(0, steps - step) / ((1 - WARM_UP) * steps))
