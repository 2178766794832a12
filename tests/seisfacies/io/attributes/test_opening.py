import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.cut_lines import Cut
from common.errors import InputError
from seisfacies.io.attributes.matching import profiles_of
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic
from seisfacies.io.survey import Line


def scaled(survey):
    return survey.read_channels() / survey.scale


def test_each_channel_is_centred_and_has_its_own_scale(cubes, survey_of):
    survey = survey_of(cubes["stack"], attributes=[cubes["near"], cubes["impedance"]])
    assert survey.wiggles == (True, True, False)
    assert_allclose(scaled(survey).mean(axis=(1, 2, 3)), 0, atol=0.05)
    assert_allclose(scaled(survey).std(axis=(1, 2, 3)), 1, atol=0.05)


def test_polarity_turns_a_stack_but_not_impedance_or_dip(cubes, survey_of):
    dip = np.broadcast_to(np.sin(np.linspace(0, 2 * np.pi, 200)), (4, 6, 200))
    attributes = [cubes["far"], cubes["impedance"], dip]
    normal, turned = (
        scaled(survey_of(cubes["stack"], attributes=attributes, polarity=polarity))
        for polarity in ("normal", "reversed")
    )
    assert_array_equal(turned[:2], -normal[:2])
    assert_array_equal(turned[2:], normal[2:])


@pytest.mark.parametrize("null", [0, -999.25, 1e30, np.nan])
def test_a_mute_is_not_read_as_very_low_impedance(cubes, survey_of, null):
    muted = cubes["impedance"].copy()
    muted[..., :60], muted[1, 2] = null, null
    survey = survey_of(cubes["stack"], attributes=[muted])
    values = np.nan_to_num(scaled(survey)[1])
    assert not values[..., :60].any()
    assert not values[1, 2].any()
    assert values[0, :, 60:].std() == pytest.approx(1, abs=0.05)
    assert survey.attributes[0].coverage == pytest.approx(0.67, abs=0.02)


def test_a_mask_keeps_its_zeros_and_its_constant_traces(cubes, survey_of):
    mask = np.ones((4, 6, 200))
    mask[0], mask[1, :, :50] = 0, 0
    values = scaled(survey_of(cubes["stack"], attributes=[mask]))[1]
    assert_array_equal(values < -1, mask == 0)


def test_a_part_is_read_as_the_whole_is(cubes, write_segy, survey_of):
    stack, impedance = (write_segy(values=cubes[name]) for name in ("stack", "impedance"))
    whole = survey_of(stack, attributes=impedance)
    for attribute in impedance, cubes["impedance"]:
        part = survey_of(stack, attributes=[attribute], inlines=(11, 12), crosslines=(22, 25))
        assert_allclose(part.read_channels(), whole.read_channels()[:, 1:3, 2:], atol=1e-5)
        assert_allclose(part.whole.read_channels(), whole.read_channels(), atol=1e-5)


def test_traces_are_matched_by_their_numbers_in_any_order_and_format(cubes, write_segy, survey_of):
    cells = [(il, xl) for xl in range(20, 26) for il in range(10, 14)]
    other = write_segy(cells, cubes["impedance"].swapaxes(0, 1), code=1)
    stack = write_segy(values=cubes["stack"], line_bytes=(221, 225))
    survey = survey_of(stack, attributes=[other], inline_byte=221, crossline_byte=225)
    assert_allclose(survey.attributes[0].read_stored(), cubes["impedance"], rtol=1e-5)


def test_a_window_of_samples_lets_a_shorter_inversion_in(cubes, write_segy, survey_of):
    short = write_segy(values=cubes["impedance"][..., 50:150], start=200)
    survey = survey_of(write_segy(values=cubes["stack"]), attributes=[short], samples=(200, 596))
    assert_allclose(survey.attributes[0].read_stored(), cubes["impedance"][..., 50:150], rtol=1e-5)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (
            {"cells": product(range(11, 15), range(20, 26))},
            "inlines 11 to 14 by 1, but .* 10 to 13",
        ),
        ({"cells": product(range(10, 14), range(20, 32, 2))}, "crosslines 20 to 30 by 2"),
        ({"interval": 2000}, "samples 0 to 398 by 2 ms, but the survey has 0 to 796 by 4 ms"),
        ({"start": 8}, "samples 8 to 804"),
        ({"fields": lambda n, il, xl: {181: 6_001_005 + 250 * xl}}, "coordinates 100 map units"),
    ],
)
def test_another_geometry_is_refused_by_name(cubes, write_segy, survey_of, changed, message):
    other = write_segy(values=cubes["far"], **changed)
    with pytest.raises(InputError, match=message) as refusal:
        survey_of(write_segy(values=cubes["stack"]), attributes=[other])
    assert str(refusal.value).startswith(str(other))
    assert len(str(refusal.value).splitlines()) == 1


def test_an_array_of_another_shape_or_of_one_value_is_refused(cubes, survey_of):
    with pytest.raises(InputError, match=r"array 2: has \(4, 5, 200\)"):
        survey_of(cubes["stack"], attributes=[cubes["near"], cubes["far"][:, 1:]])
    with pytest.raises(InputError, match="array 1: holds a single value"):
        survey_of(cubes["stack"], attributes=[np.zeros((4, 6, 200))])


def test_the_lines_of_a_folder_are_paired_by_name_and_share_a_scale(cubes, tmp_path):
    for name in "stack", "impedance":
        (tmp_path / name).mkdir()
        for line in range(2):
            shift = 2000 * line * (name == "impedance")
            tifffile.imwrite(tmp_path / name / f"{line}.tif", cubes[name][line].T + shift)
    options = ReadOptions(attributes=[tmp_path / "impedance"])
    first, second = open_seismic(tmp_path / "stack", options)
    difference = scaled(second)[1].mean() - scaled(first)[1].mean()
    assert difference * profiles_of(first)[0].spread == pytest.approx(2000, rel=0.02)
    (tmp_path / "impedance/1.tif").unlink()
    with pytest.raises(InputError, match="impedance: lacks 1"):
        open_seismic(tmp_path / "stack", options)


def test_lines_of_unlike_records_are_put_on_one_axis_with_their_attributes(lines):
    surveys = open_seismic(lines[0], ReadOptions(attributes=[lines[0]], resample=2))
    assert len(surveys) == 5
    for survey in surveys:
        amplitudes, same = scaled(survey)
        assert_allclose(same, amplitudes, atol=0.05)


def test_memory_does_not_grow_with_the_cubes(tmp_path, survey_of):
    def peak(inlines):
        np.save(path := tmp_path / f"{inlines}.npy", np.tile(inline, (inlines, 1, 1)))
        tracemalloc.start()
        survey_of(path, attributes=[path]).channels(Line("crossline", 3))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    inline = np.random.default_rng(0).normal(size=(256, 64)).astype(np.float32)
    assert peak(512) < 1.2 * peak(32)


@pytest.fixture
def beside(lines, cuts, tmp_path):
    """Open the lines with impedance as NAME_ai.sgy, cut as they are but for some changes to one."""

    def beside(**changes):
        values = np.random.default_rng(0).normal(6000, 300, (40, 64, 96))
        for name, cut in (cuts | {"spare": Cut((0, 0), (0, 9), shift=50)}).items():
            own = {"gain": 1} | (changes if name == "st85_001_mig" else {})
            cut._replace(**own).write(tmp_path / f"{name}_ai.sgy", values)
        return open_seismic(lines[0], ReadOptions(attributes=[tmp_path]))

    return beside


def test_files_may_have_the_attribute_in_their_names_and_spare_ones_do_not_count(beside):
    for line in beside():
        assert Path(line.attributes[0].cube.origin).stem == f"{line.name}_ai"
        assert np.array_equal(*np.isnan(line.read_channels()))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"window": slice(60)}, "has samples 0 to 236"),
        ({"resampling": 0.5}, "has samples .* by 8"),
        ({"gain": 3.28}, "has values of about"),
    ],
)
def test_one_line_that_differs_is_refused_by_name(beside, changes, cause):
    with pytest.raises(InputError, match=f"st85_001_mig_ai.sgy: {cause}"):
        beside(**changes)


def test_a_line_without_values_is_named(beside, caplog):
    beside(gain=0)
    assert "no values in st85_001_mig_ai.sgy" in caplog.text


def test_a_file_that_is_called_as_the_survey_is_named_by_its_folder(cubes, tmp_path, survey_of):
    for name in "stack", "far":
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "line7.npy", cubes[name])
    survey = survey_of(tmp_path / "stack/line7.npy", attributes=[tmp_path / "far/line7.npy"])
    assert survey.attributes[0].name == "far"
