"""XGBoost, which is what practitioners use, behind the signature of a network."""

from types import ModuleType

import torch
from torch import Tensor, nn

from common.errors import InputError

ROUNDS = 150
SETTINGS = {
    "objective": "multi:softprob",
    "max_depth": 4,
    "learning_rate": 0.1,
    "min_child_weight": 10,
    "subsample": 0.7,
    "colsample_bytree": 0.3,
    "max_bin": 64,
}


class Trees(nn.Module):
    """Boosted trees on each sample's features. They are grown, and have no gradient."""

    def __init__(self, in_features: int, num_classes: int) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.booster = _xgboost().Booster()

    def grow(self, features: Tensor, true: Tensor, seed: int) -> list[float]:
        """Fit (sample, feature) values to class indices, and return the loss after each round."""
        xgboost, history = _xgboost(), dict[str, dict[str, list[float]]]()
        samples = xgboost.DMatrix(features.numpy(), true.numpy())
        self.booster = xgboost.train(
            SETTINGS | {"num_class": self.num_classes, "seed": seed},
            samples,
            ROUNDS,
            evals=[(samples, "train")],
            evals_result=history,
            verbose_eval=False,
        )
        return history["train"]["mlogloss"]

    def forward(self, features: Tensor) -> Tensor:
        rows = features.flatten(0, 1).cpu().numpy()
        logits = self.booster.inplace_predict(rows, predict_type="margin")
        return torch.from_numpy(logits).to(features.device).unflatten(0, features.shape[:2])

    def get_extra_state(self) -> Tensor:
        """XGBoost's own format, as bytes among the weights: it loads without executing code."""
        return torch.frombuffer(self.booster.save_raw(), dtype=torch.uint8)

    def set_extra_state(self, state: Tensor) -> None:
        self.booster.load_model(bytearray(state.numpy()))


def _xgboost() -> ModuleType:
    try:
        import xgboost
    except ImportError as error:
        raise InputError("--model.network xgboost needs it: pip install xgboost") from error
    return xgboost
