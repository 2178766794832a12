"""torch.compile, as an option that cannot cost a job."""

import logging
from collections.abc import Callable
from typing import Any

import torch

log = logging.getLogger(__name__)


def compiled(function: Callable[..., Any], dynamic: bool) -> Callable[..., Any]:
    """`function` compiled on its first call, or run as it is where no compiler works.

    torch keeps what it compiles on disk, so only a machine's first job waits long.

    Args:
        function: What to compile, such as a network's `forward`.
        dynamic: Compile once for all sizes of input, instead of for the first.
    """
    fastest = torch.compile(function, dynamic=dynamic)

    def call(*arguments: Any) -> Any:
        nonlocal fastest
        try:
            # Otherwise the backward graph compiles, and may fail, long after this call.
            with torch._functorch.config.patch(force_non_lazy_backward_lowering=True):
                return fastest(*arguments)
        except torch._dynamo.exc.TorchDynamoException as error:
            log.warning("Running uncompiled, which is slower: %s", str(error).splitlines()[0])
            fastest = function
            return function(*arguments)

    return call
