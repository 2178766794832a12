"""`perturb`: how a model's answers and maps stand up to noise, and whether the maps are true."""

from pathlib import Path
from typing import Any

import numpy as np

from common.errors import InputError
from common.io.outputs import require_empty
from common.perturbation import SSIM_KERNEL, masking_check, publish_perturbation, stability
from common.reports.page import Report
from common.reports.warnings import keeping_warnings
from common.runs.folder import Run
from common.wording import counted
from seisfacies.inference.explanation import cases_of, under_test
from seisfacies.inference.preparation.inputs import open_for
from seisfacies.inference.preparation.matching import match_amplitudes
from seisfacies.io.options import ReadOptions
from seisfacies.trained import FaciesModel


@keeping_warnings()
def perturb(
    run: Run, seismic: Path | np.ndarray, options: ReadOptions, network: str | None, out: Path
) -> dict[str, Any]:
    require_empty(out)
    model, surveys = FaciesModel.load(run, network), open_for(run, seismic, options)
    match_amplitudes(model, surveys)
    # Dead traces have no answers to change.
    live = [case.section[..., case.section[0].any(dim=0)] for case in cases_of(model, surveys)]
    subject, sections = under_test(model), [each for each in live if each.shape[2] >= SSIM_KERNEL]
    if not sections:
        raise InputError("The middle lines have too few live traces. Choose with --data.inlines.")
    results = {"noise": stability(subject, sections), "masking": masking_check(subject, sections)}
    report = Report("Perturbation test")
    report.text(f"Over {counted(len(sections), 'section')}. The map is |gradient × amplitude|.")
    publish_perturbation(report, out, results)
    return results
