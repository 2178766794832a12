from dataclasses import replace

import pytest
import torch

from seisfacies.data.transforms import AUGMENTATIONS, Augmentation

SAMPLES = torch.arange(128)[:, None].expand(8, 1, 128, 128)
AMPLITUDES = torch.where(SAMPLES < 64, 1.0, -1.0)
# The upper half allows class 0, and the lower half classes 1 and 2.
ALLOWED = torch.cat([SAMPLES < 64, SAMPLES >= 64, SAMPLES >= 64], dim=1)


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_sets_move_with_their_amplitudes(name):
    deform = replace(AUGMENTATIONS[name], noise=0, gain=0, blanking=0, cutting=1)
    amplitudes, allowed = deform(AMPLITUDES, ALLOWED, 96, seed=0)
    sets = allowed.movedim(1, -1)
    for value, expected in (1, [1, 0, 0]), (-1, [0, 1, 1]):
        found = sets[(amplitudes[:, 0] - value).abs() < 0.1]
        assert found.unique(dim=0).tolist() == [expected]


def test_a_cut_record_has_no_signal_and_no_label_where_it_is_gone():
    amplitudes, allowed = Augmentation(0, 0, cutting=1)(AMPLITUDES, ALLOWED, 128, seed=0)
    is_gone = amplitudes[:, 0].abs() < 0.01
    assert is_gone.float().mean() > 0.1
    assert torch.equal(allowed.all(dim=1), is_gone)
