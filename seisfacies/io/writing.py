"""Write a prediction, block by block, in the form that its survey came in."""

import io
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from filelock import SoftFileLock

from common.errors import InputError
from seisfacies.io.arrays import ArrayCube
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.painted.base import BLANK
from seisfacies.io.labels.painted.pixels import save_mask
from seisfacies.io.labels.painted.rgb import named_colour
from seisfacies.io.lines.cube import LineCube, segy_of
from seisfacies.io.lines.survey import LineSurvey
from seisfacies.io.records import create_file, write_rows
from seisfacies.io.segy.output import SegyOutput
from seisfacies.io.survey import ALL, Survey


class Writer(ABC):
    """One process calls `create`. Then any may `write` blocks, which must tile the survey.

    Attributes:
        bytes_needed: The size of the finished files.
    """

    bytes_needed: int

    @abstractmethod
    def create(self) -> None:
        """Start the files."""

    def write(
        self, inlines: slice, crosslines: slice, facies: np.ndarray, confidence: np.ndarray
    ) -> None:
        """Store a block of class values. Where they are `BLANK`, the confidence is 0."""
        confidence = np.where(facies == BLANK, np.float32(0), confidence)
        self._store(inlines, crosslines, facies, confidence)

    @abstractmethod
    def _store(
        self, inlines: slice, crosslines: slice, facies: np.ndarray, confidence: np.ndarray
    ) -> None: ...


def open_writer(
    survey: Survey, folder: Path, classes: dict[int, str], colours: Mapping[int, str] | None = None
) -> Writer:
    """The writer for a survey from `open_seismic`. Nothing is written yet."""
    assert isinstance(survey, CubeSurvey)
    if segy_of(survey.cube):
        return SegyWriter(survey, folder, classes)
    if isinstance(survey.cube, ArrayCube):
        return NpyWriter(survey.geometry.shape, survey.cube.axes, folder, classes)
    return PngWriter(survey, folder, classes, colours or {})


class SegyWriter(Writer):
    """`facies.sgy` and `confidence.sgy`, on the source's own samples. A line's name leads them."""

    def __init__(self, survey: CubeSurvey, folder: Path, classes: dict[int, str]) -> None:
        source, (*traces, samples) = segy_of(survey.cube), survey.window
        assert source
        self._taken: slice | np.ndarray = ALL
        if isinstance(survey.cube, LineCube):
            samples, self._taken = survey.cube.to_own(samples)
        self._output = SegyOutput(source, (traces[0], traces[1], samples))
        self._classes = classes
        prefix = f"{survey.name}_" if isinstance(survey, LineSurvey) else ""
        self._paths = folder / f"{prefix}facies.sgy", folder / f"{prefix}confidence.sgy"
        self.bytes_needed = 2 * self._output.size

    def create(self) -> None:
        legend = [f"{value} = {name}" for value, name in self._classes.items()]
        headers = (
            self._output.file_header(f"FACIES. NULL (NO PREDICTION) = {BLANK}", legend),
            self._output.file_header("CONFIDENCE, 0 TO 1. NO PREDICTION = 0", []),
        )
        for path, header in zip(self._paths, headers, strict=True):
            create_file(path, header, self._output.size)

    def _store(
        self, inlines: slice, crosslines: slice, facies: np.ndarray, confidence: np.ndarray
    ) -> None:
        offsets, cells, traces = self._output.blank_traces(inlines, crosslines)
        for path, block in zip(self._paths, (facies, confidence), strict=True):
            traces["samples"] = block.reshape(-1, block.shape[2])[cells][:, self._taken]
            write_rows(path, offsets, traces)


class NpyWriter(Writer):
    """`facies.npy` and `confidence.npy`, in the axis order of the user's array."""

    def __init__(
        self, shape: tuple[int, ...], axes: tuple[int, ...], folder: Path, classes: dict[int, str]
    ) -> None:
        self._shape = tuple(shape[axis] for axis in axes)
        self._counts = shape
        # Of the two memory orders, take the one in which a block has the longer unbroken rows.
        self._is_fortran = axes[0] > axes[-1]
        self._stored_axes = (0,) * (3 - len(axes)) + (axes[::-1] if self._is_fortran else axes)
        fits_a_byte = all(0 <= value < BLANK for value in classes)
        self._dtypes = {
            folder / "facies.npy": np.dtype("u1" if fits_a_byte else "<i4"),
            folder / "confidence.npy": np.dtype("<f4"),
        }
        self.bytes_needed = sum(map(self._size, self._dtypes.values()))

    def create(self) -> None:
        for path, dtype in self._dtypes.items():
            create_file(path, self._header(dtype), self._size(dtype))

    def _header(self, dtype: np.dtype) -> bytes:
        header = io.BytesIO()
        layout = {"descr": dtype.str, "fortran_order": self._is_fortran, "shape": self._shape}
        np.lib.format.write_array_header_1_0(header, layout)
        return header.getvalue()

    def _size(self, dtype: np.dtype) -> int:
        return len(self._header(dtype)) + math.prod(self._shape) * dtype.itemsize

    def _store(
        self, inlines: slice, crosslines: slice, facies: np.ndarray, confidence: np.ndarray
    ) -> None:
        cuts = (inlines, crosslines, slice(None))
        counts = [self._counts[axis] for axis in self._stored_axes]
        slow, middle, fast = (np.arange(self._counts[a])[cuts[a]] for a in self._stored_axes)
        starts = ((slow[:, None] * counts[1] + middle) * counts[2] + fast[0]).ravel()
        for (path, dtype), block in zip(self._dtypes.items(), (facies, confidence), strict=True):
            rows = block.transpose(self._stored_axes).astype(dtype, order="C")
            offsets = len(self._header(dtype)) + starts * dtype.itemsize
            write_rows(path, offsets, rows.reshape(len(starts), -1))


class PngWriter(Writer):
    """`<name>_facies.png`, which holds the classes as the masks did."""

    def __init__(
        self, survey: Survey, folder: Path, classes: dict[int, str], colours: Mapping[int, str]
    ) -> None:
        if min(classes) < 0 or max(classes) > np.iinfo(np.uint16).max:
            raise InputError(
                f"{survey.name}: a PNG holds 0 to 65,535, but the classes run from {min(classes)} "
                f"to {max(classes)}. Save the section as .npy, and predict on that."
            )
        self._path = folder / f"{survey.name}_facies.png"
        self._draft = folder / f".{survey.name}_facies.npz"
        self._legend = classes, colours
        self._dtype = np.min_scalar_type(max(classes))
        _, traces, samples = survey.geometry.shape
        self._shape = samples, traces
        self.bytes_needed = samples * traces * self._dtype.itemsize

    def create(self) -> None:
        """A PNG can only be saved whole, so its blocks are gathered in a draft."""

    def _store(
        self, inlines: slice, crosslines: slice, facies: np.ndarray, confidence: np.ndarray
    ) -> None:
        with SoftFileLock(f"{self._path}.lock"):
            section = np.full(self._shape, BLANK, self._dtype)
            is_done = np.zeros(self._shape[1], bool)
            if self._draft.exists():
                with np.load(self._draft) as draft:
                    section, is_done = draft["section"], draft["is_done"]
            section[:, crosslines], is_done[crosslines] = facies[0].T, True
            if is_done.all():
                classes, colours = self._legend
                in_colour = all(named_colour(name) is not None for name in classes.values())
                save_mask(self._path, _bridged(section) if in_colour else section, classes, colours)
                self._draft.unlink(missing_ok=True)
            else:
                np.savez(self._draft, section=section, is_done=is_done)


def _bridged(section: np.ndarray) -> np.ndarray:
    """With each lone dead trace given its neighbour's classes, so that it needs no colour."""
    is_dead = np.pad((section == BLANK).all(axis=0), 1)
    lone = np.flatnonzero(is_dead[1:-1] & ~is_dead[:-2] & ~is_dead[2:])
    section[:, lone] = section[:, np.abs(lone - 1)]
    return section
