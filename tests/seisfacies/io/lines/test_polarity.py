import numpy as np
import pytest
import segyio

from benchmarks.cut_lines import Cut
from seisfacies.io.lines.polarity import equalise_polarity, polarity_groups
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations, open_seismic


@pytest.fixture
def turned(lines, tmp_path):
    """Write some cuts, and equalise them by picks on all. Gives the lines that are reversed."""

    def turned(cuts, **options):
        cube, rows = segyio.tools.cube(lines[0] / "cube" / "survey.sgy"), ["Line,CDP,TWT"]
        for name, cut in cuts.items():
            cut.write(tmp_path / f"{name}.sgy", cube)
            rows += [f"{name},{cdp},{z}" for cdp, z in zip(cut.cdps, times, strict=False)]
        (tmp_path / "top.csv").write_text("\n".join(rows))
        opened = open_interpretations(tmp_path, tmp_path / "top.csv", ReadOptions(**options))
        equalise_polarity(opened)
        return {each.survey.name for each in opened if each.survey.polarity == "reversed"}

    times = lines[1]["st85_001_mig"][1]
    return turned


def flipped(cuts, *names):
    return cuts | {name: cuts[name]._replace(gain=-cuts[name].gain) for name in names}


@pytest.mark.parametrize("names", [(), ("st85_001_mig",), ("Tie line 3", "st85_011A_mig")])
def test_the_lines_that_differ_from_most_are_turned_round(turned, cuts, names, caplog):
    assert turned(flipped(cuts, *names)) == {*names}
    assert ("turned round" in caplog.text) == bool(names)


def test_a_given_polarity_stands(turned, cuts):
    assert not turned(flipped(cuts, "st85_001_mig"), polarity="normal")


def test_lines_that_do_not_cross_are_compared_at_their_picks(turned):
    gains = {"a": 1, "b": -2, "c": 3}
    cuts = {name: Cut((5 + n, 0), (5 + n, 63), gain=gains[name]) for n, name in enumerate(gains)}
    assert turned(cuts) == {"b"}


def test_lines_whose_traces_are_unlike_say_nothing_of_each_other(tmp_path):
    for seed, cut in enumerate([Cut((4, 0), (4, 8)), Cut((0, 4), (8, 4))]):
        cut.write(tmp_path / f"{seed}.sgy", np.random.default_rng(seed).normal(size=(9, 9, 200)))
    assert len(polarity_groups(open_seismic(tmp_path, ReadOptions()))) == 2
