import numpy as np
import pytest
import segyio

from benchmarks.cut_lines import Cut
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
def train_for(cli, synthetic, survey_arguments, tmp_path_factory):
    def train(steps):
        run, tested = tmp_path_factory.mktemp("trained") / "run", synthetic / "test"
        cli("fit", *survey_arguments, "--data.test_labels", tested, "--out", run, steps=steps)
        return run

    return train


@pytest.fixture(scope="session")
def trained(train_for):
    return train_for(200)


@pytest.fixture(scope="session")
def cuts():
    """Lines through a synthetic cube, by file name. No two were recorded alike."""
    return {
        "st85_001_mig": Cut((6, 0), (6, 63), first_cdp=101),
        "st85_002_mig": Cut((32, 63), (32, 4), first_cdp=2001, gain=300, resampling=2),
        "st85_011_mig": Cut((0, 10), (39, 10), first_cdp=301, window=slice(4, 90)),
        "st85_011A_mig": Cut((39, 52), (0, 52), first_cdp=401, gain=0.01),
        "Tie line 3": Cut((1, 2), (38, 60), first_cdp=101, shift=2),
    }


@pytest.fixture(scope="session")
def lines(cuts, tmp_path_factory):
    """The folder of those lines, and the times of the four horizons along each."""
    folder = tmp_path_factory.mktemp("lines")
    horizons = write_synthetic_survey(folder / "cube", shape=(40, 64, 96))
    cube = segyio.tools.cube(folder / "cube" / "survey.sgy")
    for name, cut in cuts.items():
        cut.write(folder / f"{name}.sgy", cube)
    return folder, {name: np.array([*map(cut.times, horizons)]) for name, cut in cuts.items()}
