"""The error of horizons at picks that the run has not seen, beside plain gridding of its picks."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from common.wording import counted
from seisfacies.data.lines import LabelledLine
from seisfacies.inference.interpretation import CONFIDENCE_REACH, boundaries_and_confidence_on
from seisfacies.inference.predictor import Predictor
from seisfacies.inference.surfaces.names import boundary_names
from seisfacies.inference.surfaces.picks import SAME_PICK, picks_of, picks_of_parent
from seisfacies.io.survey import Survey
from seisfacies.trained import FaciesModel

MAX_GRIDDED_PICKS = 1000
# Picks in one cell of the map count as one check of the confidence. The network's own counts too.
CELL_TRACES, PRIOR_CHECKS = 32, 2

log = logging.getLogger(__name__)


class HorizonErrors:
    """The errors of each of a model's boundaries, gathered over surveys."""

    def __init__(self, model: FaciesModel) -> None:
        self.model, self.unit = model, "samples"
        self.names = boundary_names(model)
        # For each horizon, (3, pick) arrays: our error, gridding's, and the sample interval.
        self.errors: list[list[np.ndarray]] = [[] for _ in self.names]

    def add(
        self, survey: Survey, predicted: np.ndarray, true: np.ndarray, are_new: bool = False
    ) -> None:
        """Add (boundary, inline, crossline) maps.

        Traces that the run has picks on are left out, unless the `true` ones `are_new` to it.
        """
        geometry, known = survey.geometry, np.full_like(true, np.nan)
        if picks := self.model.guides_on(survey):
            known = picks.positions(geometry)
        self.unit = geometry.unit or "samples"
        for k, errors in enumerate(self.errors):
            is_blind = np.isfinite(true[k]) & (are_new | np.isnan(known[k]))
            is_blind &= (true[k] > 0) & (true[k] <= len(geometry.samples) - 1)
            answers = np.stack([predicted[k][is_blind], grid_picks(known[k], is_blind)])
            misses = np.vstack([np.abs(answers - true[k][is_blind]), np.ones(is_blind.sum())])
            errors.append(misses * geometry.interval)

    def merge(self, other: "HorizonErrors") -> None:
        self.unit = other.unit
        for mine, theirs in zip(self.errors, other.errors, strict=True):
            mine += theirs

    def rows(self) -> list[dict[str, Any]]:
        """A row for each horizon that has blind picks. Errors are taken where it has a point."""
        rows = []
        for name, errors in zip(self.names, self.errors, strict=True):
            ours, gridded, interval = np.hstack([np.empty((3, 0)), *errors])
            if len(ours):
                has_point = np.isfinite(ours)
                row = {"horizon": name, "unit": self.unit, "picks": len(ours)}
                row |= {"with_a_point": float(has_point.mean())} | _summary(ours, interval, "")
                rows.append(row | _summary(gridded[has_point], interval[has_point], "gridding_"))
        return rows


def score_horizons(
    predictor: Predictor,
    lines: Sequence[LabelledLine],
    parent: FaciesModel | None = None,
    calibrates: bool = False,
) -> list[dict[str, Any]]:
    """The errors on held-out `lines`, each predicted alone, at picks that neither run keeps.

    If it `calibrates`, the model's `reliability` is set from them.
    """
    model, errors = predictor.model, HorizonErrors(predictor.model)
    checks: dict[str, list[tuple[float, float]]] = {name: [] for name in errors.names}
    if calibrates:
        model.reliability = {}
    for survey, true in picks_of(model, lines if errors.names else []).items():
        for run in filter(None, [model, parent]):
            true[np.isclose(true, picks_of_parent(survey, model, run), 0, SAME_PICK)] = np.nan
        own = [item.line for item in lines if item.survey is survey]
        predicted, confidence = boundaries_and_confidence_on(predictor, survey, own)
        errors.add(survey, predicted, true, are_new=True)
        for name, misses, stated in zip(errors.names, predicted - true, confidence, strict=True):
            checks[name] += _checks(misses, stated)
    if calibrates:
        model.reliability = {name: reliability(own) for name, own in checks.items() if own}
    return errors.rows()


def reliability(checks: Sequence[tuple[float, float]]) -> float:
    """The factor that lowers a horizon's confidence to the share that was right, on average.

    Each of the `checks` is a stated confidence, and the share of points that were right there.
    It never raises it: a few held-out patches can all be easy ones.
    """
    stated, observed = np.mean(checks, axis=0).tolist()
    excess = (stated - observed) * len(checks) / (len(checks) + PRIOR_CHECKS)
    return 1 - excess / stated if excess > 0 else 1.0


def _checks(misses: np.ndarray, confidence: np.ndarray) -> list[tuple[float, float]]:
    is_checked = ~np.isnan(misses + confidence)  # A point where it is "absent" is a miss.
    cells = np.unique(np.argwhere(is_checked) // CELL_TRACES, axis=0, return_inverse=True)[1]
    stated, observed = (
        np.bincount(cells, each[is_checked]) / np.bincount(cells)
        for each in (confidence, np.abs(misses) <= CONFIDENCE_REACH)
    )
    return list(zip(stated, observed, strict=True))


def grid_picks(picks: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A map's finite `picks`, interpolated to the `wanted` traces without the seismic.

    This is kriging with a linear variogram, which also serves picks along one straight line.
    """
    from scipy.interpolate import RBFInterpolator
    from scipy.spatial import KDTree

    known, targets = np.argwhere(np.isfinite(picks)), np.argwhere(wanted)
    if not len(known) or not len(targets):
        return np.full(len(targets), np.nan)
    nearest = np.unique(KDTree(known).query(_thinned(targets))[1])
    known = known[np.union1d(nearest, _thinned(np.arange(len(known))))]
    return RBFInterpolator(known, picks[*known.T], kernel="linear")(targets)


def show_horizons(scores: dict[str, Any]) -> None:
    for row in scores.get("per_horizon", []):
        if "mean" not in row:
            log.info("  %s: no point at any of its %d blind picks", row["horizon"], row["picks"])
            continue
        gridding = f"; gridding {row['gridding_mean']:.1f}" if "gridding_mean" in row else ""
        log.info(
            "  %s: mean error %.1f %s%s. 90%% within %.1f, and %.0f%% within one sample (%s)",
            *(row["horizon"], row["mean"], row["unit"], gridding),
            *(row["p90"], 100 * row["within_one_sample"], counted(row["picks"], "pick")),
        )


def _thinned(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // MAX_GRIDDED_PICKS + 1]


def _summary(errors: np.ndarray, interval: np.ndarray, prefix: str) -> dict[str, float]:
    if not (is_finite := np.isfinite(errors)).any():
        return {}
    return {
        f"{prefix}mean": float(errors[is_finite].mean()),
        f"{prefix}p90": float(np.percentile(errors[is_finite], 90)),
        f"{prefix}within_one_sample": float((errors <= interval)[is_finite].mean()),
    }
