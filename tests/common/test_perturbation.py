import pytest
import torch

from common.perturbation import ModelUnderTest, masking_check, saliency, stability

WEIGHTS = torch.zeros(20, 1).index_fill(0, torch.arange(3), 1)


def logits(case):
    """A model that reads only the first three of twenty rows."""
    evidence = (case * WEIGHTS).sum(dim=0)
    return torch.stack([evidence, -evidence])


CASES = torch.randn(5, 20, 30, generator=torch.Generator().manual_seed(1))


def test_a_true_map_passes_and_more_noise_changes_more():
    subject = ModelUnderTest(logits, lambda case: saliency(logits, case))
    least, *_, most = stability(subject, CASES)
    assert masking_check(subject, CASES)["passed"]
    assert least["pcc"] > most["pcc"] > 0.5
    assert least["flipped"] < most["flipped"]


@pytest.mark.filterwarnings("ignore:The variance of predictions")
@pytest.mark.parametrize("fixed", [torch.ones(20, 30), torch.arange(600.0).view(20, 30)])
def test_a_fixed_map_is_stable_but_fails_the_masking_check(fixed):
    subject = ModelUnderTest(logits, lambda case: fixed)
    assert stability(subject, CASES)[-1]["ssim"] == pytest.approx(1, abs=1e-3)
    assert not masking_check(subject, CASES)["passed"]


@pytest.mark.parametrize(("peak", "passes"), [(8, True), (10, False)])
def test_around_an_answer_a_map_must_show_more_than_nearness(peak, passes):
    def around(case):
        evidence = case[7:10].sum(dim=0) + 5 * case[10]
        return torch.stack([evidence, -evidence])

    bump = -(torch.arange(21.0) - peak).abs()[:, None].expand(21, 30)
    cases = torch.randn(20, 21, 30, generator=torch.Generator().manual_seed(1))
    masking = masking_check(ModelUnderTest(around, lambda case: bump), cases, mirror_axis=0)
    assert masking["top_ranked"] > masking["random"]
    assert masking["passed"] == passes
