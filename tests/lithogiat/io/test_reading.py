import shutil
from contextlib import suppress

import lasio
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from common.errors import InputError

FORCE_LABEL = "FORCE_2020_LITHOFACIES_LITHOLOGY"
rewriting = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
rows = st.tuples(
    st.integers(1, 5000),
    st.floats(45, 200),
    st.floats(0.02, 0.6),
    st.floats(1.5, 3),
    st.sampled_from([1, 2]),
)


@rewriting
@given(st.lists(rows, min_size=1, max_size=30))
def test_feet_upside_down_and_other_units_give_the_same_well(las, read, rows):
    [metric] = read(las("DEPT.M DT.US/F NPHI.V/V RHOB.G/C3 LITH.", rows), label="LITH").wells
    rewritten = np.array(rows)[::-1] * [1 / 0.3048, 1 / 0.3048, 100, 1000, 1]
    [feet] = read(las("MD.FT AC.us/m CNL.% DEN.kg/m3 lith.", rewritten), label="LITH").wells
    assert_allclose(metric.depth, sorted({row[0] for row in rows}))
    assert_allclose(feet.depth, metric.depth)
    assert_allclose(feet.curves[["DT", "NPHI", "RHOB"]], metric.curves)
    assert feet.labels.tolist() == metric.labels.tolist()


@rewriting
@given(st.lists(rows, min_size=1, max_size=30), st.sampled_from([",.", ";,", "\t,", " .", "xlsx"]))
def test_a_table_in_any_dialect_gives_the_same_well(tmp_path, read, rows, dialect):
    table = pd.DataFrame(rows, columns=["Depth", "DT(us/ft)", "NPHI", "RHOB", "LITH"]).round(4)
    if dialect == "xlsx":
        table.to_excel(path := tmp_path / "a.xlsx", index=False)
    else:
        marks = {"sep": dialect[0], "decimal": dialect[1]}
        table.to_csv(path := tmp_path / "a.csv", index=False, float_format="%.4f", **marks)
    [expected], [well] = (read(each, label="LITH").wells for each in (table, path))
    assert_allclose(well.depth, expected.depth)
    assert_allclose(well.curves, expected.curves)
    assert well.labels.tolist() == expected.labels.tolist()


VALID = {
    "a.las": "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -9 :\nWELL. A : W\n~C\nDEPT.M :\nGR.API :\n"
    "LITH. : 1=a\n~A\n1 10 1\n2 20 2\n3 -9 2\n",
    "a.csv": "Well,Depth (m),GR,LITH\nA,1,10,a\nA,2,20.5,b\nB,1,30,b\n",
    "core.txt": "well,top,base,lithology\nA,1,2,a\nA,2,3,b\n",
}
junk = st.sampled_from([*'~\n\t,;:."# -\0', "", "1e999", "nan", "inf", "~A\n", "DLM. COMMA :\n"])
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), junk | st.text(max_size=3)))


@pytest.mark.parametrize("name", VALID)
@settings(rewriting, max_examples=100)
@given(edits=edits)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(write, read, name, edits):
    text = VALID[name]
    for place, length, insert in edits:
        start = int(place * len(text))
        text = text[:start] + insert + text[start + length :]
    path = write(name, text)
    with suppress(InputError):
        if name == "core.txt":
            wells = read(write("a.las", VALID["a.las"]), labels=path)
        else:
            wells = read(path, label="LITH")
        for well in wells.wells:
            assert (np.diff(well.depth) > 0).all()
            assert len(well.depth) == len(well.curves) == len(well.labels) > 0


def test_one_bad_file_is_named_and_the_rest_are_read(las, write, read):
    las("DEPT.M GR.API", [[1, 10]])
    write("broken.las", "nothing")
    write("._a.las", "a macOS shadow")
    wells = read()
    assert len(wells.wells) == len(wells.failures) == 1
    assert "broken.las: not a LAS file" in wells.failures[0]


def test_all_wells_share_their_columns_and_only_families_are_inputs(las, read):
    las("DEPT.M GR.API CONF.", [[1, 10, 1]])
    las("DEPT.M PEF.", [[1, 3]], name="b.las", well="B")
    wells = read()
    assert (wells.used, wells.left_out) == (["GR", "PE"], ["CONF"])
    assert_allclose(wells.wells[1].curves, [[np.nan, 3]])


def test_named_numbers_zones_and_absent_curves(write, read):
    write("a.csv", "Depth,GR,X,Zone\n1,10,5,Brent\n2,20,6,-\n")
    write("b.csv", "Depth,Zone\n1,7\n")
    wells = read(curves=["x", "Zone", "Y"])
    assert (wells.used, wells.left_out, wells.missing) == (["x", "Zone"], ["GR"], ["Y"])
    assert wells.wells[0].curves.to_dict("list") == {"x": [5, 6]}
    assert [well.zones["Zone"].tolist() for well in wells.wells] == [["Brent", None], ["7"]]


def test_the_fingerprint_follows_content_and_not_paths(las, read, tmp_path):
    def fingerprint(gr, lith):
        return read(las("DEPT.M GR.API LITH.", [[1, gr, lith]]), label="LITH").fingerprint

    assert len({fingerprint(11, 1), fingerprint(10, 2), first := fingerprint(10, 1)}) == 3
    moved = shutil.move(tmp_path / "wells/a.las", tmp_path / "moved.las")
    assert read(moved, label="LITH").fingerprint == first


def test_kansas(samples, read):
    curves = ["GR", "ILD_log10", "DeltaPHI", "PHIND", "PE", "NM_M", "RELPOS", "Formation"]
    path = samples / "kansas/facies_vectors.csv"
    wells = read(path, label="Facies", curves=curves, depth_unit="ft").wells
    assert len(wells) == 10
    assert sum(well.curves["PE"].isna().all() for well in wells) == 2
    assert not any(well.curves.drop(columns="PE").isna().any(axis=None) for well in wells)
    well = wells[-1]
    assert (well.name, well.labels[0], well.zones["Formation"][0]) == ("SHRIMPLIN", 3, "A1 SH")
    assert well.depth[0] == pytest.approx(2793 * 0.3048)
    assert_allclose(well.curves.iloc[0], [77.45, 0.664, 0.099, 0.11915, 4.6, 1, 1])


def test_force_agrees_with_lasio(samples, read):
    path = samples / "force/test/16_2-16.las"
    expected = lasio.read(path).df()
    wells = read(path, label=FORCE_LABEL)
    [well] = wells.wells
    assert (well.name, well.uwi) == ("16/2-16 Johan Sverdrup Appr", "16/2-16")
    assert "FORCE_2020_LITHOFACIES_CONFIDENCE" in wells.left_out
    assert_allclose(well.curves[["GR", "DT", "RHOB"]], expected[["GR", "DTC", "RHOB"]])
    assert_allclose(well.curves["RDEP"], np.log10(expected["RDEP"]))
    assert_allclose(pd.to_numeric(well.labels), expected[FORCE_LABEL])
