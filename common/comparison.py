"""Runs side by side: the mean and spread over seeds of each variant."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from common.errors import InputError
from common.outputs import output_folder
from common.report import Report, numbers_of
from common.runs import Run, is_result_setting, write_json
from common.settings import flatten

CURVES = ("train/loss", "val/loss", "val/pa", "val/mca", "val/miou", "val/fwiou", "val/accuracy")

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
    summary = summarise(scores.drop(columns="seed").set_index("variant"))

    report = Report(f"Comparison of {len(runs)} runs")
    report.text(f"Scores on {split}: the mean ± the standard deviation over seeds.")
    report.table(summary)
    report.heading("Class accuracy")
    report.table(summarise(recalls))
    first_runs = {variant: runs[variants.index(variant)] for variant in variants}
    report.heading("The first run of each variant")
    report.figure(_curves_figure(first_runs), "Training and validation.")
    for variant, run in first_runs.items():
        if (run.folder / "example.png").exists():
            report.picture((run.folder / "example.png").read_bytes(), variant)
    with output_folder(out) as scratch:
        write_json(scratch / "comparison.json", scores.round(4).to_dict("records"))
        report.write(scratch)
    log.info("%s\nReport: %s", pd.DataFrame(summary).to_string(index=False), out / "report.html")
    return scores


def summarise(scores: pd.DataFrame) -> list[dict[str, Any]]:
    """One row of `mean ± spread` for each value of the index."""

    def cell(values: pd.Series) -> str:
        return f"{values.mean():.3f}" + (f" ± {values.std():.3f}" if len(values) > 1 else "")

    return [
        {"variant": variant, "runs": len(rows), **{key: cell(rows[key]) for key in rows}}
        for variant, rows in scores.groupby(level=0, sort=False)
    ]


def _require_same_split(runs: Sequence[Run], split: str) -> None:
    def identity(run: Run) -> Any:
        result = run.metrics.get(split, {})
        return result.get("split"), [row["support"] for row in result.get("per_class", [])]

    for run in runs:
        if split not in run.metrics or identity(run) != identity(runs[0]):
            raise InputError(
                f"{run.folder} and {runs[-1 if run is runs[0] else 0].folder} were not scored on "
                f"the same {split} data, so they cannot be compared. Fit both with the same split."
            )


def _variant_names(runs: Sequence[Run]) -> list[str]:
    """Name each run by its network, and by the other settings in which it is the odd one."""
    settings = pd.DataFrame([_settings(run) for run in runs]).astype(str)
    networks, usual = settings.pop("model.network"), settings.mode().iloc[0]
    return [
        ", ".join(
            [network, *(f"{key.split('.')[-1]} {row[key]}" for key in row.index[row != usual])]
        )
        for network, (_, row) in zip(networks, settings.iterrows(), strict=True)
    ]


def _settings(run: Run) -> dict[str, str]:
    flat = flatten(run.config) | {"inputs": run.fingerprint[:6], "seed_everything": None}
    return {key: str(value) for key, value in flat.items() if is_result_setting(key, value)}


def _curves_figure(runs: dict[str, Run]) -> Figure:
    curves = {variant: pd.read_csv(run.folder / "curves.csv") for variant, run in runs.items()}
    keys = [key for key in CURVES if any(key in table for table in curves.values())]
    rows = -(-len(keys) // 3)
    figure = Figure((11, 3 * rows + 1), layout="constrained")
    for index, key in enumerate(keys):
        axes = figure.add_subplot(rows, 3, index + 1, title=key, xlabel="Step")
        for variant, table in curves.items():
            points = table.reindex(columns=["step", key]).dropna()
            axes.plot(points["step"], points[key], label=variant, linewidth=1)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
