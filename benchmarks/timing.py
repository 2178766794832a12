"""Side-by-side timing, and the machine that it ran on."""

import os
import platform
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch

Job = Callable[[], object]


def cpu_time() -> float:
    """Of this process and its finished children. Other programs disturb it less than the wall's."""
    return time.process_time() + sum(os.times()[2:4])


clock = time.perf_counter


def seconds(job: Job) -> float:
    start = clock()
    job()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return clock() - start


def race(jobs: dict[str, Job], rounds: int, warm_ups: int = 2) -> dict[str, float]:
    """Each job's median time, after a warm-up. Jobs take turns, so that drift hits all alike."""
    for job in [*jobs.values()] * warm_ups:
        job()
    times = [{name: seconds(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: median(each[name] for each in times) for name in jobs}


def machine() -> str:
    if torch.cuda.is_available():
        return f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text("utf-8")) if info.exists() else None
    cpu = named[1] if named else platform.processor()
    return f"{cpu}, {torch.get_num_threads()} thread(s), torch {torch.__version__}"
