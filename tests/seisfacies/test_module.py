from dataclasses import replace
from pathlib import Path

import pytest
import torch

from seisfacies.data.transforms import AUGMENTATIONS
from seisfacies.graph.datamodule import graph_tensors
from seisfacies.graph.knowledge import read_graph
from seisfacies.module import FaciesModule
from seisfacies.settings import ModelSettings

VARIANTS = [
    {},
    {"fusion": "concat", "loss": "bce", "trace_stride": 1, "kan_rounds": 2},
    {"embeddings": "free"},
    {"embeddings": "shuffled"},
    {"network": "ukan", "trace_stride": 2, "trace_context": False},
    {"network": "unet"},
]


def build(graph="f3", classes=(1, 2, 3), **settings):
    torch.manual_seed(0)
    tensors = graph_tensors(read_graph(Path(graph)), classes)
    return FaciesModule(ModelSettings(widths=(4, 4, 8, 8, 8), **settings), tensors)


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_every_weight_learns_and_any_size_is_predicted(settings):
    module = build(**settings)
    batch = torch.randn(2, 64, 128), torch.randint(-1, 3, (2, 64, 128))
    module.loss(*module.classify(batch)).backward()
    assert [name for name, weight in module.named_parameters() if weight.grad is None] == []
    assert module.eval()(torch.randn(1, 37, 3)).shape == (1, 3, 37, 3)


@pytest.mark.parametrize("loss", ["ce_dice", "bce"])
def test_unlabelled_samples_stay_out_of_the_loss(loss):
    module, logits = build(loss=loss), torch.randn(1, 3, 1, 4)
    true = torch.tensor([[[0, 2, -1, -1]]])
    assert module.loss(logits, true) == pytest.approx(module.loss(logits[..., :2], true[..., :2]))
    assert module.loss(logits[..., 2:], true[..., 2:]) == 0


def test_another_graph_gives_the_same_weights_a_new_head():
    f3, parihaka = build().eval(), build("parihaka", range(1, 7)).eval()
    parihaka.load_state_dict(f3.state_dict())
    section = torch.randn(1, 32, 64)
    assert parihaka(section).shape[1] == 6
    assert not torch.allclose(parihaka(section)[:, :3], f3(section), atol=1e-3)


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_augmentation_moves_labels_with_their_amplitudes(name):
    rows, columns = torch.arange(96)[:, None], torch.arange(128)
    classes = ((rows // 24 + columns // 48) % 2).expand(8, -1, -1).to(torch.int8)
    deform = replace(AUGMENTATIONS[name], blanking=0)
    amplitudes, moved = deform(4.0 * classes - 2, classes, 128, seed=0)
    labelled = moved >= 0
    assert ((amplitudes > 0) == moved)[labelled].float().mean() > 0.98
    assert (moved != classes)[labelled].float().mean() > 0.1


@pytest.mark.parametrize("compile", [False, True])
def test_the_inference_network_matches_the_plain_one_even_with_no_compiler(compile, caplog):
    module, sections = build(network="ukan"), torch.randn(2, 1, 64, 128)
    module.network(3 * sections + 1)  # Moves the batch norms' statistics.
    torch.compiler.reset()  # Another test may have compiled the basis.
    fast = module.network_for_inference(compile)
    with torch._inductor.config.patch({"cpp.cxx": ("absent",), "force_disable_caches": True}):
        logits = fast(sections)
    torch.testing.assert_close(logits, module.network.eval()(sections), atol=1e-5, rtol=0)
    assert ("Running uncompiled" in caplog.text) == compile
