import pickle
from pathlib import Path

import pandas as pd
import pytest
import torch
from lightning import Trainer

from lithogiat import CSCDataModule, LithologyModule, api
from lithogiat.settings import DataSettings


@pytest.fixture
def data(synthetic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wells = {"wells": synthetic / "train", "test_wells": synthetic / "test"}
    return CSCDataModule(DataSettings(**wells, label="LITH"))


def test_your_own_trainer_fits_tests_predicts_and_saves_a_run(data, synthetic):
    trainer = Trainer(max_epochs=3, accumulate_grad_batches=2, gradient_clip_val=1)
    trainer.fit(LithologyModule.for_data(data), data)
    assert trainer.global_step == 3 * -(-len(data.train_dataloader()) // 2)
    logged = pd.read_csv(Path(trainer.log_dir, "metrics.csv"))
    assert logged[["train/loss", "val/loss", "val/accuracy"]].count().tolist() == [3, 3, 3]

    path = trainer.checkpoint_callback.best_model_path
    run = api.save_run(trainer.lightning_module, data, "run")
    loaded = LithologyModule.load_from_checkpoint(path, weights_only=True)
    [scores] = trainer.test(loaded, data)
    assert scores["test/accuracy"] == pytest.approx(run.metrics["test"]["accuracy"], abs=1e-3)
    by_module, by_run = (
        pd.concat(trainer.predict(loaded, data)),
        api.lithology(run, synthetic / "test"),
    )
    assert by_module["lithology"].fillna(0).tolist() == by_run["lithology"].fillna(0).tolist()
    held_out = [row["well"] for row in run.metrics["validation"]["per_well"]]
    assert held_out == [well.name for well in data.validation_wells]
    assert not set(held_out) & {well["name"] for well in run.preprocessing["wells"]}


def test_the_datamodule_pickles_and_its_loaders_need_no_trainer(data):
    features, _ = next(iter(data.train_dataloader()))
    copy = pickle.loads(pickle.dumps(data))
    assert next(iter(copy.train_dataloader()))[0].equal(features)
    assert (len(copy.val_dataloader()), len(copy.test_dataloader())) == (1, 2)
    logits = LithologyModule.for_data(copy)(torch.zeros(1, 7, features.shape[2]))
    assert logits.shape == (1, 7, 5)
