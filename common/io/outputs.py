"""Outputs that appear whole or not at all, and never replace anything."""

import errno
import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from common.errors import InputError

LOCK = ".lock"
SCRATCH = ".partial"
JOURNAL = ".moving"  # Names the results that are taking their places.


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Create `folder` and keep other jobs out of it. The lock dies with its process."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a new folder.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another job is writing here. Choose another --out.") from None
    try:
        yield
    finally:
        # Once released, the file may be another job's lock. Windows deletes it on release.
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # Succeeds only if the job left nothing.


def require_empty(folder: Path | None) -> None:
    """Refuse a folder that holds anything but a killed job's leftovers."""
    if folder and folder.is_dir() and set(folder.iterdir()) - _leftovers(folder) - {folder / LOCK}:
        raise InputError(f"{folder} is not empty, and nothing is overwritten. Give a new --out.")


@contextmanager
def naming_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise InputError(f"{folder}: the disk is full. Free some space, and try again.") from error


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents move into `folder` if the block succeeds."""
    scratch = folder / SCRATCH
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with naming_full_disk(folder):
            scratch.mkdir(parents=True)
            yield scratch
            for path in sorted(scratch.iterdir()):
                path.replace(folder / path.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def output_folder(folder: Path) -> Iterator[Path]:
    """Yield the place to write a command's results, which reach the empty `folder` at the end."""
    with locked_folder(folder):
        require_empty(folder)
        _clear_leftovers(folder)
        try:
            with staged(folder) as scratch:
                yield scratch
                names = (os.fsencode(path.name) + b"\0" for path in scratch.iterdir())
                (folder / JOURNAL).write_bytes(b"".join(names))
            (folder / JOURNAL).unlink()
        finally:
            _clear_leftovers(folder)


def _leftovers(folder: Path) -> set[Path]:
    """What a job has left if it was stopped before all of its results were in place."""
    journal = (folder / JOURNAL).read_bytes() if (folder / JOURNAL).exists() else b""
    names = {SCRATCH, JOURNAL, *map(os.fsdecode, journal.split(b"\0")[:-1])}
    return {path for path in folder.iterdir() if path.name in names}


def _clear_leftovers(folder: Path) -> None:
    for path in sorted(_leftovers(folder), key=lambda path: path.name == JOURNAL):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def file_name(name: str) -> str:
    """Make a well's or a class's name safe as part of a file name: `15/9-13` gives `15_9-13`."""
    marks = "".join(letter for letter in name if unicodedata.category(letter).startswith("M"))
    return re.sub(rf"[^\w{marks}.-]+", "_", name).strip(".")[:60] or "_"


def numbered_folder(parent: Path) -> Path:
    """The first of `parent/1`, `parent/2`... that does not exist yet."""
    return next(parent / str(n) for n in itertools.count(1) if not (parent / str(n)).exists())
