"""Muon for a network's hidden weights, and AdamW for the rest, as one optimizer.

Muon (Jordan et al., 2024) steps along the momentum with its singular values made equal, so that
rare directions learn as fast as common ones. torch's own takes matrices only, not convolutions,
and is a second optimizer, which Lightning's automatic optimization does not allow.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
RATE_OVER_ADAMW = 2.5
# A weight with fewer rows or columns, such as a depthwise kernel, is not worth orthogonalising.
MIN_SIDE = 16


class Muon(torch.optim.AdamW):
    """AdamW, whose second parameter group takes Muon's steps instead.

    Args:
        network: The network to train.
        learning_rate: AdamW's. Muon's steps are scaled to match.
        weight_decay: Decoupled, for both.
        dtype: What to orthogonalise in. bf16 is exact enough, and faster where hardware has it.
    """

    def __init__(
        self, network: nn.Module, learning_rate: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        hidden = [weight for weight in network.parameters() if _is_hidden(weight)]
        others = [weight for weight in network.parameters() if not _is_hidden(weight)]
        groups: list[dict[str, Any]] = [
            {"params": others},
            {"params": hidden, "lr": learning_rate * RATE_OVER_ADAMW},
        ]
        super().__init__(
            groups, learning_rate, (0.9, 0.99), weight_decay=weight_decay, foreach=True
        )
        self.dtype = dtype

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[1]
        with torch.no_grad():
            for weight in group["params"]:
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"], group["weight_decay"])
                    weight.grad = None  # AdamW passes over weights with no gradient.
        super().step()
        return loss

    def _update(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            # AdamW expects a step count in every state that it restores.
            state.update(momentum=torch.zeros_like(weight), step=torch.tensor(0.0))
        state["momentum"].lerp_(gradient, 1 - MOMENTUM)
        direction = gradient.lerp(state["momentum"], MOMENTUM).flatten(1)
        update = orthogonalise(direction.to(self.dtype))
        size = 0.2 * math.sqrt(max(update.shape))  # Gives the update AdamW's usual RMS, 0.2.
        weight.mul_(1 - rate * decay).add_(update.reshape(weight.shape), alpha=-rate * size)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by five quintic Newton–Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


def _is_hidden(weight: Tensor) -> bool:
    """Matrices and 2D kernels. A KAN's spline weights gain nothing, and take much of the time."""
    return weight.ndim in (2, 4) and min(len(weight), weight[0].numel()) >= MIN_SIDE
