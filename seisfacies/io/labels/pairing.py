"""The labels of each section or 2D line in a folder."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.horizons.reading import read_picks
from seisfacies.io.labels.files import (
    IMAGES,
    OF_A_SECTION,
    SEGYS,
    TIFFS,
    files_in,
    left_out,
    names_of,
    why_left_out,
)
from seisfacies.io.lines.numbers import LineNumbers
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources, Points

log = logging.getLogger(__name__)


def pair_with_labels(
    surveys: Sequence[CubeSurvey],
    labels: Path | None,
    options: ReadOptions,
    read: Callable[[Path, CubeSurvey, ReadOptions], LabelSources],
    of_wells: Sequence[Path] = (),
) -> list[tuple[CubeSurvey, LabelSources]]:
    """Each section with the file or the folder of its name, and each line with its picks too.

    Args:
        labels: A file or a folder. None stands for masks beside the sections.
        read: Reads one survey's file or folder of labels.
        of_wells: The files among the labels that are read as wells' tables.
    """
    home, are_lines = Path(surveys[0].cube.origin).parent, isinstance(surveys[0], LineSurvey)
    origin = labels or home
    files, used = files_in(origin), {Path(survey.cube.origin).resolve() for survey in surveys}
    files, used = [f for f in files if f not in of_wells], used | {f.resolve() for f in of_wells}
    named = own_labels(files, is_beside=origin.resolve() == home.resolve())
    owned = [named.get(survey.name.casefold()) or _folder_of(survey, origin) for survey in surveys]
    texts = [path for path in files if are_lines and labels and _may_hold_picks(path, labels)]
    sources = _picks_by_line(surveys, texts, options, origin)
    account = sources[0].account
    for survey, path, each in zip(surveys, owned, sources, strict=True):
        if path and path.suffix.lower() in IMAGES and path.is_file():
            each.origin, each.masks = path, [path]
        elif path:
            _add(each, own := read(path, survey, options))
            account += own.account
    if masks := [path for path in owned if path and path.suffix.lower() in IMAGES]:
        account.append(f"{names_of(masks)}: {counted(len(masks), 'mask')}.")
    if origin.is_dir():
        others = {path for path in origin.iterdir() if path.resolve() not in used}
        account += left_out(others - {*owned, *texts}, _why_unused)
    bare = [survey.name for survey, each in zip(surveys, sources, strict=True) if each.is_empty]
    if len(bare) == len(surveys) and not of_wells:
        lack = " ".join(["picks. Give --data.labels the horizons.", *account[: bool(labels)]])
        masks_lacking = f"masks. Add one such as {bare[0]}_mask.png."
        lack = lack if are_lines else " ".join([masks_lacking, *account[: bool(labels)]])
        raise InputError(f"{origin}: holds no {lack}")
    if bare and not are_lines:
        log.warning("%s: left out, as they have no mask: %s.", origin, listed(bare))
    return list(zip(surveys, sources, strict=True))


def own_labels(files: Sequence[Path], is_beside: bool) -> dict[str, Path]:
    """Masks and label cubes, by the folded name of their section.

    They are called NAME_mask, NAME_labels or NAME_facies. In a folder apart from the sections,
    they may be called just NAME.
    """
    ranks = ["mask", "labels", "label", *([] if is_beside else [""]), "facies"]
    found = []
    for path in files:
        match = OF_A_SECTION.search(path.stem)
        name, kind = (path.stem[: match.start()], match[1].lower()) if match else (path.stem, "")
        if kind in ranks and path.suffix.lower() in IMAGES + SEGYS:
            found.append((ranks.index(kind), path.suffix.lower() != ".png", name.casefold(), path))
    return {name: path for *_, name, path in sorted(found, reverse=True)}


def _why_unused(path: Path) -> str:
    is_picture = path.suffix.lower() in (*TIFFS, ".bmp", ".gif", ".webp")
    return "a mask is a PNG or a JPEG." if is_picture else "it is named after no section."


def _may_hold_picks(path: Path, labels: Path) -> bool:
    return path.suffix.lower() not in IMAGES + SEGYS if path == labels else not why_left_out(path)


def _folder_of(survey: CubeSurvey, origin: Path) -> Path | None:
    folder = origin / survey.name
    return folder if folder.is_dir() and files_in(folder) else None


def _picks_by_line(
    lines: Sequence[CubeSurvey], texts: list[Path], options: ReadOptions, origin: Path
) -> list[LabelSources]:
    """What files for the whole survey hold on each line. The first has the account.

    They share their `line_names`.
    """
    line_names: dict[str, str] = {}
    found = [LabelSources(origin, line_names=line_names) for _ in lines]
    if not texts:
        return found
    numbers = [LineNumbers.of(line) for line in lines]
    whole, start = read_picks(texts, numbers[0].geometry, options, origin, numbers), 0
    found[0].account = whole.account
    line_names |= whole.line_names
    for line, each in zip(lines, found, strict=True):
        cut = slice(start, start := start + line.cube.geometry.present.size)
        each.origin = f"{origin}, {line.name}"
        for h in whole.horizons:
            horizon = Horizon(h.name, h.positions[:, cut], h.absent[:, cut], h.predicted[:, cut])
            if np.isfinite(horizon.positions).any() or horizon.absent.any():
                each.horizons.append(horizon)
        for points in whole.points:
            if (on := (points.cells[:, 1] >= cut.start) & (points.cells[:, 1] < cut.stop)).any():
                cells = points.cells[on] - [0, cut.start, 0]
                each.points.append(Points(points.path, cells, points.classes[on]))
    return found


def _add(sources: LabelSources, own: LabelSources) -> None:
    """Add a line's own labels to its share of the survey's. Its own picks win."""
    horizons = {horizon.name: horizon for horizon in sources.horizons}
    for new in own.horizons:
        horizons[new.name] = new.over(horizons.get(new.name, new))
    sources.origin, sources.horizons = own.origin, [*horizons.values()]
    sources.masks, sources.cubes = own.masks, own.cubes
    sources.points += own.points
    sources.line_names |= own.line_names
