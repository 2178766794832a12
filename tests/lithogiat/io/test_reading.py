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
# Each way to write a column, with its factor from metres and the family's unit.
SPELLINGS = {
    "depth": [("DEPT", "m", 1), ("MD", "ft", 1 / 0.3048), ("Depth", "cm", 100)],
    "DT": [("DT", "us/ft", 1), ("AC", "µs/m", 1 / 0.3048)],
    "NPHI": [("NPHI", "v/v", 1), ("CNL", "%", 100), ("TNPH", "pu", 100)],
    "RHOB": [("RHOB", "g/cc", 1), ("DEN", "kg/m3", 1000)],
    "LITH": [("LITH", "", 1)],
    "TVDSS": [("TVDSS", "m", 1), ("TVDSS", "ft", -1 / 0.3048)],
}


def random_well(rng):
    count = rng.integers(3, 40)
    depth = 1000 + np.cumsum(rng.integers(1, 4, count)) / 4
    ranges = {"DT": (45, 200), "NPHI": (0.001, 0.6), "RHOB": (1.5, 3)}
    curves = {name: rng.uniform(*limits, count) for name, limits in ranges.items()}
    well = pd.DataFrame({"depth": depth, **curves, "LITH": rng.integers(3, size=count)})
    well.loc[rng.integers(count), rng.choice([*ranges])] = np.nan
    return well.assign(TVDSS=0.8 * depth - 30)


def write_in_a_random_layout(well, rng, write, las):
    order = rng.permutation([*SPELLINGS])
    names, units, factors = zip(
        *(SPELLINGS[n][rng.integers(len(SPELLINGS[n]))] for n in order), strict=True
    )
    table = (well[order] * np.array(factors)).iloc[:: rng.choice([1, -1])]
    form = rng.choice(["las", "xlsx", ",.", ";,", "\t,", " .", "|."])
    if form == "las":
        return las(" ".join(map("{}.{}".format, names, units)), table.fillna(-999.25).to_numpy())
    table = table.sample(frac=1, random_state=rng) if len(table) > 30 else table
    top = [[f"{n} ({u})" if u else n for n, u in zip(names, units, strict=True)]]
    top = [names, [unit or "-" for unit in units]] if rng.integers(2) else top
    top = [["Logs of 3 May", *[""] * 5], *top] if rng.integers(2) else top
    if form == "xlsx":
        path = write("a.xlsx", "")
        pd.DataFrame([*top, *table.to_numpy()]).to_excel(path, index=False, header=False)
        return path
    null = rng.choice(["-999.25", "NaN", "#N/A" if form != " ." else "-9999"])
    options = {"sep": form[0], "decimal": form[1], "na_rep": null, "float_format": "%.8f"}
    text = "".join(form[0].join(row) + "\n" for row in top)
    text += table.to_csv(index=False, header=False, **options)
    text = text.replace("\n", rng.choice(["\n", "\r\n"]))
    return write("a.csv", text, rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(60))
def test_any_units_order_and_layout_give_the_same_well(write, las, read, seed):
    rng = np.random.default_rng(seed)
    expected = random_well(rng)
    [well] = read(write_in_a_random_layout(expected, rng, write, las), label="LITH").wells
    assert_allclose(well.depth, expected["depth"])
    assert_allclose(well.curves, expected[["DT", "NPHI", "RHOB"]], atol=1e-7)
    assert_allclose(well.survey["TVDSS"], expected["TVDSS"])
    assert well.labels.tolist() == expected["LITH"].tolist()


VALID = {
    "a.las": "~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -9 :\nWELL. A : W\n~C\nDEPT.M :\nGR.API :\n"
    "LITH. : 1=a\n~A\n1 10 1\n2 20 2\n3 -9 2\n",
    "a.csv": "Well,Depth (m),GR,LITH\nA,1,10,a\nA,2,20.5,b\nB,1,30,b\n",
    "beds.csv": "Well,Top (m),Base,GR,LITH\nA,1,2,10,a\nA,2,4.5,20,b\n",
    "core.txt": "well,top (m),base,lithology\nA,1,2,a\nA,2,3,b\n",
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


def test_every_file_and_column_is_accounted_for(las, write, read):
    las("DEPT.M GRC.API GR.API DT.US/F ROP. BS.IN", [[1, 10, 11, 80, 5, 8.5]])
    write("notes.txt", "Logged in May.")
    write("scan.pdf", "")
    write("heads.csv", "Well,X,Y\nA,1,2\n")
    write("core.csv", "Well,Top,Base,Rock\nA,1,2,Sand\n")
    write("old/run.json", "{}")
    write("old/curves.csv", "step,loss\n1,2\n")
    wells = read(curves=["GR"])
    assert (wells.failures, wells.account.lines) == (
        [],
        [
            "Read 1 well from 1 of 6 files.",
            "Inputs: GR.",
            "Read for the hole's path and state: BS.",
            "Left out, as empty, or spare beside a better curve: GRC.",
            "Left out, as not in --data.curves: DT.",
            "Left out, as no known log: ROP.",
        ],
    )
    causes = dict(line.split(": left out, as ") for line in wells.account.warnings)
    assert causes.keys() == {"notes.txt", "scan.pdf", "heads.csv", "core.csv", "old"}
    assert "--data.labels" in causes["core.csv"]


def test_logs_under_a_text_suffix_are_read(las, write, read):
    las("DEPT.M GR.API", [[1, 10]], name="a.txt")
    write("b.dat", "Depth GR\n1 20\n")
    assert [well.curves["GR"][0] for well in read().wells] == [10, 20]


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
    assert_allclose(well.survey[["X", "Y", "BS"]], expected[["X_LOC", "Y_LOC", "BS"]])
    assert_allclose(well.survey["TVDSS"], -expected["Z_LOC"])
