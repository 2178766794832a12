"""The device and precision that suit this machine."""

import logging
import os
import re
import shutil
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import torch

from common.errors import InputError
from common.settings import Hardware

AUTOCAST_TYPES = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}
OLDEST_FOR_CUDA_13 = (7, 5)

log = logging.getLogger(__name__)


def choose_device(hardware: Hardware) -> torch.device:
    """This process's device."""
    if hardware.accelerator == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available() and _has_kernels():
        # A job of one process has its own GPU, whichever task of a sweep it is.
        rank = os.environ.get("LOCAL_RANK") or os.environ.get("SLURM_LOCALID") or 0
        return torch.device("cuda", int(rank) if hardware.processes > 1 else 0)
    if hardware.accelerator != "auto":
        raise InputError(_why_no_gpu() or "torch finds no GPU. Leave --trainer.accelerator out.")
    _mention_unused_gpu()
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
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def autocast(hardware: Hardware) -> AbstractContextManager[Any]:
    """The mixed precision of training, for a forward pass outside a Lightning Trainer."""
    dtype = AUTOCAST_TYPES.get(choose_precision(hardware))
    return torch.autocast(choose_device(hardware).type, dtype, enabled=dtype is not None)


def _has_kernels() -> bool:
    """Whether this build of torch holds code that the GPU can run. ROCm's lists no `sm_`."""
    major, minor = torch.cuda.get_device_capability()
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    return not built or any(
        (int(a), int(b)) <= (major, minor) and (kind == "compute" or int(a) == major)
        for kind, a, b in built
    )


def _why_no_gpu() -> str | None:
    """What keeps a GPU that is present from being used, and the remedy."""
    build = f"torch {torch.__version__}"
    remedy = "Another build may suit: make install TORCH="
    if torch.cuda.is_available():
        cuda = "cu126" if torch.cuda.get_device_capability() < OLDEST_FOR_CUDA_13 else "cu130"
        return f"{build} has no code for the {torch.cuda.get_device_name()}. {remedy}{cuda}"
    if shutil.which("nvidia-smi"):
        cause = f"An NVIDIA driver is installed, but {build} finds no GPU"
        if torch.version.cuda and torch.version.cuda.startswith("12"):
            return f"{cause}. Check nvidia-smi and CUDA_VISIBLE_DEVICES."
        # CUDA 12.6 runs on the drivers from 525 on, and CUDA 13 only on those from 580.
        return f"{cause}. {remedy}cu126"
    return "Apple's GPU is not supported." if torch.backends.mps.is_available() else None


@cache  # The device is chosen for every batch, and this searches the PATH.
def _mention_unused_gpu() -> None:
    if os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1") and (cause := _why_no_gpu()):
        mention(f"The CPU is used. {cause}")


@cache
def mention(message: str) -> None:
    """Warn once in a process."""
    log.warning("%s", message)
