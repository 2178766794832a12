import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from common.errors import InputError
from common.settings import Hardware
from common.training.devices.launch import as_launched, requeueing

# A fit of the smallest kind, which records how many processes shared it.
JOB = """
import sys
from types import SimpleNamespace

import torch

from common.metrics import classification_scores
from common.reports.page import Report
from common.runs.fitting import DataIdentity, FitConfig, Outcome, fill_run
from common.settings import TrainerSettings
from common.training.batches import RandomBatchDataModule
from common.training.devices.launch import as_launched
from common.training.module import Classifier

class Module(Classifier):
    def __init__(self):
        super().__init__(2, classification_scores)
        self.network = torch.nn.Linear(3, 2)
    def classify(self, batch):
        return self.network(batch), (batch[:, 0] > 0).long()
    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())

class Data(RandomBatchDataModule):
    def gather(self, random):
        return (torch.tensor(random.normal(size=(8, 3))).float(),)
    def augment(self, batch, random):
        return batch[0]

def train(training):
    training.fit(module := Module(), Data(), "only", 2)
    return Outcome({}, {"processes": module.trainer.world_size}, {}, Report(""), {})

trainer = as_launched(TrainerSettings(accelerator="cpu", devices=int(sys.argv[1])))
config = FitConfig(0, None, None, SimpleNamespace(network=""), trainer)
fill_run("run", "package", config, DataIdentity("", "", ""), None, train)
"""
SLURM = {
    "SLURM_JOB_ID": "7",
    "SLURM_STEP_ID": "0",
    "SLURM_NODEID": "0",
    "SLURM_NODELIST": "127.0.0.1",
}


def task(number, of):
    counts = {"SLURM_NTASKS": str(of), "SLURM_NTASKS_PER_NODE": str(of)}
    return SLURM | counts | {"SLURM_PROCID": str(number), "SLURM_LOCALID": str(number)}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


@pytest.mark.skipif(os.name == "nt", reason="Several devices need Linux")
@pytest.mark.parametrize(
    ("launcher", "tasks", "devices", "processes"),
    [
        pytest.param("", [task(0, of=1)], 2, 2, id="one SLURM task, two devices"),
        pytest.param("", [task(1, of=2)], 1, 1, id="the second task of a sweep"),
        pytest.param("", [task(0, of=2), task(1, of=2)], 2, 2, id="a task a device"),
        pytest.param("-m torch.distributed.run --nproc-per-node 2", [{}], 1, 2, id="torchrun"),
    ],
)
def test_one_run_is_saved_by_all_the_processes(tmp_path, launcher, tasks, devices, processes):
    (tmp_path / "job.py").write_text(JOB)
    port = free_port()
    shared = os.environ | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    shared["PYTHONPATH"] = str(Path(__file__).parents[4])
    launcher += f" --master-addr 127.0.0.1 --master-port {port}" if launcher else ""
    command = [sys.executable, *launcher.split(), "job.py", str(devices)]
    jobs = [subprocess.Popen(command, cwd=tmp_path, env=shared | each) for each in tasks]
    assert [job.wait(300) for job in jobs] == [0] * len(tasks)
    saved = json.loads((tmp_path / "run" / "run.json").read_bytes())
    assert saved["preprocessing"] == {"processes": processes}


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        (task(0, of=4), "--nodes=1 --ntasks-per-node=2"),
        ({"TORCHELASTIC_RUN_ID": "a", "WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": "4"}, "Leave out"),
    ],
)
def test_a_launcher_that_disagrees_with_the_settings_is_refused(monkeypatch, variables, remedy):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=remedy):
        as_launched(Hardware(devices=2))


@pytest.mark.parametrize(("rank", "slurm_rank"), [(0, 1), (1, 0)])
def test_under_srun_and_torchrun_it_is_torchruns_first_that_saves(monkeypatch, rank, slurm_rank):
    for name, value in (task(slurm_rank, 2) | {"TORCHELASTIC_RUN_ID": "a", "RANK": rank}).items():
        monkeypatch.setenv(name, str(value))
    assert Hardware(num_nodes=2).is_main_process == (rank == 0)


def test_several_devices_are_refused_in_a_notebook_and_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setitem(sys.modules, "__main__", object())
    with pytest.raises(InputError, match="Use a script"):
        as_launched(Hardware(devices=2))
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match=r"--trainer.devices 1"):
        as_launched(Hardware(devices=2))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
def test_slurms_warning_signal_requeues_the_job_once(monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setattr(subprocess, "run", run := MagicMock(return_value=MagicMock(returncode=0)))
    for is_main in True, False:
        with requeueing(is_main):
            signal.raise_signal(signal.SIGUSR1)
    assert [call.args for call in run.call_args_list] == [(["scontrol", "requeue", "7"],)]
