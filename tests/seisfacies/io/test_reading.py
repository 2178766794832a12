import numpy as np
import pytest
import tifffile
from PIL import Image

from common.errors import InputError
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import account_of
from seisfacies.io.survey import Line
from tests.seisfacies.io.conftest import open_labelled

CLASSES = np.tile(np.uint8([0, 0, 0, 0, 1, 1, 1, 1]), (4, 6, 1))


def test_a_folder_gives_every_kind_and_mentions_the_rest(write_segy, labels_of, tmp_path):
    cube = np.full_like(CLASSES, 255)
    cube[3] = CLASSES[3]
    np.save(tmp_path / "facies.npy", cube)
    np.save(tmp_path / "coherence.npy", cube)
    Image.fromarray(CLASSES[0].T.copy()).save(tmp_path / "inline_12_mask.png")
    (tmp_path / "top.txt").write_text("".join(f"10 {xl} 14\n" for xl in range(20, 26)))
    (tmp_path / "faults.txt").write_text("INLINE- 10 20 0 0 8 F1 1\n")
    (tmp_path / "notes.pdf").touch()
    (tmp_path / "old").mkdir()
    labels = labels_of(write_segy(), tmp_path)
    assert labels.coverage.all(axis=1).tolist() == [True, False, True, True]
    is_left_out = {line.split(":")[0]: "left out" in line for line in labels.account}
    assert is_left_out == {
        **dict.fromkeys(["top.txt", "facies.npy", "inline_12_mask.png"], False),
        **dict.fromkeys(["faults.txt", "coherence.npy", "notes.pdf", "old"], True),
    }


def test_a_folder_without_labels_says_what_it_has(write_segy, labels_of, tmp_path):
    (tmp_path / "f.txt").write_text("INLINE- 10 20 0 0 8 F1 1\n")
    with pytest.raises(InputError, match=r"holds no labels\. f\.txt: left out: holds fault sticks"):
        labels_of(write_segy(), tmp_path)


def test_strays_among_sections_are_mentioned_first(tmp_path):
    tifffile.imwrite(tmp_path / "a.tiff", np.float32([[1, 2], [3, -4]]))
    for name in "ab":
        Image.fromarray(np.uint8([[7, 7], [9, 9]])).save(tmp_path / f"{name}_mask.png")
    first, rest = account_of(open_labelled(tmp_path, None, ReadOptions()), most=1)
    assert first.startswith("b_mask.png: left out")
    assert "1 more" in rest


def test_a_label_cube_takes_only_the_overrides_that_suit_it(write_segy, labels_of):
    cropped = write_segy(values=CLASSES[..., 2:], start=108, fields=lambda *_: {169: 4})
    labels = labels_of(
        write_segy(line_bytes=(201, 205)),
        cropped,
        inline_byte=201,
        crossline_byte=205,
        first_sample=100,
    )
    assert labels.section(Line("inline", 0))[:, 0].tolist() == [-1, -1, 0, 0, 1, 1, 1, 1]
    assert list(labels.classes) == [0, 1]
