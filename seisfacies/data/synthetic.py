"""A small synthetic survey with known facies, for the demo and the tests."""

from pathlib import Path

import numpy as np
import segyio
from PIL import Image
from scipy import ndimage
from segyio import BinField, TraceField

FIRST_INLINE, FIRST_CROSSLINE = 100, 300
INTERVAL_MS = 4
BIN_M = 25
ORIGIN = 500_000, 6_000_000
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
BOUNDARIES = np.cumsum([share for share, *_ in UNITS])[:-1]
# The most rock that an unconformity lacks, as a share of the trace. It is more than a whole unit.
MAX_HIATUS = 0.27
POCKET_TRACES = 4
# Lines as shares of the survey's width, in each direction.
SPLITS = {"train": (0.1, 0.5, 0.9), "test": (0.3, 0.7)}


def write_synthetic_survey(
    folder: Path,
    seed: int = 0,
    shape: tuple[int, int, int] = (48, 96, 96),
    unconformities: bool = False,
    gas: bool = False,
) -> np.ndarray:
    """Write `survey.sgy`, and masks of a few of its lines in `train/` and `test/`.

    The survey holds five folded and faulted units, numbered 0 to 4 from the top. With
    `unconformities`, the first horizon cuts off the second toward the last inline, and the third
    pinches out against the fourth toward the last crossline. With `gas`, the third unit holds
    pockets of class 5, which the stack does not show at all. They are bright in `far.sgy` and low
    in `impedance.sgy`.

    Returns:
        The four exact horizons, as (horizon, inline, crossline) sample positions. They are NaN
        where a horizon is absent.
    """
    random = np.random.default_rng(seed)
    depth = _stratigraphic_depth(shape, random)
    eroded, onlapped = (
        unconformities * MAX_HIATUS * ramp
        for ramp in np.ix_(*(np.linspace(0, 1, n) for n in shape))[:2]
    )
    facies = np.digitize(_with_hiatuses(depth, eroded, onlapped, 0), BOUNDARIES).astype(np.uint8)
    # Each unconformity keeps two samples of its own beds, and so its reflection.
    amplitudes = _image(_with_hiatuses(depth, eroded, onlapped, 2 / shape[2]), facies, random)
    folder.mkdir(parents=True, exist_ok=True)
    if gas:
        facies[_write_gas_attributes(folder, amplitudes, depth, facies, random)] = len(UNITS)
    for split, shares in SPLITS.items():
        (folder / split).mkdir(exist_ok=True)
        for axis, name in enumerate(("inline", "crossline")):
            for position in (int(share * shape[axis]) for share in shares):
                number = (FIRST_INLINE, FIRST_CROSSLINE)[axis] + position
                mask = Image.fromarray(facies.take(position, axis).T)
                mask.save(folder / split / f"{name}_{number}_mask.png")
    _write_segy(folder / "survey.sgy", amplitudes)
    return _horizons(depth, eroded, onlapped)


def _write_gas_attributes(
    folder: Path,
    amplitudes: np.ndarray,
    depth: np.ndarray,
    facies: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Write both cubes, with noise, and return where the gas is."""
    pattern = ndimage.gaussian_filter(random.normal(size=depth.shape[:2]), POCKET_TRACES)
    middle, half = BOUNDARIES[1:3].mean(), 0.3 * UNITS[2][0]
    is_gas = (pattern > np.quantile(pattern, 0.6))[..., None] & (np.abs(depth - middle) < half)
    noise = ndimage.gaussian_filter(random.normal(size=(2, *depth.shape)), (0, 0, 1, 1))
    far = 0.6 * amplitudes * (1 + 2 * is_gas) + 600 * np.gradient(noise[0], axis=-1)
    impedance = 4000 + 3000 * depth + 200 * (facies % 2) - 900 * is_gas + 700 * noise[1]
    _write_segy(folder / "far.sgy", far.astype(np.float32))
    _write_segy(folder / "impedance.sgy", impedance.astype(np.float32))
    return is_gas


def _stratigraphic_depth(shape: tuple[int, int, int], random: np.random.Generator) -> np.ndarray:
    """Where each sample lay before folding and faulting, from 0 at the top to 1 at the base."""
    x, y, z = np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij", sparse=True)
    phases = random.uniform(0, 2 * np.pi, 3)
    folds = np.sin(7 * y + 2 * x + phases[0]) + 0.6 * np.sin(5 * x - 3 * y + phases[1])
    thickening = 0.03 * np.sin(4 * (x + y) + phases[2]) * np.sin(2 * np.pi * z)
    # The fault dips toward its downthrown side: a normal fault, which repeats no unit.
    is_downthrown = y > random.uniform(0.35, 0.5) + 0.15 * x + 0.2 * z
    return z + 0.05 * folds * (0.4 + z) + thickening - 0.07 * (is_downthrown - 0.5)


def _with_hiatuses(
    depth: np.ndarray, eroded: np.ndarray, onlapped: np.ndarray, lip: float
) -> np.ndarray:
    """`depth` less the rock that is missing under the first horizon, and over the last."""
    depth = depth + eroded * (depth >= BOUNDARIES[0] + lip)
    return depth + onlapped * (depth + onlapped >= BOUNDARIES[-1] - lip)


def _horizons(depth: np.ndarray, eroded: np.ndarray, onlapped: np.ndarray) -> np.ndarray:
    first, second, third, fourth = BOUNDARIES
    horizons = []
    for level in first, second - eroded, third - eroded, fourth - eroded - onlapped:
        beyond = depth - level
        at = (beyond >= 0).argmax(axis=2, keepdims=True)
        above, below = (np.take_along_axis(beyond, at + step, 2) for step in (-1, 0))
        horizons.append(np.where(at > 0, at - below / (below - above), np.nan)[..., 0])
    horizons[1][(second - eroded <= first).ravel()] = np.nan
    horizons[2][:, (fourth - onlapped <= third).ravel()] = np.nan
    return np.stack(horizons)


def _image(depth: np.ndarray, facies: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Convolve each unit's reflectivity with a Ricker wavelet, and add noise."""
    _, strengths, spacings, chaos = np.array(UNITS).T
    length = depth.shape[2]

    # One column of rock, longer than a trace, gives every trace its beds.
    column = np.arange(-length // 3, length * max(4, 3 * depth.max()) // 3) / length
    unit = np.digitize(column, BOUNDARIES)
    is_bed = random.random(len(column)) < 1 / spacings[unit]
    beds = is_bed * strengths[unit] * random.choice([-1, 1], len(column))
    beds[np.searchsorted(column, BOUNDARIES)] = 1.5, -1.5, 1.5, -1.5
    reflectivity = np.interp(depth, column, beds) + chaos[facies] * random.normal(size=depth.shape)

    lags = np.subtract.outer(np.arange(length), np.arange(length)) * INTERVAL_MS / 1000
    phase = (np.pi * WAVELET_HZ * lags) ** 2
    amplitudes = reflectivity @ ((1 - 2 * phase) * np.exp(-phase))
    amplitudes += 0.1 * random.normal(size=depth.shape)
    return (1000 * amplitudes).astype(np.float32)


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
                TraceField.CDP_X: ORIGIN[0] + BIN_M * crossline,
                TraceField.CDP_Y: ORIGIN[1] + BIN_M * inline,
                TraceField.SourceGroupScalar: 1,
                TraceField.TraceIdentificationCode: 1,
                TraceField.TRACE_SAMPLE_COUNT: length,
                TraceField.TRACE_SAMPLE_INTERVAL: 1000 * INTERVAL_MS,
            }
