"""Public data sets, downloaded once into a cache and checked."""

import hashlib
import logging
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from common.errors import InputError
from common.io.outputs import LOCK, naming_full_disk, staged

CACHE_VARIABLE = "SUBSURFACE_CACHE"
MAX_UNPACKED_BYTES = 20 * 2**30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remote:
    """A published file.

    Attributes:
        name: Its path in the cache, such as `f3/data.zip`.
        url: Where it is published.
        checksum: `md5:...` or `sha256:...`. None is for a zip or .npz file that has no published
            one, which is then checked by the archive's own.
    """

    name: str
    url: str
    checksum: str | None


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("subsurface-geology"))


def download(remote: Remote) -> Path:
    """The cached copy of `remote`, downloaded first if need be. A broken download resumes."""
    path = cache_folder() / remote.name
    remedy = f"Download {remote.url} and save it as {path}, or name a local copy (DATA=)."
    if not path.exists():
        from common.io.transfer import TransferError, transfer  # requests is slow to import.

        partial = path.with_name(f"{path.name}.part")
        with _turn_to_write(), naming_full_disk(path.parent):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    transfer(remote.url, partial)
                except TransferError as error:
                    cause = f"Could not download {path.name}: {error}."
                    raise InputError(f"{cause}\n{remedy}") from error
                if fault := _fault_of(partial, remote):
                    partial.unlink()
                    raise InputError(f"{path.name}, as it was sent, {fault}.\n{remedy}")
                return partial.replace(path)
    if fault := _fault_of(path, remote):  # It is not replaced, as it may be the user's only copy.
        raise InputError(f"{path} {fault}. Delete it.\n{remedy}")
    return path


def unzip(archive: Path) -> Path:
    """The folder in the cache that holds the archive's files, unpacked first if need be."""
    folder = cache_folder() / "unpacked" / _hash(archive, "sha256")[:16]
    if (folder / "files").exists():
        return folder / "files"
    try:
        with zipfile.ZipFile(archive) as zipped, _turn_to_write(), staged(folder) as scratch:
            if not (folder / "files").exists():
                _check_members(zipped, archive, scratch.resolve())
                log.info("Unpacking %s", archive)
                zipped.extractall(scratch / "files")
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{archive}: {error}. Download it again.") from error
    except RuntimeError as error:  # A password, or the Deflate64 in which Windows zips large files.
        raise InputError(f"{archive}: {error}. Unpack it yourself, and name the folder.") from error
    return folder / "files"


def _turn_to_write() -> FileLock:
    """Wait for other jobs, which may be making the same files, and may be other users'."""
    return FileLock(cache_folder() / LOCK, mode=0o666)


def _fault_of(path: Path, remote: Remote) -> str | None:
    if remote.checksum:
        algorithm, _, expected = remote.checksum.partition(":")
        is_right = _hash(path, algorithm) == expected
        return None if is_right else "does not match its published checksum"
    try:
        with zipfile.ZipFile(path) as archive:
            return "is damaged" if archive.testzip() else None
    except (zipfile.BadZipFile, zlib.error):
        return "is not a whole archive, and may be a proxy's web page"


def _hash(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def _check_members(zipped: zipfile.ZipFile, archive: Path, target: Path) -> None:
    for member in zipped.infolist():
        if not (target / member.filename).resolve().is_relative_to(target):
            raise InputError(f"{archive}: '{member.filename}' would unpack outside its folder.")
    if sum(member.file_size for member in zipped.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{archive} would unpack to over {MAX_UNPACKED_BYTES >> 30} GB.")
