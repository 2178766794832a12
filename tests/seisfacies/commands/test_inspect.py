import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

from common.errors import InputError
from seisfacies.commands.inspect import inspect_survey
from seisfacies.io.options import ReadOptions
from seisfacies.io.survey import Line
from seisfacies.reports.figures import survey_figure
from tests.seisfacies.io.conftest import open_labelled


def test_a_survey_and_its_labels_are_described(synthetic):
    text = inspect_survey(synthetic / "survey.sgy", synthetic / "test", ReadOptions(), None)
    assert "ieee samples, big-endian, line numbers at bytes 189/193" in text
    assert "0 to 252 ms, 64 in steps of 4 ms" in text
    assert "204 traces (8.0%)" in text
    assert "_mask.png: 4 masks." in text
    assert "inlines 112, 128" in text


def test_masks_beside_sections_are_found(tmp_path):
    for name in "ab":
        tifffile.imwrite(tmp_path / f"{name}.tiff", np.float32([[1, 2], [3, -4]]))
        Image.fromarray(np.uint8([[7, 7], [7, 9]])).save(tmp_path / f"{name}_mask.png")
    text = inspect_survey(tmp_path, None, ReadOptions(), None)
    assert "-4 to 3" in text
    assert "75.0%  Class 7" in text


def test_partial_picks_are_drawn_and_give_no_shares(synthetic, tmp_path):
    (tmp_path / "A.txt").write_text("110 310 60\n110 311 64", encoding="utf-8")
    (tmp_path / "B.txt").write_text("110 312 200", encoding="utf-8")
    text = inspect_survey(synthetic / "survey.sgy", tmp_path, ReadOptions(), None)
    assert "1   A to B" in text

    [(survey, labels)] = open_labelled(synthetic / "survey.sgy", tmp_path, ReadOptions())
    section = survey_figure(survey, labels, Line("inline", 10)).axes[1]
    drawn = [dots.get_xydata().tolist() for dots in section.lines]
    assert drawn == [[[310, 60], [311, 64]], [[312, 200]]]


def test_a_figure_is_drawn_without_torch_and_names_stay_text(synthetic, tmp_path):
    (tmp_path / "$x^^$.txt").write_text("110 310 100", encoding="utf-8")
    script = (
        "import sys, pathlib; from seisfacies.commands.inspect import ReadOptions, inspect_survey;"
        "survey, labels, figure = map(pathlib.Path, sys.argv[1:]);"
        "inspect_survey(survey, labels, ReadOptions(), figure); assert 'torch' not in sys.modules"
    )
    paths = synthetic / "survey.sgy", tmp_path, tmp_path / "map.png"
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
    assert Image.open(tmp_path / "map.png").format == "PNG"


def test_a_figure_replaces_nothing(tmp_path):
    (tmp_path / "map.png").touch()
    with pytest.raises(InputError, match="new file name"):
        inspect_survey(np.eye(3), None, ReadOptions(), tmp_path / "map.png")


def test_a_runs_report_keeps_the_account_of_its_files(trained):
    assert "Test: crossline_319_mask.png" in (trained / "report.html").read_text("utf-8")
