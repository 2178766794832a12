"""Lithology from well logs with GIAT."""

from typing import TYPE_CHECKING

from common import imported_on_use

if TYPE_CHECKING:
    from lithogiat.data.datamodule import CSCDataModule
    from lithogiat.module import LithologyModule

__all__ = ["CSCDataModule", "LithologyModule"]
__getattr__ = imported_on_use(__name__, CSCDataModule="data.datamodule", LithologyModule="module")
