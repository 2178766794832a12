"""What seisfacies and lithogiat share: metrics, KAN layers, training, runs and reports."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def imported_on_use(package: str, **modules: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, so that Lightning loads only when one of its classes is used."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find
