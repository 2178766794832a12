"""Settings that both packages share. Nothing here imports torch, so that --help is quick."""

import dataclasses
import math
import os
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from common.errors import InputError


@dataclass(kw_only=True)
class Hardware:
    """Where to compute.

    Args:
        accelerator: The kind of device; auto takes a GPU if there is one.
        devices: GPUs or CPU processes on each node. More than one runs under DDP.
        num_nodes: Machines, each started with the same command.
        strategy: Lightning's strategy; auto is DDP on several devices.
        precision: auto is bf16 mixed where the hardware has it, fp16 mixed on an older GPU,
            and otherwise fp32.
        enable_progress_bar: Show progress.
    """

    accelerator: Literal["auto", "cpu", "gpu", "cuda"] = "auto"
    devices: int = 1
    num_nodes: int = 1
    strategy: Literal["auto", "ddp"] = "auto"
    precision: Literal["auto", "bf16-mixed", "16-mixed", "32-true", 32] = "auto"
    enable_progress_bar: bool = True

    def __post_init__(self) -> None:
        require_choices("trainer", self)
        require_positive("trainer", self, "devices", "num_nodes")

    @property
    def processes(self) -> int:
        return self.devices * self.num_nodes

    @property
    def is_main_process(self) -> bool:
        """Whether this is the only process, or DDP's rank 0, which is known before DDP starts."""
        if "TORCHELASTIC_RUN_ID" in os.environ:  # Its ranks need not follow SLURM's.
            return self.processes == 1 or os.environ["RANK"] == "0"
        ranks = ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")
        return self.processes == 1 or all(os.environ.get(name, "0") == "0" for name in ranks)


@dataclass(kw_only=True)
class TrainerSettings(Hardware):
    """Where to train, and for how long.

    Args:
        max_steps: Training steps; by default the recipe's.
        max_epochs: Train for this many passes over the labels instead. The devices share each.
        base_steps: Replaces the recipe's steps. Unlike max_steps, they shrink with more devices.
    """

    max_steps: int | None = None
    max_epochs: int | None = None
    base_steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("trainer", self, "max_steps", "max_epochs", "base_steps")

    def steps(self, default: int, batches_per_epoch: int) -> int:
        """The length of training. Where both limits are given, the lower holds.

        N devices see N times as much in a step, but a network learns less than N times as much from
        it. So they take the `default` steps of one device over √N.
        """
        default = math.ceil((self.base_steps or default) / math.sqrt(self.processes))
        steps_per_epoch = -(-batches_per_epoch // self.processes)
        limits = [self.max_steps, self.max_epochs and self.max_epochs * steps_per_epoch]
        return min((limit for limit in limits if limit), default=default)


@dataclass(kw_only=True)
class NetworkName:
    """A run folder never imports code, so a network of your own is named whenever it is loaded.

    Args:
        network: The class, as my_module.Net.
    """

    network: str | None = None


def require_choices(group: str, settings: object) -> None:
    """Refuse a setting that is empty in a config, or none of its choices in a call from Python."""
    for name, hint in get_type_hints(type(settings)).items():
        value = getattr(settings, name)
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
        if value is None and NoneType not in kinds:
            raise InputError(f"--{group}.{name} is empty. Give it a value, or leave it out.")
        if all(get_origin(kind) is Literal or kind is NoneType for kind in kinds):
            choices = [choice for kind in kinds for choice in get_args(kind)]
            if value is not None and value not in choices:
                raise InputError(f"--{group}.{name} is one of {choices}, not {value!r}.")


def require_positive(group: str, settings: object, *names: str) -> None:
    """Refuse a setting that is given, but zero or negative."""
    for name in names:
        value = getattr(settings, name)
        if value is not None and not value > 0:
            raise InputError(f"--{group}.{name} must be above 0, not {value}.")


def plain(value: Any) -> Any:
    """Settings as JSON and YAML can hold them. Data given in memory becomes None."""
    if dataclasses.is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Path):
        return str(value.resolve())
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, float):
        return float(value)  # NumPy's would not load from a checkpoint.
    return value if isinstance(value, str | int) else None


def flatten(nested: dict[str, Any], separator: str = ".") -> dict[str, Any]:
    """`{"data": {"label": "LITH"}}` gives `{"data.label": "LITH"}`."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        if isinstance(value, dict):
            flat |= {f"{key}{separator}{k}": v for k, v in flatten(value, separator).items()}
        else:
            flat[key] = value
    return flat


def as_path(value: Any) -> Any:
    """Text or a `Run` as a Path, as a notebook may give either; anything else as it is."""
    return Path(value) if isinstance(value, str | os.PathLike) else value


def as_paths(values: Any) -> list[Any] | None:
    """`as_path` of each of several values, or of a lone one."""
    if values is None:
        return None
    return [as_path(each) for each in (values if isinstance(values, list | tuple) else [values])]
