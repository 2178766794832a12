"""Category-wise sequence correlation (CSC) filters: the geological prior of GIAT."""

from torch import Tensor
from torch.nn import functional as F

LENGTH = 9  # Samples.


def fit_filters(windows: Tensor, true: Tensor, num_classes: int) -> Tensor:
    """One template for each curve and class: the normalised mean window centred on that class.

    Args:
        windows: (window, LENGTH, curve) standardised values, 0 where missing.
        true: The class index at each window's centre.
        num_classes: A class with no windows gets zeros, and so never responds.

    Returns:
        (curve, class, LENGTH)
    """
    sums = windows.new_zeros(num_classes, *windows.shape[1:]).index_add_(0, true, windows)
    return F.normalize(sums.permute(2, 0, 1), dim=-1).contiguous()


def responses(values: Tensor, filters: Tensor) -> Tensor:
    """g(u): (batch, sample, curve × class) correlations of (batch, sample, curve) values."""
    curves, _, length = filters.shape
    kernels = filters.flatten(0, 1)[:, None]
    return F.conv1d(values.mT, kernels, padding=length // 2, groups=curves).mT


def similarity(values: Tensor, filters: Tensor) -> Tensor:
    """S of Eq. 1: the (batch, sample, sample) cosine similarity of the responses."""
    directions = F.normalize(responses(values, filters).contiguous(), dim=-1, eps=1e-4)
    return directions @ directions.mT
