"""`test`: the scores of a model on labels that it has not seen."""

import logging
from typing import Any, NamedTuple

from common.errors import InputError
from common.processes import Processes
from common.report import score_line
from seisfacies.datasets import Tests
from seisfacies.evaluation import Tally, draw_lines, score_fused, score_lines
from seisfacies.figures import Picture
from seisfacies.lines import Labelled, fingerprint_of, lines_of
from seisfacies.predictor import Predictor, directions_of

log = logging.getLogger(__name__)


class Results(NamedTuple):
    """Scores by split, each with its `method` in words, and pictures of some of its lines."""

    scores: dict[str, dict[str, Any]]
    pictures: dict[str, list[Picture]]


def score_tests(predictor: Predictor, tests: Tests, processes: Processes) -> Results:
    """Score each test set, and all of them pooled as `test`.

    A cube has two scores: `NAME` with both directions fused, as `predict` writes it, and
    `NAME_unfused` with each line predicted alone, which is the F3 benchmark's official protocol.
    """
    sets = {name: open_set() for name, open_set in tests.items()}
    everything = [pair for labelled in sets.values() for pair in labelled]
    _require_comparable(predictor, everything)
    is_cube = all(len(directions_of(survey)) == 2 for survey, _ in everything)
    results = Results({}, {})
    for is_fused in (True, False) if is_cube else (False,):
        suffix = "_unfused" if is_cube and not is_fused else ""
        method = "both directions fused" if is_fused else "each line predicted alone"
        pooled = Tally(predictor.model, everything)
        for name, labelled in sets.items():
            tally = Tally(predictor.model, everything)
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


def _described(tally: Tally, labelled: Labelled, method: str) -> dict[str, Any]:
    lines = sum(len(labels.lines) for _, labels in labelled)
    return tally.scores() | {
        "method": f"{lines} line{'s' * (lines > 1)}, {method}",
        "split": fingerprint_of(labelled),
    }


def _require_comparable(predictor: Predictor, labelled: Labelled) -> None:
    trained = predictor.model.tops
    for survey, labels in labelled:
        predictor.model.require_same_sampling(survey)
        if trained and labels.tops and len(trained) != len(labels.tops):
            raise InputError(
                f"The run was trained on horizons {', '.join(trained.values())}, and these are "
                f"{', '.join(labels.tops.values())}. They bound other units; give the same set."
            )
