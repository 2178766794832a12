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
            if weights := [weight for weight in group["params"] if weight.grad is not None]:
                self._update(weights, group["lr"], group["weight_decay"])
        super().step()
        return loss

    def _update(self, weights: list[Tensor], rate: float, decay: float) -> None:
        for weight in weights:
            if not self.state[weight]:
                # AdamW expects a step count in every state that it restores.
                self.state[weight].update(momentum=torch.zeros_like(weight), step=torch.tensor(0.0))
        gradients: Any = [weight.grad for weight in weights]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        nesterov = torch._foreach_lerp(gradients, momenta, MOMENTUM)
        # Kernels are stored channels-last, so this copies nothing.
        directions = [each.movedim(1, -1).flatten(1) for each in nesterov]
        if weights[0].is_cpu:
            updates = [orthogonalise(each.to(self.dtype)) for each in directions]
        else:
            updates = orthogonalise_together(directions, self.dtype)
        torch._foreach_mul_(weights, 1 - rate * decay)
        for weight, update in zip(weights, updates, strict=True):
            size = 0.2 * math.sqrt(max(update.shape))  # Gives the update AdamW's usual RMS, 0.2.
            stored = weight.movedim(1, -1)
            stored.add_(update.view_as(stored), alpha=-rate * size)
            weight.grad = None  # AdamW passes over weights with no gradient.


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by five quintic Newton–Schulz steps. Takes a batch too."""
    if matrix.shape[-2] > matrix.shape[-1]:
        return orthogonalise(matrix.mT).mT
    add_product = torch.addmm if matrix.ndim == 2 else torch.baddbmm
    matrix = matrix / (torch.linalg.matrix_norm(matrix, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.mT
        polynomial = add_product(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = add_product(matrix, polynomial, matrix, beta=3.4445)
    return matrix


def orthogonalise_together(matrices: list[Tensor], dtype: torch.dtype) -> list[Tensor]:
    """As one batch, padded with zeros. That changes no result, and saves a GPU most kernels."""
    sides = zip(*(sorted(each.shape) for each in matrices), strict=True)
    batch = matrices[0].new_zeros((len(matrices), *map(max, sides)), dtype=dtype)
    places = [
        (slot if len(each) <= each.shape[1] else slot.T)[: len(each), : each.shape[1]]
        for slot, each in zip(batch, matrices, strict=True)
    ]
    torch._foreach_copy_(places, matrices)
    batch.copy_(orthogonalise(batch))
    return places


def _is_hidden(weight: Tensor) -> bool:
    """Matrices and 2D kernels. A KAN's spline weights gain nothing, and take much of the time."""
    return weight.ndim in (2, 4) and min(len(weight), weight[0].numel()) >= MIN_SIDE
