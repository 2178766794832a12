"""An attribute of a survey, and the statistics that scale it and tell it from others.

A wiggle, such as an angle stack, swings about zero in arbitrary units, and is treated as the
amplitudes are. Anything else, such as impedance or dip, is a property: its values mean the same in
every survey, so it keeps the scale that it had in training, and has no gain and no polarity.
"""

import copy
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.errors import InputError
from common.wording import listed
from seisfacies.io.amplitudes import SLIGHT, Levels, muted
from seisfacies.io.cube import UNDEFINED, CubeSurvey, narrow
from seisfacies.io.labels.painted.base import OTHER_NULLS
from seisfacies.io.survey import ALL, Line, Survey, digest

NULLS = [null for null in OTHER_NULLS if null < 0]
UNSIGNED_ZEROS = np.array([2**7, 2**15])
PROFILED_SECTIONS = 8
PROFILED_TRACES = 1024
# Over this many periods of the seismic, a wiggle averages to less than this share of its RMS.
PERIODS, MAX_MEAN = 4, 0.25
STACK_CORRELATION = 0.5  # A cube that follows the survey so closely is a wiggle in any case.
MIN_DISTINCT = 32  # With fewer values it is a set of codes, of which 0 may be one.
CHECKED_TRACES = 32
OTHER_UNITS = 2  # Medians that differ by this many times the smaller, as metres and feet do.

log = logging.getLogger(__name__)


class Profile(NamedTuple):
    """What a run remembers of an attribute.

    Attributes:
        name: That of its file or folder.
        is_wiggle: Whether it is a wiggle, and not a property.
        median: Of its values, without mutes and nulls.
        spread: Their RMS about the median.
        correlation: With the survey's amplitudes.
        fingerprint: A hash of the values that the others were taken from.
    """

    name: str
    is_wiggle: bool
    median: float
    spread: float
    correlation: float
    fingerprint: str

    def scaled_as(self, other: "Profile") -> "Profile":
        return self._replace(is_wiggle=other.is_wiggle, median=other.median, spread=other.spread)


class Attribute(Survey):
    """The part of an attribute's cube that lies on a survey.

    Attributes:
        profile: Its own. The sections of a folder share one, so that a value means the same on all.
        coverage: The share of the survey's live samples at which it has a value.
        mute: 0 where that cannot be a value, as in impedance. It can in a probability or a dip.
    """

    profile: Profile
    coverage: float
    mute: float | None = None

    def __init__(self, name: str, own: CubeSurvey, survey: CubeSurvey) -> None:
        self.name, self.cube, self.is_picture = name, own.cube, own.is_picture
        self.geometry, self._whole_geometry = survey.geometry, survey.whole.geometry
        self._window = *survey.window[:2], own.window[2]

    @property
    def whole(self) -> Survey:
        whole, (inlines, crosslines, _) = copy.copy(self), self._whole_geometry.shape
        whole.geometry = self._whole_geometry
        whole._window = slice(0, inlines), slice(0, crosslines), self._window[2]
        return whole

    def read_stored(self, inlines: slice = ALL, crosslines: slice = ALL) -> np.ndarray:
        """Unlike seismic, it may be constant down a live trace: one that meets no fault, say."""
        block = self.cube.values(*narrow(self._window, inlines, crosslines))
        block[np.abs(block) > UNDEFINED] = np.nan
        if (is_null := np.isin(block, NULLS)).any():
            block[muted(is_null, True)] = np.nan
        return block

    def scale_as(self, profile: Profile) -> None:
        """From now on, read it as the attribute that has this profile."""
        if not profile.is_wiggle:
            self.levels = Levels(profile.median, self.mute, profile.spread)
        elif not self.is_wiggle:
            del self.levels  # A wiggle finds its own, as a survey does.
        self.is_wiggle = profile.is_wiggle

    def sample(self) -> np.ndarray:
        """Its probe or, if that is constant, the first inline that is not."""
        whole, samples = self.whole, self.geometry.shape[2]
        if _varies(probe := whole.probe):
            return probe
        lines = (Line("inline", position) for position in range(whole.geometry.shape[0]))
        inlines = (whole.read_stored(*line.slices).reshape(-1, samples) for line in lines)
        return next(filter(_varies, inlines), probe)

    def without_mutes(self, stored: np.ndarray) -> np.ndarray:
        return stored if self.mute is None else np.where(muted(stored), np.nan, stored)


def describe(attributes: Sequence[Attribute], surveys: Sequence[Survey]) -> None:
    """Find the profile of one attribute, which is `attributes` on `surveys`, and scale it so."""
    step = -(-len(surveys) // PROFILED_SECTIONS)
    few = attributes[::step]
    values = np.concatenate([each.sample()[:: len(few)].ravel() for each in few])
    values = values[np.isfinite(values)].astype(float)
    others = values[values != 0]
    if len(np.unique(others)) >= MIN_DISTINCT and np.percentile(others, 1) > 1:
        values = others
        for attribute in attributes:
            attribute.mute = 0.0
    if not _varies(values):
        raise InputError(
            f"--data.attributes, {few[0].name}: holds a single value. Export it again."
        )
    median = float(np.median(values))
    clipped = values.clip(*np.percentile(values, [0.5, 99.5]))
    spread = _rms((clipped if _varies(clipped) else values) - median)
    likeness = [_compare(*pair, median) for pair in zip(few, surveys[::step], strict=True)]
    coverage, correlation, mean = np.mean(likeness, axis=0).tolist()
    is_centred = abs(median) < SLIGHT * spread or abs(median - UNSIGNED_ZEROS).min() <= 1
    is_wiggle = bool(is_centred and (mean < MAX_MEAN or abs(correlation) > STACK_CORRELATION))
    profile = Profile(few[0].name, is_wiggle, median, spread, correlation, digest(values))
    for attribute in attributes:
        attribute.profile, attribute.coverage = profile, coverage
        attribute.scale_as(profile)


def check_each_file(attributes: Sequence[Attribute]) -> None:
    """The files of a folder share one scale, so refuse one in other units. Name the empty ones."""
    if len(attributes) < 2:
        return
    medians, spreads, empty = {}, [], []
    for each in attributes:
        traces = slice(None, None, -(-each.whole.geometry.shape[1] // CHECKED_TRACES))
        values = each.without_mutes(each.whole.read_stored(ALL, traces))
        if len(values := values[np.isfinite(values)]):
            medians[each.cube.origin] = np.median(values)
            spreads.append(values.std(dtype=float))
        else:
            empty.append(Path(each.cube.origin).name)
    if empty:
        log.warning("%s has no values in %s.", attributes[0].name, listed(empty, 4))
    if not medians or attributes[0].is_wiggle:
        return
    usual = np.median([*medians.values()])
    for origin, median in medians.items():
        gap, size = abs(median - usual), min(abs(median), abs(usual))
        if size and gap > max(OTHER_UNITS * size, 2 * np.median(spreads)):
            raise InputError(
                f"{origin}: has values of about {median:.4g}, but the other files of about "
                f"{usual:.4g}. Export them all in one unit."
            )


def _compare(attribute: Attribute, survey: Survey, median: float) -> tuple[float, float, float]:
    """An attribute's coverage, its correlation, and the share of it that is no oscillation."""
    whole, (inlines, crosslines, samples) = survey.whole, attribute.whole.geometry.shape
    rows = slice(inlines // 16, None, -(-inlines // 8))
    columns = slice(None, None, -(-crosslines * min(inlines, 8) // PROFILED_TRACES))
    stored = whole.read_stored(rows, columns).reshape(-1, samples)
    amplitudes = survey.levels.centred(stored)
    values = attribute.whole.read_stored(rows, columns).reshape(-1, samples)
    values, is_live = attribute.without_mutes(values) - median, ~survey.missing_in(amplitudes)
    both = is_live & np.isfinite(values)
    amplitudes, values = (np.where(both, each, 0).astype(float) for each in (amplitudes, values))
    correlation = np.mean(amplitudes * values) / (_rms(amplitudes) * _rms(values))
    period = 2 * both.sum() / max(1, np.sum(amplitudes[:, 1:] * amplitudes[:, :-1] < 0))
    length = int(np.clip(PERIODS * period, 1, samples))
    means = values[:, : samples // length * length].reshape(-1, length).mean(axis=1)
    coverage = both.sum() / is_live.sum() if is_live.any() else 1.0
    return coverage, correlation, _rms(means) / _rms(values)


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2))) or 1e-30


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values, axis=None) < np.fmax.reduce(values, axis=None))
