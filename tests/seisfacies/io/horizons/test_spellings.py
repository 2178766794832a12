import numpy as np
import pytest

from seisfacies.io.labels.opening import derive, fits_into, interpret
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations

CUBE = np.random.default_rng(0).normal(size=(4, 5, 60))


@pytest.fixture
def opened(tmp_path):
    def opened(*picks):
        rows = [f"{name},{inline},{n},{z}" for name, inline, z in picks for n in range(5)]
        (tmp_path / "picks.csv").write_text("\n".join(["Horizon,Inline,Crossline,Z", *rows]))
        return open_interpretations(CUBE, tmp_path / "picks.csv", ReadOptions())

    return opened


@pytest.mark.parametrize("other", ["TOP CHALK", "top chalk", "Top_Chalk", "TopChalk", "top-chalk"])
def test_spellings_of_one_name_are_one_horizon(opened, other):
    [found] = opened((other, 0, 20), ("Top Chalk", 2, 24))
    assert [*found.horizons] == ["Top Chalk"]
    assert found.horizons["Top Chalk"].positions[[0, 2], 0].tolist() == [20, 24]
    assert "one horizon" in found.account[-1]


@pytest.mark.parametrize(
    "picks",
    [
        (("a", 0, 20), ("A", 0, 40)),
        (("H1-1", 0, 20), ("H11", 2, 40)),
        (("T", 0, 20), ("T'", 2, 40)),
    ],
)
def test_other_surfaces_stay_apart(opened, picks):
    assert len(opened(*picks)[0].horizons) == 2


def test_a_run_knows_its_horizon_in_another_spelling(opened):
    legend, _ = derive(opened(("Top Chalk", 0, 20), ("Salt", 0, 40)))
    assert fits_into(later := opened(("TOP_CHALK", 2, 22)), legend)
    assert [*interpret(later, legend)[0][1].interpretation.horizons] == ["Top Chalk"]
