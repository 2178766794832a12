import os
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
import torch

from common.cli import run_commands
from common.startup import share_the_cores


@dataclass(kw_only=True)
class Data:
    dataset: str | None = None
    label: str | None = "default"
    curves: list[str] | None = None
    samples: tuple[float, float] | None = None
    folds: int | None = 1


@pytest.fixture
def parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def parse(config, text=None):
        def fit(*, data: Data):
            parsed.append(data)

        if text is not None:
            Path(config).write_text(text, encoding="utf-8")
        parsed = []
        run_commands("package", "", [fit], ["fit", "--config", config])
        return parsed[0]

    return parse


@pytest.mark.parametrize("name", ["force", "configs/force.yaml"])
def test_a_shipped_config_is_found_anywhere_and_the_users_own_wins(parse, name):
    Path("force").mkdir()  # The data's folder is no config.
    assert parse(name).dataset == "force"
    Path("configs").mkdir()
    Path("configs/force.yaml").write_text("data: {dataset: mine}", encoding="utf-8")
    assert parse(name).dataset == "mine"


@pytest.mark.parametrize("name", ["force.yaml", "mine/force.yaml"])
def test_a_missing_file_is_never_replaced_by_a_shipped_one(parse, capsys, name):
    with pytest.raises(SystemExit):
        parse(name)
    assert f"{name}: no such file. The shipped configs are f3, " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{label: 010, curves: [NO, 1.50, 12:30]}",
            Data(label="010", curves=["NO", "1.50", "12:30"]),
        ),
        ("{samples: [100, 1.2e3], folds: 3}", Data(samples=(100, 1200), folds=3)),
        ("{label: null, folds: ~}", Data(label=None, folds=None)),
        ("{label: , folds: }", Data(label=None, folds=None)),
    ],
)
def test_a_configs_values_are_read_by_their_settings_types(parse, text, expected):
    assert parse("own.yaml", f"data: {text}") == expected


@pytest.mark.parametrize("setting", ["samples: [0100, 0120]", "folds: 010"])
def test_a_number_is_never_read_as_octal(parse, capsys, setting):
    with pytest.raises(SystemExit):
        parse("own.yaml", f"data: {{{setting}}}")
    assert "without leading zeros" in capsys.readouterr().err


def test_running_out_of_gpu_memory_anywhere_names_the_setting(capsys):
    def predict():
        raise torch.OutOfMemoryError

    with pytest.raises(SystemExit, match="1"):
        run_commands("package", "", [predict], ["predict"])
    assert "out of memory. Give --trainer.accelerator cpu" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "count"),
    [({}, "10000"), ({"GOMP_SPINCOUNT": "5"}, "5"), ({"OMP_WAIT_POLICY": "ACTIVE"}, None)],
)
def test_idle_threads_sleep_soon_unless_the_user_says_otherwise(given, count):
    with mock.patch.dict(os.environ, given, clear=True):
        share_the_cores()
        assert os.environ.get("GOMP_SPINCOUNT") == count
