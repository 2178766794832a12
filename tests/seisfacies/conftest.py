import pytest

from seisfacies.__main__ import main
from seisfacies.data.synthetic import write_synthetic_survey

TINY = ["--model.widths", "[8,8,16,16,16]"]


@pytest.fixture(scope="session")
def cli():
    """Run the real command line. `fit` gets a tiny network, and `steps` steps."""

    def run(command, *arguments, steps=3):
        sized = [*TINY, "--trainer.max_steps", steps] if command == "fit" else []
        main([str(word) for word in (command, *arguments, *sized)])

    return run


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    write_synthetic_survey(folder, shape=(40, 64, 64))
    return folder


@pytest.fixture(scope="session")
def survey_arguments(synthetic):
    return ["--data.seismic", synthetic / "survey.sgy", "--data.labels", synthetic / "train"]


@pytest.fixture(scope="session")
def trained(cli, synthetic, survey_arguments, tmp_path_factory):
    run = tmp_path_factory.mktemp("trained") / "run"
    cli("fit", *survey_arguments, "--data.test_labels", synthetic / "test", "--out", run, steps=200)
    return run
