"""`view`: look at a survey in the browser, pick it, and train on the picks."""

import threading
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import cast

from common.io.outputs import locked_folder
from common.runs.folder import open_run
from seisfacies.inference.preparation.inputs import as_in_training
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.reading import open_seismic
from seisfacies.settings import PACKAGE
from seisfacies.viewer.server import listen, serve
from seisfacies.viewer.workspace import Setup, Workspace


def view(
    setup: Setup, labels: Path | None, run: Path | None, out: Path, port: int, browser: bool
) -> None:
    if run:
        options = as_in_training(setup.options, setup.seismic, open_run(run, PACKAGE))
        setup = replace(setup, options=options)
    surveys = cast(list[CubeSurvey], open_seismic(setup.seismic, setup.options))

    def announce(address: str) -> None:
        print(f"Picks, runs and exports are saved in {out}. Ctrl+C stops the viewer.")
        print(f"Open {address}", flush=True)
        if browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with listen(port) as listener, locked_folder(out):
        workspace = Workspace(out, surveys, setup, run)
        workspace.open_labels(labels)
        try:
            serve(workspace, listener, announce)
        finally:
            if workspace.job:
                workspace.job.cancel()
