import numpy as np
from playwright.sync_api import expect

from common.reports.page import Report
from seisfacies.inference.evaluation.results import Picture
from seisfacies.io.horizons.writing import HorizonMap
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line
from seisfacies.reports.plots import section_plot, structure_plot

NAME = "</script><b>砂"


def test_sections_and_maps_zoom_and_read_out_in_the_surveys_numbers(synthetic, page, tmp_path):
    [survey] = open_seismic(synthetic / "survey.sgy", ReadOptions())
    classes = np.tile(np.arange(64)[:, None] >= 32, 64).astype(int)
    picture = Picture(survey, Line("inline", 0), classes, np.full(classes.shape, 0.9))
    positions = np.add.outer(np.arange(40.0), np.zeros(64))
    report = Report("Title")
    report.plot(section_plot(picture, [NAME, "Shale"]), "A section")
    horizon = HorizonMap(positions, np.ones_like(positions), positions == 7)
    report.plot(structure_plot(survey.geometry, NAME, horizon), "A map")
    report.write(tmp_path)
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())

    section, structure = page.locator("figure").all()
    corner = {"x": 59, "y": 9}
    section.locator("canvas").hover(position=corner)
    expect(section.locator(".readout")).to_contain_text("Crossline 300 Time (ms) 0 ")
    expect(section.locator(".readout")).to_contain_text(f"{NAME} (90%)")
    section.get_by_text("Zoom in").click()
    section.locator("canvas").hover(position=corner)
    expect(section.locator(".readout")).to_contain_text("Crossline 316 Time (ms) 64 ")
    structure.locator("canvas").first.hover(position=corner)
    expect(structure.locator(".readout")).to_have_text("Crossline 300 Inline 139 Time (ms) 156")
