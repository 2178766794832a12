from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seisfacies.inference.decoding import boundaries, class_top, count_inversions, decode

ORDERS = [[[0], [1], [2]], [[2], [0], [1]], [[1], [0, 2]], [[0, 1, 2]], [[2], [0]]]


@given(st.integers(0, 10**6), st.sampled_from(ORDERS), st.integers(1, 6))
def test_decoding_equals_a_search_of_every_ordered_trace(seed, tiers, samples):
    logits = torch.randn(3, 2, samples, generator=torch.Generator().manual_seed(seed))
    age = {index: age for age, tier in enumerate(tiers) for index in tier}
    paths = {p: [age[i] for i in p if i in age] for p in product(range(3), repeat=samples)}
    allowed = [path for path, ages in paths.items() if ages == sorted(ages)]
    for trace, found in enumerate(decode(logits, tiers)):
        best = max(allowed, key=lambda path: logits[path, trace, range(samples)].sum())
        assert tuple(found.tolist()) == best


def test_a_top_lies_where_the_logits_cross_and_nowhere_for_an_absent_unit():
    depth = torch.arange(6.0)
    logits = torch.stack([2.25 - depth, torch.full((6,), -9.0), depth - 2.25])[:, None]
    assert boundaries(logits, ORDERS[0])[:, 0].tolist() == pytest.approx([2.25, 2.25])
    tops = [float(class_top(logits, decode(logits, ORDERS[0]), index)) for index in range(3)]
    assert tops == pytest.approx([torch.nan, torch.nan, 2.25], nan_ok=True)


def test_inversions_are_counted_across_missing_samples():
    classes = torch.tensor([[0, 1, -1, 2], [0, 2, -1, 1], [-1, -1, -1, -1]])
    assert count_inversions(classes, ORDERS[0]) == 1
