import pytest
import torch

from benchmarks.kan_reference import ReferenceKANLinear, cox_de_boor
from common.kan import TOKENS_AT_ONCE, KANLinear, kan_features


@pytest.fixture
def layers():
    torch.manual_seed(0)
    fast, plain = KANLinear(6, 5), ReferenceKANLinear(6, 5)
    torch.nn.init.normal_(fast.spline_weight)
    plain.load_state_dict(fast.state_dict())
    return fast, plain


def test_basis_matches_cox_de_boor_on_and_off_the_grid():
    x = torch.linspace(-3, 3, 601)
    torch.testing.assert_close(kan_features(x, x.dtype)[:8].T, cox_de_boor(x), atol=1e-6, rtol=0)


def test_values_and_gradients_match_the_reference(layers):
    x = torch.cat([torch.randn(50, 6) * 1.5, torch.linspace(-1, 1, 6)[None]]).double()
    results = []
    for layer in layers:
        inputs = x.clone().requires_grad_()
        y = layer.double()(inputs)
        results.append([y, *torch.autograd.grad(y.sin().sum(), [inputs, *layer.parameters()])])
    torch.testing.assert_close(*results, atol=1e-10, rtol=0)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.bfloat16, 0.02), (torch.float16, 0.003)])
def test_mixed_precision_stays_close_even_far_outside_the_grid(layers, dtype, tolerance):
    fast, plain = layers
    x = torch.cat([torch.randn(50, 6), torch.full((1, 6), 300.0)]).to(dtype).requires_grad_()
    with torch.autocast("cpu", dtype):
        y = fast(x)
    y.sum().backward()
    torch.testing.assert_close(y.float(), plain(x), atol=tolerance, rtol=tolerance)
    assert x.grad.isfinite().all()


def test_bf16_gradients_match_the_reference_after_a_first_use_in_inference(layers):
    x, results = torch.randn(TOKENS_AT_ONCE + 50, 6).bfloat16().float(), []
    for layer, is_mixed in zip(layers, (True, False), strict=True):
        with torch.autocast("cpu", torch.bfloat16, enabled=is_mixed), torch.inference_mode():
            layer(x)
        with torch.autocast("cpu", torch.bfloat16, enabled=is_mixed):
            y = layer(inputs := x.clone().requires_grad_())
        results.append(torch.autograd.grad(y.sum(), [inputs, *layer.parameters()]))
    for mixed, exact in zip(*results, strict=True):
        torch.testing.assert_close(mixed, exact, atol=0.02 * exact.abs().max(), rtol=0)
