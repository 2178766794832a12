"""The settings of each command. The defaults are the default recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from common.errors import InputError
from common.settings import NetworkName, as_path, as_paths, require_choices, require_positive
from seisfacies.io.options import ReadOptions

PACKAGE = "seisfacies"
NETWORKS = ("gat_ukan", "ukan", "unet")
PATHS = ("seismic", "labels", "graph", "test_seismic", "test_labels")
ARCHITECTURE = (
    "network",
    "layout",
    "fusion",
    "embeddings",
    "widths",
    "kan_rounds",
    "sample_stride",
    "trace_stride",
    "trace_context",
)


@dataclass(kw_only=True)
class LabelOptions(ReadOptions):
    """A survey's labels, and how to read both.

    Args:
        labels: A label cube, a folder of masks named by line or section, horizons, or wells'
            tops or intervals. By default, NAME_mask.png beside each section.
    """

    labels: Path | np.ndarray | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choices("data", self)
        for name, value in vars(self).items():
            if name in PATHS and not (name == "graph" and value in ("f3", "parihaka")):
                setattr(self, name, as_path(value))


@dataclass(kw_only=True)
class Inputs(LabelOptions):
    """A survey and its labels.

    Args:
        seismic: A SEG-Y, .npy or .npz file, or a folder of 2D lines or of section images.
    """

    seismic: Path | np.ndarray | None = None


@dataclass(kw_only=True)
class DataSettings(Inputs):
    """What to train on.

    Args:
        dataset: A public data set, with its own test blocks. It is downloaded, unless
            --data.seismic names a local copy.
        graph: A knowledge graph's YAML file, or f3 or parihaka. By default it is derived
            from the labels.
        test_seismic: Seismic to score the finished run on; by default the training survey.
        test_attributes: The attributes of --data.test_seismic.
        test_labels: Labels to score the finished run on.
        line_names: What results call 2D lines, as "{st85_007_mig: ST85-7}". Default: what the
            picks call them.
        line_step: Train on every n-th labelled line only.
        validation: blind holds out whole lines or blocks at first, then trains on everything.
            random holds out a random tenth of the lines throughout, as the paper does.
        well_folds: How many times to hold wells out, each with a new network, for the error at
            each top. 0 saves that time.
        augmentation: The paper's is noise, rotation and flips. geological adds folds,
            changes of thickness and gain, and blank patches.
        resize: Resample every section to this many samples and traces, as the paper does.
        batch_size: Crops in a step, on each device. Default: 2, or more to fill a GPU.
    """

    dataset: Literal["f3", "parihaka"] | None = None
    graph: Literal["f3", "parihaka"] | Path | None = None
    test_seismic: Path | np.ndarray | None = None
    test_attributes: list[Path | np.ndarray] | None = None
    test_labels: Path | np.ndarray | None = None
    line_names: dict[str, str] | None = None
    line_step: int = 1
    validation: Literal["blind", "random"] = "blind"
    well_folds: int = 5
    augmentation: Literal["geological", "paper"] = "geological"
    resize: int | None = None
    batch_size: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.test_attributes = as_paths(self.test_attributes)
        require_positive("data", self, "line_step", "resize", "batch_size")
        if self.well_folds < 0 or self.well_folds == 1:
            raise InputError(f"--data.well_folds is 0, or 2 or more, not {self.well_folds}.")
        if self.resize and self.resize % 128:
            raise InputError(f"--data.resize must be a multiple of 128, not {self.resize}.")


@dataclass(kw_only=True)
class ModelSettings:
    """The network, and how it learns.

    Args:
        network: gat_ukan, ukan, unet, or your own class as my_module.Net.
        layout: residual adds KAN branches to U-Net's deepest blocks. paper has KAN blocks in
            their place.
        fusion: attention lets pixels attend to the facies embeddings, which also make the
            classifier. concat is the paper's.
        embeddings: The graph's, or for ablation free vectors or those of a shuffled graph.
        widths: Channels of the five levels. U-KAN was published with [16,32,128,160,256].
        kan_rounds: KAN layers in each KAN block. U-KAN was published with 3.
        sample_stride: How many neighbouring samples the first convolution merges.
        trace_stride: How many neighbouring traces it merges.
        trace_context: Tell each sample what lies above and below it on its trace.
        optimizer: muon runs one cycle of Muon and AdamW. adam is the paper's, with a rate that
            falls by 4% an epoch.
        learning_rate: The highest learning rate.
        loss: Cross-entropy with a Dice term, or the paper's binary cross-entropy.
        ordered_decoding: Decode each trace under the graph's age order, where it has one.
        compile: Use torch.compile. By default, for 10,000 steps or more.
    """

    network: str = "gat_ukan"
    layout: Literal["residual", "paper"] = "residual"
    fusion: Literal["attention", "concat"] = "attention"
    embeddings: Literal["graph", "free", "shuffled"] = "graph"
    widths: tuple[int, int, int, int, int] = (16, 32, 64, 96, 128)
    kan_rounds: int = 1
    sample_stride: Literal[1, 2] = 2
    trace_stride: Literal[1, 2, 4] = 4
    trace_context: bool = True
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = 6e-3
    loss: Literal["ce_dice", "bce"] = "ce_dice"
    ordered_decoding: bool = True
    compile: bool | None = None

    def __post_init__(self) -> None:
        require_choices("model", self)
        require_positive("model", self, "kan_rounds", "learning_rate")
        if min(self.widths) < 1:
            raise InputError(f"--model.widths must be above 0, not {list(self.widths)}.")


@dataclass(kw_only=True)
class LoadSettings(NetworkName):
    """How to use a trained run.

    Args:
        flip_averaging: Average each section's logits with its mirror image's, in twice the time.
        compile: Use torch.compile. By default, in a `predict` of 2 minutes or more.
    """

    flip_averaging: bool = True
    compile: bool | None = None
