"""Our KAN layer and U-KAN, against the same as published: Cox–de Boor, fp32, eager."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.kan_reference import ReferenceKANLinear
from benchmarks.timing import Job, race
from common.kan import KANLinear
from common.settings import Hardware, plain
from common.training.devices.compiling import compiled
from common.training.devices.hardware import autocast, choose_device
from seisfacies.graph.knowledge import read_graph
from seisfacies.graph.legend import Legend
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.module import FaciesModule
from seisfacies.settings import ModelSettings
from seisfacies.trained import describe

MIXED, FP32 = Hardware(), Hardware(precision="32-true")
DEVICE = choose_device(MIXED)
# Our ways to run a network: its precision, and whether it is compiled.
MODES = {
    "fp32": (FP32, False),
    "fp32_compiled": (FP32, True),
    "bf16": (MIXED, False),
    "bf16_compiled": (MIXED, True),
}
BATCH = (4, 256, 704)
PUBLISHED: dict[str, Any] = {
    "network": "ukan",
    "layout": "paper",
    "sample_stride": 1,
    "widths": (16, 32, 128, 160, 256),
    "kan_rounds": 3,
    "trace_stride": 1,
    "trace_context": False,
}


def build(**settings: Any) -> FaciesModule:
    graph, [survey] = read_graph("f3"), open_seismic(np.eye(2), ReadOptions())
    description = describe(Legend.unordered(graph.facies), graph, survey, None)
    return FaciesModule(plain(ModelSettings(**settings)), description, 1).to(DEVICE)


def as_published(layout: torch.memory_format = torch.contiguous_format) -> FaciesModule:
    module = build(**PUBLISHED)
    for layer in module.modules():
        if isinstance(layer, KANLinear):
            layer.__class__ = ReferenceKANLinear
    return module.to(memory_format=layout)


def time_kan_layer() -> dict[str, float]:
    inputs = torch.randn(4096, 160, device=DEVICE, requires_grad=True)

    def job(layer: nn.Module, hardware: Hardware, compile: bool = False) -> Job:
        layer = layer.to(DEVICE)
        forward = compiled(layer.forward, dynamic=False) if compile else layer

        def run() -> None:
            with autocast(hardware):
                outputs = forward(inputs)
            torch.autograd.grad(outputs, [inputs, *layer.parameters()], torch.ones_like(outputs))

        return run

    jobs = {f"kan_{mode}": job(KANLinear(160, 160), *how) for mode, how in MODES.items()}
    return race({"kan_published": job(ReferenceKANLinear(160, 160), FP32), **jobs}, rounds=15)


def time_training() -> dict[str, float]:
    def job(module: FaciesModule, hardware: Hardware, compile: bool = False) -> Job:
        if compile:
            module.compile_for(torch.inf)
        return _training_step(module, hardware)

    jobs = {
        "train_published": job(as_published(), FP32),
        "train_published_compiled": job(as_published(torch.channels_last), MIXED, compile=True),
        **{f"train_{mode}": job(build(**PUBLISHED), *how) for mode, how in MODES.items()},
    }
    defaults = {
        "train_default_ukan": job(build(network="ukan"), MIXED),
        "train_default": job(build(), MIXED),
    }
    return race(jobs, rounds=3, warm_ups=1) | race(defaults, rounds=15)


def time_inference() -> dict[str, float]:
    ours = build(**PUBLISHED).segmenter
    jobs = {
        f"inference_{mode}": _inference(ours.network_for_inference(compile), hardware)
        for mode, (hardware, compile) in MODES.items()
    }
    return race({"inference_published": published_inference(), **jobs}, rounds=5, warm_ups=1)


def published_inference() -> Job:
    return _inference(as_published().eval().segmenter.network, FP32)


def _inference(network: nn.Module, hardware: Hardware) -> Job:
    inputs = torch.randn(BATCH, device=DEVICE)[:, None]

    def run() -> Tensor:
        with torch.no_grad(), autocast(hardware):
            return network(inputs)

    return run


def _training_step(module: FaciesModule, hardware: Hardware) -> Job:
    sections = module.segmenter.padded(torch.randn(BATCH, device=DEVICE)[:, None])
    classes = torch.arange(6, device=DEVICE)[:, None, None]
    allowed = torch.randint(6, sections.shape, device=DEVICE) == classes
    optimizer = torch.optim.Adam(module.parameters(), 1e-4, fused=True)

    def run() -> None:
        optimizer.zero_grad()
        with autocast(hardware):
            loss = module.loss(*module.classify((sections, allowed)))
        loss.backward()
        optimizer.step()

    return run
