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

from common.report import Report, score_line
from common.runs import write_json

NOISE_LEVELS = (0.01, 0.05, 0.1, 0.2)
NOISE_BOUND = 2
MASKED_SHARE = 0.2
RANDOM_MASKS = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Subject:
    """A model under test. Its input is one section or one window of logs, in standard deviations.

    Attributes:
        logits: From an input to (class, ..., sample) logits, samples running downward.
        explain: From an input to a 2D map (attention or saliency), and to how much the map
            makes of each place in the input, shaped to broadcast over it.
        blank: The value that hides a place in the input.
        decode: From logits to class indices.
    """

    logits: Callable[[Tensor], Tensor]
    explain: Callable[[Tensor], tuple[Tensor, Tensor]]
    blank: float
    decode: Callable[[Tensor], Tensor] = lambda logits: logits.argmax(dim=0)


def saliency(logits: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """|gradient × input| of the answers' log-probability, for a model with no attention."""
    with torch.enable_grad():
        inputs = inputs.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(logits(inputs).log_softmax(0).amax(0).sum(), inputs)
    return (gradient * inputs).detach().abs().nan_to_num()


@torch.no_grad()
def perturbation_test(subject: Subject, cases: Iterable[Tensor], seed: int = 0) -> dict[str, Any]:
    """The means over `cases` of the stability at each noise level, and of the masking check."""
    generator = torch.Generator().manual_seed(seed)
    stability: dict[float, list[dict[str, float]]] = {level: [] for level in NOISE_LEVELS}
    masking = []
    for case in cases:
        logits, (explanation, importance) = subject.logits(case), subject.explain(case)
        classes = subject.decode(logits)
        for level, rows in stability.items():
            noise = torch.randn(case.shape, generator=generator).clamp(-NOISE_BOUND, NOISE_BOUND)
            noisy = case + level * noise.to(case.device)
            rows.append(
                _likeness(explanation, subject.explain(noisy)[0])
                | _changes(classes, subject.decode(subject.logits(noisy)))
            )
        masking.append(_masking_harm(subject, case, logits, importance, generator))
    harm = _means(masking)
    return {
        "cases": len(masking),
        "noise": [{"level": level, **_means(rows)} for level, rows in stability.items()],
        "masking": harm | {"passed": harm["top_ranked"] > harm["random"]},
    }


def write_perturbation(folder: Path, results: dict[str, Any], report: Report) -> None:
    """Write perturbation.json, and `report` with the results after what it already holds."""
    write_json(folder / "perturbation.json", results)
    report.heading("Stability under noise")
    report.text(
        f"Means over {results['cases']} cases. Gaussian noise, cut off at {NOISE_BOUND} σ, has "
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
    report.table([results["masking"]])
    report.write(folder)
    for row in results["noise"]:
        log.info("noise %s", score_line(row))
    verdict = "passed" if results["masking"]["passed"] else "failed"
    log.info("masking check %s: %s", verdict, score_line(results["masking"]))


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
    subject: Subject, case: Tensor, logits: Tensor, importance: Tensor, generator: torch.Generator
) -> dict[str, float]:
    answers = logits.argmax(dim=0, keepdim=True)

    def harm(mask: Tensor) -> float:
        masked = subject.logits(case.masked_fill(mask, subject.blank))
        return float((logits.softmax(0) - masked.softmax(0)).gather(0, answers).mean())

    ranked = importance.flatten().topk(max(1, round(MASKED_SHARE * importance.numel())))
    # Ties at the cut are left out, so a constant map hides nothing and cannot pass by luck.
    top = importance > ranked.values[-1]
    # Moving the mask, not scattering it, keeps its patches as large and so as hard to fill in.
    shifts = (
        torch.rand(RANDOM_MASKS, top.ndim, generator=generator) * torch.tensor(top.shape)
    ).long()
    moved = [top.roll(shift.tolist(), list(range(top.ndim))) for shift in shifts]
    return {"top_ranked": harm(top), "random": fmean(map(harm, moved))}


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    return {key: fmean(row[key] for row in rows) for key in rows[0]}
