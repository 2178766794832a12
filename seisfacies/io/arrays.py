"""Cubes held as NumPy arrays, in memory or on disk, and sections held as TIFF."""

import math
import struct
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np
import tifffile

from common.errors import InputError
from seisfacies.io.cube import Cube
from seisfacies.io.records import Records
from seisfacies.io.survey import Geometry

AXES = ("inline", "crossline", "sample")
MAX_UNPACKED_BYTES = 8 << 30
MAX_SECTION_SAMPLES = 250_000_000
AS_NPY = "Save it as .npy, which is read from disk piece by piece."
DAMAGED = (ValueError, EOFError, TokenError, struct.error, zipfile.BadZipFile, zlib.error)


class ArrayCube(Cube):
    """An array in memory.

    Attributes:
        axes: For each of the array's axes, its place in (inline, crossline, sample).
    """

    def __init__(self, array: np.ndarray, axes: str | None, origin: str = "The array") -> None:
        self.array = array
        self._describe(array, axes, origin)

    def _describe(self, array: np.ndarray, axes: str | None, origin: str) -> None:
        if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
            raise InputError(
                f"{origin}: is {array.dtype} of shape {array.shape}. Give a 2D or 3D array of "
                "real numbers."
            )
        self.origin = origin
        self.axes = _parse_axes(axes) if array.ndim == 3 else (2, 1)
        self.geometry = counted_geometry(_as_cube(array, self.axes).shape)

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        block = _as_cube(self.array, self.axes)[inlines, crosslines, samples]
        return np.ma.filled(block.astype(np.float32, order="C"), np.nan)


class NpyCube(ArrayCube):
    """A `.npy` file, read a few slabs of its slowest axis at a time."""

    def __init__(self, path: Path, axes: str | None) -> None:
        try:
            array = np.lib.format.open_memmap(path, mode="r")
        except DAMAGED as error:
            raise InputError(f"{path}: cut off, or not a .npy of numbers ({error}).") from error
        self._describe(array, axes, str(path))
        order = 1 if array.flags.c_contiguous else -1
        self._stored_axes = self.axes[::order]
        self._stored_shape = array.shape[::order]
        slab = np.dtype((array.dtype, self._stored_shape[1:]))
        self._slabs = Records(path.resolve(), array.offset, slab)

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        wanted = (inlines, crosslines, samples)
        cuts = [wanted[axis] for axis in self._stored_axes]
        slabs, *rest = (np.arange(n)[cut] for n, cut in zip(self._stored_shape, cuts, strict=True))
        block = np.empty((len(slabs), *map(len, rest)), np.float32)
        for places, mapped, rows in self._slabs.visit(slabs):
            block[places] = mapped[:, *cuts[1:]][rows]
        cube = _as_cube(block, self._stored_axes)
        return np.ascontiguousarray(cube[inlines] if block.ndim == 2 else cube)


class TiffCube(Cube):
    """One section, with samples down and traces across."""

    is_picture = True

    def __init__(self, path: Path) -> None:
        self.origin = str(path)
        self._path = path.resolve()
        try:
            with tifffile.TiffFile(path) as tiff:
                shape, dtype = tiff.series[0].shape, tiff.series[0].dtype
        except (*DAMAGED, IndexError) as error:
            raise InputError(f"{path}: damaged, or not a TIFF. Export it again.") from error
        if len(shape) != 2 or dtype.kind not in "iuf" or math.prod(shape) > MAX_SECTION_SAMPLES:
            raise InputError(
                f"{path}: is {dtype} of shape {shape}. A section is one page of one channel, "
                f"with at most {MAX_SECTION_SAMPLES:,} samples."
            )
        self.geometry = counted_geometry((1, shape[1], shape[0]))

    def values(self, inlines: slice, crosslines: slice, samples: slice) -> np.ndarray:
        try:
            section = tifffile.imread(self._path)
        except (*DAMAGED, ImportError, MemoryError) as error:
            raise InputError(
                f"{self.origin}: unreadable ({error}). Save it again, uncompressed."
            ) from error
        return section.T[None][inlines, crosslines, samples].astype(np.float32, order="C")


def open_npz(path: Path, axes: str | None, key: str) -> ArrayCube:
    """Load an archive's only array, or else the one called `key`."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            if len(members) != 1 and key not in members:
                raise InputError(f"{path}: holds {list(members)}. Name the one to read '{key}'.")
            member = members.get(key) or next(iter(members.values()))
            if member.file_size > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. {AS_NPY}")
            with archive.open(member) as file:
                array = np.lib.format.read_array(file)
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{path}: unpacks to more than the free memory. {AS_NPY}") from error
    except (*DAMAGED, RuntimeError) as error:  # A password, or an unknown compression.
        raise InputError(f"{path}: damaged, or not a .npz of numbers ({error}).") from error
    return ArrayCube(array, axes, str(path))


def _parse_axes(axes: str | None) -> tuple[int, ...]:
    names = axes.lower().replace(",", " ").split() if axes else list(AXES)
    if sorted(names) != sorted(AXES):
        raise InputError(f"--data.axes is '{axes}'. Give {','.join(AXES)} in the array's order.")
    return tuple(AXES.index(name) for name in names)


def _as_cube(array: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    view = array.transpose(np.argsort(axes))
    return view if view.ndim == 3 else view[None]


def counted_geometry(shape: tuple[int, ...]) -> Geometry:
    inlines, crosslines, samples = (np.arange(size) for size in shape)
    return Geometry(inlines, crosslines, samples.astype(float), None, np.ones(shape[:2], bool))
