import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import torch

from common.errors import InputError
from common.runs.folder import open_run
from seisfacies import api
from seisfacies.__main__ import COMMANDS, main
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.networks.sizes import normalised
from seisfacies.settings import DataSettings
from seisfacies.trained import FaciesModel


def test_help_and_inspect_do_not_import_torch(synthetic):
    script = (
        "import sys; from seisfacies.__main__ import main\n"
        f"main(['inspect', {str(synthetic / 'survey.sgy')!r}])\n"
        "try: main(['fit', '--help'])\n"
        "finally: assert 'torch' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "--data.seismic" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "--out", "run"], "Give --data.seismic"),
        (["fit", "--data.seismic", "absent.sgy", "--out", "run"], "absent.sgy: no such file"),
        (["fit", "--data.sesmic", "a", "--out", "run"], "unrecognized arguments: --data.sesmic"),
        (["fit", "--config", "absent.yaml", "--out", "run"], "absent.yaml: no such file"),
        (["predict", ".", "a.sgy", "--out", "out"], "not a run folder"),
        (["train"], "no command 'train'"),
    ],
)
def test_a_mistake_gets_two_lines_at_most(cli, arguments, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="1"):
        cli(*arguments)
    message = capsys.readouterr().err
    assert cause in message
    assert len(message.splitlines()) <= 2
    assert not list(tmp_path.iterdir())


def test_onnx_agrees_with_torch_at_any_size(cli, trained, synthetic, tmp_path):
    cli("export", trained, "--out", tmp_path)
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    module = FaciesModel.load(open_run(trained, "seisfacies")).segmenter.eval()
    (survey,) = open_seismic(synthetic / "survey.sgy", ReadOptions())
    cube = normalised(survey.read(), survey.scale).transpose(1, 2)
    for sections in cube[:1], cube[:3, :45, :37], cube[:2].repeat(1, 3, 5):
        (logits,) = session.run(None, {"amplitudes": sections.contiguous().numpy()})
        with torch.no_grad():
            np.testing.assert_allclose(logits, module(sections[:, None]), atol=1e-3)
    assert b"segmenter.py" not in (tmp_path / "model.onnx").read_bytes()
    assert len(json.loads((tmp_path / "model.json").read_text())["classes"]) == logits.shape[1]


def test_more_noise_flips_more_answers(trained, synthetic, tmp_path):
    least, *_, most = api.perturb(trained, synthetic / "survey.sgy", out=tmp_path)["noise"]
    assert least["flipped"] < most["flipped"]
    assert least["pcc"] > most["pcc"]


def test_explain_draws_the_graph_with_no_survey(cli, trained, tmp_path):
    cli("explain", trained, "--out", tmp_path)
    assert "younger_than" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_compare_groups_seeds_and_refuses_other_splits(
    cli, trained, survey_arguments, synthetic, tmp_path
):
    for name, seed, labels in ("a", 0, "test"), ("b", 1, "test"), ("c", 0, "train"):
        settings = "--model.network", "unet", "--seed_everything", seed, "--out", tmp_path / name
        cli("fit", *survey_arguments, "--data.test_labels", synthetic / labels, *settings)
    table = api.compare([trained, tmp_path / "a", tmp_path / "b"], out=tmp_path / "out")
    assert table.groupby("variant").size().to_dict() == {"gat_ukan, max_steps 200": 1, "unet": 2}
    assert table["miou"][0] == open_run(trained, "seisfacies").metrics["test"]["miou"]
    with pytest.raises(InputError, match="not scored on the same test data"):
        api.compare([trained, tmp_path / "c"], out=tmp_path / "refused")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command.__name__, "--help"])
    assert f"usage: seisfacies {command.__name__}" in capsys.readouterr().out


@pytest.mark.parametrize("text", ["data:\n  validation:", "seed_everything:"])
def test_an_empty_setting_is_refused(cli, text, tmp_path, capsys):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(SystemExit):
        cli("fit", "--config", tmp_path / "config.yaml", "--out", tmp_path / "run")
    assert "is empty" in capsys.readouterr().err


def test_python_checks_choices_as_the_command_line_does():
    with pytest.raises(InputError, match="not 'Blind'"):
        DataSettings(validation="Blind")
