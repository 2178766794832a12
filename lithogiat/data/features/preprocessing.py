"""From a well to the features that a network takes."""

from dataclasses import asdict, dataclass, field, replace
from statistics import median_low
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from common.classes import NO_CLASS
from common.errors import InputError
from common.io.cells import categories
from common.wells.labels import MAX_CLASSES, Label, class_key
from common.wells.well import TOPS, Well
from lithogiat.data.features.geology import Geology, Place
from lithogiat.data.resampling import Grid, Sampling
from lithogiat.io.curves.cleaning import as_text
from lithogiat.petrophysics.porosity import SEPARATIONS, separation

SURROUNDINGS = (5, 19, 157, 501)  # Samples: about a thin bed, a bed, a member and a formation.
PLAIN_VIEWS = ("value", "present")
PRIOR_SHARE = 0.2
MAX_SPREADS = 50
ZONE_VALUE = 0.3  # Small, so that a zone hints at the rock and does not stand in for the logs.


@dataclass
class ResampledWell:
    """A well at the model's step.

    Attributes:
        grid: The depths.
        values: (sample, curve), in spreads from the training centre; NaN is missing.
        zones: (sample, zone name): `ZONE_VALUE` inside that zone, and 0 outside.
        place: Where the samples lie.
    """

    grid: Grid
    values: np.ndarray
    zones: np.ndarray
    place: Place


@dataclass
class Preprocessing:
    """All that is learned from the training wells before any network.

    Attributes:
        curves: The names of the numeric inputs.
        centre: Each curve's median over the labelled depths.
        spread: Its standard deviation there, estimated from percentiles.
        zones: For each text input, its labelled values.
        sampling: The model's depth step.
        well_length: The usual number of samples in a training well.
        context: Whether each curve is also given relative to its well and its surroundings.
        surroundings: The widths, in samples, over which a curve's contrast is taken.
        separations: The names of those `SEPARATIONS` that are features.
        offset_classes: The classes that `geology` tells of; none if it is not used.
        further_zones: Zones that were labelled in fine-tuning, and so are no features.
        geology: The labelled wells' places and rocks. A run keeps it with the weights.
    """

    curves: list[str]
    centre: list[float]
    spread: list[float]
    zones: dict[str, list[str]]
    sampling: Sampling
    well_length: int
    context: bool
    surroundings: list[int]
    separations: list[str]
    offset_classes: list[Label]
    further_zones: list[str] = field(default_factory=list)
    geology: Geology | None = field(default=None, compare=False)

    @classmethod
    def fit(cls, wells: list[Well], classes: list[Label], context: bool) -> Self:
        """Take the inputs that vary over the labelled depths: nothing is learned of others."""
        curves = pd.concat([well.curves[pd.notna(well.labels)] for well in wells])
        curves = curves.loc[:, curves.max() > curves.min()]
        if curves.empty:
            raise InputError(
                "No curve has values at the labelled depths. See what `lithogiat inspect` finds, "
                "and name the inputs with --data.curves or --data.mnemonics."
            )
        low, centre, high = curves.quantile([0.05, 0.5, 0.95]).to_numpy()
        spread = np.where(high > low, (high - low) / 3.3, curves.std())
        names = sorted(wells[0].zones, key=lambda name: name != TOPS)
        zones = {name: found for name in names if (found := _zone_names(wells, name))}
        sampling = Sampling.of(wells)
        length = median_low(len(sampling.grid(well).depth) for well in wells)
        pairs = [name for name, pair in SEPARATIONS.items() if context and {*pair} <= {*curves}]
        scaling = [*curves], centre.tolist(), spread.tolist()
        extras = [*SURROUNDINGS], pairs, classes if context else []
        return cls(*scaling, zones, sampling, length, context, *extras)

    def with_offset_wells(self, wells: list[Well]) -> Self:
        """The same features, with these labelled wells added to `geology`."""
        if not self.offset_classes:
            return self
        places, labels, other = [], [], len(self.offset_classes)
        for well in wells:
            grid = self.sampling.grid(well)
            true = class_indices(well.labels, self.offset_classes)
            true[pd.notna(well.labels) & (true == NO_CLASS)] = other
            places.append(self._place(well, grid))
            labels.append(grid.classes(true))
        geology = Geology.fit(places, labels, len(next(iter(self.zones.values()), [])), other)
        geology = self.geology.joined(geology) if self.geology else geology
        further = {*self.further_zones}
        for well in wells:
            further |= {*self.zone(well)[self.is_in_new_zone(well) & pd.notna(well.labels)]}
        return replace(self, geology=geology, further_zones=sorted(further))

    def zone(self, well: Well) -> np.ndarray:
        """Each depth's zone, or None: by the first text input, which is the tops if it has any."""
        if not self.zones:
            return np.full(len(well.depth), None)
        return _zone_of(well, next(iter(self.zones)))

    def is_in_new_zone(self, well: Well) -> np.ndarray:
        known, zone = next(iter(self.zones.values()), []) + self.further_zones, self.zone(well)
        return pd.notna(zone) & (class_indices(zone, known) == NO_CLASS)

    @classmethod
    def from_plain(cls, saved: dict[str, Any]) -> Self:
        return replace(cls(**saved), sampling=Sampling(**saved["sampling"]))

    def to_plain(self) -> dict[str, Any]:
        saved = asdict(replace(self, geology=None))
        del saved["geology"]
        return saved

    @property
    def inputs(self) -> list[str]:
        return [*self.curves, *self.zones]

    @property
    def channels(self) -> list[str]:
        """The series of which each view is taken."""
        return self.curves + self.separations

    @property
    def views(self) -> tuple[str, ...]:
        contrasts = (f"contrast_{width}" for width in self.surroundings)
        context = ("in_well", "gradient", *contrasts, "roughness") if self.context else ()
        return PLAIN_VIEWS + context

    @property
    def setting_groups(self) -> list[list[str]]:
        """The names of the features that follow the views, in groups that a well may lack."""
        zones = [f"{name} {zone}" for name, zones in self.zones.items() for zone in zones]
        if not self.offset_classes:
            return [zones]
        in_zone, *others = Geology.feature_groups([*map(str, self.offset_classes)], bool(zones))
        return [zones + in_zone, *others]

    @property
    def setting_size(self) -> int:
        """How many of the last features enter GIAT's bias: none in the paper's recipe."""
        return sum(map(len, self.setting_groups)) if self.offset_classes else 0

    @property
    def feature_names(self) -> list[str]:
        """Each view of every channel, view by view, and then the zones and the geology."""
        names = [f"{channel} {view}" for view in self.views for channel in self.channels]
        return names + [name for group in self.setting_groups for name in group]

    def logs(self, well: Well) -> ResampledWell:
        grid = self.sampling.grid(well)
        values = (well.curves.reindex(columns=self.curves).to_numpy() - self.centre) / self.spread
        values = grid.curves(values.clip(-MAX_SPREADS, MAX_SPREADS))
        zones = [
            grid.classes(class_indices(_zone_of(well, name), names))[:, None] == range(len(names))
            for name, names in self.zones.items()
        ]
        one_hot = np.hstack([np.empty((len(grid.depth), 0)), *zones])
        return ResampledWell(grid, values, ZONE_VALUE * one_hot, self._place(well, grid))

    def features(self, logs: ResampledWell) -> np.ndarray:
        """(sample, feature) in the order of `feature_names`. Each view of a missing value is 0."""
        curves = dict(zip(self.curves, (logs.values * self.spread + self.centre).T, strict=True))
        series = np.column_stack([logs.values, *(separation(n, curves) for n in self.separations)])
        present = (~np.isnan(series)).astype(np.float32)
        # Linear near the centre, and logarithmic for spikes.
        values = 2 * np.arcsinh(np.nan_to_num(series).astype(np.float32) / 2)
        views = [values, present]
        if self.context:
            # With its gaps as missing values, each sample is at its true distance from the others.
            rows = logs.grid.positions
            spaced = np.zeros((2, rows[-1] + 1, series.shape[1]), np.float32)
            spaced[:, rows] = views
            local = _local_views(spaced[0], spaced[1], self.surroundings)[rows]
            views += [_in_well(values, present, self.well_length), local]
        geology = [self.geology.features(logs.place)] if self.geology else []
        return np.hstack([*views, logs.zones, *geology], dtype=np.float32)

    def _place(self, well: Well, grid: Grid) -> Place:
        zone = grid.classes(class_indices(self.zone(well), next(iter(self.zones.values()), [])))
        return Place.of(well, grid.depth, zone, self.sampling.step / grid.step)


def class_indices(labels: np.ndarray, classes: list[Label] | list[str]) -> np.ndarray:
    """Each label's place in `classes`, however it is spelled; `NO_CLASS` if it has none."""
    places = {class_key(label): index for index, label in enumerate(classes)}
    codes, found = pd.factorize(labels)
    return np.array([*(places.get(class_key(label), NO_CLASS) for label in found), NO_CLASS])[codes]


def _zone_names(wells: list[Well], name: str) -> list[str]:
    values = pd.concat([well.zones[name][pd.notna(well.labels)] for well in wells]).dropna()
    names = {class_key(zone): zone for zone in sorted(values.unique())}
    if len(names) > 5 * MAX_CLASSES:
        raise InputError(
            f"{name} has {len(names):,} different texts. Take it out of --data.curves."
        )
    return list(names.values())


def _zone_of(well: Well, name: str) -> np.ndarray:
    if name in well.curves:  # This well's zones all happen to have numbers for names.
        return as_text(categories(well.curves[name].to_numpy()))
    for column in name, TOPS:
        if column in well.zones:
            return well.zones[column].to_numpy()
    return np.full(len(well.depth), None)


def _in_well(values: np.ndarray, present: np.ndarray, usual_length: int) -> np.ndarray:
    """Values standardised within the well, which takes out much of a tool's calibration.

    A short log may hold one rock only, so its mean and variance lean on the training wells'.
    """
    prior = PRIOR_SHARE * usual_length
    count = present.sum(0) + prior
    centred = (values - values.sum(0, dtype=float) / count) * present
    return centred / (np.sqrt(((centred**2).sum(0) + prior) / count) + 0.1)


def _local_views(values: np.ndarray, present: np.ndarray, widths: list[int]) -> np.ndarray:
    """The gradient, contrasts and roughness of evenly spaced curves, each about 1 in size."""

    def average(series: np.ndarray, width: int) -> np.ndarray:
        both = np.hstack([series, present])
        for _ in range(2):
            both = uniform_filter1d(both, width, axis=0, mode="constant")
        total, weight = np.hsplit(both, 2)
        return present * total / np.maximum(weight, 1e-6)

    gradient = np.zeros_like(values)
    gradient[1:-1] = np.tanh(1.5 * (values[2:] - values[:-2])) * present[2:] * present[:-2]
    contrasts = [values - average(values, width) for width in widths]
    scatter = np.sqrt(average(contrasts[1] ** 2, widths[1]).clip(0))
    roughness = 0.7 * np.log(scatter + 0.02) + 1.4
    return np.hstack(
        [gradient * present, *(np.arcsinh(3 * each) for each in contrasts), roughness * present]
    )
