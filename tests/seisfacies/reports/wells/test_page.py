from common.reports.page import Report
from seisfacies.reports.wells.page import add_misties

FIGURES = "mistie", "mistie_m", "held_out", "held_out_m", "gridding"


def tables(unit, **wells):
    common = {"top": "Rupel", "horizon": "Middle", "md": 1246.0, "z": 1230.0, "remark": ""}
    tops = [
        {"well": well, **common, **dict(zip(FIGURES, row, strict=True))}
        for well, row in wells.items()
    ]
    report = Report("")
    add_misties(report, {"validation": {"wells": {"method": "", "unit": unit, "tops": tops}}})
    blocks = [block for block in report.blocks if "rows" in block]
    return [[dict(zip(b["columns"], row, strict=True)) for row in b["rows"]] for b in blocks]


def test_means_compare_the_methods_on_the_same_tops():
    [mean], tops = tables("ms", A=(0, 0, -4, -5, 10), B=(2, 3, 8, 9, -30), C=(0, 0, None, None, 99))
    assert [*mean.values()] == ["Middle", "2 of 3", "6.0", "7.0", "20.0"]
    assert (tops[1]["mistie (ms)"], tops[1]["mistie (m)"]) == ("+2.0", "+3.0")
    assert (tops[2]["held out (ms)"], tops[2]["remark"]) == ("", "as Middle")


def test_a_mean_in_metres_never_leaves_out_an_error():
    [mean], _ = tables("ms", A=(0, 0, 600, None, 10), B=(0, 0, 20, 21, 30))
    assert (mean["mean error, held out (ms)"], mean["mean error, held out (m)"]) == ("310.0", "")


def test_a_survey_in_metres_has_each_figure_once():
    [top] = tables("m", A=(2, 2, None, None, None))[0]
    assert [*top][3:-1] == ["depth (m)", "mistie (m)", "held out (m)", "gridding (m)"]
