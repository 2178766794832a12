import numpy as np
import pytest
from playwright.sync_api import expect

from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations
from seisfacies.viewer.messages import NewName, Nothing, Place, Stroke


@pytest.fixture
def picked(opened, lines):
    """The viewer of a 2D survey, with Top picked along two of its lines."""
    workspace, actions = opened(lines[0])
    index = {survey.name: number for number, survey in enumerate(workspace.surveys)}
    for name, sample in ("st85_001_mig", 40), ("st85_002_mig", 50):
        points = [(0, sample), (59, sample)]
        actions.stroke(Stroke(survey=index[name], name="Top", tool="pick", points=points))
    return workspace, actions, index


def test_fit_reads_each_lines_picks_as_they_were_made(picked, lines):
    found = open_interpretations(lines[0], picked[0].folder / "picks", ReadOptions())
    tops = {each.survey.name: each.horizons["Top"].positions[0, :60] for each in found}
    assert tops.keys() == {"st85_001_mig", "st85_002_mig"}
    np.testing.assert_allclose([*tops.values()], [[40] * 60, [50] * 60], atol=0.01)


def test_a_line_shows_the_picks_of_those_that_cross_it(picked):
    _, actions, index = picked
    crossings = actions.picks(Place(survey=index["st85_011_mig"]))["crossings"]
    found = {each["line"]: (each["trace"], each["picks"]) for each in crossings if each["picks"]}
    assert found == {"st85_001_mig": (6, [["Top", 40]]), "st85_002_mig": (32, [["Top", 50]])}


@pytest.mark.parametrize(("new_name", "left"), [("Base", ["Base"]), (None, [])])
def test_a_horizon_is_renamed_or_deleted_on_every_line_at_once(picked, new_name, left):
    workspace, actions, _ = picked
    assert actions.rename(NewName(name="Top", new_name=new_name))["horizons"] == left
    assert actions.undo(Nothing())["horizons"] == ["Top"]
    assert sum("Top" in picks.horizons for picks in workspace.picks) == 2


def test_updates_keep_the_users_line_names_and_no_deleted_horizon(opened, lines, tmp_path):
    rows = [
        f"{name},ST85-1,{n},{z}\n" for name, z in [("A", 80), ("B", 200)] for n in range(101, 161)
    ]
    (tmp_path / "picks.csv").write_text("Horizon,Line,CDP,TWT\n" + "".join(rows))
    workspace, _ = opened(lines[0], tmp_path / "picks.csv")
    for deleted in [], ["B"]:
        for name in deleted:
            workspace.rename(name, None)
        workspace.update(thorough=False)
        assert workspace.job._process.wait() == 0, workspace.job.log.read_text()
    saved = workspace.open_run(workspace.run).preprocessing
    assert saved["line_names"] == {"st85_001_mig": "ST85-1"}
    assert [each["name"] for each in saved["classes"]] == ["Above A", "Below A"]


def test_a_click_on_the_base_map_opens_that_line(viewer, lines, page):
    with page.expect_response("**/line_map"):
        page.goto(viewer(lines[0]).address)
    page.wait_for_load_state("networkidle")
    page.click("#lines-map canvas", position={"x": 170, "y": 60})
    expect(page).to_have_title("st85_002_mig")
