"""One well's synthetic, against the seismic along its path."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from seisfacies.io.survey import Geometry, Survey
from seisfacies.io.wells.logs import WellLogs
from seisfacies.io.wells.tracks import Track
from seisfacies.io.wells.well import PlacedWell
from seisfacies.well_ties import synthetics
from seisfacies.well_ties.correlation import (
    chance_level,
    correlations,
    shifted_traces,
    unrelated_synthetics,
)
from seisfacies.well_ties.synthetics import FINE

MAX_SHIFT = {"ms": 60, "m": 75, "ft": 250}
# The search goes this much further, so that a side lobe of a match beyond it is not taken for one.
MARGIN_PERIODS = 1.5
NEIGHBOURS = 5  # Traces on each side of the well.
MIN_SAMPLES, MIN_PERIODS = 16, 5

Verdict = Literal["good", "needs a shift", "poor"]


class NoTie(Exception):
    """Why a well has no synthetic."""


@dataclass(frozen=True, eq=False)
class Tie:
    """Its points are the samples of the survey at which the well has a sonic and a live trace.

    Attributes:
        samples: Each point's sample.
        seismic: (trace, point), with the well's own trace in the middle.
        impedance: At each point, in km/s × g/cm³. NaN without a density.
        wavelet: On the fine grid.
        unsigned: The synthetic at each point, with an increase of impedance as a peak.
        shifts: How far the well is moved down in each trial, in the survey's unit.
        unsigned_correlations: Those of `unsigned` with the trace, at each shift.
        tolerance: A shift up to this, a quarter of the wavelet's period, is not worth making.
        chances: What chance gives with shifts up to the tolerance, and with all that are allowed.
        polarity: 1 if the survey shows an increase of impedance as a peak, and -1 for a trough.
    """

    well: PlacedWell
    survey: Survey
    samples: np.ndarray
    seismic: np.ndarray
    impedance: np.ndarray
    wavelet: np.ndarray
    unsigned: np.ndarray
    shifts: np.ndarray
    unsigned_correlations: np.ndarray
    tolerance: float
    chances: tuple[float, float]
    polarity: int = 1

    @property
    def z(self) -> np.ndarray:
        return self.survey.geometry.samples[self.samples]

    @property
    def synthetic(self) -> np.ndarray:
        return self.polarity * self.unsigned

    @property
    def correlations(self) -> np.ndarray:
        return self.polarity * self.unsigned_correlations

    @property
    def correlation(self) -> float:
        """With the well where it is."""
        return float(self.correlations[len(self.shifts) // 2])

    @cached_property
    def _best(self) -> int:
        """A shift beyond the limit counts only if its match is more than chance."""
        is_allowed = np.abs(self.shifts) <= MAX_SHIFT[self.well.unit]
        counts = is_allowed | (self.correlations > self.chances[1])
        return int(np.where(counts, self.correlations, -1).argmax())

    @property
    def best_correlation(self) -> float:
        return float(self.correlations[self._best])

    @property
    def best_shift(self) -> float:
        return float(self.shifts[self._best])

    @property
    def chance(self) -> float:
        """What the best correlation has to beat."""
        return self.chances[abs(self.best_shift) > self.tolerance]

    @property
    def is_out_of_range(self) -> bool:
        return abs(self.best_shift) > MAX_SHIFT[self.well.unit]

    @property
    def verdict(self) -> Verdict:
        if self.best_correlation <= self.chance or self.is_out_of_range:
            return "poor"
        return "good" if abs(self.best_shift) <= self.tolerance else "needs a shift"


def tie_well(well: PlacedWell, logs: WellLogs, survey: Survey, track: Track) -> Tie:
    """Raises NoTie if the well has too little sonic on the seismic."""
    geometry = survey.geometry
    slowness, density = (_spliced(logs.curves[name], well, geometry) for name in ("DT", "RHOB"))
    reflectivity = synthetics.reflectivity(slowness, density)
    logged = np.flatnonzero(np.isfinite(reflectivity[::FINE]))
    samples, blocks, block_of = _seismic_along(survey, track, logged)
    if len(samples) < MIN_SAMPLES or not np.nanmax(np.abs(reflectivity)) > 1e-9:
        raise NoTie("too little sonic on live seismic" if logs.curves["DT"] else "no sonic log")
    seismic = blocks[block_of, :, samples].T
    power = synthetics.power_spectrum(np.nan_to_num(seismic))
    if len(samples) < MIN_PERIODS * (period := synthetics.mean_period(power)):
        raise NoTie("too little sonic on live seismic")
    wavelet = synthetics.zero_phase_wavelet(power)
    synthetic = synthetics.convolved(reflectivity, wavelet)[FINE * samples]

    limit, tolerance = MAX_SHIFT[well.unit], max(1, period / 4) * geometry.interval
    reach = int(np.ceil(limit / geometry.interval + MARGIN_PERIODS * period))
    shifts = np.arange(-FINE * reach, FINE * reach + 1) / FINE * geometry.interval
    shifted = shifted_traces(np.nan_to_num(blocks[:, NEIGHBOURS]), block_of, samples, reach)
    unrelated = correlations(unrelated_synthetics(synthetic, period), shifted)
    near, far = (chance_level(unrelated[:, np.abs(shifts) <= most]) for most in (tolerance, limit))
    impedance = (304.8 * density / slowness)[FINE * samples]
    found = correlations(synthetic, shifted)
    return Tie(
        *(well, survey, samples, seismic, impedance, wavelet),
        *(synthetic, shifts, found, tolerance, (near, far)),
    )


def _spliced(
    runs: list[tuple[np.ndarray, np.ndarray]], well: PlacedWell, geometry: Geometry
) -> np.ndarray:
    """A curve on the fine grid. Each run fills the gaps of those before it."""
    count = len(geometry.samples)
    spliced = np.full(FINE * count, np.nan)
    for md, values in runs:
        positions = (well.z_at(md) - geometry.samples[0]) / geometry.interval
        own = synthetics.on_fine_grid(positions, values, count)
        spliced = np.where(np.isnan(spliced), own, spliced)
    return spliced


def _seismic_along(
    survey: Survey, track: Track, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those `samples` at which the well is on live seismic, and the traces about it there.

    The traces are (block, trace, sample), with a block for each trace that the well passes, and
    the last array is each sample's block.
    """
    reached = np.maximum.accumulate(track.samples)
    points = np.searchsorted(reached, samples).clip(max=len(reached) - 1)
    is_on = np.abs(reached[points] - samples) < 1
    cells, block_of = np.unique(track.cells[points[is_on]], axis=0, return_inverse=True)
    blocks = np.full((len(cells), 2 * NEIGHBOURS + 1, len(survey.geometry.samples)), np.nan)
    axis = int(survey.geometry.shape[1] > 1)
    for block, cell in zip(blocks, cells.tolist(), strict=True):
        slices = [slice(each, each + 1) for each in cell]
        slices[axis] = slice(max(0, cell[axis] - NEIGHBOURS), cell[axis] + NEIGHBOURS + 1)
        traces = survey.read(*slices).reshape(-1, blocks.shape[2])
        block[max(0, NEIGHBOURS - cell[axis]) :][: len(traces)] = traces
    samples, block_of = samples[is_on], block_of.ravel()
    is_live = ~survey.missing_in(blocks[:, NEIGHBOURS])[block_of, samples]
    return samples[is_live], blocks, block_of[is_live]
