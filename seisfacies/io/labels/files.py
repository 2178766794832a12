"""The files in a folder of labels, and why some of them are left out."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from common.errors import InputError
from common.wording import listed

TIFFS = (".tif", ".tiff")
IMAGES = (".png", ".jpg", ".jpeg")
SEGYS = (".sgy", ".segy", ".seg")
CUBES = (*SEGYS, ".npy", ".npz")
NOT_LABELS = re.compile(
    r"readme(\..*)?|(misties|bodies)\.csv|~\$.*|"
    r".*\.(html|xml|prj|md|pdf|jpe?g|json|ini|db|ya?ml|log|py|zip|docx?|pptx?|"
    r"sh[px]|dbf)",
    re.IGNORECASE,
)
# What follows a section's name in the name of its labels, or of what was predicted for it.
OF_A_SECTION = re.compile(r"[ _-](mask|facies|labels?|confidence)$", re.IGNORECASE)


def files_in(path: Path) -> list[Path]:
    """A file itself, or a folder's files without the hidden ones."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.is_file() and file.name[0] != ".")


def left_out(paths: set[Path], why: Callable[[Path], str | None]) -> list[str]:
    """A line for each reason that some of `paths` are not used."""
    by_reason = defaultdict(list)
    for path in sorted(paths):
        if path.name[0] != ".":
            by_reason[why(path)].append(path)
    return [f"{names_of(paths)}: left out: {reason}" for reason, paths in by_reason.items()]


def why_left_out(path: Path) -> str | None:
    """Why a file in a folder is not read for picks."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return "a folder inside the folder is not read."
    if suffix in CUBES + TIFFS:
        return "a label cube in a folder has 'labels' or 'facies' in its name."
    if suffix == ".png":
        return "a mask is named by its line, as in inline_328_mask.png."
    return "no labels come in such a file." if NOT_LABELS.fullmatch(path.name) else None


def names_of(paths: list[Path]) -> str:
    return listed([path.name for path in paths], 4)
