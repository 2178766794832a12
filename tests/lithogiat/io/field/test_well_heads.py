import pytest

from common.errors import InputError


@pytest.fixture
def head(las, read, write):
    las("DEPT.M GR.API", [[100, 10], [101, 90]])
    return lambda text: read(well_heads=write("heads.csv", text)).wells[0].survey.mean().to_dict()


@pytest.mark.parametrize(
    "text",
    [
        "Well,X,Y,KB (m)\nB,1,2,3\nA,606554,6080126,30.48\n",
        "Name;Northing (m);Easting (m);KB (ft)\nA;6080126;606554;100\n",
    ],
)
def test_a_well_gets_its_position_and_rig_floor_in_metres(head, text):
    assert head(text) == pytest.approx({"X": 606554, "Y": 6080126, "KB": 30.48})


def test_a_well_with_no_position_is_named_and_kept(head, caplog):
    assert head("Well,X,Y\nA,0,0\nB,1,2\n") == {}
    assert "heads.csv gives no position, by name or UWI: A" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Well,Latitude,Longitude\nA,60.1,3.2\n", "not degrees"),
        ("Well,X,Y\nA,1,2\nA,3,4\n", "A has 2 positions"),
        ("Well,X,Y,KB\nA,1,2,30 m\n", "'30 m' in KB is no number"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(head, text, message):
    with pytest.raises(InputError, match=rf"heads.csv: .*{message}"):
        head(text)
