import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.classes import NO_CLASS
from common.errors import InputError
from seisfacies.io.survey import Line


def trace(labels, column=0):
    section = labels.section(Line("inline", 0))
    return "".join("." if value == NO_CLASS else str(value) for value in section[:, column])


@pytest.fixture
def picked(tmp_path, write_segy, labels_of):
    """Labels from named texts, on a survey sampled at 100, 104, ... 128."""

    def picked(options=None, **texts):
        for name, text in texts.items():
            (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
        return labels_of(write_segy(start=100), tmp_path, **(options or {}))

    return picked


def test_horizons_are_ordered_where_they_overlap(picked):
    labels = picked(a="10 20 109", b="10 20 104\n10 21 120\n10 22 124")
    assert labels.classes == {0: "Above b", 1: "b to a", 2: "Below a"}
    assert labels.tops == {1: "b", 2: "a"}
    assert trace(labels) == "01122222"


def test_an_unpicked_horizon_is_no_pinch_out(picked):
    labels = picked(a="10 20 104\n10 21 104", b="10 20 112", c="10 20 120\n10 21 120")
    assert [trace(labels, n) for n in range(3)] == ["01122333", "0....333", "........"]


def test_two_picks_on_one_trace_are_no_label(picked):
    assert trace(picked(a="10 20 104\n10 20 120\n10 21 104")) == "........"


@pytest.mark.parametrize(
    "text",
    [
        "600503 6000248 110\n600510 6000255 125",
        "600500.5 6000250 -110",
        "10 20 0.110",
        "Inline,Crossline,Time (s)\n10,20,0.110",
        "10 20 110\n10 21 0\n99 20 110",
    ],
)
def test_coordinates_signs_units_and_strays(picked, text):
    labels = picked(top=text)
    assert (trace(labels), labels.coverage.sum()) == ("00011111", 1)


def test_feet_are_converted(picked):
    assert trace(picked({"vertical_unit": "m"}, a="IL XL Z (ft)\n10 20 361")) == "00011111"


def test_a_crop_keeps_the_class_numbers(picked):
    labels = picked({"crosslines": (21, 25)}, a="10 20 104", b="10 20 112\n10 21 112")
    assert trace(labels) == "...22222"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("500 550 110", r"500 to 500.*inlines 10 to 13"),
        ("X Y Z\n374667 4541269 110", r"X 374667 to 374667.*X 600500.5 to 600625.5"),
        ("10 20 900", r"Z 900 to 900.*100 to 128 ms"),
        ("IL XL Depth\n10 20 110", "in depth, but the survey is in ms"),
        ("IL XL X Y Z\n10 20 600625 6000325 110", "at different traces"),
    ],
)
def test_horizons_of_another_survey_are_refused(picked, text, cause):
    with pytest.raises(InputError, match=f"(?s){cause}"):
        picked(top=text)


WORDS = ["10", "20", "110", "-110.5", "600500", "6000250", "1e30", "nan", "", "a", '"', "#", "1,5"]
TITLES = ["", "X Y Z", "IL,XL,Z,Name", "INLINE : 1 XLINE :", "PROFILE a TYPE 1", "# 1: X\n# 2: Y"]


@given(
    st.sampled_from(TITLES),
    st.sampled_from(" ,;\t"),
    st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=6), max_size=3),
)
def test_any_text_is_read_or_refused(tmp_path_factory, write_segy, labels_of, title, gap, rows):
    path = tmp_path_factory.mktemp("horizons") / "top.txt"
    path.write_text("\n".join([title, *map(gap.join, rows)]), encoding="utf-8")
    try:
        labels = labels_of(write_segy(start=100), path)
    except InputError:
        return
    assert labels.lines
