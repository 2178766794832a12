import hashlib
import io
import os
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from common.errors import InputError
from common.io.downloads import Remote, cache_folder, download, unzip

CONTENT = b"seismic" * 100_000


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


def test_an_archive_in_a_compression_that_python_lacks_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "text")
        archive.getinfo("a.txt").compress_type = 9  # Deflate64
    with pytest.raises(InputError, match="Unpack it yourself"):
        unzip(tmp_path / "a.zip")


def test_a_cut_download_goes_on_from_where_it_was_under_our_own_name(server, remote):
    server.faults += ["cut", "cut"]
    assert download(remote).read_bytes() == CONTENT
    starts = [int(headers.get("Range", "bytes=0-")[6:-1]) for headers in server.headers]
    assert 0 == starts[0] < starts[1] < starts[2]
    assert server.headers[0]["User-Agent"].startswith("subsurface-geology/")


@pytest.mark.parametrize(("kept", "faults"), [(100, []), (100, ["whole"]), (len(CONTENT), [])])
def test_a_killed_download_is_finished_by_the_next(server, remote, kept, faults):
    (cache_folder() / "set").mkdir(parents=True)
    (cache_folder() / "set" / "a.bin.part").write_bytes(CONTENT[:kept])
    server.faults += faults
    assert [download(remote)] == list((cache_folder() / "set").iterdir())
    assert server.headers[0]["Range"] == f"bytes={kept}-"


def test_a_server_that_hangs_up_before_its_first_byte_is_tried_again(server, remote):
    server.faults += ["hang up"] * 2
    assert download(remote).read_bytes() == CONTENT
    server.faults += ["hang up"] * 10
    with pytest.raises(InputError, match="the connection was cut"):
        download(replace(remote, name="other"))


def test_a_busy_server_is_given_longer_and_longer_and_then_up(server, remote):
    server.faults += [503, 429, 500]
    assert download(remote).read_bytes() == CONTENT
    assert server.pauses == [1, 7, 4]
    server.faults += [502] * 10
    with pytest.raises(InputError, match="answered 502"):
        download(replace(remote, name="other"))


@pytest.mark.parametrize("faults", [["page"], []])
def test_a_proxys_page_is_never_cached(server, faults):
    server.files["labels.npz"] = b"<html>Sign in</html>"
    server.faults += faults
    with pytest.raises(InputError, match="web page"):
        download(Remote("set/labels.npz", f"{server.url}/labels.npz", None))
    assert not list((cache_folder() / "set").iterdir())


def test_failures_of_tls_and_of_a_proxy_are_named_at_once(server, remote, monkeypatch):
    with pytest.raises(InputError, match="secure connection failed"):
        download(replace(remote, url=remote.url.replace("http:", "https:")))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in "NO_PROXY", "no_proxy":
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="the proxy failed"):
            download(remote)
    monkeypatch.setenv("http_proxy", "http://")
    with pytest.raises(InputError, match="the proxy's cannot be used"):
        download(remote)
    assert server.pauses == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_cached_file_is_as_readable_as_any_other_new_file(remote, tmp_path):
    (tmp_path / "new").touch()
    assert download(remote).stat().st_mode == (tmp_path / "new").stat().st_mode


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
