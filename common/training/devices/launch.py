"""Who starts a job's processes: torchrun, SLURM's srun, or else the command itself."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from common.errors import InputError
from common.settings import Hardware

Settings = TypeVar("Settings", bound=Hardware)

log = logging.getLogger(__name__)


def as_launched(hardware: Settings) -> Settings:
    """`hardware` with torchrun's count of processes, or the reason that it cannot be had.

    Under srun, tasks that ask for one device each are separate jobs, as in a sweep.
    """
    if is_torchrun():
        devices, world = (int(os.environ[name]) for name in ("LOCAL_WORLD_SIZE", "WORLD_SIZE"))
        nodes = world // devices
        if hardware.devices not in (1, devices) or hardware.num_nodes not in (1, nodes):
            raise InputError(
                f"torchrun started {world} processes, {devices} on each machine. Leave out "
                "--trainer.devices and --trainer.num_nodes."
            )
        return replace(hardware, devices=devices, num_nodes=nodes)
    if hardware.processes == 1:
        return hardware
    if srun_tasks() not in (1, hardware.processes):
        raise InputError(
            f"srun started {srun_tasks()} tasks, and the settings ask for {hardware.processes}. "
            f"Give SLURM --nodes={hardware.num_nodes} --ntasks-per-node={hardware.devices}."
        )
    if sys.platform == "win32":
        raise InputError("Several devices need Linux or WSL. Give --trainer.devices 1.")
    if not hasattr(sys.modules["__main__"], "__file__") or sys.flags.interactive:
        raise InputError(
            "Several devices each run the program anew, which a notebook or a prompt cannot. "
            "Use a script or the command line, or give devices=1."
        )
    return hardware


def is_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def srun_tasks() -> int:
    """How many copies of this command srun has started; 1 if it has not started it."""
    variables = os.environ
    is_batch_script = variables.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in variables
    is_shell = variables.get("SLURM_JOB_NAME") in ("bash", "interactive")
    return 1 if is_batch_script or is_shell else int(variables.get("SLURM_NTASKS", 1))


@contextmanager
def requeueing(is_main: bool) -> Iterator[None]:
    """Under SLURM, requeue the job on SIGUSR1. It then resumes as after any other kill.

    Lightning's own handler would cover only the time within a stage, and save halfway through a
    step.
    """
    job = os.environ.get("SLURM_JOB_ID")
    if not job or sys.platform == "win32" or threading.current_thread() != threading.main_thread():
        yield
        return

    def requeue(*_: object) -> None:
        if is_main and subprocess.run(["scontrol", "requeue", job], check=False).returncode:
            log.warning("SLURM did not requeue job %s. The same command resumes it.", job)

    previous = signal.signal(signal.SIGUSR1, requeue)
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, previous)
