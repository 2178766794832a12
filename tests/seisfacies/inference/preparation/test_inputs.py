import shutil

from common.runs.folder import open_run
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.inference.preparation.inputs import open_for
from seisfacies.io.options import ReadOptions


def test_header_overrides_follow_the_training_file_and_no_other(
    cli, survey_arguments, synthetic, tmp_path, caplog
):
    cli("fit", *survey_arguments, "--data.vertical_unit", "m", "--out", tmp_path / "run", steps=1)
    run = open_run(tmp_path / "run", "seisfacies")
    moved = tmp_path / "moved.sgy"
    shutil.copy(synthetic / "survey.sgy", moved)
    assert open_for(run, moved, ReadOptions())[0].geometry.unit == "m"

    write_synthetic_survey(tmp_path, seed=1, shape=(8, 8, 32))
    assert open_for(run, tmp_path / "survey.sgy", ReadOptions())[0].geometry.unit == "ms"
    assert "which was read with --data.vertical_unit m" in caplog.text
