"""`--from_run`: a new run keeps an earlier one's network, and starts from its weights."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from torch import Tensor, nn

from common.errors import InputError
from common.runs.folder import Run
from common.settings import plain
from common.training.networks import network_to_load

Settings = TypeVar("Settings", bound=Any)


def with_architecture_of(
    source: Run, settings: Settings, architecture: Collection[str], built_in: Collection[str]
) -> Settings:
    """The model `settings`, with those named in `architecture` as `source` has them.

    A user's own network must be named again, as a run imports nothing.
    """
    given, default, saved = plain(settings), plain(type(settings)()), source.config["model"]
    named = given["network"] if given["network"] != default["network"] else None
    network_to_load(saved["network"], named, built_in, source.folder)
    for key in architecture:
        if given[key] not in (default[key], saved[key]):
            raise InputError(
                f"{source.folder} has --model.{key} {saved[key]}, and fine-tuning keeps it. "
                "Leave that setting out."
            )
    return replace(settings, **{key: saved[key] for key in architecture})


def inherit_weights(module: nn.Module, trained: Mapping[str, Tensor]) -> None:
    """Take every tensor that fits. Those sized by the number of classes may not."""
    own = module.state_dict()
    fitting = {k: each for k, each in trained.items() if k in own and each.shape == own[k].shape}
    module.load_state_dict(own | fitting)
