import numpy as np
import pytest

from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from lithogiat.io.writing import Prediction
from lithogiat.reports.figures import log_figure


def test_depth_runs_down_in_feet_and_resistivity_is_logarithmic(tmp_path):
    (tmp_path / "a.csv").write_text("Depth (ft),RT\n100,0.2\n101,20\n102,2000\n")
    [well] = read_wells(tmp_path, ReadOptions()).wells
    zeros = np.zeros(3, int)
    prediction = Prediction(well, np.ones((3, 1)), zeros, np.ones(3), zeros, zeros)
    [axes] = log_figure(prediction, zeros - 1, ["Sand"]).axes
    assert (axes.get_ylabel(), axes.get_ylim()) == ("Depth (ft)", pytest.approx((102.5, 99.5)))
    points = np.unique(axes.lines[0].get_xydata().round(3), axis=0)
    assert points.tolist() == [[0, 100], [0.5, 101], [1, 102]]
