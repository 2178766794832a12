import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

nan = np.nan


def test_files_group_by_uwi_and_then_by_name(las, read):
    identities = [
        ("A", "42-501-20130"),
        ("A run 2", "4250120130"),
        ("a", ""),
        ("B", "1"),
        ("B", "2"),
    ]
    for i, (well, uwi) in enumerate(identities):
        las("DEPT.M GR.API", [[i, 10]], name=f"{i}.las", well=well, uwi=uwi)
    found = {well.name: well.depth.tolist() for well in read().wells}
    assert found == {"A": [0, 1, 2], "B (1)": [3], "B (2)": [4]}


def test_placeholders_join_no_wells(las, read):
    for name in "x/logs.las", "y/logs.las", "z.las":
        las("DEPT.M GR.API", [[1, 10]], name=name, well="UNKNOWN", uwi="000000")
    assert [well.name for well in read().wells] == ["x/logs", "y/logs", "z"]


def test_unnamed_files_in_two_folders_stay_apart_however_they_are_spelled(write, read):
    for name in "x/Run 1.csv", "y/run_1.csv":
        write(name, "Depth,GR\n1,10\n")
    assert [well.name for well in read().wells] == ["x/Run 1", "y/run_1"]


def test_sheets_that_were_never_renamed_join_no_wells(tmp_path, read):
    for stem in "ab":
        with pd.ExcelWriter(tmp_path / f"{stem}.xlsx") as book:
            for sheet in "Sheet1", "Sheet2":
                pd.DataFrame({"Depth": [1], "GR": [10]}).to_excel(book, sheet_name=sheet)
    names = [well.name for well in read(tmp_path).wells]
    assert names == ["a Sheet1", "a Sheet2", "b Sheet1", "b Sheet2"]


def test_repeats_are_averaged_and_labels_that_disagree_are_dropped(las, read):
    las("DEPT.M GR.API LITH.", [[1, 10, 1], [2, 20, 1], [2, 40, 2], [1, -999.25, 1]])
    [well] = read(label="LITH").wells
    assert (well.curves["GR"].tolist(), well.labels.tolist()) == ([10, 30], [1, None])


def test_a_second_grid_is_interpolated_but_not_across_its_gap(las, read):
    las("DEPT.M GR.API", [[depth, 50] for depth in range(16)])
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


def test_a_table_of_tops_adds_no_depths(las, write, read):
    las("DEPT.M GR.API", [[1, 50]])
    write("0 tops.csv", "Well,Surface,MD\na,Brent,900\n")
    [well] = read().wells
    assert (well.name, well.depth.tolist()) == ("A", [1])
