import pytest
import torch

from common.errors import InputError
from common.settings import Hardware
from common.training import hardware as devices


def test_an_unused_nvidia_card_is_mentioned_once_unless_the_cpu_was_asked_for(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("shutil.which", {"nvidia-smi": "/usr/bin/nvidia-smi"}.get)
    devices._mention_unused_card.cache_clear()
    devices.choose_device(Hardware(accelerator="cpu"))
    assert not caplog.text
    assert {devices.choose_device(Hardware()).type for _ in range(2)} == {"cpu"}
    assert caplog.text.count("An NVIDIA driver is installed") == 1


@pytest.mark.parametrize(("has_bf16", "precision"), [(True, "bf16-mixed"), (False, "16-mixed")])
def test_a_gpu_computes_in_the_half_precision_that_it_has(monkeypatch, has_bf16, precision):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation or has_bf16
    )
    assert devices.choose_precision(Hardware()) == precision


@pytest.mark.parametrize("variable", ["LOCAL_RANK", "SLURM_LOCALID"])
def test_each_process_takes_its_own_gpu(monkeypatch, variable):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.delenv("LOCAL_RANK", raising=False)
    monkeypatch.setenv(variable, "2")
    assert devices.choose_device(Hardware()) == torch.device("cuda", 2)


def test_fp16_is_refused_on_a_cpu():
    with pytest.raises(InputError, match="needs a GPU"):
        devices.choose_precision(Hardware(accelerator="cpu", precision="16-mixed"))
