import numpy as np
import pandas as pd
import pytest

import lithogiat.api as api
from common.settings import TrainerSettings
from common.wells.well import Well
from lithogiat.data.synthetic import write_synthetic_wells
from lithogiat.settings import DataSettings, ModelSettings

# GR, RHOB, NPHI and DT.
ROCKS = {
    "sand": [40, 2.3, 0.18, 82],
    "shale": [110, 2.45, 0.33, 98],
    "lime": [25, 2.6, 0.08, 62],
    "salt": [10, 2.03, 0.0, 67],
}


@pytest.fixture(scope="session")
def logs():
    """Make a table of wells with beds of 20 samples, of the rocks given."""

    def logs(wells="ABC", rocks=("sand", "shale"), samples=200):
        rng = np.random.default_rng(ord(wells[0]))
        tables = []
        for well in wells:
            beds = np.concatenate([rng.permutation(rocks) for _ in range(samples // 20)])
            rock = np.repeat(beds, 20)[:samples]
            noise = rng.normal(size=(samples, 4)) * [4, 0.015, 0.01, 2]
            curves = np.array([ROCKS[name] for name in rock]) + noise
            table = pd.DataFrame(curves, columns=["GR", "RHOB", "NPHI", "DT"])
            depth = {"depth (m)": 1000 + 0.15 * np.arange(samples)}
            tables.append(table.assign(well=well, rock=rock, **depth))
        return pd.concat(tables, ignore_index=True)

    return logs


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Fit briefly on a table of `logs`, or on any other wells. The briefest grows no trees."""

    def train(wells, steps=2, out=None, command=api.fit, model=None, from_run=None, **data):
        data = {"label": "rock", "folds": 1, "window": 32, "context": True} | data
        return command(
            data=DataSettings(wells=wells, **data),
            out=out or tmp_path_factory.mktemp("run"),
            from_run=from_run,
            model=ModelSettings(**({} if steps > 2 else {"trees": 0}) | (model or {})),
            trainer=TrainerSettings(max_steps=steps, enable_progress_bar=False),
        )

    return train


@pytest.fixture(scope="session")
def sand_and_shale(train, logs):
    """A run that has only seen the labels of a short cored interval, though its wells hold salt."""
    cored = logs("ABC").query("`depth (m)` < 1012")
    below = logs("ABC", ["salt", "sand"]).query("`depth (m)` >= 1012").assign(rock=None)
    return train(pd.concat([cored, below]), steps=60)


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    write_synthetic_wells(folder, wells=5, samples=1000)
    return folder


@pytest.fixture(scope="session")
def run(train, synthetic):
    """A run on LAS files, with test wells."""
    wells, test = synthetic / "train", synthetic / "test"
    return train(wells, steps=100, test_wells=test, label="LITH", model={"members": 2})


@pytest.fixture
def make_well():
    def make_well(name="A", depth=range(100), labels=None, uwi="", **curves):
        depth = np.array(depth, float)
        labels = np.array([1] * len(depth) if labels is None else labels, object)
        return Well(name, depth, pd.DataFrame(curves or {"GR": depth}), labels, uwi=uwi)

    return make_well
