import pytest

from common.errors import InputError

HEADER = "well,top,base,lithology\n"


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
        (HEADER + "a,330,336.5,7\n", {"labels_unit": "ft"}),
        ("well,uwi,top,base,lithology\nOther,15/9-F1,101,103,7\n", {}),
        ("well,uwi,top,base,lithology\n15/9-F1 Volve,99,101,103,7\n", {}),
        (HEADER + "a,91,93,7\n", {"labels_shift": 10}),
        ("well,top,base,shift,lithology\na,103,105,-2,7\n", {}),
        ("well,top,base,lithology,code\na,101,103,Sand,7\n", {"label": "code"}),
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
        ("a,330,336,Sand\n", "outside the logs.*labels_unit"),
        ("Other,100,102,Sand\n", r"none of its labelled wells \(Other\)"),
    ],
)
def test_refusals(labels, rows, cause):
    with pytest.raises(InputError, match=f"core.csv: .*{cause}"):
        labels(HEADER + rows)


def test_an_interval_of_no_thickness_is_named(labels, caplog):
    assert labels(HEADER + "a,100,102,Sand\na,103,103,Coal\n") == ["Sand"] * 2 + [None] * 3
    assert "no thickness label nothing: a at 103." in caplog.text


def test_label_and_labels_point_to_each_other(read):
    with pytest.raises(InputError, match=r"give --data\.labels core\.csv"):
        read(label="core.csv")
    with pytest.raises(InputError, match=r"LITH: no such table.* --data\.label\."):
        read(labels="LITH")


def test_no_unit_is_ambiguous_where_the_logs_differ(labels, las):
    las("DEPT.F GR.API", [[100, 50]], name="b.las", well="B")
    with pytest.raises(InputError, match=r"--data\.labels_unit"):
        labels(HEADER + "a,100,102,Sand\nB,100,102,Sand\n")
