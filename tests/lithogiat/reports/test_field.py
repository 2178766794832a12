import base64

import numpy as np
import pytest

from common.reports.page import Report
from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from lithogiat.io.writing import Prediction
from lithogiat.reports.field import correlation_chart

SAND_PIXELS = """canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter(pixel => pixel === 0xff4adcf7).length;
}"""


@pytest.fixture
def correlation(logs, tmp_path):
    tops = tmp_path / "tops.csv"
    tops.write_text("well,top (m),zone\nA,1003,Rare\nA,1006,Brent\nB,1021,Brent\n")
    zeros = np.zeros(200, int)
    wells = read_wells(logs("AB"), ReadOptions(tops=tops)).wells
    predictions = [Prediction(well, None, zeros, None, zeros, None) for well in wells]
    return correlation_chart(predictions, ["Sand"])


def test_wells_are_hung_on_the_top_that_most_of_them_have(correlation):
    chart, datum = correlation
    assert datum == "Brent"
    boxes = [mark["points"]["base64"] for mark in chart["marks"] if mark["shape"] == "boxes"]
    heights = [np.frombuffer(base64.b64decode(each), "<f4")[1] for each in boxes]
    assert heights == pytest.approx([-6, -21], abs=0.1)


def test_the_page_draws_the_rock(correlation, page, tmp_path):
    report = Report("Title")
    report.plot(correlation[0], "Two wells")
    report.write(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    canvas = page.locator("canvas").element_handle()
    page.wait_for_function(f"canvas => ({SAND_PIXELS})(canvas) > 10_000", arg=canvas)
