"""How answers and explanations stand up to noise, and whether the explanations are true."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from torchmetrics.functional import pearson_corrcoef
from torchmetrics.functional.image import structural_similarity_index_measure

from common.reports.page import Report, publish, score_line

NOISE_LEVELS = (0.01, 0.05, 0.1, 0.2)
NOISE_BOUND = 2
MASKED_SHARE = 0.2
RANDOM_MASKS = 3
MARGIN = 1.1  # A near tie is chance, which even an untrained network can win.
SSIM_KERNEL = 11

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelUnderTest:
    """A model under test. Its inputs are in standard deviations.

    Attributes:
        logits: From an input to (class, ..., sample) logits, samples running downward.
        explain: From an input to its map, of attention or saliency.
        decode: From logits to class indices.
    """

    logits: Callable[[Tensor], Tensor]
    explain: Callable[[Tensor], Tensor]
    decode: Callable[[Tensor], Tensor] = lambda logits: logits.argmax(dim=0)


def saliency(logits: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """|gradient × input| of the answers' log-probability, for a model with no attention."""
    with torch.enable_grad():
        inputs = inputs.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(logits(inputs).log_softmax(0).amax(0).sum(), inputs)
    return (gradient * inputs).detach().abs().nan_to_num()


def with_noise(case: Tensor, level: float, generator: torch.Generator) -> Tensor:
    noise = torch.randn(case.shape, generator=generator).clamp(-NOISE_BOUND, NOISE_BOUND)
    return case + level * noise.to(case.device)


@torch.no_grad()
def stability(subject: ModelUnderTest, cases: Iterable[Tensor]) -> list[dict[str, float]]:
    """At each noise level, how the 2D maps and the answers change, as means over `cases`."""
    generator = torch.Generator().manual_seed(0)
    by_level: dict[float, list[dict[str, float]]] = {level: [] for level in NOISE_LEVELS}
    for case in cases:
        explanation, classes = subject.explain(case), subject.decode(subject.logits(case))
        for level, rows in by_level.items():
            noisy = with_noise(case, level, generator)
            rows.append(
                _likeness(explanation, subject.explain(noisy))
                | _changes(classes, subject.decode(subject.logits(noisy)))
            )
    return [{"level": level, **_means(rows)} for level, rows in by_level.items()]


@torch.no_grad()
def masking_check(
    subject: ModelUnderTest, cases: Iterable[Tensor], mirror_axis: int | None = None
) -> dict[str, Any]:
    """Whether zeroing what the map ranks highest hurts more than zeroing that pattern elsewhere.

    Args:
        subject: Its maps broadcast over its inputs.
        cases: The inputs.
        mirror_axis: An axis whose middle the answers are about. The middle is never hidden. A fixed
            map of nearness would beat chance, so the pattern must also beat its mirror image.
    """
    generator = torch.Generator().manual_seed(0)
    harm = _means([_masking_harm(subject, case, mirror_axis, generator) for case in cases])
    top_ranked, *rivals = harm.values()
    return harm | {"passed": top_ranked > MARGIN * max(0, *rivals)}


def publish_perturbation(report: Report, out: Path, results: dict[str, Any]) -> None:
    """Write the `noise` and `masking` results as JSON, and after what `report` already holds."""
    report.heading("Stability under noise")
    report.text(
        f"Gaussian noise, cut off at {NOISE_BOUND} σ, has "
        "σ = level × the input's standard deviation. PCC and SSIM compare the explanation maps; "
        "flipped is the share of answers that change; beds is the relative change in their number."
    )
    report.table(results["noise"])
    report.heading("Does the map explain anything?")
    report.text(
        f"The fall in the answers' probability when {MASKED_SHARE:.0%} of the input is hidden: the "
        "part that the map ranks highest, or the same pattern moved at random. A constant map is "
        "perfectly stable, and fails this check."
    )
    if "mirrored" in results["masking"]:
        report.text("The mirrored pattern lies as near to the answer, on its other side.")
    report.table([results["masking"]])
    for row in results["noise"]:
        log.info("noise %s", score_line(row))
    verdict = "passed" if results["masking"]["passed"] else "failed"
    log.info("masking check %s: %s", verdict, score_line(results["masking"]))
    publish(report, out, perturbation=results)


def _likeness(clean: Tensor, noisy: Tensor) -> dict[str, float]:
    span = (clean.max() - clean.min()).float().clamp_min(1e-12)
    before, after = (((each - clean.min()) / span)[None, None].float() for each in (clean, noisy))
    ssim: Any = structural_similarity_index_measure(after, before, data_range=1.0)
    pcc = pearson_corrcoef(after.flatten(), before.flatten())
    return {"pcc": float(pcc.nan_to_num()), "ssim": float(ssim)}


def _changes(clean: Tensor, noisy: Tensor) -> dict[str, float]:
    before, after = ((classes.diff(dim=-1) != 0).sum(-1).add(1).sum() for classes in (clean, noisy))
    return {"flipped": float((clean != noisy).float().mean()), "beds": float(after / before - 1)}


def _masking_harm(
    subject: ModelUnderTest, case: Tensor, mirror_axis: int | None, generator: torch.Generator
) -> dict[str, float]:
    clean, importance = subject.logits(case).softmax(0), subject.explain(case)
    answers = clean.argmax(dim=0, keepdim=True)
    may_hide = torch.ones_like(importance, dtype=torch.bool)
    if mirror_axis is not None:
        may_hide.select(mirror_axis, importance.shape[mirror_axis] // 2).fill_(False)
        importance = importance.where(may_hide, -torch.inf)

    def harm(mask: Tensor) -> float:
        masked = subject.logits(case.masked_fill(mask & may_hide, 0)).softmax(0)
        return float((clean - masked).gather(0, answers).mean())

    ranked = importance.flatten().topk(max(1, round(MASKED_SHARE * importance.numel())))
    # Ties at the cut are left out, so a constant map hides nothing and cannot pass by luck.
    top = importance > ranked.values[-1]
    # Moving the mask, not scattering it, keeps its patches as large and so as hard to fill in.
    shifts = (
        torch.rand(RANDOM_MASKS, top.ndim, generator=generator) * torch.tensor(top.shape)
    ).long()
    moved = [top.roll(shift.tolist(), list(range(top.ndim))) for shift in shifts]
    harms = {"top_ranked": harm(top), "random": fmean(map(harm, moved))}
    return harms if mirror_axis is None else harms | {"mirrored": harm(top.flip(mirror_axis))}


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    return {key: fmean(row[key] for row in rows) for key in rows[0]}
