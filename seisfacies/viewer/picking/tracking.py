"""Snap a click to an event, and follow its reflector. Sections are (sample, trace)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

Snap = Literal["peak", "trough", "falling zero crossing", "rising zero crossing", "nothing"]

# In periods of the wavelet.
SNAP_REACH, WAVEFORM_REACH, MAX_STEP, JOIN_REACH = 0.6, 0.8, 0.25, 3
MAX_PERIOD = 50  # In samples. An attribute that is never negative has no period.
MIN_CORRELATION = 0.7
MAX_MISSES = 3
# The share of each new trace in the waveform that is followed.
ADAPTATION = 0.15
# What a step of one period between two traces costs a path, in RMS amplitudes.
STEP_COST = 30


class Tracker:
    """Finds one kind of event in a section. Positions are fractional samples."""

    def __init__(self, amplitudes: np.ndarray, snap: Snap) -> None:
        self._snap = snap
        self._amplitudes = np.nan_to_num(amplitudes).astype(float)
        products = self._amplitudes[:-1] * self._amplitudes[1:]
        live, crossings = int(np.sum(products != 0)), int(np.sum(products < 0))
        self._period = min(2 * max(1, live) / max(1, crossings), MAX_PERIOD)

    def snap(self, trace: int, position: float) -> float:
        """The event nearest to `position`, or `position` itself if none is near."""
        event = self._event(trace, position, SNAP_REACH * self._period)
        return position if event is None else event

    def join(self, first: tuple[int, float], last: tuple[int, float]) -> np.ndarray:
        """Positions from one (trace, position) to another, along the best reflector between."""
        step = 1 if last[0] >= first[0] else -1
        traces = np.arange(first[0], last[0] + step, step)
        path = np.linspace(first[1], last[1], len(traces))
        if self._snap != "nothing" and len(traces) > 2:
            path = self._strongest_path(traces, path)
            for index in range(1, len(traces) - 1):
                event = self._event(traces[index], path[index], MAX_STEP * self._period)
                path[index] = path[index] if event is None else event
        return path

    def follow(self, trace: int, position: float, step: int) -> Iterator[tuple[int, float]]:
        """Each next (trace, position) in the direction of `step`, while the waveform holds."""
        waveform, dip = self._waveforms(trace, np.array([position]))[0], 0.0
        misses = 0
        reach = max(1.0, MAX_STEP * self._period)
        shifts = np.linspace(-reach, reach, 21)
        while 0 <= (trace := trace + step) < self._amplitudes.shape[1]:
            candidates = self._waveforms(trace, position + dip + shifts)
            match = candidates @ waveform / (np.linalg.norm(waveform) + 1e-9)
            found = position + dip + shifts[match.argmax()]
            event = found if self._snap == "nothing" else self._event(trace, found, reach)
            if event is None:  # Noise can hide the event on a few traces of a sound reflector.
                event, misses = found, misses + 1
            else:
                misses = 0
            is_on_record = 0 <= event <= len(self._amplitudes) - 1
            if match.max() < MIN_CORRELATION or misses > MAX_MISSES or not is_on_record:
                return
            waveform += ADAPTATION * (self._waveforms(trace, np.array([event]))[0] - waveform)
            dip += ADAPTATION * (event - position - dip)
            yield trace, (position := event)

    def _event(self, trace: int, position: float, reach: float) -> float | None:
        if self._snap == "nothing":
            return None
        signal, top = self._amplitudes[:, trace], 0.0
        if self._snap in ("trough", "rising zero crossing"):
            signal = -signal
        if self._snap in ("peak", "trough"):  # These are the zero crossings of the slope.
            signal, top = np.diff(signal), 0.5
        # A clipped peak is flat, and its middle is the event.
        live = np.flatnonzero(signal)
        falls = np.flatnonzero((signal[live[:-1]] > 0) & (signal[live[1:]] < 0))
        above, below = live[falls], live[falls + 1]
        share = np.where(below - above > 1, 0.5, signal[above] / (signal[above] - signal[below]))
        events = top + above + (below - above) * share
        near = events[np.abs(events - position) <= reach]
        return float(near[np.abs(near - position).argmin()]) if len(near) else None

    def _waveforms(self, trace: int, positions: np.ndarray) -> np.ndarray:
        """(position, sample) windows of unit length, centred on `positions`."""
        reach = max(2, round(WAVEFORM_REACH * self._period))
        at = positions[:, None] + np.arange(-reach, reach + 1)
        windows = np.interp(at, np.arange(len(self._amplitudes)), self._amplitudes[:, trace], 0, 0)
        return windows / (np.linalg.norm(windows, axis=1, keepdims=True) + 1e-30)

    def _strongest_path(self, traces: np.ndarray, straight: np.ndarray) -> np.ndarray:
        """The path between the ends of `straight` that gathers most of the event's strength."""
        strength = self._amplitudes[:, traces]
        if "zero" in self._snap:
            strength = -np.gradient(strength, axis=0)
        if self._snap in ("trough", "rising zero crossing"):
            strength = -strength
        reach = round(JOIN_REACH * self._period)
        offsets, samples = np.arange(-reach, reach + 1), np.arange(len(strength))
        gains = np.array(
            [
                np.interp(at + offsets, samples, own, 0, 0)
                for at, own in zip(straight, strength.T, strict=True)
            ]
        )
        # Levelling off keeps a bright reflector nearby from drawing the path away.
        gains = np.tanh(gains / (gains.std() + 1e-30))
        costs = STEP_COST * ((offsets[:, None] - offsets) / self._period) ** 2
        best, came_from = np.where(offsets == 0, 0.0, -np.inf), []
        for gain in gains[1:]:
            totals = best - costs
            came_from.append(totals.argmax(axis=1))
            best = totals.max(axis=1) + gain
        path = [reach]
        for origins in reversed(came_from):
            path.append(origins[path[-1]])
        return np.clip(straight + offsets[path[::-1]], 0, len(strength) - 1)
