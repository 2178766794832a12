import pytest
import torch

from common.errors import InputError
from common.settings import Hardware
from common.training.devices import hardware
from common.training.devices.strategy import lightning_arguments

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]


@pytest.fixture(autouse=True)
def _nothing_said_yet(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    hardware.mention.cache_clear()
    hardware._mention_unused_gpu.cache_clear()


@pytest.fixture
def gpu(monkeypatch):
    def gpu(capability=(8, 0), built=CUDA_13, count=1):
        answers = {
            "is_available": True,
            "device_count": count,
            "get_arch_list": built,
            "get_device_capability": capability,
            "get_device_name": "card",
            "is_bf16_supported": capability >= (8, 0),
        }
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, lambda answer=answer, **_: answer)

    return gpu


def test_an_unused_nvidia_card_is_mentioned_once_unless_the_cpu_was_asked_for(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr("shutil.which", {"nvidia-smi": "/usr/bin/nvidia-smi"}.get)
    hardware.choose_device(Hardware(accelerator="cpu"))
    assert not caplog.text
    assert {hardware.choose_device(Hardware()).type for _ in range(2)} == {"cpu"}
    assert caplog.text.count("make install TORCH=cu126") == 1


def test_apples_gpu_is_mentioned(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("shutil.which", lambda name: None)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert hardware.choose_device(Hardware()).type == "cpu"
    assert "Apple's GPU" in caplog.text


@pytest.mark.parametrize(
    ("capability", "built", "build"),
    [
        ((7, 0), CUDA_13, "cu126"),
        ((12, 0), ["sm_70", "sm_90"], "cu130"),
        ((8, 9), CUDA_13, None),
        ((13, 0), CUDA_13, None),
        ((9, 4), ["gfx942"], None),
    ],
)
def test_a_card_that_torch_has_no_code_for_names_the_build(gpu, caplog, capability, built, build):
    gpu(capability, built)
    assert hardware.choose_device(Hardware()).type == ("cpu" if build else "cuda")
    if build:
        assert f"TORCH={build}" in caplog.text
        with pytest.raises(InputError, match=f"no code for the card.*TORCH={build}"):
            hardware.choose_device(Hardware(accelerator="gpu"))


def test_too_few_gpus_name_the_remedy_with_and_without_slurm(gpu, monkeypatch):
    gpu(count=1)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    with pytest.raises(InputError, match=r"sees 1 GPU\. Give --trainer\.devices 1"):
        lightning_arguments(Hardware(devices=2))
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with pytest.raises(InputError, match="--gpus-per-node=2, and no --gpus-per-task"):
        lightning_arguments(Hardware(devices=2))


def test_idle_gpus_are_mentioned(gpu, caplog):
    gpu(count=4)
    lightning_arguments(Hardware())
    assert "--trainer.devices 4 takes all" in caplog.text


@pytest.mark.parametrize(("card", "precision"), [((8, 0), "bf16-mixed"), ((7, 5), "16-mixed")])
def test_a_gpu_computes_in_the_half_precision_that_it_has(gpu, card, precision):
    gpu(card)
    assert hardware.choose_precision(Hardware()) == precision


@pytest.mark.parametrize("variable", ["LOCAL_RANK", "SLURM_LOCALID"])
def test_each_process_takes_its_own_gpu(gpu, monkeypatch, variable):
    gpu(count=4)
    monkeypatch.delenv("LOCAL_RANK", raising=False)
    monkeypatch.setenv(variable, "2")
    assert hardware.choose_device(Hardware(devices=4)) == torch.device("cuda", 2)


def test_fp16_is_refused_on_a_cpu():
    with pytest.raises(InputError, match="needs a GPU"):
        hardware.choose_precision(Hardware(accelerator="cpu", precision="16-mixed"))
