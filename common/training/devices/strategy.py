"""The hardware and its launcher, as Lightning's Trainer and Fabric take them."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from lightning.fabric.plugins import environments

from common.errors import InputError
from common.settings import Hardware
from common.training.devices.hardware import choose_device, choose_precision, mention
from common.training.devices.launch import is_torchrun, srun_tasks
from common.wording import counted


def lightning_arguments(hardware: Hardware, *plugins: Any) -> dict[str, Any]:
    device = choose_device(hardware).type
    if device == "cuda":
        if hardware.devices > (count := torch.cuda.device_count()):
            remedy = f"Give --trainer.devices {count}."
            if "SLURM_JOB_ID" in os.environ:
                remedy = f"Give SLURM --gpus-per-node={hardware.devices}, and no --gpus-per-task."
            raise InputError(f"This process sees {counted(count, 'GPU')}. {remedy}")
        if hardware.processes == 1 < count:
            mention(f"One of {count} GPUs is used. --trainer.devices {count} takes all.")
    # Left to itself, Lightning takes any SLURM job for one that srun has started in full.
    cluster: Any = environments.LightningEnvironment()
    if hardware.processes > 1 and is_torchrun():
        cluster = environments.TorchElasticEnvironment()
    elif hardware.processes == srun_tasks() > 1:
        cluster = environments.SLURMEnvironment(auto_requeue=False)
    return {
        "accelerator": device,
        "devices": hardware.devices,
        "num_nodes": hardware.num_nodes,
        "strategy": "ddp" if hardware.processes > 1 else hardware.strategy,
        "precision": choose_precision(hardware),
        "plugins": [cluster, *plugins],
    }


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hide Lightning's advice, which concerns choices that a user does not make here."""
    with warnings.catch_warnings(), ExitStack() as restoring:
        for logger in map(logging.getLogger, ("lightning.pytorch", "lightning.fabric")):
            restoring.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", module="lightning")
        yield
