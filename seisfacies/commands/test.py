"""`test`: the scores of a model on labels that it has not seen."""

import logging
from pathlib import Path
from typing import Any

from common.errors import InputError
from common.io.outputs import file_name, require_empty
from common.reports.page import publish, score_line
from common.runs.folder import Run
from common.settings import Hardware, is_main_process
from common.training.processes import Processes
from common.wording import counted, listed
from seisfacies.data.datasets import Tests
from seisfacies.data.lines import Labelled, directions_of, evenly_spread, fingerprint_of, lines_of
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.pseudo_labels import caveat
from seisfacies.inference.scoring import SegmentationMetrics, draw_lines, score_fused, score_lines
from seisfacies.io.labels.base import Labels, Relabelled
from seisfacies.reports.pages import Results, scores_report
from seisfacies.settings import LoadSettings
from seisfacies.trained import FaciesModel

MAX_CHECKED_LINES = 50

log = logging.getLogger(__name__)


def score_run(
    run: Run,
    model: FaciesModel,
    tests: Tests,
    settings: LoadSettings,
    hardware: Hardware,
    out: Path | None,
) -> dict[str, dict[str, Any]]:
    if out:
        require_empty(out)
    processes = Processes(hardware)
    predictor = Predictor(model, hardware, processes.device, settings.flip_averaging)
    if settings.compile:
        predictor.compile()
    results = score_tests(predictor, tests, processes)
    if out and is_main_process():
        report = scores_report(f"Scores of {run.folder.resolve().name}", model, results)
        publish(report, out, metrics=results.scores)
    return results.scores


def score_tests(predictor: Predictor, tests: Tests, processes: Processes) -> Results:
    """Score each test set, and all of them pooled as `test`.

    A cube has two scores: `NAME` with both directions fused, as `predict` writes it, and
    `NAME_unfused` with each line predicted alone, which is the F3 benchmark's official protocol.
    """
    sets = {name: comparable(predictor.model, open_set()) for name, open_set in tests.items()}
    everything = [pair for labelled in sets.values() for pair in labelled]
    sample = evenly_spread(lines_of(everything), MAX_CHECKED_LINES)
    seen = [item.name for item in sample if item.is_among(predictor.model.marks)]
    caveats = f"; NOT BLIND, as the run has trained on {listed(seen, 3)}" if seen else ""
    caveats += caveat(predictor.model, (survey for survey, _ in everything))
    is_cube = all(len(directions_of(survey)) == 2 for survey, _ in everything)
    results = Results({}, {})
    for is_fused in (True, False) if is_cube else (False,):
        suffix = "_unfused" if is_cube and not is_fused else ""
        method = "both directions fused" if is_fused else "each line predicted alone"
        method += caveats
        pooled = SegmentationMetrics(predictor.model, everything)
        for name, labelled in sets.items():
            tally = SegmentationMetrics(predictor.model, everything)
            if is_fused:
                for survey, labels in labelled:
                    score_fused(predictor, survey, labels, tally, processes.share)
            else:
                score_lines(predictor, lines_of(labelled)[processes.share], tally)
            processes.add_up(tally.states)
            pooled.merge(tally)
            results.scores[name + suffix] = _described(tally, labelled, method)
        results.scores["test" + suffix] = _described(pooled, everything, method)
    for name, scores in results.scores.items():
        log.info("%s (%s): %s", name, scores["method"], score_line(scores))
    results.pictures["test" + suffix] = draw_lines(predictor, lines_of(everything))
    return results


def _described(tally: SegmentationMetrics, labelled: Labelled, method: str) -> dict[str, Any]:
    return tally.scores() | {
        "method": f"{counted(len(lines_of(labelled)), 'line')}, {method}",
        "split": fingerprint_of(labelled),
    }


def comparable(model: FaciesModel, labelled: Labelled) -> Labelled:
    """`labelled` in the model's own classes, or the reason that it cannot be scored."""
    for survey, _ in labelled:
        model.require_same_sampling(survey)
    return [
        (survey, _as_classes_of(model, labels) if labels.tops else labels)
        for survey, labels in labelled
    ]


def _as_classes_of(model: FaciesModel, horizons: Labels) -> Labels:
    """Horizons number their units from 0, whatever values the run's own labels had."""
    given = [file_name(name) for name in horizons.tops.values()]
    trained = [
        file_name(name) for name in model.tops.values() or [*model.horizon_names.values()][1:]
    ]
    # Other names may be other picks of the same horizons, but a shared name must be in its place.
    if len(given) != len(trained) or any(
        a != b and a in trained for a, b in zip(given, trained, strict=True)
    ):
        raise InputError(
            f"The run's units lie between {', '.join(trained) or 'no horizons'}, and these "
            f"horizons are {', '.join(given)}. Give the same set, or masks."
        )
    values = [*model.classes]
    return (
        horizons if model.tops else Relabelled(horizons, [values[i] for i in model.horizon_names])
    )
