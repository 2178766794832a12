"""Sections held as PNG or JPEG, and what reading any such picture needs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from common.errors import InputError
from seisfacies.io.arrays import counted_geometry
from seisfacies.io.cube import Cube

MAX_PIXELS = 100_000_000
MAX_TINT = 12  # Between the channels of a grey pixel, as a scan or a JPEG leaves it.
MAX_COLOURED_SHARE = 0.001


class ImageCube(Cube):
    """One section in shades of grey, with samples down and traces across."""

    is_picture = True

    def __init__(self, path: Path) -> None:
        self.origin, self._path = str(path), path.resolve()
        with open_image(path) as image:
            self.geometry = counted_geometry((1, image.width, image.height))

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        return self._read().T[None][inlines, crosslines, samples].astype(np.float32, order="C")

    def _read(self) -> np.ndarray:
        """Transparent pixels are missing."""
        with open_image(self._path) as image:
            if image.mode == "L" or image.mode.startswith("I"):
                return np.array(image)
            *channels, opacity = np.array(image.convert("RGBA")).transpose(2, 0, 1)
        is_coloured = (np.ptp(channels, axis=0) > MAX_TINT) & (opacity > 0)
        if is_coloured.mean() > MAX_COLOURED_SHARE:
            raise InputError(
                f"{self.origin}: {is_coloured.mean():.1%} of it is in colour, and colours do not "
                "say which amplitudes they stand for. Save it in grey, with nothing drawn on it, "
                "or move it out if it is no section."
            )
        return np.where(opacity > 0, np.mean(channels, axis=0, dtype=np.float32), np.nan)


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """A picture that is not unpacked yet. Any damage that shows later is refused by name."""
    try:
        # Pillow warns of a large picture, which has its own limit here.
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=["PNG", "JPEG"]) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path}: has over {MAX_PIXELS:,} pixels. Save it in parts.")
            yield image
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: not a readable PNG or JPEG ({error}).") from error
