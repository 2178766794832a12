"""The viewer as a user meets it, in headless Chromium."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from common.runs.folder import open_run

expect.set_options(timeout=120_000)
NAME = "<img src=x> ../Top, 砂岩"


def pixel(page, across, down):
    """The place on the page of shares of the section's width and height."""
    box = page.locator("#section canvas").bounding_box()
    return box["x"] + 58 + across * (box["width"] - 76), box["y"] + 8 + down * (box["height"] - 44)


def drag(page, start, stop):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *stop), steps=3)
    with page.expect_response("**/stroke"):
        page.mouse.up()


def click(page, *place):
    with page.expect_response("**/stroke"):
        page.mouse.click(*pixel(page, *place))


def shows(page, text):
    expect(page.locator("#section canvas")).to_have_attribute("data-shows", text)


def add(page, kind, name):
    page.fill("#new-name", name)
    page.click(f"#add-{kind}")


def test_picks_outlive_a_reload_a_second_tab_and_a_kill(viewer, dipping, page, tmp_path):
    first = viewer(dipping)
    page.goto(first.address)
    shows(page, "inline 6")
    page.keyboard.press("ArrowRight")
    shows(page, "inline 7")
    other = page.context.new_page()
    other.goto(first.address)

    add(page, "horizon", NAME)
    click(page, 10.5 / 60, 28 / 64)
    saved = pd.read_csv(tmp_path / "out/picks/horizon_1.txt", sep="\t", comment="#")
    np.testing.assert_allclose(saved["Z (samples)"][:50], 23.5 + np.arange(50) / 4, atol=0.2)
    expect(other.locator("#names")).to_have_text(NAME)

    add(other, "body", "Salt")
    drag(other, (0.4, 0.8), (0.6, 0.8))
    page.reload()
    shows(page, "inline 7")
    expect(page.locator("#names button")).to_have_count(2)

    first.process.kill()
    expect(page.locator("#message")).to_contain_text("has stopped")
    page.goto(viewer(dipping).address)
    shows(page, "inline 6")
    page.mouse.move(*pixel(page, 0.5, 0.8))
    expect(page.locator("#readout")).to_contain_text("Inline 6")
    page.keyboard.press("c")
    shows(page, "crossline 30")
    page.wait_for_load_state("networkidle")
    page.mouse.move(*pixel(page, 7.5 / 12, 31.5 / 64))
    expect(page.locator("#readout")).to_contain_text(f"Your pick: {NAME}")


def test_from_no_picks_to_exported_horizons(viewer, synthetic, page, tmp_path):
    page.goto(viewer(synthetic / "survey.sgy", "--trainer.max_steps=20").address)
    shows(page, "inline 20")
    add(page, "horizon", "Top Chalk")
    page.keyboard.press("p")
    for across in 0.01, 0.5, 0.99:
        click(page, across, 0.5)
    page.click("#update")
    page.click("#cancel")
    expect(page.locator("#job")).to_have_text("Update cancelled.")
    assert not (tmp_path / "out/runs/1").exists()

    page.click("#update")
    page.keyboard.press("ArrowLeft")
    shows(page, "inline 19")
    shows(page, "inline 19 runs/2")
    assert open_run(tmp_path / "out/runs/2", "seisfacies").metrics["steps"] == 20

    page.click("#export")
    page.click("#draw")
    for place in {"x": 90, "y": 40}, {"x": 250, "y": 150}:
        page.click("#map canvas", position=place)
    shows(page, "traverse 19 runs/2")
    page.select_option("#direction", "slice")
    shows(page, "slice 32 runs/2")
    expect(page.locator("#job")).to_have_text("Export finished.")
    assert "Horizon: Top Chalk" in (tmp_path / "out/exports/1/horizons/Top_Chalk.xyz").read_text()
