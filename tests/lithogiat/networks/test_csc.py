import pytest
import torch

from lithogiat.networks import csc


def test_a_filter_is_the_normalised_mean_window_of_its_class():
    windows = torch.tensor([[2.0, 0, 8], [4, 0, 0], [0, -7, 0]])[..., None]
    filters = csc.fit_filters(windows, torch.tensor([0, 0, 2]), 3)
    torch.testing.assert_close(filters[0], torch.tensor([[0.6, 0, 0.8], [0, 0, 0], [0, -1, 0]]))


def test_each_filter_responds_to_its_own_curve():
    values, filters = torch.randn(1, 7, 2), torch.randn(2, 4, 3)
    expected = torch.einsum("tc,ckt->ck", values[0, 2:5], filters)
    torch.testing.assert_close(csc.responses(values, filters)[0, 3], expected.flatten())


def test_similarity_is_the_cosine_of_the_responses_and_zero_with_no_curve():
    values = torch.tensor([[[1.0, 0], [3, 0], [-1, 0], [1, 1], [0, 0]]])
    similarity = csc.similarity(values, torch.ones(2, 1, 1))
    assert similarity[0, 0].tolist() == pytest.approx([1, 1, -1, 0.5**0.5, 0])
