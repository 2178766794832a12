from contextlib import nullcontext

import numpy as np
import pytest

from common.errors import InputError

TOPS = "Well,Formation,MD (m)\nA-1,Chalk,120\n"
TIMES = "Well,MD (m),TWT (ms)\nB-2,20,0\nB-2,220,200\n"
PATH = "Well,MD (m),TVD (m),X,Y\n"
AT_100 = {"Chalk": {(5, 10): 100}}
PETREL = (
    "# Petrel {}\n# Unit in X and Y direction: m\n# Unit in depth: {}\nVERSION 2\nBEGIN HEADER\n"
)


def petrel(kind, titles, rows, unit="m"):
    return PETREL.format(kind, unit) + titles.replace("|", "\n") + "\nEND HEADER\n" + rows


@pytest.mark.parametrize(
    "tops",
    [
        TOPS,
        "Well;Surface;TVDSS [m]\na 1;Chalk;100,0\n",
        "Well,Top,TVDSS (m)\nA-1,Chalk,-100\n",
        "Well,Top,TVDSS (m),Datum\nA-01,Chalk,100,MSL\n",
        "Well,Marker,Top elevation (m)\nA-1,Chalk,-100\n",
        "Well,KB,Chalk MD (m),Salt MD (m)\nA-1,20,120,\nB-2,20,eroded,\n",
        "Well,Formation,Top TVD (ft)\nA-1,Chalk,393.7\n",
        '"Well name"\t"MD (m)"\t"TVDSS (m)"\t"Marker name"\nA-1\t120\t100\tChalk\n',
        {"A-1_markers.txt": "# MD(m)\tName\n120\tChalk\n"},
        petrel(
            "well tops",
            "X|Y|Z|TWT picked|MD|Type|Surface|Well|FLOAT,Dip angle",
            '1 2 -328.1 -999 393.7 Horizon "Chalk" "A-1" -999\n'
            '1 2 -400 -999 465.6 Fault "Boundary" "A-1" -999\n',
            "ft",
        ),
        petrel("well tops", "Z|MD|Surface|Well", '-100 -999 "Chalk" "A-1"\n'),
    ],
)
def test_a_top_is_a_pick_however_it_is_saved(picks, tops):
    assert picks(tops) == AT_100


@pytest.mark.parametrize(
    "time_depth",
    [
        "Well,TVDSS (m),OWT (s)\nA-1,0,0\nA-1,200,0.1\n",
        "Well,Depth (ft MD),Two-way time (ms)\nA-1,721.78,200\nA-1,65.617,0\n",
        "Well,MD (m),TWT (ms)\nA-1,20,0\nA-1,70,50\nA-1,71,49.5\nA-1,72,52\nA-1,220,200\n",
        "TVDSS (m),TWT (ms)\n0,0\n200,200\n",
        {"A-1_TD.txt": "MD(m) TWT(s)\n20 0\n220 0.2\n", "readme.txt": "Checkshots"},
        petrel("checkshots", "X|Y|Z|TWT picked|MD|Well", "1 2 0 0 20 A-1\n1 2 -200 -200 220 A-1\n"),
    ],
)
def test_a_time_depth_table_is_read_however_it_is_saved(picks, time_depth):
    assert picks(TOPS, time_depth=time_depth) == AT_100


def test_petrels_well_heads_give_the_position_and_the_rig_floor(picks):
    titles = "Name|UWI|Surface X|Surface Y|Latitude|Well datum name|Well datum value"
    heads = petrel("well head", titles, '"A-1" "" 500250 6000125 54°1\'2.0"N "KB" 20\n')
    assert picks("Well,Formation,TVDSS (m)\nA-1,Chalk,100\n", heads) == AT_100


@pytest.mark.parametrize("datum", ["ED50", "0"])
def test_a_column_of_kb_holds_over_one_called_datum(picks, datum):
    heads = f"Well,X,Y,Datum,KB (m)\nA-1,500250,6000125,{datum},20\n"
    assert picks(TOPS, heads, None, vertical_unit="m") == AT_100


@pytest.mark.parametrize("headings", ["KB (m AGL),TD", "KB (m),GL (m)"])
def test_a_kb_above_the_ground_is_not_taken_as_above_sea_level(label, headings):
    with pytest.raises(InputError, match="gives no KB above sea level"):
        label(TOPS, f"Well,X,Y,{headings}\nA-1,500250,6000125,5,15\n", None, vertical_unit="m")


def test_a_kb_of_zero_is_questioned(label):
    labels = label(TOPS, "Well,X,Y,KB (m)\nA-1,500250,6000125,0\n", None, vertical_unit="m")
    assert "A-1: KB is not above sea level. Check it." in labels.account


def test_a_top_may_have_the_word_top_in_only_some_wells(picks):
    assert picks(TOPS + "B-2,Top Chalk,130\n") == {"Chalk": {(5, 10): 100, (20, 30): 110}}


def test_no_kb_is_needed_where_all_depths_are_alike(picks):
    heads = "Well,X,Y\nA-1,500250,6000125\n"
    subsea = "Well,TVDSS (m),TWT (ms)\nA-1,0,0\nA-1,200,200\n"
    assert picks(TOPS, heads) == AT_100
    assert picks("Well,Formation,TVDSS (m)\nA-1,Chalk,100\n", heads, subsea) == AT_100
    with pytest.raises(InputError, match=r"A-1: left out: well_heads.csv gives no KB"):
        picks(TOPS, heads, subsea)


@pytest.mark.parametrize(
    ("tables", "message", "words"),
    [
        ({"tops": "Well,Formation,Top (m)\nA-1,Chalk,120\n"}, "MD, TVD or TVDSS", ["MD"]),
        ({"tops": {"A-1_markers.txt": "120\tChalk\n"}}, "m or ft", ["m", "MD"]),
        ({"tops": "Well,Formation,MD\nA-1,Chalk,120\n"}, "m or ft", ["m"]),
        ({"time_depth": "Well,MD (m),Time (ms)\nA-1,20,0\nA-1,220,100\n"}, "TWT or OWT", ["OWT"]),
        ({"time_depth": "Well,MD (m),TWT\nA-1,20,0\nA-1,220,0.2\n"}, "ms or s", ["s"]),
        ({"time_depth": "Well,Depth (m),TWT (ms)\nA-1,0,0\nA-1,200,200\n"}, "TVDSS", ["TVDSS"]),
        (
            {
                "tops": "Well,Formation,TVDSS (m)\nA-1,Chalk,100\n",
                "well_heads": "Well,X,Y,KB\nA-1,500250,6000125,20\n",
            },
            "'KB' does not say whether it is m or ft",
            ["m"],
        ),
    ],
)
def test_what_a_heading_leaves_out_is_refused_until_the_user_says_it(picks, tables, message, words):
    tables = {"tops": TOPS} | tables
    with pytest.raises(InputError, match=rf"\.(csv|txt): .*{message}.*--data.well_units"):
        picks(**tables)
    assert picks(**tables, well_units=words) == AT_100


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"well_heads": None}, "--data.well_heads"),
        ({"time_depth": None}, "need --data.time_depth"),
        ({"time_depth": "Well,MD (m),TWT (ms)\nA-1,20,0\nA-1,220,0.2\n"}, "no rock has"),
        ({"time_depth": "20 0\n220 0.2\n"}, "no header row with a depth and a time"),
        ({"tops": "Well,Formation,MD (m below GL)\nA-1,Chalk,120\n"}, "neither KB nor sea"),
        ({"tops": "Well,Formation,TVD (m NAP)\nA-1,Chalk,100\n"}, "neither KB nor sea"),
        ({"tops": "Well,Formation,TVDGL (m)\nA-1,Chalk,100\n"}, "neither KB nor sea"),
        ({"tops": "Well,Formation,MD (m),Datum\nA-1,Chalk,100,GL\n"}, "neither KB nor sea"),
        ({"tops": "Well,Formation,TVD (m),Datum\nA-1,Chalk,100,MSL\n"}, "as TVDSS"),
        ({"tops": "Well,Formation,TVD (m)\nA-1,Chalk,-100\n"}, "is negative"),
        ({"time_depth": "Well,TVD (m),TWT (ms)\nA-1,0,0\nA-1,-200,200\n"}, "is negative"),
        ({"time_depth": "Well,MD (m),TWT (ms KB)\nA-1,0,0\nA-1,200,200\n"}, "time zero"),
        ({"time_depth": TIMES + "A-1,20,0\nA-1,220,0.2\n"}, "A-1: left out: .* no rock has"),
        ({"deviation": "Well,MD (m),Inc,Azi (mag)\nA-1,0,0,0\nA-1,300,9,9\n"}, "grid north"),
        ({"deviation": PATH + "A-1,0,0,3.004,54.1\nA-1,400,300,3.007,54.1\n"}, "do not fit its MD"),
        ({"deviation": PATH + "A-1,0,0,0,0\nA-1,400,1135,200,0\n"}, "do not fit its MD"),
        ({"deviation": PATH + "A-1,0,-20,0,0\nA-1,400,326,200,0\n"}, "TVD or TVDSS"),
        (
            {"tops": "Well,Formation,MD (m),TVDSS (m)\nA-1,Chalk,120,60\n", "vertical_unit": "m"},
            "its KB is 20 m, but MD exceeds the vertical depth by 60 m",
        ),
        ({"tops": "Well,Formation,TWT (ms)\nA-1,Chalk,120\n"}, "Head its columns"),
        ({"well_heads": "Well,X,Y\nA-1,4.8,54.9\n"}, r"The wells lie at X 4.8 .* X 500000 to"),
        ({"skip_wells": ["Z-9"]}, "--data.skip_wells names Z-9"),
        ({"well_units": ["m", "ft"]}, "gives m and ft"),
        ({"seismic_datum": 100}, "is for a survey in depth"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(label, given, message):
    with pytest.raises(InputError, match=message):
        label(**{"tops": TOPS} | given)


def test_a_depth_survey_needs_no_table_and_may_have_its_own_datum(picks):
    assert picks(TOPS, time_depth=None, vertical_unit="m") == AT_100
    raised = picks(TOPS, time_depth=None, vertical_unit="m", seismic_datum=30)
    assert raised == {"Chalk": {(5, 10): 130}}
    in_feet = picks(TOPS.replace("120", "50.48"), time_depth=None, vertical_unit="ft")
    assert in_feet == AT_100


def test_a_depth_survey_on_land_needs_its_datum(picks):
    land = "Well,X,Y,KB (m)\nA-1,500250,6000125,420\n"
    with pytest.raises(InputError, match=r"--data.seismic_datum"):
        picks(TOPS, land, None, vertical_unit="m")
    assert picks(TOPS, land, None, vertical_unit="m", seismic_datum=400) == AT_100


@pytest.mark.parametrize(
    ("title", "heading", "is_true"),
    [
        ("", "AZIM_TN", True),
        ("", "Azimuth (deg true)", True),
        ("North Reference: True\n", "Azimuth", True),
        ("North Reference: True\n", "Grid azimuth", False),
        ("", "Azimuth", False),
    ],
)
def test_azimuths_from_true_north_are_turned_to_the_grid(label, title, heading, is_true):
    deviation = f"{title}Well,MD (m),Inc,{heading}\nA-1,0,30,90\nA-1,2000,30,90\n"
    with pytest.raises(InputError, match="grid_convergence") if is_true else nullcontext():
        label(TOPS, deviation=deviation)
    (well, *_) = label(TOPS, deviation=deviation, grid_convergence=3).interpretation.wells
    assert well.xy[-1, 1] - well.xy[0, 1] == pytest.approx(52.3 * is_true, abs=0.1)


def test_a_well_can_be_shifted_or_left_out(picks):
    tops = TOPS + "B-2,Chalk,130\n"
    assert picks(tops, well_shifts={"a-1": -8}, skip_wells=["B-2"]) == {"Chalk": {(5, 10): 92}}


def test_every_well_and_top_that_is_left_out_is_accounted_for(label):
    heads = (
        "Well,X,Y\nA-1,500250,6000125\nB-2,400000,6000000\nC-3,500500,6000500\nD,500750,6000500\n"
    )
    times = "Well,MD (m),TWT (ms)\nA-1,0,-20\nA-1,220,200\nB-2,0,0\nB-2,200,200\n"
    times += "D,0,0\nD,100,110\nD,110,90\nD,200,200\n"
    tops = TOPS + "A-1,Soil,5\nA-1,OWC,150\nA-1,Salt,230\nB-2,Chalk,9\nC-3,Chalk,9\nZ-9,Chalk,9\n"
    labels = label(tops + "A-1,Sand,eroded\n", heads, times)
    assert [*labels.picks] == ["Chalk"]
    for fact in (
        "1 of 5 tops pick 1 horizon",
        "Z-9 left out: no position in well_heads.csv",
        "tops.csv: 1 row left out: no depth or no name",
        "B-2: left out: off the survey, 100,000 from a trace",
        "C-3: left out: no time-depth table",
        "D: left out: its time-depth table steps back by 20 ms at 110 m",
        "'Soil' left out: above the record",
        "'OWC' left out: no boundary of rock",
        "'Salt' left out: below the time-depth table",
    ):
        assert fact in "\n".join(labels.account)


# Vertical to 20 m, then a quarter of a circle of radius 200 m toward the east.
ARC = [(20 + 200 * a, 20 + 200 * np.sin(a), 200 * (1 - np.cos(a)), np.degrees(a)) for a in
       np.radians(np.arange(0, 91, 10))]  # fmt: skip
SUBSEA = "TVDSS (m),TWT (ms)\n0,0\n250,250\n"
DEV = "# WELL TRACE FROM PETREL\n# WELL NAME:   A-1\n# DEPTH (Z, tvd_z) GIVEN IN m-UNITS\n#=====\n"


@pytest.mark.parametrize(
    "deviation",
    [
        "Well,MD (m),Inc (deg),Azi (deg)\n" + "".join(f"A-1,{m},{i},90\n" for m, *_, i in ARC[::3]),
        "Well,MD (m),TVD (m),DX,DY\n" + "".join(f"A-1,{m},{z},{x},0\n" for m, z, x, _ in ARC),
        {
            "trace.dev": f"{DEV} MD X Y Z TVD AZIM_TN INCL\n#=====\n"
            + "".join(f" {m} {500250 + x} 6000125 {20 - z} {z} 45 {i}\n" for m, z, x, i in ARC)
        },
    ],
)
def test_a_deviated_wells_top_lies_where_its_path_has_gone(picks, deviation):
    tops = f"Well,Formation,MD (m)\nA-1,Chalk,{20 + 200 * np.pi / 3}\nA-1,Salt,400\n"
    assert picks(tops, time_depth=SUBSEA, deviation=deviation) == {"Chalk": {(5, 14): 173.2}}


def test_a_well_whose_tables_show_it_deviated_is_not_taken_as_vertical(label):
    with pytest.raises(InputError, match=r"A-1: left out: deviated"):
        label("Well,Formation,MD (m),TVD (m)\nA-1,Chalk,60,60\nA-1,Salt,200,150\n")
