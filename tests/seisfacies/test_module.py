import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from lightning import Trainer

from common.errors import InputError
from common.settings import plain
from seisfacies import GraphDataModule, SeismicDataModule, api
from seisfacies.graph.knowledge import read_graph
from seisfacies.graph.legend import Legend
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.module import FaciesModule
from seisfacies.networks.blocks import MaxPool
from seisfacies.settings import DataSettings, ModelSettings
from seisfacies.trained import describe

VARIANTS = [
    {},
    {"fusion": "concat", "kan_rounds": 2},
    {"layout": "paper"},
    {"layout": "paper", "fusion": "concat", "loss": "bce", "sample_stride": 1, "trace_stride": 1},
    {"embeddings": "free"},
    {"embeddings": "shuffled"},
    {"network": "ukan", "trace_stride": 2, "trace_context": False},
    {"network": "unet"},
]


def build(graph="f3", classes=(1, 2, 3), **settings):
    torch.manual_seed(0)
    graph, [survey] = read_graph(Path(graph)), open_seismic(np.eye(2), ReadOptions())
    names = {value: graph.facies[value] for value in classes}
    settings = ModelSettings(widths=(4, 4, 8, 8, 8), **settings)
    return FaciesModule(plain(settings), describe(Legend.unordered(names), graph, survey, None), 1)


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_every_weight_learns_and_any_size_is_predicted(settings):
    module = build(**settings)
    batch = torch.randn(2, 1, 64, 128), torch.rand(2, 3, 64, 128) > 0.3
    module.loss(*module.classify(batch)).backward()
    assert [name for name, weight in module.named_parameters() if weight.grad is None] == []
    assert module.eval()(torch.randn(1, 1, 37, 3)).shape == (1, 3, 37, 3)


@pytest.mark.parametrize("loss", ["ce_dice", "bce"])
def test_unlabelled_samples_stay_out_of_the_loss(loss):
    module, logits = build(loss=loss), torch.randn(1, 3, 1, 4)
    true = torch.tensor([[1, 0, 1, 1], [0, 1, 1, 1], [0, 1, 1, 1]]).bool()[None, :, None]
    assert module.loss(logits, true) == pytest.approx(module.loss(logits[..., :2], true[..., :2]))
    assert module.loss(logits[..., 2:], true[..., 2:]) == 0


def test_another_graph_gives_the_same_weights_a_new_head():
    f3, parihaka = build().eval(), build("parihaka", range(1, 7)).eval()
    parihaka.load_state_dict(f3.state_dict())
    section = torch.randn(1, 1, 32, 64)
    assert parihaka(section).shape[1] == 6
    assert not torch.allclose(parihaka(section)[:, :3], f3(section), atol=1e-3)


@pytest.mark.parametrize("size", [(1, 2), (2, 2)])
def test_pooling_without_gradients_is_torchs_own(size):
    x = torch.randn(2, 3, 8, 6)
    assert torch.equal(MaxPool(size)(x), torch.nn.functional.max_pool2d(x, size))


@pytest.mark.parametrize("compile", [False, True])
def test_the_inference_network_matches_the_plain_one_even_with_no_compiler(compile, caplog):
    module, sections = build(network="ukan").segmenter, torch.randn(2, 1, 64, 128)
    module.network(3 * sections + 1)  # Moves the batch norms' statistics.
    torch.compiler.reset()  # Another test may have compiled the basis.
    fast = module.network_for_inference(compile)
    with torch._inductor.config.patch({"cpp.cxx": ("absent",), "force_disable_caches": True}):
        logits = fast(sections)
    torch.testing.assert_close(logits, module.network.eval()(sections), atol=1e-5, rtol=0)
    assert ("Running uncompiled" in caplog.text) == compile


TINY = ModelSettings(widths=(8, 8, 16, 16, 16))


@pytest.fixture
def data(synthetic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"labels": synthetic / "train", "test_labels": synthetic / "test"}
    return SeismicDataModule(DataSettings(seismic=synthetic / "survey.sgy", **labels))


def test_your_own_trainer_fits_tests_predicts_and_saves_a_run(data, synthetic):
    trainer = Trainer(max_epochs=3, accumulate_grad_batches=2, gradient_clip_val=1)
    trainer.fit(FaciesModule.for_data(data, TINY), data)
    assert trainer.global_step == 3 * -(-len(data.train_dataloader()) // 2)
    assert trainer.lr_scheduler_configs[0].scheduler.get_last_lr() == [0, 0]
    logged = pd.read_csv(Path(trainer.log_dir, "metrics.csv"))
    assert logged[["train/loss", "val/loss", "val/miou"]].count().tolist() == [3, 3, 3]

    path = trainer.checkpoint_callback.best_model_path
    run = api.save_run(trainer.lightning_module, data, "run")
    loaded = FaciesModule.load_from_checkpoint(path, weights_only=True)
    [scores] = trainer.test(loaded, data)
    assert scores["test/miou"] == pytest.approx(run.metrics["test_unfused"]["miou"], abs=1e-3)
    first, *_ = trainer.predict(loaded, data)
    assert (first.name, first.facies.shape) == ("inline 112", (64, 64))
    assert (api.predict(run, synthetic / "survey.sgy", out="out") / "facies.sgy").exists()
    assert api.compare([run], out="compared")["miou"][0] == run.metrics["test"]["miou"]
    with pytest.raises(InputError, match="not empty"):
        api.save_run(loaded, data, "run")


def test_the_datamodule_pickles_and_its_loaders_need_no_trainer(data):
    amplitudes, classes = next(iter(data.train_dataloader()))
    assert (amplitudes.shape, classes.shape) == ((2, 1, 64, 128), (2, 5, 64, 128))
    copy = pickle.loads(pickle.dumps(data))
    assert isinstance(copy.graph, GraphDataModule)
    assert next(iter(copy.train_dataloader()))[0].equal(amplitudes)
    assert (len(copy.val_dataloader()), len(copy.test_dataloader())) == (len(data.validation), 4)


def test_a_checkpoint_never_imports_the_network_that_it_names(data):
    module = FaciesModule.for_data(data, TINY)
    module.hparams["model"]["network"] = "absent.Net"
    saved = {"state_dict": module.state_dict(), "hyper_parameters": dict(module.hparams)}
    torch.save(saved | {"pytorch-lightning_version": "2.6.0"}, "own.ckpt")
    with pytest.raises(InputError, match=r'network="absent.Net"'):
        FaciesModule.load_from_checkpoint("own.ckpt")


def test_your_own_trainer_fits_real_lines(samples, tmp_path):
    lines = samples / "f3_lines"
    data = SeismicDataModule(DataSettings(seismic=lines / "train", test_seismic=lines / "test"))
    trainer = Trainer(max_epochs=3, gradient_clip_val=1, default_root_dir=tmp_path)
    trainer.fit(FaciesModule.for_data(data, TINY), data)
    loaded = FaciesModule.load_from_checkpoint(trainer.checkpoint_callback.best_model_path)
    assert trainer.test(loaded, data)[0]["test/pa"] > 0.1
