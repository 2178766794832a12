"""A small synthetic survey with known facies, for the demo and the tests."""

from pathlib import Path

import numpy as np
import segyio
from PIL import Image
from segyio import BinField, TraceField

FIRST_INLINE, FIRST_CROSSLINE = 100, 300
INTERVAL_MS = 4
BIN_M = 25
WAVELET_HZ = 35
# From the top: each unit's share of the trace, the strength of its beds, their mean spacing in
# samples, and the strength of its chaotic scatterers.
UNITS = (
    (0.20, 0.5, 2, 0.0),  # Thin, even beds.
    (0.18, 0.1, 3, 0.0),  # Nearly transparent mud.
    (0.22, 1.3, 5, 0.0),  # Strong, widely spaced beds.
    (0.18, 0.1, 3, 0.6),  # A chaotic slump.
    (0.22, 0.6, 9, 0.1),  # Basement, with few reflections.
)
# Lines as shares of the survey's width, in each direction.
SPLITS = {"train": (0.1, 0.5, 0.9), "test": (0.3, 0.7)}


def write_synthetic_survey(
    folder: Path, seed: int = 0, shape: tuple[int, int, int] = (48, 96, 96)
) -> None:
    """Write `survey.sgy`, and masks of a few of its lines in `train/` and `test/`.

    The survey holds five folded and faulted units, numbered 0 to 4 from the top.
    """
    random = np.random.default_rng(seed)
    amplitudes, facies = _image(_stratigraphic_depth(shape, random), random)
    for split, shares in SPLITS.items():
        (folder / split).mkdir(parents=True, exist_ok=True)
        for axis, name in enumerate(("inline", "crossline")):
            for position in (int(share * shape[axis]) for share in shares):
                number = (FIRST_INLINE, FIRST_CROSSLINE)[axis] + position
                mask = Image.fromarray(facies.take(position, axis).T)
                mask.save(folder / split / f"{name}_{number}_mask.png")
    _write_segy(folder / "survey.sgy", amplitudes)


def _stratigraphic_depth(shape: tuple[int, int, int], random: np.random.Generator) -> np.ndarray:
    """Where each sample lay before folding and faulting, from 0 at the top to 1 at the base."""
    x, y, z = np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij", sparse=True)
    phases = random.uniform(0, 2 * np.pi, 3)
    folds = np.sin(7 * y + 2 * x + phases[0]) + 0.6 * np.sin(5 * x - 3 * y + phases[1])
    thickening = 0.03 * np.sin(4 * (x + y) + phases[2]) * np.sin(2 * np.pi * z)
    # The fault dips toward its downthrown side: a normal fault, which repeats no unit.
    is_downthrown = y > random.uniform(0.35, 0.5) + 0.15 * x + 0.2 * z
    return z + 0.05 * folds * (0.4 + z) + thickening - 0.07 * (is_downthrown - 0.5)


def _image(depth: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Convolve each unit's reflectivity with a Ricker wavelet, and add noise."""
    shares, strengths, spacings, chaos = np.array(UNITS).T
    boundaries, length = np.cumsum(shares)[:-1], depth.shape[2]
    facies = np.digitize(depth, boundaries).astype(np.uint8)

    # One column of rock, longer than a trace, gives every trace its beds.
    column = np.arange(-length // 3, length + length // 3) / length
    unit = np.digitize(column, boundaries)
    is_bed = random.random(len(column)) < 1 / spacings[unit]
    beds = is_bed * strengths[unit] * random.choice([-1, 1], len(column))
    beds[np.searchsorted(column, boundaries)] = 1.5, -1.5, 1.5, -1.5
    reflectivity = np.interp(depth, column, beds) + chaos[facies] * random.normal(size=depth.shape)

    lags = np.subtract.outer(np.arange(length), np.arange(length)) * INTERVAL_MS / 1000
    phase = (np.pi * WAVELET_HZ * lags) ** 2
    amplitudes = reflectivity @ ((1 - 2 * phase) * np.exp(-phase))
    amplitudes += 0.1 * random.normal(size=depth.shape)
    return (1000 * amplitudes).astype(np.float32), facies


def _write_segy(path: Path, amplitudes: np.ndarray) -> None:
    inlines, crosslines, length = amplitudes.shape
    spec = segyio.spec()
    spec.format = segyio.SegySampleFormat.IEEE_FLOAT_4_BYTE
    spec.samples = INTERVAL_MS * np.arange(length)
    spec.tracecount = inlines * crosslines
    with segyio.create(path, spec) as file:
        file.text[0] = segyio.create_text_header(
            {
                1: "SYNTHETIC SURVEY MADE BY SEISFACIES. NOT REAL DATA",
                2: "INLINE BYTE 189, CROSSLINE BYTE 193, CDP X 181, CDP Y 185",
            }
        )
        file.bin.update({BinField.SortingCode: 4, BinField.MeasurementSystem: 1})
        file.trace = amplitudes.reshape(-1, length)
        for number, (inline, crossline) in enumerate(np.ndindex(inlines, crosslines)):
            file.header[number] = {
                TraceField.INLINE_3D: FIRST_INLINE + inline,
                TraceField.CROSSLINE_3D: FIRST_CROSSLINE + crossline,
                TraceField.CDP_X: 500_000 + BIN_M * crossline,
                TraceField.CDP_Y: 6_000_000 + BIN_M * inline,
                TraceField.SourceGroupScalar: 1,
                TraceField.TraceIdentificationCode: 1,
                TraceField.TRACE_SAMPLE_COUNT: length,
                TraceField.TRACE_SAMPLE_INTERVAL: 1000 * INTERVAL_MS,
            }
