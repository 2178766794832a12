"""The device and precision that suit this machine."""

import logging
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import torch

from common.errors import InputError
from common.settings import Hardware

AUTOCAST_TYPES = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}

log = logging.getLogger(__name__)


def choose_device(hardware: Hardware) -> torch.device:
    """This process's device."""
    if hardware.accelerator == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        rank = os.environ.get("LOCAL_RANK") or os.environ.get("SLURM_LOCALID") or 0
        return torch.device("cuda", int(rank))
    if hardware.accelerator != "auto":
        raise InputError("torch finds no GPU. Install its CUDA build, or leave accelerator auto.")
    _mention_unused_card()
    return torch.device("cpu")


def choose_precision(hardware: Hardware) -> str:
    """Lightning's name for the precision to compute in."""
    on_gpu = choose_device(hardware).type == "cuda"
    if hardware.precision == "16-mixed" and not on_gpu:
        # Lightning would train in bf16 instead.
        raise InputError("--trainer.precision 16-mixed needs a GPU. Give bf16-mixed or 32-true.")
    if hardware.precision != "auto":
        return "32-true" if hardware.precision == 32 else hardware.precision
    if on_gpu:
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return "bf16-mixed" if has_bf16 else "16-mixed"
    return "bf16-mixed" if cpu_has_bf16() else "32-true"


def cpu_has_bf16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()


def autocast(hardware: Hardware) -> AbstractContextManager[Any]:
    """The mixed precision of training, for a forward pass outside a Lightning Trainer."""
    dtype = AUTOCAST_TYPES.get(choose_precision(hardware))
    return torch.autocast(choose_device(hardware).type, dtype, enabled=dtype is not None)


def lightning_arguments(hardware: Hardware) -> dict[str, Any]:
    """The hardware as Lightning's Trainer and Fabric take it."""
    device = choose_device(hardware).type
    if device == "cuda" and hardware.devices > torch.cuda.device_count():
        raise InputError(f"--trainer.devices: this machine has {torch.cuda.device_count()} GPUs.")
    return {
        "accelerator": device,
        "devices": hardware.devices,
        "num_nodes": hardware.num_nodes,
        "strategy": "ddp" if hardware.processes > 1 else hardware.strategy,
        "precision": choose_precision(hardware),
    }


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hide Lightning's advice, which concerns choices that a user does not make here."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")
        yield


@cache
def _mention_unused_card() -> None:
    if shutil.which("nvidia-smi"):
        log.warning(
            "An NVIDIA driver is installed, but torch %s finds no GPU, so the CPU is used. "
            "Install the CUDA build of torch that suits the driver.",
            torch.__version__,
        )
