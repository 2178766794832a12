"""The classes that the files of some masks share: values, or colours."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.graph.legend import Label
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.images import ImageCube, open_image
from seisfacies.io.labels.painted.background import are_spread_greys, may_be_unpainted
from seisfacies.io.labels.painted.base import BLANK, Codes
from seisfacies.io.labels.painted.colours import Palette, find_palette
from seisfacies.io.labels.painted.jpeg import DRIFT
from seisfacies.io.labels.painted.pixels import (
    STATED,
    colours_of,
    has_colour,
    is_soft,
    palette_of,
    values_of,
)
from seisfacies.io.labels.painted.rgb import (
    TRANSPARENT,
    channels,
    colour_name,
    distances_to,
    named_colour,
)
from seisfacies.io.lines.cube import segy_of

MIN_BLENDED_VALUES = 12
MAX_STUDIED_MASKS = 4
GREYS = {BLANK: "white", 0: "black"}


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
        self._are_images = isinstance(surveys[0].cube, ImageCube)
        self._are_ours, self._has_black = True, False
        self.palette = self._find_palette()
        if unlabelled is None and not self._are_ours:
            self._refuse_a_background()

    def read(self, path: Path, shapes: list[tuple[int, int]]) -> np.ndarray:
        """A mask of one of these shapes, as values for `label`, and `BLANK` where it has none."""
        with open_image(path) as image:
            if (image.height, image.width) not in shapes:
                raise InputError(
                    f"{path}: is {image.width} wide and {image.height} high, but its line has "
                    f"{shapes[0][1]} traces of {shapes[0][0]} samples. Save one pixel per sample."
                )
        return self._read(path)

    def label(self, value: int) -> Label:
        return colour_name(self.palette.colours[value]) if self.palette else value

    @property
    def account(self) -> list[str]:
        if not (palette := self.palette):
            return []
        blank = self._indices_of(self._unlabelled)
        names = [
            colour_name(c) + " (no label)" * (n in blank) for n, c in enumerate(palette.colours)
        ]
        line = f"The masks' colours are {listed(names)}."
        if palette.is_noisy:
            return [f"{line} They are JPEG: a class under 5 pixels thick is safe only in a PNG."]
        blends = (
            f" {counted(palette.blends, 'other')} are blends, and go to the classes beside them."
        )
        return [line + blends * bool(palette.blends)]

    def _read(self, path: Path) -> np.ndarray:
        with open_image(path) as image:
            if not self.palette:
                return values_of(image)
            classes = self.palette.classes_of(colours_of(image))
        # The last serves transparent pixels.
        values = np.array([*range(len(self.palette.colours)), BLANK], np.uint8)
        values[self._indices_of(self._unlabelled)] = BLANK
        return values[classes]

    def _indices_of(self, grey: float | None) -> list[int]:
        """Those of the palette's colours that are this grey."""
        if not self.palette or grey is None or grey < 0:
            return []
        misfits = np.abs(channels(self.palette.colours) - grey).max(axis=1)
        return np.flatnonzero(misfits <= DRIFT * self.palette.is_noisy).tolist()

    def _refuse_a_background(self) -> None:
        """Most programs leave what was not painted white, black or 0."""
        paths = self._paths[:: len(self._paths) // MAX_STUDIED_MASKS + 1]
        doubt = "lies around the other classes, as what was left unpainted would"
        if not self.palette and self._are_images and may_be_unpainted(0, map(self._read, paths)):
            Codes(paths[0], None).require_word_on(0, doubt)
        for grey, name in GREYS.items():
            if any(may_be_unpainted(n, map(self._read, paths)) for n in self._indices_of(grey)):
                raise InputError(
                    f"{paths[0]}: {name} {doubt}. If it means no label, give --data.unlabelled "
                    f"{grey}. If it is a class, give --data.unlabelled -1."
                )

    def _find_palette(self) -> Palette | None:
        """None if the masks hold values, as clean ones in grey or with one palette do."""
        is_jpeg = is_coloured = False
        values: set[int] = set()
        indices: dict[str, int] = {}
        for path in self._paths:
            with open_image(path) as image:
                is_jpeg |= image.format != "PNG"
                is_coloured |= image.info.get(STATED) == "colours" or has_colour(image)
                self._are_ours &= STATED in image.info
                if is_jpeg or is_coloured or image.mode.startswith("I"):
                    continue
                used = np.flatnonzero(np.bincount(values_of(image).ravel())).tolist()
                values.update(used)
                own = palette_of(image, used)
            # A program that makes files smaller gives each its own palette.
            if len({*own.values()}) == len(own):
                is_coloured |= any(indices.setdefault(c, at) != at for at, c in own.items())
            self.colours |= own
        if self._are_images and not self._are_ours and self._unlabelled != BLANK:
            is_coloured |= not self.colours and are_spread_greys(values)
        if not (is_jpeg or is_coloured or len(values) > MIN_BLENDED_VALUES):
            return None
        palette = find_palette(self._read_colours, is_jpeg, self._paths[0])
        if is_jpeg or is_coloured or palette.blends > 2 * len(palette.colours):
            self.colours = {}
            return palette._replace(colours=[c for c in palette.colours if c or self._has_black])
        return None

    def _read_colours(self) -> Iterator[np.ndarray]:
        for path in self._paths:
            with open_image(path) as image:
                colours = colours_of(image)
                # Resizing blends a soft edge with transparency as it would with black.
                around = 0 if is_soft(image) else TRANSPARENT
            self._has_black |= bool((colours == 0).any())
            yield np.where(colours == TRANSPARENT, around, colours)


def as_known_colours(labels: Sequence[Label], known: Sequence[str]) -> dict[Label, Label]:
    """The `known` name for each colour among `labels` that JPEG has moved a little from it."""
    theirs = [colour for colour in map(named_colour, known) if colour is not None]
    if not theirs:
        return {}
    apart = distances_to(np.array(theirs), theirs)
    tolerance = min(DRIFT, apart[apart > 0].min(initial=np.inf) / 2)
    are_greys = not np.ptp(channels(theirs), axis=1).any()  # Then some may be read as values.
    found: dict[Label, Label] = {}
    for label in labels:
        if isinstance(label, int) and are_greys and label * 0x010101 in theirs:
            found[label] = colour_name(label * 0x010101)
        elif (colour := named_colour(label)) is not None:
            distances = distances_to(np.array(colour), theirs)
            if distances.min() < tolerance:
                found[label] = colour_name(theirs[distances.argmin()])
    return found


def _pixel_count(path: Path) -> int:
    with open_image(path) as image:
        return image.width * image.height
