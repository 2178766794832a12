"""The tops at wells, carried along the reflectors, as labels for the rest of a line.

A few labelled traces do not show a network how a unit looks elsewhere, and it may then cut across
the structure. The dip does show that, but its errors add up. So each top becomes a band that
widens away from its well, and within the band the network decides.
"""

from collections.abc import Sequence

import numpy as np

# Standard deviations, in traces and samples. The window of one dip is tall and its amplitudes are
# balanced, or the tilted blocks of one bright, faulted layer would lead a top astray.
GRADIENT_SIGMA, BALANCE_SIGMAS, DIP_SIGMAS = 0.8, (3, 8), (2, 30)
MAX_DIP = 4  # In samples a trace.
# Samples a trace by which a band widens on each side: always, in chaos, and for each unit of dip.
DRIFT, CHAOS_DRIFT, DIP_DRIFT = 0.02, 0.4, 0.1


def carried(
    amplitudes: np.ndarray, allowed: np.ndarray, tiers: Sequence[Sequence[int]]
) -> np.ndarray:
    """A line's (class, sample, trace) sets, with labels on the traces that have none.

    Args:
        amplitudes: (sample, trace), and 0 where they are missing.
        allowed: The classes that each sample allows.
        tiers: The classes, grouped from youngest to oldest. A body may lie anywhere.
    """
    is_labelled = ~allowed.all(axis=(0, 1))
    limits = _limits(np.stack([allowed[[*tier]].any(axis=0) for tier in tiers]))
    sides, horizons, traces = np.nonzero(np.isfinite(limits))
    paths, errors = _follow(amplitudes.T, traces, limits[sides, horizons, traces])
    for side, tighter, sign in (0, np.fmax, -1), (1, np.fmin, 1):
        own = sides == side
        tighter.at(limits[side], horizons[own], (paths + sign * errors)[own])
    shallowest = np.maximum.accumulate(limits[0])
    deepest = np.minimum.accumulate(limits[1, ::-1])[::-1]
    # Where two wells disagree, as across a fault, either may be right.
    shallowest, deepest = np.minimum(shallowest, deepest), np.maximum(shallowest, deepest)
    sets, samples = np.ones_like(allowed), np.arange(allowed.shape[1])[:, None]
    for younger, older, top, base in zip(tiers, tiers[1:], shallowest, deepest, strict=False):
        sets[[*younger]] &= samples <= base
        sets[[*older]] &= samples >= top
    return np.where(is_labelled, allowed, sets)


def _limits(allowed: np.ndarray) -> np.ndarray:
    """(2, horizon, trace): how shallow and how deep (tier, sample, trace) sets let each top be."""
    may_be_above = np.logical_or.accumulate(allowed)[:-1]
    may_be_below = np.logical_or.accumulate(allowed[::-1])[::-1][1:]
    samples = np.arange(allowed.shape[1], dtype=np.float32)[:, None]
    shallowest = np.where(may_be_above & ~may_be_below, samples + 0.5, -np.inf).max(axis=1)
    deepest = np.where(may_be_below & ~may_be_above, samples - 0.5, np.inf).min(axis=1)
    return np.stack([shallowest, deepest])


def _follow(section: np.ndarray, traces: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """(2, point, trace): the reflector through each point, and by how much it may be wrong."""
    dips, drift = _dips(section)
    samples = np.arange(section.shape[1])
    paths, errors = found = np.zeros((2, len(traces), len(section)))
    paths[:] = positions[:, None]
    for step in 1, -1:
        for trace in range(len(section))[::step][:-1]:
            is_past = step * (trace - traces) >= 0
            at, between = paths[is_past, trace], min(trace, trace + step)
            paths[is_past, trace + step] = at + step * np.interp(at, samples, dips[between])
            error = errors[is_past, trace] + np.interp(at, samples, drift[between])
            errors[is_past, trace + step] = error
    return found


def _dips(section: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By the structure tensor, the dips from each trace to the next, and their likely errors."""
    from scipy.ndimage import gaussian_filter  # Slow to import.

    section = section / np.sqrt(gaussian_filter(section**2, BALANCE_SIGMAS) + 1e-3)
    along, down = (gaussian_filter(section, GRADIENT_SIGMA, order) for order in ((1, 0), (0, 1)))
    products = (gaussian_filter(each, DIP_SIGMAS) for each in (along**2, along * down, down**2))
    xx, xz, zz = (each[:-1] + each[1:] for each in products)
    dips = -np.tan(np.arctan2(2 * xz, zz - xx) / 2).clip(-MAX_DIP, MAX_DIP)
    chaos = 1 - np.hypot(2 * xz, zz - xx) / (xx + zz + 1e-12)
    return dips, DRIFT + CHAOS_DRIFT * chaos + DIP_DRIFT * np.abs(dips)
