import shutil
from functools import partial

import pytest
import torch
from functorch.compile import nop
from torch._dynamo.backends.common import aot_autograd

from common.kan import kan_features
from common.training.devices.compiling import compiled


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_the_compiled_kan_basis_matches_the_eager_one_at_any_size(caplog):
    fast = compiled(kan_features, dynamic=True)
    for rows, columns in (25, 24), (7, 50):
        x = torch.linspace(-3, 3, rows * columns).reshape(rows, columns).clone()
        torch.testing.assert_close(fast(x, x.dtype), kan_features(x, x.dtype), atol=1e-6, rtol=0)
    assert "Running uncompiled" not in caplog.text


def test_a_backward_graph_that_does_not_compile_costs_no_job(monkeypatch, caplog):
    def failing(*_):
        raise RuntimeError("no compiler")

    backend = aot_autograd(fw_compiler=nop, bw_compiler=failing)
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    x = torch.ones(3, requires_grad=True)
    compiled(lambda x: x.sin().sum(), dynamic=False)(x).backward()
    torch.testing.assert_close(x.grad, x.detach().cos())
    assert "Running uncompiled" in caplog.text
