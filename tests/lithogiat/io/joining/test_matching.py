import pandas as pd
import pytest

API = "42-501-20130"


@pytest.fixture
def names(las, read, gamma):
    """The wells that files make, each given as a name and a UWI. No two files overlap."""

    def names(*identities):
        for i, (well, uwi) in enumerate(identities):
            las("DEPT.M GR.API", gamma(top=1500 + 100 * i), name=f"{i}.las", well=well, uwi=uwi)
        return [well.name for well in read().wells]

    return names


@pytest.mark.parametrize(
    "other",
    [
        ("Wren 1", ""),
        ("WREN-1", "4250120130"),
        ("Wren 1 run 2", API),
        ("J. Wren #1", API),
        ("Wren 1 Appraisal", API),
        ("", API),
        (API, ""),
    ],
)
def test_files_of_one_well_are_joined(names, other):
    assert names(("Wren 1", API), other) == ["Wren 1"]


@pytest.mark.parametrize("name", ["Wren 1 ST1", "Wren 1A", "Wren 1 Sidetrack", "Wren 12", "Teal 1"])
def test_a_uwi_does_not_join_other_names(names, caplog, name):
    assert set(names(("Wren 1", API), (name, API))) == {"Wren 1", name}
    assert "kept as separate wells" in caplog.text


@pytest.mark.parametrize("uwi", ["TBD", "N/A", "00-000-00000", "9999999999", "4.25E+13"])
def test_a_placeholder_is_no_uwi(names, uwi):
    assert names(("Wren 1", uwi), ("Teal 2", uwi), ("", uwi), ("", uwi)) == [
        "2",
        "3",
        "Teal 2",
        "Wren 1",
    ]


def test_namesakes_with_two_uwis_take_no_third_file(names):
    assert names(("B", "1"), ("B", "2"), ("B", "")) == ["B", "B (1)", "B (2)"]


@pytest.mark.parametrize("pair", [("A-1", "A1"), ("W1.1", "W1-1"), ("AB 1", "Ab 1")])
def test_names_that_are_equal_only_when_folded_stay_apart(names, pair):
    assert set(names(*((name, "") for name in pair))) == set(pair)


def test_two_spellings_are_joined_where_the_logs_bear_it_out(las, read, gamma):
    las("DEPT.M GR.API", gamma(), well="Wren-1")
    las("DEPT.M GR.API", gamma(top=1550), name="b.las", well="WREN 1")
    [well] = read().wells
    assert (well.name, well.depth[-1]) == ("Wren-1", 1649.5)


@pytest.mark.parametrize("pair", [("15/9-1 A", "15/9-1A"), ("1/2-34", "12/3-4"), ("B 1a", "B 1A")])
def test_different_logs_do_not_join_two_spellings(las, read, gamma, pair):
    las("DEPT.M GR.API", gamma(), well=pair[0])
    las("DEPT.M PE.", [[1500, 3]], name="b.las", well=pair[1])
    assert {well.name for well in read().wells} == set(pair)


@pytest.mark.parametrize("density", ["Remark", "Density"])
def test_core_in_another_spelling_labels_the_one_well_that_fits(las, write, read, gamma, density):
    las("DEPT.M GR.API RHOB.G/C3", [[*row, 2 + row[1] / 300] for row in gamma()], well="15/9-1 A")
    write("rocks.csv", f"Well,Depth (m),{density},Rock\n15_9-1a,1500,2.65,Sand\n")
    [well] = read(label="Rock").wells
    assert (well.name, well.labels[0]) == ("15/9-1 A", "Sand")


def test_core_that_fits_two_wells_labels_neither(las, write, read, gamma):
    las("DEPT.M GR.API", gamma(), well="A-1")
    las("DEPT.M PE.", [[1500, 3]], name="b.las", well="A1")
    write("core.csv", "Well,Depth (m),Rock\na 1,1500,Sand\n")
    labels = {well.name: well.labels[0] for well in read(label="Rock").wells}
    assert labels == {"A-1": None, "A1": None, "a 1": "Sand"}


def test_a_file_that_is_only_called_after_a_well_adds_its_logs(las, write, read, gamma):
    las("DEPT.M GR.API", gamma(), well="15/9-1")
    write("15_9-1.csv", "Depth (m),PE\n1500,3\n")
    [well] = read().wells
    assert (well.name, well.curves["PE"][0]) == ("15/9-1", 3)


def test_a_table_with_two_spellings_gives_one_well_only_its_own(names, write, read):
    names(("15/9-1 A", ""))
    rows = "15/9-1 A,1500,1510,Coal\n15/9-1 a,1510,1520,Lime\n15/9-1A,1520,1530,Sand\n"
    wells = read(labels=write("core.csv", f"well,top (m),base,rock\n{rows}"))
    assert (set(wells.wells[0].labels), wells.unmatched) == ({"Coal", "Lime", None}, ["15/9-1A"])


def test_an_api_number_may_end_in_zeros_but_not_in_a_sidetrack(names):
    found = names(("B", API), ("B", f"{API}-00-00"), ("B", f"{API}-01-00"))
    assert found == [f"B ({API})", f"B ({API}-01-00)"]


@pytest.mark.parametrize("name", ["Enter well name", "<WELL_NAME>", "Not given"])
def test_a_prompt_left_in_the_header_is_no_name(names, name):
    assert names((name, ""), (name, "")) == ["0", "1"]


def test_a_row_in_another_case_stays_in_its_well(write, read):
    write("a.csv", "Well,Depth,GR\nWren,1,5\nWREN,2,6\nWren,3,7\nWren,4,8\nWren,5,9\n")
    assert [len(well.depth) for well in read().wells] == [5]


def test_intervals_go_to_the_well_that_is_spelled_as_they_are(names, write, read):
    names(("A-1", ""), ("A1", ""))
    path = write("core.csv", "well,top (m),base,rock\nA1,1500,1700,Coal\na 1,1500,1700,Sand\n")
    wells = read(labels=path)
    assert ([well.labels[0] for well in wells.wells], wells.unmatched) == ([None, "Coal"], ["a 1"])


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


def test_sheets_that_are_named_for_their_contents_are_of_the_files_well(tmp_path, read):
    for stem in "ab":
        with pd.ExcelWriter(tmp_path / f"{stem}.xlsx") as book:
            pd.DataFrame({"Depth": [1], "GR": [10]}).to_excel(book, sheet_name="Logs")
            pd.DataFrame({"Depth": [1], "DEN": 2.7, "Rock": stem}).to_excel(book, sheet_name="Core")
    found = read(tmp_path, label="Rock")
    assert [(well.name, *well.labels) for well in found.wells] == [("a", "a"), ("b", "b")]
    assert found.used == ["GR"]
