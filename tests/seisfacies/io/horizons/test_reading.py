import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import InputError

WORDS = ["10", "20", "110", "-110.5", "600500", "6000250", "1e30", "nan", "", "a", '"', "#", "1,5"]
WORDS += ["absent", "inf"]
TITLES = ["", "X Y Z", "IL,XL,Z,Name", "INLINE : 1 XLINE :", "PROFILE a TYPE 1", "# 1: X\n# 2: Y"]
TITLES += ["-996", "@a, GRID, 4\n", "IL XL Z Class", "CDP TWT", "a b Z"]


def returned(xyz=(80, 84, 88), charisma=(80, 84, 88)):
    """A horizon as `predict` writes it. The user had picked the first of its three traces."""
    header = "# Horizon: Top A/B\n# Z is positive down.\n# X Y Z (ms) Confidence Predicted Picked\n"
    rows = (
        f"{600500.5 + 25 * n} 6000250.5 {xyz[n]} 0.9 {80 + 4 * n} {n == 0:d}\n" for n in range(3)
    )
    lines = (f"INLINE : 10 XLINE : {20 + n} 0 0 {z}\n" for n, z in enumerate(charisma))
    return {"Top A_B.xyz": header + "".join(rows), "Top A_B.charisma": "".join(lines)}


def test_unedited_output_is_known_for_what_it_is(read):
    [horizon] = read(returned()).horizons
    assert (horizon.name, horizon.predicted[0, :3].tolist()) == ("Top A/B", [False, True, True])


@pytest.mark.parametrize("edited", [["xyz"], ["charisma"], ["xyz", "charisma"]])
def test_an_edit_to_either_twin_is_a_pick(read, edited):
    sources = read(returned(**dict.fromkeys(edited, (120, 85, 88))))
    [horizon] = sources.horizons
    assert (4 * horizon.positions[0, :3]).tolist() == [120, 85, 88]
    assert horizon.predicted[0, :3].tolist() == [False, False, True]
    assert sources.account[-1] == "'Top A/B': 1 trace as predicted, 2 traces edited."


def test_a_row_added_to_a_returned_horizon_is_a_pick(read, picks_of):
    texts = returned()
    texts["Top A_B.xyz"] += "600525.5 6000250.5 120 -999.25 -999.25 -999.25\n"
    assert picks_of(read(texts)) == {"Top A/B": {(10, 20): 80, (10, 21): 120, (10, 22): 88}}


@pytest.mark.parametrize(
    "texts", ["10 20 80\n10 21 Absent\n", returned(charisma=(80, "absent", 88))], ids=type
)
def test_absent_is_not_the_same_as_unpicked(read, texts):
    [horizon] = read(texts).horizons
    assert np.argwhere(horizon.absent).tolist() == [[0, 1]]
    assert np.isnan(horizon.positions[0, 1])


def test_picks_that_disagree_are_left_out_by_place(read, picks_of, caplog):
    sources = read({"a.txt": "10 20 80\n10 21 80", "a.csv": "10,20,82\n10,21,99"})
    assert picks_of(sources) == {"a": {(10, 20): 81}}
    assert "1 trace: inline 10 at crossline 21" in caplog.text


def test_two_horizons_under_one_name_are_refused(read):
    rows = [f"10,{xl},{z},{name}\n" for xl in range(20, 26) for z, name in ((80, 1), (99, 2))]
    with pytest.raises(InputError, match="title their column of names Horizon"):
        read("IL,XL,Z,Reflektor\n" + "".join(rows))


def test_classified_points_are_points(read):
    sources = read("IL,XL,Z,Facies\n10,21,81,salt\n10,21,99,07\n10,22,80,\n10,23,2000,salt\n")
    [points] = sources.points
    assert (points.cells.tolist(), sources.horizons) == ([[0, 1, 20], [0, 1, 25]], [])
    assert points.classes.tolist() == ["salt", "07"]
    assert "1 off the record, 1 with no class" in sources.account[0]


def test_every_row_and_column_is_accounted_for(read):
    [line] = read("IL,XL,TWT,Amplitude,By\n10,20,80,5,me\n10,21,,5,me\n99,20,80,5,me\n").account
    assert line == (
        "top.txt: 1 pick of 'top', by line numbers, Z in ms. Left out: 1 with no Z, 1 off the "
        "survey, 2 columns (Amplitude, By)."
    )


@settings(max_examples=300)
@given(
    st.sampled_from(TITLES),
    st.sampled_from(" ,;\t"),
    st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=6), max_size=3),
    st.sampled_from([[], [["10", "20", "110"]]]),
)
def test_any_text_is_read_or_refused(read, title, gap, rows, good):
    try:
        sources = read("\n".join([title, *map(gap.join, good + rows)]))
    except InputError:
        return
    assert sources.horizons or sources.points
