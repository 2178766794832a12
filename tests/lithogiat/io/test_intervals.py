import pytest

from common.errors import InputError

HEADER = "well,top (m),base (m),lithology\n"


@pytest.fixture
def labels(las, write, read):
    """The labels at 100, 101 ... 104 m, from an interval table that lies beside the log."""
    las("DEPT.M GR.API", [[100 + i, 50] for i in range(5)], well="15/9-F1 Volve", uwi="15/9-F1")

    def labels(text, **options):
        wells = read(labels=write("core.csv", text), **options)
        assert wells.failures == []
        return wells.wells[0].labels.tolist()

    return labels


def test_an_interval_holds_its_top_but_not_its_base(labels):
    text = HEADER + "15_9-f 1,103,104,SAND\n15/9-F1 Volve,101,102,Sand\na,100,101,Sand\n"
    assert labels(text) == ["Sand", "Sand", None, "Sand", None]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Well;From (ft);To (ft);Facies\na;330;336,5;7\n", {}),
        ("well,top,base,lithology,unit\na,330,336.5,7,ft\n", {}),
        ("well,top,base,lithology,depth_unit\na,330,333,7,ft\na,333,336.5,7,\n", {}),
        ("well,top,base,lithology,depth_unit\na,330,333,7,ft.\na,333,336.5,7,ft MD\n", {}),
        ("well,top,base,lithology,depth_unit\na,330,333,7,F\na,102,103,7,M\n", {}),
        ("well,top (m),base (m),lithology,unit\na,101,103,7,F\n", {}),
        ("well,top,base,lithology\na,330,336.5,7\n", {"labels_unit": "ft"}),
        ("well,top TVDSS,base TVDSS,Top MD (m),Base MD (m),rock\na,1,3,101,103,7\n", {}),
        ("well,uwi,top (m),base,lithology\nOther,15/9-F1,101,103,7\n", {}),
        ("well,uwi,top (m),base,lithology\n15/9-F1 Volve,99,101,103,7\n", {}),
        (HEADER + "a,91,93,7\n", {"labels_shift": 10}),
        ("well,top_m,base_m,shift,lithology\na,103,105,-2,7\n", {}),
        ("well,top_m,base_m,lithology,code\na,101,103,Sand,7\n", {"label": "code"}),
        (HEADER + "a,101,103,7\na,100,105,0\na,103,104,Not cored\n", {"unlabelled": 0}),
    ],
)
def test_units_shifts_and_columns(labels, text, options):
    assert labels(text, **options) == [None, 7, 7, None, None]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,100,102,Sand\na,101,103,Shale\n", "100–102 overlaps 101–103"),
        ("a,100,102,\n", "lithology column is empty"),
        ("a,102,100,Sand\n", "deeper base"),
        ("a,100,?,Sand\n", r"to '\?'"),
        ("a,330,336,Sand\n", "outside the logs"),
        ("Other,100,102,Sand\n", r"none of its labelled wells \(Other\)"),
    ],
)
def test_refusals(labels, rows, cause):
    with pytest.raises(InputError, match=f"core.csv: .*{cause}"):
        labels(HEADER + rows)


def test_an_interval_of_no_thickness_is_named(labels, caplog):
    assert labels(HEADER + "a,100,102,Sand\na,103,103,Coal\n") == ["Sand"] * 2 + [None] * 3
    assert "no thickness, and label nothing: a at 103." in caplog.text


def test_label_and_labels_point_to_each_other(read):
    with pytest.raises(InputError, match=r"give --data\.labels core\.csv"):
        read(label="core.csv")
    with pytest.raises(InputError, match=r"LITH: no such table.* --data\.label\."):
        read(labels="LITH")


@pytest.mark.parametrize("rock_unit", ["Brent", "F", "M"])
def test_a_depth_unit_is_never_assumed(labels, rock_unit):
    text = f"well,top,base,lithology,unit\na,101,103,7,{rock_unit}\n"
    with pytest.raises(
        InputError, match=r"core\.csv: it states no depth unit.*--data\.labels_unit"
    ):
        labels(text)
    assert labels(text, labels_unit="m") == [None, 7, 7, None, None]


@pytest.mark.parametrize(
    ("depths", "cause"),
    [
        ("top (m TVDSS),base (m TVDSS)", "TVDSS, but the logs of .* are in MD"),
        ("Top TWT,Base TWT", "is a time"),
        ("top (m MD),base (m TVD)", "mix MD and TVD"),
    ],
)
def test_other_references_are_never_joined_to_measured_depth(labels, depths, cause):
    with pytest.raises(InputError, match=cause):
        labels(f"well,{depths},lithology\na,101,103,7\n")


@pytest.mark.parametrize(
    "text",
    [
        "All depths are TVDSS\n" + HEADER + "a,101,103,7\n",
        "well,top (m),base (m),reference,rock\na,101,103,TVDSS,7\n",
    ],
)
def test_a_reference_in_the_title_or_a_column_counts(labels, text):
    with pytest.raises(InputError, match="its depths are TVDSS"):
        labels(text)


@pytest.mark.parametrize("interval", ["70.5,71.5", "-70.5,-71.5"])
@pytest.mark.parametrize(("curve", "sign"), [("TVDSS.M", 1), ("Z_LOC.", -1)])
def test_intervals_below_sea_level_follow_the_logs_curve(las, write, read, interval, curve, sign):
    las(f"DEPT.M GR.API {curve}", [[100 + i, 50, sign * (70 + i / 2)] for i in range(5)])
    path = write("core.csv", f"well,top (m TVDSS),base (m TVDSS),lithology\nA,{interval},7\n")
    assert read(labels=path).wells[0].labels.tolist() == [None, 7, 7, None, None]


def test_a_sidetracks_intervals_do_not_label_its_parent(labels):
    rows = "15/9-F1 Volve,15/9-F1,100,101,1\n15/9-F1 Volve T2,15/9-F1,102,104,2\n"
    assert labels("well,uwi,top (m),base (m),rock\n" + rows) == [1, None, None, None, None]


def test_another_code_page_is_read_once_it_is_named(write, read):
    write("a.csv", "井名,深度(m),GR\n西2,10,55\n西2,11,96\n", "gbk")
    path = write("core.csv", "井名,顶深(m),底深(m),岩性\n西2,10,11,泥岩\n西2,11,12,粉砂岩\n", "gbk")
    with pytest.raises(InputError, match=r"--data\.encoding"):
        read(labels=path)
    [well] = read(labels=path, encoding="gbk").wells
    assert (well.name, well.labels.tolist()) == ("西2", ["泥岩", "粉砂岩"])


@pytest.mark.parametrize("title", ["Depth reference: TVDSS", "Lithology of 15/9-19 (TVDSS)"])
def test_a_title_states_the_reference(las, write, read, gamma, title):
    las("DEPT.M GR.API", gamma())
    path = write("core.csv", f"{title}\nwell,top (m),base (m),rock\nA,1500,1510,Sand\n")
    with pytest.raises(InputError, match="its depths are TVDSS"):
        read(labels=path)


@pytest.mark.parametrize("title", ["TD 3,120 m TVDSS", "MD, as TVD was not surveyed"])
def test_a_remark_in_the_title_states_no_reference(las, write, read, gamma, title):
    las("DEPT.M GR.API", gamma())
    path = write("core.csv", f"{title}\nwell,top (m),base (m),rock\nA,1500,1510,Sand\n")
    assert read(labels=path).wells[0].labels[0] == "Sand"


def test_a_first_row_with_typed_units_is_not_lost_as_a_row_of_units(las, write, read, gamma):
    las("DEPT.M GR.API", gamma())
    path = write("core.csv", "well,top,base,rock\nA,1500 m,1510 m,Sand\nA,1510,1520,Coal\n")
    with pytest.raises(InputError, match="the Sand of A runs from '1500 m'"):
        read(labels=path)
