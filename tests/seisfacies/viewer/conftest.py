import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from common.settings import TrainerSettings
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.viewer.actions import Actions
from seisfacies.viewer.workspace import Setup, Workspace
from tests.seisfacies.well_ties.conftest import oil_field, write_segy  # noqa: F401


@pytest.fixture
def dipping(tmp_path):
    """A cube whose one peak lies at sample 20 + inline / 2 + crossline / 4, up to crossline 49."""
    inlines, crosslines, samples = np.ogrid[:12, :60, :64]
    lag = samples - (20 + inlines / 2 + crosslines / 4)
    cube = np.cos(2 * np.pi * lag / 10) * np.exp(-((lag / 8) ** 2)) * (crosslines < 50)
    np.save(tmp_path / "cube.npy", cube + np.random.default_rng(0).normal(0, 0.003, cube.shape))
    return tmp_path / "cube.npy"


@pytest.fixture
def opened(tmp_path):
    """Opens a survey as `view` does, but with no server. Each call is a fresh start."""

    def open_viewer(seismic, labels=None, run=None, **options):
        setup = Setup(seismic, ReadOptions(**options), None, TrainerSettings(max_steps=2))
        workspace = Workspace(tmp_path / "out", open_seismic(seismic, setup.options), setup, run)
        workspace.open_labels(labels)
        return workspace, Actions(workspace)

    return open_viewer


@pytest.fixture
def viewer(tmp_path):
    """Starts the real command."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "seisfacies", "view", *map(str, arguments)]
        command += [f"--out={tmp_path / 'out'}", "--browser=false", "--trainer.precision=32-true"]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        addresses = (re.search(r"http://\S+", line) for line in process.stdout)
        return SimpleNamespace(address=next(filter(None, addresses))[0], process=process)

    yield start
    for process in processes:
        process.terminate()
        process.communicate()
