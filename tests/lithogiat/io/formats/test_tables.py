import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError
from lithogiat.io.formats import tables

FORMS = {
    "clean": "Well,Depth (m),RHOB\nA,1000.5,2.25\nA,1001,2.5\n",
    "semicolons": "WELL;DEPTH_M;rhob\r\nA;1000,5;2,25\r\nA;1001;2,5\r\n\x1a",
    "tabs and units": "well\tMD\tDEN\n\tm\tkg/m³\nA\t1000.5\t2250\nA\t1001\t2500\n",
    "spaces": "# Well  Depth.m  RHOB\nA  1000.5  2.25\nA  1001    2.5\n",
    "title": 'Depth logs, "2024\n\nWell,Depth [m],RHOB,\n,,,\nA,1000.5,2.25,\n\nA,1001,2.5,\n',
    "thousands": 'Well,Depth (m),RHOB\nA,"1,000.5",2.25\nA,"1,001",2.5\n',
    "dotted thousands": "Well;Depth (m);RHOB\nA;1.000,5;2,25\nA;1.001;2,5\n",
    "quoted commas": 'Well,Depth (m),RHOB\nA,"1000,5","2,25"\nA,1001,"2,5"\n',
    "merged cells": 'Well Name,"Depth\n(m below KB)",RHOB\nA,1000.5,2.25\n,1001,2.5\n',
    "total": "Well,Depth (m),RHOB\nA,1000.5,2.25\nA,1001,2.5\nTotal,2001.5,4.75\n",
    "repeated header": "Well,Depth (m),RHOB\nA,1000.5,2.25\nWell,Depth (m),RHOB\nA,1001,2.5\n",
    "full width": "Well,Depth (m),RHOB\nA,1000.5,2.25\nA,\uff11\uff10\uff10\uff11,2.5\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(write, read, form):
    write("logs.csv", FORMS[form])
    [well] = read().wells
    assert (well.name, well.depth.tolist(), well.depth_unit_known) == ("A", [1000.5, 1001], True)
    assert_allclose(well.curves["RHOB"], [2.25, 2.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Depth,GR\n", "no rows"),
        ("Time,GR\n1,2\n", "no header row with a depth column"),
        ("Depth (ms),GR\n1,2\n", "no depth unit"),
        ("Depth,GR\n1 m,2\n2 m,3\n", "such as '1 m'"),
        ('Depth,GR\n"1,234",2\n', "1,234 could mark decimals or thousands"),
        ("Depth,GR\n1,2\n2,5,3\n", "does not have the header's 2 values"),
        ("Depth GR PE\n1 2 3\n2 3\n", "does not have the header's 3 values"),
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


def test_a_sparse_workbook_that_implies_a_giant_grid(tmp_path, read):
    book = openpyxl.Workbook()
    for row in range(1, 1300):
        book.active.cell(row, 16384, 1)
    book.save(tmp_path / "logs.xlsx")
    with pytest.raises(InputError, match="over 20,000,000 cells"):
        read(tmp_path / "logs.xlsx")


def test_a_workbook_that_unpacks_to_a_thousand_times_its_size(tmp_path, read):
    with zipfile.ZipFile(tmp_path / "logs.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", "<si><t>a</t></si>" * 100_000)
    with pytest.raises(InputError, match="unpacks to over 50 times"):
        read(tmp_path / "logs.xlsx")


def test_the_text_of_all_sheets_counts_towards_the_limit(tmp_path, read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BOOK_TEXT", 100)
    book = openpyxl.Workbook()
    for name in "AB":
        book.create_sheet(name).append(["x" * 60])
    book.save(tmp_path / "logs.xlsx")
    with pytest.raises(InputError, match="100 characters of text"):
        read(tmp_path / "logs.xlsx")


def test_a_damaged_workbook(write, read):
    with pytest.raises(InputError, match="not an xlsx workbook"):
        read(write("logs.xlsx", "Depth,GR\n1,2\n"))


def test_a_dataframe_indexed_by_depth_is_read_and_left_untouched(read):
    frame = pd.DataFrame({"DEPT": [2, 1], "NPHI": [20, -999.25], "Rock": ["sand", None]})
    frame = frame.set_index("DEPT")
    before = frame.copy()
    [well] = read(frame, label="rock").wells
    assert_allclose(well.curves["NPHI"], [np.nan, 0.2])
    assert well.labels.tolist() == [None, "sand"]
    assert frame.equals(before)


def test_a_wide_header_over_short_rows_that_implies_a_giant_grid(write, read):
    write("logs.csv", "Depth" + ",x" * 4000 + "\n1" * 30_000)
    with pytest.raises(InputError, match="100,000,000 cells"):
        read()
