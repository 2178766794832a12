import pytest
import torch

from common.perturbation import Subject, perturbation_test, saliency

WEIGHTS = torch.zeros(20, 1).index_fill(0, torch.arange(3), 1)


def logits(case):
    """A model that reads only the first three of twenty rows."""
    evidence = (case * WEIGHTS).sum(dim=0)
    return torch.stack([evidence, -evidence])


def run(explain):
    cases = torch.randn(5, 20, 30, generator=torch.Generator().manual_seed(1))
    return perturbation_test(Subject(logits, lambda case: (explain(case),) * 2, blank=0), cases)


def test_a_true_map_passes_and_more_noise_changes_more():
    results = run(lambda case: saliency(logits, case))
    least, *_, most = results["noise"]
    assert results["masking"]["passed"]
    assert least["pcc"] > most["pcc"] > 0.5
    assert least["flipped"] < most["flipped"]


@pytest.mark.filterwarnings("ignore:The variance of predictions")
@pytest.mark.parametrize("fixed", [torch.ones(20, 30), torch.arange(600.0).view(20, 30)])
def test_a_fixed_map_is_stable_but_fails_the_masking_check(fixed):
    results = run(lambda case: fixed)
    assert results["noise"][-1]["ssim"] == pytest.approx(1, abs=1e-3)
    assert not results["masking"]["passed"]
