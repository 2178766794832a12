import shutil

import pytest
import torch

from common.kan import kan_features
from common.training.compiling import compiled


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
def test_the_compiled_kan_basis_matches_the_eager_one_at_any_size(caplog):
    fast = compiled(kan_features, dynamic=True)
    for rows, columns in (25, 24), (7, 50):
        x = torch.linspace(-3, 3, rows * columns).reshape(rows, columns).clone()
        torch.testing.assert_close(fast(x, x.dtype), kan_features(x, x.dtype), atol=1e-6, rtol=0)
    assert "Running uncompiled" not in caplog.text
