from types import SimpleNamespace

import pytest
import torch

from common.runs.folder import start_run
from common.settings import TrainerSettings
from common.training import stages
from common.training.devices import sizing
from common.training.devices.sizing import Capacity, Workload

SMALL, LARGE = Capacity(40, 4 * 2**30), Capacity(132, 80 * 2**30)


@pytest.mark.parametrize(
    ("gpu", "most", "expected"),
    [
        pytest.param(None, 1000, 2, id="a CPU keeps the recipe"),
        pytest.param(LARGE, 1000, 32, id="multiprocessors"),
        pytest.param(SMALL, 1000, 4, id="memory"),
        pytest.param(LARGE, 9, 8, id="labels"),
        pytest.param(LARGE, 0.1, 2, id="never below the recipe"),
    ],
)
def test_what_limits_a_batch(gpu, most, expected):
    assert Workload(2, 2**16, 2**12).batch_on(gpu, 2**18, most) == expected


def test_unlike_cards_get_one_size(monkeypatch):
    cards = [SimpleNamespace(multi_processor_count=n, total_memory=m) for n, m in (LARGE, SMALL)]
    monkeypatch.setattr(sizing, "choose_device", lambda _: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_properties", cards.__getitem__)
    assert sizing.capacity_of(TrainerSettings()) == LARGE
    assert sizing.capacity_of(TrainerSettings(devices=2)) == SMALL
    assert sizing.capacity_of(TrainerSettings(num_nodes=2)) == sizing.ON_SEVERAL_MACHINES


def test_more_devices_take_fewer_steps_unless_max_steps_is_given():
    assert [TrainerSettings(devices=n).steps(1500, 9) for n in (1, 2, 4)] == [1500, 1061, 750]
    assert TrainerSettings(devices=4, base_steps=6000).steps(1500, 9) == 3000
    assert TrainerSettings(devices=4, max_steps=6000).steps(1500, 9) == 6000


@pytest.mark.parametrize(("first", "second"), [(LARGE, SMALL), (LARGE, None), (None, LARGE)])
def test_a_run_keeps_its_sizes_once_it_has_a_checkpoint(tmp_path, monkeypatch, first, second):
    def sized_on(gpu):
        monkeypatch.setattr(stages, "capacity_of", lambda _: gpu)
        return stages.Training(draft, TrainerSettings(), 0, None).gpu

    with start_run(tmp_path, "package", {}, "data") as draft:
        assert (sized_on(second), sized_on(first)) == (second, first)
        draft.checkpoints.mkdir(exist_ok=True)
        (draft.checkpoints / "blind.ckpt").touch()
        assert sized_on(second) == first
