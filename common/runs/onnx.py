"""A network as ONNX, for use without torch."""

import importlib.util
import logging
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from common.errors import InputError
from common.io.outputs import output_folder
from common.runs.folder import write_json

log = logging.getLogger(__name__)


def export_onnx(
    network: nn.Module,
    input_name: str,
    example: Tensor,
    free_axes: dict[int, str],
    description: dict[str, Any],
    out: Path,
) -> None:
    """Write model.onnx, whose one output is `logits`, and model.json.

    Args:
        network: It is exported as it predicts, in fp32.
        input_name: What to call its one input.
        example: A value of that input.
        free_axes: The names of its axes that may have any size.
        description: The preprocessing and the classes.
        out: A new folder.
    """
    if importlib.util.find_spec("onnxscript") is None:
        raise InputError("Export needs more packages: pip install onnx onnxscript")
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    for name in "torch.onnx", "onnxscript", "onnx_ir":
        logging.getLogger(name).setLevel(logging.ERROR)
    with output_folder(out) as scratch, warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (example,),
            input_names=[input_name],
            output_names=["logits"],
            dynamic_shapes=(free_axes,),
            verbose=False,
        )
        assert program is not None
        # Each node would name the file that it was traced in, by its path on this machine.
        ClearMetadataAndDocStringPass()(program.model)
        program.save(scratch / "model.onnx", external_data=False)
        write_json(scratch / "model.json", description)
    log.info("Wrote %s and model.json beside it.", out / "model.onnx")
