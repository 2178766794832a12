import numpy as np
from PIL import Image

from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.io.options import ReadOptions
from tests.seisfacies.io.conftest import open_labelled


def test_five_units_lie_in_age_order_on_separate_lines(synthetic):
    train, test = (
        open_labelled(synthetic / "survey.sgy", synthetic / split, ReadOptions())[0][1]
        for split in ("train", "test")
    )
    assert list(train.classes) == list(test.classes) == [0, 1, 2, 3, 4]
    assert not set(train.lines) & set(test.lines)
    assert all((np.diff(train.section(line), axis=0) >= 0).all() for line in train.lines)
    assert "SYNTHETIC" in (synthetic / "survey.sgy").read_bytes()[:80].decode("cp037")


def test_the_seed_decides_the_survey(tmp_path):
    for name, seed in zip("abc", (1, 1, 2), strict=True):
        write_synthetic_survey(tmp_path / name, seed, (8, 8, 32))
    a, b, c = ((tmp_path / name / "survey.sgy").read_bytes() for name in "abc")
    assert a == b != c


def test_the_horizons_are_the_masks_boundaries_and_two_of_them_end(tmp_path):
    horizons = write_synthetic_survey(tmp_path, shape=(20, 30, 64), unconformities=True)
    assert np.isnan(horizons[:, -1, -1]).tolist() == [False, True, True, False]
    assert np.isfinite(horizons[:, 0, 0]).all()
    mask = np.array(Image.open(tmp_path / "train" / "inline_110_mask.png"))
    for unit, positions in enumerate(horizons[:, 10], 1):
        is_drawn = np.isfinite(positions)
        np.testing.assert_array_equal((mask < unit).sum(0)[is_drawn], np.ceil(positions[is_drawn]))
