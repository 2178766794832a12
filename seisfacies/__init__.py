"""Seismic facies with GAT-UKAN."""

from typing import TYPE_CHECKING

from common import imported_on_use

if TYPE_CHECKING:
    from seisfacies.data.datamodule import SeismicDataModule
    from seisfacies.graph.datamodule import GraphDataModule
    from seisfacies.module import FaciesModule

__all__ = ["FaciesModule", "GraphDataModule", "SeismicDataModule"]
__getattr__ = imported_on_use(
    __name__,
    FaciesModule="module",
    GraphDataModule="graph.datamodule",
    SeismicDataModule="data.datamodule",
)
