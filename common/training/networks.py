"""A user's own network, named as `my_module.Net`."""

import importlib
import inspect
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from torch import Tensor, nn

from common.errors import InputError


def import_network(
    name: str, built_in: Collection[str], arguments: Sequence[str]
) -> type[nn.Module]:
    """Import the class that the user named, looking in the working folder too.

    It must take `arguments`, by name.
    """
    module_name, _, class_name = name.rpartition(".")
    if not module_name:
        raise InputError(
            f"--model.network: no network '{name}'. Choose from {', '.join(built_in)}, "
            "or name your own as my_module.Net."
        )
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        network = getattr(importlib.import_module(module_name), class_name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"--model.network: cannot import {name}: {error}.") from error
    if not (isinstance(network, type) and issubclass(network, nn.Module)):
        raise InputError(f"--model.network: {name} is not a subclass of torch.nn.Module.")
    try:
        inspect.signature(network).bind(**dict.fromkeys(arguments))
    except TypeError as error:
        raise InputError(f"--model.network: {name} must take ({', '.join(arguments)}).") from error
    return network


def network_to_load(saved: str, named: str | None, built_in: Collection[str], run: object) -> str:
    """The network of a saved run or checkpoint. Neither imports code: only the user's word does."""
    if saved in built_in:
        return saved
    if named is None:
        raise InputError(
            f"{run} was trained with your own network. Name it again: --model.network {saved}"
            f' (for a checkpoint, network="{saved}")'
        )
    return named


def load_weights(module: nn.Module, weights: dict[str, Tensor], network: str, run: Path) -> None:
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"{run}: its weights do not fit {network}.") from error
