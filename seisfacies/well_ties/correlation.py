"""A synthetic against the seismic at many shifts, and what chance alone would give."""

import numpy as np

from seisfacies.well_ties.synthetics import FINE, convolved, upsampled

SURROGATES = 1000
# A well has two chances to tie, where it is and after a shift. Together they are 1 in 20.
FALSE_TIES = 0.025
ENVELOPE_PERIODS = 8


def shifted_traces(
    traces: np.ndarray, trace_of: np.ndarray, samples: np.ndarray, reach: int
) -> np.ndarray:
    """(shift, point): the seismic along a well, as the well moves from `reach` samples up to down.

    Args:
        traces: (trace, sample), those that the well passes.
        trace_of: The trace of each point of the well.
        samples: Each point's sample.
    """
    fine = upsampled(np.pad(traces, [(0, 0), (reach, reach)]))
    return fine[trace_of, FINE * samples + np.arange(2 * FINE * reach + 1)[:, None]]


def correlations(synthetics: np.ndarray, shifted: np.ndarray) -> np.ndarray:
    """Pearson's r of (..., point) synthetics with (shift, point) seismic, as (..., shift)."""
    return _standard(synthetics) @ _standard(shifted).T


def unrelated_synthetics(synthetic: np.ndarray, period: float) -> np.ndarray:
    """(surrogate, point): synthetics like this one, of wells that lie anywhere else.

    Each has random phases. It keeps the spectrum, and also the loud and quiet stretches, since a
    few strong events match something far more easily than many do.
    """
    spectrum = np.abs(np.fft.rfft(synthetic))
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, (SURROGATES, len(spectrum)))
    envelope = convolved(synthetic**2, np.hanning(round(ENVELOPE_PERIODS * period))) ** 0.5
    return envelope * np.fft.irfft(spectrum * np.exp(1j * phases), len(synthetic))


def chance_level(unrelated: np.ndarray) -> float:
    """What few surrogates reach at any shift, in either polarity, given (surrogate, shift)."""
    return float(np.quantile(np.abs(unrelated).max(axis=1), 1 - FALSE_TIES))


def _standard(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=-1, keepdims=True).clip(1e-30)
