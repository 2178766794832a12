"""The files of masks: class values in grey or as a palette's indices, or classes as colours."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.graph.legend import Label
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.images import open_image
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.labels.painted.colours import Palette, find_palette
from seisfacies.io.labels.painted.jpeg import DRIFT
from seisfacies.io.labels.painted.rgb import (
    TRANSPARENT,
    channels,
    colour_name,
    distances_to,
    named_colour,
    packed,
)
from seisfacies.io.lines.cube import segy_of

MIN_BLENDED_VALUES = 12
IN_COLOURS = "Classes", "colours"  # What our own files state, as their colours may all be greys.


class MaskFiles:
    """Masks that share their classes.

    Args:
        surveys: What they belong to. A mask that is larger than any line is never unpacked.
        unlabelled: Among colours, the grey that means no label: 255 is white and 0 black.

    Attributes:
        palette: The classes, if they are colours.
        colours: Otherwise, the colour in which a palette shows each value.
    """

    def __init__(
        self, paths: Sequence[Path], surveys: Sequence[CubeSurvey], unlabelled: float | None
    ) -> None:
        cubes = [cube for each in surveys for cube in (each.cube, segy_of(each.cube)) if cube]
        most = max(max(cube.geometry.shape[:2]) * cube.geometry.shape[2] for cube in cubes)
        self._paths = [path for path in paths if _pixel_count(path) <= most]
        self._unlabelled = unlabelled
        self.colours: dict[int, str] = {}
        self.palette = self._find_palette()

    def read(self, path: Path, shapes: list[tuple[int, int]]) -> np.ndarray:
        """A mask of one of these shapes, as values for `label`, and `BLANK` where it has none."""
        with open_image(path) as image:
            if (image.height, image.width) not in shapes:
                raise InputError(
                    f"{path}: is {image.width} wide and {image.height} high, but its line has "
                    f"{shapes[0][1]} traces of {shapes[0][0]} samples. Save one pixel per sample."
                )
            if not self.palette:
                return _values(image)
            classes = self.palette.classes_of(_colours(image))
        # The last serves transparent pixels.
        values = np.array([*range(len(self.palette.colours)), BLANK], np.uint8)
        if self._unlabelled is not None:
            misfits = np.abs(channels(self.palette.colours) - self._unlabelled).max(axis=1)
            values[:-1][misfits <= DRIFT * self.palette.is_noisy] = BLANK
        return values[classes]

    def label(self, value: int) -> Label:
        return colour_name(self.palette.colours[value]) if self.palette else value

    @property
    def account(self) -> list[str]:
        if not (palette := self.palette):
            return []
        line = f"The masks' colours are {listed([*map(colour_name, palette.colours)])}."
        if palette.is_noisy:
            return [f"{line} They are JPEG: a class under 5 pixels thick is safe only in a PNG."]
        blends = (
            f" {counted(palette.blends, 'other')} are blends, and go to the classes beside them."
        )
        return [line + blends * bool(palette.blends)]

    def _find_palette(self) -> Palette | None:
        """None if the masks hold values, as clean ones in grey or with one palette do."""
        is_jpeg = is_coloured = False
        values: set[int] = set()
        indices: dict[str, int] = {}
        for path in self._paths:
            with open_image(path) as image:
                is_jpeg |= image.format != "PNG"
                is_coloured |= image.info.get(IN_COLOURS[0]) == IN_COLOURS[1] or _has_colour(image)
                if is_jpeg or is_coloured or image.mode.startswith("I"):
                    continue
                used = np.flatnonzero(np.bincount(_values(image).ravel())).tolist()
                values.update(used)
                own = _palette_of(image, used)
            # A program that makes files smaller gives each its own palette.
            if len({*own.values()}) == len(own):
                is_coloured |= any(indices.setdefault(c, at) != at for at, c in own.items())
            self.colours |= own
        if not (is_jpeg or is_coloured or len(values) > MIN_BLENDED_VALUES):
            return None
        palette = find_palette(self._read_colours, is_jpeg, self._paths[0])
        if is_jpeg or is_coloured or palette.blends > 2 * len(palette.colours):
            self.colours = {}
            return palette
        return None

    def _read_colours(self) -> Iterator[np.ndarray]:
        for path in self._paths:
            with open_image(path) as image:
                colours = _colours(image)
            yield colours


def save_mask(
    file: Path | IO[bytes],
    values: np.ndarray,
    classes: Mapping[int, object],
    colours: Mapping[int, str],
) -> None:
    """Save class values as the labels gave them: as the colours that name them, or as values."""
    named = {value: named_colour(name) for value, name in classes.items()}
    if None in named.values():
        image = Image.fromarray(values)
        if colours and image.mode == "L":
            palette = [named_colour(colours.get(value)) or 0 for value in range(256)]
            image.putpalette(channels(palette).ravel().tolist())
        return image.save(file, "PNG")
    table = np.zeros((max(BLANK, *named) + 1, 4), np.uint8)
    for value, colour in named.items():
        table[value] = *channels(np.array(colour)), 255
    pixels, info = table[values], PngInfo()
    info.add_text(*IN_COLOURS)
    image = Image.fromarray(pixels[..., :3] if pixels[..., 3].all() else pixels)
    return image.save(file, "PNG", pnginfo=info)


def as_known_colours(labels: Sequence[Label], known: Sequence[str]) -> dict[Label, Label]:
    """The `known` name for each colour among `labels` that JPEG has moved a little from it."""
    theirs = [colour for colour in map(named_colour, known) if colour is not None]
    if not theirs:
        return {}
    apart = distances_to(np.array(theirs), theirs)
    tolerance = min(DRIFT, apart[apart > 0].min(initial=np.inf) / 2)
    found: dict[Label, Label] = {}
    for label in labels:
        if (colour := named_colour(label)) is not None:
            distances = distances_to(np.array(colour), theirs)
            if distances.min() < tolerance:
                found[label] = colour_name(theirs[distances.argmin()])
    return found


def _pixel_count(path: Path) -> int:
    with open_image(path) as image:
        return image.width * image.height


def _colours(image: Image.Image) -> np.ndarray:
    return packed(np.array(image.convert("RGBA")))


def _has_colour(image: Image.Image) -> bool:
    if len(image.getbands()) < 3:
        return False
    colours = np.unique(_colours(image))
    return bool(np.ptp(channels(colours[colours != TRANSPARENT]), axis=1).any())


def _values(image: Image.Image) -> np.ndarray:
    if len(image.getbands()) == 1:
        return np.array(image, np.uint8 if image.mode == "1" else None)
    pixels = np.array(image.convert("RGBA"))
    return np.where(pixels[..., 3] > 0, pixels[..., 0], np.uint8(BLANK))


def _palette_of(image: Image.Image, used: list[int]) -> dict[int, str]:
    if image.mode != "P":
        return {}
    table = np.array(image.getpalette("RGB")).reshape(-1, 3)
    return {at: colour_name(int(packed(np.append(table[at], 1)))) for at in used if at < len(table)}
