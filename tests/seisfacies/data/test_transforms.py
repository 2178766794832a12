from dataclasses import replace

import pytest
import torch

from seisfacies.data.transforms import AUGMENTATIONS

SAMPLES = torch.arange(128)[:, None].expand(8, 1, 128, 128)
AMPLITUDES = torch.where(SAMPLES < 64, 1.0, -1.0)
# The upper half allows class 0, and the lower half classes 1 and 2.
BITS = torch.where(SAMPLES < 64, 0b110, 0b001).to(torch.uint8)


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_sets_move_with_their_amplitudes(name):
    deform = replace(AUGMENTATIONS[name], noise=0, gain=0, blanking=0)
    amplitudes, bits = deform(AMPLITUDES, BITS, 96, seed=0)
    for value, expected in (1, 0b110), (-1, 0b001):
        assert bits[(amplitudes - value).abs() < 0.1].unique().tolist() == [expected]
