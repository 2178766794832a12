"""Tops as picks, and beds as classified points, among a survey's other labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from common.errors import InputError
from common.wording import counted, listed
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.sources import Horizon, LabelSources, Points
from seisfacies.io.survey import span
from seisfacies.io.wells.labels.bounds import PICKED
from seisfacies.io.wells.labels.lithology import sampled_lithology
from seisfacies.io.wells.labels.succession import settle_tops
from seisfacies.io.wells.reading import read_wells
from seisfacies.io.wells.tracks import Locator, Track
from seisfacies.io.wells.well import PlacedWell, Top

# In traces. A top beside a pick would put a spike in the horizon, so it only checks that pick.
PICK_REACH = 3
OFF_SURVEY = "off the survey"


def add_wells(
    pairs: Sequence[tuple[CubeSurvey, LabelSources]], tables: Sequence[Path], options: ReadOptions
) -> None:
    """Give each survey's sources the wells, and the labels that `tables` give along them."""
    wells, account = read_wells(options, pairs[0][0].geometry.unit, tables)
    if options.well_heads is None:
        return
    located = [
        (Locator(survey.cube.geometry), sources)
        for survey, sources in pairs
        if survey.geometry.xy is not None and np.isfinite(survey.geometry.xy).any()
    ]
    if not located:
        raise InputError(f"{pairs[0][0].name}: has no coordinates, so no well can be placed on it.")
    tracks = [{well.name: locator.track(well) for well in wells} for locator, _ in located]
    inside = {name for found in tracks for name, track in found.items() if len(track.md)}
    wells = [_with_remarks(well, located, well.name in inside) for well in wells]
    picked = {horizon.name for _, sources in pairs for horizon in sources.horizons}
    wells, order = settle_tops(wells, picked, options)
    for (locator, sources), found in zip(located, tracks, strict=True):
        _add_picks(sources, locator, wells)
        if not order:  # Otherwise the tops make the classes, and the lithology describes them.
            _add_beds(sources, [(well, found[well.name]) for well in wells])
    for _, sources in pairs:
        sources.wells, sources.well_order = wells, order
    locators = [locator for locator, _ in located]
    account = _used(wells, order, inside, tables) + account
    account += _off_survey([well for well in wells if well.name not in inside], locators, inside)
    account += _tops_left_out([well for well in wells if well.name in inside])
    pairs[0][1].account += account
    if all(sources.is_empty for _, sources in pairs):
        reasons = [line for line in account if "left out" in line or line.startswith("The wells")]
        raise InputError(
            f"{pairs[0][1].origin}: no well labels the survey.\n{' '.join(reasons[:3])}"
        )


def _with_remarks(
    well: PlacedWell, located: list[tuple[Locator, LabelSources]], is_inside: bool
) -> PlacedWell:
    """With a remark on each top that cannot be a pick."""
    md = np.array([top.md for top in well.tops])
    found = {float(each) for locator, _ in located for each in locator.points(well, md).md}
    samples = located[0][0].geometry.samples

    def remark(top: Top) -> str:
        z = well.z_at(top.md)
        if not well.md[0] <= top.md <= well.md[-1]:
            return "above the rig floor" if well.is_vertical else "beyond the deviation survey"
        if np.isnan(z):
            return f"{'above' if top.md < well.extent[0] else 'below'} the time-depth table"
        if not samples[0] <= z <= samples[-1]:
            return f"{'above' if z < samples[0] else 'below'} the record"
        return "" if is_inside and top.md in found else OFF_SURVEY

    return replace(well, tops=[top._replace(remark=remark(top)) for top in well.tops])


def _add_picks(sources: LabelSources, locator: Locator, wells: list[PlacedWell]) -> None:
    """Put the tops into their horizons. Those of two wells on one trace are averaged."""
    horizons, shape = {h.name: h for h in sources.horizons}, locator.geometry.present.shape
    picks: dict[str, dict[tuple[int, int], list[float]]] = defaultdict(lambda: defaultdict(list))
    for well in wells:
        for index, top in enumerate(well.tops):
            if top.is_pick and len((point := locator.points(well, np.array([top.md]))).md):
                if top.horizon in horizons and _is_picked(horizons[top.horizon], point.cells[0]):
                    well.tops[index] = top._replace(remark=PICKED)
                else:
                    picks[top.horizon][*point.cells[0]].append(point.samples[0])
    for name, found in picks.items():
        if name not in horizons:
            horizons[name] = Horizon(name, np.full(shape, np.nan), *np.zeros((2, *shape), bool))
            sources.horizons.append(horizons[name])
        for cell, samples in found.items():
            horizons[name].positions[cell] = np.mean(samples)
            horizons[name].predicted[cell] = False


def _is_picked(horizon: Horizon, cell: np.ndarray) -> bool:
    near = tuple(slice(max(0, at - PICK_REACH), at + PICK_REACH + 1) for at in cell)
    is_own = np.isfinite(horizon.positions[near]) & ~horizon.predicted[near]
    return bool(is_own.any() or horizon.absent[*cell])


def _add_beds(sources: LabelSources, tracks: list[tuple[PlacedWell, Track]]) -> None:
    found = [sampled_lithology(well, track) for well, track in tracks if well.intervals]
    if found and len(cells := np.concatenate([cells for cells, _ in found])):
        classes = np.concatenate([classes for _, classes in found])
        sources.points.append(Points(Path(sources.origin), cells, classes))


def _used(
    wells: list[PlacedWell], order: list[str], inside: set[str], tables: Sequence[Path]
) -> list[str]:
    tops = [top for well in wells for top in well.tops]
    facts = [f"{counted(len(inside), 'well')} on the survey"]
    if tops:
        count = sum(top.is_pick for top in tops)
        facts.append(
            f"{count:,} of {counted(len(tops), 'top')} pick {counted(len(order), 'horizon')}"
        )
    if beds := sum(len(well.intervals) for well in wells if well.name in inside):
        use = "describe the units" if order else "give the classes"
        facts.append(f"{counted(beds, 'interval')} {use}")
    lines = [f"{listed([path.name for path in tables], 4) or 'Wells'}: {'; '.join(facts)}."]
    aliases = {top.name: top.horizon for top in tops if top.horizon not in ("", top.name)}
    lines += [f"'{name}' is taken as '{horizon}'." for name, horizon in aliases.items()]
    return lines + [f"{w.name}: shifted by {w.shift:+g} {w.unit}." for w in wells if w.shift]


def _off_survey(wells: list[PlacedWell], locators: list[Locator], inside: set[str]) -> list[str]:
    if not wells:
        return []
    away = {well: min(locator.distance(well) for locator in locators) for well in wells}
    near = [well for well in wells if away[well] <= locators[0].reach(well)]
    far = sorted((well for well in wells if well not in near), key=away.__getitem__)
    lines = [f"{well.name}: left out: its path misses the record." for well in near]
    option = "" if locators[0].geometry.is_3d else " (--data.well_distance)"
    lines += [
        f"{w.name}: left out: {OFF_SURVEY}, {away[w]:,.0f} from a trace{option}." for w in far
    ]
    if far and not inside:
        ours = np.concatenate([np.reshape(each.geometry.xy, (-1, 2)) for each in locators])  # type: ignore[arg-type]
        theirs = np.array([well.xy[0] for well in wells])
        places = [f"X {span(xy[:, 0])}, Y {span(xy[:, 1])}" for xy in (theirs, ours)]
        remedy = "Give X and Y in the survey's projection and unit."
        lines.insert(0, f"The wells lie at {places[0]}, and the survey at {places[1]}. {remedy}")
    return lines


def _tops_left_out(wells: list[PlacedWell]) -> list[str]:
    """A line for each well and reason. Wells that would have the same line share it."""
    names, sharing = defaultdict(list), defaultdict(list)
    for well in wells:
        for top in well.tops:
            if top.remark:
                names[well.name, top.remark].append(f"'{top.name}'")
    for (name, why), own in names.items():
        sharing[f"{', '.join(own)} left out: {why}."].append(name)
    return [f"{', '.join(own)}: {line}" for line, own in sharing.items()]
