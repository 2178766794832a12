import hashlib
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.errors import InputError
from common.io.downloads import Remote, cache_folder, download, unzip
from common.io.outputs import SCRATCH

CONTENT = b"seismic" * 1000


@pytest.fixture
def remote(server):
    server.files["a.bin"] = CONTENT
    return Remote("set/a.bin", f"{server.url}/a.bin", f"md5:{hashlib.md5(CONTENT).hexdigest()}")


def test_a_file_is_downloaded_once(server, remote):
    assert download(remote).read_bytes() == download(remote).read_bytes() == CONTENT
    assert server.requests == ["a.bin"]


def test_a_wrong_copy_in_the_cache_is_named_and_kept(remote):
    download(remote).write_bytes(b"mine")
    with pytest.raises(InputError, match="does not match its published checksum"):
        download(remote)
    assert (cache_folder() / remote.name).read_bytes() == b"mine"


def test_a_missing_file_says_what_to_download_and_where_to_put_it(server, remote):
    server.files.clear()
    with pytest.raises(InputError, match="answered 404") as error:
        download(remote)
    assert f"Download {remote.url} and save it as {cache_folder() / remote.name}" in str(
        error.value
    )


def test_an_archive_may_not_unpack_outside_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../outside.txt", "text")
    with pytest.raises(InputError, match="outside its folder"):
        unzip(tmp_path / "a.zip")


def test_a_killed_download_leaves_nothing_after_the_next(remote):
    scratch = cache_folder() / "set" / SCRATCH
    scratch.mkdir(parents=True)
    (scratch / "half").touch()
    assert [download(remote)] == list(scratch.parent.iterdir())


def test_jobs_that_start_together_share_one_download_and_one_unpacking(server):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.bin", CONTENT)
    server.files["a.zip"] = buffer.getvalue()
    with ThreadPoolExecutor() as jobs:
        remotes = [Remote("a.zip", f"{server.url}/a.zip", None)] * 4
        folders = list(jobs.map(lambda remote: unzip(download(remote)), remotes))
    assert {(folder / "a.bin").read_bytes() for folder in folders} == {CONTENT}
    assert server.requests == ["a.zip"]
