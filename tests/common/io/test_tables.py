import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from common.errors import InputError
from common.io import workbooks
from common.io.cells import numbers, texts
from common.io.tables import parse_table, read_tables

FORMS = {
    "clean": "Well,Depth (m),RHOB\n01,1000.5,2.25\n01,1001,2.5\n",
    "semicolons": "WELL;DEPTH_M;rhob\r\n01;1000,5;2,25\r\n01;1001;2,5\r\n\x1a",
    "tabs and units": "well\tDepth\tDEN\n\tm\tg/cm³\n01\t1000.5\t2.25\n01\t1001\t2.5\n",
    "spaces": "# Well  Depth (m KB)  RHOB\n01  1000.5  2.25\n01  1001\t2.5\n",
    "tabs over spaces": "Well\tDepth(m)\tRHOB\n01\t1000.5  2.25\n01 1001 2.5\n",
    "spaces over commas": "# Well Depth(m) RHOB\n# ----\n01,1000.5,2.25\n01,1001,2.5\n",
    "title": 'Depth logs, "2024\n\nWell,Depth [m],RHOB,\n,,,\n01,1000.5,2.25,\n\n01,1001,2.5,\n',
    "thousands": 'Well,Depth (m),RHOB\n01,"1,000.5",2.25\n01,"1,001",2.5\n',
    "dotted thousands": "Well;Depth (m);RHOB\n01;1.000,5;2,25\n01;1.001;2,5\n",
    "quoted commas": 'Well,Depth (m),RHOB\n01,"1000,5","2,25"\n01,1001,"2,5"\n',
    "merged cells": 'Well,"Depth\n(m below KB)",RHOB\n01,1000.5,2.25\n,1001,2.5\n',
    "total": "Well,Depth (m),RHOB\n01,1000.5,2.25\n01,1001,2.5\nTotal,2001.5,4.75\n",
    "comment": "Well,Depth (m),RHOB\n01,1000.5,2.25\n# a, b, c, 4\n01,1001,2.5\n",
    "repeated header": "Well,Depth (m),RHOB\n01,1000.5,2.25\nWell,Depth (m),RHOB\n01,1001,2.5\n",
    "full width": "Well,Depth (m),RHOB\n01,1000.5,2.25\n01,\uff11\uff10\uff10\uff11,2.5\n",
}


def has_depth(columns):
    return any(column.heading.stem == "depth" for column in columns)


@pytest.fixture
def read(tmp_path):
    def read(text, untitled=False):
        (tmp_path / "a.csv").write_bytes(text.encode())
        [table] = read_tables(
            tmp_path / "a.csv", has_depth, lambda c: c.heading.stem == "well", untitled=untitled
        )
        return table

    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(read, form):
    well, depth, density = read(FORMS[form]).columns
    assert texts(well.cells, fill_down=True).tolist() == ["01", "01"]
    assert (numbers(depth.cells).tolist(), depth.heading.unit) == ([1000.5, 1001], "m")
    assert numbers(density.cells).tolist() == [2.25, 2.5]


@pytest.mark.parametrize(
    "text",
    [
        "10 20 -999.25\n10 21 813.5\n",
        "Picks of 3 May\n10,20,#N/A\n10,21,813.5\n",
        "10\t20\t\n! A comment\n10\t21\t813,5\n",
        '"10";"20";"1e30"\n"10";"21";"813,5"\n',
        "10  20  -999,25\n10  21  813,5\n",
    ],
)
def test_a_table_with_no_header(read, text):
    columns = read(text, untitled=True).columns
    assert_array_equal([numbers(c.cells) for c in columns], [[10, 10], [20, 21], [np.nan, 813.5]])
    assert read(text).columns == []


def test_quoted_names_that_the_header_leaves_out_shift_nothing(read):
    table = read('A title\n# "X"\t"Depth"\n# - - -\n"Top A"\t1\t2\n')
    assert [(c.name, c.cells[0]) for c in table.columns] == [("", "Top A"), ("X", 1), ("Depth", 2)]
    assert table.preamble == "A title"


def test_a_well_called_number_one_is_no_comment(read):
    assert read("Well,Depth\n#1,5\n#1,6\n").columns[1].cells.tolist() == [5, 6]


def test_a_decimal_comma_far_below_the_first_rows(read):
    table = read("Depth;RHOB\n" + "1;\n" * 2000 + "2;2,250\n")
    assert numbers(table.columns[1].cells)[-1] == 2.25


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Depth,GR\n", "no rows"),
        ('Depth,GR\n"1,234",2\n', "1,234 could mark decimals or thousands"),
        ("Depth;GR\n987;2\n1,004;2\n", "1,004 could mark decimals or thousands"),
        ("Depth,GR\n1,2\n2,5,3\n", "does not have 2 values"),
        ("Depth GR PE\n1 2 3\n2 3\n", "does not have 3 values"),
        ("Well Depth GR\nft API\nA 2 3\n", "row of units has gaps"),
        ("Depth" + ",x" * 4000 + "\n1" * 30_000, "100,000,000 cells"),
        ("1 " * 100_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_ambiguous_tables_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=f"a.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize("end", ["20", "20,5,1", "20,5,173."])
def test_a_table_that_is_cut_off(read, end):
    text = "Depth,PE,GR\n" + "".join(f"{depth},5,173.{depth % 10}\n" for depth in range(20))
    with pytest.raises(InputError, match="cut off in its last row"):
        read(text + end)
    assert len(read(text + end + "\n").columns[0].cells) == 21
    assert len(read(text.rstrip()).columns[0].cells) == 20


def test_a_last_number_with_fewer_decimals_is_whole_where_none_is_padded(read):
    text = "Depth,RHOB\n" + "".join(f"{depth},2.2{1 + depth % 9}\n" for depth in range(20))
    assert read(text + "20,2.3").columns[1].cells[-1] == 2.3


def test_a_sparse_workbook_that_implies_a_giant_grid(tmp_path):
    book = openpyxl.Workbook()
    for row in range(1, 1300):
        book.active.cell(row, 16384, 1)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="over 20,000,000 cells"):
        read_tables(tmp_path / "a.xlsx", has_depth)


def test_a_workbook_that_unpacks_to_a_thousand_times_its_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", "<si><t>a</t></si>" * 100_000)
    with pytest.raises(InputError, match="unpacks to over 50 times"):
        read_tables(tmp_path / "a.xlsx", has_depth)


def test_the_text_of_all_sheets_counts_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_TEXT", 100)
    book = openpyxl.Workbook()
    for name in "AB":
        book.create_sheet(name).append(["x" * 60])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="100 characters of text"):
        read_tables(tmp_path / "a.xlsx", has_depth)


def test_a_damaged_workbook(tmp_path):
    (tmp_path / "a.xlsx").write_text("Depth,GR\n1,2\n")
    with pytest.raises(InputError, match="not an xlsx workbook"):
        read_tables(tmp_path / "a.xlsx", has_depth)


@pytest.mark.parametrize("depth", ["", "n/a"])
def test_a_first_row_with_no_number_is_no_row_of_units(depth):
    text = f"Well,Top,Formation\nA-1,{depth},Sand\nA-1,102.5,Shale\n"
    well, _, formation = parse_table(text, lambda header: header[0].name == "Well").columns
    assert (well.unit, list(formation.cells)) == ("", ["Sand", "Shale"])
