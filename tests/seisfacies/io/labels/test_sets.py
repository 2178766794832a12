from itertools import groupby

import numpy as np
import pytest

from common.errors import InputError
from seisfacies.io.survey import Line

ALL, ABSENT = slice(None), np.inf
TRACES = np.arange(100)


def sets(labels, inline, crossline):
    """A trace as `first sample: allowed values`, such as `0:0 10:12`."""
    values = np.array([*labels.classes])
    trace = labels.allowed(Line("inline", inline))[:, :, crossline].T
    runs = groupby(enumerate("".join(map(str, values[row])) for row in trace), lambda p: p[1])
    return " ".join(f"{next(run)[0]}:{allowed}" for allowed, run in runs)


def layers(*tops, values=None):
    """A mask with flat units."""
    units = (np.arange(60)[:, None, None] >= np.array(tops)).sum(2).repeat(100, axis=1)
    return units if values is None else np.array(values)[units]


def lens(inline, traces, middle=30, height=5, names=("upper", "lower")):
    half = height * np.sin(np.linspace(0.1, np.pi - 0.1, len(traces)))
    return {
        names[0]: [(inline, traces, middle - half)],
        names[1]: [(inline, traces, middle + half)],
    }


def facies(label, **more):
    return {"type": "facies", "label": label, **more}


OWN_LINES = {"c": [(30, ALL, 45)], "a": [(10, ALL, 10)], "b": [(20, TRACES[::30], 29.5)]}


def test_a_pick_allows_younger_units_above_and_older_ones_below(label):
    labels = label(OWN_LINES)
    assert labels.tops == {1: "a", 2: "b", 3: "c"}
    assert labels.classes == {0: "Above a", 1: "a to b", 2: "b to c", 3: "Below c"}
    traces = [sets(labels, *cell) for cell in [(10, 0), (20, 30), (30, 5), (20, 31)]]
    assert traces == ["0:0 10:123", "0:01 30:23", "0:012 45:3", "0:0123"]
    assert labels.picks["b"][20, 30] == 29.5


def test_picks_may_lie_along_any_traverse(label):
    labels = label({"a": [(TRACES[:40], 2 * TRACES[:40], 10)], "b": [(5, 90, 40)]})
    assert labels.coverage.sum() == 41
    assert sum((~labels.allowed(line)).any(axis=(0, 1)).sum() for line in labels.lines) >= 41


def test_a_crop_keeps_the_classes_of_the_whole(label):
    labels = label(OWN_LINES, inlines=(25, 39), samples=(5, 59))
    assert sets(labels, 5, 0) == "0:012 40:3"


APART_ON_A_SLOPE = {
    "west": [(10, TRACES[:30], 10 + 0.4 * TRACES[:30])],
    "east": [(10, TRACES[70:], 6 + 0.4 * TRACES[70:])],
}


def test_an_order_that_the_dip_could_explain_is_refused_by_its_option(label):
    with pytest.raises(InputError, match=r"(?s)'west'.*'east'.*--data.horizon_order"):
        label(APART_ON_A_SLOPE)
    assert label(APART_ON_A_SLOPE, horizon_order=["east", "west"]).tops == {1: "east", 2: "west"}
    with pytest.raises(InputError, match="holds west, east"):
        label(APART_ON_A_SLOPE, horizon_order=["East", "west"])


def test_a_graph_gives_the_order_and_the_classes(label):
    graph = {
        "Sea": facies(3, relations={"younger_than": "Clay"}),
        "Clay": facies(9, relations={"younger_than": "Chalk"}),
        "Chalk": facies(7, top="east", relations={"younger_than": "Salt"}),
        "Salt": facies(5),
    }
    labels = label({"east": APART_ON_A_SLOPE["east"], "top_salt": [(10, 0, 10)]}, graph=graph)
    assert labels.classes == {5: "Salt", 7: "Chalk", 9: "Clay"}
    assert sets(labels, 10, 0) == "0:79 10:5"


def test_crossing_picks_cost_only_their_traces(label, caplog):
    labels = label({"a": [(10, ALL, 10), (10, TRACES[40:45], 35)], "b": [(10, ALL, 30)]})
    assert (sets(labels, 10, 42), sets(labels, 10, 45)) == ("0:012", "0:0 10:1 30:2")
    assert "'a' crosses below 'b'" in caplog.text
    assert "5 traces: inline 10 at crosslines 40 to 44" in caplog.text


def test_horizons_that_merge_do_not_cross(label):
    labels = label({"a": [(10, ALL, 10), (10, TRACES[:9], 30.5)], "b": [(10, ALL, 30)]})
    assert (sets(labels, 10, 0), labels.warnings) == ("0:0 31:2", [])


def test_an_edit_wins_over_a_predicted_point_that_it_crosses(label):
    labels = label({"a": [(ALL, ALL, 10, True), (10, 5, 35)], "b": [(ALL, ALL, 30, True)]})
    assert (sets(labels, 10, 5), labels.warnings) == ("0:0 35:12", [])
    assert [np.isfinite(picks).sum() for picks in labels.picks.values()] == [1, 0]


@pytest.mark.parametrize(("depth", "warnings"), [(21, 0), (25, 1)])
def test_a_mistie_is_reported_where_lines_meet(label, depth, warnings):
    labels = label({"a": [(10, ALL, 20), (ALL, 50, depth)]})
    found = [w for w in labels.warnings if "5 samples" in w and "inline 10 at crossline 50" in w]
    assert len(found) == len(labels.warnings) == warnings
    assert np.isfinite(labels.picks["a"]).sum() == 139 - warnings


@pytest.mark.parametrize(
    ("end", "expected"), [(39, "0:0 10:1 40:3"), (11, "0:0 10:2 40:3")], ids=["onlap", "eroded"]
)
def test_an_absent_horizon_removes_the_unit_that_thins_out(label, end, expected):
    middle = [(10, TRACES[:50], np.linspace(25, end, 50)), (10, TRACES[50:], ABSENT)]
    labels = label({"a": [(10, ALL, 10)], "b": middle, "c": [(10, ALL, 40)]})
    assert (sets(labels, 10, 70), labels.picks["b"][10, 70]) == (expected, ABSENT)


def test_a_horizon_that_is_only_absent_is_refused(label):
    with pytest.raises(InputError, match="'b' has no pick"):
        label({"a": [(10, ALL, 10)], "b": [(10, ALL, ABSENT)]})


def test_a_horizon_that_dips_off_the_record_stays_off_it(label):
    labels = label({"a": [(10, TRACES[20:50], np.linspace(30, 58, 30))]})
    assert (sets(labels, 10, 60), sets(labels, 10, 10)) == ("0:0", "0:01")
    assert labels.coverage[10, 60]


@pytest.mark.parametrize("step", [1, 4])
def test_a_top_and_base_that_end_together_are_a_body(label, step):
    labels = label(
        {"a": [(10, ALL, 10)], **lens(10, TRACES[40:61:step], names=("Top M", "M base"))}
    )
    assert labels.classes == {0: "Above a", 1: "Below a", 2: "M"}
    assert (labels.legend.bodies, labels.legend.bases) == ([2], {2: "M base"})
    assert sets(labels, 10, 48) == "0:0 10:1 26:2 35:1"
    assert (sets(labels, 10, 80), sets(labels, 11, 48)) == ("0:0 10:1", "0:012")


@pytest.mark.parametrize(("slant", "step"), [(1, 1), (4, 1), (2, 4)])
def test_a_body_may_be_picked_on_a_slanting_traverse(label, slant, step):
    traces = TRACES[40:61:step]
    labels = label(lens(20 + (traces - 52) // slant, traces))
    assert labels.legend.bodies == [1]
    assert (sets(labels, 20, 52)[:4], sets(labels, 20, 70)) == ("0:0 ", "0:01")
    (inline,) = np.flatnonzero(labels.coverage[:, 68])  # The traverse runs on beyond the body.
    assert sets(labels, inline, 68) == "0:0"
    assert {Line("inline", inline), Line("crossline", 68)} & {*labels.lines}


@pytest.mark.parametrize(("far", "bodies"), [([], []), ([(30, 80, ABSENT)], [1])])
def test_on_lone_traces_a_top_and_base_are_a_body_if_both_are_absent_somewhere(label, far, bodies):
    labels = label({"Top M": [(10, 5, 10), *far], "Base M": [(10, 5, 20), *far]})
    assert labels.legend.bodies == bodies


@pytest.mark.parametrize("returned", [{}, lens(20, TRACES[40:61])], ids=["alone", "edited"])
def test_a_correction_to_a_body_does_not_end_it(label, returned):
    legend = label(lens(10, TRACES[40:61])).legend
    horizons = {name: [(*picks, True)] for name, (picks,) in returned.items()}
    horizons.setdefault("lower", []).append((20, TRACES[48:53], 38))
    assert not np.isinf(label(horizons, legend=legend).picks["lower"]).any()


def test_a_lone_channel_has_a_background(label):
    labels = label(lens(10, TRACES[40:61]))
    assert (sets(labels, 10, 5), labels.coverage.sum()) == ("0:0", 100)


def test_horizons_picked_on_the_same_part_of_a_line_stay_regional(label):
    labels = label({"Top M": [(10, TRACES[:60], 10)], "Base M": [(10, TRACES[:60], 40)]})
    assert labels.legend.bodies == []


def test_a_graph_may_say_that_two_horizons_enclose_a_body(label):
    graph = {"Sill": {"type": "body", "label": 8, "top": "a", "base": "b"}}
    labels = label({"a": [(10, 5, 10)], "b": [(10, 5, 20)]}, graph=graph)
    assert (labels.classes[8], sets(labels, 10, 5)) == ("Sill", "0:0 10:8 20:0")


def test_a_channel_in_a_mask_leaves_its_units_in_order(label):
    mask = layers(10, 40)
    mask[20:25, 40:43] = 7
    legend = label(masks={10: mask}).legend
    assert (legend.tiers, legend.bodies) == ([[0], [1], [2]], [3])


@pytest.mark.parametrize("inline", [10, 20])
def test_a_horizon_is_the_painted_boundary_that_it_follows(label, inline):
    labels = label({"h": [(inline, ALL, 41)]}, {10: layers(10, 40, values=[6, 7, 8])})
    assert (labels.tops, labels.warnings) == ({8: "h"}, [])
    assert sets(labels, 20, 0) == ("0:67 41:8" if inline == 20 else "0:678")


def test_a_horizon_inside_a_painted_class_cuts_it_in_two(label):
    mask = layers()
    mask[10:15, 40:50] = 1
    labels = label({"h": [(20, ALL, 30)]}, {10: mask})
    assert labels.classes == {0: "Class 0", 1: "Class 1", 2: "Class 0 below h"}
    assert (sets(labels, 10, 45), sets(labels, 20, 0)) == (
        "0:02 10:1 15:02",
        "0:01 27:0 30:2 33:12",
    )


def test_a_body_painted_alone_ends_where_its_mask_is_blank(label):
    mask = np.full((60, 100), 255)
    mask[20:25, 40:50] = 1
    labels = label({"h": [(10, ALL, 10)]}, {10: mask, 20: mask})
    assert (sets(labels, 10, 45), sets(labels, 20, 0)) == ("0:0 10:2 20:1 25:2", "0:02")
    assert labels.coverage[20].all()


def test_a_mask_that_contradicts_a_horizon_is_reported_by_place(label):
    labels = label({"h": [(10, ALL, 40), (10, TRACES[7:9], 30)]}, {10: layers(40)})
    assert sets(labels, 10, 7) == "0:0 30:01 40:1"
    assert "inline 10 at crosslines 7 to 8" in labels.warnings[0]


def test_points_are_named_or_coded_and_nulls_are_neither(label):
    texts = ["Salt", "salt", "0", "3.0", "-999", "nan", "clay"]
    labels = label(points=[(10, 5, sample, text) for sample, text in enumerate(texts)])
    assert labels.classes == {0: "Class 0", 1: "Salt", 2: "clay", 3: "Class 3"}
    assert sets(labels, 10, 5) == "0:1 2:0 3:3 4:0123 6:2 7:0123"


def test_two_classes_on_one_point_cancel(label):
    labels = label(points=[(10, 5, 1, "a"), (10, 5, 1, "b"), (10, 5, 2, "a"), (10, 5, 2, "a")])
    assert sets(labels, 10, 5) == "0:01 2:0 3:01"
    assert "inline 10 at crossline 5" in labels.warnings[0]


def test_points_spread_through_a_unit_are_that_unit(label):
    points = [(5, z, z, "cover" if z < 30 else "salt") for z in range(0, 60, 3)]
    labels = label({"h": [(10, ALL, 30)]}, points=[*points, (7, 7, 12, "gas")])
    assert (labels.tops, labels.legend.bodies) == ({2: "h"}, [1])
    assert labels.classes == {0: "cover", 1: "gas", 2: "salt"}


def test_a_runs_legend_takes_some_of_its_horizons_or_all_under_other_names(label):
    legend = label(OWN_LINES).legend
    assert sets(label({"b": [(0, 0, 5)]}, legend=legend), 0, 0) == "0:01 5:23"
    others = {name.upper() * 2: picks for name, picks in OWN_LINES.items()}
    assert sets(label(others, legend=legend), 10, 0) == "0:0 10:123"
    for wrong in {"x": [(0, 0, 5)]}, {"b": [(0, 0, 5)], "x": [(0, 0, 9)], "y": [(0, 0, 20)]}:
        with pytest.raises(InputError, match="the run's horizons are a, b, c"):
            label(wrong, legend=legend)
