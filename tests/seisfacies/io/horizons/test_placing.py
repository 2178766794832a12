import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import InputError

# The survey's unit, a title for Z, and what one of the survey's units is under that title.
UNITS = [
    ("ms", "TWT", 1),
    ("ms", "Z", -1),
    ("ms", "Time (s)", 1e-3),
    ("ms", "Z", 1e-3),
    ("ms", "OWT_ms", 0.5),
    ("m", "Depth (ft TVDSS)", 1 / 0.3048),
    ("m", "Elevation [m]", -1),
    ("ft", "TVDSS_m", 0.3048),
]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["A", "H4.1"]), st.integers(10, 13), st.integers(20, 25)),
        st.integers(100, 990),
        min_size=1,
    ),
    st.sampled_from(UNITS),
    st.sampled_from([["Inline", "Xline"], ["X", "Y"], ["Inline", "Xline", "X", "Y"]]),
    st.sampled_from([",.", ";,", "\t.", "\t,", " ."]),
    st.randoms(),
)
def test_any_unit_order_and_layout_reads_back(
    read, picks_of, geometry_of, picks, unit, place, marks, random
):
    (ours, z_title, factor), (delimiter, mark) = unit, marks
    titles = random.sample([*place, "Horizon", z_title, "Amplitude"], len(place) + 3)
    lines, right = [delimiter.join(titles)], {}
    for (name, il, xl), z in picks.items():
        numbers = {"X": 600_003.5 + 25 * xl, "Y": 5_999_998.5 + 25 * il, z_title: z * factor}
        row = {title: f"{number:.6f}".replace(".", mark) for title, number in numbers.items()}
        row |= {"Inline": il, "Xline": xl, "Horizon": name, "Amplitude": 7}
        lines.append(delimiter.join(str(row[title]) for title in titles))
        right.setdefault(name, {})[il, xl] = z
    assert picks_of(read("\n".join(lines), geometry_of(ours))) == right


@pytest.mark.parametrize("null", ["-1", "0", "-100", "-999.25", "99999", "1e30", "null", "555"])
def test_nulls_are_no_picks(read, picks_of, null):
    sources = read(f"10 20 80\n10 21 84\n10 22 {null}", unlabelled=555)
    assert picks_of(sources) == {"top": {(10, 20): 80, (10, 21): 84}}
    assert "Left out: 1 with no Z" in sources.account[0]


def test_picks_at_and_above_the_datum_are_no_nulls(read, geometry_of):
    [horizon] = read("10 20 8\n10 21 4\n10 22 0\n10 23 -4", geometry_of(start=-40)).horizons
    assert horizon.positions[0, :4].tolist() == [12, 11, 10, 9]


def test_an_unclear_sign_is_asked_for(read, geometry_of):
    geometry = geometry_of(start=-400)
    with pytest.raises(InputError, match="'# Z is negative down'"):
        read("10 20 -80", geometry)
    assert read("# Z is negative down\n10 20 -80", geometry).horizons[0].positions[0, 0] == 120


def test_a_trace_takes_the_nearest_pick_in_its_bin(read, picks_of):
    assert picks_of(read("600503 6000248 110\n600510 6000255 125")) == {"top": {(10, 20): 110}}


@pytest.mark.parametrize(
    "text",
    [
        "LINE SP X Y TIME LABEL\nL7 1.0 600500 6000250 80 top\nL7 1.5 600525 6000250 84 top\n"
        "L8 1.0 600550 6000250 99 top\nL8 1.5 600550 6000275 99 top\n",
        "Line,CDP,TWT\nL7,20,80\nL7,21,84\n",
        "Trace,TWT\n20,80\n21,84\n",
    ],
)
def test_a_2d_export_labels_its_own_line(read, picks_of, geometry_of, text):
    assert picks_of(read(text, geometry_of(inlines=[10]))) == {"top": {(10, 20): 80, (10, 21): 84}}


def test_a_regional_horizon_is_cut_to_the_survey(read):
    sources = read("".join(f"{il} {xl} 80\n" for il in range(50) for xl in range(50)))
    assert np.isfinite(sources.horizons[0].positions).all()
    assert "2,476 off the survey" in sources.account[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("500 550 110", r"500 to 500.*inlines 10 to 13"),
        ("X Y Z\n374667 4541269 110", r"X 374667 to 374667.*X 600500.5 to 600625.5"),
        ("10 20 80\n" + "".join(f"510 {xl} 80\n" for xl in range(200)), "only 1 of its 201"),
        ("10 20 1900", r"Z 1900 to 1900.*0 to 996 ms"),
        ("IL XL Depth\n10 20 110", "in depth, but the survey is in ms"),
        ("IL,XL,Depth_TVDSS\n10,20,110", "in depth, but the survey is in ms"),
        ("IL,XL,Z (m TVDSS)\n10,20,110", "in m, but the survey is in ms"),
        ("IL,XL,Z,Unit\n10,20,110,m", "in m, but the survey is in ms"),
        ("IL,XL,Z,Domain\n10,20,110,Depth", "in depth, but the survey is in ms"),
        ("# Depths in feet\n10 20 110", "in ft, but the survey is in ms"),
        ("# Domain: Depth\n10 20 110", "in depth, but the survey is in ms"),
        ("IL XL X Y Z\n10 20 600625 6000325 110", "at different traces"),
    ],
    ids=lambda value: value[:20],
)
def test_horizons_of_another_survey_are_refused(read, text, cause):
    with pytest.raises(InputError, match=f"(?s){cause}"):
        read(text)
