import pytest

from common.io.headings import parse_heading


@pytest.mark.parametrize(
    ("name", "unit", "expected"),
    [
        ("Depth", "", ("depth", "", "")),
        ("Depths", "", ("depths", "", "")),
        ("Depth.ft", "", ("depth", "ft", "")),
        ("Depth in feet", "", ("depth", "ft", "")),
        ("Depth", "m below KB", ("depth", "m", "")),
        ("Depth", "mm", ("depth", "mm", "")),
        ("Depth", "mMDRT", ("depth", "m", "MD")),
        ("Depth_TVDSS", "", ("depth", "", "TVDSS")),
        ("Depth From", "ft.", ("depthfrom", "ft", "")),
        ("MeasuredDepth", "ftKB", ("depth", "ft", "MD")),
        ("True Vertical Depth", "m", ("depth", "m", "TVD")),
        ("TopMD", "", ("top", "", "MD")),
        ("top", "ft TVDSS", ("top", "ft", "TVDSS")),
        ("TVD", "m below sea level", ("", "m", "TVDSS")),
        ("Z", "masl", ("z", "m", "elevation")),
        ("Two-way time", "s", ("", "s", "TWT")),
        ("TWT_ms", "", ("", "ms", "TWT")),
        ("TDEP", "0.1 in", ("tdep", "0.1in", "")),
        ("DEPT", ".1IN", ("dept", "0.1in", "")),
        ("In-line", "", ("inline", "", "")),
        ("KB", "m", ("kb", "m", "")),
        ("顶深", "米", ("顶深", "m", "")),
    ],
)
def test_stem_unit_and_reference(name, unit, expected):
    assert parse_heading(name, unit) == (*expected, "")


def test_a_unit_that_is_none_is_kept_for_the_refusal():
    assert parse_heading("Depth", "fathoms") == ("depth", "", "", "fathoms")
