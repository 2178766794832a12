from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from common.errors import InputError
from seisfacies.io.horizons.writing import write_horizons
from seisfacies.io.labels.base import UNLABELLED
from seisfacies.io.survey import Line


def trace(labels, column=0):
    section = labels.section(Line("inline", 0))
    return "".join("." if value == UNLABELLED else str(value) for value in section[:, column])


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


def test_crossing_picks_are_masked_and_counted(picked, caplog):
    labels = picked(a="10 20 104\n10 21 104\n10 22 120", b="10 20 112\n10 21 112\n10 22 112")
    assert trace(labels, 2) == "000..222"
    assert "cross on 1 " in caplog.text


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


def export(folder, geometry, facies, names, shift=0.5):
    """Write the tops of units 1 and on, each `shift` above its first sample."""
    tops = {
        name: np.where((facies == n).any(axis=2), (facies == n).argmax(axis=2) - shift, np.nan)
        for n, name in enumerate(names, 1)
    }
    write_horizons(folder, geometry, {name: top.astype(np.float32) for name, top in tops.items()})


def as_cube(labels):
    return np.stack([labels.section(Line("inline", row)).T for row in range(4)])


@given(
    facies=arrays(int, (4, 6, 8), elements=st.integers(0, 3)).map(np.sort).filter(np.any),
    shift=st.sampled_from([0, 1e-6, 0.37, 0.999999]),
    axis=st.sampled_from([(0, 4000), (-8, 500), (1000, 3048)]),
    has_xy=st.booleans(),
)
def test_written_horizons_read_back(
    tmp_path_factory, write_segy, survey_of, labels_of, facies, shift, axis, has_xy
):
    fields = None if has_xy else lambda *_: {181: 0, 185: 0}
    cells = product(range(-2, 2), range(20, 26))
    segy = write_segy(cells, start=axis[0], interval=axis[1], fields=fields)
    folder, names = tmp_path_factory.mktemp("horizons"), ["../砂岩 a", "..\\砂岩 A", "CON"]
    export(folder, survey_of(segy).geometry, facies, names, shift)
    assert len({path.name.lower() for path in folder.glob("*.xyz")}) == 3
    labels = labels_of(segy, folder)
    assert list(labels.tops.values()) == names
    # A trace without any point may as well lie outside the prediction.
    assert_array_equal(as_cube(labels), np.where(facies.any(2, keepdims=True), facies, UNLABELLED))


@pytest.fixture
def exported(tmp_path, write_segy, survey_of):
    """Three tops, of which the second is absent from the first trace."""
    facies = np.tile([0, 0, 1, 1, 2, 2, 3, 3], (4, 6, 1))
    facies[0, 0, 4:6] = 1
    segy = write_segy()
    export(tmp_path, survey_of(segy).geometry, facies, "abc")
    return segy


@pytest.mark.parametrize(
    ("removed", "expected"),
    [("*.charisma", "00111133"), ("*.xyz", "00....33"), ("c.*", "00......")],
)
def test_only_a_whole_set_vouches_for_pinch_outs(exported, labels_of, tmp_path, removed, expected):
    for path in tmp_path.glob(removed):
        path.unlink()
    assert trace(labels_of(exported, tmp_path)) == expected


def test_deleted_points_are_no_pinch_out(exported, labels_of, tmp_path):
    (tmp_path / "b.charisma").unlink()
    (tmp_path / "b.xyz").write_bytes((tmp_path / "b.xyz").read_bytes().rsplit(b"\n", 2)[0])
    assert as_cube(labels_of(exported, tmp_path))[3, 5, 4] == UNLABELLED


def test_an_outcrop_is_no_pinch_out_and_depth_decides_the_order(
    write_segy, survey_of, labels_of, tmp_path
):
    segy, upper, lower = write_segy(), np.full((4, 6), 1.5), np.full((4, 6), 5.5)
    upper[0, 0] = -np.inf
    write_horizons(tmp_path, survey_of(segy).geometry, {"lower": lower, "upper": upper})
    labels = labels_of(segy, tmp_path)
    assert (trace(labels), trace(labels, 1)) == ("......22", "00111122")


def test_a_cropped_prediction_labels_only_its_window(write_segy, survey_of, labels_of, tmp_path):
    segy = write_segy()
    export(
        tmp_path, survey_of(segy, samples=(8, 20)).geometry, np.tile([0, 0, 1, 1], (4, 6, 1)), "a"
    )
    assert trace(labels_of(segy, tmp_path)) == "..0011.."


def test_written_layouts(exported, tmp_path):
    charisma, xyz = ((tmp_path / name).read_text("utf-8") for name in ("a.charisma", "a.xyz"))
    assert " ".join(charisma.split()[:9]) == "INLINE : 10 XLINE : 20 600500.50 6000250.00 6.000"
    assert "# Z is positive down.\n# X Y Z (ms)\n    600500.50   6000250.00      6.000\n" in xyz
