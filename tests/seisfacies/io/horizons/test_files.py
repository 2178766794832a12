import openpyxl
import pytest

from common.errors import InputError
from common.io.cells import numbers
from seisfacies.io.horizons.files import read_file

PICKS = [(10, 20, 600500.5, 6000250.5, 812.25), (10, 21, 600525.5, 6000250.5, 813.5)]
PICKS += [(11, 20, 600500.5, 6000275.5, 1e30), (11, 22, 600550.5, 6000275.5, 820.75)]
RIGHT = {(10, 20): 812.25, (10, 21): 813.5, (11, 22): 820.75}


def table(row):
    return "".join(row.format(il=il, xl=xl, x=x, y=y, z=z) + "\n" for il, xl, x, y, z in PICKS)


@pytest.mark.parametrize(
    "text",
    [
        table("{il} {xl} {z}"),
        table("{il},{xl},{z},,") + ",,,,\n",
        table("{il}\t{xl}\t{z}\t5395.6\t0.8").replace("\n", "\r\n"),
        table("{il} {xl} {x} {y} {z}"),
        table("{x} {y} {il} {xl} {z} 7"),
        table("{x} {y} {il} {xl} {z} top"),
        table('"{il}";"{xl}";"{z}"').replace(".", ","),
        table("{il}  {xl}  {z}").replace(".", ",").replace("1e+30", "-999,25"),
        table("{il},{xl},{z}").replace("1e+30", "#N/A"),
        "9\t9\t\t7\n9\t8\tinf\t7\n9\t7\t#DIV/0!\t7\n" + table("{il}\t{xl}\t{z}\t7"),
        table("top,{il},{xl},{z}") + "Total,42,83,2446.5\n",
        table("INLINE : {il} XLINE : {xl} {x} {y} {z}"),
        table("INLINE : {il} XLINE : {xl} {x} {y} {z} 0.5"),
        table('"top" "Line 7" {x} {y} {z}'),
        "IL,XL,Z,Unit,Comment\n" + table("{il},{xl},{z},ms,on {il}"),
        "Picks of 3 May\n\nTWT (ms),X-line,In-line\n" + table("{z},{xl},{il}") + "End\n",
        "Inline Crossline Top_Chalk\n" + table("{il} {xl} {z}"),
        "Line,Trace,Amplitude,Top Chalk TWT\n" + table("{il},{xl},7,{z}"),
        "Rechtswert;Hochwert;Amplitude;TWT\n" + table("{x};{y};7;{z}"),
        "Rechtswert;Hochwert;Zeit\n" + table("{x};{y};{z}"),
        "FID,POINT_X,POINT_Y,POINT_Z\n" + table("1,{x},{y},{z}"),
        "X,Y,Value\n" + table("{x},{y},{z}"),
        "@top HEADER, DATA, 80, 1\nX (EASTING), 1, 1, 1, 1, 15\n@\n" + table("{x} {y} {z}"),
        "# X and Y in metres\n" + table("{x} {y} {z}"),
        "IL;XL;Depth;Time\n" + table("{il};{xl};1500;{z}"),
        "Well,Surface,X,Y,Z,MD,TWT\n" + table("W{il},top,{x},{y},-700,730,{z}"),
        "# 1: Inline\n# 2: Crossline\n# 3: Amplitude\n# 4: Z\n" + table("{il} {xl} 7 {z}"),
        "# Field: 1 x\n# Field: 2 y\n# Field: 3 z\n# Field: 4 column\n" + table("{x} {y} {z} {xl}"),
        "PROFILE top   TYPE 1 4 3d.ifdf m ms\n" + table(" {x} {y} 0 14 {z} {xl}.00 0 I  {il} XX"),
    ],
)
def test_layouts_give_the_same_picks(read, picks_of, text):
    assert picks_of(read(text)) == {"top": RIGHT}


@pytest.mark.parametrize("row", ['"{}"\t{{il}}\t{{xl}}\t{{z}}', "{{il}},{{xl}},{{z}},{}"])
def test_a_column_of_names_gives_several_horizons(read, picks_of, row):
    text = table(row.format("白垩 顶")) + "# Again\n" + table(row.format("B"))
    assert picks_of(read(text.encode("utf-16"))) == {"白垩 顶": RIGHT, "B": RIGHT}


def test_a_last_name_may_have_several_words(read, picks_of):
    assert picks_of(read(table("{il} {xl} {z} Top Wilcox"))) == {"Top Wilcox": RIGHT}


def test_a_column_of_samples_labels_an_array(read, picks_of, geometry_of):
    text = "Inline,Crossline,Sample\n10,20,8\n"
    assert picks_of(read(text, geometry_of(None))) == {"top": {(10, 20): 8}}


def test_names_that_are_nearly_alike_stay_apart(read, picks_of):
    names = ["H4.1", "H4.2", "H4.10.txt", "H4-1.dat", "Top.Salt"]
    found = picks_of(read(dict.fromkeys(names, table("{il} {xl} {z}"))))
    assert set(found) == {"H4.1", "H4.2", "H4.10", "H4-1", "Top.Salt"}
    text = "Horizon,IL,XL,Z\n4.1,10,20,100\n4.10,10,20,200\n"
    assert picks_of(read(text)) == {"4.1": {(10, 20): 100}, "4.10": {(10, 20): 200}}


def test_another_code_page_is_asked_for(read, picks_of):
    text = ("层位,线号,道号,时间\n" + table("白垩系顶,{il},{xl},{z}")).encode("gbk")
    with pytest.raises(InputError, match=r"--data.encoding"):
        read(text)
    assert picks_of(read(text, encoding="gbk")) == {"白垩系顶": RIGHT}


def test_each_sheet_is_a_horizon(read, picks_of, tmp_path):
    book = openpyxl.Workbook()
    for name, z in ("A", 100), ("B", 200):
        sheet = book.create_sheet(name)
        sheet.append(["Inline", "Crossline", "TWT"])
        sheet.append([10, 20, z])
    book.save(tmp_path / "picks.xlsx")
    sources = read({"picks.xlsx": (tmp_path / "picks.xlsx").read_bytes()})
    assert picks_of(sources) == {"A": {(10, 20): 100}, "B": {(10, 20): 200}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Notes on the picks", "holds no picks"),
        ("", "holds no picks"),
        ("10 20\n10 21\n", "holds no picks"),
        ("Inline,Crossline,Amplitude\n10,20,50\n", "holds Amplitude"),
        ("East,North,Thickness (ms)\n600500,6000250,50\n", "holds Thickness"),
        ("Well,Surface,Inline,Crossline,MD\nA,Top,10,20,90\n", "MD .* time-depth table"),
        ("Well,Surface,X,Y,Z,MD\nA,Top,600500,6000250,-60,90\n", "MD .* time-depth table"),
        ("Well,Top,MD (m)\nA,Sand,90\n", "MD .* time-depth table"),
        ("INLINE- 10 20 600500.00 6000250.00 40.00 F1 1\n", "fault sticks"),
        ("".join(f"600500 6000250 {40 * n} {n // 2} {n % 2}\n" for n in range(4)), "fault sticks"),
        ("10 20 -2500\n10 21 300\n10 22 -70\n10 23 1800\n", "as amplitudes do"),
        ("X,Y,Z,Stick\n600500,6000250,40,1\n", "faults or polygons"),
        ('"Fault 2" 600500 6000250 40 0 1\n', "name of a fault"),
        ("600500 6000250 40\n600525 6000250 40\n999.00 999.00 999.00\n", "polygons"),
        ("X,Y,Z,Name,Type\n600500,6000250,40,F1,Fault\n", "faults or polygons"),
        ("# Attribute: RMS amplitude\n10 20 50\n", "attribute values"),
        ("~Version\n~A\n10 20 812\n", "a well log"),
    ],
    ids=lambda value: value[:20],
)
def test_other_things_are_refused_alone_and_left_out_of_a_folder(read, picks_of, text, cause):
    with pytest.raises(InputError, match=f"top.txt: .*{cause}"):
        read(text)
    sources = read({"other.txt": text, "top.txt": "10 20 812"})
    assert picks_of(sources) == {"top": {(10, 20): 812}}
    assert sources.account[0].startswith("other.txt: left out: ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10;20;987\n10;21;1,004\n", "1,004"),
        ("a,10,2O,812\na,10,21,813\n", "'2O' is not a number"),
        ("10 20 812\n10 21 8l3\n", "'8l3' is not a number"),
        ("10 20 812\n10 21 813 5\n", "rows differ"),
        ("10 20 812 0.5\n10 21 0.5\n", "rows differ"),
        ("Inline,Crossline,Top A,Top B\n10,20,812,900\n", "cannot tell the picks"),
        ("Inline,Crossline,Sweetness\n10,20,812\n", "cannot tell the picks"),
        ("Inline,Crossline,Z,Label\n10,20,812,salt\n", "Title it Horizon, Class"),
        ("IL,XL,Z,Unit\n10,20,812,F\n10,21,812,G\n", "Title it Horizon, Class"),
        ("IL,XL,Z,Unit\n10,20,812,ms\n10,21,0.8,s\n", "mixes ms and s"),
        ("IL,XL,TVD\n10,20,812\n", "below a rig floor"),
        ("600500 6000250 40 F1 1\n", "columns apart"),
        ("Inline,Crossline,Z (km)\n10,20,0.8\n", r"unit of Z \(km\)"),
        ("L7 1001 600500 6000250 812\n", "columns apart"),
        ("".join(f"L7 {600500 + 25 * n} 6000250 {20 + n} 812\n" for n in range(6)), "apart"),
        ("".join(f"L7 {n / 2} {n} {600500 + 25 * n} 6000250 812\n" for n in range(6)), "apart"),
        ("600500 6000250 L7 101 20 812\n", "columns apart"),
        ("IL,XL,Sample\n10,20,203\n", "in samples, but the survey is in ms"),
        ("ncols 2\nnrows 2\n", "Esri surfaces"),
        ("".join(f"p{n} 10 20 812\n" for n in range(500)), "500 horizons"),
        ("1 " * 100_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_picks_are_refused_even_in_a_folder(read, text, cause):
    with pytest.raises(InputError, match=f"a.txt: .*{cause}"):
        read({"a.txt": text, "b.txt": "10 20 812"})


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        ("F3_Multi-H2-H4_ILXL_Single-line-header.dat", 16517, (110, 1042, 865.40)),
        ("North_Sea_Group.xyz", 5120, (500, 550, 461.58)),
        ("Petrel_points_extract.txt", 1991, (374667.10, 4541269.76, -5199.68)),
        ("Segment_IESX.dat", 829, (376, 914, 648.62)),
        ("Segment_ILXL_No-header.dat", 829, (376, 914, 648.62)),
        ("Segment_XY-and-ILXL_Multi-line-header.dat", 829, (376, 914, 648.62)),
        ("Segment_XY_No-header_NULLs.dat", 829, (620986.88, 6080882.36, 648.62)),
    ],
)
def test_real_files(samples, name, rows, first):
    [picks] = read_file(samples / "formats/horizons" / name, "time")
    places = picks.pair(*(("inline", "crossline") if "inline" in picks.roles else ("x", "y")))
    z = numbers(picks.roles["z"].cells)
    assert (len(z), *places[0], z[0]) == pytest.approx((rows, *first), abs=0.006)
    assert ("name" in picks.roles) == ("Multi-H" in name or "IESX" in name)
