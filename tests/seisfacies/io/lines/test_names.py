import pytest

from seisfacies.io.lines.names import match_lines, project_names, stated_names


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("ST85-7", "st85_007_mig", "st85_017_mig"),
        ("ST85-7", "ST85-7.final.PSTM", "ST85-7A"),
        ("ST85-07", "ST8507", "ST85070"),
        ("ST85-7A", "st85_7a_4ms", "st85_7"),
        ("Line 7", "ST85-07", "ST07-85"),
        ("7", "L07_v2", "L02_v7"),
        ("ST85-101", "line101_scaled", "line1010"),
        ("ST85-7", "NPD_ST85-7_kirchhoff_2019", "NPD_ST85-7-2"),
        ("1-11", "1_11", "11-1"),
        ("North tie", "north_tie_stack", "south_tie_stack"),
    ],
)
def test_a_name_finds_its_file_and_no_other(name, right, wrong):
    assert match_lines([name], [[wrong], [right]]) == [[1]]
    assert match_lines([name], [[wrong]]) == [[]]


def test_a_file_goes_to_the_name_that_fits_it_best():
    assert match_lines(["NS-1", "1"], [["ns_01"]]) == [[0], []]


def test_a_text_header_may_name_the_line():
    assert stated_names(["C 1 CROSSLINE: 193", "C 2 LINE NAME: ST85-7  AREA: F3"]) == ["ST85-7"]


@pytest.mark.parametrize(
    ("known", "file", "name"),
    [
        ({"st85_007_mig": "ST85-7"}, ["st85_011A_mig"], "ST85-11A"),
        ({"st85_011A_mig": "ST85-11A"}, ["st85_002_mig"], "ST85-2"),
        ({"GX 7 PSTM": "GX-007"}, ["GX 12 PSTM"], "GX-012"),
        ({"l_105": "L-105"}, ["l_007"], "L-007"),
        ({"st85_007": "ST85-7"}, ["nh90_008"], "nh90_008"),
        ({"file1": "North"}, ["file2"], "file2"),
        ({"a1": "ST-1", "a2": "NH-2"}, ["a3"], "a3"),
        ({"a1": "ST-1", "b": "ST-3"}, ["a3"], "a3"),
    ],
)
def test_an_unpicked_line_is_named_as_the_picked_ones_are(known, file, name):
    assert project_names([*([each] for each in known), file], known) == [*known.values(), name]


def test_names_come_from_text_headers_if_the_picks_use_those():
    assert project_names([["a", "ST-1"], ["b", "NH-4"]], {"a": "ST-1"}) == ["ST-1", "NH-4"]
