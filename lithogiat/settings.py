"""The settings of each command. The defaults are the default recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pandas import DataFrame

from common.errors import InputError
from common.settings import as_path, require_choices, require_positive
from common.wells.options import ReadOptions

PACKAGE = "lithogiat"
NETWORKS = ("giat", "transformer", "bilstm", "resgat", "reformer", "drsn_gaf", "xgboost")
WINDOWS = range(16, 1025)


@dataclass(kw_only=True)
class Inputs(ReadOptions):
    """Wells and their labels.

    Args:
        wells: A LAS, DLIS, CSV, TSV or xlsx file, or a folder of them.
    """

    wells: Path | DataFrame | None = None

    def __post_init__(self) -> None:
        require_choices("data", self)
        for name in vars(self).keys() & {
            "wells",
            "test_wells",
            "labels",
            "tops",
            "well_heads",
            "mnemonics",
        }:
            setattr(self, name, as_path(getattr(self, name)))


@dataclass(kw_only=True)
class DataSettings(Inputs):
    """What to train on.

    Args:
        dataset: A public data set, with its own test wells. It is downloaded, unless
            --data.wells names a local copy.
        test_wells: Other labelled wells, to score the finished run on.
        folds: How many groups of wells are held out in turn; 1 holds out one well, once. By
            default up to 4 in fit, and up to 10 in crossval.
        match_depths: Move each core that is clearly off the logs' depths, by up to 6 m. The test
            wells' labels always stay where they are.
        window: Samples that the network sees at once.
        batch_size: Windows in a step, on each device. Default: 40 or 80, or more to fill a GPU.
        context: Give each curve also relative to its well and to the rock around it, with the
            depth, the place and the other wells' rocks. By default it is on, or as in the run to
            fine-tune.
        augmentation: Train on curves that are shifted or dropped at random.
    """

    dataset: Literal["kansas", "force"] | None = None
    test_wells: Path | DataFrame | None = None
    folds: int | None = None
    match_depths: bool = True
    window: int = 16
    batch_size: int | None = None
    context: bool | None = None
    augmentation: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("data", self, "folds", "batch_size")
        if self.window not in WINDOWS:
            raise InputError(f"--data.window must be from {WINDOWS[0]} to {WINDOWS[-1]} samples.")


@dataclass(kw_only=True)
class ModelSettings:
    """The network, and how it learns.

    Args:
        network: giat, transformer, bilstm, resgat, reformer, drsn_gaf, xgboost, or your own
            class as my_module.Net. xgboost has its own fixed way to learn.
        members: How many networks are trained and averaged. --trainer.max_steps is for each.
        trees: The share of the answer that is left to boosted trees; 0 grows none. By default
            `fit` sets it from the held-out wells, within 0.05 to 0.8.
        optimizer: adamw runs one cycle, with weight decay. adam is the paper's, at a fixed rate.
        learning_rate: The highest learning rate.
        early_stopping: Keep one training well aside, and stop when its loss stops falling.
    """

    network: str = "giat"
    members: int = 1
    trees: float | None = None
    optimizer: Literal["adamw", "adam"] = "adamw"
    learning_rate: float = 6e-3
    early_stopping: bool = False

    def __post_init__(self) -> None:
        require_choices("model", self)
        require_positive("model", self, "members", "learning_rate")
        if not 0 <= (self.trees or 0) < 1:
            raise InputError("--model.trees must be at least 0, and under 1.")
