import pytest
import torch


@pytest.fixture(scope="session")
def image():
    """Traces of a few parallel beds, whose strongest peak lies at each position of a map."""

    def make(positions, samples=100, period=9):
        lag = (torch.arange(samples) - positions[..., None]) / period
        beds = {-1.6: -0.6, 0: 2.0, 1.9: 0.8}
        squares = {size: (torch.pi * (lag - at)) ** 2 for at, size in beds.items()}
        traces = sum(size * (1 - 2 * x) * (-x).exp() for size, x in squares.items())
        return traces + 0.03 * torch.randn(traces.shape, generator=torch.Generator().manual_seed(0))

    return make
