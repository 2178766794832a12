"""What a Lightning user tries with their own Trainer, in both packages."""

import copy
import pickle
from contextlib import nullcontext
from pathlib import Path

import lightning as L
import numpy as np
import pytest
import torch
from lightning.pytorch.accelerators import CPUAccelerator
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.strategies import SingleDeviceStrategy
from lightning.pytorch.tuner import Tuner
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.data import DataLoader, DistributedSampler

import lithogiat.api
import seisfacies.api
from common.errors import InputError
from common.training.devices.sizing import Capacity
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey


class Seismic:
    api = seisfacies.api

    def data(self, other=False):
        write_synthetic_survey(folder := Path(str(other)), shape=(32, 40, 48))
        labels = np.full((32, 40, 48), 255)
        labels[::3] = np.arange(48) // 24 + other
        inputs = {"seismic": folder / "survey.sgy", "labels": labels, "batch_size": 1}
        return seisfacies.SeismicDataModule(seisfacies.settings.DataSettings(**inputs))

    def module(self, data, **settings):
        settings = seisfacies.settings.ModelSettings(
            **{"network": "ukan", "widths": (8,) * 5} | settings
        )
        return seisfacies.FaciesModule.for_data(data, settings)


class Wells:
    api = lithogiat.api

    def data(self, other=False):
        write_synthetic_wells(folder := Path(str(other)), wells=5 + other, samples=200)
        return lithogiat.CSCDataModule(
            lithogiat.settings.DataSettings(wells=folder / "train", label="LITH", batch_size=4)
        )

    def module(self, data, **settings):
        settings = lithogiat.settings.ModelSettings(**settings)
        return lithogiat.LithologyModule.for_data(data, settings)


class Watcher(L.Callback):
    def __init__(self):
        self.batches = []

    def on_train_batch_start(self, trainer, module, batch, index):
        self.batches.append(float(batch[0].sum()))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[Seismic(), Wells()], ids=["seismic", "wells"])
def task(request):
    return request.param


def trainer(**options):
    return L.Trainer(accelerator="cpu", devices=1, enable_progress_bar=False, **options)


def batches_of(module, data, *callbacks, ckpt_path=None, **options):
    torch.manual_seed(0)
    watcher = Watcher()
    trainer(callbacks=[watcher, *callbacks], **options).fit(module, data, ckpt_path=ckpt_path)
    return watcher.batches


def test_overfit_batches_repeats_one_batch(task):
    data = task.data()
    first, second = batches_of(task.module(data), data, overfit_batches=1, max_epochs=2)
    assert first == second


def test_a_fit_resumed_within_an_epoch_goes_on_with_the_next_batch(task):
    data = task.data()
    assert len(data.train_dataloader()) > 1
    saving = ModelCheckpoint("saved", "{step}", save_top_k=-1, every_n_train_steps=1)
    whole = batches_of(task.module(data), data, saving, max_steps=6)
    resumed = batches_of(task.module(data), data, ckpt_path="saved/step=1.ckpt", max_steps=6)
    assert resumed == whole[1:]


def test_a_module_trains_and_pickles_after_it_has_validated_and_predicted(task):
    data, own = task.data(), trainer(max_steps=1)
    module = task.module(data)
    own.validate(module, data)
    own.predict(module, data)
    own.fit(module, data)
    assert all(each.training for each in module.modules())
    assert pickle.loads(pickle.dumps(module)).steps_trained == 1


def test_other_data_is_predicted_but_never_trained_on_as_if_it_were_the_same(task):
    data, other, own = task.data(), task.data(other=True), trainer(max_steps=1)
    own.fit(module := task.module(data), data)
    assert trainer().predict(module, other)
    for step in trainer().validate, trainer(max_steps=1).fit:
        with pytest.raises(InputError, match="made for other"):
            step(module, other)
    with pytest.raises(InputError, match="made for other"):
        task.api.save_run(module, other, "run")
    own.save_checkpoint("own.ckpt")
    with pytest.raises(InputError, match="load_from_checkpoint"):
        trainer().predict(task.module(other), other, ckpt_path="own.ckpt")


def test_a_checkpoint_is_saved_as_a_run_even_after_an_interrupted_try(task, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    data, own = task.data(), trainer(max_steps=2)
    own.fit(module := task.module(data), data)
    own.save_checkpoint("own.ckpt")
    loaded = type(module).load_from_checkpoint("own.ckpt")
    with monkeypatch.context() as patch:
        patch.setattr("common.runs.fitting._finish", interrupt)
        with pytest.raises(KeyboardInterrupt):
            task.api.save_run(loaded, data, "run")
    assert task.api.save_run(loaded, data, "run").metrics["steps"] == 2


def test_a_copy_of_a_compiled_module_trains_its_own_network(monkeypatch):
    monkeypatch.setattr("seisfacies.module.compiled", lambda run, dynamic: lambda *x: run(*x))
    data = Seismic().data()
    module = Seismic().module(data, compile=True)
    module.compile_for(1)
    twin = copy.deepcopy(module)
    twin.loss(*twin.classify(next(iter(data.train_dataloader())))).backward()
    assert all(weight.grad is None for weight in module.parameters())


def test_a_line_that_is_repeated_to_fill_a_device_is_not_scored_again():
    data = Seismic().data()
    module, lines = Seismic().module(data), data.lines[:3]

    def scores(lines, sampler=None):
        loader = DataLoader(lines, batch_size=None, sampler=sampler, collate_fn=lambda line: line)
        return trainer().test(module, loader, verbose=False)

    second_device = DistributedSampler(lines, num_replicas=2, rank=1, shuffle=False)
    assert list(second_device) == [1, 0]
    assert scores(lines, second_device) == scores(lines[1:2])


def test_early_stopping_allows_a_fit_shorter_than_an_epoch():
    data = Wells().data()
    assert len(batches_of(Wells().module(data, early_stopping=True), data, max_steps=1)) == 1


def test_the_tuners_learning_rate_is_trained_with_and_saved(task):
    data, own = task.data(), trainer(max_steps=1)
    found = Tuner(own).lr_find(module := task.module(data), datamodule=data, num_training=14)
    own.fit(module, data)
    own.save_checkpoint("own.ckpt")
    assert own.optimizers[0].defaults["lr"] == found.suggestion()
    assert type(module).load_from_checkpoint("own.ckpt").learning_rate == found.suggestion()


def test_bf16_true_trains_and_predicts_with_weights_in_fp32(task):
    data, own = task.data(), trainer(max_steps=2, precision="bf16-true")
    with pytest.warns(UserWarning, match="runs as bf16-mixed"):
        own.fit(module := task.module(data), data)
    assert own.predict(module, data)
    assert {each.dtype for each in module.parameters()} == {torch.float32}


def test_a_gpu_gets_a_larger_batch_unless_one_is_given(task, monkeypatch):
    monkeypatch.setattr("lithogiat.data.datamodule.MIN_BATCHES", 0.1)
    data, sizes = task.data(), []
    data.setup()
    for given, gpu in (None, None), (None, Capacity(108, 40 * 2**30)), (3, Capacity(108, 2**35)):
        data.settings.batch_size, data.gpu = given, gpu
        sized = data.on(data.lines) if isinstance(task, Seismic) else data.on(data.wells, [])
        sizes.append(len(sized.draw(np.random.default_rng(0))[0]))
    assert sizes == ([2, 8, 3] if isinstance(task, Seismic) else [80, 320, 3])


def test_more_labelled_lines_get_more_steps_up_to_the_limit_of_the_device():
    def steps(lines, gpu=None):
        cube = np.random.default_rng(0).normal(size=(40, 128, 16))
        labels = np.full(cube.shape, 255)
        labels[:lines] = np.arange(16) // 8
        data = seisfacies.SeismicDataModule(
            seisfacies.settings.DataSettings(seismic=cube, labels=labels)
        )
        data.setup()
        data.size_for(gpu)
        return data.default_steps

    assert [steps(1), steps(5), steps(30)] == [800, 1500, 2400]
    assert steps(30, Capacity(108, 2**35)) == 6000


class AnyDevice(CPUAccelerator):
    def setup_device(self, device):
        pass


class BlockingCopies(TorchDispatchMode, L.Callback):
    """Watches from the second step on, and ends the fit before its last loss is read."""

    def __init__(self):
        super().__init__()
        self.found, self.is_watching = [], False

    def __torch_dispatch__(self, operation, types, arguments=(), named=None):
        result = operation(*arguments, **(named or {}))
        given = torch.utils._pytree.tree_leaves(arguments)
        from_host = any(isinstance(x, torch.Tensor) and x.is_cpu and x.ndim for x in given)
        is_copy = from_host and getattr(result, "is_meta", False)
        if self.is_watching and is_copy and not (named or {}).get("non_blocking"):
            self.found.append(str(operation))
        return result

    def on_train_batch_end(self, trainer, *_):
        self.is_watching = True
        if trainer.global_step == 3:
            raise StopAsyncIteration


def blocking_copies_in_a_step(module, data, monkeypatch):
    """The meta device holds no values, so anything that would wait for a GPU raises there."""
    generator, watcher = torch.Generator, BlockingCopies()
    monkeypatch.setattr(torch, "Generator", lambda _: generator())
    strategy = SingleDeviceStrategy("meta", AnyDevice())
    monkeypatch.setattr(L.Trainer, "_teardown", lambda _: None)
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # Meta has none.
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    monkeypatch.setattr(strategy, "reduce", lambda *_, **__: 9)  # The loader's length, read once.
    quiet = {"enable_progress_bar": False, "enable_checkpointing": False, "logger": False}
    own = L.Trainer(
        strategy=strategy,
        callbacks=watcher,
        max_steps=9,
        limit_val_batches=0,
        gradient_clip_val=1,
        **quiet,
    )
    data.batches_per_epoch = 9
    with watcher, pytest.raises(StopAsyncIteration):
        own.fit(module, data)
    return watcher.found


def test_a_training_step_never_waits_for_the_device(task, monkeypatch):
    data = task.data()
    default = {"network": "gat_ukan", "widths": (16,) * 5} if isinstance(task, Seismic) else {}
    assert blocking_copies_in_a_step(task.module(data, **default), data, monkeypatch) == []


def test_that_check_notices_a_wait(monkeypatch):
    module = Wells().module(data := Wells().data())
    loss = module.loss
    module.loss = lambda logits, true: loss(logits[:, :, [0, 1]], true[:, torch.arange(2)])
    assert blocking_copies_in_a_step(module, data, monkeypatch)
    module.loss = lambda *batch: loss(*batch) / loss(*batch).item()
    with pytest.raises(RuntimeError, match="meta"):
        blocking_copies_in_a_step(module, data, monkeypatch)
