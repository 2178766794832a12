import lasio
import numpy as np
import pytest
from numpy.testing import assert_allclose

from common.errors import InputError

nan = np.nan
STANDARD = {"DT": 123.45 * 0.3048, "NPHI": 0.45, "RHOB": 2.55, "RDEP": np.log10(105.6)}
STANDARD |= {"RMED": np.log10(110.2), "RSHA": np.log10(123.45)}


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        ("sample_2.0", {}),
        ("sample_3.0", {}),
        ("mnemonic_duplicate", {}),
        ("encodings_cp1252", {}),
        ("encodings_utf8wbom", {"RHOB": [0, 1, 2]}),  # Its mnemonic is scrambled.
        ("encodings_utf16lebom", {"RHOB": [0, 1, 2]}),
        ("missing_null", {"DT": [1, 2]}),
        ("null_policy_(null)", {"DT": [0, 1, 2], "RHOB": [0]}),
        ("null_policy_ERR", {"DT": [0, 1, 2], "RHOB": [0]}),
        ("null_policy_dashes", {"DT": [0, 1, 2], "RHOB": [0, 1, 2]}),
    ],
)
def test_forms_of_the_standards_example(samples, read, name, missing):
    [well] = read(samples / f"formats/las/{name}.las").wells
    assert well.depth.tolist() == [1669.75, 1669.875, 1670]
    for family, value in STANDARD.items():
        expected = [nan if row in missing.get(family, []) else value for row in range(3)]
        assert_allclose(well.curves.get(family, [nan] * 3), expected)


@pytest.mark.parametrize(
    ("name", "curve", "depth", "value"),
    [
        ("comma_decimal_mark", "RSHA", 1669.875, np.log10(123.42)),
        ("sample_wrapped", "RHOB", 909.5, 2.5862822),
        ("sample_wrapped", "CALI", 910, 204.7177 / 25.4),
        ("issue79", "GR", 1088.1737 * 0.3048, 35.2786),
        ("6038187_v1.2_short", "GR", 12.1, 53.4612),
        ("sample_str_in_data", "DT_STR", 1670, 123.45),
    ],
)
def test_sample_values(samples, read, name, curve, depth, value):
    [well] = read(samples / f"formats/las/{name}.las", curves=[curve]).wells
    assert well.curves[curve][np.isclose(well.depth, depth)].item() == pytest.approx(value)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("header_only", "no data"),
        ("not_a_las_file", "not a LAS file"),
        ("sample_2.0_based", "indexed by time"),
        ("sample_lastcolblanked", "1669.875 does not have one value per curve .7 for 8"),
    ],
)
def test_samples_that_are_refused(samples, read, name, cause):
    with pytest.raises(InputError, match=f"{name}.las: .*{cause}"):
        read(samples / f"formats/las/{name}.las")


def test_undeclared_null_and_percent_porosity_agree_with_lasio(samples, read):
    path = samples / "formats/las/F03-02.las"
    expected = lasio.read(path).df().sort_index().replace(-9999, nan)
    [well] = read(path).wells
    assert_allclose(well.depth, expected.index)
    assert_allclose(well.curves["NPHI"], expected["NPHI"] / 100)
    assert_allclose(well.curves["DT"], expected["DT"])


def test_wrapped_lines(las, read):
    las("DEPT.M GR.API PE.", [[1], [10, 2], [2], [20], [3]], wrap="YES")
    assert read().wells[0].curves.to_dict("list") == {"GR": [10, 20], "PE": [2, 3]}


@pytest.mark.parametrize("wrap", ["NO", "YES"])
def test_a_short_row_never_shifts_the_others(las, read, wrap):
    las("DEPT.M GR.API PE.", [[1, 10, 2], [2, 20], [3, 30, 4], [4, 40, 5, 6]], wrap=wrap)
    with pytest.raises(InputError, match=r"depth 2 does not have one value per curve .. for 3"):
        read()


def test_values_that_run_together(las, read):
    las("DEPT.M GR.API SP.MV", [[1, "10.0-120.5"], [2, 20, -3]])
    assert read().wells[0].curves["SP"].tolist() == [-120.5, -3]


def test_nulls_of_the_header_sentinels_and_text(las, read):
    las("DEPT.M GR.API", enumerate([7, -999.25, 999.25, "(null)", "--", "1e30", 50]), null=7)
    assert_allclose(read().wells[0].curves["GR"], [nan] * 6 + [50])


def test_999_25_is_a_depth_but_the_null_is_not(las, read):
    las("DEPT.M GR.API", [[999, 1], [999.25, 2], [-999.25, 3], [999.5, 4]])
    assert read().wells[0].depth.tolist() == [999, 999.25, 999.5]


def test_depths_below_zero_still_run_downward(las, read):
    las("DEPT.M GR.API", [[-998.5, 1], [-999, 2], [-999.5, 3]])
    [well] = read().wells
    assert (well.depth.tolist(), well.curves["GR"].tolist()) == ([998.5, 999, 999.5], [1, 2, 3])


@pytest.mark.parametrize("name", ["0012", "1e3", "1,5", "A:1", "Скважина 12"])
def test_the_name_stays_as_written(las, read, name):
    las("DEPT.M GR.API", [[1, 10]], well=name)
    assert read().wells[0].name == name


@pytest.mark.parametrize("line", ["WELL. WELL : A:1", "WELL. A:1 : WELL"])
def test_version_1_names_on_either_side_of_the_colon(write, read, line):
    write("a.las", f"~V\nVERS. 1.2 :\n~W\n{line}\n~C\nDEPT.M :\nGR. :\n~A\n1 10\n")
    assert read().wells[0].name == "A:1"


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_line_ends_encodings_and_a_dos_end_of_file(las, write, read, newline, encoding):
    text = las("DEPT.M GR.API", [[1, 10], [], [2, 20]]).read_text()
    write("a.las", text.lower().replace("\n", newline) + "\x1a", encoding)
    assert read().wells[0].curves["GR"].tolist() == [10, 20]


def test_depth_units_that_disagree_are_refused(write, read):
    write("a.las", "~W\nSTRT.F 1 :\n~C\nDEPT.M :\nGR. :\n~A\n1 10\n")
    with pytest.raises(InputError, match="DEPT is in M but STRT is in F"):
        read()


@pytest.mark.parametrize(
    ("depths", "cause"), [([1, 2, 1e9], "20,000 m"), ([1, 1.000001, 1.000002, 3000], "step of")]
)
def test_depths_that_imply_billions_of_samples(las, read, depths, cause):
    las("DEPT.M GR.API", [[depth, 10] for depth in depths])
    with pytest.raises(InputError, match=cause):
        read()


def test_quoted_comments_and_rules_are_no_curves(write, read):
    curves = '"# Run 1. Main"\nDEPT.FT :\n-------\nDT.US/M :\nGR. 45 310 01 00 :\n'
    [well] = read(write("a.las", f"~V\nVERS. 1.2 :\n~C\n{curves}~A\n100 170 50\n")).wells
    assert_allclose([*well.depth, *well.curves.iloc[0]], [30.48, 50, 170 * 0.3048])


def test_version_3_sections_that_are_not_the_log_are_passed_over(write, read):
    others = "~V\nVERS. 3.0 :\n~Water_Definition\nWELL. B :\n~Core | Core_Definition\n1 2\n"
    with pytest.raises(InputError, match="no log curves"):
        read(write("a.las", others))
    log = "~W\nWELL. A :\n~Log_Definition\nDEPT.M :\nGR. :\n~Log_Data | Log_Definition\n1 10\n"
    [well] = read(write("a.las", f"{others}{log}~Annulus_Data\n5 6\n")).wells
    assert (well.name, well.curves["GR"].tolist()) == ("A", [10])


STOP = "STOP.M 1520 :\n"


@pytest.mark.parametrize(
    ("end", "top"),
    [("1", STOP), ("173.", STOP), ("17\n", STOP), ("", STOP), ("17", "")],
    ids=["in a number", "before decimals", "saved again", "in a row", "no STOP"],
)
def test_a_file_that_is_cut_off(las, write, read, end, top):
    text = las(
        "DEPT.M GR.API", [[1500 + i, f"{150 + i}.{5 * (i % 2)}"] for i in range(12)], top=top
    ).read_text()
    write("a.las", f"{text}1512 {end}")
    with pytest.raises(InputError, match=r"a\.las: it is cut off in the row at 1512"):
        read()
    write("a.las", text.replace("1520", "1511").rstrip())
    assert read().wells[0].curves["GR"].iloc[-1] == 161.5


def test_whole_rows_that_end_short_of_stop_are_read_with_a_warning(las, read, caplog):
    assert len(read(las("DEPT.M GR.API", [[1500, 5], [1501, 6]], top=STOP)).wells[0].depth) == 2
    assert "ends at 1501, but its STOP is 1520" in caplog.text


@pytest.mark.parametrize("title", ["~A DEPT GR ILD", "~A\n# Depth GR[API] ILD[ohmm]"])
def test_names_above_the_data_that_contradict_the_curves(las, write, read, title):
    text = las("DEPT.M ILD.OHMM GR.API", [[1, 40, 10]]).read_text().replace("~A", title)
    with pytest.raises(InputError, match="not in the order of ~Curve"):
        read(write("a.las", text))
    mended = text.replace("ILD.OHMM :\nGR.API", "GR.API :\nILD.OHMM")
    assert read(write("a.las", mended)).wells[0].curves.iloc[0].tolist() == [40, 1]


@pytest.mark.parametrize("row", ["1.5,40,2.2", "1.5, 40, 2.2", "1,5;40;2,2", "1,5 40 2,2"])
def test_delimiters_that_the_header_does_not_state(las, read, row):
    [well] = read(las("DEPT.M GR.API RHOB.G/C3", [[row]])).wells
    assert [*well.depth, *well.curves.iloc[0]] == [1.5, 40, 2.2]


@pytest.mark.parametrize("index", ["TDEP .0.1 in", "DEPT..1IN", "DEPT.0.1in"])
def test_tenths_of_an_inch(las, read, index):
    [well] = read(las(f"{index}|GR.API", [[600_000, 40]], top="STRT.0.1 in 600000 :\n")).wells
    assert well.depth[0] == pytest.approx(1524)


@pytest.mark.parametrize("curves", ["~WELL BLOCK :|DEPT.M|GR.API", "DEPT.M|~WELL BLOCK :|GR.API"])
def test_a_stray_title_among_the_curves_is_named(las, read, curves):
    with pytest.raises(InputError, match=r"line (9|10), '~WELL BLOCK :', breaks into ~Curve"):
        read(las(curves, [[1, 40]]))


@pytest.mark.parametrize(
    ("curves", "row"),
    [
        ("GR.API|DEPT.M", [40, 1500]),
        ("INDEX.|GR.API|MD.M", [1, 40, 1500]),
        ("TVD.M|GR.API|MD.M", [1400, 40, 1500]),
        ("PROF.M|GR.API|TVD.M", [1500, 40, 1400]),
        ("DEPT. M|GR.API", [1500, 40]),
    ],
)
def test_the_depth_is_the_curve_that_says_so(las, read, curves, row):
    [well] = read(las(curves, [row])).wells
    assert (well.depth[0], well.depth_unit_known, well.curves["GR"][0]) == (1500, True, 40)


def test_a_log_in_vertical_depth_is_known_as_such(las, read):
    [well] = read(las("DEPT.M : 1 True vertical depth|GR.API", [[1, 40]])).wells
    assert well.reference == "TVD"


@pytest.mark.parametrize(
    ("rows", "top", "cause"),
    [
        ([[1], [40, 3], [2], [50, 3]], "", "Set WRAP to YES"),
        ([[1, 40], [2, 50]], "", "lists 3 curves, but every row has 2"),
        ([[4921.26, 40, 3]], "STRT.M 1500 :\n", "one is in feet and one in metres"),
    ],
)
def test_a_header_that_contradicts_its_data(las, read, rows, top, cause):
    with pytest.raises(InputError, match=cause):
        read(las("DEPT.M GR.API PE.", rows, top=top))


@pytest.mark.parametrize("curve", ["NPHI. %", "NPHI. : Neutron porosity (pu)"])
def test_a_unit_out_of_its_place_still_stands(las, read, curve):
    assert read(las(f"DEPT.M|{curve}", [[1, 0.5]])).wells[0].curves["NPHI"][0] == 0.005


def test_the_api_number_stands_in_for_a_placeholder_uwi(las, read):
    path = las("DEPT.M GR.API", [[1, 5]], uwi="TBD", top="API. 4250120130 :\n")
    assert read(path).wells[0].uwi == "4250120130"


@pytest.mark.parametrize("start", ["STRT.F 1000 :", "STRT.M 304.8 :"])
def test_the_user_settles_a_header_that_has_two_depth_units(las, read, caplog, start):
    las("DEPT.M GR.API", [[1000, 50], [1001, 60]], top=f"{start}\n")
    with pytest.raises(InputError, match=r"--data\.depth_unit"):
        read()
    assert read(depth_unit="ft").wells[0].depth[0] == pytest.approx(304.8)
    assert "read in ft" in caplog.text
