"""Create the W&B workspaces that compare runs: `python -m common.training.dashboard`."""

import os
import sys

import wandb
import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

STEP = "trainer/global_step"
# The scores that each package leads with.
SCORES = {"seisfacies": ("miou", "pa"), "lithogiat": ("accuracy", "kappa")}


def workspace(package: str, entity: str, project: str) -> workspaces.Workspace:
    """Runs are grouped by data set and network. A band or a bar spans a group's seeds."""
    curves: list = [
        panels.LinePlot(
            title=key, x=STEP, y=[key], groupby_aggfunc="mean", groupby_rangefunc="minmax"
        )
        for key in ("train/loss", "val/loss", *(f"val/{name}" for name in SCORES[package]))
    ]
    sections = {f"{package}: curves": curves} | {
        f"{package}: {split}": _results(split, SCORES[package]) for split in ("validation", "test")
    }
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=f"Compare {package} runs",
        sections=[
            workspaces.Section(name=name, panels=each, is_open=True)
            for name, each in sections.items()
        ],
        settings=workspaces.WorkspaceSettings(x_axis=STEP, max_runs=50),
        runset_settings=workspaces.RunsetSettings(
            groupby=[workspaces.Metric("Group"), workspaces.Metric("JobType")]
        ),
    )


def _results(split: str, scores: tuple[str, ...]) -> list:
    bars = [
        panels.BarPlot(title=key, metrics=[key], groupby_aggfunc="mean", groupby_rangefunc="minmax")
        for key in (f"{split}/{name}" for name in (*scores, "ece"))
    ]
    pictures = [
        panels.MediaBrowser(title=key, media_keys=[key], mode="gallery", gallery_axis="run")
        for key in (f"{split}/confusion", f"{split}/prediction")
    ]
    return [*bars, panels.WeavePanelSummaryTable(table_name=f"{split}/per_class"), *pictures]


def main() -> None:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    try:
        if not wandb.login(prompt=False, verify=False):
            sys.exit("The dashboard is made in your W&B account. Run `wandb login` first.")
        api = wandb.Api()
        entity = os.environ.get("WANDB_ENTITY") or api.default_entity or ""
        for package in SCORES:
            project = os.environ.get("WANDB_PROJECT", package)
            api.create_project(project, entity)
            print(workspace(package, entity, project).save().url)
    except wandb.errors.Error as error:
        sys.exit(f"W&B did not make the dashboard: {error}")


if __name__ == "__main__":
    main()
