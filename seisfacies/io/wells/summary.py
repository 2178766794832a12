"""How wells were placed, in words for `inspect`."""

from collections.abc import Iterator, Sequence

import numpy as np

from common.wording import counted
from seisfacies.io.survey import Survey, span
from seisfacies.io.wells.tracks import Track, tracks_on
from seisfacies.io.wells.well import PlacedWell


def describe_wells(wells: Sequence[PlacedWell], surveys: Sequence[Survey]) -> str:
    """Each well's place on each survey that it meets, and the Z of its tops."""
    tracks = [(survey, tracks_on(wells, survey.geometry)) for survey in surveys]
    lines = []
    for well in wells:
        places = [_place(s, found[well], len(surveys) > 1) for s, found in tracks if well in found]
        if not places:
            lines.append(f"{well.name}: misses the survey")
            continue
        beds = f"; {counted(len(well.intervals), 'interval')}" * bool(well.intervals)
        kind = "vertical" if well.is_vertical else "deviated"
        lines += [f"{well.name}: {kind}; {'; '.join(places)}{beds}", *_tops(well)]
    return "\n".join(lines)


def _place(survey: Survey, track: Track, is_named: bool) -> str:
    geometry = survey.geometry
    inlines, crosslines = (
        geometry.inlines[track.cells[:, 0]],
        geometry.crosslines[track.cells[:, 1]],
    )
    z = span((geometry.samples[0] + geometry.interval * track.samples.round()).round(1))
    if geometry.is_3d:
        return f"inline {_numbers(inlines)}, crossline {_numbers(crosslines)}, {z} {geometry.unit}"
    line = f"{survey.name}, " * is_named
    away = f"{track.distances.min():.0f} from it"
    return f"{line}trace {_numbers(crosslines)}, {away}, {z} {geometry.unit}"


def _numbers(values: np.ndarray) -> str:
    return span(values) if np.ptp(values) else f"{values[0]}"


def _tops(well: PlacedWell) -> Iterator[str]:
    for top in filter(lambda top: top.is_pick, well.tops):
        depth = f"{top.md:7.1f} m {'MD' if well.has_md else 'TVDSS'}"
        yield f"  {depth} {well.z_at(top.md):7.1f} {well.unit}  {top.name}"
