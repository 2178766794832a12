"""One mask's pixels, read and saved: values in grey or as a palette's indices, or colours."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.labels.painted.rgb import (
    NEIGHBOURHOOD,
    TRANSPARENT,
    channels,
    colour_name,
    named_colour,
    packed,
)

STATED = "Classes"  # Our own files state `colours` or `values`, as greys could be either.


def colours_of(image: Image.Image) -> np.ndarray:
    """Packed colours. A soft brush's faint fringe has no true one, and is made transparent."""
    pixels = np.array(image.convert("RGBA"))
    if is_soft(image):
        from scipy import ndimage  # Slow to import, and few masks need it.

        opacity = pixels[..., 3]
        opacity[opacity < ndimage.maximum_filter(opacity, NEIGHBOURHOOD) // 2] = 0
    return packed(pixels)


def is_soft(image: Image.Image) -> bool:
    """Whether any pixel is partly transparent."""
    return image.has_transparency_data and any(
        image.convert("RGBA").getchannel("A").histogram()[1:-1]
    )


def has_colour(image: Image.Image) -> bool:
    if len(image.getbands()) < 3:
        return False
    colours = np.unique(colours_of(image))
    return bool(np.ptp(channels(colours[colours != TRANSPARENT]), axis=1).any())


def values_of(image: Image.Image) -> np.ndarray:
    """`BLANK` where it is transparent."""
    band = image if len(image.getbands()) == 1 else image.getchannel(0)
    values = np.array(band, np.uint8 if image.mode == "1" else None)
    if image.has_transparency_data:
        values[colours_of(image) == TRANSPARENT] = BLANK
    return values


def palette_of(image: Image.Image, used: list[int]) -> dict[int, str]:
    if image.mode != "P":
        return {}
    table = np.array(image.getpalette("RGB")).reshape(-1, 3)
    return {at: colour_name(int(packed(np.append(table[at], 1)))) for at in used if at < len(table)}


def save_mask(
    file: Path | IO[bytes],
    values: np.ndarray,
    classes: Mapping[int, object],
    colours: Mapping[int, str],
) -> None:
    """Save class values as the labels gave them: as the colours that name them, or as values."""
    named, info = {value: named_colour(name) for value, name in classes.items()}, PngInfo()
    if None in named.values():
        info.add_text(STATED, "values")
        image = Image.fromarray(values)
        if colours and image.mode == "L":
            palette = [named_colour(colours.get(value)) or 0 for value in range(256)]
            image.putpalette(channels(palette).ravel().tolist())
    else:
        info.add_text(STATED, "colours")
        table = np.zeros((max(BLANK, *named) + 1, 4), np.uint8)
        for value, colour in named.items():
            table[value] = *channels(np.array(colour)), 255
        pixels = table[values]
        image = Image.fromarray(pixels[..., :3] if pixels[..., 3].all() else pixels)
    image.save(file, "PNG", pnginfo=info)
