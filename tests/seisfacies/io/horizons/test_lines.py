import numpy as np
import pytest
from PIL import Image

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations
from seisfacies.io.survey import Line
from tests.seisfacies.io.conftest import open_labelled

NAMES = {"st85_001_mig": "ST85-1", "st85_002_mig": "ST85-2", "st85_011A_mig": "ST85-11A"}
IESX = "PROFILE top             TYPE 1  4     2d_ci7m.ifdf     m ms\nSNAPPING PARAMETERS 5  0 1\n"


@pytest.fixture
def export(lines, cuts, tmp_path):
    """Write the second horizon in some layout, and read it. Gives Z by line, and the account."""

    def export(header, row, names=NAMES, traces=slice(None)):
        rows = [
            row.format(line=line, n=n + 1, cdp=cut.cdps[n], sp=cut.shotpoints[n], x=x, y=y, z=z[n])
            for file, line in names.items()
            for cut, z in [(cuts[file], lines[1][file][1])]
            for n, (x, y) in [*enumerate(cut.xy)][traces]
        ]
        (tmp_path / "top.txt").write_text(header + "\n".join(rows) + "\n")
        opened = open_interpretations(lines[0], tmp_path, ReadOptions())
        assert {name for each in opened for name in each.horizons} == {"top"}
        found = {each.survey.name: 4 * each.horizons["top"].positions[0] for each in opened}
        return found, " ".join(line for each in opened for line in each.account)

    return export


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Line,CDP,TWT\n", "{line},{cdp},{z:.2f}"),
        ("Line name;Trace;Time (ms)\n", "{line};{cdp};{z:.2f}"),
        ("Line Trace Z\n", "{line} {n} {z:.2f}"),
        ("Line Trace CDP Z\n", "{line} {n} {cdp} {z:.2f}"),
        ("LINE,SP,TWT\n", "{line},{sp},{z:.2f}"),
        ("X Y Z\n", "{x:.1f} {y:.1f} {z:.2f}"),
        ('# "Line name"\t"X"\t"Y"\t"TrcNr"\t"Z(ms)"\n#----\n', "{line:>15} {x} {y} {cdp} {z:.2f}"),
        ("# 1: LineName\n# 2: X\n# 3: Y\n# 4: TraceNr\n# 5: Z(ms)\n", "{line} {x} {y} {n} {z:.2f}"),
        (IESX, "{x:16.8E}{y:16.8E}  1  7 {z:8.2f} {sp:9.2f} {cdp:9.2f} {n:4} 1.0E+30 2 {line}"),
        ("", "{line} {x:.1f} {y:.1f} {cdp} {z:.2f}"),
        ("", '"top" "{line}" {x:.1f} {y:.1f} {sp} {cdp} {z:.2f}'),
        ("", "{x:.1f} {y:.1f} {line} {n} {z:.2f}"),
        ("", "{x:.1f},{y:.1f},{line},{sp},{z:.2f},-1234.5"),
        ("", "{line}\t{sp}\t{x:.1f}\t{y:.1f}\t{z:.2f}\tSurvey 1985"),
        ("", "{line} {sp} {cdp} {x:.1f} {y:.1f} {z:.2f}"),
        ("", "{line} {x:.1f} {y:.1f} {z:.2f}"),
        ("", "{line} {x:.1f} {y:.1f} {z:.2f} 77.7"),
        ("", "{line} {cdp} {z:.2f}"),
        ("", "{line} {sp} {z:.2f}"),
    ],
)
def test_every_layout_gives_the_same_picks(export, lines, header, row):
    found, _ = export(header, row)
    for file in NAMES:
        is_picked = np.isfinite(found[file])
        assert is_picked.sum() >= len(is_picked) - 2
        assert np.allclose(found[file][is_picked], lines[1][file][1][is_picked], atol=0.01)
    assert sum(np.isfinite(z).sum() for file, z in found.items() if file not in NAMES) <= 3


@pytest.mark.parametrize("row", ["{line} {x} {y} {z:.2f}", "{x} {y} {line} {n} {z:.2f}"])
@pytest.mark.parametrize("names", [("Alpha", "Beta"), ("901", "902")])
def test_coordinates_say_which_file_a_name_means(export, lines, row, names):
    if names[0].isdigit() and "{n}" not in row:
        row = "{line} {n} {x} {y} {z:.2f}"
    found, account = export("", row, dict(zip(["st85_011_mig", "Tie line 3"], names, strict=True)))
    assert {*found} == {"st85_011_mig", "Tie line 3"}
    assert np.allclose(found["Tie line 3"], lines[1]["Tie line 3"][1], atol=0.01)
    assert f"{names[1]} is Tie line 3" in account


def test_coordinates_in_another_system_give_way_to_the_numbers(export, lines):
    found, _ = export("Line CDP X Y Z\n", "{line} {cdp} 1{x} {y} {z:.2f}")
    assert np.allclose(found["st85_002_mig"], lines[1]["st85_002_mig"][1], atol=0.01)


def test_a_line_that_the_folder_lacks_is_named(export):
    found, account = export("Line,CDP,Z\n", "{line},{cdp},{z}", NAMES | {"Tie line 3": "ST85-9"})
    assert {*found} == {*NAMES}
    assert "Picks on ST85-9 are left out" in account


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("CDP,Z\n", "{cdp},{z}", "Add a column titled Line"),
        ("Line,CDP,Z\n", "GH{n},{cdp},{z}", "GH1, GH2.*the files are Tie line 3, st85_001_mig"),
        ("Line,CDP,Z\n", "{line},9{cdp},{z}", "9101 to 9164.*CDPs 101 to 164"),
    ],
)
def test_picks_that_fit_no_trace_show_both_sides(export, header, row, cause):
    with pytest.raises(InputError, match=f"(?s){cause}"):
        export(header, row)


def test_trace_numbers_that_fit_two_ways_are_refused(write_segy, labels_of, tmp_path):
    line = write_segy([(1, n) for n in range(11, 41)])
    (tmp_path / "top.csv").write_text("Trace,Z\n15,12\n16,12\n")
    with pytest.raises(InputError, match="both as CDPs and as trace counts"):
        labels_of(line, tmp_path)
    (tmp_path / "top.csv").write_text("Sequence,Z\n15,12\n16,12\n")
    assert np.flatnonzero(labels_of(line, tmp_path).coverage).tolist() == [14, 15]


@pytest.mark.parametrize("row", ["{cdp},{z}", "{x},{y},{z}"])
def test_a_file_for_each_line_is_no_horizon_for_each_line(lines, cuts, tmp_path, row):
    for file, name in NAMES.items():
        points = zip(cuts[file].cdps, cuts[file].xy, lines[1][file][1], strict=True)
        rows = [row.format(cdp=cdp, x=x, y=y, z=z) for cdp, (x, y), z in points]
        header = row.format(cdp="CDP", x="X", y="Y", z="Z")
        (tmp_path / f"Top Chalk_{name}.csv").write_text("\n".join([header, *rows]))
    opened = open_interpretations(lines[0], tmp_path, ReadOptions())
    assert {e.survey.name: [*e.horizons] for e in opened} == {file: ["Top Chalk"] for file in NAMES}
    assert opened[0].line_names == NAMES


def test_the_names_in_each_line_s_own_folder_are_kept(lines, cuts, tmp_path):
    for file, name in NAMES.items():
        (tmp_path / file).mkdir()
        (tmp_path / file / "top.csv").write_text(f"Line,CDP,Z\n{name},{cuts[file].first_cdp},90")
    assert open_interpretations(lines[0], tmp_path, ReadOptions())[0].line_names == NAMES


@pytest.mark.parametrize("order", [None, ["upper", "lower"]])
def test_horizons_on_different_lines_are_ordered_where_those_cross(lines, cuts, tmp_path, order):
    """End to end, the deep end of the first line would lie beside the second's shallow start."""
    rows = [f"upper,ST85-1,{cdp},{20 + 5 * n}" for n, cdp in enumerate(cuts["st85_001_mig"].cdps)]
    rows += [f"lower,ST85-11,{cdp},{90 + n}" for n, cdp in enumerate(cuts["st85_011_mig"].cdps)]
    (tmp_path / "picks.csv").write_text("\n".join(["Horizon,Line,CDP,Z", *rows]))
    (_, labels), _ = open_labelled(lines[0], tmp_path, ReadOptions(horizon_order=order))
    assert [*labels.legend.horizons.values()] == ["upper", "lower"]


def test_a_mask_is_drawn_on_its_line_s_own_samples(lines, cuts, tmp_path):
    times = 2 * np.arange(192)[:, None]
    Image.fromarray(np.uint8(times >= 200).repeat(60, 1)).save(tmp_path / "st85_002_mig_mask.png")
    [(_, labels)] = open_labelled(lines[0], tmp_path, ReadOptions())
    assert labels.section(Line("inline", 0))[[49, 50, 95, 96], 0].tolist() == [0, 1, 1, -1]


def test_coordinates_alone_leave_the_lines_that_they_only_cross_unpicked(export):
    assert export("X Y Z\n", "{x:.1f} {y:.1f} {z:.2f}")[0].keys() == NAMES.keys()


@pytest.mark.parametrize("offset", [(85, 210), (0, 200), (85, 20)])
def test_coordinates_in_another_datum_do_not_slide_picks_along_a_line(
    lines, cuts, tmp_path, offset
):
    rows = [
        f"{name},{cdp},{x},{y},{z}"
        for file, name in NAMES.items()
        for cdp, (x, y), z in zip(
            cuts[file].cdps, cuts[file].xy + offset, lines[1][file][1], strict=True
        )
    ]
    (tmp_path / "top.csv").write_text("\n".join(["Line,CDP,X,Y,TWT", *rows]))
    for each in open_interpretations(lines[0], tmp_path, ReadOptions()):
        assert np.allclose(4 * each.horizons["top"].positions[0], lines[1][each.survey.name][1])


def test_navigation_among_the_picks_is_left_out(export, tmp_path):
    (tmp_path / "navigation.csv").write_text("Line,SP,X,Y\nST85-1,5001,500000,6000150\n")
    assert "navigation.csv: left out" in export("Line,CDP,TWT\n", "{line},{cdp},{z:.2f}")[1]
