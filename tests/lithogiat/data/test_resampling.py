from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import InputError
from lithogiat.data.resampling import BedGrid, Grid, Sampling


def test_a_log_at_the_step_keeps_its_own_depths():
    depth = 100 + 0.152 * np.arange(500)
    assert Grid(depth, 0.1524).depth.tolist() == depth.tolist()


def test_a_coarser_log_is_interpolated():
    depth = np.array([0.0, 1, 2])
    assert Grid(depth, 0.5).curves(10 * depth[:, None]).ravel().tolist() == [0, 5, 10, 15, 20]


def test_a_finer_log_is_averaged_rather_than_aliased():
    flicker = np.tile([3.0, 0, 0], 20)[:, None]
    assert Grid(np.arange(60) / 3, 1).curves(flicker)[1:-1] == pytest.approx(1)


def test_a_gap_starts_a_new_stretch():
    grid = Grid(np.array([0.0, 1, 2, 3, 50, 51, 52]), 1)
    assert [grid.depth[rows].tolist() for rows in grid.stretches] == [[0, 1, 2, 3], [50, 51, 52]]


def test_a_coarser_run_below_a_finer_one_is_no_gap():
    assert len(Grid(np.r_[0:10:0.1, 10:20:0.5], 0.1).stretches) == 1


def test_missing_values_stay_missing():
    values = np.array([1, 1, np.nan, np.nan, np.nan, 3, 3])[:, None]
    resampled = Grid(np.arange(7.0), 0.4).curves(values).ravel()
    assert set(resampled[~np.isnan(resampled)].round(9)) == {1, 3}
    assert np.isnan(resampled[5:11]).all()


def test_a_lone_label_between_the_grids_depths_is_kept():
    labels = np.full(21, -1)
    labels[12] = 7
    assert Grid(np.arange(21) / 10, 1).classes(labels).tolist() == [-1, 7, -1]


@given(st.lists(st.floats(0.01, 30), max_size=40), st.floats(0.05, 1))
def test_each_depth_gets_its_own_answer_back(spans, step):
    depth = np.cumsum([100, *spans])
    grid = Grid(depth, step)
    assert grid.back(grid.depth[:, None]).ravel() == pytest.approx(depth)


def test_an_unstated_depth_unit_is_told_by_the_step_or_asked_for(make_well):
    def unstated(step):
        return replace(make_well(depth=step * np.arange(9)), depth_unit_known=False)

    assert Sampling(0.1524, True).step_in(unstated(0.5)) == pytest.approx(0.5)
    with pytest.raises(InputError, match=r"A: .* Give --data.depth_unit"):
        Sampling(0.1524, True).step_in(unstated(0.25))


def test_beds_become_a_blocky_log_and_come_back_as_beds():
    grid = BedGrid(np.array([[0, 4], [4, 4.1], [4, 6], [20, 22]]), 0.5)
    values = np.array([[10.0], [20], [30], [40]])
    assert grid.curves(values).ravel().tolist() == [10] * 8 + [20] * 4 + [30] * 4 + [40] * 4
    assert grid.back(grid.curves(values)).tolist() == values.tolist()
    assert grid.stretches == [slice(0, 16), slice(16, 20)]
    assert (np.diff(grid.depth) > 0).all()
