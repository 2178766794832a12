import errno
from pathlib import Path

import pytest

from common.errors import InputError
from common.io.outputs import SCRATCH, file_name, output_folder


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    def fill_the_disk():
        with output_folder(tmp_path / "out") as scratch:
            (scratch / "facies.sgy").write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="out: the disk is full"):
        fill_the_disk()
    assert not list(tmp_path.iterdir())


def test_a_killed_jobs_scratch_is_cleared(tmp_path):
    (tmp_path / SCRATCH).mkdir()
    (tmp_path / SCRATCH / "half.sgy").touch()
    with output_folder(tmp_path) as scratch:
        (scratch / "whole.sgy").touch()
    assert [path.name for path in tmp_path.iterdir()] == ["whole.sgy"]


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "facies.sgy").write_text("mine")
    with pytest.raises(InputError, match="not empty"), output_folder(tmp_path):
        pass
    assert (tmp_path / "facies.sgy").read_text() == "mine"


def test_two_jobs_cannot_write_one_folder(tmp_path):
    with output_folder(tmp_path), pytest.raises(InputError, match="another job"):
        output_folder(tmp_path).__enter__()


@pytest.mark.parametrize(
    ("name", "safe"), [("15/9-13", "15_9-13"), ("../a", "_a"), ("井1", "井1"), ("बलुआ", "बलुआ")]
)
def test_names_stay_inside_their_folder(name, safe):
    assert file_name(name) == safe


def test_an_interruption_during_the_last_renames_leaves_nothing(tmp_path, monkeypatch):
    def interrupted(path, target):
        if path.name == "c":
            raise KeyboardInterrupt
        return replace(path, target)

    def write():
        with output_folder(tmp_path) as scratch:
            (scratch / "a").touch()
            (scratch / "b").mkdir()
            (scratch / "c").touch()

    replace = Path.replace
    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write()
    assert not list(tmp_path.iterdir())
