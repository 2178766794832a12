import base64
import shutil
import time

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations
from seisfacies.io.survey import Line
from seisfacies.viewer.messages import MapRequest, NewName, Nothing, Place, Stroke, Update
from tests.seisfacies.io.conftest import open_labelled


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["base64"]), array["type"]).reshape(array["shape"])


def stroke(actions, tool, *points, name="Top", **more):
    return actions.stroke(Stroke(tool=tool, points=points, name=name, **more))


def picked(actions, name="Top", **place):
    return unpacked(dict(actions.picks(Place(**place))["horizons"])[name])


def test_sections_slices_and_traverses_hold_the_surveys_own_values(opened, tmp_path):
    cube = np.random.default_rng(0).normal(size=(6, 8, 10)).astype(np.float32)
    np.save(tmp_path / "cube.npy", cube)
    _, actions = opened(tmp_path / "cube.npy")

    def shown(**place):
        return unpacked(actions.seismic(Place(**place))["amplitudes"])

    assert_array_equal(shown(direction="inline", position=2), cube[2].T)
    assert_array_equal(shown(direction="crossline", position=7), cube[:, 7].T)
    assert_allclose(shown(direction="slice", position=9), cube[..., 9], rtol=0.01)
    along = shown(direction="traverse", corners=[(0, 1), (2, 3), (2, 1)])
    assert_array_equal(along, cube[[0, 1, 2, 2, 2], [1, 2, 3, 2, 1]].T)


def test_fit_reads_picks_absences_and_paint_as_they_were_made(opened, dipping):
    workspace, actions = opened(dipping)
    stroke(actions, "pick", (0, 21), (40, 31), position=2, snap="peak")
    stroke(actions, "erase", (10, 0), (12, 0), position=2)
    stroke(actions, "absent", (55, 0), (99, 0), position=2)
    stroke(actions, "paint", (10, 50), (20, 50), name='Salt "A", 盐', position=2, radii=(3, 3))
    [(_, labels)] = open_labelled(dipping, workspace.folder / "picks", ReadOptions())
    [top] = labels.picks.values()
    expected = np.r_[21 + np.arange(41) / 4, [np.nan] * 14, [np.inf] * 5]
    expected[10:13] = np.nan
    assert_allclose(top[2], expected, atol=0.2)
    names = np.array([*labels.classes.values(), ""])[labels.section(labels.lines[0])]
    assert [*names[[5, 50, 60], 15]] == ["Above Top", 'Salt "A", 盐', "Below Top"]


def test_undo_and_redo_restore_the_files(opened, dipping):
    workspace, actions = opened(dipping)

    def files():
        return {path.name: path.read_bytes() for path in workspace.folder.glob("picks/*")}

    history = [files()]
    for change in (
        lambda: stroke(actions, "track", (5, 21), snap="peak"),
        lambda: stroke(actions, "paint", (5, 50), name="Salt", radii=(4, 4)),
        lambda: stroke(actions, "rub", (5, 50)),
        lambda: actions.rename(NewName(name="Top", new_name="Base")),
        lambda: actions.rename(NewName(name="Base")),
    ):
        change()
        assert files() not in history
        history.append(files())
    for expected in history[-2::-1]:
        actions.undo(Nothing())
        assert files() == expected
    for expected in history[1:]:
        actions.redo(Nothing())
        assert files() == expected


def test_an_edit_that_cannot_be_saved_changes_nothing(opened, dipping):
    workspace, actions = opened(dipping)
    stroke(actions, "pick", (0, 21))
    (workspace.folder / "picks" / ".horizon_1.txt").mkdir()
    with pytest.raises(OSError, match="horizon_1"):
        stroke(actions, "pick", (0, 30))
    assert picked(actions)[0] == picked(opened(dipping)[1])[0] == 21


def test_tracking_passes_a_pick_that_it_ties_and_stops_at_one_that_it_does_not(opened, dipping):
    _, actions = opened(dipping)
    stroke(actions, "pick", (10, 23))
    stroke(actions, "pick", (30, 50))
    stroke(actions, "track", (2, 20), snap="peak")
    positions = picked(actions)
    assert (positions[10], positions[30]) == (23, 50)
    assert_array_equal(np.isfinite(positions), np.arange(60) <= 30)


@pytest.mark.parametrize("name", ["../../x", "C:\\con", "#1 'a'", "0012", "Fault 1", "inf", "NA"])
def test_a_name_comes_back_as_typed_and_is_no_path(opened, dipping, name):
    workspace, actions = opened(dipping)
    stroke(actions, "pick", (0, 0), name=name)
    assert [path.name for path in workspace.folder.glob("picks/*")] == ["horizon_1.txt"]
    assert picked(opened(dipping)[1], name)[0] == 0


@pytest.mark.parametrize("name", ["NA", "#1", "a; b, 'c'", "absent", "Total", "7"])
def test_a_bodys_name_comes_back_as_typed(opened, dipping, name):
    stroke(opened(dipping)[1], "paint", (5, 50), name=name, radii=(2, 2))
    assert opened(dipping)[1].state(Nothing())["bodies"] == [name]


@pytest.mark.parametrize("name", ["255", "nan", "1.5"])
def test_a_body_named_as_a_null_is_refused(opened, dipping, name):
    with pytest.raises(InputError, match="no class"):
        stroke(opened(dipping)[1], "paint", (5, 50), name=name)


@pytest.mark.parametrize("name", ["", "a\nb", "=1+1", "x" * 61, "top_chalk"])
def test_a_name_that_would_not_come_back_is_refused(opened, dipping, name):
    _, actions = opened(dipping)
    stroke(actions, "pick", (0, 21), name="Top Chalk")
    with pytest.raises(InputError):
        stroke(actions, "pick", (0, 21), name=name)


def test_picks_in_a_window_keep_their_place_in_the_whole(opened, dipping):
    _, part = opened(dipping, inlines=(4, 9), crosslines=(10, 30), samples=(15, 50))
    stroke(part, "pick", (2, 9), position=1)
    assert picked(opened(dipping)[1], position=5)[12] == 24


def test_importing_again_keeps_edits_and_never_changes_the_file(opened, dipping, tmp_path):
    source = tmp_path / "Top.csv"
    source.write_text("Inline,Crossline,Z\n0,0,20\n0,1,20\n0,2,20\n")
    _, actions = opened(dipping, source)
    stroke(actions, "pick", (0, 25))
    stroke(actions, "erase", (1, 0))
    assert source.read_text().count(",20") == 3
    source.write_text("Inline,Crossline,Z\n0,0,22\n0,1,22\n0,2,22\n0,3,22\n")
    assert_array_equal(picked(opened(dipping, source)[1])[:4], [25, np.nan, 22, 22])


def test_imported_masks_are_shown_and_trained_on(opened, synthetic):
    seismic = synthetic / "survey.sgy"
    workspace, actions = opened(seismic, synthetic / "train")
    [(_, given)], [(_, copied)] = (
        open_labelled(seismic, folder, ReadOptions())
        for folder in (synthetic / "train", workspace.folder / "picks")
    )
    assert copied.fingerprint == given.fingerprint
    shown = actions.picks(Place(**given.lines[0]._asdict()))["painted"]
    assert_array_equal(unpacked(shown), given.section(given.lines[0]))


def test_a_label_cube_keeps_its_values_or_is_refused(opened, dipping, tmp_path):
    classes = np.broadcast_to(np.where(np.arange(64) < 30, 7, 3000), (12, 60, 64))
    np.save(tmp_path / "labels.npy", -classes)
    with pytest.raises(InputError, match="Renumber"):
        opened(dipping, tmp_path / "labels.npy")
    np.save(tmp_path / "labels.npy", classes)
    shown = opened(dipping, tmp_path / "labels.npy")[1].picks(Place(position=3))
    assert_array_equal(np.int32(shown["names"])[unpacked(shown["painted"])], classes[3].T)


def test_imported_points_can_be_rubbed_out(opened, dipping, tmp_path):
    (tmp_path / "points.csv").write_text("Inline,Crossline,Z,Class\n0,5,50,Salt\n0,9,10,Sand\n")
    _, actions = opened(dipping, tmp_path / "points.csv")
    assert stroke(actions, "rub", (5, 50))["bodies"] == ["Sand"]


def test_a_failed_update_says_why(opened, dipping):
    workspace, actions = opened(dipping, horizon_order=["Base"])
    stroke(actions, "track", (2, 20), snap="peak")
    actions.update(Update())
    while (job := actions.state(Nothing())["job"])["status"] == "running":
        time.sleep(0.1)
    assert (job["status"], workspace.run) == ("failed", None)
    assert job["text"].startswith("--data.horizon_order")


def test_each_of_several_sections_keeps_its_own_picks(opened, dipping, tmp_path):
    (folder := tmp_path / "lines").mkdir()
    for name, section in zip("abc", np.load(dipping), strict=False):
        tifffile.imwrite(folder / f"{name}.tiff", section.T.astype(np.float32))
    workspace, actions = opened(folder)
    for survey in 0, 2:
        stroke(actions, "pick", (0, 20 + survey), (50, 30), survey=survey)
    found = open_interpretations(folder, workspace.folder / "picks", ReadOptions())
    tops = {each.survey.name: each.horizons["Top"].positions[0, 0] for each in found}
    assert tops == {"a": 20, "c": 22}


def test_masks_in_colour_keep_their_classes(opened, tmp_path):
    for folder in "images", "masks":
        (tmp_path / folder).mkdir()
    Image.effect_noise((30, 20), 40).save(tmp_path / "images" / "a.png")
    mask = Image.new("RGB", (30, 20), "red")
    mask.paste("blue", (0, 10, 30, 20))
    mask.save(tmp_path / "masks" / "a.png")
    workspace, _ = opened(tmp_path / "images", tmp_path / "masks")
    [(_, labels)] = open_labelled(tmp_path / "images", workspace.folder / "picks", ReadOptions())
    assert [*labels.classes.values()] == ["#0000ff", "#ff0000"]
    assert labels.section(Line("inline", 0))[[9, 10], 0].tolist() == [1, 0]


def test_a_folder_of_other_things_is_refused(opened, dipping, synthetic, tmp_path):
    opened(dipping)
    with pytest.raises(InputError, match="another survey"):
        opened(synthetic / "survey.sgy")
    (tmp_path / "out" / "viewer.json").rename(tmp_path / "out" / "notes.txt")
    with pytest.raises(InputError, match="not empty"):
        opened(dipping)


def test_the_next_line_crosses_the_picked_ones_and_keeps_away_from_them(opened, tmp_path):
    np.save(tmp_path / "cube.npy", np.random.default_rng(0).normal(size=(41, 41, 16)))
    _, actions = opened(tmp_path / "cube.npy")
    assert actions.next_line(Place())["position"] == 20
    stroke(actions, "pick", (0, 5), (40, 5), position=9)
    assert actions.next_line(Place())["direction"] == "crossline"
    stroke(actions, "pick", (0, 5), (40, 5), direction="crossline", position=20)
    line = actions.next_line(Place())
    assert abs(line["position"] - {"inline": 9, "crossline": 20}[line["direction"]]) > 8


def test_accepting_copies_the_model_but_spares_the_users_picks(opened, synthetic, trained):
    workspace, actions = opened(synthetic / "survey.sgy", run=trained)
    place = {"run": workspace.run, "position": 5}
    name, positions = actions.prediction(Place(**place))["horizons"][1]
    stroke(actions, "pick", (12, 3), name=name, **place)
    stroke(actions, "accept", (10, 0), (14, 0), name=name, **place)
    expected = np.where(abs(np.arange(64) - 12) <= 2, unpacked(positions), np.nan)
    expected[12] = 3
    assert_allclose(picked(actions, name, **place), expected)
    mapped = actions.map(MapRequest(name=name, shows="depth", **place))["values"]
    assert_allclose(unpacked(mapped)[5], unpacked(positions))


def test_a_traverse_along_a_line_has_that_lines_prediction(opened, synthetic, trained):
    workspace, actions = opened(synthetic / "survey.sgy", run=trained)
    line = actions.prediction(Place(run=workspace.run, position=5))
    along = Place(run=workspace.run, direction="traverse", corners=[(5, 0), (5, 63)])
    assert (
        np.mean(unpacked(actions.prediction(along)["classes"]) == unpacked(line["classes"])) > 0.99
    )


def test_the_chosen_run_is_remembered(opened, synthetic, trained):
    seismic = synthetic / "survey.sgy"
    workspace, actions = opened(seismic, run=trained)
    shutil.copytree(trained, workspace.folder / "runs" / "1")
    actions.choose_run(Place(run="runs/1"))
    assert opened(seismic, run=trained)[0].run == "runs/1"
    with pytest.raises(InputError, match="no such run"):
        actions.choose_run(Place(run="../out/runs/1"))
    with pytest.raises(InputError, match="no picks yet"):
        actions.update(Update())


def test_an_attribute_is_shown_in_its_own_values(opened, dipping, tmp_path):
    impedance = 5000 + 100 * np.random.default_rng(0).random(np.load(dipping).shape).cumsum(axis=2)
    np.save(tmp_path / "impedance.npy", impedance)
    _, actions = opened(dipping, attributes=[tmp_path / "impedance.npy"])
    assert actions.surveys(Nothing())["surveys"][0]["attributes"] == ["impedance"]
    for place, expected in [
        ({"position": 2}, impedance[2, :50].T),
        ({"direction": "slice", "position": 9}, impedance[:, :50, 9]),
        ({"direction": "traverse", "corners": [(0, 0), (2, 2)]}, impedance[range(3), range(3)].T),
    ]:
        shown = actions.seismic(Place(channel=1, **place))
        assert_allclose(unpacked(shown["amplitudes"])[:, :50] + shown["zero"], expected, rtol=1e-3)
