import csv
import re
import tempfile
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from common.io.cells import tidy
from lithogiat.inference.thickness import zone_table
from lithogiat.io.codes import class_codes
from lithogiat.io.writing import Flag, Legend, Prediction, prediction_table, write_predictions

nan = np.nan
TABLES = ["intervals.csv", "predictions.csv", "zones.csv"]
rewriting = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def predict(well):
    """The second class has a probability of GR / 100."""
    second = well.curves["GR"].to_numpy() / 100
    probabilities = np.column_stack([1 - second, second])
    index = np.where(np.isnan(second), -1, second > 0.5)
    flag = np.where(np.isnan(second), Flag.NO_CURVE, Flag.FINE)
    return Prediction(
        well, probabilities, index, probabilities.max(axis=1), flag, np.full(len(flag), "")
    )


def legend_of(classes, names=None):
    return Legend(classes, names or [*map(str, classes)], class_codes(classes))


@pytest.fixture
def results(tmp_path, read):
    def results(classes=(30000, 65000), wells=None, names=None):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        predictions, legend = [*map(predict, wells or read().wells)], legend_of(classes, names)
        write_predictions(folder, predictions, legend, zone_table(predictions, legend, 1), "run 1")
        return folder

    return results


def test_answers_keep_the_users_depths_unit_order_and_repeats(las, results):
    las("DEPT.F GR.API", [[11, 90], [10.5, -999.25], [10, 20], [11, 90]], well="0012", uwi="007")
    folder = results(names=["Sand", "Shale"])
    assert (folder / "predictions.csv").read_text().splitlines() == [
        "well,depth,lithology,confidence,p_30000,p_65000,flag,depth_unit,"
        "lithology_name,uwi,zone,reason",
        "0012,11.0,65000,0.9000,0.1000,0.9000,0,ft,Shale,007,,",
        "0012,10.5,,,,,3,ft,,007,,",
        "0012,10.0,30000,0.8000,0.8000,0.2000,0,ft,Sand,007,,",
        "0012,11.0,65000,0.9000,0.1000,0.9000,0,ft,Shale,007,,",
    ]
    companion = lasio.read(folder / "a.las")
    assert companion.keys() == [
        "DEPT",
        "LITH",
        "LITH_CONF",
        "LITH_FLAG",
        "PROB_30000",
        "PROB_65000",
    ]
    assert_allclose(companion["PROB_65000"], [0.9, nan, 0.2, 0.9])
    assert companion.params.MODEL.value == "run 1"
    assert_allclose(
        companion.data[:3, :4], [[11, 65000, 0.9, 0], [10.5, nan, nan, 3], [10, 30000, 0.8, 0]]
    )
    assert (companion.index_unit, companion.well.STEP.value) == ("FT", 0)
    assert (companion.well.UWI.value, companion.params.LITH_30000.value) == ("007", "Sand")
    assert " 0012 " in (folder / "a.las").read_text()


def test_names_get_codes_and_a_legend(las, results):
    las("DEPT.M GR.API", [[2, 10], [1.5, 90]], well="Скважина 12")
    companion = lasio.read(results(["Песчаник", "泥岩: grey"]) / "a.las")
    names = [companion.params[f"LITH_{code:.0f}"].value for code in companion["LITH"]]
    assert names == ["Песчаник", "泥岩; grey"]
    assert (companion.well.WELL.value, companion.well.STEP.value) == ("Скважина 12", -0.5)


def test_noise_in_the_last_decimal_leaves_the_step_even(las, results):
    las("DEPT.M GR.API", [[142.39039612, 10], [142.54239611, 10], [142.69439612, 10]])
    assert lasio.read(results() / "a.las").well.STEP.value == 0.152


@pytest.mark.parametrize("decimals", [2, 3])
def test_rounded_depths_leave_the_step_even_and_a_missing_row_does_not(las, results, decimals):
    rows = [[round(1500 + 0.1524 * i, decimals), 10 + i % 7] for i in range(2000)]
    las("DEPT.M GR.API", rows)
    assert lasio.read(results() / "a.las").well.STEP.value == 0.1524
    las("DEPT.M GR.API", rows[:900] + rows[901:])
    assert lasio.read(results() / "a.las").well.STEP.value == 0


def test_a_loose_header_is_written_to_the_standard(write, results):
    write("a.las", "~W\nHOLE DIA :85.7\nTIML.hh:mm 23:15 : Time\n~C\nDEPT.M :\nGR. :\n~A\n1 10\n")
    text = (results() / "a.las").read_bytes().decode("ascii")
    assert text.count("\n") == text.count("\r\n")
    assert re.search(r"HOLE_DIA \. +85\.7 +: \r\nTIML +\.hhmm +23:15 +: Time", text)


def test_interleaved_wells_keep_their_rows_order(write, read):
    write("a.csv", "Well,Depth,GR\nB,2,10\nA,1,90\nB,1,90\n")
    table = prediction_table(list(map(predict, read().wells)), legend_of([4, 7]))
    assert table.iloc[:, :3].to_numpy().tolist() == [["B", 2, 4], ["A", 1, 7], ["B", 1, 7]]


def test_each_file_of_a_well_gets_a_companion_and_each_depth_one_row(las, results):
    las("DEPT.M GR.API", [[1, 10], [2, 10]], name="run1/a.las")
    las("DEPT.M GR.API", [[2, 10], [3, 90]], name="run2/A.LAS")
    las("DEPT.M GR.API", [[3, 90]], name="a_2.las")
    folder = results()
    depths = {path.name: lasio.read(path).index.tolist() for path in folder.glob("*.las")}
    assert depths == {"a.las": [1, 2], "a_2.las": [3], "A_3.las": [2, 3]}
    assert sorted(pd.read_csv(folder / "predictions.csv")["depth"]) == [1, 2, 3]


def test_each_well_of_a_table_gets_a_las_file_with_a_safe_name(write, results):
    write("a.csv", "Well,Depth (ft),GR\n../15/9-1,10,10\n../15/9-1,11,90\nNUL,5,10\n")
    files = {path.name: lasio.read(path) for path in results().glob("*.las")}
    assert sorted(files) == ["15_9-1.las", "NUL_.las"]
    assert files["15_9-1.las"].data[:, :2].tolist() == [[10, 30000], [11, 65000]]
    assert files["15_9-1.las"].well.WELL.value == "../15/9-1"


def test_a_table_of_beds_comes_back_with_its_own_edges(write, results):
    write("a.csv", "Well,Top (m),Base (m),GR\nA,10,11,10\nA,11,15,90\nA,20,21,80\n")
    folder = results()
    assert pd.read_csv(folder / "predictions.csv")["base"].tolist() == [11, 15, 21]
    assert pd.read_csv(folder / "intervals.csv")["thickness"].tolist() == [1, 4, 1]
    assert lasio.read(folder / "A.las")["LITH"].tolist() == [30000] * 2 + [65000] * 10


def test_intervals_end_at_changes_gaps_and_unanswered_depths(las, results, read):
    las("DEPT.F GR.API", [[1, 10], [2, 30], [3, 90], [4, -999.25], [5, 90], [20, 90]])
    path = results(["Sand", "Shale"]) / "intervals.csv"
    assert path.read_text().splitlines()[1:] == [
        "A,0.5,2.5,Sand,0.8000,ft,Sand,,2.0,0,MD",
        "A,2.5,3.5,Shale,0.9000,ft,Shale,,1.0,0,MD",
        "A,4.5,5.5,Shale,0.9000,ft,Shale,,1.0,0,MD",
        "A,19.5,20.5,Shale,0.9000,ft,Shale,,1.0,0,MD",
    ]
    labels = read(labels=path).wells[0].labels.tolist()
    assert labels == ["Sand", "Sand", "Shale", None, "Shale", "Shale"]


def test_results_beside_the_logs_are_not_read_as_labels(las, results, read, tmp_path):
    las("DEPT.M GR.API LITH.", [[1, 10, 5], [2, 90, -999.25]])
    results().rename(tmp_path / "wells/results")
    wells = read(label="LITH")
    assert (wells.failures, wells.wells[0].labels.tolist()) == ([], [5, None])


def test_a_well_with_no_answer(las, read, results):
    [well] = read(las("DEPT.M GR.API", [[1, 10]])).wells
    well.curves["GR"] = nan
    folder = results(wells=[well])
    assert (folder / "predictions.csv").read_text().splitlines()[1:] == ["A,1.0,,,,,3,m,,,,"]
    assert pd.read_csv(folder / "intervals.csv").empty


@rewriting
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 100)), min_size=1, unique_by=min))
def test_depths_come_back_exactly(las, results, rows):
    rows = {(depth * 1524 + 39612) / 10**5: gr for depth, gr in rows}
    las("DEPT.M GR.API", rows.items())
    folder = results([1, 2])
    expected = [[depth, 1 + (gr > 50)] for depth, gr in rows.items()]
    table = pd.read_csv(folder / "predictions.csv")
    assert table[["depth", "lithology"]].to_numpy().tolist() == expected
    assert lasio.read(folder / "a.las").data[:, :2].tolist() == expected


hostile = st.lists(st.sampled_from([*'=+-@",;:\n\r\t\0 #井', "~A", "../", "cmd"]), min_size=1)


@rewriting
@given(hostile.map("".join).filter(tidy))
def test_hostile_names_stay_text(las, read, results, name):
    [well] = read(las("DEPT.M GR.API", [[1, 10]])).wells
    well.name = name
    folder = results([name, "Shale"], [well])
    assert sorted(p.name for p in folder.iterdir()) == ["a.las", *TABLES]
    with (folder / "predictions.csv").open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in header + row)
    assert row[0].removeprefix("'") == row[2].removeprefix("'") == tidy(name)
    companion = lasio.read(folder / "a.las")
    assert companion.data.ravel().tolist() == [1, class_codes([name])[0], 0.9, 0, 0.9, 0.1]
    assert companion.params[0].value == tidy(name).replace(":", ";")
