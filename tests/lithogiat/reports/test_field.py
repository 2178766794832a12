import numpy as np
import pytest

from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from lithogiat.io.writing import Prediction
from lithogiat.reports.field import correlation_figure


def test_wells_are_hung_on_the_top_that_most_of_them_have(logs, tmp_path):
    tops = tmp_path / "tops.csv"
    tops.write_text("well,top (m),zone\nA,1003,Rare\nA,1006,Brent\nB,1021,Brent\n")
    zeros = np.zeros(200, int)
    wells = read_wells(logs("AB"), ReadOptions(tops=tops)).wells
    predictions = [Prediction(well, None, zeros, None, zeros, None) for well in wells]
    figure, datum = correlation_figure(predictions, ["Sand"])
    assert datum == "Brent"
    heights = [image.get_extent()[3] for image in figure.axes[0].images]
    assert heights == pytest.approx([-6, -21], abs=0.1)
