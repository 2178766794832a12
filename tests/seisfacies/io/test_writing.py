import struct
from itertools import product

import numpy as np
import pytest
import segyio
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from common.errors import InputError
from seisfacies.io.arrays import AXES
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.survey import Line
from seisfacies.io.writing import open_writer

CLASSES = {0: "Sand", 7: "Salt"}


def predict(survey, folder, classes=CLASSES):
    """Write random answers in blocks, last first, each through a writer of its own."""
    random, shape = np.random.default_rng(0), survey.geometry.shape
    facies = random.choice([*classes, BLANK], shape).astype(np.int32)
    confidence = random.random(shape, np.float32)
    open_writer(survey, folder, classes).create()
    for row, column in reversed(list(product(range(0, shape[0], 2), range(0, shape[1], 4)))):
        block = slice(row, row + 2), slice(column, column + 4)
        open_writer(survey, folder, classes).write(*block, facies[block], confidence[block])
    return facies, confidence * (facies != BLANK)


@given(
    cells=st.permutations(list(product(range(10, 15), range(20, 26)))),
    code=st.sampled_from([1, 3, 8]),
    endian=st.sampled_from(["big", "little"]),
    crop=st.sampled_from(
        [{}, {"inlines": (11, 13), "crosslines": (21, 25), "samples": (100.5, 102)}]
    ),
)
def test_segy_keeps_the_sources_traces_and_headers(
    tmp_path_factory, write_segy, survey_of, labels_of, cells, code, endian, crop
):
    cells, folder = cells[3:], tmp_path_factory.mktemp("out")
    source = write_segy(cells, code=code, endian=endian, start=100, interval=500)
    survey = survey_of(source, **crop)
    blocks, geometry = predict(survey, folder), survey.geometry
    kept = [(il, xl) for il, xl in cells if il in geometry.inlines and xl in geometry.crosslines]
    rows, columns = (np.array(kept) - (geometry.inlines[0], geometry.crosslines[0])).T

    for name, block in zip(("facies", "confidence"), blocks, strict=True):
        with segyio.open(folder / f"{name}.sgy", ignore_geometry=True, endian=endian) as file:
            assert [(header[189], header[193]) for header in file.header] == kept
            assert file.header[0][181] == 6_000_005 + 250 * kept[0][1]
            assert_array_equal(file.samples, geometry.samples)
            assert_array_equal(file.trace.raw[:], block[rows, columns])
            assert (b"7 = Salt" in file.text[0]) == (name == "facies")
    size = sum(path.stat().st_size for path in folder.iterdir())
    assert size == open_writer(survey, folder, CLASSES).bytes_needed
    labels = labels_of(source, folder / "facies.sgy", **crop)
    section = labels.section(Line("inline", 1)).T
    present = geometry.present[1]
    assert_array_equal(np.array([*labels.classes, BLANK])[section][present], blocks[0][1, present])


def test_headers_that_misstate_the_samples_are_corrected(write_segy, survey_of, tmp_path):
    source = write_segy(start=100, interval=2000, fields=lambda *_: {117: 1000, 215: 77})
    predict(survey_of(source, sample_interval=2), tmp_path)
    with segyio.open(tmp_path / "facies.sgy") as file:
        assert_array_equal(file.samples, 100 + 2 * np.arange(8))


def test_a_revision_0_source_gets_revision_1s_fields(write_segy, survey_of, tmp_path):
    def fields(n, il, xl):
        return {181: 0, 185: 0, 73: 6_000_005 + 250 * xl, 77: 250 * il, 169: 4, 105: -100}

    text = "CLIENT: A\nPROJECTION: UTM ZONE 31N\nDATUM: ED50"
    predict(survey_of(write_segy(line_bytes=(9, 21), fields=fields, text=text)), tmp_path)
    with segyio.open(tmp_path / "facies.sgy") as file:
        assert (list(file.ilines), list(file.xlines)) == ([10, 11, 12, 13], [*range(20, 26)])
        assert list(file.header[1][181, 185, 169, 109, 105].values()) == [
            6_005_255,
            2500,
            0,
            100,
            0,
        ]
        assert b"PROJECTION: UTM ZONE 31N" in file.text[0]
        assert b"DATUM: ED50" in file.text[0]


def test_swapped_line_bytes_do_not_swap_a_prediction(write_segy, survey_of, tmp_path):
    told = {"inline_byte": 193, "crossline_byte": 189}
    source = survey_of(write_segy(line_bytes=(193, 189)), **told)
    predict(source, tmp_path)
    written = survey_of(tmp_path / "facies.sgy", **told)
    assert written.geometry.extent == source.geometry.extent
    assert (source.cube.is_prediction, written.cube.is_prediction) == (False, True)


def test_line_numbers_in_the_time_scalars_bytes_are_kept(write_segy, survey_of, tmp_path):
    told = {"inline_byte": 209, "crossline_byte": 213}
    source = survey_of(write_segy(start=100, line_bytes=(209, 213)), **told)
    predict(source, tmp_path)
    assert survey_of(tmp_path / "facies.sgy", **told).geometry.extent == source.geometry.extent


@pytest.mark.parametrize(
    ("endian", "interval", "revision"), [("big", 4000, 1), ("little", 4000, 2), ("big", 62.5, 2)]
)
def test_the_revision_is_the_first_that_holds_the_file(
    write_segy, survey_of, tmp_path, endian, interval, revision
):
    source, order = write_segy(endian=endian), ">" if endian == "big" else "<"
    stored = bytearray(source.read_bytes())
    stored[3272:3280], stored[3500:3502] = struct.pack(order + "d", interval), b"\2\0"
    source.write_bytes(stored)
    predict(survey_of(source), tmp_path)
    written = (tmp_path / "facies.sgy").read_bytes()
    assert struct.unpack_from(order + "BBHH", written, 3500) == (revision, 0, 1, 0)
    assert struct.unpack_from(order + "I", written, 3296) == (0x01020304 * (revision == 2),)
    assert survey_of(tmp_path / "facies.sgy").geometry.interval == interval / 1000


def test_depth_and_any_legend_fit_the_text_header(write_segy, survey_of, tmp_path):
    classes = dict.fromkeys(range(100), "砂岩\n" + "long " * 30)
    predict(survey_of(write_segy(), vertical_unit="ft"), tmp_path, classes)
    assert survey_of(tmp_path / "confidence.sgy").geometry.unit == "ft"
    assert "99 = ?? long" in (tmp_path / "facies.sgy").read_bytes()[:3200].decode("cp037")


@given(st.permutations(range(3)), st.sampled_from([CLASSES, {-1: "a", 65000: "b"}]))
def test_arrays_come_back_in_the_users_axis_order(tmp_path_factory, survey_of, order, classes):
    folder, array = tmp_path_factory.mktemp("out"), np.ones((5, 6, 7)).transpose(order)
    survey = survey_of(array, axes=",".join(AXES[axis] for axis in order))
    facies, confidence = predict(survey, folder, classes)
    assert_array_equal(np.load(folder / "facies.npy"), facies.transpose(order))
    assert_array_equal(np.load(folder / "confidence.npy"), confidence.transpose(order))


def test_a_2d_array_comes_back_2d(survey_of, tmp_path):
    facies, _ = predict(survey_of(np.ones((5, 9))), tmp_path)
    assert_array_equal(np.load(tmp_path / "facies.npy"), facies[0].T)


@pytest.fixture
def section(tmp_path_factory, survey_of):
    path = tmp_path_factory.mktemp("sections") / "剖面 1.tiff"
    tifffile.imwrite(path, np.ones((5, 9), np.float32))
    return survey_of(path)


@pytest.mark.parametrize("classes", [CLASSES, {3: "a", 65000: "b"}])
def test_a_section_comes_back_as_a_mask(section, tmp_path, classes):
    facies, _ = predict(section, tmp_path, classes)
    assert [path.name for path in tmp_path.iterdir()] == ["剖面 1_facies.png"]
    assert_array_equal(Image.open(tmp_path / "剖面 1_facies.png"), facies[0].T)


def test_classes_that_no_png_holds_are_refused_first(section, tmp_path):
    with pytest.raises(InputError, match="from -1 to 4"):
        open_writer(section, tmp_path, {-1: "a", 4: "b"})
