import numpy as np
import pytest

from lithogiat.petrophysics.minerals import find_minerals, unlabelled_minerals

SALT, SHALE = [2.05, -0.01, 68, 3.5], [2.45, 0.33, 98, 0.2]


@pytest.fixture
def well_of(make_well):
    def well_of(rows, labels=None):
        curves = dict(zip(["RHOB", "NPHI", "DT", "RDEP"], np.array(rows).T, strict=True))
        return make_well(depth=0.15 * np.arange(len(rows)), labels=labels, **curves)

    return well_of


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        (SALT, ["halite"]),
        ([2.05, np.nan, 68, np.nan], ["halite"]),
        ([2.96, 0.0, 51, 3.5], ["anhydrite"]),
        ([1.4, 0.55, 130, 1.5], ["coal"]),
        pytest.param([2.05, 0.04, 105, 2], [], id="gas sand"),
        pytest.param([2.05, 0.04, np.nan, 2], [], id="gas sand with no sonic"),
        pytest.param([2.84, 0.03, 44, 3], [], id="dolomite"),
        pytest.param([1.7, 0.6, 160, -0.1], [], id="ooze"),
        pytest.param([2.05, np.nan, np.nan, 3], [], id="density alone"),
    ],
)
def test_minerals_are_told_from_the_rocks_most_like_them(well_of, reading, expected):
    found = find_minerals(well_of([reading] * 50))
    assert [name for name, rows in found.items() if rows.any()] == expected


def test_potash_belongs_to_its_salt_but_shale_and_a_spike_do_not(well_of):
    beds = [SALT, [2.0, 0.2, 80, 3.5], SALT, SHALE, SALT, SHALE, SALT, SHALE]
    rows = np.repeat(beds, [20, 10, 20, 10, 20, 50, 1, 9], axis=0)
    expected = np.repeat([True, False, True, False], [50, 10, 20, 60])
    assert find_minerals(well_of(rows))["halite"].tolist() == expected.tolist()


def test_a_mineral_is_known_by_a_classs_logs_or_its_name(well_of):
    rows = [SALT] * 50 + [SHALE] * 50
    both = well_of(rows, [7] * 50 + [8] * 50)
    assert unlabelled_minerals([both], []) == ["anhydrite", "coal", "limestone"]
    shale_only = well_of(rows, [None] * 50 + [8] * 50)
    assert unlabelled_minerals([shale_only], ["Coal", "Basalt", "Chalk"]) == ["halite", "anhydrite"]
