import base64
import zlib

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from common.runs.folder import open_run
from seisfacies.viewer.messages import Nothing, Place, Stroke


def values(packed):
    return np.frombuffer(zlib.decompress(base64.b64decode(packed["base64"])), packed["type"])


@pytest.fixture
def with_wells(opened, oil_field, tmp_path):
    seismic, files = oil_field()
    return opened(seismic, tmp_path / "tops.csv", **files)


def test_a_section_has_the_wells_near_it_with_their_tops_and_lithology(with_wells):
    _, actions = with_wells
    shown = actions.wells(Place(position=1))
    assert {well["name"]: well["away"] for well in shown["wells"]} == {"A-1": 2, "C-3": 4}
    vertical, deviated = shown["wells"]
    assert [(top["x"], top["y"]) for top in vertical["tops"]] == [(6, 409 / 4), (6, 609 / 4)]
    assert deviated["tops"][1]["x"] == pytest.approx(23.3, abs=0.2)
    shale = [name for name, _ in shown["rocks"]].index("shale")
    first = values(vertical["y"])[values(vertical["rock"]) == shale][0]
    assert first == pytest.approx(409 / 4, abs=0.2)


def test_a_slice_marks_a_deviated_well_where_it_crosses(with_wells):
    marks = with_wells[1].wells(Place(direction="slice", position=159))["marks"]
    assert {each["name"]: each["mark"] for each in marks}["C-3"] == [23, 5]


def test_tops_are_horizons_to_pick_but_are_not_copied_as_picks(with_wells, tmp_path):
    workspace, actions = with_wells
    assert actions.state(Nothing())["horizons"] == ["Top Shale", "Top Chalk"]
    assert not workspace.picks[0].horizons


def test_picks_beside_the_tops_are_imported_alone(opened, oil_field, tmp_path):
    seismic, files = oil_field()
    (folder := tmp_path / "labels").mkdir()
    (tmp_path / "tops.csv").rename(folder / "tops.csv")
    picks = pd.DataFrame({"Inline": 11, "Crossline": range(40), "TWT (ms)": 600})
    (folder / "a.txt").write_text("# Horizon: Top Chalk\n" + picks.to_csv(sep="\t", index=False))
    workspace, _ = opened(seismic, folder, **files)
    assert np.isfinite(workspace.picks[0].horizon("Top Chalk")).sum() == 40
    assert workspace.horizons == ["Top Shale", "Top Chalk"]


def test_an_update_learns_from_the_wells_and_the_picks(with_wells, tmp_path):
    workspace, actions = with_wells
    points = [(0, 150), (39, 165)]
    actions.stroke(Stroke(position=11, name="Top Chalk", tool="pick", points=points))
    workspace.update(thorough=False)
    assert workspace.job._process.wait() == 0, workspace.job.log.read_text()
    run = open_run(tmp_path / "out/runs/1", "seisfacies")
    assert len(run.metrics["validation"]["wells"]["tops"]) == 6
    assert "horizon_1.txt" in (report := (run.folder / "report.html").read_text())
    assert "A-1 ties: its best correlation" in report


def test_the_page_goes_to_a_well_and_reads_it_out(viewer, oil_field, page, tmp_path):
    seismic, files = oil_field({"B-2": 20})
    flags = [f"--data.{name}={path}" for name, path in files.items()]
    page.goto(viewer(seismic, f"--data.labels={tmp_path / 'tops.csv'}", *flags).address)
    with page.expect_response(
        lambda r: r.url.endswith("wells") and '"position":8' in r.request.post_data
    ):
        page.click("#well-names button:has-text('B-2 (needs a shift)')")
    expect(page.locator("#message")).to_contain_text("at a shift of -20 ms")
    page.wait_for_load_state("networkidle")
    box = page.locator("#section canvas").bounding_box()
    place = {"x": 58 + 20.5 / 40 * (box["width"] - 76), "y": 8 + (box["height"] - 44) / 2}
    page.hover("#section canvas", position=place)
    expect(page.locator("#readout")).to_contain_text("B-2, MD 520 m, Top Shale, shale")


def test_a_lithology_has_one_colour_however_it_is_spelt(opened, oil_field):
    seismic, files = oil_field()
    path = files["well_logs"] / "B-2.csv"
    path.write_text(path.read_text().replace("shale", "SHALE"))
    rocks = opened(seismic, **files)[1].surveys(Nothing())["rocks"]
    assert sorted(name for name, _ in rocks) == ["sand", "shale"]
