import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError
from common.io.headings import name_key
from common.wells.families import shipped_families


@pytest.mark.parametrize(
    ("heading", "written", "family", "expected"),
    [
        ("AC (µs/m)", 250, "DT", 76.2),
        ("DTC", 300, "DT", 91.44),
        ("dt_us/ft", 150, "DT", 150),
        ("CNL [%]", 25, "NPHI", 0.25),
        ("TNPH", 25, "NPHI", 0.25),
        ("NPHI (%)", 0.5, "NPHI", 0.005),
        ("NPHI (v/v limestone)", 0.25, "NPHI", 0.25),
        ("GR (API units)", 80, "GR", 80),
        ("GR (-)", 80, "GR", 80),
        ("DEN", 2400, "RHOB", 2.4),
        ("PEF", 3, "PE", 3),
        ("LLD (Ω·m)", 100, "RDEP", 2),
        ("ILD_log10", -0.5, "RDEP", -0.5),
        ("HCAL (mm)", 254, "CALI", 10),
        ("GR_RUN2", 80, "GR", 80),
    ],
)
def test_mnemonics_and_units(write, read, heading, written, family, expected):
    write("a.csv", f"Depth,{heading}\n1,{written}\n")
    assert read().wells[0].curves.to_dict("list") == {family: [pytest.approx(expected)]}


@pytest.mark.parametrize(
    ("heading", "written", "cause"),
    [
        ("RHOB", 55, "impossible"),
        ("GR (CPS)", 55, "cannot be converted"),
        ("GR (uR/h)", 5.5, "uR/h cannot be converted to gAPI"),
        ("DT (m/s)", 150, "cannot be converted"),
        ("SP (V/V)", 0.1, "cannot be converted"),
        ("NPHI (V/V)", 25, "impossible in V/V"),
        ("RHOB (g/cc)", 2400, "impossible in g/cc"),
        ("DT", 170, "us/ft or us/m"),
        ("GR", "55 API", "text, such as '55 API'"),
    ],
)
def test_an_unusable_curve_is_left_out_aloud(write, read, caplog, heading, written, cause):
    write("a.csv", f"Depth,{heading}\n1,{written}\n")
    wells = read()
    assert wells.used == []
    assert cause in wells.wells[0].notes[0]
    assert cause in caplog.text


def test_other_wells_of_a_table_settle_a_doubtful_unit(write, read):
    write("a.csv", "Well,Depth,DT\nA,1,170\nB,1,70\n")
    assert [well.curves["DT"][0] for well in read().wells] == [170, 70]


def test_wild_values_are_missing(las, read):
    las("DEPT.M PEF. ILD.OHMM", [[1, 3, 10], [2, 298, 0], [3, 4, 100]])
    assert_allclose(read().wells[0].curves, [[3, 1], [np.nan, np.nan], [4, 2]])


def test_the_preferred_curve_wins_and_others_fill_its_gaps(las, read):
    las("DEPT.M LLD.OHMM ILD.OHMM", [[1, 10, 100], [2, 10, -999.25]])
    assert read().wells[0].curves["RDEP"].tolist() == [2, 1]


def test_a_named_mnemonic_is_preferred_now_and_later(las, read):
    las("DEPT.M LLD.OHMM ILD.OHMM", [[1, 10, 100]])
    first = read(curves=["lld"])
    later = read(curves=first.used, mnemonics=first.mnemonics)
    assert first.wells[0].curves["RDEP"][0] == later.wells[0].curves["RDEP"][0] == 1


def test_the_users_mnemonics_work_without_their_file(las, write, read):
    las("DEPT.M XDEN.K/M3 QQ.", [[1, 2400, 7]])
    first = read(mnemonics=write("ours.yaml", "den: XDEN\nSIGMA: [qq]\n"))
    later = read(mnemonics=json.loads(json.dumps(first.mnemonics)))
    assert later.wells[0].curves.to_dict("list") == {"RHOB": [2.4], "SIGMA": [7]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- GR", "not a table"),
        ("GR: {a: b}", "needs a list"),
        ("GR: [X]\nDT: [x]", "two families"),
        ("GR: &a [X]\nDT: *a", "aliases"),
    ],
)
def test_bad_mnemonics(las, write, read, text, cause):
    las("DEPT.M GR.API", [[1, 10]])
    with pytest.raises(InputError, match=cause):
        read(mnemonics=write("ours.yaml", text))


def test_each_shipped_mnemonic_has_one_family_whose_name_comes_first():
    families = shipped_families().values()
    keys = [name_key(mnemonic) for family in families for mnemonic in family.mnemonics]
    assert len(keys) == len(set(keys))
    assert all(family.mnemonics[0] == family.name for family in families)
