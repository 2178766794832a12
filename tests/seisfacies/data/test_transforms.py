from dataclasses import replace

import pytest
import torch

from seisfacies.data.transforms import AUGMENTATIONS, Augmentation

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


def test_gain_keeps_the_ratio_of_two_stacks_and_leaves_impedance_alone():
    gain = Augmentation(noise=0, rotation=0, gain=0.5)
    channels = torch.tensor([1.0, 2, 3]).view(1, 3, 1, 1).expand(2, 3, 64, 64)
    changed, _ = gain(channels, torch.ones(2, 1, 64, 64), 64, 0, (True, True, False))
    near, far, impedance = changed.unbind(1)
    assert near.std() > 0.1
    torch.testing.assert_close(far, 2 * near)
    torch.testing.assert_close(impedance, channels[:, 2])
