"""Public data sets, downloaded once into a cache and checked."""

import logging
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests
from filelock import FileLock

from common.errors import InputError
from common.io.outputs import LOCK, staged

CACHE_VARIABLE = "SUBSURFACE_CACHE"
MAX_UNPACKED_BYTES = 20 * 2**30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remote:
    """A published file.

    Attributes:
        name: Its path in the cache, such as `f3/data.zip`.
        url: Where it is published.
        checksum: `md5:...` or `sha256:...`; None where none is published.
    """

    name: str
    url: str
    checksum: str | None


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("subsurface-geology"))


def download(remote: Remote) -> Path:
    """The cached copy of `remote`, downloaded first if need be."""
    path = cache_folder() / remote.name
    remedy = f"Download {remote.url} and save it as {path}, or name a local copy (DATA=)."
    if path.exists():
        # pooch would replace a wrong file, and it may be the user's only copy.
        algorithm, _, expected = (remote.checksum or "").partition(":")
        if expected and pooch.file_hash(str(path), algorithm) != expected:
            raise InputError(f"{path} does not match its published checksum. Delete it.\n{remedy}")
        return path
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**20, timeout=30)
    try:
        with _turn_to_write(path.parent) as scratch:
            if not path.exists():
                pooch.retrieve(remote.url, remote.checksum, path.name, scratch, None, downloader)
    except InputError:
        raise
    except requests.RequestException as error:
        raise InputError(f"Could not download {path.name}: {_cause(error)}.\n{remedy}") from error
    except ValueError as error:
        raise InputError(f"{path.name} came with the wrong checksum.\n{remedy}") from error
    return path


def unzip(archive: Path) -> Path:
    """The folder in the cache that holds the archive's files, unpacked first if need be."""
    folder = cache_folder() / "unpacked" / pooch.file_hash(str(archive))[:16]
    if (folder / "files").exists():
        return folder / "files"
    try:
        with zipfile.ZipFile(archive) as zipped, _turn_to_write(folder) as scratch:
            if not (folder / "files").exists():
                _check_members(zipped, archive, scratch.resolve())
                log.info("Unpacking %s", archive)
                zipped.extractall(scratch / "files")
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{archive}: {error}. Download it again.") from error
    return folder / "files"


@contextmanager
def _turn_to_write(folder: Path) -> Iterator[Path]:
    """Stage files for `folder` once other jobs are done, which may have made the same ones."""
    with FileLock(cache_folder() / LOCK), staged(folder) as scratch:
        yield scratch


def _check_members(zipped: zipfile.ZipFile, archive: Path, target: Path) -> None:
    for member in zipped.infolist():
        if not (target / member.filename).resolve().is_relative_to(target):
            raise InputError(f"{archive}: '{member.filename}' would unpack outside its folder.")
    if sum(member.file_size for member in zipped.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{archive} would unpack to over {MAX_UNPACKED_BYTES >> 30} GB.")


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut"
    return "the server could not be reached"
