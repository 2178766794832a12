"""The convolutional model: reflectivity from logs, and a wavelet from the seismic.

Everything is counted in the survey's samples, so a depth survey is treated as one in time.
"""

import numpy as np

FINE = 8  # Steps in a sample. Thin beds would alias if logs were sampled as the seismic is.
GARDNER = 0.25  # Density goes as this power of velocity.
WAVELET_PERIODS = 3  # On each side of its centre.


def on_fine_grid(positions: np.ndarray, values: np.ndarray, samples: int) -> np.ndarray:
    """A log's mean in each fine step of a trace. It is NaN beyond the log, and in its gaps."""
    is_placed = np.isfinite(positions)
    positions, values = FINE * np.maximum.accumulate(positions[is_placed]), values[is_placed]
    edges = np.arange(FINE * samples + 1) - 0.5
    if len(positions) < 2:
        return np.full(FINE * samples, np.nan)

    def integral(heights: np.ndarray) -> np.ndarray:
        areas = np.append(0, np.cumsum(np.diff(positions) * heights))
        return np.diff(np.interp(edges, positions, areas))

    middles = (values[1:] + values[:-1]) / 2
    covered = integral(np.isfinite(middles))
    return integral(np.nan_to_num(middles)) / np.where(covered > 0.5, covered, np.nan)


def reflectivity(slowness: np.ndarray, density: np.ndarray) -> np.ndarray:
    """Positive where impedance increases downwards. NaN where there is no sonic.

    Where only the density is missing, it follows the velocity by Gardner's relation.
    """
    of_velocity, of_density = -np.gradient(np.log(slowness)), np.gradient(np.log(density))
    return (of_velocity + np.where(np.isnan(of_density), GARDNER * of_velocity, of_density)) / 2


def power_spectrum(traces: np.ndarray) -> np.ndarray:
    """The mean over (trace, sample) amplitudes, padded to twice their length."""
    count = traces.shape[1]
    tapered = (traces - traces.mean(axis=1, keepdims=True)) * np.hanning(count) ** 0.5
    return (np.abs(np.fft.rfft(tapered, 2 * count)) ** 2).mean(axis=0)


def mean_period(power: np.ndarray) -> float:
    """In samples."""
    return float(1 / np.average(np.linspace(0, 0.5, len(power)), weights=power))


def zero_phase_wavelet(power: np.ndarray) -> np.ndarray:
    """The wavelet of a power spectrum, on the fine grid, with a peak of 1 at its centre.

    It owes nothing to the logs. One fitted to them would correlate even with the wrong well.
    """
    half = min(round(WAVELET_PERIODS * mean_period(power)), len(power) - 2) * FINE
    whole = np.fft.irfft(np.sqrt(power), 2 * FINE * (len(power) - 1))
    wavelet = whole[np.arange(-half, half + 1)] * np.hanning(2 * half + 1)
    return wavelet / wavelet[half]


def convolved(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """As long as `values`, whichever is longer. NaN counts as 0."""
    return np.convolve(np.nan_to_num(values), kernel)[len(kernel) // 2 :][: len(values)]


def upsampled(traces: np.ndarray) -> np.ndarray:
    """(..., sample) amplitudes on the fine grid."""
    count = traces.shape[-1]
    return (
        FINE * np.fft.irfft(np.fft.rfft(traces, 2 * count), 2 * FINE * count)[..., : FINE * count]
    )
