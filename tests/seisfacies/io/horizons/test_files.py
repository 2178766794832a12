import pytest

from common.errors import InputError
from seisfacies.io.horizons.files import read_horizons

PICKS = [(10, 20, 600500.5, 6000250.5, 812.25), (10, 21, 600525.5, 6000250.5, 813.5)]
PICKS += [(11, 20, 600500.5, 6000275.5, 1e30), (11, 22, 600550.5, 6000275.5, 820.75)]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "top.txt").write_bytes(text.encode(encoding))
        return read_horizons(tmp_path / "top.txt")

    return read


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
        table('"{il}";"{xl}";"{z}"').replace(".", ","),
        table("{il}  {xl}  {z}").replace(".", ",").replace("1e+30", "-999,25"),
        table("{il},{xl},{z}").replace("1e+30", "#N/A"),
        "9\t9\t\t7\n9\t8\tinf\t7\n9\t7\t#DIV/0!\t7\n" + table("{il}\t{xl}\t{z}\t7"),
        table("top,{il},{xl},{z}") + "Total,42,83,2446.5\n",
        table("INLINE : {il} XLINE : {xl} {x} {y} {z}"),
        "Picks of 3 May\n\nTWT (ms),X-line,In-line\n" + table("{z},{xl},{il}") + "End\n",
        "Inline Crossline Top_Chalk\n" + table("{il} {xl} {z}"),
        "IL;XL;Depth;Time\n" + table("{il};{xl};1500;{z}"),
        "# 1: Inline\n# 2: Crossline\n# 3: Amplitude\n# 4: Z\n" + table("{il} {xl} 7 {z}"),
        "PROFILE top   TYPE 1 4 3d.ifdf m ms\n" + table(" {x} {y} 0 14 {z} {xl}.00 0 I  {il} XX"),
    ],
)
def test_layouts_give_the_same_picks(read, text):
    [picks] = read(text)
    assert picks.name == "top"
    assert picks.lines.tolist() == [[10, 20], [10, 21], [11, 22]]
    assert picks.z.tolist() == [812.25, 813.5, 820.75]


def test_a_column_of_names_gives_several_horizons(read):
    text = table('"白垩 顶"\t{il}\t{xl}\t{z}') + "# Again\n" + table('"B"\t{il}\t{xl}\t900')
    found = [(picks.name, len(picks.z)) for picks in read(text, "utf-16")]
    assert found == [("白垩 顶", 3), ("B", 4)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Notes on the picks", "holds no picks"),
        ("", "holds no picks"),
        ("10;20;987\n10;21;1,004\n", "'1,004' may have"),
        ('10,20,"1,004.5"\n', "'1,004.5' in column 3"),
        ("a,10,2O,812\na,10,21,813\n", "'2O' in column 3"),
        ("10 20\n10 21\n", "a row needs"),
        ("10 20 null 5 6 7\n10 21 null 5 6 7\n", "every Z is null"),
        ("10 20 -999.25\n", "every Z is null"),
        ("10 20 812\n10 21 8l3\n", "'8l3' in column 3"),
        ("10 20 812\n10 21 813 5\n", "rows differ"),
        ("10 20 812 0.5\n10 21 0.5\n", "rows differ"),
        ("Inline,Crossline,A,B\n10,20,812,900\n", "cannot tell the picks"),
        ("".join(f"p{n} 10 20 812\n" for n in range(500)), "500 horizons"),
        ("1 " * 100_000, "too long"),
        ("10 20 812 " * 34, "over 100 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_files_are_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("name", "counts", "first"),
    [
        ("F3_Multi-H2-H4_ILXL_Single-line-header.dat", [3019, 13498], (110, 1042, 865.40)),
        ("North_Sea_Group.xyz", [5120], (500, 550, 461.58)),
        ("Petrel_points_extract.txt", [1991], (374667.10, 4541269.76, -5199.68)),
        ("Segment_IESX.dat", [829], (376, 914, 648.62)),
        ("Segment_ILXL_No-header.dat", [829], (376, 914, 648.62)),
        ("Segment_XY-and-ILXL_Multi-line-header.dat", [829], (376, 914, 648.62)),
        ("Segment_XY_No-header_NULLs.dat", [825], (620986.88, 6080882.36, 648.62)),
    ],
)
def test_real_files(samples, name, counts, first):
    horizons = read_horizons(samples / "formats/horizons" / name)
    places = horizons[0].xy if horizons[0].lines is None else horizons[0].lines
    assert [len(picks.z) for picks in horizons] == counts
    assert (*places[0], horizons[0].z[0]) == pytest.approx(first, abs=0.006)
