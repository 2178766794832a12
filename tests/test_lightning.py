"""What a Lightning user tries with their own Trainer, in both packages."""

import copy
import pickle
from pathlib import Path

import lightning as L
import numpy as np
import pytest
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader, DistributedSampler

import lithogiat.api
import seisfacies.api
from common.errors import InputError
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
        settings = seisfacies.settings.ModelSettings(network="ukan", widths=(8,) * 5, **settings)
        return seisfacies.FaciesModule.for_data(data, settings)


class Wells:
    api = lithogiat.api

    def data(self, other=False):
        write_synthetic_wells(folder := Path(str(other)), wells=5 + other, samples=200)
        return lithogiat.CSCDataModule(
            lithogiat.settings.DataSettings(wells=folder / "train", label="LITH", batch_size=4)
        )

    def module(self, data, **settings):
        settings = lithogiat.settings.ModelSettings(members=1, **settings)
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
