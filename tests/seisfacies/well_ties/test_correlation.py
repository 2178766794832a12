import numpy as np

from seisfacies.well_ties.correlation import (
    FALSE_TIES,
    chance_level,
    correlations,
    shifted_traces,
    unrelated_synthetics,
)


def test_unrelated_traces_seldom_beat_chance_though_both_grow_louder_with_depth():
    rng, lags = np.random.default_rng(0), (np.arange(-12, 13) / 3) ** 2
    wavelet, gain = (1 - 2 * lags) * np.exp(-lags), np.exp(np.arange(200) / 60)
    synthetic, *traces = (
        gain * np.convolve(r, wavelet, "same") for r in rng.normal(size=(151, 200))
    )
    unrelated, beaten = unrelated_synthetics(synthetic, 9), []
    for trace in traces:
        shifted = shifted_traces(trace[None], np.zeros(200, int), np.arange(200), 6)
        best = np.abs(correlations(synthetic, shifted)).max()
        beaten.append(best / chance_level(correlations(unrelated, shifted)))
    assert np.mean(np.array(beaten) > 1) <= 2 * FALSE_TIES
    assert max(beaten) > 0.8  # Nor is the level out of reach.
