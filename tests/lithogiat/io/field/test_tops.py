import pytest

from common.errors import InputError


@pytest.fixture
def zones(las, read, write):
    las("DEPT.M GR.API TVDSS.M", [[depth, depth, depth - 30] for depth in (100, 101, 102, 103)])
    return lambda text, **given: read(tops=write("tops.csv", text), **given).wells[0].zone.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Well,Top MD (m),Formation\nA,101,Upper\nA,103,Lower\n",
        "well;surface;MD [m]\na;Lower;102,5\na;Upper;100,5\nB;Other;1\n",
        "Well,Top,Depth (ft)\nA,Upper,330\nA,Lower,337\nA,Absent,-999.25\nA,Eroded,\n",
        "Well,Zone,TVDSS (m)\nA,Upper,-71\n,Lower,-73\n",
        "Well,Formation,Top (m)\nA,Group,101\nA,Upper,101\nA,Lower,103\n",
        "# Unit in depth: m\nVERSION 2\nBEGIN HEADER\nMD\nType\nSurface\nWell\nEND HEADER\n"
        '101 Horizon "Upper" "A"\n102 Other "OWC" "A"\n103 Horizon "Lower" "A"\n',
    ],
)
def test_a_zone_runs_from_its_top_to_the_next(zones, text):
    assert zones(text) == ["", "Upper", "Upper", "Lower"]


def test_a_zone_ends_at_its_base_and_keeps_a_numeric_name(zones):
    assert zones("Well,Zone,Top (m),Base (m)\nA,1.10,100,102\n") == ["1.10", "1.10", "", ""]


def test_a_well_with_no_tops_is_named_and_kept(zones, caplog):
    assert zones("Well,Top (m),Formation\nB,101,Upper\n") == [""] * 4
    assert "tops.csv gives no zone, by name, UWI and depth: A" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Well,Top,Formation\nA,101,Upper\n", "states no depth unit"),
        ("Well,Top (m)\nA,101\n", "no header row with a depth and a name"),
        ("Well,Top (m),Formation\nA,101,Upper\nA,103 m,Lower\n", "'103 m' in Top .* is no number"),
        ("Well,Top TWT (ms),Formation\nA,101,Upper\n", "is a time"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(zones, text, message):
    with pytest.raises(InputError, match=rf"tops.csv: .*{message}"):
        zones(text)
