import logging
import os
import signal

import lightning as L
import pytest
import torch
from lightning.pytorch.callbacks import EarlyStopping

from common.errors import InputError
from common.metrics import classification_scores
from common.runs.folder import start_run
from common.settings import TrainerSettings
from common.training import checkpoints, stages
from common.training.batches import RandomBatchDataModule
from common.training.logging import Tracker
from common.training.module import Classifier


class Module(Classifier):
    def __init__(self, rate):
        super().__init__(2, classification_scores)
        self.network = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 2))
        self.rate = rate

    def classify(self, batch):
        return self.network(batch), (batch[:, 0] > 0).long()

    def configure_optimizers(self):
        return self.scheduled(torch.optim.Adam(self.parameters(), self.rate))


class Data(RandomBatchDataModule):
    def gather(self, random):
        return (torch.tensor(random.normal(size=(8, 3))).float(),)

    def augment(self, batch, random):
        return batch[0]

    def val_dataloader(self):
        return torch.utils.data.DataLoader(torch.eye(3), batch_size=3)


class Fault(L.Callback):
    """Calls `fault` before a step, or after the last."""

    def __init__(self, step, fault):
        self.step, self.fault = step, fault

    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == self.step:
            self.fault()

    on_train_end = on_train_batch_start


def raising(error):
    def fault():
        raise error

    return fault


@pytest.fixture
def fit(tmp_path, monkeypatch):
    """Train two stages, the second with a fault. Gives the weights, the curves, and W&B's log."""
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", 0)

    def fit(name, *faults, validations=4, rate=0.1):
        torch.manual_seed(0)
        module, logged = Module(rate), []
        with start_run(tmp_path / name, "package", {}, "data") as draft:
            tracker = Tracker(draft, "data", "network")
            tracker.log = lambda values, step: logged.append((step, values))
            run = stages.Training(draft, TrainerSettings(precision="32-true"), 0, tracker)
            run.fit(module, Data(), "first", 10)
            stopping = EarlyStopping("val/loss", patience=40 if rate else 2)
            module.configure_callbacks = lambda: [stopping, *faults]
            run.fit(module, Data(), "second", 40, validations)
        return module.network[1].weight.tolist(), run.curves, logged, run.resumed_from_step

    return fit


@pytest.mark.parametrize(
    ("step", "resumed_from", "settings"),
    [
        pytest.param(15, 20, {"validations": 3}, id="between validations"),
        pytest.param(25, 30, {}, id="on a validation"),
        pytest.param(25, 30, {"validations": 40}, id="validating every step"),
        pytest.param(40, 40, {}, id="after the last step"),
        pytest.param(25, 30, {"rate": 0}, id="before stopping early"),
        pytest.param(30, 30, {"rate": 0}, id="after stopping early"),
    ],
)
def test_an_interrupted_stage_resumes_as_if_it_never_was(fit, step, resumed_from, settings):
    with pytest.raises(OSError, match="killed"):
        fit("run", Fault(step, raising(OSError("killed"))), **settings)
    resumed, whole = fit("run", **settings), fit("whole", **settings)
    assert resumed[:3] == whole[:3]
    assert resumed[3] == resumed_from


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal to catch")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("step", [5, 39, 40])
def test_a_signal_is_an_interruption_and_never_a_success(fit, number, step):
    with pytest.raises(KeyboardInterrupt):
        fit("run", Fault(step, lambda: signal.raise_signal(number)))


def test_lightning_is_not_left_silent_for_the_users_own_trainer(fit, caplog):
    caplog.set_level(logging.INFO, "lightning.pytorch")
    fit("run")
    assert logging.getLogger("lightning.pytorch").level == logging.INFO


def test_running_out_of_gpu_memory_names_the_setting(fit):
    with pytest.raises(InputError, match=r"out of memory. Lower --data.batch_size"):
        fit("run", Fault(5, raising(torch.OutOfMemoryError())))


@pytest.mark.parametrize("name", ["first.done.ckpt", "second.ckpt"])
@pytest.mark.parametrize("place", [0, 0.5, 0.999])
def test_one_wrong_bit_in_a_checkpoint_is_named(fit, tmp_path, name, place):
    with pytest.raises(OSError, match="killed"):
        fit("run", Fault(25, raising(OSError("killed"))))
    path = tmp_path / "run" / "checkpoints" / name
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is damaged. Delete it"):
        fit("run")
    path.unlink()
    fit("run")
