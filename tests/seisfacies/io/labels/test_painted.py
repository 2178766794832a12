from itertools import product

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin

from common.classes import NO_CLASS
from common.errors import InputError
from seisfacies.io.survey import Line

INLINES, CROSSLINES = range(10, 22), range(20, 48, 2)
CELLS = list(product(INLINES, CROSSLINES))
TOPS = np.random.default_rng(0).integers(1, 3, (12, 14, 2)).cumsum(axis=2)
TRUTH = (np.arange(8) >= TOPS[..., None]).sum(axis=2).astype(np.uint8)
FIRST = Line("inline", 0)


@pytest.fixture(scope="module")
def segy(write_segy):
    return write_segy(CELLS)


@given(
    st.sets(st.integers(0, 11), min_size=1, max_size=3),
    st.sets(st.integers(0, 13), max_size=3),
    st.sampled_from([{}, {"crosslines": (22, 44), "samples": (4, 20)}]),
)
def test_masks_cubes_and_horizons_agree(
    tmp_path_factory, segy, write_segy, labels_of, rows, columns, crop
):
    masks, horizons = tmp_path_factory.mktemp("masks"), tmp_path_factory.mktemp("horizons")
    picked = np.zeros((12, 14), bool)
    for row in rows:
        picked[row] = True
        Image.fromarray(TRUTH[row].T).save(masks / f"inline_{INLINES[row]}_mask.png")
    for column in columns:
        picked[:, column] = True
        Image.fromarray(TRUTH[:, column].T).save(masks / f"xline_{CROSSLINES[column]}_mask.png")
    cube = np.where(picked[..., None], TRUTH, 255)
    for n, name in enumerate(("upper", "lower")):
        picks = np.column_stack([CELLS, 4 * TOPS[..., n].ravel() - 1])
        np.savetxt(horizons / f"{name}.txt", picks[picked.ravel()])

    expected = np.where(picked[..., None], TRUTH.astype(int), NO_CLASS)
    lines = [Line("inline", row) for row in sorted(rows)]
    lines += [Line("crossline", column) for column in sorted(columns)]
    if crop:
        expected = expected[:, 1:13, 1:6]
        lines = [Line(d, n - (d != "inline")) for d, n in lines if d == "inline" or 0 < n < 13]
    for source in (masks, cube, write_segy(CELLS, cube), horizons):
        labels = labels_of(segy, source, **crop)
        assert (labels.lines, list(labels.classes)) == (lines, [0, 1, 2])
        for line in [*lines, Line("inline", 5), Line("crossline", 5)]:
            assert_array_equal(labels.section(line), expected[line.slices].squeeze().T)


def test_dense_labels_give_every_line(segy, labels_of):
    assert len(labels_of(segy, TRUTH).lines) == 12 + 14


def test_every_second_line_is_not_dense(labels_of):
    cube = np.full((40, 6, 2), 255)
    cube[::2] = 1
    assert labels_of(cube, cube).lines == [Line("inline", n) for n in range(0, 40, 2)]


@given(st.sets(st.integers(0, 12 * 14 - 1), min_size=1))
def test_scattered_picks_are_all_covered(segy, labels_of, cells):
    cube = np.full((12, 14, 8), 255)
    cube.reshape(-1, 8)[list(cells), 3] = 7
    for line in labels_of(segy, cube).lines:
        cube[line.slices] = 255
    assert (cube == 255).all()


def test_a_label_cube_is_aligned_by_numbers_and_times(segy, write_segy, labels_of):
    cells = list(product([21, 22], range(45, 50)))
    values = [[xl, np.nan, -999.25, 30000] for _, xl in cells]
    labels = labels_of(segy, write_segy(cells, values, start=12, line_bytes=(9, 21)))
    assert list(labels.classes) == [46, 30000]
    expected = np.full((8, 14), NO_CLASS)
    expected[[3, 6], 13] = 0, 1
    assert_array_equal(labels.section(Line("inline", 11)), expected)


def test_labels_that_miss_show_both_ranges(segy, write_segy, labels_of, tmp_path):
    with pytest.raises(InputError, match=r"inlines 1 to 2.*inlines 10 to 21"):
        labels_of(segy, write_segy(product([1, 2], [20, 22])))
    Image.fromarray(TRUTH[0].T).save(tmp_path / "inline_328_mask.png")
    with pytest.raises(InputError, match=r"inline 328.*inlines 10 to 21"):
        labels_of(segy, tmp_path)


@pytest.mark.parametrize(
    ("cube", "cause"),
    [
        (TRUTH / 2, "0.5, which is no class"),
        (np.arange(TRUTH.size).reshape(TRUTH.shape), "looks like amplitudes"),
        (TRUTH.T, "--data.axes"),
        (np.full_like(TRUTH, 255), "no sample is labelled"),
        (None, "--data.labels"),
    ],
)
def test_bad_label_cubes_are_refused(segy, labels_of, cube, cause):
    with pytest.raises(InputError, match=cause):
        labels_of(segy, cube)


def one_inline_among(filler):
    cube = np.full(TRUTH.shape, filler, float)
    cube[3] = TRUTH[3] + 1
    return cube


@pytest.mark.parametrize(
    "null", [255, -1, -999, -999.25, -9999, -32768, 65535, np.nan, 1e30, -np.inf]
)
def test_a_null_is_no_class(segy, labels_of, null):
    labels = labels_of(segy, one_inline_among(null))
    assert (labels.lines, list(labels.classes)) == ([Line("inline", 3)], [1, 2, 3])


@pytest.mark.parametrize("filler", [0, 99])
def test_a_value_that_may_be_a_null_needs_the_users_word(segy, labels_of, filler):
    cube = one_inline_among(filler)
    with pytest.raises(InputError, match=f"--data.unlabelled {filler}.*--data.unlabelled 255"):
        labels_of(segy, cube)
    assert list(labels_of(segy, cube, unlabelled=filler).classes) == [1, 2, 3]
    assert filler in labels_of(segy, cube, unlabelled=255).classes


def test_the_account_names_a_null(segy, labels_of):
    labels = labels_of(segy, one_inline_among(-999))
    assert "The label array: -999 read as no label." in labels.account


def test_a_background_around_a_body_is_a_class(segy, labels_of):
    cube = np.zeros(TRUTH.shape)
    cube[0:8, 0:10, 3:5] = 1
    assert labels_of(segy, cube).legend.bodies == [1]


def test_a_mask_may_have_its_own_blank(segy, labels_of, tmp_path):
    Image.fromarray(TRUTH[0].T).save(tmp_path / "inline_10_mask.png")
    assert_array_equal(labels_of(segy, tmp_path, unlabelled=0).section(FIRST), TRUTH[0].T - 1.0)


def test_fingerprint_sees_one_changed_label(segy, labels_of):
    edited = TRUTH.copy()
    edited[7, 7, 7] = 0
    prints = [labels_of(segy, cube).fingerprint for cube in (TRUTH, TRUTH.astype(float), edited)]
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "RGBA", "I;16"])
def test_masks_beside_sections_in_any_png_mode(tmp_path, labels_of, mode):
    tifffile.imwrite(tmp_path / "剖面 1.tiff", np.eye(2, dtype=np.float32))
    image = Image.fromarray(np.uint8([[3, 255], [0, 9]])).convert(mode)
    if mode == "P":
        image.putpalette([200, 10, 50] * 256)
    image.save(tmp_path / "剖面 1_mask.png")
    assert labels_of(tmp_path, None).section(FIRST).tolist() == [[1, NO_CLASS], [0, 2]]


def test_a_mask_may_span_only_the_traces_of_its_line(write_segy, labels_of, tmp_path):
    Image.fromarray(TRUTH[0, 3:].T).save(tmp_path / "inline_10_mask.png")
    section = labels_of(write_segy(CELLS[3:]), tmp_path).section(FIRST)
    assert_array_equal(section[:, 3:], TRUTH[0, 3:].T)


@pytest.mark.parametrize(
    ("name", "image", "cause"),
    [
        ("inline_10_mask.png", Image.new("L", (8, 14)), "14 traces of 8 samples"),
        ("section_mask.png", Image.new("L", (14, 8)), "name each mask by its line"),
    ],
)
def test_bad_masks_are_refused(segy, labels_of, tmp_path, name, image, cause):
    image.save(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        labels_of(segy, tmp_path)


def test_a_mask_whose_text_unpacks_to_megabytes_is_refused(segy, labels_of, tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("comment", " " * 2**21, zip=True)
    Image.new("L", (14, 8)).save(tmp_path / "inline_10_mask.png", pnginfo=text)
    with pytest.raises(InputError, match="not a readable PNG"):
        labels_of(segy, tmp_path)


def test_real_masks_give_their_own_lines(samples, labels_of):
    labels = labels_of(samples / "f3_cube/f3.sgy", samples / "f3_cube/train")
    assert [300 + line.position for line in labels.lines] == [328, 528, 522, 822]
    assert list(labels.classes) == [6, 7, 8, 9]
