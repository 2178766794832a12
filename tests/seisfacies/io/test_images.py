import numpy as np
import pytest
from PIL import Image

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import open_seismic

GREY = (128 + 100 * np.sin(np.arange(40)[:, None] / 2 + np.arange(24) / 9)).astype(np.uint8)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P", "I;16", "JPEG"])
def test_grey_is_read_alike_however_it_was_saved(tmp_path, survey_of, mode):
    image = Image.fromarray(GREY)
    if mode == "JPEG":
        image.convert("RGB").save(tmp_path / "a.jpg", quality=95)
    elif mode == "I;16":
        Image.fromarray(257 * GREY.astype(np.uint16)).save(tmp_path / "a.png")
    else:  # A palette need not list its greys in order.
        (image.convert("RGB").quantize() if mode == "P" else image.convert(mode)).save(
            tmp_path / "a.png"
        )
    survey, plain = survey_of(tmp_path), survey_of(GREY)
    assert np.allclose(survey.read() / survey.scale, plain.read() / plain.scale, atol=0.08)


def test_transparent_pixels_are_missing(tmp_path, survey_of):
    Image.fromarray(np.dstack([GREY, np.uint8(255 * (GREY > 40))])).save(tmp_path / "a.png")
    assert np.array_equal(np.isnan(survey_of(tmp_path).read()[0].T), GREY <= 40)


def test_a_colour_scale_is_refused(tmp_path, survey_of):
    Image.fromarray(np.dstack([GREY, GREY // 2, 255 - GREY])).save(tmp_path / "a.png")
    with pytest.raises(InputError, match=r"a\.png: .* in colour.*Save it in grey"):
        survey_of(tmp_path).read()


def test_masks_beside_images_are_no_sections(tmp_path):
    for name in "a.png", "a_mask.png", "a_facies.png", "b.JPG":
        Image.fromarray(GREY).save(tmp_path / name)
    assert [survey.name for survey in open_seismic(tmp_path, ReadOptions())] == ["a", "b"]


def test_a_cut_off_image_is_named(tmp_path, survey_of):
    Image.fromarray(GREY).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"a\.png: not a readable PNG"):
        survey_of(path).read()
