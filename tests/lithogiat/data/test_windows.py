import torch
from hypothesis import given
from hypothesis import strategies as st

from lithogiat.data.windows import BATCH_SAMPLES, WindowedFeatures


def numbered(*lengths):
    return WindowedFeatures(
        torch.arange(1.0, sum(lengths) + 1)[:, None], [slice(0, n) for n in lengths]
    )


def test_a_window_stays_within_its_stretch():
    features, _, inside = numbered(3, 3).windows(torch.tensor([2, 3]), 5)
    assert features[..., 0].tolist() == [[1, 2, 3, 0, 0], [0, 0, 4, 5, 6]]
    assert inside.equal(features[..., 0] > 0)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=5), st.integers(16, 97))
def test_blending_answers_every_sample_in_its_place(lengths, window):
    track = numbered(*lengths)
    torch.testing.assert_close(track.blend(lambda windows: windows, window), track.features)


def test_a_long_well_takes_more_batches_not_larger_ones():
    shapes = []
    numbered(BATCH_SAMPLES * 3 // 4 * 10).blend(
        lambda windows: shapes.append(windows.shape) or windows, 32
    )
    assert shapes == [(BATCH_SAMPLES // 32, 32, 1)] * 10
