"""A quick look at a survey and its labels, before any training."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from common.classes import NO_CLASS
from common.errors import InputError
from common.wording import listed
from seisfacies.io.attributes.matching import attributes_of, summary
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.labels.base import Labels
from seisfacies.io.labels.lines import interpreted_lines
from seisfacies.io.labels.opening import interpret
from seisfacies.io.lines.cube import segy_of
from seisfacies.io.lines.numbers import LineNumbers
from seisfacies.io.lines.polarity import equalise_polarity
from seisfacies.io.lines.survey import LineSurvey, lines_with
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import account_of, has_masks, open_interpretations, open_seismic
from seisfacies.io.survey import Survey, span
from seisfacies.io.wells.reading import read_wells
from seisfacies.io.wells.summary import describe_wells
from seisfacies.well_ties.field import tie_wells

VERTICAL = {None: "Samples", "ms": "Time", "m": "Depth", "ft": "Depth"}
LISTED = 12
COUNTED_LINES = 32


def inspect_survey(
    source: Path | np.ndarray,
    labels: Path | np.ndarray | None,
    options: ReadOptions,
    figure: Path | None,
) -> str:
    """Describe a survey or a folder of sections, and draw the first in the new PNG `figure`."""
    if figure and (figure.exists() or figure.suffix.lower() != ".png"):
        raise InputError(f"{figure}: give the figure a new file name that ends in .png.")
    pairs: Sequence[tuple[Survey, Labels | None]]
    if labels is not None or has_masks(source):
        opened = open_interpretations(source, labels, options)
        equalise_polarity(opened)
        pairs = interpret(opened)
    else:
        pairs = [(survey, None) for survey in open_seismic(source, options)]

    survey = pairs[0][0]
    facts = _layout(survey) if len(pairs) == 1 else _sections([survey for survey, _ in pairs])
    if isinstance(survey, LineSurvey):
        facts = _lines(survey.lines)
    facts["Amplitudes"] = _amplitudes([survey for survey, _ in pairs])
    if attributes := attributes_of(survey):
        facts["Attributes"] = "\n".join(
            f"{each.name}: {summary(each.profile)}; values on {each.coverage:.0%} of the samples"
            for each in attributes
        )
    if labelled := [(survey, found) for survey, found in pairs if found]:
        if account := account_of(labelled):
            facts["Files"] = "\n".join(account)
        facts |= _coverage(labelled) | {"Classes": _class_shares(labelled)}
        wells = labelled[0][1].interpretation.wells
    else:
        wells, account = read_wells(options, survey.geometry.unit)
        facts |= {"Files": "\n".join(account)} if account else {}
    surveys = [survey for survey, _ in pairs]
    if wells:
        facts["Wells"] = describe_wells(wells, surveys)
    if ties := tie_wells(wells, surveys, options).summary:
        facts["Well ties"] = "\n".join(ties)
    if figure:
        _draw(survey, pairs[0][1], [survey for survey, _ in labelled], figure)
        facts["Figure"] = str(figure)
    indent = "\n" + " " * 13
    return "\n".join(f"{name:13}{indent.join(fact.splitlines())}" for name, fact in facts.items())


def _layout(survey: Survey) -> dict[str, str]:
    geometry = survey.geometry
    facts = {"Survey": survey.name}
    if isinstance(survey, CubeSurvey) and (cube := segy_of(survey.cube)):
        order = "little" if cube.header.byte_order == "<" else "big"
        places = cube.grid.line_bytes
        numbers = f"line numbers at bytes {places[0]}/{places[1]}" if places else "no line numbers"
        facts["Format"] = f"SEG-Y, {cube.format.name} samples, {order}-endian, {numbers}"
        if cube.weights is not None and (cube.weights != 1).any():
            facts["Format"] += f", trace weights of {span(cube.weights)}"
    facts["Inlines"] = _axis(geometry.inlines, "")
    facts["Crosslines"] = _axis(geometry.crosslines, "")
    facts[VERTICAL[geometry.unit]] = _axis(
        geometry.samples, f" {geometry.unit}" if geometry.unit else ""
    )
    facts["Traces"] = (
        f"{geometry.present.sum():,}, filling {geometry.present.mean():.0%} of the grid"
    )
    if geometry.xy is not None and np.isfinite(geometry.xy).any():
        facts["Coordinates"] = f"X {span(geometry.xy[..., 0])}, Y {span(geometry.xy[..., 1])}"
    return facts


def _axis(values: np.ndarray, unit: str) -> str:
    if len(values) == 1:
        return f"{values[0]}"
    return f"{span(values)}{unit}, {len(values):,} in steps of {values[1] - values[0]:g}{unit}"


def _sections(surveys: list[Survey]) -> dict[str, str]:
    _, traces, samples = np.array([survey.geometry.shape for survey in surveys]).T
    return {
        "Sections": listed([survey.name for survey in surveys], LISTED),
        "Traces": f"{span(traces)} a section",
        "Samples": f"{span(samples)} a trace",
    }


def _lines(lines: Sequence[LineSurvey]) -> dict[str, str]:
    geometry, rows = lines[0].geometry, []
    for line in lines:
        own, numbers = (segy_of(line.cube) or line.cube).geometry, LineNumbers.of(line)
        shots = "" if numbers.shotpoints is None else f", shotpoints {span(numbers.shotpoints)}"
        rows.append(
            f"{line.name}: CDPs {span(numbers.cdps)}{shots}, {span(own.samples)} {own.unit} every "
            f"{own.interval:g}{', no coordinates' if own.xy is None else ''}"
        )
    return {
        "2D lines": "\n".join(rows),
        "Read at": _axis(geometry.samples, f" {geometry.unit}"),
        "Crossings": f"{sum(len(line.crossings) for line in lines) // 2:,}",
    }


def _amplitudes(surveys: list[Survey]) -> str:
    probed = _spread(surveys)
    probes = [survey.probe for survey in probed]
    traces, limits = sum(map(len, probes)), [(np.nanmin(p), np.nanmax(p)) for p in probes]
    scale = np.median([survey.scale for survey in probed])
    zero = np.median([survey.levels.zero for survey in probed])
    offset = f" about an offset of {zero:.4g}" if zero else ""
    return (
        f"{np.min(limits):.6g} to {np.max(limits):.6g}, clipped RMS {scale:.4g}{offset}, "
        f"measured on {traces:,} traces"
    )


def _coverage(pairs: list[tuple[Survey, Labels]]) -> dict[str, str]:
    labelled = sum(labels.coverage.sum() for _, labels in pairs)
    surveys = {each for survey, _ in pairs for each in lines_with(survey)}
    traces = sum(survey.geometry.present.sum() for survey in surveys)
    facts = [f"{labelled:,} traces ({labelled / traces:.1%})"]
    survey, labels = pairs[0]
    if isinstance(survey, LineSurvey):
        facts.append(f"lines {listed([each.name for each, _ in pairs], LISTED)}")
    if survey.geometry.is_3d:
        for direction in ("inline", "crossline"):
            lines = [line for line in labels.lines if line.direction == direction]
            if numbers := [str(survey.geometry.number(line)) for line in lines]:
                facts.append(f"{direction}s {listed(numbers, LISTED)}")
    return {"Labelled": "\n".join(facts)}


def _class_shares(pairs: list[tuple[Survey, Labels]]) -> str:
    names = {value: name for _, labels in pairs for value, name in labels.classes.items()}
    lines = [(labels, line) for _, labels in pairs for line in labels.lines]
    counts: Counter[int] = Counter()
    for labels, line in _spread(lines):
        choices = labels.allowed(line).sum(axis=0)
        if ((choices > 1) & (choices < len(labels.classes))).any():
            # Partial picks settle few samples of the middle units, so shares would mislead.
            return "\n".join(f"{value:<3} {names[value]}" for value in sorted(names))
        section = labels.section(line)
        found = np.bincount(section[section != NO_CLASS], minlength=len(labels.classes))
        counts.update(dict(zip(labels.classes, found.tolist(), strict=True)))
    rows = [f"{v:<3} {counts[v] / max(1, counts.total()):6.1%}  {names[v]}" for v in sorted(names)]
    if len(lines) > COUNTED_LINES:
        rows.append(f"(shares on {len(_spread(lines))} of the {len(lines):,} lines)")
    return "\n".join(rows)


def _spread(items: list) -> list:
    return items[:: -(-len(items) // COUNTED_LINES)]


def _draw(survey: Survey, labels: Labels | None, labelled: list[Survey], path: Path) -> None:
    from common.reports.figures import png
    from seisfacies.reports.figures import survey_figure
    from seisfacies.reports.lines import show_base_map

    lines = labels.lines if labels else interpreted_lines(survey.geometry.present, survey.geometry)
    lines = [line for line in lines if line.direction == lines[0].direction]
    figure = survey_figure(survey, labels, lines[len(lines) // 2])
    if isinstance(survey, LineSurvey):
        show_base_map(figure.axes[0], survey.lines, labelled)
    picture = png(figure)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(picture.getvalue())
