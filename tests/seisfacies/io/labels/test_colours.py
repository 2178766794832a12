import numpy as np
import pytest
from PIL import Image

from common.errors import InputError
from seisfacies.io.labels.opening import interpret
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_interpretations
from seisfacies.io.survey import Line
from seisfacies.io.writing import open_writer
from tests.seisfacies.io.conftest import open_labelled

# The second, third and fourth lie on one straight line, so the third is also a blend of the others.
COLOURS = np.uint8([[0, 0, 0], [20, 70, 245], [60, 110, 225], [100, 150, 205], [230, 60, 20]])
DEPTH = np.arange(160)[:, None] + 6 * np.sin(np.arange(120) / 15)
LAYERS = np.digitize(DEPTH, [30, 70, 100]).astype(np.uint8)
WITH_A_BED = np.where((DEPTH > 125) & (DEPTH < 127), np.uint8(4), LAYERS)
FIRST = Line("inline", 0)


def blended(image, method=Image.Resampling.BILINEAR):
    return image.resize((277, 371), Image.Resampling.NEAREST).resize(image.size, method)


def coloured(classes):
    return Image.fromarray(COLOURS[classes])


@pytest.fixture
def save(tmp_path):
    """Save masks by their file names, with a section for each. Gives what opens them."""

    def save(masks, folder="masks", **options):
        for name in "images", folder:
            (tmp_path / name).mkdir(exist_ok=True)
        for name, mask in masks.items():
            noise = np.random.default_rng(0).integers(0, 255, mask.size[::-1], np.uint8)
            Image.fromarray(noise).save((tmp_path / "images" / name).with_suffix(".png"))
            mask.save(tmp_path / folder / name, quality=80)
        return tmp_path / "images", tmp_path / folder, ReadOptions(**options)

    return save


def as_colours(labels):
    table = [[*bytes.fromhex(name[1:])] for name in labels.classes.values()]
    return np.array(table)[labels.section(FIRST)]


def share_right(labels, classes):
    return np.mean(np.abs(as_colours(labels) - COLOURS[classes]).max(axis=2) < 20)


@pytest.mark.parametrize("method", ["BOX", "BILINEAR", "BICUBIC", "LANCZOS"])
def test_blends_are_no_classes_but_a_thin_bed_is(save, method):
    mask = blended(coloured(WITH_A_BED), Image.Resampling[method])
    [(_, labels)] = open_labelled(*save({"a.png": mask}))
    assert len(labels.classes) == 5
    assert share_right(labels, WITH_A_BED) > 0.985


def test_every_colour_of_a_clean_mask_is_a_class(save):
    classes = np.where(DEPTH > 71, np.uint8(3), LAYERS)
    classes[5, 5] = 4
    [(_, labels)] = open_labelled(*save({"a.png": coloured(classes)}))
    assert np.array_equal(as_colours(labels), COLOURS[classes])


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_jpeg_noise_is_no_class_but_a_small_body_is(save, tmp_path, is_saved_again):
    classes = LAYERS.copy()
    classes[130:140, 50:64] = 4
    coloured(classes).save(tmp_path / "a.jpg", quality=80)
    masks = (
        {"a.png": Image.open(tmp_path / "a.jpg")}
        if is_saved_again
        else {"a.jpg": coloured(classes)}
    )
    [(_, labels)] = open_labelled(*save(masks))
    assert len(labels.classes) == 5
    assert share_right(labels, classes) > 0.98
    assert len(labels.legend.tiers) >= 4


def test_blends_of_greys_are_no_classes(save):
    [(_, labels)] = open_labelled(*save({"a.png": blended(Image.fromarray(85 * LAYERS))}))
    assert [*labels.classes.values()] == ["#000000", "#555555", "#aaaaaa", "#ffffff"]


def test_a_colour_is_one_class_in_every_mask_whatever_its_palette(save):
    masks = {"a.png": coloured(LAYERS).quantize(), "b.png": coloured(LAYERS.clip(max=2)).quantize()}
    (_, a), (_, b) = open_labelled(*save(masks))
    assert share_right(a, LAYERS) == share_right(b, LAYERS.clip(max=2)) == 1


def test_jpeg_masks_take_the_colours_of_a_run(save):
    [(_, trained)] = open_labelled(*save({"a.png": coloured(LAYERS)}))
    opened = open_interpretations(*save({"a.jpg": coloured(LAYERS.clip(min=1))}, "test"))
    assert interpret(opened, trained.legend)[0][1].classes == trained.classes


def test_black_may_mean_no_label(save):
    [(_, labels)] = open_labelled(*save({"a.png": coloured(LAYERS)}, unlabelled=0))
    assert np.array_equal(labels.section(FIRST) < 0, LAYERS == 0)


def test_a_picture_is_no_mask(save):
    noise = np.random.default_rng(0).integers(0, 255, (160, 120, 3), np.uint8)
    with pytest.raises(InputError, match="over 100 colours"):
        open_labelled(*save({"a.png": Image.fromarray(noise)}))


@pytest.mark.parametrize("kind", ["colours", "palette", "greys"])
def test_facies_come_back_in_the_same_colours_and_read_back(save, tmp_path, kind):
    mask = Image.fromarray(85 * LAYERS) if kind == "greys" else coloured(LAYERS)
    given = mask.quantize() if kind == "palette" else blended(mask)
    images, _, options = arguments = save({"a.png": given})
    [(survey, labels)] = open_labelled(*arguments)
    (out := tmp_path / "out").mkdir()
    writer = open_writer(survey, out, labels.classes, labels.legend.colours)
    facies = np.array([*labels.classes])[labels.section(FIRST)].T[None]
    writer.write(slice(0, 1), slice(0, 120), facies, np.ones(facies.shape))
    written = np.array(Image.open(out / "a_facies.png").convert("RGB"))
    assert np.mean((written == mask.convert("RGB")).all(axis=2)) > 0.99
    [(_, again)] = open_labelled(images, out, options)
    assert again.classes == labels.classes
    assert np.array_equal(again.section(FIRST), labels.section(FIRST))


@pytest.mark.parametrize(("dead", "mode"), [([0, 50], "RGB"), ([50, 51], "RGBA")])
def test_only_a_run_of_dead_traces_is_transparent(save, tmp_path, dead, mode):
    [(survey, labels)] = open_labelled(*save({"a.png": coloured(LAYERS)}))
    facies = LAYERS.T[None].copy()
    facies[0, dead] = 255
    writer = open_writer(survey, tmp_path, labels.classes)
    writer.write(slice(0, 1), slice(0, 120), facies, np.ones(facies.shape))
    assert Image.open(tmp_path / "a_facies.png").mode == mode


def test_published_masks_have_eight_units_in_order(samples, labels_of):
    labels = labels_of(samples / "penobscot/images", samples / "penobscot/masks")
    assert labels.legend.tiers == [[n] for n in range(8)]


@pytest.mark.parametrize("opacity", [255, 120])
@pytest.mark.parametrize("method", ["BILINEAR", "LANCZOS"])
def test_soft_strokes_on_transparency_keep_their_colours(save, opacity, method):
    is_painted = DEPTH % 20 < 9
    pixels = np.dstack([COLOURS[[4, 1, 3, 4]][LAYERS], np.uint8(opacity * is_painted)])
    mask = Image.fromarray(pixels).resize((480, 640), 0).rotate(1)
    [(_, labels)] = open_labelled(
        *save({"a.png": mask.resize((120, 160), Image.Resampling[method])})
    )
    assert len(labels.classes) == 3
    assert np.mean((labels.section(FIRST) >= 0) == is_painted) > 0.9


@pytest.mark.parametrize("mode", ["L", "P"])
def test_a_transparent_value_is_no_label(save, mode):
    mask = Image.fromarray(LAYERS).convert(mode)
    mask.info["transparency"] = 0
    [(_, labels)] = open_labelled(*save({"a.png": mask}))
    assert np.array_equal(labels.section(FIRST), LAYERS.astype(int) - 1)


@pytest.mark.parametrize("unpainted", [np.s_[:, 70:], DEPTH % 20 < 9])
@pytest.mark.parametrize(("grey", "is_a_class"), [(0, -1), (255, -1), (None, 255)])
def test_what_may_be_unpainted_is_not_trained_on_unasked(save, unpainted, grey, is_a_class):
    pixels = LAYERS + 1 if grey is None else COLOURS[LAYERS + 1]
    pixels[unpainted] = grey = grey or 0
    masks = {"a.png": Image.fromarray(pixels)}
    with pytest.raises(InputError, match=f"give --data.unlabelled {grey}.*unlabelled {is_a_class}"):
        open_labelled(*save(masks))
    for unlabelled, count in (grey, 4), (is_a_class, 5):
        assert len(open_labelled(*save(masks, unlabelled=unlabelled))[0][1].classes) == count


@pytest.mark.parametrize("values", [255 * (LAYERS == 2), 85 * LAYERS])
def test_white_is_a_class_among_greys_that_are_spread_from_black(save, values):
    [(_, labels)] = open_labelled(*save({"a.png": Image.fromarray(values.astype(np.uint8))}))
    assert np.array_equal(as_colours(labels)[..., 0], values)


def test_masks_of_another_format_are_named(save):
    with pytest.raises(InputError, match=r"a.bmp: left out: a mask is a PNG"):
        open_labelled(*save({"a.bmp": coloured(LAYERS)}))
