"""torch-geometric's graph attention. Import it late: that takes seconds."""

from typing import Any

from torch_geometric import nn


class GATConv(nn.GATConv):
    """The same layer, which leaves nothing in the temp folder.

    For TorchScript, torch-geometric generates these two methods as .py files that it never deletes,
    unless a class defines its own.
    """

    def propagate(self, *arguments: Any, **named: Any) -> Any:
        return super().propagate(*arguments, **named)

    def edge_updater(self, *arguments: Any, **named: Any) -> Any:
        return super().edge_updater(*arguments, **named)
