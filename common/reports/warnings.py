"""The warnings of the command that is running, which its report repeats."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

_messages: ContextVar[list[str]] = ContextVar("warnings")


class _Keeper(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _messages.get([]).append(record.getMessage())


@contextmanager
def keeping_warnings() -> Iterator[None]:
    """Decorates a command. Its warnings are still shown wherever they would have been."""
    with ExitStack() as stack:
        stack.callback(_messages.reset, _messages.set([]))
        for logger in map(logging.getLogger, ("common", "seisfacies", "lithogiat")):
            shown = [] if logger.hasHandlers() else [logging.lastResort]
            for handler in filter(None, [_Keeper(logging.WARNING), *shown]):
                logger.addHandler(handler)
                stack.callback(logger.removeHandler, handler)
        yield


def kept_warnings() -> list[str]:
    return list(dict.fromkeys(_messages.get([])))
