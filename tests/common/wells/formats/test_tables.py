import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError

HEADINGS = {
    "brackets": "Well,Depth (ft),GR\nA,100,5\n",
    "suffix": "GR,MD_ft,Well\n5,100,A\n",
    "units row": "Well\tDEPT\tGR\n\tfeet\tAPI\nA\t100\t5\n",
    "unit column": "Well,Depth,Units,GR\nA,100,ft,5\n",
    "title": "All depths in feet\nWell,Depth,GR\nA,100,5\n",
    "vertical first": "Well,Depth (m TVDSS),Depth (ft MD),GR\nA,2,100,5\n",
    "time first": "Well,Depth (ms),Depth (ft),GR\nA,2,100,5\n",
    "both units": "Well,Depth (ft),Depth (m),GR\nA,100,30.48,5\n",
}


@pytest.mark.parametrize("form", HEADINGS)
def test_the_depth_is_the_column_that_says_so(write, read, form):
    write("logs.csv", HEADINGS[form])
    [well] = read().wells
    assert (well.name, well.depth.tolist(), well.curves["GR"][0]) == ("A", [30.48], 5)


def test_two_candidates_for_the_depth_need_the_users_word(write, read):
    write("logs.csv", "Core depth (m),Depth (m),GR\n10,12,5\n")
    with pytest.raises(InputError, match=r"differ.*--data\.depth_column"):
        read()
    assert read(depth_column="depth").wells[0].depth.tolist() == [12]


def test_a_depth_under_an_unknown_heading_can_be_named(write, read):
    write("logs.csv", "GR,Tiefe (m)\n5,12\n")
    with pytest.raises(InputError, match=r"--data\.depth_column"):
        read()
    assert read(depth_column="Tiefe").wells[0].depth.tolist() == [12]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Time,GR\n1,2\n", "no column is headed Depth"),
        ("Depth (ms),GR\n1,2\n", "is a time"),
        ("Depth (fathoms),GR\n1,2\n", "no known depth unit"),
        ("Depth (10 ft),GR\n1,2\n", "no known depth unit"),
        ("Depth,GR\n1 m,2\n2 m,3\n", "such as '1 m'"),
        ("Depth (m),GR,Depth (m),RHOB\n1500,40,1700,2.2\n", r"Depth \(m\) twice"),
        ("Depth,GR,Depth,GR\n1500,40,1500,90\n", "Depth twice"),
        ("Depth,GR,Depth_RHOB,RHOB\n1500,40,1700,2.2\n", "if these are two tables"),
        ("Top,Base,GR\n5,4,40\n", "from 5 up to 4"),
        ("Site,Depth,GR\nA,1,5\nA,2,5\nA,3,5\nB,1,6\nB,2,6\n", "Name that column Well"),
    ],
)
def test_ambiguous_tables_name_the_cause(write, read, text, cause):
    write("logs.csv", text)
    with pytest.raises(InputError, match=f"logs.csv: .*{cause}"):
        read()


def test_numeric_well_names_stay_apart(write, read):
    write("logs.csv", "Well,Depth,GR\n0012,1,5\n12,1,6\n1.1,1,7\n1.10,1,8\n")
    assert [well.name for well in read().wells] == ["0012", "1.1", "1.10", "12"]


def test_an_accent_that_macos_stores_apart_gives_the_same_name(write, read):
    write("logs.csv", "Well,Depth,Rock\nA\u030are,1,Gre\u0300s\n")
    [well] = read(label="Rock").wells
    assert (well.name, well.labels[0]) == ("\xc5re", "Gr\xe8s")


def test_an_unstated_depth_unit_is_not_guessed(write, read):
    write("logs.csv", "Depth,GR\n1000,5\n")
    [unknown], [feet] = read().wells, read(depth_unit="ft").wells
    assert (unknown.depth[0], unknown.depth_unit_known) == (1000, False)
    assert (feet.depth[0], feet.depth_unit_known) == (304.8, True)


def test_a_workbook_with_a_well_per_sheet(tmp_path, read):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    for name, gr in ("井 1", 10.5), ("B", "20,5"):
        sheet = book.create_sheet(name)
        for row in ["Logs"], [], ["Depth", "GR"], ["ft", "API"], [100, gr]:
            sheet.append(row)
    book.save(tmp_path / "logs.xlsx")
    wells = read(tmp_path / "logs.xlsx").wells
    found = [(well.name, well.depth[0], well.curves["GR"][0]) for well in wells]
    assert found == [("B", 30.48, 20.5), ("井 1", 30.48, 10.5)]


def test_a_dataframe_indexed_by_depth_is_read_and_left_untouched(read):
    frame = pd.DataFrame({"DEPT": [2, 1], "NPHI": [20, -999.25], "Rock": ["sand", None]})
    frame = frame.set_index("DEPT")
    before = frame.copy()
    [well] = read(frame, label="rock").wells
    assert_allclose(well.curves["NPHI"], [np.nan, 0.2])
    assert well.labels.tolist() == [None, "sand"]
    assert frame.equals(before)


def rows(prefix, logs):
    return "".join(f"{prefix}{depth},{gr}\n" for depth, gr in logs)


@pytest.mark.parametrize("api", ["4.2999E+13", "42999000000000", "TBD"])
@pytest.mark.parametrize("top", [1500, 1800])
@pytest.mark.parametrize("names", [("", ""), ("Wren 1", "Teal 2")])
def test_rounded_api_numbers_join_no_wells(write, read, gamma, api, top, names):
    logs = gamma(0), gamma(1, top)
    body = "".join(rows(f"{name},{api},", log) for name, log in zip(names, logs, strict=True))
    write("logs.csv", "Well,API,Depth (m),GR\n" + body)
    found = sorted(well.curves["GR"][0] for well in read().wells)
    assert found == sorted(log[0][1] for log in logs)


@pytest.mark.parametrize("bores", [("Wren-1", "Wren-1 ST2"), ("OH", "ST2"), ("", "ST2")])
def test_each_wellbore_is_a_log(write, read, gamma, bores):
    body = "".join(rows(f"Wren-1,{bore},", gamma(seed)) for seed, bore in enumerate(bores))
    write("logs.csv", "Well,Wellbore,Depth (m),GR\n" + body)
    found = {well.name: well.curves["GR"][0] for well in read().wells}
    assert found == {"Wren-1": gamma(0)[0][1], "Wren-1 ST2": gamma(1)[0][1]}


def test_depths_that_are_logged_twice_are_not_averaged(write, read, gamma):
    body = rows("A,1,", gamma(0)) + rows("A,2,", gamma(1, count=50))
    write("logs.csv", "Well,Leg,Depth (m),GR\n" + body)
    with pytest.raises(
        InputError, match=r"depths of A start again where Leg changes.*Wellbore.*Run"
    ):
        read()
    write("logs.csv", "Well,Wellbore,Depth (m),GR\n" + body)
    assert [well.name for well in read().wells] == ["A 1", "A 2"]
    write("logs.csv", "Well,Run,Depth (m),GR\n" + body)
    assert read().wells[0].curves["GR"].tolist() == [gr for _, gr in gamma(0)]


@pytest.mark.parametrize("header", ["Top (ft),Bottom (ft)", "TopDepth_ft,BotDepth_ft"])
def test_one_row_a_bed(write, read, header):
    write("beds.csv", f"Well,{header},GR,Rock\nA,110,140,90,Shale\nA,100,110,30,Sand\n")
    [well] = read(label="Rock").wells
    assert_allclose(well.beds / 0.3048, [[100, 110], [110, 140]])
    assert_allclose(well.depth / 0.3048, [105, 125])
    assert (well.curves["GR"].tolist(), well.labels.tolist()) == ([30, 90], ["Sand", "Shale"])


def test_the_top_and_base_of_a_formation_make_no_beds(write, read, gamma):
    write("a.csv", "Top,Base,TVD (m),GR\n" + rows("1400,1700,", gamma()))
    [well] = read().wells
    assert (len(well.depth), well.reference, well.beds) == (200, "TVD", None)


def test_a_second_column_of_names_tells_namesakes_apart(write, read):
    write("a.csv", "Well Name,Well ID,Depth,GR\nWren,7,1,5\nWren,8,2,6\nTeal,9,1,7\n")
    assert [well.name for well in read().wells] == ["Teal", "Wren 7", "Wren 8"]
