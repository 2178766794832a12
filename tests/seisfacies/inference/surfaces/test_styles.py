import pytest
import torch

from seisfacies.inference.surfaces.styles import find_style

PEAKS = 40 + torch.arange(200) / 17


@pytest.mark.parametrize(
    ("sign", "shift", "phase"),
    [
        (1, 0, "peak"),
        (-1, 0, "trough"),
        (1, 2, "falling zero crossing"),
        (1, -2, "rising zero crossing"),
    ],
)
def test_the_phase_is_found_from_picks_on_whole_samples(image, sign, shift, phase):
    style = find_style(sign * image(PEAKS), (PEAKS + shift).round())
    assert style.phase == phase
    assert abs(style.offset) < 0.3


def test_picks_that_wander_hold_no_phase(image):
    assert find_style(image(PEAKS), PEAKS + 2 * torch.sin(PEAKS)).phase is None


def test_a_finely_sampled_wavelet_gets_a_stride():
    traces = torch.sin(torch.arange(300) * 2 * torch.pi / 36 + PEAKS[:, None])
    assert find_style(traces, PEAKS + 100).stride == 4
