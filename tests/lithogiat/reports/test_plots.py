import numpy as np
import pandas as pd
from playwright.sync_api import expect

from common.reports.page import Report
from common.wells.options import ReadOptions
from lithogiat.io.reading import read_wells
from lithogiat.io.writing import Prediction
from lithogiat.reports.plots import log_plot


def test_a_thin_bed_in_a_long_well_can_be_read(page, tmp_path):
    is_coal = np.arange(20_001) == 10_000
    logs = {"GR": np.where(is_coal, 25, 120), "RT": np.where(is_coal, 200, 2)}
    depth = {"Depth (m)": (0.15 * np.arange(20_001)).round(2)}
    pd.DataFrame(depth | logs).to_csv(tmp_path / "a.csv", index=False)
    [well] = read_wells(tmp_path, ReadOptions()).wells
    zeros, ones = np.zeros(20_001, int), np.ones(20_001)
    prediction = Prediction(well, ones[:, None], is_coal.astype(int), ones, zeros, zeros)
    report = Report("Title")
    report.plot(log_plot(prediction, zeros - 1, ["Shale", "Coal"]), "A well")
    report.write(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())

    for _ in range(9):
        page.get_by_text("Zoom in").click()
    page.locator("canvas").hover()
    expected = "Depth (m) 1500 Predicted: Coal Confidence: 1.00 GR 25 RDEP 200"
    expect(page.locator(".readout")).to_have_text(expected)
