import numpy as np
import pytest

from common.errors import InputError
from seisfacies.io.labels.opening import derive
from seisfacies.io.survey import Line

BEDS = "well,top,base,lithology,confidence,depth_unit,lithology_name,flag\n"


def tops(**wells):
    """`A="X 60 Y 90"` gives well A-1 those two tops."""
    rows = [
        f"{well}-{'ABC'.index(well) + 1},{name},{md}\n"
        for well, text in wells.items()
        for name, md in zip(text.split()[::2], text.split()[1::2], strict=True)
    ]
    return "Well,Formation,MD (m)\n" + "".join(rows)


def order(labels):
    return "".join(labels.legend.horizons.values())


def sets(labels, cell, *times):
    allowed = labels.allowed(Line("inline", cell[0]))[:, :, cell[1]]
    return [np.flatnonzero(allowed[:, time // 4]).tolist() for time in times]


def test_a_well_that_lacks_a_top_allows_the_units_on_both_sides_of_it(label):
    labels = label(tops(A="X 60 Y 100 Z 140", B="X 60 Z 140"))
    assert sets(labels, (5, 10), 20, 60, 100, 240) == [[0], [1], [2], [3]]
    assert sets(labels, (20, 30), 20, 60, 100, 240) == [[0], [1, 2], [1, 2], [3]]


def test_a_top_below_the_table_keeps_its_unit_out_of_the_rock_above(label):
    labels = label(tops(A="X 60 Y 100", B="X 60 Y 900"))
    assert sets(labels, (20, 30), 196, 204) == [[1], [1, 2]]


def test_the_order_comes_from_the_wells_together(label):
    assert order(label(tops(A="Y 60 Z 100", B="X 150 Y 200"))) == "XYZ"


def test_a_top_of_another_rank_is_left_out_until_the_user_places_it(label):
    table = tops(A="G 60 Z 140", B="G 60 Z 140", C="F 70 Z 140")
    labels = label(table)
    assert order(labels) == "GZ"
    assert "C-3: 'F' left out: no well shows whether it lies above 'G'" in "".join(labels.account)
    assert order(label(table, horizon_order=["G", "F"])) == "GFZ"
    assert np.isfinite(label(table, top_aliases={"F": "G"}).picks["G"]).sum() == 3
    assert order(label(table, skip_tops=["G"])) == "FZ"


def test_names_at_one_depth_are_one_horizon_unless_a_well_has_them_apart(label):
    joined = label(tops(A="G 60 F 60", B="G 70", C="F 80"))
    assert order(joined) == "G"
    assert np.isfinite(joined.picks["G"]).sum() == 3
    assert order(label(tops(A="G 60 F 60", B="G 70 F 90"))) == "GF"


def test_a_well_that_disagrees_with_the_others_loses_those_tops(label):
    labels = label(tops(A="X 60 Y 100", B="X 60 Y 100", C="Y 60 X 100 Z 150"))
    assert order(labels) == "XYZ"
    assert np.isnan([labels.picks[name][30, 50] for name in "XY"]).all()
    assert "C-3: 'Y' left out: above 'X', against the order" in "".join(labels.account)


def test_two_wells_that_disagree_keep_one_of_the_two_tops(label):
    labels = label(tops(A="X 60 Y 100", B="Y 60 X 100"))
    assert len(order(labels)) == 1
    assert "the wells disagree" in "".join(labels.account)


def test_a_repeated_top_counts_where_it_is_first_met(picks):
    assert picks(tops(A="X 60 X 60 X 160")) == {"X": {(5, 10): 40}}


def test_a_deviated_well_labels_each_trace_on_its_way(label):
    deviation = "Well,MD (m),TVD (m),DX,DY\nA-1,20,20,0,0\nA-1,302.84,220,200,0\n"
    labels = label(
        tops(A="X 161.42"), time_depth="TVDSS (m),TWT (ms)\n0,0\n250,250\n", deviation=deviation
    )
    assert np.flatnonzero(labels.coverage[5]).tolist() == [*range(10, 19)]
    assert sets(labels, (5, 12), 0, 60, 68) == [[0], [0], [0, 1]]
    assert sets(labels, (5, 16), 132, 140, 240) == [[0, 1], [1], [1]]


def test_tops_join_the_picks_of_their_name_and_yield_to_those_beside_them(label):
    picked = "Inline Crossline Z\n105 311 48\n110 311 48\n"
    labels = label({"tops.csv": tops(A="X 60 Y 100", B="X 70 Y 110"), "Top_X.txt": picked})
    assert [*labels.legend.horizons.values()] == ["Top_X", "Y"]
    assert np.argwhere(np.isfinite(labels.picks["Top_X"])).tolist() == [[5, 11], [10, 11], [20, 30]]


def test_intervals_alone_are_the_classes_and_each_sample_takes_its_main_rock(label):
    rows = "20,60,1,.9,m,Sand,0 60,60.5,3,.9,m,Coal,0 60.5,101,1,.9,m,Sand,0 101,180,2,.9,m,Shale,0"
    rows += " 180,200,4,.9,m,Salt,1"
    labels = label(BEDS + "".join(f"A-1,{row}\n" for row in rows.split()))
    assert labels.classes == {1: "Sand", 2: "Shale"}
    assert sets(labels, (5, 10), 40, 80, 84, 172) == [[0], [0], [1], [0, 1]]


def test_an_interval_needs_a_deeper_base(label):
    with pytest.raises(InputError, match="the Sand of A-1 runs from 60 m to 20 m"):
        label(BEDS + "A-1,60,20,1,.9,m,Sand,0\n")


def test_beside_tops_the_lithology_describes_the_units(label):
    beds = (
        "Well,Top MD (m),Base MD (m),Lithology\nA-1,20,60,Clay\nA-1,60,90,Sand\nA-1,90,100,clay\n"
    )
    labels = label(
        {"tops.csv": tops(A="X 60 Y 100", B="Y 90"), "beds.csv": beds + "B-2,20,90,Salt\n"}
    )
    relations = derive([labels.interpretation])[1].relations
    assert {each for each in relations if each.type in ("made_of", "contains")} == {
        ("Above X", "made_of", "Clay"),
        ("X to Y", "made_of", "Sand"),
        ("X to Y", "contains", "Clay"),
    }


def test_a_well_labels_the_2d_lines_that_pass_near_it(label, lines):
    heads = "Well,X,Y\nA-1,500250,6000150\nB-2,500750,6000650\n"

    def labelled(**options):
        found = label(tops(A="X 60", B="X 80"), heads, seismic=lines[0], **options)
        return {survey.name: int(labels.coverage.sum()) for survey, labels in found}

    assert labelled(well_distance=20) == {"st85_001_mig": 1, "st85_011_mig": 1, "Tie line 3": 1}
    assert labelled(well_distance=160)["st85_002_mig"] == 1
