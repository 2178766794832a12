import numpy as np
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError

nan = np.nan


def test_repeats_are_averaged_and_labels_that_disagree_are_dropped(las, read):
    las("DEPT.M GR.API LITH.", [[1, 10, 1], [2, 20, 1], [2, 40, 2], [1, -999.25, 1]])
    [well] = read(label="LITH").wells
    assert (well.curves["GR"].tolist(), well.labels.tolist()) == ([10, 30], [1, None])


def test_a_second_grid_is_interpolated_but_not_across_its_gap(las, read):
    las("DEPT.M GR.API", [[depth, 50 + depth] for depth in range(16)])
    las("DEPT.M PE.", [[d, d] for d in (0.5, 2.5, 4.5, 13.5, 15.5, 17.5)], name="b.las")
    [well] = read().wells
    assert well.depth.tolist() == [*range(16), 17.5]
    assert_allclose(well.curves["PE"], [nan, 1, 2, 3, 4, *[nan] * 9, 14, 15, 17.5])


def test_core_points_label_only_the_rock_beside_them(las, write, read):
    las("DEPT.M GR.API", [[depth, 50] for depth in range(6)])
    write("core.csv", "Well,Depth (m),Rock\nA,0.1,Sand\nA,4.9,Shale\n")
    assert read(label="Rock").wells[0].labels.tolist() == ["Sand", *[None] * 4, "Shale"]


def test_a_table_with_no_unit_is_not_joined_by_guesswork(las, write, read):
    las("DEPT.M GR.API", [[1, 50]])
    las("DEPT.M GR.API", [[1, 50]], name="b.las", well="B")
    write("more.csv", "Well,Depth,PE\nA,1,3\n")
    assert "--data.depth_unit" in read().failures[0]
    assert read(depth_unit="m").wells[0].curves["PE"].tolist() == [3]


@pytest.mark.parametrize("uwi", ["", "42-501-20130"])
@pytest.mark.parametrize("shared", [0, 600], ids=["another well", "a sidetrack"])
def test_files_of_one_name_and_other_rock_are_refused(las, read, gamma, uwi, shared):
    las("DEPT.M GR.API", gamma(0, count=900), uwi=uwi)
    other = gamma(0, count=shared) + gamma(1, count=900)[shared:]
    las("DEPT.M GR.API", other, name="b.las", uwi=uwi)
    with pytest.raises(InputError, match="both name A, but their logs disagree"):
        read()
    las("DEPT.M GR.API", other, name="b.las", uwi=uwi, well="A ST1")
    assert len(read().wells) == 2


def test_a_second_run_with_another_calibration_is_joined(las, read, gamma):
    las("DEPT.M GR.API", gamma())
    las("DEPT.M GR.API", [[d, 1.2 * gr + 10] for d, gr in gamma(top=1540)], name="b.las")
    assert read().wells[0].depth[[0, -1]].tolist() == [1500, 1639.5]


def test_vertical_depths_are_joined_only_through_a_survey(las, write, read):
    las("DEPT.M GR.API", [[100 + 2 * i, 50 + i] for i in range(5)])
    write("rock.csv", "Well,Depth (m TVDSS),Rock\nA,72,Sand\nA,73,Coal\n")
    with pytest.raises(InputError, match=r"rock\.csv: its depths are TVDSS.*Well, MD and TVDSS"):
        read(label="Rock")
    write("path.csv", "Well,MD (m),TVDSS (m)\nA,100,70\nA,120,80\n")
    [well] = read(label="Rock").wells
    assert well.labels.tolist() == [None, None, "Sand", "Coal", None]
    assert well.survey["TVDSS"].tolist() == [70, 71, 72, 73, 74]
