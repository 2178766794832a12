"""How much each answer makes of each depth around it."""

import torch
from torch import Tensor

from common.perturbation import saliency
from lithogiat.networks.giat import Transformer
from lithogiat.trained import LithologyModel


def coverage(model: LithologyModel) -> str:
    """What the maps leave out, as a sentence for a report."""
    if earlier := model.ensemble.earlier:
        return (
            "The maps are of the fine-tuned network. Any trees, and the earlier run, which gives "
            f"{earlier.share:.0%} of each answer, are not in the maps."
        )
    if not (share := model.ensemble.tree_share):
        return ""
    return (
        f"The maps are of the network. The trees, which give {share:.0%} of each answer, read each "
        "depth's own features, and are not in the maps."
    )


@torch.no_grad()
def explanation_maps(model: LithologyModel, windows: Tensor) -> Tensor:
    """(window, sample, sample) attention, or (window, sample, curve) saliency if there is none."""
    attending = [each for each in model.ensemble.members if isinstance(each, Transformer)]
    if attending:
        return torch.stack([each.attention(windows) for each in attending]).mean(dim=0)
    views, curves = len(model.preprocessing.views), len(model.preprocessing.channels)
    by_feature = saliency(lambda inputs: model.ensemble(inputs).movedim(-1, 0), windows)
    return by_feature[..., : views * curves].unflatten(-1, (views, curves)).sum(dim=-2)
