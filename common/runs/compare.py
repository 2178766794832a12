"""Runs side by side: the mean and spread over seeds of each variant."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from common.errors import InputError
from common.reports.figures import curves_figure
from common.reports.page import Report, numbers_of, publish, score_name
from common.runs.folder import Run, is_result_setting
from common.settings import flatten

log = logging.getLogger(__name__)


def compare_runs(runs: Sequence[Run], out: Path) -> pd.DataFrame:
    """Write comparison.json and a report, and return one row of scores per run.

    Runs that differ only in their seed are one variant. They are compared on their test scores,
    or on validation if none has any.
    """
    split = "test" if any("test" in run.metrics for run in runs) else "validation"
    _require_same_split(runs, split)
    variants = _variant_names(runs)
    names = [
        {"variant": variant, "seed": run.config["seed_everything"]}
        | {"method": run.metrics[split]["method"]}
        for variant, run in zip(variants, runs, strict=True)
    ]
    results = [run.metrics[split] for run in runs]
    scores = pd.DataFrame(
        [name | numbers_of(result) for name, result in zip(names, results, strict=True)]
    )
    recalls = pd.DataFrame(
        [{row["class"]: row["recall"] for row in result["per_class"]} for result in results],
        variants,
    )
    summary = summarise(scores.drop(columns=["seed", "method"]).set_index("variant"))

    report = Report(f"Comparison of {len(runs)} runs")
    report.text("Each cell is the mean ± the standard deviation over seeds.")
    splits = [name for name, scores in runs[0].metrics.items() if isinstance(scores, dict)]
    for name in sorted(splits, key=lambda name: name != split):
        if all(_samples_of(run, name) == _samples_of(runs[0], name) for run in runs):
            _add_split(report, name, [run.metrics[name] for run in runs], variants)
    report.heading(f"Class accuracy on {split}")
    report.table(summarise(recalls))
    first_runs = {variant: runs[variants.index(variant)] for variant in variants}
    report.heading("The first run of each variant")
    curves = {variant: _curves_of(run) for variant, run in first_runs.items()}
    if any(curves.values()):  # A user's own Trainer keeps its curves in its own logger.
        report.figure(curves_figure(curves), "Training.")
    for variant, run in first_runs.items():
        if (run.folder / "example.png").exists():
            report.picture((run.folder / "example.png").read_bytes(), variant)
    table = pd.DataFrame(summary).rename(columns=score_name).to_string(index=False)
    log.info("%s", "\n".join([table, *_methods(results, variants)]))
    publish(report, out, comparison=json.loads(scores.round(4).to_json(orient="records")))
    return scores


def _add_split(
    report: Report, split: str, results: list[dict[str, Any]], variants: list[str]
) -> None:
    report.heading(split)
    for method in _methods(results, variants):
        report.text(method)
    report.table(summarise(pd.DataFrame(map(numbers_of, results), variants)))


def _methods(results: list[dict[str, Any]], variants: list[str]) -> list[str]:
    """How the runs were scored, which says whether each was blind."""
    methods = pd.Series(variants).groupby([each["method"] for each in results], sort=False).unique()
    return [
        f"Scored on {method}" + (f": {' | '.join(names)}." if len(methods) > 1 else ".")
        for method, names in methods.items()
    ]


def _curves_of(run: Run) -> list[dict[str, Any]]:
    """The curves of one network: of a run with folds and members, the first on all labels."""
    curves = pd.read_csv(run.folder / "curves.csv")
    final = curves[curves["stage"].isin(["final", "final-1"])]
    if len(final):
        curves = final.assign(step=final["step"] - final["step"].min())
    return curves.to_dict("records")


def summarise(scores: pd.DataFrame) -> list[dict[str, Any]]:
    """One row of `mean ± spread` for each value of the index."""

    def cell(values: pd.Series) -> str:
        if values.isna().all():
            return ""
        return f"{values.mean():.3f}" + (f" ± {values.std():.3f}" if len(values) > 1 else "")

    return [
        {"variant": variant, "runs": len(rows), **{key: cell(rows[key]) for key in rows}}
        for variant, rows in scores.groupby(level=0, sort=False)
    ]


def _samples_of(run: Run, split: str) -> Any:
    """What tells the data that a split was scored on; None if the run has no such split."""
    result = run.metrics.get(split)
    return result and (result.get("split"), [row["support"] for row in result["per_class"]])


def _require_same_split(runs: Sequence[Run], split: str) -> None:
    for run in runs:
        if split not in run.metrics:
            raise InputError(f"{run.folder} has no {split} scores, so it cannot be compared.")
        if _samples_of(run, split) != _samples_of(runs[0], split):
            raise InputError(
                f"{run.folder} and {runs[0].folder} were not scored on "
                f"the same {split} data, so they cannot be compared. Fit both with the same split."
            )


def _variant_names(runs: Sequence[Run]) -> list[str]:
    """Name each run by its network, and by the other settings in which it is the odd one."""
    settings = pd.DataFrame([_settings(run) for run in runs])
    networks, usual = settings.pop("model.network"), settings.mode().iloc[0]
    # A run lacks a setting that is newer than it is, or that it was given as a path.
    settings = settings.fillna(usual)
    return [
        ", ".join(
            [network, *(f"{key.split('.')[-1]} {row[key]}" for key in row.index[row != usual])]
        )
        for network, (_, row) in zip(networks, settings.iterrows(), strict=True)
    ]


def _settings(run: Run) -> dict[str, str]:
    # Each seed may be fine-tuned from its own run, which Make names by that seed.
    parent = re.sub(r"-seed\d+", "", "/".join(Path(run.config["from_run"] or "").parts[-2:]))
    flat = flatten(run.config) | {"inputs": run.fingerprint[:6], "from_run": parent or None}
    flat["format"] = run.format
    del flat["seed_everything"]
    return {key: str(value) for key, value in flat.items() if is_result_setting(key, value)}
